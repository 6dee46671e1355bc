"""Work on other threads or processes, whose results come in the order of the tasks. Only a few wait at any time."""

import contextvars
import multiprocessing
import random
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

Task = TypeVar("Task")
Result = TypeVar("Result")

_TASKS_EACH = 4
_adopted: list[Callable[..., Any]] = []  # in a worker's process


class Workers(NamedTuple):
    number: int = 1
    are_processes: bool = False


def ordered(
    function: Callable[[Task, np.random.Generator], Result],
    tasks: Iterable[Task],
    workers: Workers,
    rng: np.random.Generator,
) -> Iterator[Result]:
    """Each task draws from a generator of its own, so nothing depends on which worker takes it."""
    seeded = ((task, int(rng.integers(2**32))) for task in tasks)
    if workers.number == 1:
        return (function(task, np.random.default_rng(seed)) for task, seed in seeded)
    if workers.are_processes and "fork" in multiprocessing.get_all_start_methods():
        pool = ProcessPoolExecutor(workers.number, multiprocessing.get_context("fork"), _adopt, (function,))
        return _results(pool, (partial(_in_process, *job) for job in seeded), _TASKS_EACH * workers.number)
    calls = (partial(function, task, np.random.default_rng(seed)) for task, seed in seeded)
    return _results(ThreadPoolExecutor(workers.number, "mindcc-dataset"), calls, _TASKS_EACH * workers.number)


def ahead(items: Iterable[Result], count: int) -> Iterator[Result]:
    """Another thread keeps `count` of them ready. The first is made here, and with it any worker's process."""
    iterator, context = iter(items), contextvars.copy_context()
    first = next(iterator, None)

    def calls() -> Iterator[Callable[[], Result | None]]:
        yield lambda: first
        while True:
            yield partial(context.run, next, iterator, None)

    for item in _results(ThreadPoolExecutor(1, "mindcc-prefetch"), calls(), count):
        if item is None:
            return
        yield item


def _results(pool: Executor, calls: Iterable[Callable[[], Result]], lead: int) -> Iterator[Result]:
    pending: deque[Future[Result]] = deque()
    try:
        for call in calls:
            pending.append(pool.submit(call))
            if len(pending) > lead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _adopt(function: Callable[..., Any]) -> None:
    _adopted[:] = [function]


def _in_process(task: object, seed: int) -> Any:
    """Forked alike, all workers would draw the same numbers from the global generators."""
    random.seed(seed)
    np.random.seed(seed)
    return _adopted[0](task, np.random.default_rng([seed, 1]))
