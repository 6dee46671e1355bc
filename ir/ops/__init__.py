"""The operators that graphs are made of, and the short formulas that go with them."""

from mindcc.ir.operator import constant, parameter
from mindcc.ir.ops.control import cond, result, results, scan, trace_cond, trace_scan, trace_while, while_loop
from mindcc.ir.ops.conv_gradients import conv_input_grad, conv_weight_grad
from mindcc.ir.ops.creation import dimension, full, iota, scalar
from mindcc.ir.ops.elementwise import (
    Elementwise,
    absolute,
    acos,
    acosh,
    add,
    asin,
    asinh,
    atan,
    atan2,
    atanh,
    bitwise_and,
    bitwise_not,
    bitwise_or,
    bitwise_xor,
    cast,
    ceil,
    cos,
    cosh,
    divide,
    equal,
    erf,
    erfc,
    exp,
    expm1,
    floor,
    fmod,
    less,
    less_equal,
    log,
    log1p,
    maximum,
    minimum,
    multiply,
    negative,
    not_equal,
    power,
    rint,
    sigmoid,
    sin,
    sinh,
    sqrt,
    subtract,
    tan,
    tanh,
    trunc,
    where,
)
from mindcc.ir.ops.faults import checked, holds, provided, require
from mindcc.ir.ops.fitting import fitted
from mindcc.ir.ops.indexing import gather, measure, position_of, scatter, take, true_positions
from mindcc.ir.ops.layers import gelu, log_softmax, pool, relu, silu, softmax, softplus, standardize, widen
from mindcc.ir.ops.linear import channels_first, channels_last, conv, matmul
from mindcc.ir.ops.movement import (
    along,
    broadcast,
    broadcast_shapes,
    concat,
    expand_dims,
    flip,
    move_axis,
    narrow,
    pad,
    reshape,
    section,
    slice_axis,
    squeeze,
    stack,
    swap_axes,
    transpose,
    windows,
    with_rank,
)
from mindcc.ir.ops.quantization import (
    dequantize,
    integer_conv,
    integer_matmul,
    quantize,
    requantize,
    round_blocks,
    unpack_nibbles,
    widen_half,
)
from mindcc.ir.ops.reduction import accumulate, argsort, combine, identity, mean, reduce, sum

__all__ = [
    "constant", "parameter",
    "cond", "result", "results", "scan", "trace_cond", "trace_scan", "trace_while", "while_loop",
    "dimension", "full", "iota", "scalar",
    "Elementwise", "absolute", "acos", "acosh", "add", "asin", "asinh", "atan", "atan2", "atanh", "bitwise_and",
    "bitwise_not", "bitwise_or", "bitwise_xor", "cast", "ceil", "cos", "cosh", "divide", "equal", "erf", "erfc", "exp",
    "expm1", "floor", "fmod", "less", "less_equal", "log", "log1p", "maximum", "minimum", "multiply", "negative",
    "not_equal", "power", "rint", "sigmoid", "sin", "sinh", "sqrt", "subtract", "tan", "tanh", "trunc", "where",
    "checked", "fitted", "holds", "provided", "require",
    "gather", "measure", "position_of", "scatter", "take", "true_positions",
    "gelu", "log_softmax", "pool", "relu", "silu", "softmax", "softplus", "standardize", "widen",
    "channels_first", "channels_last", "conv", "conv_input_grad", "conv_weight_grad", "matmul",
    "along", "broadcast", "broadcast_shapes", "concat", "expand_dims", "flip", "move_axis", "narrow", "pad", "reshape",
    "section", "slice_axis", "squeeze", "stack", "swap_axes", "transpose", "windows", "with_rank",
    "dequantize", "integer_conv", "integer_matmul", "quantize", "requantize", "round_blocks", "unpack_nibbles",
    "widen_half",
    "accumulate", "argsort", "combine", "identity", "mean", "reduce", "sum",
]  # fmt: skip
