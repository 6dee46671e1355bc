"""What parameters are called, which is how checkpoints find them.

A parameter's usual name is MindSpore's. Its regular name is its path, with the cells of a sequence counted from 0. The
two differ after some changes to a container. Usual names may then clash, and files may hold either.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from mindcc._tensor.parameter import Parameter, Spellings

if TYPE_CHECKING:
    from mindcc._tracing.cell_tree import CellTree


class Key(str):
    """The name of a member that is spelled otherwise in regular names."""

    regular: str


def key(usual: str, regular: str) -> Key:
    found = Key(usual)
    found.regular = regular
    return found


def regular_key(name: str) -> str:
    return name.regular if isinstance(name, Key) else name


def name_parameters(root: CellTree, usual: str, regular: str, recurse: bool = True) -> None:
    """Puts those two prefixes before the paths from `root`."""
    seen = set[Parameter]()
    for cell, usual_path, regular_path in _walk(root, usual, regular, set()) if recurse else [(root, usual, regular)]:
        vars(cell)["_mc_path"] = regular_path.rstrip(".")
        for name, parameter in cell._params.items():
            if parameter not in seen:
                seen.add(parameter)
                spell(parameter, usual_path + _stored(name), regular_path + _stored(regular_key(name)))


def spell(parameter: Parameter, usual: str, regular: str) -> None:
    parameter.name, parameter._spellings = usual, Spellings(usual, usual, regular)


def parameters_below(root: CellTree) -> Iterator[Parameter]:
    """Unlike `get_parameters`, it leaves clashes as they are."""
    return (parameter for cell, *_ in _walk(root, "", "", set()) for parameter in cell._params.values())


def settle_clashes(parameters: Sequence[Parameter]) -> None:
    """If a regular name would tell two of them apart, all take theirs. MindSpore does so in a network's first call."""
    if all(x._spellings.current == x._spellings.regular for x in parameters):
        return
    if len({(x.name, regular_name(x)) for x in parameters}) > len({x.name for x in parameters}):
        for x in parameters:
            x.name, x._spellings = regular_name(x), x._spellings._replace(current=x._spellings.regular)


def usual_name(parameter: Parameter) -> str:
    return _ending_in(parameter._spellings.usual, parameter)


def regular_name(parameter: Parameter) -> str:
    return _ending_in(parameter._spellings.regular, parameter)


def _stored(attribute: str) -> str:
    """Checkpoints know the members of our own cells without the prefix that keeps them apart from a subclass's."""
    return attribute.removeprefix("_mc") if attribute.startswith("_mc_") else attribute


def _ending_in(spelling: str, parameter: Parameter) -> str:
    name, current = parameter.name, parameter._spellings.current
    return name.removesuffix(current) + spelling if name.endswith(current) else name


def _walk(cell: CellTree, usual: str, regular: str, seen: set[CellTree]) -> Iterator[tuple[CellTree, str, str]]:
    if cell not in seen:
        seen.add(cell)
        yield cell, usual, regular
        for name, child in cell._cells.items():
            yield from _walk(child, f"{usual}{_stored(name)}.", f"{regular}{_stored(regular_key(name))}.", seen)
