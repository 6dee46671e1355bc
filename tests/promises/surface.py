"""Describes what programs may rely on. Running it records that, once a change to it has been judged compatible."""

import argparse
import importlib
import inspect
import re
import tempfile
from pathlib import Path

import mindcc
from mindcc._cli.main import main
from mindcc._cli.options import command_parsers
from mindcc._model import CompiledModel
from mindcc._tensor.tensor import METHODS

HERE = Path(__file__).parent
PACKAGE = Path(mindcc.__file__).parent
HEADERS = {
    "digits": ["../../examples/digits.mindir", "--target", "avx2"],
    "ranged": ["../fixtures/dynamic_batch.mindir", "--target", "generic", "--shape", "image=n:1..8,3,16,16"],
    "measured": ["../fixtures/nonzero.mindir", "--target", "generic"],
    "stateful": ["stored/step.mindir", "--target", "generic", "--weights", "separate"],
    "device": ["../../examples/digits.mindir", "--target", "cuda"],
}


def public_modules():
    """Those that list their names. The folders that are only linked into the package are private."""
    files = (path for path in PACKAGE.rglob("*.py") if "__all__" in path.read_text())
    paths = (path.relative_to(PACKAGE.parent).with_suffix("") for path in files)
    names = {".".join(path.parts).removesuffix(".__init__") for path in paths}
    return sorted(
        name for name in names if not re.search(r"\._|^mindcc\.(ir|codegen|execution|frontend|primitives)", name)
    )


def signature(function):
    """Without annotations, which promise nothing."""
    found = inspect.signature(function)
    bare = [parameter.replace(annotation=parameter.empty) for parameter in found.parameters.values()]
    text = str(found.replace(parameters=bare, return_annotation=found.empty))
    return re.sub(r"<(?:[\w.<>]+\.)?(\w+) object at \w+>|<function ([\w.<>]+) at \w+>", r"<\1\2>", text)


def members(cls, public):
    """Those that no public base already has."""
    inherited = {base for parent in cls.__mro__[1:] if parent in public for base in parent.__mro__}
    own = [base for base in cls.__mro__ if base not in inherited and base.__module__.startswith("mindcc")]
    names = {name for base in own for name in vars(base) if name == "__call__" or not name.startswith("_")}
    return {name: getattr(cls, name) for name in names} | (dict(METHODS) if cls is mindcc.Tensor else {})


def python_names():
    modules = map(importlib.import_module, public_modules())
    offered = {f"{module.__name__}.{name}": getattr(module, name) for module in modules for name in module.__all__}
    offered["mindcc.compile(...)"] = CompiledModel
    public, first_names = {x for x in offered.values() if inspect.isclass(x)}, {}
    for name, x in sorted(offered.items(), key=lambda item: (item[0].count("."), item[0])):
        if not (inspect.isclass(x) or inspect.isroutine(x)):
            yield name
        elif (first := first_names.setdefault(x, name)) != name:
            yield f"{name} = {first}"
        elif not inspect.isclass(x):
            yield name + signature(x)
        else:
            bases = ", ".join(base.__name__ for base in x.__mro__[1:] if base in public)
            yield name + signature(x.__init__) * (x is not CompiledModel) + f": {bases}" * bool(bases)
            for member, value in members(x, public).items():
                yield f"{name}.{member}" + (signature(value) if inspect.isroutine(value) else "")


def command_line(parser):
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            yield from (line for command in action.choices.values() for line in command_line(command))
        else:
            choices = "|".join(action.choices or ())
            default = f"(default {action.default})" * (action.default not in (None, False, [], argparse.SUPPRESS))
            words = parser.prog, *(action.option_strings or [action.metavar]), choices, default
            yield " ".join(filter(None, (*words, "(required)" * (action.required and action.nargs != "*"))))


def declarations(name, model, *options):
    """Without comments, and without the sizes that a better plan would change."""
    with tempfile.TemporaryDirectory() as folder:
        assert main(["emit", str(HERE / model), *options, "--name", name, "-o", folder]) == 0
        text = re.sub(r"/\*.*?\*/", "", Path(folder, f"{name}.h").read_text(), flags=re.DOTALL)
    text = re.sub(r"(_(MEMORY|DEVICE|WEIGHTS?)_BYTES) .*", r"\1 ...", text)
    return [line.rstrip() for line in text.splitlines() if line.strip()]


PARTS = {
    "python.txt": lambda: sorted(python_names()),
    "command_line.txt": lambda: sorted(command_line(command_parsers()[0])),
    "headers.txt": lambda: [line for name, words in HEADERS.items() for line in declarations(name, *words)],
}

if __name__ == "__main__":
    for file, describe in PARTS.items():
        (HERE / file).write_text("".join(f"{line}\n" for line in describe()))
