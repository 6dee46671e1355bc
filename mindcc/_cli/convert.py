"""mindcc convert"""

from argparse import Namespace

from mindcc._cli.job import Job
from mindcc.train._checkpoint import c_state, files


def execute(job: Job, args: Namespace) -> None:
    write = c_state.write_state if args.file.suffix[1:] in files.FORMATS else c_state.write_checkpoint
    weights = job.source.model.weights
    write(job.graph(), weights, args.file, job.check_output(args.output))
