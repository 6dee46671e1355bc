"""Callbacks that let a training go on after it was killed, or asked to end."""

import shutil
import signal
import threading
from typing import Any, Self

import numpy as np

from mindcc.ir.errors import ArgumentError
from mindcc.train import _settings as check
from mindcc.train._arguments import refuse_options
from mindcc.train._callbacks.base import Callback, Metronome, Position, RunContext
from mindcc.train._callbacks.checkpointing import file_stem
from mindcc.train._checkpoint import files
from mindcc.train._checkpoint.entries import MismatchError
from mindcc.train._checkpoint.loading import load_checkpoint, load_param_into_net
from mindcc.train._checkpoint.saving import save_checkpoint, snapshot
from mindcc.train._parallel import agreement, context

_POSITION = "training_position"


class BackupAndRestore(Callback):
    """Keeps one checkpoint in `backup_dir`, after each "epoch" or every `save_freq` steps, and starts from it.

    The same script, run again, goes on with the very batch that followed. List it after callbacks that change the rate.
    Several ranks share one file, so that it is whole and of one step whenever any of them dies.
    """

    def __init__(
        self, backup_dir: files.PathLike, save_freq: int | str = "epoch", delete_checkpoint: bool = True
    ) -> None:
        self._path = files.as_path(backup_dir) / "backup.ckpt"
        self._saving = Metronome(0 if save_freq == "epoch" else check.whole('save_freq, unless "epoch",', save_freq))
        self.delete_checkpoint, self._is_owed = check.flag("delete_checkpoint", delete_checkpoint), False

    def on_train_begin(self, run_context: RunContext) -> None:
        self._is_writer = agreement.is_writer(self._path)
        for draft in self._path.parent.glob(f".mindcc-*/{self._path.name}"):  # of a save that was killed
            shutil.rmtree(draft.parent, ignore_errors=True)
        if self._path.exists():
            self._restore(run_context.original_args(), _position(run_context))
        self._saving.count = _position(run_context).steps

    def on_train_step_end(self, run_context: RunContext) -> None:
        position = _position(run_context)
        self._is_owed = self._saving.is_due(position.steps)
        if self._is_owed and position.steps_in_epoch != position.epoch_length:  # or else, once the epoch has ended
            self._save(run_context)

    def on_train_epoch_end(self, run_context: RunContext) -> None:
        if self._is_owed or not self._saving.period:
            self._save(run_context)

    def on_train_end(self, run_context: RunContext) -> None:
        if run_context._is_interrupted:
            self._save(run_context)
        elif self.delete_checkpoint and self._is_writer:
            self._path.unlink(missing_ok=True)

    def _save(self, run_context: RunContext) -> None:
        at, self._is_owed = _position(run_context), False
        numbers = np.array([at.epochs, at.steps_in_epoch, at.steps, at.feed.seed, at.feed.passes, at.feed.taken], "u8")
        entries = agreement.of_all_ranks(snapshot(run_context.original_args().train_network, {_POSITION: numbers}))
        if self._is_writer:
            files.in_turn(lambda: files.write(self._path, entries, with_crc=True), in_background=False)

    def _restore(self, args: Any, position: Position) -> None:
        saved: dict[str, Any] = agreement.of_this_rank(load_checkpoint(self._path, crc_check=True))
        if lacking := {_POSITION, *args.train_network.parameters_dict()} - saved.keys():
            problem = f"{str(self._path)!r} is the backup of another training: it lacks {min(lacking)!r}."
            raise MismatchError(f"{problem} Delete it, or choose another backup_dir.")
        load_param_into_net(args.train_network, saved, strict_load=True)
        position.epochs, position.steps_in_epoch, position.steps, *place = saved[_POSITION].tolist()
        position.feed.move_to(*place)
        args.epoch_num += args.cur_epoch_num - position.epochs
        args.update(cur_epoch_num=position.epochs, cur_step_num=position.steps, initial_step=position.steps)


class OnRequestExit(Callback):
    """On the signal `sig`, finishes the step, writes NAME_train.ckpt and NAME_train.mindir, and ends the run.

    In `Model.eval` the files are NAME_eval.ckpt and NAME_eval.mindir.
    """

    def __init__(
        self,
        save_ckpt: bool = True,
        save_mindir: bool = True,
        file_name: str = "Net",
        directory: files.PathLike = "./",
        *,
        sig: int = signal.SIGTERM,
        **others: Any,
    ) -> None:
        refuse_options("OnRequestExit", others)
        self.save_ckpt, self.save_mindir = check.flag("save_ckpt", save_ckpt), check.flag("save_mindir", save_mindir)
        self._stem, self._folder = file_stem("file_name", file_name), files.as_path(directory)
        self.sig, self._was_asked = sig, False

    def __enter__(self) -> Self:
        if threading.current_thread() is not threading.main_thread():
            raise ArgumentError("OnRequestExit works only in the main thread, to which Python gives all signals.")
        try:
            self._was_asked, self._earlier = False, signal.signal(self.sig, self._note)
        except (OSError, ValueError, TypeError):
            raise ArgumentError(f"The signal {self.sig!r} cannot be caught. Use one such as SIGTERM.") from None
        return self

    def __exit__(self, *error: Any) -> None:
        signal.signal(self.sig, self._earlier or signal.SIG_DFL)

    def _note(self, *details: object) -> None:
        self._was_asked = True

    def step_end(self, run_context: RunContext) -> None:
        if self._was_asked:
            run_context._is_interrupted = True
            run_context.request_stop()

    epoch_end = step_end

    def end(self, run_context: RunContext) -> None:
        from mindcc.frontend.exchange.export import export

        if not run_context._is_interrupted:
            return
        args = run_context.original_args()
        cell, path = args[f"{args.mode}_network"], self._folder / f"{self._stem}_{args.mode}"
        if self.save_ckpt:
            counts = {"epoch_num": args.get("cur_epoch_num", 1), "step_num": args.cur_step_num}
            save_checkpoint(cell, f"{path}.ckpt", append_dict=counts, crc_check=True)
        if self.save_mindir and (batch := args[f"{args.mode}_dataset_element"]) is not None:
            owner = f"_rank_{context.rank()}" if context.stages() > 1 else ""
            export(cell.set_train(args.mode == "train"), *batch, file_name=f"{path}{owner}.mindir")


def _position(run_context: RunContext) -> Position:
    if run_context._position is None:
        raise ArgumentError("BackupAndRestore works only in Model.train and Model.fit.")
    return run_context._position
