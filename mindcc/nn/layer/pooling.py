"""Pooling layers. Unlike in PyTorch, the stride is 1 unless it is given."""

from typing import Any, ClassVar

from mindcc._tensor import settings
from mindcc._tensor.neural import pooling
from mindcc._tensor.neural.geometry import Geometry
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell import Cell
from mindcc.nn.layer.applied import Applied, Indexing


class _Pool(Cell):
    _mc_rank: ClassVar[int]

    def __init__(
        self,
        kernel_size: Any,
        stride: Any,
        pad_mode: str,
        padding: Any,
        dilation: Any = 1,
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
        kernel_size: Any = 1,
        stride: Any = 1,
        pad_mode: str = "valid",
        padding: Any = 0,
        dilation: Any = 1,
        return_indices: bool = False,
        ceil_mode: bool = False,
        data_format: str = "NCHW",
    ) -> None:
        super().__init__(kernel_size, stride, pad_mode, padding, dilation, ceil_mode, data_format)
        self.return_indices = settings.flag("return_indices", return_indices)

    def construct(self, x: Tensor) -> Any:
        return pooling.max_pool(x, self._mc_geometry, self.return_indices, self.format == "NHWC")


class _AvgPool(_Pool):
    """The padding of the mode "same" is counted only in three dimensions."""

    def __init__(
        self,
        kernel_size: Any = 1,
        stride: Any = 1,
        pad_mode: str = "valid",
        padding: Any = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
        data_format: str = "NCHW",
    ) -> None:
        super().__init__(kernel_size, stride, pad_mode, padding, 1, ceil_mode, data_format)
        self.count_include_pad, self.divisor_override = count_include_pad, divisor_override

    def construct(self, x: Tensor) -> Any:
        counts_padding = self.count_include_pad and (self._mc_geometry.mode == "pad" or self._mc_rank == 3)
        return pooling.avg_pool(x, self._mc_geometry, counts_padding, self.divisor_override, self.format == "NHWC")


class _LPPool(_Pool):
    def __init__(self, norm_type: float, kernel_size: Any, stride: Any = None, ceil_mode: bool = False) -> None:
        super().__init__(kernel_size, stride, "pad", 0, 1, ceil_mode)
        self.norm_type = settings.positive("norm_type", norm_type)

    def construct(self, x: Tensor) -> Any:
        return pooling.lp_pool(x, self.norm_type, self._mc_geometry)


class _MaxUnpool(_Pool):
    def __init__(self, kernel_size: Any, stride: Any = None, padding: Any = 0) -> None:
        super().__init__(kernel_size, stride or None, "pad", padding)

    def construct(self, x: Tensor, indices: Tensor, output_size: Any = None) -> Any:
        return pooling.max_unpool(x, indices, self._mc_geometry, output_size)


class _AdaptiveAvgPool(Applied):
    def __init__(self, output_size: Any) -> None:
        super().__init__(output_size=output_size)


class _AdaptiveMaxPool(Indexing):
    def __init__(self, output_size: Any, return_indices: bool = False) -> None:
        super().__init__(output_size=output_size, return_indices=return_indices)


class MaxPool1d(_MaxPool):
    _mc_rank = 1


class MaxPool2d(_MaxPool):
    _mc_rank = 2


class MaxPool3d(_MaxPool):
    _mc_rank = 3


class AvgPool1d(_AvgPool):
    _mc_rank = 1


class AvgPool2d(_AvgPool):
    _mc_rank = 2


class AvgPool3d(_AvgPool):
    _mc_rank = 3


class LPPool1d(_LPPool):
    _mc_rank = 1


class LPPool2d(_LPPool):
    _mc_rank = 2


class MaxUnpool1d(_MaxUnpool):
    _mc_rank = 1


class MaxUnpool2d(_MaxUnpool):
    _mc_rank = 2


class MaxUnpool3d(_MaxUnpool):
    _mc_rank = 3


class AdaptiveAvgPool1d(_AdaptiveAvgPool, function=pooling.adaptive_avg_pool1d): ...


class AdaptiveMaxPool1d(_AdaptiveMaxPool, function=pooling.adaptive_max_pool1d): ...


class AdaptiveAvgPool2d(_AdaptiveAvgPool, function=pooling.adaptive_avg_pool2d): ...


class AdaptiveMaxPool2d(_AdaptiveMaxPool, function=pooling.adaptive_max_pool2d): ...


class AdaptiveAvgPool3d(_AdaptiveAvgPool, function=pooling.adaptive_avg_pool3d): ...


class AdaptiveMaxPool3d(_AdaptiveMaxPool, function=pooling.adaptive_max_pool3d): ...
