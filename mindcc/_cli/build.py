"""mindcc build"""

import re
import sys
from argparse import Namespace
from pathlib import Path

from mindcc._cli.job import Job
from mindcc._cli.text import print_table
from mindcc.codegen.project.layout import FORMS
from mindcc.execution import products
from mindcc.execution.footprint import Footprint

_KINDS = {".a": "static", ".lib": "static", ".so": "shared", ".dylib": "shared", ".dll": "shared"}
_KINDS |= dict.fromkeys(products.DECLARATION_SUFFIXES, "module")


def execute(job: Job, args: Namespace) -> None:
    suffix = Path(re.sub(r"(?<=\.so)(\.[0-9]+)+$", "", args.output.name.lower())).suffix  # libnet.so.1 is a .so
    kind = args.kind or _KINDS.get(suffix, "exe" if job.target.has_system else "static")
    is_bare_on_windows = kind == "exe" and not suffix and sys.platform == "win32"
    path = args.output.with_suffix(".exe") if is_bare_on_windows else args.output
    stage = job.stage(FORMS[args.weights], path.with_suffix(".wasm").name if kind == "module" else "")
    if footprint := products.build(stage, job.target, path, kind):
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
