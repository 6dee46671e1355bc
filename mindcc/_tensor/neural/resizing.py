"""Resizing of channels-first images."""

from collections.abc import Callable, Sequence
from typing import Any

from mindcc._tensor import settings
from mindcc._tensor.functions.arguments import Size
from mindcc._tensor.neural.images import known_sizes
from mindcc._tensor.neural.typed import exact, real
from mindcc._tensor.operation import Lifted
from mindcc._tensor.tensor import Tensor
from mindcc.ir import dtypes
from mindcc.ir.dims import Shape
from mindcc.ir.dtypes import DType
from mindcc.ir.errors import ShapeError
from mindcc.ir.formulas import pooling, resizing
from mindcc.ir.formulas.checks import check_rank
from mindcc.ir.formulas.resizing import Alignment
from mindcc.ir.formulas.scaled_sizes import scaled_length
from mindcc.ir.value import Value

_SMOOTH_RANKS = {"linear": 3, "bilinear": 4, "bicubic": 4, "trilinear": 5}
_Resize = Callable[[Value, Shape, Alignment, Sequence[float] | None], Value]


def _interpolation(cubic: _Resize) -> Lifted[..., Value, Tensor]:
    def interpolate(
        input: Value,
        size: Size | Value | None = None,
        scale_factor: float | Sequence[float] | None = None,
        mode: str = "nearest",
        align_corners: bool | None = None,
        recompute_scale_factor: bool | None = None,
    ) -> Value:
        """Resizes the axes after the channels, to `size` or by `scale_factor`."""
        settings.choice("mode", mode, ("nearest", "nearest-exact", "area", *_SMOOTH_RANKS))
        check_rank(
            f"The input of a {mode} resize", input, *([_SMOOTH_RANKS[mode]] if mode in _SMOOTH_RANKS else [3, 4, 5])
        )
        if align_corners is not None and mode not in _SMOOTH_RANKS:
            settings.reject(f"`align_corners` has no meaning in the mode {mode!r}. Leave it at None.")
        # MindSpore's operators multiply in float32. Where none is given the scales, Python does.
        in_python = recompute_scale_factor or mode == "area"
        image, scales = _target(input, size, scale_factor, dtypes.float64 if in_python else dtypes.float32)
        scales = None if recompute_scale_factor or align_corners else scales
        if mode.startswith("nearest"):
            return resizing.resize_nearest(input, image, "asymmetric" if mode == "nearest" else "half_pixel", scales)
        if mode == "area":
            return _blend(input, pooling.adaptive_average_pool, image)
        resize = cubic if mode == "bicubic" else resizing.resize_linear
        return _blend(input, resize, image, "align_corners" if align_corners else "half_pixel", scales)

    return exact()(interpolate)


interpolate = upsample = _interpolation(resizing.resize_cubic_by_table)
mint_interpolate = _interpolation(resizing.resize_cubic)


@real()
def _blend(x: Value, resize: Callable[..., Value], *options: Any) -> Value:
    return resize(x, *options)


def _target(x: Value, size: Any, scale_factor: Any, dtype: DType) -> tuple[Shape, list[float] | None]:
    if (size is None) == (scale_factor is None):
        settings.reject("Give either `size` or `scale_factor`.")
    if size is not None:
        return known_sizes("size", _per_axis("size", size, x)), None
    scales = [settings.positive("scale_factor", scale) for scale in _per_axis("scale_factor", scale_factor, x)]
    return tuple(scaled_length(length, scale, dtype) for length, scale in zip(x.shape[2:], scales, strict=True)), scales


def _per_axis(name: str, given: Any, x: Value) -> Any:
    if isinstance(given, Value):
        given = known_sizes(name, given)
    entries = tuple(given) if isinstance(given, Sequence) else (given,) * (x.rank - 2)
    if len(entries) != x.rank - 2:
        raise ShapeError(f"`{name}` needs an entry for each of the {x.rank - 2} axes after the channels, not {given}.")
    return entries
