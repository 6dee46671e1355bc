"""`save_checkpoint`."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from mindcc._checkpoint import files
from mindcc._checkpoint.entries import Entries
from mindcc._parallel import placement
from mindcc._serialization import resuming
from mindcc._tensor import settings as check
from mindcc._tensor.parameter import Parameter
from mindcc._tensor.random import Generator
from mindcc._tensor.tensor import Tensor
from mindcc._tracing import naming
from mindcc._tracing.cell import Cell
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import ArgumentError

ASYNC_MODES = (False, True, "thread", "process")


def save_checkpoint(
    save_obj: Cell | Mapping[str, Any] | Sequence[Parameter | Mapping[str, Any]],
    ckpt_file_name: files.PathLike,
    integrated_save: bool = True,
    async_save: bool | str = False,
    append_dict: Mapping[str, Any] | None = None,
    *,
    choice_func: Callable[[str], bool] | None = None,
    crc_check: bool = True,
    format: str | None = None,
    **others: Any,
) -> None:
    """Saves a cell, a dict of tensors, or a list of parameters or of `{"name": ..., "data": ...}`.

    `choice_func` picks among those by name; `append_dict` adds numbers, strings and tensors. With `async_save` the
    values are taken now and written by a thread. With `integrated_save`, all ranks must call it if the parameters
    are in shards or stages; without, each saves its own part.

    `format` is "ckpt" or "safetensors", which holds no strings; by default it is what the name says, or else "ckpt". A
    name in which neither suffix appears, in upper or lower case, gets one. A CRC is added unless `crc_check` is False.
    The next save or load waits for a thread that is writing, and raises its error; without one, the program exits with
    status 1.
    """
    check.refuse_options("save_checkpoint", others)
    in_background = bool(check.choice("async_save", async_save, ASYNC_MODES))
    path, crc_check = files.resolve(ckpt_file_name, format), check.flag("crc_check", crc_check)
    entries = snapshot(save_obj, append_dict, choice_func, check.flag("integrated_save", integrated_save))
    files.in_turn(lambda: files.write(path, entries, crc_check), in_background)


def snapshot(
    subject: Any,
    extras: Mapping[str, Any] | None = None,
    choose: Callable[[str], bool] | None = None,
    integrated: bool = True,
) -> Entries:
    """The values as of now, which later steps leave alone."""
    if not isinstance(extras, Mapping | None):
        raise ArgumentError(f"append_dict must be a dict, not a {type(extras).__name__}.")
    chosen = [(name, value) for name, value in _named(subject) if choose is None or choose(name)]
    chosen = placement.integrated(chosen) if integrated else placement.local(chosen)
    entries: Entries = {}
    for name, value in [*chosen, *(extras or {}).items()]:
        if not isinstance(name, str):
            raise ArgumentError(f"The names in a checkpoint must be strings, not {name!r}.")
        if name in entries:
            advice = "Rename one; cell.update_parameters_name(prefix) does that for all of a cell's."
            raise ArgumentError(f"Two things to be saved are both named {name!r}. {advice}")
        entries[name] = _stored(name, value)
    if not entries:
        raise ArgumentError("There is nothing to save: no parameter was given, or choice_func chose none.")
    return entries


def _named(subject: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(subject, Cell):
        yield from resuming.to_save(subject)
        yield from resuming.buffers_of(subject).items()
    elif isinstance(subject, Mapping):
        yield from subject.items()
    elif isinstance(subject, list | tuple):
        naming.settle_clashes([item for item in subject if isinstance(item, Parameter)])
        for item in subject:
            if not isinstance(item, Parameter) and not (isinstance(item, Mapping) and {"name", "data"} <= item.keys()):
                raise ArgumentError('A list to be saved holds parameters, or dicts with "name" and "data".')
            yield (item.name, item) if isinstance(item, Parameter) else (item["name"], item["data"])
    else:
        raise ArgumentError(f"save_checkpoint takes a cell, a dict or a list, not a {type(subject).__name__}.")


def _stored(name: str, value: Any) -> Array | str:
    if isinstance(value, str):
        return value
    if isinstance(value, Generator):
        value = value.get_state()
    if not isinstance(value, Tensor | np.ndarray | np.generic | int | float):
        raise ArgumentError(f"{name!r} is a {type(value).__name__}. Checkpoints hold tensors, numbers and strings.")
    if isinstance(value, float) and abs(value) > float(np.finfo(np.float32).max) and math.isfinite(value):
        return np.array(value)
    return (value if isinstance(value, Tensor) else Tensor(value))._array()
