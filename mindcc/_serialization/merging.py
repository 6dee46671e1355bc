"""Puts parameters together again from the pieces that the ranks have saved."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mindcc._checkpoint import files
from mindcc._checkpoint.entries import MismatchError
from mindcc._parallel import context, placement
from mindcc._parallel.strategies import Layout, build_searched_strategy
from mindcc._serialization.loading import keys_for, load_param_into_net
from mindcc._tensor import settings as check
from mindcc._tensor.parameter import Parameter
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell import Cell
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import ArgumentError, SettingError, ShapeError


def merge_sliced_parameter(
    sliced_parameters: Sequence[Parameter], strategy: Mapping[str, Any] | None = None
) -> Parameter:
    """Joins the slices along their first axis or, given one slice for every rank, as `strategy` says."""
    if not isinstance(sliced_parameters, list | tuple) or not sliced_parameters:
        raise ArgumentError("merge_sliced_parameter takes a list of parameters, in the order of their ranks.")
    first, *_ = slices = [check.instance("A slice", x, Parameter) for x in sliced_parameters]
    if stranger := [x.name for x in slices if x.name != first.name]:
        raise SettingError(f"The slices must have one name, but there are {first.name!r} and {stranger[0]!r}.")
    arrays = [x._array() for x in slices]
    if not strategy:
        whole = _stacked(first.name, arrays)
    elif first.name in check.instance("strategy", strategy, dict):
        whole = _merged(first.name, arrays, Layout.of(first.name, strategy[first.name]))
    else:
        raise SettingError(f"The strategy has no layout for {first.name!r}. Is it that of another network?")
    return Parameter(whole, first.name, first.requires_grad)


def load_distributed_checkpoint(
    network: Cell,
    checkpoint_filenames: Sequence[files.PathLike],
    predict_strategy: None = None,
    train_strategy_filename: files.PathLike | None = None,
    strict_load: bool = False,
    *,
    format: str | None = None,
    **others: Any,
) -> bool:
    """Loads the files of all ranks of an earlier job, in their order, on any number of ranks.

    Without a strategy, a tensor that is too short is taken to be cut along its first axis.
    """
    check.refuse_options("load_distributed_checkpoint", {"predict_strategy": predict_strategy, **others})
    if not isinstance(checkpoint_filenames, list | tuple) or not checkpoint_filenames:
        raise ArgumentError("checkpoint_filenames must be a list with the file of each rank, in their order.")
    strategy = {} if train_strategy_filename is None else build_searched_strategy(train_strategy_filename)
    ranks = [files.read(files.find(name, format)) for name in checkpoint_filenames]
    own = ranks[context.rank()] if len(ranks) == context.size() else {}  # its own statistics and random numbers
    wanted = check.instance("network", network, Cell).parameters_dict()
    keys = dict.fromkeys(name for saved in ranks for name in saved)
    found, entries = keys_for(wanted, keys, strict_load), {}
    sizes = {key: np.prod(placement.whole_shape(wanted[name])) for name, key in found.items()}
    for name in keys:
        slices = [x for saved in ranks if isinstance(x := saved.get(name), np.ndarray)]
        if name == "global_step" and any(not np.array_equal(x, slices[0]) for x in slices):
            raise MismatchError(f"The checkpoints are of different steps: {[x.item() for x in slices]}.")
        layout = Layout.of(name, strategy[name]) if name in strategy else None
        if slices and layout and (layout.shards > 1 or len(layout.pieces()) > 1):
            entries[name] = Tensor._over(_merged(name, slices, layout))
        elif slices:
            is_short = slices[0].size < sizes.get(name, 0)
            entries[name] = Tensor(_stacked(name, slices) if is_short else own.get(name, slices[0]))
    if lacking := [x for x in network.trainable_params() if x.name not in found]:
        raise MismatchError(f"None of the checkpoints has {lacking[0].name!r}. Give the files of all ranks.")
    load_param_into_net(network, entries, strict_load)
    return True


def _stacked(name: str, slices: Sequence[Array]) -> Array:
    if any(x.ndim == 0 or (x.dtype, x.shape[1:]) != (slices[0].dtype, slices[0].shape[1:]) for x in slices):
        raise ShapeError(f"The slices of {name!r} cannot be joined along their first axis: {_types(slices)}.")
    return np.concatenate(slices)


def _merged(name: str, slices: Sequence[Array], layout: Layout) -> Array:
    pieces, is_even = layout.pieces(), len({(x.dtype, x.shape) for x in slices}) == 1
    fits = slices[0].ndim == len(layout.axes) and all(len(ranks) % layout.shards == 0 for ranks in pieces.values())
    if len(slices) != layout.ranks or not (is_even and fits):
        wanted = f"{layout.ranks} equal slices of rank {len(layout.axes)}"
        raise ShapeError(f"The layout of {name!r} needs {wanted}, one from each rank, but got {_types(slices)}.")
    grid = np.empty([1 if axis == -1 else layout.devices[-1 - axis] for axis in layout.axes], object)
    for place, ranks in pieces.items():
        shards = [slices[rank] for rank in ranks[: layout.shards]]
        grid[place] = _stacked(name, shards) if layout.shards > 1 else shards[0]
    return np.block(grid.tolist())


def _types(slices: Sequence[Array]) -> str:
    return ", ".join(f"{x.dtype}{list(x.shape)}" for x in slices)
