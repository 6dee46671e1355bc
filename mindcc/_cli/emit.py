"""mindcc emit"""

from argparse import Namespace

from mindcc._cli.job import Job
from mindcc.codegen.project.layout import Weights
from mindcc.runtime import products


def execute(job: Job, args: Namespace) -> None:
    form = Weights.ARRAY if job.target.name == "generic" else Weights.INCLUDED
    products.emit(job.stage(form), args.output)
