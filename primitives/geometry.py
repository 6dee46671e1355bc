"""MindSpore's ways of writing down a sliding window."""

from typing import Annotated, Literal, TypeAlias

from mindcc.ir import ops
from mindcc.ir.dims import Shape
from mindcc.ir.errors import UnsupportedError
from mindcc.ir.formulas.checks import check_length
from mindcc.ir.formulas.windows import Window
from mindcc.ir.ops.movement import Padding
from mindcc.ir.value import Value
from mindcc.primitives.arguments import Format, Ints, Numbered, is_channels_last

PadMode: TypeAlias = Annotated[Literal["pad", "same", "valid", "calculated"], Numbered((0, 1, 2))]
"""`calculated` is another name for `pad`."""


def per_axis(name: str, entries: Ints, rank: int) -> Ints:
    """One entry for each axis of the image. A lone entry stands for all, and ones for batch and channels may lead."""
    check_length(f"`{name}`", entries, *sorted({1, rank, rank + 2}))
    if len(entries) == rank + 2 and entries[:2] != (1, 1):
        raise UnsupportedError(f"`{name}` of {list(entries)} moves along the batch or the channels; use ones there.")
    return entries * rank if len(entries) == 1 else entries[-rank:]


def pairs(entries: Shape) -> Padding:
    return tuple(zip(entries[::2], entries[1::2], strict=True))


def symmetric_window(sizes: Ints, strides: Ints | None, padding: Ints, dilations: Ints, rank: int) -> Window:
    """A window with the same padding at both ends of an axis. Without `strides`, windows lie side by side."""
    if len(padding) == rank + 2 and padding[0] == padding[1] in (0, 1):
        padding = padding[2:]
    return Window(
        per_axis("kernel_size", sizes, rank),
        per_axis("stride", strides or sizes, rank),
        per_axis("dilation", dilations, rank),
        tuple((width, width) for width in per_axis("padding", padding, rank)),
    )


def window_by_mode(image: Shape, sizes: Ints, strides: Ints, dilations: Ints, mode: PadMode, widths: Ints) -> Window:
    """`widths` counts only in the mode `pad`: for `same` it may be that of another use of the same layer."""
    rank = len(image)
    window = symmetric_window(sizes, strides, (0,), dilations, rank)
    if mode in ("same", "valid"):
        return window.padded_same(image) if mode == "same" else window
    check_length("The padding", widths, 1, 2 * rank)
    return Window(window.sizes, window.strides, window.dilations, pairs(widths * (2 * rank // len(widths))))


def from_format(x: Value, data_format: Format) -> Value:
    """`x` with its channels first."""
    return ops.channels_first(x) if is_channels_last(data_format) else x


def to_format(x: Value, data_format: Format) -> Value:
    return ops.channels_last(x) if is_channels_last(data_format) else x
