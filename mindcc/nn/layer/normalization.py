"""Normalisation layers."""

from collections.abc import Sequence
from typing import Any, Literal

from mindcc._parallel import context
from mindcc._tensor import settings
from mindcc._tensor.dtype import DTypeLike, float32
from mindcc._tensor.initializers import Init
from mindcc._tensor.neural import images, normalization
from mindcc._tensor.parameter import weights
from mindcc._tensor.settings import Sizes
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell import Cell
from mindcc.ir.errors import ArgumentError
from mindcc.ir.formulas.checks import check_rank
from mindcc.nn.layer.applied import Applied, Configured, Variant


class _RunningNorm(Variant):
    def __init__(
        self, num_features: int, eps: float, momentum: float, affine: bool, inits: Sequence[Init], dtype: DTypeLike
    ) -> None:
        super().__init__()
        self.num_features, self.affine = settings.whole("num_features", num_features), settings.flag("affine", affine)
        self.eps, self.momentum = settings.number("eps", eps, 0), settings.share("momentum", momentum)
        for name, init in zip(("moving_mean", "moving_variance", "gamma", "beta"), inits, strict=True):
            setattr(self, name, weights(init, (num_features,), dtype, trainable=affine and "moving" not in name))
        self.moving_mean.name, self.moving_variance.name = "mean", "variance"  # until a parent renames them

    def extend_repr(self) -> str:
        return f"num_features={self.num_features}, eps={self.eps}, momentum={self.momentum}"


class _BatchNorm(_RunningNorm):
    """`momentum` is the share of the old statistic. `use_batch_statistics` can override the training flag."""

    _mc_peers: tuple[int, ...] = ()

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float = 0.9,
        affine: bool = True,
        gamma_init: Init = "ones",
        beta_init: Init = "zeros",
        moving_mean_init: Init = "zeros",
        moving_var_init: Init = "ones",
        use_batch_statistics: bool | None = None,
        data_format: Literal["NCHW", "NHWC"] = "NCHW",
        dtype: DTypeLike = float32,
    ) -> None:
        inits = moving_mean_init, moving_var_init, gamma_init, beta_init
        super().__init__(num_features, eps, momentum, affine, inits, dtype)
        self.use_batch_statistics = settings.choice("use_batch_statistics", use_batch_statistics, (None, True, False))
        self.format = settings.choice("data_format", data_format, ("NCHW", "NHWC"))

    def construct(self, x: Tensor) -> Tensor:
        check_input(self, x, *self._mc_ranks)
        training = self.training if self.use_batch_statistics is None else self.use_batch_statistics
        parameters = self.moving_mean, self.moving_variance, self.gamma, self.beta
        axis = -1 if self.format == "NHWC" else 1
        return normalization.running_norm(
            x, *parameters, training, 1 - self.momentum, self.eps, axis, peers=self._mc_peers
        )


class BatchNorm1d(_BatchNorm, ranks=(2, 3)):
    """`BatchNorm2d` for [batch, channels] or [batch, channels, width]."""


class BatchNorm2d(_BatchNorm, ranks=(4,)):
    """Normalises each channel: in training by the batch's statistics, and otherwise by their running means.

    Unlike in PyTorch, `momentum` is the share of the old statistic. `use_batch_statistics` overrides the training flag.
    """


class SyncBatchNorm(_BatchNorm, ranks=(2, 3, 4, 5)):
    """A batch norm over the batches of all ranks, or of this rank's list in `process_groups`."""

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float = 0.9,
        affine: bool = True,
        gamma_init: Init = "ones",
        beta_init: Init = "zeros",
        moving_mean_init: Init = "zeros",
        moving_var_init: Init = "ones",
        use_batch_statistics: bool | None = None,
        process_groups: Sequence[Sequence[int]] | None = None,
        dtype: DTypeLike = float32,
    ) -> None:
        inits = gamma_init, beta_init, moving_mean_init, moving_var_init
        super().__init__(num_features, eps, momentum, affine, *inits, use_batch_statistics, dtype=dtype)
        own = [ranks for ranks in process_groups or [context.everyone()] if context.rank() in ranks]
        if len(own) != 1:
            raise ArgumentError(f"Rank {context.rank()} must be in just one of the process_groups {process_groups}.")
        self._mc_peers = tuple(own[0])


class BatchNorm3d(Cell):
    """`BatchNorm2d` for five axes. Its parameters are those of its child `bn2d`, as in MindSpore's checkpoints."""

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float = 0.9,
        affine: bool = True,
        gamma_init: Init = "ones",
        beta_init: Init = "zeros",
        moving_mean_init: Init = "zeros",
        moving_var_init: Init = "ones",
        use_batch_statistics: bool | None = None,
        dtype: DTypeLike = float32,
    ) -> None:
        super().__init__()
        inits = gamma_init, beta_init, moving_mean_init, moving_var_init
        self.bn2d = BatchNorm2d(num_features, eps, momentum, affine, *inits, use_batch_statistics, dtype=dtype)

    def construct(self, x: Tensor) -> Tensor:
        check_input(self, x, 5)
        return images.unflatten(self.bn2d(images.flatten(x, 2, 3)), 2, x.shape[2:4])


class _InstanceNorm(_RunningNorm):
    """It always normalises each image by its own statistics. In training it also tracks their means."""

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float = 0.1,
        affine: bool = True,
        gamma_init: Init = "ones",
        beta_init: Init = "zeros",
        dtype: DTypeLike = float32,
    ) -> None:
        super().__init__(num_features, eps, momentum, affine, ("zeros", "ones", gamma_init, beta_init), dtype)

    def construct(self, x: Tensor) -> Tensor:
        check_input(self, x, *self._mc_ranks)
        mean, variance = (self.moving_mean, self.moving_variance) if self.training else (None, None)
        return normalization.running_norm(
            x, mean, variance, self.gamma, self.beta, True, self.momentum, self.eps, per_instance=True
        )


class InstanceNorm1d(_InstanceNorm, ranks=(3,)):
    """`InstanceNorm2d` for [batch, channels, width]."""


class InstanceNorm2d(_InstanceNorm, ranks=(4,)):
    """Normalises each channel of each image by its own statistics, in evaluation too. Training tracks their means."""


class InstanceNorm3d(_InstanceNorm, ranks=(5,)):
    """`InstanceNorm2d` for [batch, channels, depth, height, width]."""


class LayerNorm(Cell):
    """Normalises over the axes from `begin_norm_axis` on, then scales by `gamma` and shifts by `beta`.

    The axes do not follow from `normalized_shape`: for more than one, set both `begin_` arguments.
    """

    def __init__(
        self,
        normalized_shape: Sequence[int],
        begin_norm_axis: int = -1,
        begin_params_axis: int = -1,
        gamma_init: Init = "ones",
        beta_init: Init = "zeros",
        epsilon: float = 1e-7,
        dtype: DTypeLike = float32,
    ) -> None:
        super().__init__()
        if not isinstance(normalized_shape, tuple | list):
            raise ArgumentError(f"`normalized_shape` must be a tuple or a list, such as ({normalized_shape},).")
        self.normalized_shape, self.epsilon = normalized_shape, settings.number("epsilon", epsilon, 0)
        self.begin_norm_axis, self.begin_params_axis = begin_norm_axis, begin_params_axis
        self.gamma, self.beta = (weights(init, normalized_shape, dtype) for init in (gamma_init, beta_init))

    def construct(self, input_x: Tensor) -> Tensor:
        axes = self.begin_norm_axis, self.begin_params_axis
        return normalization.layer_norm_from(input_x, self.gamma, self.beta, *axes, self.epsilon)

    def layer_norm(self, x: Tensor, gamma: Tensor, beta: Tensor) -> tuple[Tensor, ...]:
        """The result, the mean and the variance. Subclasses written for MindSpore call this."""
        result = normalization.layer_norm_from(
            x, gamma, beta, self.begin_norm_axis, self.begin_params_axis, self.epsilon
        )
        return result, *normalization.moments_from(x, self.begin_norm_axis)

    def extend_repr(self) -> str:
        return f"normalized_shape={self.normalized_shape}, epsilon={self.epsilon}"


class GroupNorm(Cell):
    """Normalises each of `num_groups` runs of channels in each image, then scales and shifts each channel."""

    def __init__(
        self,
        num_groups: int,
        num_channels: int,
        eps: float = 1e-5,
        affine: bool = True,
        gamma_init: Init = "ones",
        beta_init: Init = "zeros",
        dtype: DTypeLike = float32,
    ) -> None:
        super().__init__()
        self.num_groups = settings.whole("num_groups", num_groups)
        self.num_channels = settings.whole("num_channels", num_channels)
        settings.divisible("num_channels", num_channels, "num_groups", num_groups)
        self.eps, self.affine = settings.number("eps", eps, 0), settings.flag("affine", affine)
        self.gamma, self.beta = (weights(x, (num_channels,), dtype, trainable=affine) for x in (gamma_init, beta_init))

    def construct(self, x: Tensor) -> Tensor:
        return normalization.group_norm(x, self.num_groups, self.gamma, self.beta, self.eps)

    def extend_repr(self) -> str:
        return f"num_groups={self.num_groups}, num_channels={self.num_channels}"


class LRN(Applied, function=normalization.lrn):
    """`x / (bias + alpha * s) ** beta`, where `s` sums the squares of the channels within `depth_radius`."""

    def __init__(
        self,
        depth_radius: int = 5,
        bias: float = 1.0,
        alpha: float = 1.0,
        beta: float = 0.5,
        norm_region: str = "ACROSS_CHANNELS",
    ) -> None:
        super().__init__(depth_radius=depth_radius, bias=bias, alpha=alpha, beta=beta, norm_region=norm_region)


class ClipByNorm(Configured, function=normalization.clip_by_norm):
    """Scales a tensor down where its Euclidean norm over `axis`, by default all axes, exceeds `clip_norm`."""

    def __init__(self, axis: Sizes | None = None) -> None:
        super().__init__(axis=None if axis == () else axis)

    def construct(self, x: Tensor, clip_norm: Tensor | float) -> Tensor:
        return self._mc_apply(x, clip_norm)


def check_input(cell: Cell, x: Any, *ranks: int) -> None:
    subject = f"The input of {type(cell).__name__}"
    check_rank(subject, (x if isinstance(x, Tensor) else Tensor(x))._value, *ranks)
