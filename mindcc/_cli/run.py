"""mindcc run"""

from argparse import Namespace

import numpy as np

import mindcc
from mindcc._cli.inputs import read_npy
from mindcc._cli.job import Job
from mindcc.runtime.files import replacing


def execute(job: Job, args: Namespace) -> None:
    inputs = [read_npy(path) for path in args.inputs]
    model = mindcc.compile(
        job.source.path, job.target.name, job.threads, job.request, constants=job.source.constants, tune=job.tune
    )
    result = model(*inputs)
    for at, output in enumerate(result if isinstance(result, tuple) else [result]):
        with replacing(args.output / f"out{at}.npy") as path:
            np.save(path, output.astype(np.float32) if output.dtype.name == "bfloat16" else output)
