"""The job that this process is a rank of, and named groups of its ranks."""

from collections.abc import Sequence

from mindcc._tensor import context, places, random, settings
from mindcc.execution import machine, mpi
from mindcc.ir.errors import ArgumentError, SettingError, TrainingError, UnsupportedError

__all__ = [
    "HCCL_WORLD_COMM_GROUP", "MCCL_WORLD_COMM_GROUP", "NCCL_WORLD_COMM_GROUP", "GlobalComm", "create_group",
    "destroy_group", "get_group_rank_from_world_rank", "get_group_size", "get_local_rank", "get_local_rank_size",
    "get_process_group_ranks", "get_rank", "get_world_rank_from_group_rank", "init", "release",
]  # fmt: skip


HCCL_WORLD_COMM_GROUP, NCCL_WORLD_COMM_GROUP = "hccl_world_group", "nccl_world_group"
MCCL_WORLD_COMM_GROUP = WORLD = "mccl_world_group"
_WORLDS = (HCCL_WORLD_COMM_GROUP, NCCL_WORLD_COMM_GROUP, MCCL_WORLD_COMM_GROUP)

_groups: dict[str, tuple[int, ...]] = {}


class GlobalComm:
    """The name of the group of all ranks, and whether `init` has been called."""

    WORLD_COMM_GROUP = WORLD
    INITED = False


def init(backend_name: str | None = None) -> None:
    """Joins the job that `mpiexec` started, or makes one of this process alone. An uncaught error then ends it all."""
    if backend_name not in (None, "mccl", "mpi"):
        raise UnsupportedError(f"mindcc communicates over MPI, not {backend_name!r}. Call init() without a backend.")
    if (rivals := mpi.join().rivals) > 1 and not context.settings.runtime_num_threads:
        context.set_context(runtime_num_threads=max(1, machine.usable_cpus() // rivals))
    GlobalComm.INITED = True
    share_a_seed()


def share_a_seed() -> None:
    """Ranks that train together and have no seed get one, so that even the weights that they never train are alike."""
    if mpi.current and places.is_parallel():
        random.seed_by_default(mpi.current.seed)


def release() -> None:
    """Waits until all ranks have finished. Otherwise that happens when the process ends."""
    job().leave()
    GlobalComm.INITED = False


def job() -> mpi.Job:
    if mpi.current is None:
        raise TrainingError("This process is no rank of a job yet. Call communication.init() first.")
    return mpi.current


def get_process_group_ranks(group: str = WORLD) -> list[int]:
    """The members of `group`, by their numbers in the whole job."""
    if settings.choice("group", group, (*_WORLDS, *_groups)) in _WORLDS:
        return list(range(job().size))
    return list(_groups[group])


def get_rank(group: str = WORLD) -> int:
    """The position of this process in `group`."""
    return get_group_rank_from_world_rank(job().rank, group)


def get_group_size(group: str = WORLD) -> int:
    """The number of ranks in `group`."""
    return len(get_process_group_ranks(group))


def get_local_rank(group: str = WORLD) -> int:
    """The position among the members on this machine."""
    return _neighbours(group).index(job().rank)


def get_local_rank_size(group: str = WORLD) -> int:
    """How many members of `group` run on this machine."""
    return len(_neighbours(group))


def get_world_rank_from_group_rank(group: str, group_rank_id: int) -> int:
    """The number in the whole job of a member of `group`."""
    ranks = get_process_group_ranks(group)
    if settings.whole("group_rank_id", group_rank_id, 0) >= len(ranks):
        raise SettingError(f"The group {group!r} has {len(ranks)} members, so none is number {group_rank_id}.")
    return ranks[group_rank_id]


def get_group_rank_from_world_rank(world_rank_id: int, group: str) -> int:
    """The position in `group` of a rank of the whole job."""
    ranks = get_process_group_ranks(group)
    if settings.whole("world_rank_id", world_rank_id, 0) not in ranks:
        raise SettingError(f"Rank {world_rank_id} is not in the group {group!r}, which has {ranks}.")
    return ranks.index(world_rank_id)


def create_group(group: str, rank_ids: Sequence[int], options: None = None) -> None:
    """Names some ranks, this one among them. Nothing is sent."""
    settings.only("options", options, None)
    if not (isinstance(group, str) and isinstance(rank_ids, list | tuple | range)):
        raise ArgumentError("create_group takes a name and a list of ranks.")
    ranks = tuple(settings.whole("rank_ids", rank, 0) for rank in rank_ids)
    if len(set(ranks)) < len(ranks) or job().rank not in ranks or max(ranks) >= job().size:
        raise SettingError(
            f"`rank_ids` must be distinct, be below {job().size} and include this rank, {job().rank}: {list(ranks)}."
        )
    if group in _WORLDS or _groups.setdefault(group, ranks) != ranks:
        raise SettingError(f"There is a group {group!r} already. Choose another name.")


def destroy_group(group: str) -> None:
    """Forgets a name that `create_group` has given. Nothing is sent."""
    del _groups[settings.choice("group", group, tuple(_groups))]


def _neighbours(group: str) -> list[int]:
    return [rank for rank in get_process_group_ranks(group) if job().hosts[rank] == job().hosts[job().rank]]
