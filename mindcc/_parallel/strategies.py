"""MindSpore's strategy files, which say how each parameter is cut among the ranks."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from google.protobuf.message import DecodeError

from mindcc._checkpoint.entries import CheckpointError
from mindcc._checkpoint.files import PathLike, as_path
from mindcc._parallel import context, placement
from mindcc._tensor import settings as check
from mindcc._tensor.parameter import Parameter
from mindcc._tracing.cell import Cell
from mindcc.communication import management as groups
from mindcc.frontend.mindir.schema import declare
from mindcc.frontend.mindir.writer.files import write_message
from mindcc.ir.errors import ArgumentError, SettingError

_MESSAGES = {
    "Strategy": "1 current_stage uint32; 2 parallel_strategy_item Staged[]; 3 parallel_layout_item Placed[]",
    "Staged": "1 node_name text; 2 parallel_strategys Stage",
    "Stage": "1 stage uint32",
    "Placed": "1 param_name text; 2 parallel_layouts Layouts",
    "Layouts": """1 dev_matrix Counts[]; 2 tensor_map Axes[]; 3 param_split_shape Sizes[]; 4 indices_offset Sizes[];
        5 field int32; 6 opt_weight_shard_step int32; 7 opt_weight_shard_size int32""",
    "Counts": "1 dim uint32[]",
    "Axes": "1 dim int32[]",
    "Sizes": "1 dim int64[]",
}
_Strategy = declare(_MESSAGES, "Strategy", "string")
_Groups = declare({"Groups": "2 ckpt_restore_rank_list Counts", "Counts": _MESSAGES["Counts"]}, "Groups", "string")
_MOST_RANKS = 1 << 20


@dataclass(frozen=True)
class Layout:
    """Ranks fill `devices` in row-major order.

    Each axis of the tensor is cut by the device axis that `axes` names, counted from the right, or by none for -1.
    Each piece is then cut into `shards` along its first axis.
    """

    devices: tuple[int, ...]
    axes: tuple[int, ...]
    shards: int = 1

    @staticmethod
    def of(name: str, given: Any) -> "Layout":
        """From a strategy file's entry, or from a tuple that starts with the device matrix and the tensor map."""
        with suppress(AttributeError, IndexError, TypeError, ValueError, ZeroDivisionError):
            layout = _of_tuple(*given) if isinstance(given, tuple | list) else _of_message(given)
            cutting = [axis for axis in layout.axes if axis != -1]
            are_distinct = len({*cutting} & {*range(len(layout.devices))}) == len(cutting)
            if are_distinct and min(*layout.devices, layout.shards) > 0 and layout.ranks <= _MOST_RANKS:
                return layout
        raise SettingError(f"The layout of {name!r} is no even cut by a device matrix and a tensor map: {given!r:.200}")

    @property
    def ranks(self) -> int:
        return math.prod(self.devices)

    def pieces(self) -> dict[tuple[int, ...], list[int]]:
        """The ranks that have each piece, by its place along each axis of the tensor."""
        holders = defaultdict(list)
        for rank, place in enumerate(np.ndindex(self.devices)):
            holders[tuple(0 if axis == -1 else place[-1 - axis] for axis in self.axes)].append(rank)
        by_device_axis = sorted(range(len(self.axes)), key=self.axes.__getitem__)
        return dict(sorted(holders.items(), key=lambda item: [item[0][at] for at in by_device_axis]))

    def redundancy(self, first: int) -> tuple[tuple[int, ...], ...]:
        whole = [ranks for ranks in self.pieces().values() if len(ranks) % self.shards == 0]
        return tuple(tuple(first + x for x in ranks[at :: self.shards]) for ranks in whole for at in range(self.shards))


def save_strategy(parameters: Iterable[Parameter], path: PathLike) -> None:
    """All ranks call it with their own parameters, and each writes the same: the layouts of all stages."""
    own = {x.name: (placement.stage_of(x), x.ndim, x._shards > 1) for x in parameters}
    message = _Strategy(current_stage=0)
    stages = [own]
    if context.in_company():
        stages = groups.job().from_each("saving of the strategy", own, context.pipeline())
    for name, (stage, rank, is_cut) in {name: x for entries in stages for name, x in entries.items()}.items():
        layouts = message.parallel_layout_item.add(param_name=name).parallel_layouts
        layouts.dev_matrix.add(dim=[len(context.everyone() if stage is None else context.replicas())])
        layouts.tensor_map.add(dim=[0 if is_cut and not axis else -1 for axis in range(rank)])
        layouts.field = layouts.opt_weight_shard_step = layouts.opt_weight_shard_size = 0
        message.parallel_strategy_item.add(node_name=name).parallel_strategys.stage = stage or 0
    write_message(message, as_path(path))


def build_searched_strategy(strategy_filename: PathLike) -> dict[str, Any]:
    """The layout of each parameter, with the fields `dev_matrix`, `tensor_map` and `opt_weight_shard_size`."""
    return {item.param_name: item.parallel_layouts for item in _read(strategy_filename).parallel_layout_item}


def get_parameter_redundancy(
    layout_obj: PathLike | Mapping[str, Any] | Cell, initial_rank: int | None = None
) -> dict[str, tuple[tuple[int, ...], ...]]:
    """For each parameter, the groups of ranks that have the same piece. By default they start at its stage's first."""
    if isinstance(layout_obj, Cell):
        devices = (len(context.replicas()) if context.is_parallel() else context.size(),)
        named = placement.local([*layout_obj.parameters_dict().items()])
        layout_obj = {name: (devices, [0 if x._shards > 1 else -1]) for name, x in named}
    given = layout_obj if isinstance(layout_obj, Mapping) else build_searched_strategy(layout_obj)
    stages = dict.fromkeys(given, context.stage())
    if not isinstance(layout_obj, Mapping):
        stages |= {item.node_name: item.parallel_strategys.stage for item in _read(layout_obj).parallel_strategy_item}
    first = None if initial_rank is None else check.whole("initial_rank", initial_rank, 0)
    layouts = {name: Layout.of(name, given[name]) for name in sorted(given)}
    return {name: x.redundancy(stages[name] * x.ranks if first is None else first) for name, x in layouts.items()}


def get_ckpt_path_with_strategy(cur_ckpt_path: PathLike, cur_strategy_path: PathLike) -> str | None:
    """`cur_ckpt_path`, which has `rank_N` in it, if that file exists; or else that of a rank with the same pieces."""
    path = str(as_path(cur_ckpt_path))
    if not (numbers := re.findall("(?<=rank_)[0-9]+", path)):
        raise ArgumentError(f"{path!r} does not say whose checkpoint it is. It needs a part such as rank_0.")
    own, redundancy = int(numbers[-1]), get_parameter_redundancy(cur_strategy_path)
    sharing = [set(ranks) for pieces in redundancy.values() for ranks in pieces if own in ranks]
    twins = sorted(set.intersection(*sharing)) if sharing else []
    paths = (re.sub(rf"(?<=rank_){own}(?![0-9])", str(rank), path) for rank in (own, *twins))
    return next((found for found in paths if Path(found).is_file()), None)


def restore_group_info_list(group_info_file_name: PathLike) -> list[int]:
    """The ranks whose checkpoints can stand in for each other, from MindSpore's file of `$GROUP_INFO_FILE`."""
    return list(_read(group_info_file_name, _Groups, "ckpt_restore_rank_list").ckpt_restore_rank_list.dim)


def _read(name: PathLike, kind: Any = _Strategy, needed: str = "parallel_layout_item") -> Any:
    path = as_path(name)
    try:
        message = kind.FromString(path.read_bytes())
    except OSError as error:
        raise CheckpointError(f"Cannot read the strategy {str(path)!r}: {error.strerror}.") from None
    except DecodeError:
        message = kind()
    if needed not in (field.name for field, _ in message.ListFields()):
        raise CheckpointError(f"{str(path)!r} is damaged, or is no strategy file: it has no layouts or ranks.")
    return message


def _of_tuple(devices: Any, axes: Any, *details: Any) -> Layout:
    """The sixth item names the group that shares the optimizer's state: one such as "4-1234", or a live one."""
    group = details[3] if len(details) > 3 else ""
    sized = re.match("([0-9]+)-", group or "1-")
    shards = int(sized[1]) if sized else groups.get_group_size(group)
    return Layout(tuple(map(int, devices)), tuple(map(int, axes)), shards)


def _of_message(layouts: Any) -> Layout:
    if layouts.field or any(sizes.dim for sizes in layouts.param_split_shape):
        raise ValueError
    devices, shards = tuple(layouts.dev_matrix[0].dim), layouts.opt_weight_shard_size
    shards = math.prod(devices) // layouts.opt_weight_shard_step if shards == -1 else shards or 1
    return Layout(devices, tuple(layouts.tensor_map[0].dim), shards)
