"""Pooling layers. Unlike in PyTorch, the stride is 1 unless it is given."""

from collections.abc import Sequence
from typing import Any, Literal

from mindcc._tensor import settings
from mindcc._tensor.neural import pooling
from mindcc._tensor.neural.geometry import Geometry
from mindcc._tensor.settings import Sizes
from mindcc._tensor.tensor import Tensor
from mindcc.nn.layer.applied import Applied, Indexing, Variant


class _Pool(Variant):
    def __init__(
        self,
        kernel_size: Sizes,
        stride: Sizes | None,
        pad_mode: str,
        padding: Sizes,
        dilation: Sizes = 1,
        ceil_mode: bool = False,
        data_format: str = "NCHW",
    ) -> None:
        super().__init__()
        self._mc_geometry = Geometry.of(self._mc_rank, kernel_size, stride, pad_mode, padding, dilation, ceil_mode)
        self.kernel_size, self.stride, self.pad_mode, self.padding = kernel_size, stride, pad_mode, padding
        self.format = settings.choice("data_format", data_format, ("NCHW", "NHWC") if self._mc_rank == 2 else ("NCHW",))

    def extend_repr(self) -> str:
        return f"kernel_size={self.kernel_size}, stride={self.stride}, pad_mode={self.pad_mode}"


class _MaxPool(_Pool):
    def __init__(
        self,
        kernel_size: Sizes = 1,
        stride: Sizes = 1,
        pad_mode: str = "valid",
        padding: Sizes = 0,
        dilation: Sizes = 1,
        return_indices: bool = False,
        ceil_mode: bool = False,
        data_format: Literal["NCHW", "NHWC"] = "NCHW",
    ) -> None:
        super().__init__(kernel_size, stride, pad_mode, padding, dilation, ceil_mode, data_format)
        self.return_indices = settings.flag("return_indices", return_indices)

    def construct(self, x: Tensor) -> Any:
        """The maxima; with `return_indices`, a pair of those and their places in `x`."""
        return pooling.max_pool(x, self._mc_geometry, self.return_indices, self.format == "NHWC")


class _AvgPool(_Pool):
    """The padding of the mode "same" is counted only in three dimensions."""

    def __init__(
        self,
        kernel_size: Sizes = 1,
        stride: Sizes = 1,
        pad_mode: str = "valid",
        padding: Sizes = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
        data_format: Literal["NCHW", "NHWC"] = "NCHW",
    ) -> None:
        super().__init__(kernel_size, stride, pad_mode, padding, 1, ceil_mode, data_format)
        self.count_include_pad, self.divisor_override = count_include_pad, divisor_override

    def construct(self, x: Tensor) -> Tensor:
        counts_padding = self.count_include_pad and (self._mc_geometry.mode == "pad" or self._mc_rank == 3)
        return pooling.avg_pool(x, self._mc_geometry, counts_padding, self.divisor_override, self.format == "NHWC")


class _LPPool(_Pool):
    def __init__(
        self, norm_type: float, kernel_size: Sizes, stride: Sizes | None = None, ceil_mode: bool = False
    ) -> None:
        super().__init__(kernel_size, stride, "pad", 0, 1, ceil_mode)
        self.norm_type = settings.positive("norm_type", norm_type)

    def construct(self, x: Tensor) -> Tensor:
        return pooling.lp_pool(x, self.norm_type, self._mc_geometry)


class _MaxUnpool(_Pool):
    def __init__(self, kernel_size: Sizes, stride: Sizes | None = None, padding: Sizes = 0) -> None:
        super().__init__(kernel_size, stride or None, "pad", padding)

    def construct(self, x: Tensor, indices: Tensor, output_size: Sequence[int] | None = None) -> Tensor:
        return pooling.max_unpool(x, indices, self._mc_geometry, output_size)


class _AdaptiveAvgPool(Applied):
    def __init__(self, output_size: int | Sequence[int | None]) -> None:
        super().__init__(output_size=output_size)


class _AdaptiveMaxPool(Indexing):
    def __init__(self, output_size: int | Sequence[int | None], return_indices: bool = False) -> None:
        super().__init__(output_size=output_size, return_indices=return_indices)


class MaxPool1d(_MaxPool, rank=1):
    """`MaxPool2d` along the last axis only."""


class MaxPool2d(_MaxPool, rank=2):
    """The greatest element of each window. Unlike in PyTorch, the stride is 1 unless it is given.

    `padding` and `ceil_mode` need `pad_mode="pad"`.
    """


class MaxPool3d(_MaxPool, rank=3):
    """`MaxPool2d` over the last three axes."""


class AvgPool1d(_AvgPool, rank=1):
    """`AvgPool2d` along the last axis only."""


class AvgPool2d(_AvgPool, rank=2):
    """The mean of each window, without the padding of the mode "same". The stride is 1 unless it is given."""


class AvgPool3d(_AvgPool, rank=3):
    """`AvgPool2d` over the last three axes, where `count_include_pad` also counts the padding of the mode "same"."""


class LPPool1d(_LPPool, rank=1):
    """`sum(x ** norm_type) ** (1 / norm_type)` over each window of the last axis. By default they do not overlap."""


class LPPool2d(_LPPool, rank=2):
    """`LPPool1d` over the last two axes."""


class MaxUnpool1d(_MaxUnpool, rank=1):
    """`MaxUnpool2d` along the last axis only."""


class MaxUnpool2d(_MaxUnpool, rank=2):
    """Puts maxima back at the `indices` that pooling gave, in an image of zeros."""


class MaxUnpool3d(_MaxUnpool, rank=3):
    """`MaxUnpool2d` over the last three axes."""


class AdaptiveAvgPool1d(_AdaptiveAvgPool, function=pooling.adaptive_avg_pool1d):
    """Means over windows of the last axis, chosen so that there are `output_size` of them."""


class AdaptiveMaxPool1d(_AdaptiveMaxPool, function=pooling.adaptive_max_pool1d):
    """Maxima over windows of the last axis, chosen so that there are `output_size` of them."""


class AdaptiveAvgPool2d(_AdaptiveAvgPool, function=pooling.adaptive_avg_pool2d):
    """Means over windows of the last two axes, chosen so that the result has `output_size`."""


class AdaptiveMaxPool2d(_AdaptiveMaxPool, function=pooling.adaptive_max_pool2d):
    """Maxima over windows of the last two axes, chosen so that the result has `output_size`."""


class AdaptiveAvgPool3d(_AdaptiveAvgPool, function=pooling.adaptive_avg_pool3d):
    """Means over windows of the last three axes, chosen so that the result has `output_size`."""


class AdaptiveMaxPool3d(_AdaptiveMaxPool, function=pooling.adaptive_max_pool3d):
    """Maxima over windows of the last three axes, chosen so that the result has `output_size`."""
