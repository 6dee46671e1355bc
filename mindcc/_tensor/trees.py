"""Nested tuples, lists and dicts, taken apart into their leaves and put together again."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, Self, TypeAlias

Structure: TypeAlias = tuple[type, tuple[Hashable, ...], tuple["Structure", ...]] | None
"""The class, keys and parts of a container; None for a leaf. It can be hashed and compared."""


class Bundle:
    """Several tensors that users see as one, such as a complex or a sparse one. In a tree it is a container."""

    _parts: tuple[Any, ...]
    _settings: tuple[Hashable, ...] = ()

    @classmethod
    def _joined(cls, parts: Iterable[Any], settings: tuple[Hashable, ...] = ()) -> Self:
        """Checks nothing, for `parts` may be anything that stands for tensors."""
        bundle = object.__new__(cls)
        bundle._parts, bundle._settings = tuple(parts), settings
        return bundle


_CONTAINERS = (tuple, list, dict, Bundle)


def flatten(tree: Any) -> tuple[list[Any], Structure]:
    found: list[Any] = []
    return found, _take_apart(tree, found)


def leaves(tree: Any) -> list[Any]:
    return flatten(tree)[0]


def unflatten(structure: Structure, leaves: Iterable[Any]) -> Any:
    return _put_together(structure, iter(leaves))


def map_leaves(function: Callable[[Any], Any], tree: Any) -> Any:
    found, structure = flatten(tree)
    return unflatten(structure, map(function, found))


def bundles(structure: Structure) -> list[type | None]:
    """For each leaf, the class of the bundle that it is part of."""
    if structure is None:
        return [None]
    kind, _, inner = structure
    if issubclass(kind, Bundle):
        return [kind] * len(inner)
    return [found for part in inner for found in (bundles(part) if part else (None,))]


def _take_apart(tree: Any, found: list[Any]) -> Structure:
    kind: type
    if not isinstance(tree, _CONTAINERS):
        found.append(tree)
        return None
    if isinstance(tree, tuple | list):
        kind = type(tree) if hasattr(tree, "_fields") else tuple if isinstance(tree, tuple) else list
        return kind, (), tuple([_take_apart(part, found) for part in tree])
    if isinstance(tree, dict):
        kind = type(tree) if type(tree).__name__ == "OrderedDict" else dict
        return kind, tuple(tree), tuple([_take_apart(part, found) for part in tree.values()])
    return type(tree), tree._settings, tuple([_take_apart(part, found) for part in tree._parts])


def _put_together(structure: Structure, leaves: Iterator[Any]) -> Any:
    if structure is None:
        return next(leaves)
    kind, keys, inner = structure
    parts = [next(leaves) if part is None else _put_together(part, leaves) for part in inner]
    if kind is tuple:
        return tuple(parts)
    if issubclass(kind, dict):
        return kind(zip(keys, parts, strict=True))
    if issubclass(kind, Bundle):
        return kind._joined(parts, keys)
    make: Any = kind
    return make(*parts) if hasattr(kind, "_fields") else make(parts)
