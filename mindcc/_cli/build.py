"""mindcc build"""

from argparse import Namespace

from mindcc._cli.job import Job
from mindcc.codegen.project.layout import Weights
from mindcc.runtime import products


def execute(job: Job, args: Namespace) -> None:
    products.build(job.stage(Weights.INCLUDED), job.target, job.check_output(args.output), args.kind)
