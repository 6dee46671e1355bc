"""mindcc build"""

import re
from argparse import Namespace
from pathlib import Path

from mindcc._cli.job import Job
from mindcc._cli.text import print_table
from mindcc.codegen.project.layout import Weights
from mindcc.execution import products
from mindcc.execution.footprint import Footprint

_KINDS = {".a": "static", ".lib": "static", ".so": "shared", ".dylib": "shared", ".dll": "shared"}


def execute(job: Job, args: Namespace) -> None:
    stage = job.stage(Weights.SEPARATE if args.weights == "separate" else Weights.INCLUDED)
    suffix = Path(re.sub(r"(?<=\.so)(\.[0-9]+)+$", "", args.output.name.lower())).suffix  # libnet.so.1 is a .so
    kind = args.kind or _KINDS.get(suffix, "exe" if job.target.has_system else "static")
    if footprint := products.build(stage, job.target, args.output, kind):
        _report(footprint, job.name)


def _report(footprint: Footprint, name: str) -> None:
    rows = [
        ("flash", "code", footprint.code),
        ("flash", "weights", footprint.weights),
        ("RAM", f"{name.upper()}_MEMORY_BYTES", footprint.memory),
        ("RAM", "inputs and outputs", footprint.tensors),
        *[("RAM", "variables of custom operators", footprint.variables)] * bool(footprint.variables),
        ("stack", "deepest call", footprint.stack),
    ]
    cells = [(where, what, "unknown" if size is None else f"{size:,}") for where, what, size in rows]
    print_table([name, "", "bytes"], cells, numbers_from=2)
    if footprint.library_calls:
        print(f"Code and stack leave out these library functions: {', '.join(footprint.library_calls)}.")
