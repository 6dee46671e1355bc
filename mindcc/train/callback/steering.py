"""Callbacks that change the learning rate, or end the training."""

import logging
import math
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from mindcc._parallel import agreement, placement
from mindcc._tensor import settings as check
from mindcc._tensor.parameter import Parameter
from mindcc._tensor.tensor import Tensor
from mindcc._training.resumable import State
from mindcc.ir.errors import ArgumentError
from mindcc.nn.metrics import MAE, MSE, Loss, Perplexity
from mindcc.train.callback.base import Callback, RunContext, loss_of

_BETTER_WHEN_LOWER = re.compile(
    r"loss|error|perplexity|entropy|distance|(?<![a-z])(err|mae|mape|r?mse|nll|ppl|cer|wer)(?![a-z])", re.IGNORECASE
)

_log = logging.getLogger("mindcc")


class LearningRateScheduler(Callback):
    """After each step, the rate becomes `learning_rate_function(rate, cur_step_num)`.

    In a run that resumes, the steps before it count too.
    """

    __step = __earlier_steps = 0

    def __init__(self, learning_rate_function: Callable[[float, int], float]) -> None:
        self.learning_rate_function = check.function("learning_rate_function", learning_rate_function)

    def get_resume_state(self) -> State:
        return {"step": self.__step}

    def set_resume_state(self, state: Mapping[str, Any]) -> None:
        self.__step = self.__earlier_steps = state["step"]

    def on_train_begin(self, run_context: RunContext) -> None:
        self.__step = self.__earlier_steps = 0

    def on_train_step_end(self, run_context: RunContext) -> None:
        args = run_context.original_args()
        self.__step = args.cur_step_num + (self.__earlier_steps and self.__earlier_steps - args.initial_step)
        for rate in _rates(self, run_context):
            new = self.learning_rate_function(float(rate), self.__step)
            rate.set_data(check.finite("The new learning rate", new))


class _Watching(Callback):
    """Follows the best value of `monitor`: a metric, "eval_loss", or "loss" for the epoch's last training loss."""

    _mc_writes_parameters = True  # so all ranks must have it, and judge by the mean of their values

    def __init__(self, monitor: str, patience: int, verbose: bool, mode: str, min_delta: float) -> None:
        self.monitor, self.patience = check.instance("monitor", monitor, str), check.whole("patience", patience, 0)
        self.verbose = check.flag("verbose", verbose)
        self.min_delta = abs(check.finite("min_delta", min_delta, -math.inf))
        is_lower = check.choice("mode", mode, ("auto", "min", "max")) == "min"
        self.__is_automatic = mode == "auto"
        self.__sign = -1 if is_lower or (self.__is_automatic and _BETTER_WHEN_LOWER.search(monitor)) else 1
        self.best, self.wait = -self.__sign * math.inf, 0

    def get_resume_state(self) -> State:
        return {"best": self.best, "wait": self.wait}

    def _mc_judge(self, value: float, run_context: RunContext) -> None:
        raise NotImplementedError

    def _mc_beats(self, value: float, other: float) -> bool:
        return self.__sign * value - self.min_delta > self.__sign * other

    def _mc_say(self, run_context: RunContext, news: str) -> None:
        if self.verbose:
            print(f"Epoch {run_context.original_args().cur_epoch_num}: {news}", flush=True)

    def on_train_begin(self, run_context: RunContext) -> None:
        metric = run_context.original_args().get("metric_fns", {}).get(self.monitor)
        if self.__is_automatic and isinstance(metric, Loss | MAE | MSE | Perplexity):
            self.__sign = -1
        self.best, self.wait = -self.__sign * math.inf, 0
        if self.monitor != "loss" and run_context.original_args().valid_dataset is None:
            _log.warning("%s needs Model.fit with a valid_dataset to see %r.", type(self).__name__, self.monitor)

    def on_train_epoch_end(self, run_context: RunContext) -> None:
        args = run_context.original_args()
        known = {"loss": loss_of(args.net_outputs)} | args.get("eval_results", {})
        value = float(np.mean(known[self.monitor])) if self.monitor in known else None
        if self._mc_writes_parameters:
            value = agreement.mean("monitored value", value)
        if value is not None:
            self._mc_judge(value, run_context)
        elif "eval_results" in args:
            raise ArgumentError(f"There is no {self.monitor!r} to monitor. Choose among {', '.join(known)}.")


class EarlyStopping(_Watching):
    """Stops once `patience` epochs in a row, or one for 0, have not improved by `min_delta` or beaten `baseline`.

    `monitor` is a metric, "eval_loss" or "loss". With `mode="auto"`, lower is better for `Loss`, `MAE`, `MSE` and
    `Perplexity`, and for a name with a word such as "loss", "error" or "rmse". With `restore_best_weights`, stopping
    goes back to the best epoch.
    """

    def __init__(
        self,
        monitor: str = "eval_loss",
        min_delta: float = 0,
        patience: int = 0,
        verbose: bool = False,
        mode: str = "auto",
        baseline: float | None = None,
        restore_best_weights: bool = False,
    ) -> None:
        super().__init__(monitor, patience, verbose, mode, min_delta)
        self.baseline = None if baseline is None else check.finite("baseline", baseline, -math.inf)
        self.restore_best_weights = check.flag("restore_best_weights", restore_best_weights)
        self.stopped_epoch, self._mc_writes_parameters = 0, self.restore_best_weights
        self.__best_weights: dict[str, Tensor] = {}  # whole, so that they serve any rank

    def get_resume_state(self) -> State:
        return super().get_resume_state() | {"stopped_epoch": self.stopped_epoch, "weights": self.__best_weights}

    def set_resume_state(self, state: Mapping[str, Any]) -> None:
        super().set_resume_state({name: x for name, x in state.items() if name not in ("stopped_epoch", "weights")})
        self.__best_weights = state["weights"] if self.restore_best_weights else {}
        if state["stopped_epoch"] and self.wait >= self.patience:
            _log.warning("The run has stopped early in epoch %d. Raise the patience to go on.", state["stopped_epoch"])
            self.__stop(state["stopped_epoch"], self.__run)

    def on_train_begin(self, run_context: RunContext) -> None:
        super().on_train_begin(run_context)
        self.stopped_epoch, self.__best_weights, self.__run = 0, {}, run_context

    def _mc_judge(self, value: float, run_context: RunContext) -> None:
        args = run_context.original_args()
        self.wait += 1
        if self._mc_beats(value, self.best):
            self.best = value
            if self.restore_best_weights:
                self.__best_weights = {name: Tensor._of(x._value) for name, x in placement.integrated(_weights(args))}
            if self.baseline is None or self._mc_beats(value, self.baseline):
                self.wait = 0
        if self.wait >= max(self.patience, 1):
            self.__stop(args.cur_epoch_num, run_context)

    def __stop(self, epoch: int, run_context: RunContext) -> None:
        self.stopped_epoch = epoch
        run_context.request_stop()
        self._mc_say(run_context, f"stopping early; the best {self.monitor} was {self.best:g}.")
        for name, parameter in _weights(run_context.original_args()):
            if name in self.__best_weights:
                parameter.set_data(Tensor._of(placement.own_part(parameter, self.__best_weights[name]._value)))


class ReduceLROnPlateau(_Watching):
    """Multiplies the rate by `factor` after `patience` epochs without improvement, then rests for `cooldown`."""

    def __init__(
        self,
        monitor: str = "eval_loss",
        factor: float = 0.1,
        patience: int = 10,
        verbose: bool = False,
        mode: str = "auto",
        min_delta: float = 1e-4,
        cooldown: int = 0,
        min_lr: float = 0,
    ) -> None:
        super().__init__(monitor, patience, verbose, mode, min_delta)
        self.factor, self.min_lr = check.fraction("factor", factor), check.finite("min_lr", min_lr)
        self.cooldown, self.cooldown_counter = check.whole("cooldown", cooldown, 0), 0

    def on_train_begin(self, run_context: RunContext) -> None:
        super().on_train_begin(run_context)
        _rates(self, run_context)
        self.cooldown_counter = 0

    def get_resume_state(self) -> State:
        return super().get_resume_state() | {"cooldown_counter": self.cooldown_counter}

    def _mc_judge(self, value: float, run_context: RunContext) -> None:
        if self.cooldown_counter:
            self.cooldown_counter, self.wait = self.cooldown_counter - 1, 0
        if self._mc_beats(value, self.best):
            self.best, self.wait = value, 0
        elif not self.cooldown_counter:
            self.wait += 1
            if self.wait >= self.patience:
                for rate in _rates(self, run_context):
                    if float(rate) > np.float32(self.min_lr):
                        rate.set_data(max(float(rate) * self.factor, self.min_lr))
                        self._mc_say(run_context, f"the learning rate is now {float(rate):g}.")
                self.cooldown_counter, self.wait = self.cooldown, 0


def _weights(args: Any) -> placement.Named:
    """Their names need not differ, so each has its number too."""
    return [(f"{at} {x.name}", x) for at, x in enumerate(args.train_network.get_parameters())]


def needed_on_all_ranks(callbacks: Sequence[object]) -> list[str]:
    return [f"a {type(x).__name__}" for x in callbacks if isinstance(x, _Watching) and x._mc_writes_parameters]


def _rates(callback: Callback, run_context: RunContext) -> list[Parameter]:
    """One for each group of parameters that has its own."""
    optimizer = run_context.original_args().optimizer
    groups = getattr(optimizer, "param_groups", None)
    rates: list[Any] = [x["lr"] for x in groups] if groups else check.as_list(getattr(optimizer, "learning_rate", None))
    if not rates or not all(isinstance(rate, Parameter) for rate in rates):
        name = type(callback).__name__
        raise ArgumentError(f"{name} needs an optimizer whose learning rate is a number, not a list or a schedule.")
    return list(dict.fromkeys(rates))
