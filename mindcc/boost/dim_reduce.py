"""dim_reduce: BFGS within the span of the weights' earlier principal components, and momentum outside it."""

from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np

from mindcc._checkpoint import files
from mindcc._checkpoint.entries import MismatchError
from mindcc._parallel import context, reducing
from mindcc._serialization.loading import keys_for
from mindcc._tensor import scope, trees
from mindcc._tensor.exchanging import among
from mindcc._tensor.parameter import Parameter
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell import Cell
from mindcc._training.rules import gradient_values
from mindcc._training.updates import read, scalar, variable, write
from mindcc.boost.regrouping import OptimizerWrapper
from mindcc.ir import dtypes, ops
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import ArgumentError, SettingError, UnsupportedError
from mindcc.ir.formulas.arithmetic import scaled
from mindcc.ir.formulas.exchanges import joined, parted
from mindcc.ir.value import Value

_LEAST_CURVATURE = 1e-20


class DimReduced(OptimizerWrapper):
    def __init__(self, optimizer: Cell, settings: SimpleNamespace) -> None:
        super().__init__(optimizer)
        if context.stages() > 1 or context.setting("enable_parallel_optimizer"):
            raise UnsupportedError("dim_reduce works with neither pipeline_stages nor enable_parallel_optimizer.")
        self.__settings, self.__basis = settings, Tensor(_components(self.parameters, settings), dtypes.float32)
        count, width = self.__basis.shape
        self._mc_inverse_hessian = variable("dim_reduce.bk", np.eye(count))
        self._mc_slope, self._mc_move = (
            variable(f"dim_reduce.{name}", np.zeros((count, 1))) for name in ("gk_last", "sk")
        )
        self._mc_momentum = variable("dim_reduce.grad_res_momentum", np.zeros((width, 1)))

    def construct(
        self, gradients: Sequence[Tensor], loss: Any = None, evaluate: Callable[[], Any] | None = None, sens: Any = 1.0
    ) -> None:
        """`evaluate` gives the loss of this batch again, for the weights as they are by then.

        The gradients are those of `sens` times the loss, and the optimizer gets its own on the same scale.
        """
        if evaluate is None:
            raise ArgumentError("dim_reduce tries each step out, so it needs a BoostTrainOneStepCell around it.")
        settings, basis = self.__settings, self.__basis._value
        scale = scalar("Under dim_reduce, `sens`", sens)
        parts = [ops.cast(x, dtypes.float32) for x in gradient_values(gradients, self.parameters)]
        gradient = scaled(ops.reshape(joined(parts), self._mc_momentum.shape), 1 / scale)
        slope = basis @ gradient
        inverse_hessian = self.__updated_hessian(slope - read(self._mc_slope))
        direction = -(inverse_hessian @ slope)
        spread, descent = ops.swap_axes(basis, 0, 1) @ direction, ops.sum(slope * direction) * settings.sigma

        def as_gradients(column: Value) -> tuple[Tensor, ...]:
            return tuple(map(Tensor._of, parted(ops.reshape(scaled(column, scale), (column.size,)), parts)))

        rate, present = ops.scalar(0, dtypes.float32), _over_ranks(loss)
        for trial in (settings.rho, 1.0):
            with scope.Scope():  # whose writes are dropped
                self.optimizer(as_gradients(spread * -trial))
                tried = Tensor._of(_own_loss(evaluate()))
            rate = ops.where(_over_ranks(tried) < present + descent * trial, trial, rate)
        for state, new in (
            (self._mc_inverse_hessian, inverse_hessian),
            (self._mc_slope, slope),
            (self._mc_move, direction * rate),
        ):
            write(state, ops.where(rate > 0, new, read(state)))
        residue = gradient - ops.swap_axes(basis, 0, 1) @ slope
        momentum = write(self._mc_momentum, read(self._mc_momentum) * settings.gamma + residue)
        self.optimizer(as_gradients(momentum * settings.alpha - spread * rate))

    def __updated_hessian(self, change: Value) -> Value:
        old, move = read(self._mc_inverse_hessian), read(self._mc_move)
        curvature, across = ops.sum(change * move), ops.swap_axes(move, 0, 1)
        factor = ops.constant(np.eye(self._mc_move.shape[0]), dtypes.float32) - change * across / curvature
        new = ops.swap_axes(factor, 0, 1) @ old @ factor + move * across / curvature
        return ops.where(curvature > _LEAST_CURVATURE, new, old)


def _own_loss(outputs: Any) -> Value:
    return ops.sum(ops.cast(trees.leaves(outputs)[0]._value, dtypes.float32))


def _over_ranks(outputs: Any) -> Value:
    """The loss whose gradient the reducer has given."""
    with among(context.everyone(), "loss") as group:
        return group.all_reduce(_own_loss(outputs)) * reducing.share(context.everyone())


def _components(weights: Sequence[Parameter], settings: SimpleNamespace) -> Array:
    shape = (settings.n_components, sum(weight.size for weight in weights))
    if settings.pca_mat_path and (path := files.as_path(settings.pca_mat_path)).is_file():
        try:
            found = np.asarray(np.load(path), np.float32)
        except (OSError, ValueError, EOFError, TypeError):
            raise SettingError(
                f"`dim_reduce.pca_mat_path` names {str(path)!r}, which is no .npy file of numbers."
            ) from None
        if found.shape != shape:
            raise SettingError(
                f"{str(path)!r} has the shape {found.shape}, but n_components and the weights need {shape}."
            )
        return found
    if not settings.weight_load_dir:
        raise SettingError(
            "dim_reduce needs `pca_mat_path` to name a .npy file, or `weight_load_dir` with checkpoints."
        )
    paths = sorted(files.as_path(settings.weight_load_dir).glob("*.ckpt"))
    if len(paths) <= shape[0] or shape[0] > shape[1]:
        raise SettingError(
            f"{shape[0]} components need at least as many weights, and more checkpoints, but "
            f"`dim_reduce.weight_load_dir` has {len(paths)}. Lower `n_components`."
        )
    rows = np.stack([_flat_weights(path, weights) for path in paths]).astype(np.float64)
    return np.asarray(np.linalg.svd(rows - rows.mean(0), full_matrices=False)[2][: shape[0]])


def _flat_weights(path: Any, weights: Sequence[Parameter]) -> Array:
    entries = files.read(path)
    saved = {name: entries[key] for name, key in keys_for({x.name: x for x in weights}, entries, True).items()}
    if misfits := [x.name for x in weights if getattr(saved.get(x.name), "shape", None) != x.shape]:
        raise MismatchError(f"{str(path)!r} has no {misfits[0]!r} of the right shape. Is it of another network?")
    return np.concatenate([np.ravel(saved[weight.name]) for weight in weights])
