"""mindcc convert"""

from argparse import Namespace

from mindcc._cli.job import Job
from mindcc.frontend.mindir import writer
from mindcc.ir.errors import ArgumentError
from mindcc.train._checkpoint import c_state, files


def execute(job: Job, args: Namespace) -> None:
    output = job.check_output(args.output)
    if args.file:
        write = c_state.write_state if args.file.suffix[1:] in files.FORMATS else c_state.write_checkpoint
        weights = job.source.model.weights
        write(job.graph(), weights, args.file, output)
    elif output.suffix == ".mindir":
        writer.write(job.source.model.graph_with_weights(job.source.settled_shapes(job.request)), output)
    else:
        raise ArgumentError(
            f"A model is written as MindIR, so {str(output)!r} must end in .mindir. "
            "To convert a state or a checkpoint, name its file after the model."
        )
