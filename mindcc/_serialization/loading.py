"""`load_checkpoint` and `load_param_into_net`. Everything is checked before any parameter changes."""

import logging
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeAlias

import numpy as np

from mindcc._checkpoint import files
from mindcc._checkpoint.entries import CheckpointError, Entries, MismatchError
from mindcc._parallel import placement
from mindcc._serialization import resuming
from mindcc._serialization.matching import sources_for
from mindcc._tensor import settings as check
from mindcc._tensor.parameter import Parameter
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell import Cell
from mindcc.ir import dtypes, ops
from mindcc.ir.dtypes import Array, DType
from mindcc.ir.errors import ArgumentError
from mindcc.ir.value import Value

Loaded: TypeAlias = dict[str, Parameter | str]

_log = logging.getLogger("mindcc")


def load_checkpoint(
    ckpt_file_name: files.PathLike,
    net: Cell | None = None,
    strict_load: bool = False,
    filter_prefix: str | list[str] | None = None,
    *,
    specify_prefix: str | list[str] | None = None,
    choice_func: Callable[[str], bool] | None = None,
    crc_check: bool = False,
    format: str | None = None,
    **others: Any,
) -> Loaded:
    """The parameters and strings of a file, by name. They are also put into `net`, if that is given.

    A CRC is always checked; `crc_check` adds a warning where there is none.

    A file that exists is read as what it holds, whatever its name. `choice_func`, `specify_prefix` and `filter_prefix`
    pick entries by name.
    """
    check.refuse_options("load_checkpoint", others)
    entries = files.read(files.find(ckpt_file_name, format), crc_check)
    return _deliver(_chosen(entries, filter_prefix, specify_prefix, choice_func), net, strict_load)


class PendingLoad:
    """A checkpoint that a thread is reading."""

    def __init__(self, read: Callable[[], Entries], net: Cell | None, strict: bool) -> None:
        reader = ThreadPoolExecutor(1, "mindcc-checkpoint")
        self._entries, self._net, self._strict = reader.submit(read), net, strict
        self._loaded: Loaded | None = None
        reader.shutdown(wait=False)

    def result(self) -> Loaded:
        """Waits, and returns what `load_checkpoint` would. Only now does the network change."""
        if self._loaded is None:
            self._loaded = _deliver(self._entries.result(), self._net, self._strict)
        return self._loaded


def load_checkpoint_async(
    ckpt_file_name: files.PathLike,
    net: Cell | None = None,
    strict_load: bool = False,
    filter_prefix: str | list[str] | None = None,
    *,
    specify_prefix: str | list[str] | None = None,
    choice_func: Callable[[str], bool] | None = None,
    **others: Any,
) -> PendingLoad:
    """Starts reading a checkpoint, and returns at once.

    The `result()` of what it returns waits, and only then changes `net`.
    """
    check.refuse_options("load_checkpoint_async", others)
    path = files.find(ckpt_file_name)
    return PendingLoad(lambda: _chosen(files.read(path), filter_prefix, specify_prefix, choice_func), net, strict_load)


def check_checkpoint(ckpt_file_name: files.PathLike) -> bool:
    """Whether the file is there, can be read to its end, and matches its CRC if it has one."""
    path = files.find(ckpt_file_name)
    try:
        files.read(path)
    except CheckpointError:
        return False
    return True


def load_param_into_net(
    net: Cell, parameter_dict: Mapping[str, Any], strict_load: bool = False, **others: Any
) -> tuple[list[str], list[str]]:
    """Sets parameters by name. Returns the names that got no value, and the keys that are no parameter's name.

    Unless `strict_load`, floats are converted to floats and integers to integers, and keys may have extra prefixes.
    """
    check.refuse_options("load_param_into_net", others)
    if not isinstance(net, Cell) or not isinstance(parameter_dict, Mapping):
        found = f"a {type(net).__name__} and a {type(parameter_dict).__name__}"
        raise ArgumentError(f"load_param_into_net takes a cell and a dict of parameters, not {found}.")
    if not all(isinstance(key, str) and isinstance(value, Tensor | str) for key, value in parameter_dict.items()):
        raise ArgumentError("load_param_into_net takes a dict from names to tensors, as load_checkpoint returns.")
    parameters = resuming.to_restore(net, parameter_dict)
    paths = {x.name: path for path, x in net.parameters_and_names()}
    sources = sources_for(dict(parameters), parameter_dict, strict_load, paths)
    for prefix, count in Counter(x.prefix for x in sources.values() if x.prefix).items():
        _log.warning("Loading %d parameters from the names that start with %r.", count, prefix)
    values = {
        x: _fitted(x, parameter_dict[sources[name].key], strict_load) for name, x in parameters if name in sources
    }
    buffers = {name: x for name, x in resuming.buffers_of(net).items() if name in parameter_dict}
    for name, buffer in buffers.items():
        values[buffer] = _fitted(Parameter(buffer, name), parameter_dict[name], strict_load)  # type: ignore[index]
    state = resuming.state_in(parameter_dict) if resuming.is_step(net) else None
    for parameter, value in values.items():
        parameter._write(value)
    if state is not None:
        resuming.restore_state(net, state)
    if missing := [name for name, _ in parameters if name not in sources]:
        _log.warning("The checkpoint has no value for %d parameters, such as %r.", len(missing), missing[0])
    used = {x.key for x in sources.values() if not x.prefix} | buffers.keys() | ({resuming.STATE} if state else set())
    return missing, [key for key in parameter_dict if key not in used]


def keys_for(parameters: Mapping[str, Parameter], saved: Collection[str], strict: bool) -> dict[str, str]:
    """The key among `saved` from which each of `parameters` is loaded, if there is one."""
    return {name: source.key for name, source in sources_for(parameters, saved, strict).items()}


def _chosen(entries: Entries, dropped: Any, kept: Any, choose: Callable[[str], bool] | None) -> Entries:
    chosen = {
        name: value
        for name, value in entries.items()
        if not name.startswith(tuple(check.as_list(dropped)))
        and name.startswith(tuple(check.as_list(kept)) or "")
        and (choose is None or choose(name))
    }
    if not chosen:
        raise CheckpointError("Nothing in the checkpoint was chosen. Check choice_func and the prefixes.")
    return chosen


def _deliver(entries: Entries, net: Cell | None, strict: bool) -> Loaded:
    loaded: Loaded = {}
    for name, value in entries.items():
        loaded[name] = item = value if isinstance(value, str) else Parameter(Tensor._over(value))
        if isinstance(item, Parameter):
            item.name = name
    if net is not None:
        load_param_into_net(net, loaded, strict)
    return loaded


def _fitted(parameter: Parameter, given: Tensor | str, strict: bool) -> Value:
    own = parameter._typed
    problem = f"The parameter {parameter.name!r} is {own.dtype}{list(own.shape)}, but the checkpoint has"
    if isinstance(given, str):
        raise MismatchError(f"{problem} a string. Leave it out with choice_func.")
    value = placement.own_part(parameter, given._value)
    is_alike = any(own.dtype in kind and value.dtype in kind for kind in (dtypes.FLOATS, dtypes.INTEGERS))
    padded = (*own.shape, *[1] * (value.rank - parameter.ndim))
    fits = value.shape == padded or (value.size == own.size == 1 and not strict)
    if not fits or (value.dtype != own.dtype and (strict or not is_alike)):
        raise MismatchError(f"{problem} {value.type}. Check the network, or leave it out with choice_func.")
    if value.dtype != own.dtype and (beyond := _out_of_range(given._array(), own.dtype)).size:
        raise MismatchError(f"{problem} the value {beyond[0]}, which that type cannot hold. Give it a wider type.")
    return ops.reshape(ops.cast(value, own.dtype), own.shape)


def _out_of_range(numbers: Array, dtype: DType) -> Array:
    """Those that a conversion would wrap round, or make infinite."""
    if dtype in dtypes.INTEGERS:
        return np.extract((numbers < np.iinfo(dtype).min) | (numbers > np.iinfo(dtype).max), numbers)
    with np.errstate(over="ignore"):
        return np.extract(np.isfinite(numbers) & ~np.isfinite(numbers.astype(dtype)), numbers)
