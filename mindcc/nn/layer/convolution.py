"""Convolutions. By default they pad to `ceil(size / stride)` outputs, and have no bias."""

from typing import Literal

from mindcc._tensor import settings
from mindcc._tensor.dtype import DTypeLike, float32
from mindcc._tensor.initializers import Init, fans
from mindcc._tensor.neural import convolution, images, linear
from mindcc._tensor.neural.geometry import Geometry
from mindcc._tensor.parameter import IfAskedFor, weights
from mindcc._tensor.settings import Sizes
from mindcc._tensor.tensor import Tensor
from mindcc.nn.layer.applied import Variant


class _Convolution(Variant):
    data_format = "NCHW"

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        pad_mode: str = "same",
        padding: Sizes = 0,
        dilation: Sizes = 1,
        group: int = 1,
        has_bias: bool = False,
        weight_init: Init | None = None,
        bias_init: Init | None = None,
        dtype: DTypeLike = float32,
    ) -> None:
        super().__init__()
        geometry = self._mc_geometry = Geometry.of(self._mc_rank, kernel_size, stride, pad_mode, padding, dilation)
        window = (geometry.as_row() if self._mc_rank == 1 else geometry).window
        self.kernel_size, self.stride, self.dilation = window.sizes, window.strides, window.dilations
        self.in_channels = settings.whole("in_channels", in_channels)
        self.out_channels = settings.whole("out_channels", out_channels)
        self.group, self.has_bias = settings.whole("group", group), settings.flag("has_bias", has_bias)
        self.pad_mode, self.padding = pad_mode, padding
        depth = settings.divisible("in_channels", in_channels, "group", group)
        filters = settings.divisible("out_channels", out_channels, "group", group)
        shape = *((in_channels, filters) if isinstance(self, _Transposed) else (out_channels, depth)), *window.sizes
        stored = (shape[0], *shape[2:], shape[1]) if self.data_format == "NHWC" else shape
        self.weight = weights(weight_init, stored, dtype, fans(shape)[0])
        self.bias: IfAskedFor = weights(bias_init, (out_channels,), dtype, fans(shape)[0]) if has_bias else None

    def _mc_product(self, x: Tensor, weight: Tensor) -> Tensor:
        convolve = convolution.CONVOLUTION[self._mc_rank]
        return convolve(x, weight, self._mc_geometry, self.group, self.data_format == "NHWC")

    def construct(self, x: Tensor) -> Tensor:
        x = self._mc_product(x, self.weight)
        return x if self.bias is None else linear.add_bias(x, self.bias, -1 if self.data_format == "NHWC" else 1)

    def extend_repr(self) -> str:
        shown = "kernel_size", "stride", "pad_mode", "padding", "dilation", "group", "has_bias"
        details = ", ".join(f"{name}={getattr(self, name)}" for name in shown)
        return f"input_channels={self.in_channels}, output_channels={self.out_channels}, {details}"


class _Transposed(_Convolution):
    """The weight is [inputs, outputs / group, *window], and "same" gives `size * stride` outputs."""

    _mc_extras: tuple[int, ...] = ()

    def _mc_product(self, x: Tensor, weight: Tensor) -> Tensor:
        convolve = convolution.TRANSPOSED[self._mc_rank]
        return convolve(x, weight, self._mc_geometry, self.group, self._mc_extras or (0,) * self._mc_rank)


class Conv1d(_Convolution, rank=1):
    """Convolves [batch, channels, width]. The weight is [outputs, inputs / group, 1, width].

    Unlike PyTorch's, by default it pads to `ceil(size / stride)` outputs and has no bias.
    """


class Conv2d(_Convolution, rank=2):
    """Convolves [batch, channels, height, width]. By default it pads to `ceil(size / stride)`, and has no bias.

    `padding` needs `pad_mode="pad"`. Four widths of it are the top, the bottom, the left and the right.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        pad_mode: str = "same",
        padding: Sizes = 0,
        dilation: Sizes = 1,
        group: int = 1,
        has_bias: bool = False,
        weight_init: Init | None = None,
        bias_init: Init | None = None,
        data_format: Literal["NCHW", "NHWC"] = "NCHW",
        dtype: DTypeLike = float32,
    ) -> None:
        self.data_format = settings.choice("data_format", data_format, ("NCHW", "NHWC"))
        window = kernel_size, stride, pad_mode, padding, dilation
        super().__init__(in_channels, out_channels, *window, group, has_bias, weight_init, bias_init, dtype)

    def conv2d(self, x: Tensor, weight: Tensor) -> Tensor:
        """The convolution with other weights, and without the bias. Subclasses written for MindSpore call this."""
        return self._mc_product(x, weight)


class Conv3d(_Convolution, rank=3):
    """`Conv2d` for [batch, channels, depth, height, width]."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        pad_mode: str = "same",
        padding: Sizes = 0,
        dilation: Sizes = 1,
        group: int = 1,
        has_bias: bool = False,
        weight_init: Init | None = None,
        bias_init: Init | None = None,
        data_format: str = "NCDHW",
        dtype: DTypeLike = float32,
    ) -> None:
        self.data_format = settings.choice("data_format", data_format, ("NCDHW",))
        window = kernel_size, stride, pad_mode, padding, dilation
        super().__init__(in_channels, out_channels, *window, group, has_bias, weight_init, bias_init, dtype)


class Conv1dTranspose(_Transposed, rank=1):
    """The transpose of `Conv1d`: by default it gives `width * stride` outputs, and has no bias."""


class Conv2dTranspose(_Transposed, rank=2):
    """The transpose of `Conv2d`: by default it gives `size * stride` outputs, and has no bias.

    As in MindSpore, `output_padding` appends zeros. `mint.nn.ConvTranspose2d` computes those cells instead.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        pad_mode: str = "same",
        padding: Sizes = 0,
        output_padding: Sizes = 0,
        dilation: Sizes = 1,
        group: int = 1,
        has_bias: bool = False,
        weight_init: Init | None = None,
        bias_init: Init | None = None,
        dtype: DTypeLike = float32,
    ) -> None:
        window = kernel_size, stride, pad_mode, padding, dilation
        super().__init__(in_channels, out_channels, *window, group, has_bias, weight_init, bias_init, dtype)
        self.output_padding = convolution.output_extras(output_padding, self._mc_geometry)

    def construct(self, x: Tensor) -> Tensor:
        rows, columns = self.output_padding
        return images.pad(super().construct(x), (0, columns, 0, rows))


class Conv3dTranspose(_Transposed, rank=3):
    """The transpose of `Conv3d`: by default it gives `size * stride` outputs, and has no bias."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        pad_mode: str = "same",
        padding: Sizes = 0,
        dilation: Sizes = 1,
        group: int = 1,
        output_padding: Sizes = 0,
        has_bias: bool = False,
        weight_init: Init | None = None,
        bias_init: Init | None = None,
        data_format: str = "NCDHW",
        dtype: DTypeLike = float32,
    ) -> None:
        self.data_format = settings.choice("data_format", data_format, ("NCDHW",))
        window = kernel_size, stride, pad_mode, padding, dilation
        super().__init__(in_channels, out_channels, *window, group, has_bias, weight_init, bias_init, dtype)
        self.output_padding = self._mc_extras = convolution.output_extras(output_padding, self._mc_geometry)
