"""Callbacks that only watch."""

import math
import time
from typing import Any

import numpy as np

from mindcc._checkpoint.packing import can_pack
from mindcc._tensor import settings as check
from mindcc._tensor.context import settings
from mindcc._tracing.tracing import trace
from mindcc._training.resumable import State
from mindcc.execution import compile as runtime
from mindcc.execution import machine
from mindcc.ir.errors import Error
from mindcc.train.callback.base import Callback, Metronome, RunContext, loss_of, was_skipped


class DivergedError(Error, ValueError):
    """The loss is no longer a finite number."""


class LossMonitor(Callback):
    """Prints the loss every so many steps, and each validation's metrics. A loss that is not finite is an error.

    A step that loss scaling has skipped may have any loss.
    """

    def __init__(self, per_print_times: int = 1) -> None:
        self.__printing = Metronome(check.whole("per_print_times", per_print_times, 0))

    def on_train_epoch_begin(self, run_context: RunContext) -> None:
        self.__printing.count = run_context.original_args().cur_step_num

    def on_train_step_end(self, run_context: RunContext) -> None:
        args = run_context.original_args()
        loss, place = loss_of(args.net_outputs), f"epoch: {args.cur_epoch_num} step: {args.cur_step_in_epoch}"
        if args.net_outputs is not None and not math.isfinite(loss) and not was_skipped(args.net_outputs):
            raise DivergedError(f"The loss is {loss} at {place}. Lower the learning rate, or check the data.")
        if self.__printing.is_due(args.cur_step_num):
            print(f"{place}, loss is {loss}", flush=True)

    def on_train_epoch_end(self, run_context: RunContext) -> None:
        if metrics := (args := run_context.original_args()).get("metrics"):
            print(f"Eval result: epoch {args.cur_epoch_num}, metrics: {metrics}", flush=True)


class _Timing(Callback):
    """Reports on each epoch, of training or of evaluation. The time of a validation is not part of its epoch's."""

    def __init__(self) -> None:
        self.__spans: dict[str, tuple[float, int, float]] = {}  # start, first step, latest end

    def _mc_report(self, args: Any, seconds: float, steps: int) -> None:
        raise NotImplementedError

    def __start(self, run_context: RunContext) -> None:
        args, now = run_context.original_args(), time.perf_counter()
        self.__spans[args.mode] = now, args.cur_step_num, now

    def _mc_step(self, run_context: RunContext) -> None:
        mode = run_context.original_args().mode
        self.__spans[mode] = *self.__spans[mode][:2], time.perf_counter()

    def __finish(self, run_context: RunContext) -> None:
        args = run_context.original_args()
        start, first_step, end = self.__spans[args.mode]
        if args.cur_step_num > first_step:
            self._mc_report(args, end - start, args.cur_step_num - first_step)

    on_train_epoch_begin = on_eval_epoch_begin = __start
    on_train_step_end = on_eval_step_end = _mc_step
    on_train_epoch_end = on_eval_epoch_end = __finish


class TimeMonitor(_Timing):
    """Prints the time of each epoch and of a step in it. It counts the steps itself, so `data_size` is not needed."""

    def __init__(self, data_size: int | None = None, **others: Any) -> None:
        super().__init__()
        check.refuse_options("TimeMonitor", others)

    def _mc_report(self, args: Any, seconds: float, steps: int) -> None:
        title, total = args.mode.title(), 1000 * seconds
        print(f"{title} epoch time: {total:.3f} ms, per step time: {total / steps:.3f} ms", flush=True)


class FlopsUtilizationCollector(_Timing):
    """Prints each epoch's arithmetic per step and per second, and keeps the latest in `flops` and `utilization`.

    `computility` is the FLOPs per second that count as full use; by default, what the threads are measured to reach.
    The first epoch includes compilation.
    """

    def __init__(
        self, data_size: int | None = None, computility: float | None = None, full_flops: bool = True, **others: Any
    ) -> None:
        super().__init__()
        check.refuse_options("FlopsUtilizationCollector", others)
        self.computility = None if computility is None else check.finite_positive("computility", computility)
        self.full_flops, self.flops, self.utilization = check.flag("full_flops", full_flops), 0, 0.0
        self.__batches: dict[str, Any] = {}
        self.__counts: dict[tuple[object, ...], int] = {}

    def _mc_step(self, run_context: RunContext) -> None:
        super()._mc_step(run_context)
        args = run_context.original_args()
        batch = args[f"{args.mode}_dataset_element"]
        if args.mode not in self.__batches or batch[0].size > self.__batches[args.mode][0].size:
            self.__batches[args.mode] = batch

    on_train_step_end = on_eval_step_end = _mc_step

    def _mc_report(self, args: Any, seconds: float, steps: int) -> None:
        from mindcc.codegen.generate import generate
        from mindcc.execution.peak import peak_flops

        target, threads = machine.resolve_target(settings.target), runtime.local_threads(settings.runtime_num_threads)
        cell, batch = args[f"{args.mode}_network"], self.__batches.pop(args.mode)
        if (key := (cell, *(x.shape for x in batch))) not in self.__counts:
            graph = trace(cell.set_train(args.mode == "train"), batch).graph()
            program = generate(graph, runtime.make_options("step", target, threads))
            self.__counts[key] = sum(step.flops for step in program.steps)
        self.computility = self.computility or peak_flops(target) * threads
        self.flops, rate = self.__counts[key], self.__counts[key] * steps / seconds
        self.utilization = rate / self.computility
        count = f"{self.flops:,} FLOPs per step, " if self.full_flops else ""
        print(f"{args.mode.title()}: {count}{rate / 1e9:.2f} GFLOP/s, utilization {self.utilization:.1%}", flush=True)


class History(Callback):
    """Keeps lists with an item for each epoch: `epoch["epoch"]`, the last loss in `history["net_output"]`, metrics."""

    def __init__(self) -> None:
        self.epoch: dict[str, list[int]] = {"epoch": []}
        self.history: dict[str, list[Any]] = {}

    def get_resume_state(self) -> State:
        """Its lists. A metric's result that no checkpoint can hold is kept as its text."""
        history = {name: [x if can_pack(x) else repr(x) for x in values] for name, values in self.history.items()}
        return {"epoch": {"epoch": list(self.epoch["epoch"])}, "history": history} if history else {}

    def on_train_epoch_end(self, run_context: RunContext) -> None:
        args = run_context.original_args()
        self.epoch["epoch"].append(args.get("cur_epoch_num", 1))
        for name, value in {"net_output": np.float32(loss_of(args.net_outputs)), **args.get("metrics", {})}.items():
            self.history.setdefault(name, []).append(value)

    def on_eval_end(self, run_context: RunContext) -> None:
        if run_context._training is None:
            self.on_train_epoch_end(run_context)
