"""The windows of convolutions and pools, from the arguments that describe them."""

from dataclasses import dataclass, replace
from typing import Any, Self

from mindcc._tensor import settings
from mindcc.ir.dims import Shape
from mindcc.ir.formulas.windows import Window


@dataclass(frozen=True)
class Geometry:
    """A window whose padding may still depend on the image."""

    window: Window
    mode: str
    rounds_up: bool

    @classmethod
    def of(
        cls,
        rank: int,
        kernel_size: Any,
        stride: Any,
        pad_mode: str,
        padding: Any,
        dilation: Any,
        ceil_mode: bool = False,
    ) -> Self:
        """`padding` has one width for all ends, one for each axis, or one for each end from the first axis on."""
        mode = settings.choice("pad_mode", str(pad_mode).lower(), ("valid", "same", "pad"))
        widths = settings.wholes("padding", padding, rank, 2 * rank, least=0)
        if mode != "pad" and (any(widths) or ceil_mode):
            culprit = "ceil_mode" if ceil_mode else "padding"
            settings.reject(f"`{culprit}` needs pad_mode='pad', but the mode is {mode!r}.")
        ends = (widths, widths) if len(widths) == rank else (widths[::2], widths[1::2])
        sizes = settings.wholes("kernel_size", kernel_size, rank)
        strides = sizes if stride is None else settings.wholes("stride", stride, rank)
        window = Window(sizes, strides, settings.wholes("dilation", dilation, rank), tuple(zip(*ends, strict=True)))
        return cls(window, mode, settings.flag("ceil_mode", ceil_mode))

    @property
    def rank(self) -> int:
        return len(self.window.sizes)

    def over(self, image: Shape) -> Window:
        if self.mode == "same":
            return self.window.padded_same(image)
        return self.window.rounded_up(image) if self.rounds_up else self.window

    def as_row(self) -> Self:
        """The same window, with a leading axis of length 1."""
        old = self.window
        return replace(
            self, window=Window((1, *old.sizes), (1, *old.strides), (1, *old.dilations), ((0, 0), *old.padding))
        )
