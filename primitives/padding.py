"""Padding. Negative widths crop."""

from typing import Literal

from mindcc.ir import ops
from mindcc.ir.dims import Shape
from mindcc.ir.formulas.checks import check_length
from mindcc.ir.formulas.padding import Border, pad_border
from mindcc.ir.ops.movement import Padding
from mindcc.ir.value import Value
from mindcc.primitives.arguments import Operand
from mindcc.primitives.geometry import pairs
from mindcc.primitives.promotion import in_type
from mindcc.primitives.table import translates


@translates("Pad")
def pad(x: Value, *, paddings: Shape) -> Value:
    check_length("`paddings`", paddings, 2 * x.rank)
    return ops.pad(x, widths=pairs(paddings))


@translates("MirrorPad")
def mirror_pad(x: Value, paddings: Shape, *, mode: Literal["reflect", "symmetric"] = "reflect") -> Value:
    check_length("`paddings`", paddings, 2 * x.rank)
    return pad_border(x, pairs(paddings), mode)


@translates("PadV3")
def pad_v3(
    x: Value,
    paddings: Shape,
    constant_value: Operand | None = None,
    *,
    mode: Literal["constant", "reflect", "edge", "circular"] = "constant",
    paddings_contiguous: bool = True,
) -> Value:
    """`paddings` names the last axis first: in pairs, or else all the beginnings and then all the ends."""
    widths = _from_last_axis(x, paddings, paddings_contiguous)
    if mode != "constant":
        return pad_border(x, widths, mode)
    return ops.pad(x, in_type(0 if constant_value is None else constant_value, x.dtype), widths=widths)


@translates("ConstantPadND")
def constant_pad(x: Value, padding: Shape, value: Operand = 0) -> Value:
    return pad_v3(x, padding, value)


def _border_pad(border: Border, name: str) -> None:
    @translates(f"{name}1D", f"{name}2D", f"{name}3D")
    def _(x: Value, padding: Shape) -> Value:
        return pad_border(x, _from_last_axis(x, padding), border)


_border_pad("reflect", "ReflectionPad")
_border_pad("edge", "ReplicationPad")


def _from_last_axis(x: Value, widths: Shape, in_pairs: bool = True) -> Padding:
    check_length(f"The padding of {x.type}", widths, *range(0, 2 * x.rank + 1, 2))
    count = len(widths) // 2
    given = pairs(widths) if in_pairs else tuple(zip(widths[:count], widths[count:], strict=True))
    return ((0, 0),) * (x.rank - count) + given[::-1]
