"""Dense products, biases and look-ups in tables."""

from mindcc._tensor import settings
from mindcc._tensor.neural.typed import exact, promoting
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.assumptions import agree
from mindcc.ir.dims import Dim
from mindcc.ir.errors import DTypeError, ShapeError
from mindcc.ir.formulas import indexing
from mindcc.ir.formulas.checks import check_least_rank, check_rank
from mindcc.ir.formulas.normalization import affine, per_channel
from mindcc.ir.ops.markers import stop_gradient
from mindcc.ir.value import Value


def check_same_type(layer: str, x: Value, weight: Value) -> None:
    if x.dtype != weight.dtype:
        advice = f"Convert the input with astype(mindcc.{weight.dtype}), or the layer with to_float."
        raise DTypeError(f"{layer} has weights of {weight.dtype} but got an input of {x.dtype}. {advice}")


@exact("MatMul")
def project(x: Value, weight: Value) -> Value:
    """`x @ weight.T`, as one product of matrices whatever the rank of `x`."""
    check_rank("The weight of Dense", weight, 2)
    check_least_rank("The input of Dense", x, 1)
    check_same_type("Dense", x, weight)
    if not agree(x.shape[-1], weight.shape[1]):
        hint = " Flatten the input first." if dims.product(x.shape[1:]) == weight.shape[1] else ""
        raise ShapeError(f"Dense expects {weight.shape[1]} input features but got {x.shape[-1]}.{hint}")
    rows = ops.reshape(x, (dims.product(x.shape[:-1]), x.shape[-1]))
    return ops.reshape(rows @ ops.swap_axes(weight, 0, 1), (*x.shape[:-1], weight.shape[0]))


@promoting("BiasAdd")
def add_bias(x: Value, bias: Value | None, axis: int) -> Value:
    return x if bias is None else x + per_channel(bias, x, axis)


@exact("BiasAdd")
def bias_add(input_x: Value, bias: Value) -> Value:
    """Adds `bias` along axis 1."""
    if input_x.dtype in dtypes.INTEGERS and bias.dtype in dtypes.INTEGERS:
        return input_x + per_channel(bias, input_x)
    return add_bias(input_x, bias, 1)


@exact("Dense")
def dense(input: Value, weight: Value, bias: Value | None = None) -> Value:
    """`input @ weight.T + bias`."""
    product = project(input, ops.with_rank(weight, 2))
    return affine(ops.squeeze(product, -1) if weight.rank == 1 else product, None, bias)


@exact("MatMul")
def bidense(input1: Value, input2: Value, weight: Value, bias: Value | None = None) -> Value:
    """`input1 @ weight[i] @ input2 + bias[i]` for each output `i`."""
    check_rank("The weight of a bilinear layer", weight, 3)
    outputs, first, second = weight.shape
    if not (agree(input1.shape[-1:], (first,)) and agree(input2.shape, (*input1.shape[:-1], second))):
        raise ShapeError(f"A bilinear layer expects inputs that differ only in their {first} and {second} features.")
    halves = project(input2, ops.reshape(weight, (outputs * first, second)))
    terms = ops.reshape(halves, (*input1.shape[:-1], outputs, first)) * ops.expand_dims(input1, -2)
    return affine(ops.sum(terms, -1), None, bias)


@exact()
def embedding(
    input: Value,
    weight: Value,
    padding_idx: int | None = None,
    max_norm: float | None = None,
    norm_type: float = 2.0,
    scale_grad_by_freq: bool = False,
) -> Value:
    """The rows of `weight` at `input`. The row `padding_idx` gets no gradient."""
    settings.only("max_norm", max_norm, None)
    settings.only("scale_grad_by_freq", scale_grad_by_freq, False)
    check_rank("An embedding table", weight, 2)
    count = int(weight.shape[0])
    rows = indexing.look_up(weight, integers("An embedding table", input))
    if padding_idx is None:
        return rows
    is_padding = ops.equal(input, int(settings.number("padding_idx", padding_idx, -count, count - 1)) % count)
    return ops.where(ops.expand_dims(is_padding, -1), stop_gradient(rows), rows)


@exact()
def one_hot(
    indices: Value, depth: Dim, on_value: Value | float = 1, off_value: Value | float = 0, axis: int = -1
) -> Value:
    """Marks each index along a new axis. An index out of range gives a row of `off_value`."""
    fractions = any(isinstance(level, float) for level in (on_value, off_value))
    if not isinstance(on_value, Value) and not isinstance(off_value, Value):
        on_value = ops.scalar(on_value, dtypes.float32 if fractions else dtypes.int64)
    return ops.where(indexing.one_hot(indices, dims.as_dim(depth), axis), on_value, off_value)


def integers(subject: str, indices: Value) -> Value:
    if indices.dtype not in dtypes.INTEGERS:
        raise DTypeError(f"{subject} takes integers, not {indices.dtype}. Convert them with astype(mindcc.int32).")
    return indices
