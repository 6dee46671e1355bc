"""The primitives of detection, sampling and text recognition."""

from collections.abc import Sequence

from mindcc._tensor import functions as F
from mindcc._tensor import neural, settings
from mindcc._tensor.neural import boxes
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.custom_gradients import stop_gradient
from mindcc._tracing.gradients import grad
from mindcc.ir import dims
from mindcc.ops.primitive import Several, Single
from mindcc.primitives import resizing


class IOU(Single, calls=neural.iou):
    """`iou`, of `anchor_boxes, gt_boxes`."""

    mode: str = "iou"


class NMSWithMask(Several, calls=boxes.suppress):
    """Takes rows of a box and its score. Gives them by falling score, numbered, and which no better one hides."""

    iou_threshold: float = 0.5


class ROIAlign(Single, calls=boxes.align_regions):
    """Takes `features, rois`, and pools each region to one size. A row of `rois` is an image's number and a box."""

    pooled_height: int
    pooled_width: int
    spatial_scale: float
    sample_num: int = 2
    roi_end_mode: int = 1


class GridSampler2D(Single, runs=resizing.sample_grid):
    """`grid_sample`, for images."""

    interpolation_mode: str = "bilinear"
    padding_mode: str = "zeros"
    align_corners: bool = False


class GridSampler3D(GridSampler2D, runs=resizing.sample_grid):
    """`grid_sample`, for volumes."""


def _sparse_ctc(
    x: Tensor,
    labels_indices: Tensor,
    labels_values: Tensor,
    sequence_length: Tensor,
    *,
    preprocess_collapse_repeated: bool,
    ctc_merge_repeated: bool,
    ignore_longer_outputs_than_inputs: bool,
) -> Sequence[Tensor]:
    settings.only("preprocess_collapse_repeated", preprocess_collapse_repeated, False)
    settings.only("ctc_merge_repeated", ctc_merge_repeated, True)
    (time, batch, classes), count = x.shape, labels_values.shape[0]
    shape = batch, count if ignore_longer_outputs_than_inputs else dims.minimum(count, time)
    targets = F.scatter_nd(labels_indices, labels_values, shape)
    lengths = F.scatter_nd(labels_indices, F.ones_like(labels_values), shape).sum(1)

    def losses(logits: Tensor) -> Tensor:
        options = classes - 1, "none", ignore_longer_outputs_than_inputs
        return neural.ctc_loss(neural.log_softmax(logits, -1), targets, sequence_length, lengths, *options)[0]

    return losses(x), grad(losses)(stop_gradient(x))


class CTCLoss(Several, calls=_sparse_ctc):
    """Takes logits [time, batch, classes], the places and values of sparse labels, and the lengths in time.

    Gives each sequence's loss, and its gradient. The last class is the blank.
    """

    preprocess_collapse_repeated: bool = False
    ctc_merge_repeated: bool = True
    ignore_longer_outputs_than_inputs: bool = False
