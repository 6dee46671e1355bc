"""The JavaScript module around a model that is compiled to WebAssembly."""

import hashlib
from collections.abc import Callable
from urllib.parse import quote

from mindcc.codegen.project.interface import Interface
from mindcc.codegen.project.layout import DECLARATIONS, MAIN, SCRIPT, Project, Weights
from mindcc.ir.errors import UnsupportedError

_MOST_MEMORY_BYTES = (4 << 30) - (16 << 20)  # the rest is for the stack and the code's own data
_MOST_FILE_BYTES = (1 << 30) - (64 << 20)  # engines refuse a larger module
_ARRAYS = {
    "bool": "Uint8Array",
    "float16": "Uint16Array",
    "bfloat16": "Uint16Array",
    "int64": "BigInt64Array",
    "uint64": "BigUint64Array",
    **{f"{kind}{bits}": f"{kind.title()}{bits}Array" for kind in ("int", "uint") for bits in (8, 16, 32)},
    **{f"float{bits}": f"Float{bits}Array" for bits in (32, 64)},
}


def write_module(project: Project, api: Interface, binary: str, write: Callable[..., None]) -> None:
    """`binary` is the name of the file that the module loads. `write` renders a template into the project."""
    tensors = [x.elements * x.tensor.dtype.itemsize for x in (*api.inputs, *api.outputs)]
    blocks = [project.weight_bytes, api.memory.total, api.signature.state_bytes, *tensors]
    if (needed := sum(blocks)) > _MOST_MEMORY_BYTES or max(blocks) > _MOST_MEMORY_BYTES // 2:
        raise UnsupportedError(
            f"The model needs {needed:,} bytes, {max(blocks):,} at once. WebAssembly has 4 GiB, in pieces under 2. "
            "Give its sizes lower bounds, or narrow its weights with `mindcc quantize`."
        )
    if project.form is not Weights.SEPARATE and project.weight_bytes > _MOST_FILE_BYTES:
        raise UnsupportedError("A .wasm file can hold no more than 1 GiB. Use --weights separate.")
    facts = ascii((api.signature.to_json(), project.form))
    context = {
        "arrays": _ARRAYS,
        "binary": f"./{quote(binary)}",
        "mark": f"for_{hashlib.sha256(facts.encode()).hexdigest()[:16]}",
    }
    for file, template in ((MAIN, "exports.c"), (SCRIPT, "model.mjs"), (DECLARATIONS, "model.d.ts")):
        write(file, f"web/{template}", **context)
