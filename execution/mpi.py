"""This process as a rank of an MPI job: exchanges of arrays through mpi4py, and ending the job when a rank fails.

It greets its partners as runtime_c/exchange_mpi.h does, so eager code, compiled code and the end of a process all
notice each other.
"""

import atexit
import faulthandler
import os
import pickle
import secrets
import sys
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NoReturn, TypeVar

import numpy as np

from mindcc.ir.dtypes import Array
from mindcc.ir.errors import SettingError, TrainingError, UnsupportedError
from mindcc.ir.ops import collectives
from mindcc.ir.ops.collectives import Collective

T = TypeVar("T")

_GREETING_TAG, _TENSOR_TAG, _GREETING_BYTES = 28003, 28004, 96
_FAREWELL, _NOTICE = "end of its work", "fault: "
_GRACE_SECONDS = 3  # to fail as well, or to save what can be saved
_SPIN_SECONDS, _YIELD_SECONDS, _PATIENCE_SECONDS = 1e-4, 0.5, 1800


class Job:
    def __init__(self) -> None:
        self._patience = _patience()
        self._mpi = _import_mpi(self._patience)
        self._world = self._mpi.COMM_WORLD
        self.rank: int = self._world.Get_rank()
        self.size: int = self._world.Get_size()
        self._others = [rank for rank in range(self.size) if rank != self.rank]
        self._sending: list[tuple[Any, object]] = []  # requests, each with the memory that it reads
        self._breach = ""  # why this rank is no longer in step with the others
        self._process, self._has_left, self._excepthook = os.getpid(), False, sys.excepthook
        own = self._mpi.Get_processor_name(), _allowed_cpus(), secrets.randbits(63)
        self.hosts, cpus, seeds = zip(*self.from_each("start of the job", own, range(self.size)), strict=True)
        self.seed: int = seeds[0]  # the same on all ranks, and another in each job
        self.rivals = [*zip(self.hosts, cpus, strict=True)].count(own[:2])  # for its cores, itself included
        if self.size > 1:
            sys.excepthook = self._fail
        atexit.register(self.leave)

    def exchange(self, op: Collective, x: Any = None, *, subject: str = "", **attrs: Any) -> Array | None:
        """What `op` gives this rank."""
        position = self._position(op, attrs["ranks"])
        if op is collectives.own_position:
            return np.array([position], np.int64)
        self._require_in_step()
        try:
            return self._exchange(op, x, position, subject, attrs)
        except BaseException as error:
            self._breach = _cause(error)
            raise

    def _exchange(self, op: Collective, x: Any, position: int, subject: str, attrs: dict[str, Any]) -> Array | None:
        ranks: tuple[int, ...] = attrs["ranks"]
        previous, following = ranks[position - 1], ranks[(position + 1) % len(ranks)]
        x = np.empty(attrs["shape"], attrs["dtype"]) if x is None else np.array(x, order="C")
        count = x.size // len(ranks) if op is collectives.reduce_scatter else x.size
        greeting = subject or f"{collectives.describe(op, **{'dtype': x.dtype, **attrs})}[{count}]"
        if op is not collectives.receive:
            self._tell(greeting, following)
        if op is collectives.send:
            self._sending.append((self._world.Isend(_bytes(x), following, _TENSOR_TAG), x))
            return None
        self._hear(greeting, previous, self._patience)
        if op is collectives.receive:
            self._await(self._world.Irecv(_bytes(x), previous, _TENSOR_TAG), greeting, self._patience)
            return np.asarray(x)
        is_whole_job = ranks == tuple(range(self.size))
        group = self._world if is_whole_job else self._world.Create_group(self._world.group.Incl(ranks), _TENSOR_TAG)
        result, request = self._start(op, x, group, attrs)
        self._await(request, greeting, self._patience)
        if not is_whole_job:
            group.Free()
        return result

    def from_each(self, subject: str, own: T, ranks: Sequence[int]) -> list[T]:
        """What each of `ranks` gives as `own`. `subject` names this point of the program, after "at the"."""
        if len(ranks) == 1:
            return [own]
        group: dict[str, Any] = {"subject": subject, "ranks": tuple(ranks)}
        data = pickle.dumps(own)
        lengths: Any = self.exchange(collectives.all_gather, np.int64(len(data)), **group)
        padded = np.frombuffer(data.ljust(lengths.max()), np.uint8)
        rows: Any = self.exchange(collectives.all_gather, padded, **group)
        return [pickle.loads(row.tobytes()) for row in rows]

    @contextmanager
    def together(self) -> Iterator[None]:
        """For work that all ranks share. An error in it ends the job even if it is caught, unless all have the same."""
        try:
            yield
        except BaseException as error:
            if not (self._breach or self._has_left or self._have_failed_alike(cause := _cause(error))):
                print(f"Rank {self.rank}: {cause}", file=sys.stderr, flush=True)
                self._tell_all(_NOTICE + cause)
                self._breach = cause
            raise

    def leave(self) -> None:
        """Waits for all ranks to do the same. One that still expects an exchange ends the job."""
        if self._has_left or self._process != os.getpid() or self._mpi.Is_finalized():
            return
        self._has_left = True
        self._require_in_step()
        self._tell_all(_FAREWELL)
        try:
            for rank in self._others:
                self._hear(_FAREWELL, rank, float("inf"))
        except TrainingError as error:
            self._abort(f"Rank {self.rank}: {error}")
        self._mpi.Request.Waitall([request for request, _ in self._sending])

    def _require_in_step(self) -> None:
        if self._breach:
            self._abort(f"Rank {self.rank} is out of step, so the job ends. The cause was {self._breach}")

    def _have_failed_alike(self, cause: str) -> bool:
        self._tell_all(_NOTICE + cause)
        try:
            return all(self._listen("fault", x, _GRACE_SECONDS) == _message(_NOTICE + cause) for x in self._others)
        except TrainingError:
            return False

    def _position(self, op: Collective, ranks: tuple[int, ...]) -> int:
        if self._has_left:
            raise TrainingError("This rank has left the job by communication.release(), and can exchange nothing.")
        self.require(max(ranks) + 1)
        members = ranks[:1] if op is collectives.send else ranks[1:] if op is collectives.receive else ranks
        if self.rank not in members:
            raise TrainingError(f"Rank {self.rank} has no part in this {op.name} among the ranks {list(ranks)}.")
        return ranks.index(self.rank)

    def require(self, size: int) -> None:
        if size > self.size:
            raise TrainingError(f"This needs {size} ranks, but the job has {self.size}. Use mpiexec -n {size}.")

    def _start(self, op: Collective, x: Array, group: Any, attrs: dict[str, Any]) -> tuple[Array, Any]:
        if op is collectives.all_gather:
            result = np.empty((group.size, *x.shape), x.dtype)
            return result, group.Iallgather(_bytes(x), _bytes(result))
        if op is collectives.reduce_scatter:
            result = np.empty(x.shape[1:], x.dtype)
            return result, group.Ireduce_scatter_block(x, result)
        if op is collectives.broadcast_from:
            return x, group.Ibcast(_bytes(x), attrs["root"])
        combiner = {"add": self._mpi.SUM, "maximum": self._mpi.MAX, "minimum": self._mpi.MIN}[attrs["combiner"]]
        result = np.empty_like(x)
        return result, group.Iallreduce(x, result, combiner)

    def _tell(self, greeting: str, rank: int) -> None:
        message = _message(greeting)
        self._sending = [entry for entry in self._sending if not entry[0].Test()]
        self._sending.append((self._world.Isend(message, rank, _GREETING_TAG), message))

    def _tell_all(self, greeting: str) -> None:
        for rank in self._others:
            self._tell(greeting, rank)

    def _listen(self, during: str, rank: int, patience: float) -> bytearray:
        self._await(self._world.Irecv(message := bytearray(_GREETING_BYTES), rank, _GREETING_TAG), during, patience)
        return message

    def _hear(self, greeting: str, rank: int, patience: float) -> None:
        heard = self._listen(greeting, rank, patience).rstrip(b"\0").decode(errors="replace")
        if heard.startswith(_NOTICE):
            time.sleep(_GRACE_SECONDS)
            raise TrainingError(f"The job ends, since rank {rank} has had a {heard}")
        if heard != greeting:
            raise TrainingError(
                f"The ranks are out of step: this one is at the {greeting}, but rank {rank} is at the {heard}. "
                "All must run the same graph on the same number of batches."
            )

    def _await(self, request: Any, during: str, patience: float) -> None:
        start, self._awaited = time.monotonic(), request  # which keeps its memory, should it never end
        while not request.Test():
            if (waited := time.monotonic() - start) > patience:
                raise TrainingError(
                    f"No answer in {waited:.0f} seconds at the {during}. Do all ranks run the same steps? "
                    "To wait longer, set MINDCC_MPI_TIMEOUT."
                )
            if waited > _SPIN_SECONDS:
                time.sleep(1e-3 if waited > _YIELD_SECONDS else 0)

    def _fail(self, *error: Any) -> None:
        self._excepthook(*error)
        self._abort(f"Rank {self.rank} failed with {error[0].__name__}, so the job ends.")

    def _abort(self, message: str) -> NoReturn:
        with suppress(OSError, ValueError):
            print(message, file=sys.stderr, flush=True)
            sys.stdout.flush()
        time.sleep(0.2)  # or the launcher may drop the message
        self._world.Abort(1)
        os._exit(1)


current: Job | None = None


def join() -> Job:
    """The first call waits for all ranks."""
    global current
    if current is None:
        current = Job()
        Collective.transport = current.exchange
    return current


def label_of(description: object) -> int:
    return zlib.crc32(repr(description).encode())


def _import_mpi(patience: float) -> Any:
    """That waits for all ranks, inside C, and the launcher may not notice one that has failed before it came here."""
    faulthandler.dump_traceback_later(patience, exit=True, file=2)
    try:
        from mpi4py import MPI
    except (ImportError, RuntimeError) as error:
        reason = str(error).partition("\n")[0]
        raise UnsupportedError(f"Several ranks need MPI: pip install 'mindcc[mpi]' mpich. ({reason})") from None
    finally:
        faulthandler.cancel_dump_traceback_later()
    return MPI


def _allowed_cpus() -> set[int]:
    return os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else set()


def _patience() -> float:
    given = os.environ.get("MINDCC_MPI_TIMEOUT") or _PATIENCE_SECONDS
    with suppress(ValueError):
        if float(given) > 0:
            return float(given)
    raise SettingError(f"$MINDCC_MPI_TIMEOUT must be a positive number of seconds, not {given!r}.")


def _cause(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")


def _message(greeting: str) -> bytes:
    return greeting.encode(errors="replace")[:_GREETING_BYTES].ljust(_GREETING_BYTES, b"\0")


def _bytes(array: Array) -> Array:
    return array.reshape(-1).view(np.uint8)
