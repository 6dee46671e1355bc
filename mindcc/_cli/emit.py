"""mindcc emit"""

from argparse import Namespace

from mindcc._cli.job import Job
from mindcc.codegen.project.layout import FORMS, Weights
from mindcc.execution import products
from mindcc.execution.files import replacing


def execute(job: Job, args: Namespace) -> None:
    form = FORMS[args.weights]
    stage = job.stage(Weights.ARRAY if form is Weights.INCLUDED and not job.target.has_assembler else form)
    listing = b"".join(bytes(file.absolute()) + b"\n" for file in dict.fromkeys(job.model_files()))
    listed_in = args.files_read and job.check_output(args.files_read)
    products.emit(stage, args.output)
    if listed_in:
        with replacing(listed_in) as path:
            path.write_bytes(listing)
