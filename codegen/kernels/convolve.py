"""Convolution for a microcontroller: one pixel at a time. It skips the taps that fall on padding, so it needs no padded
copy of its input, and it has no cases for remainders."""

from dataclasses import dataclass

from mindcc.codegen.indexing import flatten
from mindcc.codegen.kernels.builder import Builder, Kernel
from mindcc.ir import dims


@dataclass(frozen=True)
class Plan:
    window: tuple[int, int]
    sources: list[str]  # the row and the column of the input under a tap
    height: str
    width: str
    channels: str
    output_height: str
    output_width: str
    filters: str
    panels: str
    vectors: int
    lanes: str
    load: str
    load_weight: str
    epilogue: str


def plan(builder: Builder) -> Kernel:
    value, scope = builder.anchor, builder.scope
    (image, panels), attrs = value.args, value.attrs
    b, y, x, n = (scope.counter(name, size) for name, size in zip("byxn", value.shape, strict=True))
    names, depth = ("source_y", "source_x", "c"), (*attrs["window"], image.shape[3])
    *source, c = (scope.counter(name, size).dim for name, size in zip(names, image.shape[1:], strict=True))
    taps = [scope.counter(name, size).dim for name, size in zip(("tap_y", "tap_x"), attrs["window"], strict=True)]
    panel, j = scope.counter("panel", panels.shape[0]), scope.counter("j", panels.shape[2])
    axes = zip((y, x), taps, attrs["strides"], attrs["dilations"], attrs["padding"], strict=True)
    weight = builder.element(panels, (panel.dim, flatten((*taps, c), depth), j.dim))
    plan = Plan(
        window=attrs["window"],
        sources=[scope.dim(at.dim * stride + tap * step - before) for at, tap, stride, step, (before, _) in axes],
        height=scope.dim(image.shape[1]),
        width=scope.dim(image.shape[2]),
        channels=scope.dim(image.shape[3]),
        output_height=scope.term(value.shape[1]),
        output_width=scope.dim(value.shape[2]),
        filters=scope.dim(value.shape[3]),
        panels=scope.dim(panels.shape[0]),
        vectors=int(panels.shape[2]) // builder.target.lanes,
        lanes=builder.live_lanes(n),
        load=builder.declare("pixel", builder.element(image, (b.dim, *source, c))),
        load_weight=builder.declare("weight", weight, j),
        epilogue=builder.epilogue((b.dim, y.dim, x.dim, n.dim), "staged[v]", n),
    )
    flops = 2 * value.size * dims.product(depth)
    return builder.finish("conv", "convolve", plan, tasks=dims.product(value.shape[:2]), flops=flops)
