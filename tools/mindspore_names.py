"""Lists MindSpore's public names, so that asking mindcc for one that it lacks gives a clear error.

Usage: .venv-mindspore/bin/python tools/mindspore_names.py
"""

import importlib
import inspect
import pkgutil
import re
import textwrap
from pathlib import Path

MODULES = (
    "", ".amp", ".boost", ".common", ".common.initializer", ".communication", ".context", ".dataset",
    ".dataset.transforms", ".dataset.vision", ".experimental.optim", ".experimental.optim.lr_scheduler", ".mint",
    ".mint.nn", ".mint.nn.functional", ".mint.optim", ".nn", ".numpy", ".ops", ".train", ".dataset.text",
    ".mindrecord", ".runtime",
)  # fmt: skip
PACKAGES = (
    "boost", "common", "dataset/engine", "dataset/text", "dataset/transforms", "dataset/vision", "nn", "nn/layer",
    "nn/loss", "nn/optim", "nn/wrap", "ops", "ops/composite", "ops/function", "ops/operations", "train",
    "train/callback", "train/metrics",
)  # fmt: skip
CLASSES = (".Tensor", ".nn.Cell")
UNRELATED = re.compile(r"_.*|.*(_pb2|validators|_util|auto_generate)|probability|tensor_method")
OUTPUT = Path(__file__).parent.parent / "mindcc/mindspore_names.txt"


def public_names(owner: object) -> list[str]:
    def is_mindspores(name: str) -> bool:
        member = inspect.getattr_static(owner, name, None)
        return not inspect.ismodule(member) or member.__name__.startswith("mindspore")

    return sorted(name for name in dir(owner) if not name.startswith("_") and is_mindspores(name))


def main() -> None:
    owners = {path: importlib.import_module(f"mindspore{path}") for path in MODULES}
    for path in CLASSES:
        module, _, name = path.rpartition(".")
        owners[path] = getattr(owners[module], name)
    sections = (f"mindcc{path}:\n{textwrap.fill(' '.join(public_names(x)), 120)}" for path, x in owners.items())
    root = Path(inspect.getfile(owners[""])).parent
    found = ((folder, x.name) for folder in PACKAGES for x in pkgutil.iter_modules([str(root / folder)]))
    paths = [f"mindcc.{folder.replace('/', '.')}.{name}" for folder, name in found if not UNRELATED.fullmatch(name)]
    modules = "modules:\n" + textwrap.fill(" ".join(["mindcc.dataset.engine", *paths]), 120)
    OUTPUT.write_text("\n\n".join([*sections, modules]) + "\n")


if __name__ == "__main__":
    main()
