"""The methods that are called like the element type that they give."""

from mindcc._tensor.operation import Lifted, named, operation
from mindcc._tensor.tensor import Tensor
from mindcc.ir import dtypes, ops
from mindcc.ir.dtypes import DType
from mindcc.ir.value import Value


def _casting(name: str, dtype: DType) -> Lifted[[Value], Value, Tensor]:
    def cast(x: Value) -> Value:
        return ops.cast(x, dtype)

    return operation(named(name, cast, f"The elements as {dtype}."))


bool = _casting("bool", dtypes.bool_)
byte = _casting("byte", dtypes.uint8)
short = _casting("short", dtypes.int16)
int = _casting("int", dtypes.int32)
long = _casting("long", dtypes.int64)
half = _casting("half", dtypes.float16)
bfloat16 = _casting("bfloat16", dtypes.bfloat16)
float = _casting("float", dtypes.float32)
double = _casting("double", dtypes.float64)
