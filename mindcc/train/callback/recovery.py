"""Callbacks that let a training go on after it was killed, or asked to end."""

import signal
import threading
from typing import Any, Self

import numpy as np

from mindcc._checkpoint import files
from mindcc._checkpoint.entries import MismatchError
from mindcc._parallel import agreement, context
from mindcc._serialization import resuming
from mindcc._serialization.loading import keys_for, load_checkpoint, load_param_into_net
from mindcc._serialization.saving import save_checkpoint, snapshot
from mindcc._tensor import settings as check
from mindcc._tensor.tensor import Tensor
from mindcc.ir.errors import ArgumentError
from mindcc.train.callback.base import Callback, Metronome, Position, RunContext, loss_of

_POSITION, _LOSS, _IDENTITY = "training_position", "training_loss", "training_identity"


class BackupAndRestore(Callback):
    """Keeps one checkpoint in `backup_dir`, after each "epoch" or every `save_freq` steps, and starts from it.

    The same script, run again, goes on with the very batch that followed. Its place in the list does not matter.
    Several ranks share one file, so that it is whole and of one step whenever any of them dies.
    """

    def __init__(
        self, backup_dir: files.PathLike, save_freq: int | str = "epoch", delete_checkpoint: bool = True
    ) -> None:
        self._mc_path = files.as_path(backup_dir) / "backup.ckpt"
        self.__saving = Metronome(0 if save_freq == "epoch" else check.whole('save_freq, unless "epoch",', save_freq))
        self.delete_checkpoint, self.__is_owed = check.flag("delete_checkpoint", delete_checkpoint), False

    def on_train_begin(self, run_context: RunContext) -> None:
        self.__is_writer = agreement.is_writer(self._mc_path)
        if self._mc_path.exists():
            self.__restore(run_context)
        self.__saving.count = _position(run_context).steps

    def on_train_step_end(self, run_context: RunContext) -> None:
        self.__is_owed = self.__saving.is_due(_position(run_context).steps)
        if not run_context.original_args().dataset_sink_mode:  # in which the epoch ends now
            run_context._afterwards(self.__after_step)

    def on_train_epoch_end(self, run_context: RunContext) -> None:
        run_context._afterwards(self.__after_epoch)

    def on_train_end(self, run_context: RunContext) -> None:
        if self.delete_checkpoint and self.__is_writer and not run_context._is_interrupted:
            self._mc_path.unlink(missing_ok=True)

    def __after_step(self, run_context: RunContext) -> None:
        position = _position(run_context)
        if run_context.get_stop_requested():
            self.__save_if_due(run_context)
        elif self.__is_owed and position.steps_in_epoch != position.epoch_length:  # or else, once the epoch has ended
            self.__save(run_context)

    def __after_epoch(self, run_context: RunContext) -> None:
        if not _position(run_context).steps_in_epoch:  # or else it was cut short
            self.__save_if_due(run_context)

    def __save_if_due(self, run_context: RunContext) -> None:
        if self.__is_owed or not self.__saving.period or run_context._is_interrupted:
            self.__save(run_context)

    def __save(self, run_context: RunContext) -> None:
        args, at, self.__is_owed = run_context.original_args(), _position(run_context), False
        numbers = np.array([at.epochs, at.steps_in_epoch, at.steps, at.feed.seed, at.feed.passes, at.feed.taken], "u8")
        extras = {_POSITION: numbers, _LOSS: np.float64(loss_of(args.net_outputs)), _IDENTITY: run_context._identity}
        entries = agreement.of_all_ranks(snapshot(args.train_network, extras))
        if self.__is_writer:
            files.in_turn(lambda: files.write(self._mc_path, entries, with_crc=True), in_background=False)

    def __restore(self, run_context: RunContext) -> None:
        args, position = run_context.original_args(), _position(run_context)
        saved: dict[str, Any] = agreement.of_this_rank(load_checkpoint(self._mc_path, crc_check=True))
        wanted = args.train_network.parameters_dict()
        if lacking := ({_POSITION} - saved.keys()) | (wanted.keys() - keys_for(wanted, saved, strict=True).keys()):
            problem = f"{str(self._mc_path)!r} is the backup of another training: it lacks {min(lacking)!r}."
            raise MismatchError(f"{problem} Delete it, or choose another backup_dir.")
        resuming.run_of(args.train_network)  # it is a step, even if it has no optimizer of ours
        load_param_into_net(args.train_network, saved, strict_load=True)
        position.epochs, position.steps_in_epoch, position.steps, *place = saved[_POSITION].tolist()
        position.feed.move_to(*place)
        args.epoch_num += args.cur_epoch_num - position.epochs
        args.update(cur_epoch_num=position.epochs, cur_step_num=position.steps, initial_step=position.steps)
        run_context._identity = int(saved.get(_IDENTITY, run_context._identity))
        if position.steps_in_epoch and _LOSS in saved:  # for the end of an epoch that has no further step
            args.net_outputs = Tensor(saved[_LOSS])


class OnRequestExit(Callback):
    """On the signal `sig`, finishes the step, writes NAME_train.ckpt and NAME_train.mindir, and ends the run.

    In `Model.eval` the files are NAME_eval.ckpt and NAME_eval.mindir. An epoch that is cut short ends in the run that
    resumes.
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
        check.refuse_options("OnRequestExit", others)
        self.save_ckpt, self.save_mindir = check.flag("save_ckpt", save_ckpt), check.flag("save_mindir", save_mindir)
        self.__stem, self._mc_folder = check.file_stem("file_name", file_name), files.as_path(directory)
        self.sig, self._mc_was_asked = sig, False

    def __enter__(self) -> Self:
        if threading.current_thread() is not threading.main_thread():
            raise ArgumentError("OnRequestExit works only in the main thread, to which Python gives all signals.")
        try:
            self._mc_was_asked, self.__earlier = False, signal.signal(self.sig, self.__note)
        except (OSError, ValueError, TypeError):
            raise ArgumentError(f"The signal {self.sig!r} cannot be caught. Use one such as SIGTERM.") from None
        return self

    def __exit__(self, *error: Any) -> None:
        signal.signal(self.sig, self.__earlier or signal.SIG_DFL)

    def __note(self, *details: object) -> None:
        self._mc_was_asked = True

    def step_end(self, run_context: RunContext) -> None:
        args = run_context.original_args()
        if not (args.mode == "train" and args.dataset_sink_mode):  # in which the epoch is over, and may end as usual
            self.epoch_end(run_context)

    def epoch_end(self, run_context: RunContext) -> None:
        if self._mc_was_asked:
            run_context._is_interrupted = True
            run_context.request_stop()

    def end(self, run_context: RunContext) -> None:
        from mindcc._exchange.export import export

        if not run_context._is_interrupted:
            return
        args = run_context.original_args()
        cell, path = args[f"{args.mode}_network"], self._mc_folder / f"{self.__stem}_{args.mode}"
        if self.save_ckpt:
            counts = {"epoch_num": args.get("cur_epoch_num", 1), "step_num": args.cur_step_num}
            save_checkpoint(cell, f"{path}.ckpt", append_dict=counts)
        if self.save_mindir and (batch := args[f"{args.mode}_dataset_element"]) is not None:
            owner = f"_rank_{context.rank()}" if context.stages() > 1 else ""
            export(cell.set_train(args.mode == "train"), *batch, file_name=f"{path}{owner}.mindir")


class TFTRegister(OnRequestExit):
    """When a rank fails with an exception, or any gets SIGTERM, it saves the last whole step, and training ends.

    The file is `ckpt_save_path`/tft_saved_checkpoints-step_STEP/rank_RANK/ttp_rank_RANK-EPOCH_STEP.ckpt. No controller
    is involved, so the first three arguments change nothing, and it cannot outlive a SIGKILL.
    """

    def __init__(self, ctrl_rank_id: int, ctrl_ip: str, ctrl_port: int, ckpt_save_path: files.PathLike) -> None:
        super().__init__(directory=ckpt_save_path)
        self.__run: RunContext | None = None
        self.__before_step: list[Any] | None = None  # the last outputs, while a step is under way

    def on_train_begin(self, run_context: RunContext) -> None:
        self.__run, self.__before_step = run_context, None

    def on_train_step_begin(self, run_context: RunContext) -> None:
        args = run_context.original_args()
        self.__before_step = None if args.dataset_sink_mode else [args.net_outputs]

    def on_train_step_end(self, run_context: RunContext) -> None:
        self.__before_step = None
        self.step_end(run_context)

    def end(self, run_context: RunContext) -> None:
        if run_context is self.__run and run_context._is_interrupted:
            self.__save(run_context)

    def __exit__(self, *error: Any) -> None:
        run, self.__run = self.__run, None
        super().__exit__(*error)
        if error[0] and run:
            self.__save(run)

    def __save(self, run_context: RunContext) -> None:
        """With no exchange: the others may be gone. A step that fails has changed nothing, but has been counted."""
        args, rank = run_context.original_args(), context.rank()
        steps = args.cur_step_num - bool(self.__before_step and self.__before_step[0] is args.net_outputs)
        folder = self._mc_folder / f"tft_saved_checkpoints-step_{steps}" / f"rank_{rank}"
        counts = {"epoch_num": args.cur_epoch_num, "step_num": steps}
        save_checkpoint(
            args.train_network, folder / f"ttp_rank_{rank}-{args.cur_epoch_num}_{steps}.ckpt", False, False, counts
        )


def _position(run_context: RunContext) -> Position:
    if run_context._position is None:
        raise ArgumentError("BackupAndRestore works only in Model.train and Model.fit.")
    return run_context._position
