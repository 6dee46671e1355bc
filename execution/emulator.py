"""Runs a compiled model in a process of its own, under the emulator that $MINDCC_EMULATOR names."""

import struct
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from functools import partialmethod
from pathlib import Path
from typing import Any, NoReturn

import _cffi_backend

from mindcc.ir.errors import BuildError, UnsupportedError

_NUMBER = struct.Struct("<q")
_OPEN, _RUN, _RESET, _SAVE_STATE, _LOAD_STATE, _SEED, _REWIND = range(7)  # as in templates/project/serve.c.jinja


class EmulatedLibrary:
    """Stands in for the loaded library of one model: its functions take integers and cffi buffers too."""

    def __init__(self, emulator: Sequence[str], program: Path) -> None:
        self._ffi = _cffi_backend.FFI()
        try:
            self._process = subprocess.Popen([*emulator, program], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        except OSError as error:
            raise BuildError(f"Cannot run {emulator[0]!r}: {error.strerror}. Correct $MINDCC_EMULATOR.") from None

    def model_open_loaded(self, weights: Any, memory: Any, size: int, threads: int) -> bool:
        if refused := self._call(_OPEN, None, weights, threads):
            self.model_close(None)
        return not refused

    def model_close(self, handle: object) -> None:
        self._process.kill()  # a forked process may hold its input open
        with suppress(OSError), self._process:
            pass

    def model_watch(self, *_: object) -> None:
        """Python waits for the answer itself, and so hears signals."""

    def model_lend(self, *_: object) -> NoReturn:
        raise UnsupportedError("An emulator can neither be profiled nor share tensors. Unset $MINDCC_EMULATOR.")

    def _call(self, function: int, handle: object, *arguments: Any) -> int:
        blocks = [bytearray(_NUMBER.pack(x)) if isinstance(x, int) else self._ffi.buffer(x) for x in arguments]
        views = [memoryview(block) for block in blocks]
        if self._process.returncode is not None:
            raise BuildError("The emulated model has ended, in an earlier call. Compile it again.")
        try:
            self._send(function, views)
            (status,) = _NUMBER.unpack(self._receive(_NUMBER.size))
            for view in views:
                if (after := self._receive(len(view))) != view:  # an input may lie in read-only memory
                    view[:] = after
        except BaseException:  # or the next call would get the rest of this answer
            self.model_close(None)
            raise
        return int(status)

    def _send(self, function: int, views: Sequence[memoryview]) -> None:
        assert self._process.stdin
        with suppress(BrokenPipeError):  # the missing answer will tell
            self._process.stdin.write(_NUMBER.pack(function) + _NUMBER.pack(len(views)))
            self._process.stdin.writelines(piece for view in views for piece in (_NUMBER.pack(len(view)), view))
            self._process.stdin.flush()

    def _receive(self, count: int) -> bytes:
        assert self._process.stdout
        if len(answer := self._process.stdout.read(count)) < count:
            raise BuildError(
                f"The emulated model ended with status {self._process.wait()}. "
                "Check that $MINDCC_EMULATOR runs programs for this target."
            )
        return answer

    model_run = partialmethod(_call, _RUN)
    model_reset = partialmethod(_call, _RESET)
    model_save_state = partialmethod(_call, _SAVE_STATE)
    model_load_state = partialmethod(_call, _LOAD_STATE)
    model_seed = partialmethod(_call, _SEED)
    model_rewind = partialmethod(_call, _REWIND)
    model_profile = model_lend
