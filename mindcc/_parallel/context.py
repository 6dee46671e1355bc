"""`set_auto_parallel_context`, and the places of the ranks: stage by stage, each stage with the same replicas."""

import copy
from collections.abc import Mapping
from typing import Any

from mindcc._tensor import places
from mindcc._tensor import settings as check
from mindcc._tensor.settings import Check, among, section
from mindcc.communication import management as groups
from mindcc.execution import mpi
from mindcc.ir.errors import SettingError


class ParallelMode:
    """The names of the values of `parallel_mode`. The hybrid and the automatic mode are refused."""

    STAND_ALONE, DATA_PARALLEL, SEMI_AUTO_PARALLEL = "stand_alone", "data_parallel", "semi_auto_parallel"
    HYBRID_PARALLEL, AUTO_PARALLEL = "hybrid_parallel", "auto_parallel"


def _fusion(name: str, given: Any) -> None:
    check.entries(name, given, {"mode": among("auto", "size", "index"), "config": lambda *_: None})
    if given.get("mode") == "size":
        check.finite(f"{name}.config", given.get("config"))
    elif given.get("mode") == "index":
        check.rising(f"{name}.config", given.get("config"))


_SETTINGS: dict[str, tuple[object, Check]] = {
    "parallel_mode": ("stand_alone", among("stand_alone", "data_parallel", "semi_auto_parallel")),
    "device_num": (None, check.whole),
    "global_rank": (None, lambda name, given: check.whole(name, given, 0)),
    "gradients_mean": (False, check.flag),
    "gradient_fp32_sync": (True, among(True)),
    "parameter_broadcast": (False, check.flag),
    "full_batch": (False, check.flag),
    "dataset_strategy": ("data_parallel", among("data_parallel")),
    "all_reduce_fusion_config": ([], check.rising),
    "comm_fusion": ({}, section(openstate=check.flag, allreduce=_fusion)),
    "enable_parallel_optimizer": (False, check.flag),
    "parallel_optimizer_config": (
        {"parallel_optimizer_threshold": 64},
        section(
            parallel_optimizer_threshold=check.finite,
            optimizer_weight_shard_size=among(-1),
            gradient_accumulation_shard=among(False),
        ),
    ),
    "pipeline_stages": (1, check.whole),
    "pipeline_result_broadcast": (True, among(True)),
    "pipeline_config": ({}, section(pipeline_scheduler=among("1f1b"), pipeline_interleave=among(False))),
    "strategy_ckpt_config": ({}, section(save_file=check.path)),
}
_given: dict[str, Any] = {}


def set_auto_parallel_context(**kwargs: Any) -> None:
    """Sets how the ranks of a job share a training.

    Call it before the optimizer and the step are made. If one setting is refused, none changes.

    - `parallel_mode`: "data_parallel" or "semi_auto_parallel", which are the same, since no operator is ever split.
    - `gradients_mean` averages the gradients; by default they are summed.
    - `parameter_broadcast`: the first rank's parameters prevail, even over what another has loaded.
    - `comm_fusion` makes buckets by `{"allreduce": {"mode": "size", "config": MiB}}`, and `all_reduce_fusion_config`
      cuts them at positions among the parameters.
    - `enable_parallel_optimizer` shards the optimizer's state, from the KiB that `parallel_optimizer_config` gives as
      `{"parallel_optimizer_threshold": 64}`.
    - `pipeline_stages`: their number. `full_batch` is taken if each has one rank.
    - `strategy_ckpt_config`: `{"save_file": path}`, for a strategy file in MindSpore's format, written when the step is
      made.
    - `device_num`, `global_rank`: without a job, for whom a step is exported.
    """
    check.entries("", kwargs, {name: test for name, (_, test) in _SETTINGS.items()})
    for name, value in copy.deepcopy(kwargs).items():
        _given[name] = {**setting(name), **value} if isinstance(value, Mapping) else value
    groups.share_a_seed()


def get_auto_parallel_context(attr_key: str) -> Any:
    """A copy of one setting. "device_num" and "global_rank" are those of the job, if there is one."""
    found = {"device_num": size, "global_rank": rank}.get(check.choice("attr_key", attr_key, _SETTINGS))
    return found() if found else copy.deepcopy(setting(attr_key))


def reset_auto_parallel_context() -> None:
    """Gives every setting of `set_auto_parallel_context` its default again."""
    _given.clear()


def setting(name: str) -> Any:
    return _given.get(name, _SETTINGS[name][0])


def is_parallel() -> bool:
    return bool(setting("parallel_mode") != "stand_alone")


def size() -> int:
    """Without a job, `device_num` and `global_rank` say for whom a step is exported."""
    if is_parallel() and setting("device_num") is None:
        return groups.job().size
    return _of_job("device_num", mpi.current.size if mpi.current else None, 1)


def rank() -> int:
    return _of_job("global_rank", mpi.current.rank if mpi.current else None, 0)


def everyone() -> range:
    """The ranks that train together."""
    return range(size()) if is_parallel() else range(1)


def in_company() -> bool:
    """Whether there are other ranks to agree with, right now."""
    return mpi.current is not None and len(everyone()) > 1


def stages() -> int:
    count: int = setting("pipeline_stages")
    if count > 1 and not is_parallel():
        raise SettingError('pipeline_stages needs parallel_mode="semi_auto_parallel". Set that too.')
    if len(everyone()) % count or rank() >= size():
        raise SettingError(f"Rank {rank()} of {size()} has no place in {count} equal pipeline_stages. Change either.")
    return count


def stage() -> int:
    return rank() // _width() if is_parallel() else 0


def replicas() -> range:
    """The ranks that have this one's stage, and other data."""
    return range(stage() * _width(), (stage() + 1) * _width())


def pipeline() -> range:
    """The ranks that have this one's data, by stage."""
    return range(rank() % _width(), len(everyone()), _width())


def _place() -> places.Place | None:
    has_size = mpi.current or setting("device_num")
    return places.Place(rank(), replicas(), pipeline()) if has_size and len(everyone()) > 1 else None


places.is_parallel, places.find = is_parallel, _place


def _width() -> int:
    width = len(everyone()) // stages()
    if width > 1 and setting("full_batch"):
        raise SettingError("With full_batch, a stage can have only one rank. Shard the dataset, and leave that out.")
    return width


def _of_job(name: str, actual: int | None, default: int) -> int:
    given: int | None = setting(name)
    if None not in (given, actual) and given != actual:
        raise SettingError(f"{name} was set to {given}, but in this job it is {actual}. Leave it out.")
    return next(number for number in (given, actual, default) if number is not None)
