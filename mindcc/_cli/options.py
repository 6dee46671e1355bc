"""The commands, and the options of each."""

import argparse
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NoReturn

import mindcc
from mindcc.codegen.project.layout import FORMS
from mindcc.codegen.targets import TARGETS
from mindcc.execution.machine import PRECISIONS
from mindcc.execution.products import KINDS
from mindcc.ir.errors import ArgumentError

_SUMMARIES = {
    "inspect": "show a model's inputs, outputs, operators, FLOPs and memory",
    "emit": "write a self-contained C project",
    "build": "build an executable, a library or a JavaScript module",
    "run": "run a model on .npy files, or an .npz file",
    "verify": "check the compiled model against its evaluation in NumPy",
    "bench": "time a model, or each of its kernels",
    "quantize": "write a model that computes in int8, or has narrower weights",
    "convert": "write a model as MindIR; or turn a state that C has saved into a checkpoint, or back",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ArgumentError(f"{message} (see `{self.prog} --help`)")


class _PrintCMakeFolder(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        print(Path(mindcc.__file__).with_name("cmake"))
        parser.exit()


def parse(words: Sequence[str] | None) -> argparse.Namespace:
    parser, _ = command_parsers()
    args, rest = parser.parse_known_args(words)
    # argparse leaves over the files that follow an option.
    if rest and ("inputs" not in args or any(word.startswith("-") for word in rest)):
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    if rest:
        args.inputs = [*args.inputs, *map(Path, rest)]
    return args


def command_parsers() -> tuple[argparse.ArgumentParser, Mapping[str, argparse.ArgumentParser]]:
    """That of the whole line, and those of the commands."""
    parser = _Parser(prog="mindcc", description="Compiles a neural network into standalone C.", allow_abbrev=False)
    parser.add_argument("--version", action="version", version=f"mindcc {mindcc.__version__}")
    parser.add_argument("--cmake-dir", action=_PrintCMakeFolder, nargs=0, help="show the folder of the CMake package")
    subparsers = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    commands = {
        name: subparsers.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.", allow_abbrev=False
        )
        for name, summary in _SUMMARIES.items()
    }
    for command in commands.values():
        _add_shared_options(command)
    for name, what in (("emit", "DIR"), ("build", "PATH"), ("run", "DIR"), ("convert", "PATH")):
        commands[name].add_argument("-o", dest="output", type=Path, required=True, metavar=what, help="where to write")
    for name, default in (("run", ""), ("verify", " (default: random)"), ("bench", " (default: random)")):
        commands[name].add_argument(
            "inputs",
            type=Path,
            nargs="*",
            default=[],
            metavar="IN.npy",
            help=f"the inputs, or one .npz{default}",
        )
    commands["inspect"].add_argument("--dot", type=Path, metavar="FILE", help="draw the fused graph, for Graphviz")
    commands["inspect"].add_argument("--svg", type=Path, metavar="FILE", help="draw the memory plan")
    commands["build"].add_argument(
        "--kind",
        choices=KINDS,
        help="what to build (default: what a suffix such as .a, .so or .mjs says, else exe; static for cortex-m4)",
    )
    for name in ("emit", "build"):
        commands[name].add_argument(
            "--weights",
            choices=FORMS,
            default="built-in",
            help="in the code (the default), there as a C array, or in a file NAME.weights that the model maps",
        )
    commands["emit"].add_argument(
        "--files-read",
        type=Path,
        metavar="FILE",
        help="list the model's files, constants and operators, one a line, for a build tool to watch",
    )
    commands["convert"].add_argument(
        "file", type=Path, nargs="?", metavar="FILE", help="a state, a .ckpt or a .safetensors"
    )
    _add_quantize_options(commands["quantize"])
    commands["bench"].add_argument("--profile", action="store_true", help="time each kernel")
    return parser, commands


def _add_quantize_options(command: argparse.ArgumentParser) -> None:
    command.add_argument("--calibration", type=Path, metavar="DATA.npz", help="typical inputs, an array for each")
    command.add_argument("--weights", choices=("float16", "int8", "int4"), help="narrow only the weights")
    command.add_argument(
        "--keep",
        action="append",
        default=[],
        metavar="NAME",
        help="a layer to leave in float32, by its name in the report; * stands for any text",
    )
    command.add_argument("-o", dest="output", type=Path, metavar="FILE", help="default: MODEL_int8.mindir, or the like")


def _add_shared_options(command: argparse.ArgumentParser) -> None:
    command.add_argument("model", type=Path, metavar="MODEL", help="a MindIR or ONNX file")
    shared = command.add_argument_group("shared options")
    shared.add_argument("--name", help="the prefix of the C names (default: the file's stem)")
    shared.add_argument("--target", default="native", metavar="T", help=f"native (default), {', '.join(TARGETS)}")
    shared.add_argument(
        "--precision", choices=PRECISIONS, default="float32", help="what products may round operands to"
    )
    shared.add_argument(
        "--threads", type=int, metavar="N", help="how many, at most 256 (default: one for each CPU, up to 16)"
    )
    shared.add_argument(
        "--shape",
        action="append",
        default=[],
        metavar="INPUT=SIZES",
        help="an input's shape, as in x=1,3,224,224; a size may be a range, as in ids=1,n:1..512",
    )
    shared.add_argument(
        "--size",
        action="append",
        default=[],
        metavar="NAME=RANGE",
        help="a size by the file's name for it, as in batch_size=1 or sequence_length=1..512",
    )
    shared.add_argument("--max-length", type=int, metavar="N", help="the bound of lengths that the data chooses")
    shared.add_argument(
        "--state",
        action="append",
        default=[],
        metavar="IN=OUT",
        help="keep an output as the next content of an input, as in 'past_key_values.*=present.*'",
    )
    shared.add_argument(
        "--constant",
        action="append",
        default=[],
        metavar="INPUT=FILE",
        help="build an input in, from a .npy file, or by its name from an .npz",
    )
    shared.add_argument(
        "--operators",
        action="append",
        default=[],
        type=Path,
        metavar="PATH",
        help="custom operators: a C file, or a folder",
    )
    shared.add_argument("-v", "--verbose", action="store_true", help="tell what is done, and how long it takes")
    shared.add_argument("--tune", action="store_true", help="time the heavy kernels' candidate plans on this machine")
