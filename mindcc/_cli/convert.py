"""mindcc convert"""

from argparse import Namespace
from pathlib import Path

from mindcc._checkpoint import files
from mindcc._cli.job import Job
from mindcc._cli.text import printable
from mindcc._serialization import c_state
from mindcc.execution.files import starts_with
from mindcc.frontend.mindir import writer
from mindcc.ir.errors import ArgumentError


def execute(job: Job, args: Namespace) -> None:
    output = job.check_output(args.output)
    if args.file:
        write = c_state.write_state if _is_checkpoint(args.file, output) else c_state.write_checkpoint
        weights = job.source.model.weights
        write(job.graph(), weights, args.file, output)
    elif output.suffix.lower() == ".mindir":
        model = job.source.model
        graph = job.source.sizing.graph(lambda shapes: model.graph_with_weights(shapes, args.max_length))
        if (written := writer.write(graph, output, labels=[given.labels for given in model.inputs])) != output:
            print(printable(f"The model is too large for one file. It is {written}, with its weights beside it."))
    else:
        raise ArgumentError(
            f"A model is written as MindIR, so {str(output)!r} must end in .mindir. "
            "To convert a state or a checkpoint, name its file after the model."
        )


def _is_checkpoint(file: Path, output: Path) -> bool:
    """A state has a mark. Without one, the names say which of the two it was meant to be."""
    if starts_with(file, b"mindccstate\0"):
        return False
    return bool(files.named_format(file)) or not files.named_format(output)
