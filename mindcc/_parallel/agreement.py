"""What the ranks settle outside the graph: that they train the same network, and what a backup holds for each."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from mindcc._checkpoint.entries import Entries
from mindcc._parallel import context
from mindcc.communication.management import job
from mindcc.ir.errors import TrainingError
from mindcc.ir.ops.collectives import all_reduce

T = TypeVar("T")


def together() -> AbstractContextManager[None]:
    """Around a training: a rank that leaves it with an error does not leave the others waiting."""
    return job().together() if context.in_company() else nullcontext()


def require_same(subject: str, own: Sequence[object], ranks: Sequence[int]) -> None:
    first, *others = job().from_each(f"comparison of the {subject}", [*own, "nothing more"], ranks)
    for rank, other in zip(ranks[1:], others, strict=True):
        for expected, found in zip(first, other, strict=False):
            if expected != found:
                raise TrainingError(
                    f"The ranks differ in their {subject}: rank {ranks[0]} has {expected}, but rank {rank} has {found}."
                )


def on_any(subject: str, flags: Iterable[bool]) -> list[bool]:
    """Which of `flags` hold on any rank."""
    own, ranks = np.array([*flags], np.int32), tuple(context.everyone())
    found: Any = job().exchange(all_reduce, own, subject=subject, ranks=ranks, combiner="maximum")
    return [bool(flag) for flag in found]


def mean(subject: str, own: float | None) -> float | None:
    """Over the ranks that have a number."""
    if not context.in_company():
        return own
    numbers = [x for x in job().from_each(subject, own, context.everyone()) if x is not None]
    return sum(numbers) / len(numbers) if numbers else None


def is_writer(path: Path) -> bool:
    """Whether this is the first rank on its machine to name `path`."""
    if not context.in_company():
        return True
    places = job().from_each("choice of a writer", (job().hosts[job().rank], path), context.everyone())
    return places.index(places[job().rank]) == job().rank


def of_all_ranks(entries: Entries) -> Entries:
    """The first rank's entries, and as `rank_N/NAME` those in which the others differ, such as running statistics."""
    if not context.in_company():
        return entries
    digests = {name: digest(x) for name, x in entries.items()}
    everyones = job().from_each("comparison of the backups", digests, context.everyone())
    varying = {name: x for name, x in entries.items() if any(other.get(name) != digests[name] for other in everyones)}
    first, *others = job().from_each("joining of the backups", varying, context.everyone())
    own = {f"rank_{rank}/{name}": x for rank, other in enumerate(others, 1) for name, x in other.items()}
    return {name: x for name, x in entries.items() if name not in varying} | first | own


def of_this_rank(saved: Mapping[str, T]) -> dict[str, T]:
    """Undoes `of_all_ranks`."""
    prefix = f"rank_{context.rank()}/"
    return {**saved, **{name.removeprefix(prefix): x for name, x in saved.items() if name.startswith(prefix)}}


def digest(entry: Any) -> int:
    return zlib.crc32(np.asarray(entry).tobytes())
