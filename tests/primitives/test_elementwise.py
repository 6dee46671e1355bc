"""Arithmetic, activations and logic."""

import numpy as np
import pytest
import torch
from support.operator_cases import (
    FLOAT64,
    INT32,
    Case,
    each,
    one_of_each,
    result_of,
)
from support.tracing import assert_same, floats, integers
from torch.nn import functional

from mindcc.ir import dtypes

X = np.concatenate([floats(15) * 3, np.float32([0, 0.5, 1.5, -2.5, 1, np.nan])]).reshape(3, 7)
Y = floats(7) * 2
WHOLE, DIVISORS = integers(3, 7, low=-9, high=10, dtype=np.int32), np.int32([1, -1, 2, -2, 3, -4, 5])
EXTREMES = np.float32([13, -13, 90, -90, 1e4, -1e4, np.nan])
SPECIAL = np.float32([np.nan, np.inf, -np.inf, 0, -1.5])

FUNCTIONS = {
    "Abs": torch.abs, "Neg": torch.neg, "Square": torch.square, "Ceil": torch.ceil, "Trunc": torch.trunc,
    "Floor InplaceFloor": torch.floor, "Rint Round": torch.round, "Sqrt": torch.sqrt, "Rsqrt": torch.rsqrt,
    "Reciprocal Inv": torch.reciprocal, "Frac": torch.frac, "Exp InplaceExp": torch.exp, "Exp2": torch.exp2,
    "Expm1": torch.expm1, "Log InplaceLog": torch.log, "Log1p": torch.log1p, "Log2": torch.log2,
    "Log10": torch.log10, "Erf": torch.erf, "Erfc": torch.erfc, "Sin": torch.sin, "Cos": torch.cos,
    "Tan": torch.tan, "Asin AsinExt": torch.asin, "ACos AcosExt": torch.acos, "Atan AtanExt": torch.atan,
    "Sinh": torch.sinh, "Cosh": torch.cosh, "Asinh AsinhExt": torch.asinh, "Acosh AcoshExt": torch.acosh,
    "Atanh": torch.atanh, "Sinc": torch.sinc, "Logit": torch.logit,
    "Sign InplaceSign": lambda x: np.sign(x.numpy()),
}  # fmt: skip
ACTIVATIONS = {
    "ReLU ReLUV3 InplaceReLU": torch.relu, "ReLU6": functional.relu6, "Sigmoid InplaceSigmoid": torch.sigmoid,
    "Tanh InplaceTanh": torch.tanh, "SiLU InplaceSiLU": functional.silu, "Softplus SoftplusExt": functional.softplus,
    "GeLU Gelu": lambda x: functional.gelu(x, approximate="tanh"), "GeluExt": functional.gelu,
    "FastGeLU FastGelu": lambda x: x * torch.sigmoid(1.702 * x), "HSigmoid": functional.hardsigmoid,
    "HSwish": functional.hardswish, "Mish MishExt": functional.mish, "SeLU SeLUExt": functional.selu,
    "Softsign": functional.softsign, "Elu EluExt InplaceElu CeLU": functional.elu, "LogSigmoid": functional.logsigmoid,
    "Hardtanh InplaceHardtanh": functional.hardtanh, "LeakyReLUExt": functional.leaky_relu,
    "SoftShrink": lambda x: x - x.clamp(-0.5, 0.5), "HShrink": lambda x: x * ~(x.abs() <= 0.5),
}  # fmt: skip
ARITHMETIC = {
    "Add AddV2 TensorAdd AddExt InplaceAddExt": torch.add, "Sub SubExt InplaceSubExt": torch.sub,
    "Mul InplaceMul": torch.mul, "Div Divs DivMod": torch.div, "Maximum": torch.maximum, "Minimum": torch.minimum,
    "FloorDiv InplaceFloorDivide": torch.floor_divide, "Mod TruncateMod FmodTensor": torch.fmod,
    "FloorMod RemainderTensorTensor InplaceRemainderTensorTensor": torch.remainder,
    "TruncateDiv": lambda x, y: torch.div(x, y, rounding_mode="trunc"), "Atan2 Atan2Ext": torch.atan2,
    "SquaredDifference": lambda x, y: (x - y) ** 2, "Equal": torch.eq, "NotEqual": torch.ne, "Less": torch.lt,
    "LessEqual": torch.le, "Greater": torch.gt, "GreaterEqual": torch.ge, "LogicalAnd": torch.logical_and,
    "LogicalOr": torch.logical_or, "LogicalXor": torch.logical_xor, "Xlogy": torch.xlogy,
}  # fmt: skip

CASES = [
    *(Case(names, [X], oracle, varying=(3,)) for names, oracle in (FUNCTIONS | ACTIVATIONS).items()),
    *(Case(names, [EXTREMES], oracle) for names, oracle in ACTIVATIONS.items()),
    *(Case(names, [X, Y], oracle, varying=(7,)) for names, oracle in ARITHMETIC.items()),
    *(Case(names, [WHOLE, DIVISORS], oracle) for names, oracle in ARITHMETIC.items()),
    *(Case("Pow PowTensorScalar", [X, p], lambda x, p=p: x**p) for p in (0, 1, 2, 3, 7, 9, -1, -2, 0.5, -0.5, 1.3)),
    Case("PowScalarTensor", [2, X], lambda x: 2**x),
    Case("Pow", [WHOLE, 3], lambda x: x**3),
    Case("Hypot", [X * 1e30, Y * 1e30], torch.hypot),
    Case("LogAddExp", [SPECIAL[:, None], SPECIAL], torch.logaddexp),
    Case("DivNoNan", [Y, Y.round()], lambda x, y: torch.where(y == 0, 0, x / y)),
    Case("MulNoNan", [SPECIAL[:, None], SPECIAL], lambda x, y: torch.where(y == 0, 0, x * y)),
    Case("Xdivy", [SPECIAL, SPECIAL], lambda x, y: torch.where(x == 0, 0, x / y)),
    Case("FloorDivScalar", [np.float32([1, -1, np.inf]), 0.1], lambda x: np.float32([9, -10, np.inf])),
    Case("RealDiv", [WHOLE, DIVISORS], lambda x, y: torch.div(x, y, rounding_mode="trunc")),
    Case("DivMod DivMods InplaceDivMod", [WHOLE, 4, 1], lambda x: torch.div(x, 4, rounding_mode="trunc")),
    Case("DivMod", [X, Y, "floor"], torch.floor_divide),
    Case("AddScalar InplaceAddsExt", [X, 2, 0.5], lambda x: x + 1),
    Case("SubScalar InplaceSubScalar", [WHOLE, 2, 3], lambda x: x - 6),
    Case("Muls", [WHOLE, 0.5], lambda x: x * 0.5),
    Case("Add", [WHOLE > 0, WHOLE < -3], torch.logical_or),
    Case("AddN AccumulateNV2", [(X, X, X)], lambda a, b, c: a + b + c),
    Case("Addcmul AddcmulExt", [X, X, Y, 0.3], lambda x, a, b: torch.addcmul(x, a, b, value=0.3)),
    Case("Addcdiv AddcdivExt", [X, X, Y, 0.3], lambda x, a, b: torch.addcdiv(x, a, b, value=0.3)),
    Case("Exp", [X], lambda x: 3 ** (0.5 * x + 1), {"base": 3.0, "scale": 0.5, "shift": 1.0}),
    Case("Log", [X], lambda x: torch.log2(0.5 * x + 1), {"base": 2.0, "scale": 0.5, "shift": 1.0}),
    Case("Logit", [X, 0.1], lambda x: torch.logit(x, 0.1)),
    Case("Round", [X, 1], lambda x: torch.round(x, decimals=1)),
    Case("Round", [WHOLE * 5, -1], lambda x: np.round(x.numpy(), -1)),
    Case("ClampScalar InplaceClampScalar", [X, None, 0.5], lambda x: x.clamp(max=0.5)),
    Case("ClampTensor ClipByValue", [X, Y, -Y], torch.clamp),
    Case("Lerp", [X, Y, floats(3, 1)], torch.lerp),
    Case("NanToNum", [SPECIAL], torch.nan_to_num),
    Case("NanToNum", [SPECIAL.astype(np.float16), 1.0, None, -2.0], lambda x: x.nan_to_num(1, None, -2)),
    Case("Cast", [Y, INT32], lambda x: x.int()),
    Case("Threshold", [X, 0.5, -3], lambda x: functional.threshold(x, 0.5, -3)),
    Case("PReLU", [X, Y], functional.prelu),
    Case("PReLU", [Y, Y[:1]], functional.prelu),
    Case("CeLU", [X, 0.3], lambda x: functional.celu(x, 0.3)),
    Case("GeluExt", [X, 1], lambda x: functional.gelu(x, approximate="tanh")),
    Case("SoftplusExt", [X, 2, 3], lambda x: functional.softplus(x, 2, 3)),
    Case("GLU", [floats(4, 3), 0], lambda x: functional.glu(x, 0)),
    Case("Swiglu", [floats(3, 4)], lambda x: functional.silu(x[:, :2]) * x[:, 2:]),
    Case("Softmax", [X * 1e4, (0,)], lambda x: x.softmax(0), varying=(3, 7)),
    Case("Softmax", [floats()], lambda x: x.softmax(0)),
    Case("LogSoftmax LogSoftmaxExt", [X * 30, 0], lambda x: x.log_softmax(0)),
    Case("LogSoftmaxExt", [X, None, FLOAT64], lambda x: x.double().log_softmax(1)),
    Case("IsNan", [SPECIAL], torch.isnan),
    Case("IsInf", [SPECIAL], torch.isinf),
    Case("IsNegInf", [SPECIAL], torch.isneginf),
    Case("IsFinite", [SPECIAL], torch.isfinite),
    Case("IsFinite", [WHOLE], torch.isfinite),
    Case("LogicalNot", [SPECIAL], torch.logical_not),
    Case("BitwiseNot Invert", [WHOLE], torch.bitwise_not),
    Case("BitwiseAnd BitwiseAndScalar", [WHOLE, 5], lambda x: x & 5),
    Case("BitwiseOr BitwiseOrTensor", [WHOLE, DIVISORS], torch.bitwise_or),
    Case("BitwiseXor BitwiseXorTensor", [WHOLE, DIVISORS], torch.bitwise_xor),
    Case("LeftShift", [WHOLE, np.int32([0, 1, 2, 5, 30, 31, 40])], lambda x, n: x.numpy() << n.numpy()),
    Case("RightShift", [WHOLE, np.int32([0, 1, 2, 5, 30, 31, 40])], lambda x, n: x.numpy() >> n.numpy()),
    Case("LessScalar", [np.uint8([1, 100, 255]), 300], lambda x: x.long() < 300),
    Case("EqScalar", [WHOLE, 1.5], lambda x: x == 1.5),
    Case("IsClose", [SPECIAL[:, None], SPECIAL + 0.1, 0.1, 0.0, True], lambda x, y: x.isclose(y, 0.1, 0, True)),
    Case("Select SelectV2", [X > 0, Y, 2], lambda mask, y: torch.where(mask, y, 2)),
    Case("MaskedFill InplaceMaskedFillScalar", [WHOLE, Y > 0, 2.7], lambda x, mask: x.masked_fill(mask, 2)),
]


@each(CASES)
def test_matches_the_oracle(case):
    case.check()


@pytest.mark.full
@each(CASES)
def test_derivative(case):
    case.differentiate()


@one_of_each(CASES)
def test_nonsense_is_refused(case):
    case.damage()


@pytest.mark.parametrize("names", FUNCTIONS | ACTIVATIONS)
def test_halves_are_rounded_once_and_any_shape_will_do(names):
    name = names.split()[0]
    for dtype in dtypes.HALVES:
        x = X.astype(dtype)
        with np.errstate(over="ignore"):
            assert_same([result_of(name, x)], result_of(name, x.astype(np.float32)).astype(dtype), tolerance=0)
    for shape in (), (2, 0):
        assert result_of(name, floats(*shape)).shape == shape


def test_a_host_number_is_not_rounded_to_a_half():
    assert result_of("Muls", np.float16(0.001)[...], 1e5) == np.float16(np.float32(np.float16(0.001)) * 1e5)


def test_integer_division_by_zero_is_a_fault():
    for name in "FloorDiv", "FloorMod", "TruncateDiv", "Mod", "RealDiv":
        with pytest.raises(ZeroDivisionError):
            result_of(name, WHOLE, np.int32([0]))
