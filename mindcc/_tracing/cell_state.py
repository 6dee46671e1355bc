"""The part of `Cell` that PyTorch's users know: buffers, and state by the paths of attributes."""

from collections import OrderedDict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, Self

from mindcc._tensor import settings
from mindcc._tensor.dtype import DTypeLike, float_type
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell_tree import CellTree
from mindcc.ir.errors import ArgumentError, ShapeError


class IncompatibleKeys(NamedTuple):
    missing_keys: list[str]
    unexpected_keys: list[str]


class CellState(CellTree):
    def register_buffer(self, name: str, tensor: Tensor | None, persistent: bool = True) -> None:
        """Sets an attribute that is state, but no parameter. If `persistent`, it is in `state_dict` and checkpoints."""
        if not isinstance(name, str) or not name or "." in name or not isinstance(tensor, Tensor | None):
            raise ArgumentError(f"Expected a name without dots and a Tensor, but got {name!r} and {type(tensor)}.")
        setattr(self, name, tensor)
        vars(self)["_mc_buffers"] = {**vars(self).get("_mc_buffers", {}), name: persistent}

    def _mc_buffers_by_path(self, only_persistent: bool, recurse: bool = True) -> dict[str, Tensor]:
        return {
            f"{path}.{name}".removeprefix("."): vars(cell)[name]
            for path, cell in (self.cells_and_names() if recurse else [("", self)])
            for name, is_persistent in vars(cell).get("_mc_buffers", {}).items()
            if is_persistent >= only_persistent
            and isinstance(vars(cell).get(name), Tensor)
            and name not in cell._params
        }

    def named_buffers(self, prefix: str = "", recurse: bool = True) -> Iterator[tuple[str, Tensor]]:
        """Each buffer with its path."""
        found = self._mc_buffers_by_path(False, recurse).items()
        return ((f"{prefix}.{path}".removeprefix("."), x) for path, x in found)

    def buffers(self, recurse: bool = True) -> Iterator[Tensor]:
        """Each buffer."""
        return iter(self._mc_buffers_by_path(False, recurse).values())

    def state_dict(self, *, prefix: str = "") -> OrderedDict[str, Tensor]:
        """The parameters and persistent buffers themselves, by their paths. One that has several comes under each."""
        own = {**self._params, **self._mc_buffers_by_path(True, False)}
        found: OrderedDict[str, Tensor] = OrderedDict((prefix + name, x) for name, x in own.items())
        for name, cell in self._cells.items():
            found |= cell.state_dict(prefix=f"{prefix}{name}.")
        return found

    def load_state_dict(self, state_dict: Mapping[str, Tensor], strict: bool = True) -> IncompatibleKeys:
        """Copies such a dict in, or nothing if it does not fit. Without `strict`, keys may be missing or left over."""
        own = self.state_dict()
        keys = IncompatibleKeys([x for x in own if x not in state_dict], [x for x in state_dict if x not in own])
        if strict and any(keys):
            raise ArgumentError(f"The state lacks {keys[0]}, and has {keys[1]} too. Pass strict=False to allow that.")
        values = {name: Tensor(state_dict[name], x.dtype) for name, x in own.items() if name in state_dict}
        for name, value in values.items():
            if value.shape != own[name].shape:
                raise ShapeError(f"{name!r} has the shape {own[name].shape}, but {value.shape} in the state.")
        for name, value in values.items():
            own[name]._write(value._value)
        return keys

    def to(self, *targets: Any, dtype: DTypeLike | None = None, device: str | None = None) -> Self:
        """Converts the float parameters and buffers to a float type, in place. The only device is "CPU"."""
        wanted = Tensor(False).to(*targets, dtype=dtype, device=device).dtype
        if all(isinstance(x, str) for x in targets) and dtype is None:
            return self
        settings.choice("dtype", wanted, float_type)
        for parameter in self.get_parameters():
            if parameter.dtype in float_type:
                parameter.set_dtype(wanted)
        for _, cell in self.cells_and_names():
            for name, buffer in cell.named_buffers(recurse=False):
                setattr(cell, name, buffer.astype(wanted) if buffer.dtype in float_type else buffer)
        return self

    def add_flags(self, **flags: Any) -> Self:
        """Sets attributes. As in MindSpore, compiled code sees them from its next call on."""
        for name, value in flags.items():
            setattr(self, name, value)
        vars(self)["_mc_flags"] = self.get_flags() | flags
        return self

    def add_flags_recursive(self, **flags: Any) -> Self:
        """`add_flags`, on this cell and all below it."""
        return self.apply(lambda cell: cell.add_flags(**flags))

    def get_flags(self) -> dict[str, Any]:
        """What `add_flags` has set."""
        return dict(vars(self).get("_mc_flags", {}))
