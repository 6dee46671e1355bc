"""Depthwise convolution and pooling. Vectors run over channels, and neighbouring pixels of a row share their loads."""

import itertools
from dataclasses import dataclass

import numpy as np

from mindcc.codegen.kernels.builder import Builder, Kernel
from mindcc.codegen.scalar import spelling
from mindcc.codegen.scalar.expression import Apply, Literal
from mindcc.codegen.tiles import evened
from mindcc.ir import dims, dtypes

_MOST_PIXELS = 8
_SEGMENT_BLOCKS, _LONG_ROW = 16, 256  # a longer row is several tasks
_UNROLLED_WINDOW = 9
_MOST_TAPS = 256  # multiply-adds for one row of the window, which are all unrolled


@dataclass(frozen=True)
class Case:
    """A kind of block: its pixels, and the part `low` to `high` of its input columns that is not padding."""

    condition: str
    pixels: str
    low: str
    high: str


@dataclass(frozen=True)
class Plan:
    pixels: int
    span: int
    window: tuple[int, int]
    unrolls_rows: bool
    strides: tuple[int, int]
    dilations: tuple[int, int]
    top: str
    left: str
    height: str
    output_height: str
    output_width: str
    segments: str
    segment: int  # pixels, if a row has several
    channels: str
    slab: int
    lanes: str
    identity: str
    load: str
    load_weight: str
    combined: str
    cases: list[Case]
    epilogue: str


def plan(builder: Builder) -> Kernel:
    value, scope = builder.anchor, builder.scope
    (image, *weights), attrs = value.args, value.attrs
    (batch, height, width, channels), window = value.shape, attrs["window"]
    most = max(1, min(_MOST_PIXELS, _MOST_TAPS // window[1], dims.upper(width)))
    pixels = evened(dims.upper(width), most)
    b, y, x, c = (scope.counter(name, size) for name, size in zip("byxc", value.shape, strict=True))
    source_y, source_x = scope.counter("source_y", image.shape[1]), scope.counter("source_x", image.shape[2])
    tap = (scope.counter("tap_y", window[0]).dim, scope.counter("tap_x", window[1]).dim, c.dim)
    function = spelling.VECTOR_FUNCTIONS[dtypes.float32][attrs["combiner"]]
    pixel = builder.element(image, (b.dim, source_y.dim, source_x.dim, c.dim))
    if attrs["zero"]:
        zero = Literal(dtypes.float32, np.array(attrs["zero"], dtypes.float32))
        pixel = Apply(dtypes.float32, "subtract", (pixel, zero))
    segment = pixels * _SEGMENT_BLOCKS if dims.upper(width) > _LONG_ROW and not builder.job.is_banded else 0
    segments = dims.ceil_div(width, segment) if segment else 1
    plan = Plan(
        pixels=pixels,
        span=_span(builder, pixels),
        window=window,
        unrolls_rows=window[0] * window[1] <= _UNROLLED_WINDOW and not builder.target.saves_memory,
        strides=attrs["strides"],
        dilations=attrs["dilations"],
        top=scope.term(attrs["padding"][0][0]),
        left=scope.term(attrs["padding"][1][0]),
        height=scope.dim(image.shape[1]),
        output_height=scope.term(height),
        output_width=scope.dim(width),
        segments=scope.term(segments),
        segment=segment,
        channels=scope.dim(channels),
        slab=_slab(builder),
        lanes=builder.live_lanes(c),
        identity=spelling.identity(attrs["combiner"], dtypes.float32),
        load=builder.declare("pixel", pixel, c),
        load_weight=builder.declare("weight", builder.element(weights[0], tap), c) if weights else "",
        combined="vfma(pixel, weights[tap_x], totals[p])" if weights else f"{function}(totals[p], pixel)",
        cases=_cases(builder, pixels),
        epilogue=builder.epilogue((b.dim, y.dim, x.dim, c.dim), "totals[p]", c),
    )
    flops = value.size * window[0] * window[1] * len(value.args)
    tasks = batch * height * segments
    return builder.finish("depthwise" if weights else "pool", "sliding", plan, tasks=tasks, flops=flops)


def _slab(builder: Builder) -> int:
    """How many channels to finish before the next, so that the rows under the window stay in L1 while it moves down."""
    image, attrs = builder.anchor.args[0], builder.anchor.attrs
    channels = dims.upper(image.shape[3])
    if builder.job.is_banded:
        return channels
    high, wide = attrs["window"]
    pixels = high * dims.upper(image.shape[2]) if high > 1 else _span(builder, _MOST_PIXELS) + wide
    fitting = builder.target.l1_bytes // 2 // (4 * pixels)
    return min(channels, max(16, fitting // 16 * 16))


def _span(builder: Builder, pixels: int) -> int:
    """How many input columns so many neighbouring pixels reach over."""
    attrs = builder.anchor.attrs
    return int((pixels - 1) * attrs["strides"][1] + (attrs["window"][1] - 1) * attrs["dilations"][1] + 1)


def _cases(builder: Builder, pixels: int) -> list[Case]:
    """With a fixed width, each kind of block is known, and none has to test for the border."""
    value, scope = builder.anchor, builder.scope
    width, source_width, left = value.shape[2], value.args[0].shape[2], value.attrs["padding"][1][0]
    span, stride = _span(builder, pixels), value.attrs["strides"][1]
    if not (isinstance(width, int) and isinstance(source_width, int) and isinstance(left, int)):
        end, source_end = scope.dim(width), scope.dim(source_width)
        inside = f"first + {pixels} <= {end} && left >= 0 && left + {span} <= {source_end}"
        edge = Case("", f"mc_min({pixels}, {end} - first)", "-left", f"{source_end} - left")
        return [Case(inside, str(pixels), "0", str(span)), edge]

    def kind(first: int) -> tuple[int, int, int]:
        start = first * stride - left
        return min(pixels, width - first), min(max(-start, 0), span), max(min(source_width - start, span), 0)

    runs = [(key, list(firsts)[-1]) for key, firsts in itertools.groupby(range(0, width, pixels), kind)]
    return [Case(f"first <= {last}" if last != runs[-1][1] else "", *map(str, key)) for key, last in runs]
