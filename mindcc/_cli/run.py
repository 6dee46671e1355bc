"""mindcc run"""

from argparse import Namespace

from mindcc._cli import array_files
from mindcc._cli.job import Job
from mindcc._model import compile_file
from mindcc._source import Recipe
from mindcc.execution.machine import check_runnable


def execute(job: Job, args: Namespace) -> None:
    contents = [array_files.read(path) for path in args.inputs]
    check_runnable(job.target)
    model = compile_file(Recipe(job.source, job.target, job.threads, job.tune))
    result = model(*array_files.in_order(contents, lambda: job.source.outline.inputs))
    array_files.write_outputs(args.output, result if isinstance(result, tuple) else [result])
