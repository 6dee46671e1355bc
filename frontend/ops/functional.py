"""The functions of `mindcc.ops`, other than those of neural networks."""

from typing import Any

from mindcc.frontend.core.operation import Operation, operation
from mindcc.frontend.ops.namespace import FUNCTIONS as F
from mindcc.frontend.ops.namespace import gathered, run
from mindcc.ir import dtypes

for _name in "Abs Neg Sign Square Sqrt Rsqrt Exp Log Log1p Sin Cos Floor Ceil Round Erf Reciprocal".split():
    F.define(**{_name.lower(): (lambda t: lambda input: run(t, input))(_name)})
for _name, _type in dict(
    add="Add", sub="Sub", mul="Mul", div="Div", pow="Pow", floor_divide="FloorDiv", remainder="FloorMod",
    maximum="Maximum", minimum="Minimum", eq="Equal", equal="Equal", ne="NotEqual", lt="Less", le="LessEqual",
    gt="Greater", ge="GreaterEqual", bitwise_and="BitwiseAnd", bitwise_or="BitwiseOr", bitwise_xor="BitwiseXor",
    matmul="MatMulExt", bmm="BatchMatMul", logical_and="LogicalAnd", logical_or="LogicalOr", cast="Cast", tile="Tile",
).items():  # fmt: skip
    F.define(**{_name: (lambda t: lambda input, other: run(t, input, other))(_type)})
F.define(
    logical_not=lambda input: run("LogicalNot", input),
    isfinite=lambda input: run("IsFinite", input),
    tanh=lambda input: run("Tanh", input),
    sum=lambda input, axis=None, keepdims=False: run("SumExt", input, axis, keepdims),
    mean=lambda input, axis=None, keep_dims=False: run("ReduceMean", input, axis, keep_dims),
    amax=lambda input, axis=None, keepdims=False: run("ReduceMax", input, axis, keepdims),
    amin=lambda input, axis=None, keepdims=False: run("ReduceMin", input, axis, keepdims),
    all=lambda input, axis=None, keep_dims=False: run("ReduceAll", input, axis, keep_dims),
    any=lambda input, axis=None, keep_dims=False: run("ReduceAny", input, axis, keep_dims),
    argmax=lambda input, axis=None, keepdims=False: run("ArgMaxExt", input, axis, keepdims),
    clamp=lambda input, min=None, max=None: run("ClampTensor", input, min, max),
    cat=lambda tensors, axis=0: run("Concat", tensors, axis),
    stack=lambda tensors, axis=0: run("Stack", tensors, axis),
    where=lambda condition, input, other: run("Select", condition, input, other),
    masked_fill=lambda input, mask, value: run("MaskedFill", input, mask, value),
    zeros=lambda size, dtype=None: run("Zeros", size, dtype),
    ones=lambda size, dtype=None: run("Ones", size, dtype),
    full=lambda size, fill_value, dtype=None: run("FillV2", size, fill_value, dtype),
    zeros_like=lambda input, dtype=None: run("ZerosLike", input, dtype),
    ones_like=lambda input, dtype=None: run("OnesLike", input, dtype),
    arange=lambda start=0, end=None, step=1, dtype=None: run(
        "Arange", *((0, start) if end is None else (start, end)), step, dtype
    ),
    copy=lambda input: input,
    invert=lambda input: run("LogicalNot" if input.dtype == dtypes.bool_ else "Invert", input),
)
F.define_views(
    reshape=lambda input, *shape: run("Reshape", input, gathered(shape)),
    transpose=lambda input, *axes: run("Transpose", input, gathered(axes) or range(input.rank)[::-1]),
    swapaxes=lambda input, axis0, axis1: run("TransposeExt", input, axis0, axis1),
    expand_dims=lambda input, axis: run("ExpandDims", input, axis),
    squeeze=lambda input, axis=(): run("Squeeze", input, axis),
    broadcast_to=lambda input, shape: run("BroadcastTo", input, shape),
)
F.alias(concat="cat", unsqueeze="expand_dims", clip="clamp", permute="transpose")


def assign(variable: Any, value: Any) -> Any:
    variable._write(operation(lambda x: run("Cast", x, variable._typed.dtype))(value)._value)
    return variable


F.define_plain(assign=assign)
__all__ = sorted(F)


def __getattr__(name: str) -> Operation:
    return getattr(F, name)  # type: ignore[no-any-return]
