"""Gives independent elementwise kernels one launch. An optimizer thereby updates many tensors at once."""

from collections.abc import Callable, Mapping, Sequence

from mindcc.codegen.kernels.builder import Job
from mindcc.codegen.schedule.steps import Call, Step

_MOST_POINTERS = 96  # well within the 4 KiB that a kernel's arguments may take
_FURTHEST_MOVE = 24  # what is computed sooner must be kept longer


def bundled(steps: Sequence[Step], jobs: Mapping[Call, Job], join: Callable[[list[Job]], Call]) -> list[Step]:
    """Each call among `jobs` moves up to the earliest such call that it may run beside."""
    launches: list[list[Step]] = []
    for step in steps:
        home = None
        for earlier in reversed(launches[-_FURTHEST_MOVE:]) if isinstance(step, Call) and step in jobs else ():
            calls = [x for x in (*earlier, step) if isinstance(x, Call)]
            if len(calls) == 1 or any(_conflict(call, calls[-1]) for call in calls[:-1]):
                break
            if calls[0] in jobs and sum(len(call.touches) for call in calls) <= _MOST_POINTERS:
                home = earlier
        if home is None:
            launches.append([step])
        else:
            home.append(step)
    return [join([jobs[x] for x in group if isinstance(x, Call)]) if group[1:] else group[0] for group in launches]


def _conflict(first: Call, second: Call) -> bool:
    return any(a is b and (writes or also) for a, writes in first.touches for b, also in second.touches)
