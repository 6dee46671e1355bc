"""The tree of cells and parameters: how attributes join it, what they are called, and how it is walked."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Iterator
from typing import Any, Self

from mindcc import _absent as absent
from mindcc._tensor import scope, trees
from mindcc._tensor.blame import blamed
from mindcc._tensor.parameter import UNNAMED, Parameter
from mindcc._tensor.tensor import Tensor
from mindcc._tracing import naming
from mindcc.ir import ops
from mindcc.ir.errors import ArgumentError, UnsupportedError
from mindcc.ir.value import next_serial


class CellTree:
    """The half of `Cell` that has nothing to do with running it."""

    _cells: OrderedDict[str, Any]
    _params: OrderedDict[str, Parameter]
    _mc_path: str  # from the outermost cell that has named it
    _mc_version: int
    auto_prefix: bool

    def __init__(self, auto_prefix: bool = True) -> None:
        own = {
            "_cells": OrderedDict(),
            "_params": OrderedDict(),
            "_mc_path": "",
            "_mc_version": 0,
            "_mc_born": next_serial(),
        }
        vars(self).update(own, auto_prefix=auto_prefix)

    def __setattr__(self, name: str, value: Any) -> None:
        if "_params" not in vars(self):
            if isinstance(value, Parameter | CellTree):
                raise ArgumentError(f"{type(self).__name__} must call super().__init__() before it sets {name!r}.")
            return object.__setattr__(self, name, value)
        if isinstance(getattr(type(self), name, None), property):
            return object.__setattr__(self, name, value)
        if name in self._params and isinstance(value, Tensor) and not isinstance(value, Parameter):
            target = self._params[name]
            return target._write(ops.cast(value._value, target._typed.dtype))
        if name in self._params and isinstance(value, int | float):
            return self._params[name]._write(ops.full(self._params[name].shape, value, self._params[name]._typed.dtype))
        if scope.is_compiling() and vars(self)["_mc_born"] < _root_serial() and _holds_unknowns(value):
            advice = "Make the attribute a Parameter and assign to that, or return the tensor."
            raise blamed(UnsupportedError(f"Compiled code cannot keep a tensor in the attribute {name!r}. {advice}"))
        if name in vars(self) and is_same_setting(vars(self)[name], value):
            return None
        self.__forget(name, keep_place=value)
        self.__adopt(name, value)
        vars(self)[name] = value
        return self._mc_restamp()

    def __setstate__(self, state: dict[str, Any]) -> None:
        """The serial of a pickled cell means nothing in this process."""
        vars(self).update(state, _mc_born=next_serial())

    def __delattr__(self, name: str) -> None:
        object.__delattr__(self, name)
        self.__forget(name)
        self._mc_restamp()

    def __getattr__(self, name: str) -> Any:
        if "_params" not in vars(self) and not name.startswith("__"):
            raise AttributeError(f"{type(self).__name__} has no {name!r}. Does its __init__ call super().__init__()?")
        for members in (vars(self).get("_cells", ()), vars(self).get("_params", ())):
            if name in members:
                return members[name]
        if absent.is_mindspores("mindcc.nn.Cell", name):
            absent.refuse("mindcc.nn.Cell", name)
        return object.__getattribute__(self, name)

    def __forget(self, name: str, keep_place: object = None) -> None:
        if name in self._params:
            self._params[name]._restamp()
        if not isinstance(keep_place, Parameter):
            self._params.pop(name, None)
        if not isinstance(keep_place, CellTree):
            self._cells.pop(name, None)

    def __adopt(self, name: str, value: Any) -> None:
        if isinstance(value, Parameter):
            value.name = name if value.name == UNNAMED else value.name
            self._params[name] = value
        elif isinstance(value, CellTree):
            self._cells[name] = value
            if self.auto_prefix:
                value.update_parameters_name(f"{name}.")
        elif isinstance(value, list | tuple) and value and all(isinstance(item, Parameter) for item in value):
            for at, item in enumerate(value):
                item.name = f"{name}${at}" if item.name == UNNAMED else item.name
                is_taken = self._params.get(item.name, item) is not item
                self._params[f"{name}${at}" if is_taken else naming.key(item.name, naming.regular_name(item))] = item

    def _mc_restamp(self) -> None:
        """Makes compiled functions that have used this cell trace again."""
        vars(self)["_mc_version"] += 1
        scope.stamp_changed()

    def _mc_stamp(self) -> object:
        return self._mc_version

    def insert_child_to_cell(self, child_name: str, child_cell: CellTree) -> None:
        """Adds or replaces a child. Unlike an assignment, this does not rename its parameters."""
        _check_member(child_name, child_cell, CellTree)
        self._cells[child_name] = vars(self)[child_name] = child_cell
        self._mc_restamp()

    def insert_param_to_cell(self, param_name: str, param: Parameter) -> None:
        """Adds or replaces a parameter, as an assignment to that attribute does."""
        _check_member(param_name, param, Parameter)
        setattr(self, param_name, param)

    def update_parameters_name(self, prefix: str = "", recurse: bool = True) -> None:
        """Names each parameter `prefix` plus its path from this cell."""
        naming.name_parameters(self, prefix, prefix, recurse)

    def cells(self) -> list[Any]:
        """The direct children."""
        return list(self.name_cells().values())

    def name_cells(self) -> OrderedDict[str, Any]:
        """The direct children by name. One that has several names comes under the first."""
        scope.depend_on(self)
        first_names = {cell: name for name, cell in reversed(self._cells.items())}
        return OrderedDict((name, cell) for name, cell in self._cells.items() if first_names[cell] == name)

    def cells_and_names(self, cells: set[Any] | None = None, name_prefix: str = "") -> Iterator[tuple[str, Any]]:
        """This cell and all below it, each once, with its path."""
        seen = set() if cells is None else cells
        if self not in seen:
            seen.add(self)
            scope.depend_on(self)
            yield name_prefix, self
            for name, cell in list(self._cells.items()):
                yield from cell.cells_and_names(seen, _joined(name_prefix, name))

    def parameters_and_names(self, name_prefix: str = "", expand: bool = True) -> Iterator[tuple[str, Parameter]]:
        """Each parameter once, with its path. A cell's own come before its children's."""
        paths: dict[Parameter, str] = {}
        for path, cell in self.cells_and_names(name_prefix=name_prefix) if expand else [(name_prefix, self)]:
            for name, parameter in cell._params.items():
                paths.setdefault(parameter, _joined(path, name))
        naming.settle_clashes(list(paths))
        return ((path, parameter) for parameter, path in paths.items())

    def get_parameters(self, expand: bool = True) -> Iterator[Parameter]:
        """Each parameter once: of all cells below too, unless `expand` is False."""
        return (parameter for _, parameter in self.parameters_and_names(expand=expand))

    def trainable_params(self, recurse: bool = True) -> list[Parameter]:
        """The parameters that have `requires_grad`, in the order of `get_parameters`."""
        return [parameter for parameter in self.get_parameters(recurse) if parameter.requires_grad]

    def untrainable_params(self, recurse: bool = True) -> list[Parameter]:
        """The parameters without `requires_grad`, such as running statistics."""
        return [parameter for parameter in self.get_parameters(recurse) if not parameter.requires_grad]

    def parameters_dict(self, recurse: bool = True) -> OrderedDict[str, Parameter]:
        """The parameters by their `name`, which is also their key in a checkpoint."""
        return OrderedDict((parameter.name, parameter) for parameter in self.get_parameters(recurse))

    def init_parameters_data(self) -> dict[Parameter, Parameter]:
        """Initializers run when a parameter is made, so each stands for itself."""
        return {parameter: parameter for parameter in self.get_parameters()}

    def apply(self, fn: Callable[[Any], object]) -> Self:
        """Calls `fn` on every cell, children first."""
        for cell in self.cells():
            cell.apply(fn)
        fn(self)
        return self

    def extend_repr(self) -> str:
        """The settings that `repr` shows between the parentheses."""
        return ""

    def __repr__(self) -> str:
        children = "".join(f"\n({name}): {cell!r}".replace("\n", "\n  ") for name, cell in self._cells.items())
        return f"{type(self).__name__}({self.extend_repr()}{children}{children and chr(10)})"


def _joined(prefix: str, name: str) -> str:
    return f"{prefix}.{name}" if prefix else name


def _root_serial() -> int:
    active = scope.current()
    return active.root.since if active else 0


def _holds_unknowns(value: Any) -> bool:
    return any(
        isinstance(leaf, Tensor) and not isinstance(leaf, Parameter) and not leaf._value.is_constant
        for leaf in trees.leaves(value)
    )


def is_same_setting(old: object, new: object) -> bool:
    if type(old) is not type(new) or not isinstance(new, int | float | str | bytes | None):
        return False
    return repr(old) == repr(new) if isinstance(new, float) else old == new


def _check_member(name: str, member: object, kind: type) -> None:
    if not (isinstance(name, str) and name and "." not in name and isinstance(member, kind)):
        wanted = "Parameter" if kind is Parameter else "Cell"
        raise ArgumentError(f"Expected a name without dots and a {wanted}, but got {name!r} and {type(member)}.")
