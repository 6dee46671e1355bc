"""THOR: momentum on gradients that are first multiplied by the inverses of two factors of each layer's curvature.

The factors are Martens and Grosse's: A, the mean of `a @ a.T` over a layer's inputs or patches, and G, that over the
gradients of its outputs for single samples. They are measured and inverted only every so many steps.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, ClassVar, cast

import numpy as np

from mindcc._tensor import functions as F
from mindcc._tensor import settings as check
from mindcc._tensor.neural import linear
from mindcc._tensor.parameter import Parameter
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell import Cell
from mindcc._tracing.custom_gradients import InsertGradientOf
from mindcc._training.updates import read, scalar, variable, write
from mindcc.ir import dtypes, ops
from mindcc.ir.formulas import matrices
from mindcc.ir.ops.markers import stop_gradient
from mindcc.ir.value import Value, next_serial
from mindcc.nn.layer.convolution import Conv2d
from mindcc.nn.layer.dense import Dense
from mindcc.nn.optim import groups
from mindcc.nn.optim.groups import Rate
from mindcc.nn.optim.optimizers import Momentum


class _Measured(Cell):
    """Where `is_due`, a step of training leaves the sums of outer products in `matrix_a` and `matrix_g`."""

    _mc_axis: ClassVar[int]  # of the channels
    weight: Parameter

    def _mc_begin(self) -> None:
        stem, sizes = (
            self.weight.name.removesuffix("weight"),
            (self.weight.size // self.weight.shape[0], self.weight.shape[0]),
        )
        for name, size in zip(("matrix_a", "matrix_g"), sizes, strict=True):
            setattr(self, name, variable(stem + name, np.eye(size)))
            setattr(self, f"{name}_inv", variable(f"{stem}{name}_inv", np.eye(size)))
        self.is_due = variable(f"{stem}is_due", True, dtypes.bool_)

    def _mc_measure(self, rows: Callable[[], Value], y: Tensor) -> Tensor:
        def covariance(x: Value, divides: bool) -> Value:
            x = ops.reshape(ops.cast(stop_gradient(x), dtypes.float32), (-1, x.shape[-1]))
            return ops.swap_axes(x, 0, 1) @ x / ops.scalar(x.shape[0] if divides else 1, x.dtype)

        def on_gradient(gradient: Tensor) -> Tensor:
            _renew(
                self.is_due, self.matrix_g, lambda: covariance(ops.move_axis(gradient._value, self._mc_axis, -1), False)
            )
            return gradient

        if not self.training:
            return y
        _renew(self.is_due, self.matrix_a, lambda: covariance(rows(), True))
        return cast(Tensor, InsertGradientOf(on_gradient)(y))


class DenseThor(_Measured, Dense):
    """What `ConvertNetUtils` makes of a `Dense`."""

    _mc_axis = -1

    def construct(self, x: Tensor) -> Tensor:
        y = self._mc_measure(lambda: x._value, linear.project(x, self.weight))
        y = y if self.bias is None else linear.add_bias(y, self.bias, -1)
        return y if self.activation is None else self.activation(y)


class Conv2dThor(_Measured, Conv2d):
    """What `ConvertNetUtils` makes of a `Conv2d` of one group."""

    _mc_axis = 1

    def _mc_product(self, x: Tensor, weight: Tensor) -> Tensor:
        def patches() -> Value:
            """A convolution with the identity gathers them, whatever the padding."""
            depth = weight.size // weight.shape[0]
            identity = F.eye(depth, depth, x.dtype).reshape(depth, *weight.shape[1:])
            return ops.channels_last(Conv2d._mc_product(self, x, identity)._value)

        return self._mc_measure(patches, super()._mc_product(x, weight))


def convert(net: Cell) -> list[_Measured]:
    """Turns layers into their measuring kinds, in place, and returns all such."""
    for _, cell in list(net.cells_and_names()):
        is_plain = type(cell) is Dense or (type(cell) is Conv2d and (cell.group, cell.data_format) == (1, "NCHW"))
        if is_plain and cell.weight.requires_grad:
            object.__setattr__(cell, "__class__", DenseThor if type(cell) is Dense else Conv2dThor)
            cell._mc_begin()
    return [cell for _, cell in net.cells_and_names() if isinstance(cell, _Measured)]


class _Thor(Momentum):
    def __init__(self, net: Cell, damping: Rate, schedule: tuple[int, int, bool], *options: Any) -> None:
        super().__init__(*options)
        self._mc_layers = {layer.weight: layer for layer in convert(net)}
        self.damping = groups.as_rate(damping, "damping")
        self.batch_size, self.frequency, self.enable_clip_grad = schedule

    def construct(self, gradients: Sequence[Tensor]) -> None:
        damping = self.damping(self.global_step) if isinstance(self.damping, Cell) else self.damping
        shift, scale = ops.sqrt(scalar("damping", damping)), self.batch_size / self.loss_scale**2
        directions = []
        for weight, gradient in zip(self.parameters, gradients, strict=True):
            if layer := self._mc_layers.get(weight):
                _renew(layer.is_due, layer.matrix_a_inv, partial(_inverted, layer.matrix_a, 1, shift))
                _renew(layer.is_due, layer.matrix_g_inv, partial(_inverted, layer.matrix_g, scale, shift))
                flat = ops.reshape(read(gradient), (weight.shape[0], -1))
                gradient = Tensor._of(
                    ops.reshape(read(layer.matrix_g_inv) @ flat @ read(layer.matrix_a_inv), weight.shape)
                )
            directions.append(gradient)
        clipped: Any = F.clip_by_global_norm(directions, self.loss_scale) if self.enable_clip_grad else directions
        super().construct(clipped)
        for layer in self._mc_layers.values():
            write(layer.is_due, ops.equal(ops.fmod(read(self.global_step), self.frequency), 0))


def thor(
    net: Cell,
    learning_rate: Rate,
    damping: Rate,
    momentum: float,
    weight_decay: float = 0.0,
    loss_scale: float = 1.0,
    batch_size: int = 32,
    use_nesterov: bool = False,
    decay_filter: Callable[[Parameter], bool] = lambda _: True,
    split_indices: Sequence[int] | None = None,
    enable_clip_grad: bool = False,
    frequency: int = 100,
) -> Momentum:
    """A second-order optimizer for `net`, whose dense layers and plain convolutions it converts to measure curvature.

    The loss must be a mean over `batch_size` samples, times `loss_scale`. The root of `damping` is added to the
    diagonal of both factors, which are renewed every `frequency` steps. Other parameters get plain momentum.
    `split_indices` changes nothing: each rank inverts its own factors.
    """
    weights = check.instance("net", net, Cell).trainable_params()
    parts = [{"params": [x], "weight_decay": weight_decay if decay_filter(x) else 0.0} for x in weights]
    schedule = check.whole("batch_size", batch_size), check.whole("frequency", frequency), enable_clip_grad
    return _Thor(net, damping, schedule, parts, learning_rate, momentum, 0.0, loss_scale, use_nesterov)


def _renew(is_due: Parameter, target: Parameter, compute: Callable[[], Value]) -> None:
    condition, old = is_due._operand(), target._operand()
    since = next_serial()
    write(target, ops.trace_cond(condition, [compute()], [old], since)[0])


def _inverted(matrix: Parameter, scale: float, shift: Value) -> Value:
    places = ops.iota(length=matrix.shape[0])
    return matrices.inverse(read(matrix) * scale + ops.where(ops.equal(ops.expand_dims(places, 1), places), shift, 0))
