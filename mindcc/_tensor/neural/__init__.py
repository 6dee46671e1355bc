"""The functions behind the layers. Those imported here are public, as part of `mindcc.ops`."""

from mindcc._tensor.neural.activations import (
    celu, elu, fast_gelu, gelu, glu, hardshrink, hardsigmoid, hardswish, hardtanh, leaky_relu, log_softmax, logsigmoid,
    mish, prelu, relu, relu6, selu, sigmoid, silu, softmax, softmin, softplus, softshrink, softsign, swiglu, tanhshrink,
    threshold,
)  # fmt: skip
from mindcc._tensor.neural.boxes import iou
from mindcc._tensor.neural.convolution import conv1d, conv2d, conv3d, conv3d_transpose, conv_transpose2d
from mindcc._tensor.neural.ctc import ctc_loss
from mindcc._tensor.neural.dropping import dropout, dropout1d, dropout2d, dropout3d, rrelu
from mindcc._tensor.neural.images import (
    channel_shuffle, fold, grid_sample, mirror_pad, pad, pixel_shuffle, pixel_unshuffle, unfold,
)  # fmt: skip
from mindcc._tensor.neural.linear import bias_add, bidense, dense, embedding, one_hot
from mindcc._tensor.neural.losses import (
    binary_cross_entropy, binary_cross_entropy_with_logits, cross_entropy, gaussian_nll_loss, huber_loss, kl_div,
    l1_loss, mse_loss, nll_loss, smooth_l1_loss,
)  # fmt: skip
from mindcc._tensor.neural.margins import (
    cosine_embedding_loss, hinge_embedding_loss, margin_ranking_loss, multi_margin_loss, multilabel_soft_margin_loss,
    multilabel_margin_loss, soft_margin_loss, triplet_margin_loss,
)  # fmt: skip
from mindcc._tensor.neural.normalization import batch_norm, group_norm, layer_norm, lrn, rms_norm
from mindcc._tensor.neural.pooling import (
    adaptive_avg_pool1d, adaptive_avg_pool2d, adaptive_avg_pool3d, adaptive_max_pool1d, adaptive_max_pool2d,
    adaptive_max_pool3d, avg_pool1d, avg_pool2d, avg_pool3d, lp_pool1d, lp_pool2d, max_pool2d, max_pool3d, max_unpool1d,
    max_unpool2d, max_unpool3d,
)  # fmt: skip
from mindcc._tensor.neural.resizing import interpolate, upsample
