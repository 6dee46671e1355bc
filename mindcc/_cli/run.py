"""mindcc run"""

from argparse import Namespace

import mindcc
from mindcc._cli import array_files
from mindcc._cli.job import Job


def execute(job: Job, args: Namespace) -> None:
    contents = [array_files.read(path) for path in args.inputs]
    model = mindcc.compile(
        job.source.path,
        target=job.target.name,
        threads=job.threads,
        shapes=job.request,
        constants=job.source.constants,
        tune=job.tune,
    )
    result = model(*array_files.in_order(contents, lambda: job.source.outline.inputs))
    array_files.write_outputs(args.output, result if isinstance(result, tuple) else [result])
