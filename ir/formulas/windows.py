"""The geometry of a window that slides over an image."""

from __future__ import annotations

from dataclasses import dataclass, replace

from mindcc.ir import dims, ops
from mindcc.ir.dims import Dim, Shape
from mindcc.ir.errors import ShapeError
from mindcc.ir.formulas.checks import check_length, check_positive, check_rank
from mindcc.ir.ops.movement import Padding, padded_shape, window_places
from mindcc.ir.value import Value


@dataclass(frozen=True)
class Window:
    """Each field has one entry for each axis of the image."""

    sizes: tuple[int, ...]
    strides: tuple[int, ...]
    dilations: tuple[int, ...]
    padding: Padding

    def __post_init__(self) -> None:
        for subject, entries in ("strides", self.strides), ("dilations", self.dilations), ("padding", self.padding):
            check_length(f"The {subject} of a window of {list(self.sizes)}", entries, len(self.sizes))
        check_positive("Each size, stride and dilation of a window", *self.sizes, *self.strides, *self.dilations)
        if any(dims.upper(width) < 0 for pair in self.padding for width in pair):
            raise ShapeError(f"The padding {list(self.padding)} of a window cannot be negative.")

    @property
    def spans(self) -> tuple[int, ...]:
        return tuple((size - 1) * dilation + 1 for size, dilation in zip(self.sizes, self.dilations, strict=True))

    def image_of(self, x: Value) -> Shape:
        check_rank(f"The input of a {len(self.sizes)}-D window", x, len(self.sizes) + 2)
        return x.shape[2:]

    def places(self, image: Shape) -> Shape:
        return window_places(padded_shape(image, self.padding), self.sizes, self.strides, self.dilations)

    def padded_same(self, image: Shape) -> Window:
        """Padded so that it has `ceil(size / stride)` places. An odd cell of padding goes at the end."""

        def widths(size: Dim, span: int, stride: int) -> tuple[Dim, Dim]:
            before = dims.maximum(span - 1 - (size - 1) % stride, 0) // 2
            return before, span - 1 - before

        return self._with_padding(tuple(map(widths, image, self.spans, self.strides)), image)

    def rounded_up(self, image: Shape) -> Window:
        """Padded further, for a last window that overhangs the end but starts within the image."""
        padding = tuple(
            (before, dims.maximum(after, dims.minimum(after + stride - 1, span - 1)))
            for (before, after), span, stride in zip(self.padding, self.spans, self.strides, strict=True)
        )
        return self._with_padding(padding, image)

    def patches(self, x: Value, fill: float | Value = 0) -> Value:
        """[batch, channels, *image] -> [batch, *places, *sizes, channels]"""
        self.image_of(x)
        padded = ops.pad(ops.channels_last(x), fill, widths=[(0, 0), *self.padding, (0, 0)])
        return ops.windows(padded, self.sizes, self.strides, self.dilations)

    def _with_padding(self, padding: Padding, image: Shape) -> Window:
        """Drops what no window reaches, where that is known. A symbolic size keeps it, and so a simple formula."""
        trimmed = []
        for (before, after), size, span, stride in zip(padding, image, self.spans, self.strides, strict=True):
            unread = (before + size + after - span) % stride
            trimmed.append((before, dims.maximum(after - unread, 0) if isinstance(unread, int) else after))
        return replace(self, padding=tuple(trimmed))
