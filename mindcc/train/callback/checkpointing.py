"""`ModelCheckpoint`, which saves as a training runs."""

import math
import os
import re
import time
from collections.abc import Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np

from mindcc._checkpoint import files
from mindcc._checkpoint.entries import Entries
from mindcc._parallel import agreement, context, placement
from mindcc._serialization import resuming
from mindcc._serialization.saving import ASYNC_MODES, snapshot
from mindcc._tensor import settings as check
from mindcc._tracing.cell import Cell
from mindcc._training.resumable import State
from mindcc.train.callback.base import Callback, RunContext

_COUNTERS = {"epoch_num": "cur_epoch_num", "step_num": "cur_step_num"}


class CheckpointConfig:
    """When `ModelCheckpoint` saves, what, and which files it keeps. Steps win over seconds, a count over minutes.

    `append_info` lists "epoch_num", "step_num" and dicts of further entries; in a dict, those two are added to.
    """

    def __init__(
        self,
        save_checkpoint_steps: int | None = None,
        save_checkpoint_seconds: int | None = 0,
        keep_checkpoint_max: int | None = None,
        keep_checkpoint_per_n_minutes: int | None = 0,
        integrated_save: bool = True,
        async_save: bool | str = False,
        saved_network: Cell | None = None,
        append_info: Sequence[str | Mapping[str, Any]] | None = None,
        *,
        exception_save: bool = False,
        crc_check: bool = True,
        format: str = "ckpt",
        **others: Any,
    ) -> None:
        check.refuse_options("CheckpointConfig", others)
        self.save_checkpoint_seconds = check.whole("save_checkpoint_seconds", save_checkpoint_seconds or 0, 0)
        steps = int(not self.save_checkpoint_seconds) if save_checkpoint_steps is None else save_checkpoint_steps
        self.save_checkpoint_steps = check.whole("save_checkpoint_steps", steps, 0)
        minutes = check.whole("keep_checkpoint_per_n_minutes", keep_checkpoint_per_n_minutes or 0, 0)
        most = (0 if minutes else 5) if keep_checkpoint_max is None else keep_checkpoint_max
        self.keep_checkpoint_per_n_minutes = minutes
        self.keep_checkpoint_max = check.whole("keep_checkpoint_max", most, 0)
        self.integrated_save = check.flag("integrated_save", integrated_save)
        self.async_save = check.choice("async_save", async_save, ASYNC_MODES)
        self.saved_network = None if saved_network is None else check.instance("saved_network", saved_network, Cell)
        self.exception_save = check.flag("exception_save", exception_save)
        self.crc_check, self.format = check.flag("crc_check", crc_check), check.choice("format", format, files.FORMATS)
        self.append_dict: dict[str, Any] = {}
        for item in check.as_list(append_info):
            self.append_dict |= item if isinstance(item, Mapping) else {check.choice("append_info", item, _COUNTERS): 0}


class ModelCheckpoint(Callback):
    """Writes PREFIX-EPOCH_STEP.ckpt, with the optimizer, loss scale and random numbers, and once more at the end.

    It signs its files, and replaces or deletes no others: where those are in the way, it uses PREFIX_1, PREFIX_2 and so
    on. Without `integrated_save`, each of several ranks writes to the subfolder rank_N, unless the folder's name is
    that already.
    """

    def __init__(
        self, prefix: str = "CKP", directory: files.PathLike | None = None, config: CheckpointConfig | None = None
    ) -> None:
        self._mc_prefix, self._mc_folder = check.file_stem("prefix", prefix), files.as_path(directory or ".")
        self.__config = check.instance("config", config or CheckpointConfig(), CheckpointConfig)
        own = f"rank_{context.rank()}"
        if context.in_company() and not self.__config.integrated_save and own not in self._mc_folder.parts:
            self._mc_folder /= own
        self.__kept: list[tuple[Path, float]] = []  # with the time of saving
        self.__args: Any = None
        self.__saved_step, self.__saved_time = 0, 0.0
        self.__unsaved_steps = 0  # of the run that this one resumes
        self.__fresh: Entries | None = None  # of the latest file, until the next step

    @property
    def latest_ckpt_file_name(self) -> str:
        """The path of the newest file that it has written, or an empty string."""
        return str(self.__kept[-1][0]) if self.__kept else ""

    def get_resume_state(self) -> State:
        steps = self.__unsaved_steps if self.__args is None else self.__args.cur_step_num - self.__saved_step
        return {"unsaved_steps": steps} if steps else {}

    def set_resume_state(self, state: Mapping[str, Any]) -> None:
        self.__unsaved_steps = state.get("unsaved_steps", 0)

    def on_train_begin(self, run_context: RunContext) -> None:
        self.__args, self.__saved_time, self.__unsaved_steps = None, time.monotonic(), 0

    def on_train_epoch_begin(self, run_context: RunContext) -> None:
        if self.__args is None:
            self.__args = run_context.original_args()
            self.__saved_step, self.__unsaved_steps = self.__args.cur_step_num - self.__unsaved_steps, 0
            earlier = takewhile(lambda x: x is not self, self.__args.get("list_callback", ()))
            place = self._mc_folder, self._mc_prefix
            twins = [x for x in earlier if isinstance(x, ModelCheckpoint) and (x._mc_folder, x._mc_prefix) == place]
            self.__author = f"{run_context._identity}.{len(twins)}"
            self.__take_stock()

    def on_train_step_begin(self, run_context: RunContext) -> None:
        self.__fresh = None

    def on_train_step_end(self, run_context: RunContext) -> None:
        steps, seconds = self.__config.save_checkpoint_steps, self.__config.save_checkpoint_seconds or math.inf
        is_due = self.__args.cur_step_num >= self.__saved_step + steps
        if not steps:
            is_due = time.monotonic() >= self.__saved_time + seconds
            if context.in_company() and placement.is_spread(self._network().get_parameters()):
                (is_due,) = agreement.on_any("look at the clock", [is_due])
        if is_due:
            self.__save()
            run_context._afterwards(self.__amend)

    def on_train_epoch_end(self, run_context: RunContext) -> None:
        if not (run_context._position and run_context._position.steps_in_epoch):  # or else it was cut short
            run_context._afterwards(self.__amend)

    def on_train_end(self, run_context: RunContext) -> None:
        if self.__args is not None and self.__args.cur_step_num > self.__saved_step:
            self.__save()
        self.__args = None

    def __exit__(self, *error: Any) -> None:
        if error[0] and self.__config.exception_save and self.__args is not None:
            self.__save("_breakpoint")  # of its own part: the other ranks do not know of the error
        self.__args = self.__fresh = None
        files.wait_for_saves()

    def _network(self) -> Any:
        return self.__args.train_network if self.__config.saved_network is None else self.__config.saved_network

    def __series(self) -> dict[Path, re.Match[str]]:
        """The files in the folder that are named as if they were its own."""
        pattern = re.compile(rf"({re.escape(self._mc_prefix)}(?:_(\d+))?)-(\d+)_(\d+)(_breakpoint)?\.\w+")
        return {path: found for path in self._mc_folder.glob("*") if (found := pattern.fullmatch(path.name))}

    def __is_own(self, path: Path) -> bool:
        return files.author_of(path) == self.__author

    def __take_stock(self) -> None:
        """After `BackupAndRestore`, it goes on with the files that the run has written before."""
        series = self.__series()
        own = [path for path, found in series.items() if not found[5] and self.__is_own(path)]
        own.sort(key=lambda path: (int(series[path][3]), int(series[path][4])))
        self.__kept = [(path, time.monotonic() - time.time() + path.stat().st_mtime) for path in own]
        self.__stem = series[own[-1]][1] if own else self.__unused_prefix()

    def __unused_prefix(self) -> str:
        taken = [int(found[2] or 0) for path, found in self.__series().items() if not self.__is_own(path)]
        return f"{self._mc_prefix}_{max(taken) + 1}" if taken else self._mc_prefix

    def __save(self, remark: str = "") -> None:
        args, config = self.__args, self.__config
        ending = f"-{args.cur_epoch_num}_{args.cur_step_in_epoch}{remark}.{config.format}"
        extras = {name: x + args[_COUNTERS[name]] if name in _COUNTERS else x for name, x in config.append_dict.items()}
        self.__saved_step, self.__saved_time = args.cur_step_num, time.monotonic()
        entries = snapshot(self._network(), extras, integrated=config.integrated_save and not remark)
        files.wait_for_saves()
        if os.path.lexists(path := self._mc_folder / f"{self.__stem}{ending}") and not self.__is_own(path):
            self.__stem = self.__unused_prefix()
            path = self._mc_folder / f"{self.__stem}{ending}"
        self.__kept = [*(kept for kept in self.__kept if kept[0] != path), (path, self.__saved_time)]
        self.__write(entries, [] if remark else self.__let_go())
        args.update(latest_ckpt_file=str(path), last_save_ckpt_step=args.cur_step_num)

    def __amend(self, run_context: RunContext) -> None:
        """Later callbacks may use the file, so it is written first. If they change a rate or a state, it follows."""
        if (entries := self.__fresh) is None:
            return
        now = resuming.host_entries(self._network())
        now = {name: x for name, x in now.items() if name in entries or name == resuming.STATE}
        if any(not np.array_equal(x, entries.get(name, ())) for name, x in now.items()):
            files.wait_for_saves()
            if self.__is_own(self.__kept[-1][0]):
                self.__write({**entries, **now}, [])

    def __write(self, entries: Entries, outdated: list[Path]) -> None:
        (path, _), self.__fresh = self.__kept[-1], entries

        def write() -> None:
            files.write(path, entries, self.__config.crc_check, self.__author)
            for old in filter(self.__is_own, outdated):  # only now, so that a whole checkpoint is there at every moment
                old.unlink(missing_ok=True)

        files.in_turn(write, bool(self.__config.async_save))

    def __let_go(self) -> list[Path]:
        kept, config = self.__kept, self.__config
        most, minutes = config.keep_checkpoint_max, config.keep_checkpoint_per_n_minutes
        if most:
            return [kept.pop(0)[0] for _ in range(len(kept) - most)]
        return [kept.pop(-2)[0]] if len(kept) > 2 and kept[-2][1] - kept[-3][1] < 60 * minutes else []
