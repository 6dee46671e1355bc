"""Boxes, which are rows of left, top, right and bottom."""

from mindcc._tensor import settings
from mindcc._tensor.neural.typed import promoting, real
from mindcc.ir import dtypes, ops
from mindcc.ir.formulas import regions
from mindcc.ir.formulas.checks import check_rank, check_shape
from mindcc.ir.formulas.rearranging import select
from mindcc.ir.value import Value


@promoting()
def iou(anchor_boxes: Value, gt_boxes: Value, mode: str = "iou") -> Value:
    """[gt_boxes, anchor_boxes]: their overlap over their union or, for "iof", over the former. Both edges count."""
    overlap, own, other = _areas(_checked(gt_boxes, 4), _checked(anchor_boxes, 4), 1)
    return overlap / (own + other - overlap if settings.choice("mode", mode, ("iou", "iof")) == "iou" else own)


@real()
def suppress(bboxes: Value, *, iou_threshold: float) -> tuple[Value, Value, Value]:
    boxes = ops.take(_checked(bboxes, 5), ops.argsort(select(bboxes, 1, 4), 0, descending=True), 0)
    places = ops.iota(length=boxes.shape[0])

    def turn(kept: Value, box: Value, at: Value) -> list[Value]:
        overlap, own, other = (ops.squeeze(x, 0) for x in _areas(ops.expand_dims(box, 0), boxes, 0))
        return [kept & ~(ops.take(kept, at, 0) & (places > at) & (overlap > (own + other - overlap) * iou_threshold))]

    (kept,) = ops.trace_scan(turn, [ops.full(places.shape, True, dtypes.bool_)], [boxes, places])
    return boxes, ops.cast(places, dtypes.int32), kept


@real()
def align_regions(
    features: Value,
    rois: Value,
    *,
    pooled_height: int,
    pooled_width: int,
    spatial_scale: float,
    sample_num: int,
    roi_end_mode: int,
) -> Value:
    is_inclusive = settings.choice("roi_end_mode", roi_end_mode, (0, 1))
    corners = ops.narrow(_checked(rois, 5), 1, 1, 4) + ops.constant([0, 0, is_inclusive, is_inclusive], rois.dtype)
    images, bins = ops.cast(select(rois, 1, 0), dtypes.int64), (pooled_height, pooled_width)
    return regions.align(features, corners * spatial_scale, images, bins, sample_num, "avg", not is_inclusive)


def _checked(boxes: Value, width: int) -> Value:
    check_rank("The boxes", boxes, 2)
    check_shape("The boxes", boxes, (boxes.shape[0], width))
    return boxes


def _areas(first: Value, second: Value, edge: int) -> tuple[Value, Value, Value]:
    """Of each pair's overlap, of its first box and of its second."""
    a = [ops.expand_dims(select(first, 1, at), 1) for at in range(4)]
    b = [ops.expand_dims(select(second, 1, at), 0) for at in range(4)]
    common = [*map(ops.maximum, a[:2], b[:2]), *map(ops.minimum, a[2:], b[2:])]

    def area(left: Value, top: Value, right: Value, bottom: Value) -> Value:
        return ops.maximum(right - left + edge, 0) * ops.maximum(bottom - top + edge, 0)

    return area(*common), area(*a), area(*b)
