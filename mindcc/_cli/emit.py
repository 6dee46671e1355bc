"""mindcc emit"""

from argparse import Namespace

from mindcc._cli.job import Job
from mindcc.codegen.project.layout import Weights
from mindcc.frontend.custom.source import c_files
from mindcc.runtime import products
from mindcc.runtime.files import replacing


def execute(job: Job, args: Namespace) -> None:
    built_in = Weights.ARRAY if job.target.name == "generic" else Weights.INCLUDED
    stage = job.stage(Weights.SEPARATE if args.weights == "separate" else built_in)
    files = [job.source.path, *job.source.model.files, *(x for path in args.operators for x in c_files(path))]
    products.emit(stage, args.output)
    if args.files_read:
        with replacing(job.check_output(args.files_read)) as path:
            path.write_bytes(b"".join(bytes(file.absolute()) + b"\n" for file in dict.fromkeys(files)))
