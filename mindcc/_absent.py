"""Which names a public module offers, and errors for those of MindSpore's that it lacks.

`tools/mindspore_names.py` writes the list of MindSpore's names.
"""

import dis
import importlib
import sys
from collections.abc import Mapping
from functools import cache
from importlib import resources
from types import ModuleType
from typing import NoReturn

from mindcc.ir.errors import Error

_PACKAGES_IN_MINDSPORE = (
    "mindcc.ops.operations",
    "mindcc.ops.composite",
    "mindcc.dataset.transforms",
    "mindcc.dataset.text",
    "mindcc.train.metrics",
)
_FURTHER_HOMES = {"mindcc.common": ["mindcc"], "mindcc.train.amp": ["mindcc.amp"]}
_WAYS_OUT = {"Custom": "Use mindcc.custom_operator."}


class AbsentNameError(Error, AttributeError):
    """MindSpore has this name, but mindcc does not."""


class AbsentImportError(Error, ImportError):
    """The same, met in a `from ... import`."""


def refuse(owner: str, name: str) -> NoReturn:
    """For a `__getattr__` of the module or class `owner`, such as "mindcc.nn" or "mindcc.Tensor"."""
    if not is_mindspores(owner, name):
        raise AttributeError(f"{owner} has no attribute {name!r}")
    way_out = _WAYS_OUT.get(name, "Write it with other operators, or export the model from MindSpore and compile that.")
    message = f"MindSpore has {owner.replace('mindcc', 'mindspore')}.{name}, but mindcc does not. {way_out}"
    caller = sys._getframe(2)  # Python would replace an AttributeError in an import by a message of its own
    is_import = caller.f_code.co_code[caller.f_lasti] == dis.opmap["IMPORT_FROM"]
    raise (AbsentImportError if is_import else AbsentNameError)(message)


def is_mindspores(owner: str, name: str) -> bool:
    return not name.startswith("_") and name in _mindspore_names().get(owner, ())


def is_mindspores_module(name: str) -> bool:
    return name in _mindspore_names()["modules"]


def refuse_absent(module: str, owner: str = "") -> None:
    """Gives a public module a `__getattr__`. Type checkers do not see it, and so still report unknown names.

    MindSpore spreads the names of a package over many modules. Here, each of those offers all that its packages do.
    """

    def find(name: str) -> object:
        for home in _homes(module):
            listed = vars(sys.modules.get(home) or importlib.import_module(home)).get("__all__", ())
            if name == "__all__":
                return listed
            if name in listed and not isinstance(found := getattr(sys.modules[home], name), ModuleType):
                return found
        if is_mindspores_module(f"{module}.{name}"):
            return importlib.import_module(f"{module}.{name}")
        return refuse(owner or module, name)

    vars(sys.modules[module])["__getattr__"] = find
    if module in _PACKAGES_IN_MINDSPORE:
        vars(sys.modules[module])["__path__"] = []


def _homes(module: str) -> list[str]:
    """The packages around it that gather names, from the nearest outwards."""
    parts = module.split(".") if is_mindspores_module(module) else []
    around = [".".join(parts[:end]) for end in range(len(parts) - 1, 1, -1)]
    further = (others for start, others in _FURTHER_HOMES.items() if module.startswith(start))
    return [x for x in around if "__all__" in vars(sys.modules.get(x, sys))] + next(further, [])


def offered(namespace: Mapping[str, object]) -> list[str]:
    """The `__all__` of a module that only gathers names. Its stub spells them out."""
    names = {name for name, x in namespace.items() if not name.startswith("_") and not isinstance(x, ModuleType)}
    return sorted(names - {"offered", "refuse_absent"})


@cache
def _mindspore_names() -> dict[str, frozenset[str]]:
    sections = resources.files(__package__).joinpath("mindspore_names.txt").read_text().split("\n\n")
    return {owner.rstrip(":"): frozenset(names) for owner, *names in map(str.split, sections)}
