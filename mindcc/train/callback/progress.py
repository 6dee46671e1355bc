"""The progress bar of `Model`, shown only on a terminal."""

import math
import sys
import threading
import time
from typing import Any

from mindcc.train.callback.base import Callback, RunContext, loss_of

_SECONDS_BETWEEN_DRAWINGS = 0.1


def progress_bars() -> list[Callback]:
    is_seen = sys.stderr and sys.stderr.isatty() and threading.current_thread() is threading.main_thread()
    return [_ProgressBar()] if is_seen else []


class _ProgressBar(Callback):
    """It appears after the first step, so as to leave the terminal to the bar of the compiler until then."""

    def __init__(self) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

        self.__bar = Progress(
            *("{task.description}", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(), "{task.fields[loss]}"),
            console=Console(stderr=True),
            auto_refresh=False,
            transient=True,
            redirect_stdout=bool(sys.stdout and sys.stdout.isatty()),
        )
        self.__task, self.__drawn = self.__bar.add_task("", loss=""), -math.inf

    def __exit__(self, *error: Any) -> None:
        self.__bar.stop()

    def on_train_epoch_begin(self, run_context: RunContext) -> None:
        args = run_context.original_args()
        title = f"Epoch {args.cur_epoch_num}" if args.mode == "train" else "Evaluating"
        self.__bar.remove_task(self.__task)
        self.__task = self.__bar.add_task(title, total=args.batch_num, loss="")

    def on_train_step_end(self, run_context: RunContext) -> None:
        if (now := time.monotonic()) - self.__drawn < _SECONDS_BETWEEN_DRAWINGS:
            return
        args, self.__drawn = run_context.original_args(), now
        is_training = args.mode == "train"
        loss = f"loss {loss_of(args.net_outputs):.4f}" if is_training else ""
        self.__bar.update(
            self.__task, completed=args.cur_step_in_epoch if is_training else args.cur_step_num, loss=loss
        )
        self.__bar.start()
        self.__bar.refresh()

    on_eval_epoch_begin, on_eval_step_end = on_train_epoch_begin, on_train_step_end
