"""MindSpore's module paths: as `mindcc.PATH` always, and as `mindspore.PATH` once a program asks for that."""

import importlib
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType

_RELEASE = "2.5.0"


class Paths:
    """An importer, after all others, of the modules that MindSpore has below its packages, and mindcc has not."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if not name.startswith("mindcc."):
            return None
        from mindcc._absent import is_mindspores_module

        return ModuleSpec(name, self, is_package=True) if is_mindspores_module(name) else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        from mindcc._absent import refuse_absent

        refuse_absent(module.__name__)


class _Alias(Paths):
    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if name.partition(".")[0] != "mindspore":
            return None
        try:
            ours = importlib.import_module(name.replace("mindspore", "mindcc", 1))
        except ModuleNotFoundError as error:
            if not (error.name or "").startswith("mindcc"):
                raise
            raise ModuleNotFoundError(
                f"mindcc stands in for MindSpore, and has no module {name!r}.", name=name
            ) from None
        return ModuleSpec(name, self, loader_state=ours)  # type: ignore[arg-type]

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        sys.modules[module.__name__] = module.__spec__.loader_state


def alias_mindspore() -> None:
    """From now on, `import mindspore` and its submodules give mindcc's, so that installed libraries run unedited.

    They choose their calls by `__version__`, which therefore becomes that of the newest MindSpore that mindcc follows.
    """
    ours = sys.modules["mindcc"]
    if sys.modules.get("mindspore", ours) is not ours:
        raise ours.Error("MindSpore itself has been imported already. Call alias_mindspore() before any such import.")
    if not any(isinstance(finder, _Alias) for finder in sys.meta_path):
        sys.meta_path.insert(0, _Alias())
    vars(ours)["__version__"] = _RELEASE
