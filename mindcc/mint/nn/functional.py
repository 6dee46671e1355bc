"""The functions behind the layers, with PyTorch's arguments and defaults."""

from mindcc._absent import offered, refuse_absent
from mindcc._tensor.functions import tanh
from mindcc._tensor.neural import (
    adaptive_avg_pool1d, adaptive_avg_pool2d, adaptive_avg_pool3d, adaptive_max_pool1d, adaptive_max_pool2d,
    conv_transpose2d, cosine_embedding_loss, cross_entropy, embedding, fold, gelu, grid_sample, group_norm, hardshrink,
    hardsigmoid, hardswish, layer_norm, logsigmoid, max_unpool2d, mish, pixel_shuffle, prelu, relu, selu, sigmoid,
    soft_margin_loss, softplus, softshrink, unfold,
)  # fmt: skip
from mindcc._tensor.neural.attention import scaled_dot_product_attention
from mindcc._tensor.neural.normalization import normalize
from mindcc.mint.nn.functions import (
    avg_pool1d, avg_pool2d, avg_pool3d, batch_norm, binary_cross_entropy, binary_cross_entropy_with_logits, conv1d,
    conv2d, conv3d, dropout, dropout2d, elu, flatten, glu, hardtanh, interpolate, kl_div, l1_loss, leaky_relu, linear,
    log_softmax, max_pool2d, mse_loss, nll_loss, one_hot, pad, relu6, silu, smooth_l1_loss, softmax, threshold,
    upsample,
)  # fmt: skip

__all__ = offered(globals())
refuse_absent(__name__)
