"""Settles the code generator's open choices by timing them on this machine, and remembers the winners.

A candidate is timed within the whole model, where the caches hold what they will in use. All heavy layers try their
n-th candidate in one build, which takes turns with the best build so far, so that drift in the machine's speed cancels.
"""

import logging
import platform
import time
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from mindcc.codegen.generate import generate
from mindcc.codegen.passes.status import may_never_end
from mindcc.codegen.program import Options
from mindcc.codegen.tuning import KINDS, Kind, Question, Tuning
from mindcc.execution import machine
from mindcc.execution.cache import Cache, key_of
from mindcc.execution.compile import compile_program
from mindcc.execution.executable import NAME
from mindcc.execution.samples import made_up_inputs
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import UnsupportedError
from mindcc.ir.graph import Graph

_RACE_SECONDS = 0.6
_LEAST_ROUNDS = 5
_HEAVY_SHARE = 0.005  # of the whole run
_CLEAR_WIN = 0.97  # a smaller gain may be noise

_log = logging.getLogger(__name__)


def tuned(graph: Graph, options: Options, threads: int | None) -> Options:
    """`options`, with the fastest choices for `graph`. Only layers that were never timed here are timed now."""
    machine.check_runnable(options.target)
    if len({x.lanes for x in options.target.variants}) > 1:
        raise UnsupportedError(f"The target {options.target.name!r} serves many CPUs. Tune for one, such as 'native'.")
    if any(map(may_never_end, graph.values)):
        raise UnsupportedError("A model with a while loop cannot be tuned: it might never end on made-up inputs.")
    cache, key = Cache(), key_of("tuning", _machine_name(), options.target.name, options.max_threads)
    answers: dict[str, str] = cache.record(key) or {}
    for kind in KINDS:
        if winners := _settle(kind, _Trial(graph, options, answers, threads)):
            answers |= winners
            cache.put_record(key, (cache.record(key) or {}) | answers)
    return replace(options, target=replace(options.target, tuning=Tuning(answers)))


class _Trial:
    """The model under one set of answers. It is compiled when it first runs."""

    def __init__(self, graph: Graph, options: Options, answers: Mapping[str, str], threads: int | None) -> None:
        self.graph, self.threads, self.tuning = graph, threads, Tuning(answers)
        self.answers = answers
        self.options = replace(options, name=NAME, profile=True, target=replace(options.target, tuning=self.tuning))
        self.program = generate(graph, self.options)

    def with_answers(self, more: Mapping[str, str]) -> "_Trial":
        return _Trial(self.graph, self.options, {**self.answers, **more}, self.threads)

    def seconds_of(self, question: Question, seconds: Array) -> float:
        """How much of a run goes to the kernels that compute the layers in `question`."""
        return float(seconds[[not question.layers.isdisjoint(step.layers) for step in self.program.steps]].sum())


def _settle(kind: Kind, base: _Trial) -> dict[str, str]:
    questions = {key: x for key, x in base.tuning.questions.items() if x.kind == kind and key not in base.answers}
    winners = {key: question.options[0] for key, question in questions.items()}
    ratios = dict.fromkeys(questions, _CLEAR_WIN)
    for rank in range(1, max((len(question.options) for question in questions.values()), default=0)):
        tried = {key: question.options[rank] for key, question in questions.items() if rank < len(question.options)}
        if not tried:
            break
        rival = base.with_answers(tried)
        before, after = _race(base, rival)
        for key, option in tried.items():
            old, new = base.seconds_of(questions[key], before), rival.seconds_of(questions[key], after)
            if old <= _HEAVY_SHARE * before.sum():
                del questions[key]
            elif 0 < new / old < ratios[key]:
                winners[key], ratios[key] = option, new / old
                _log.info("%s: %s takes %.2f of the time", key, option, new / old)
    return winners


def _race(*trials: _Trial) -> list[Array]:
    """The time of each step of each trial: its lower quartile, which interruptions do not reach."""
    inputs = made_up_inputs(trials[0].graph)
    models = [compile_program(x.graph, x.program, x.options, x.threads) for x in trials]
    clocks = [model.profile(len(x.program.steps))[0] for model, x in zip(models, trials, strict=True)]
    samples: list[list[Array]] = [[] for _ in trials]
    end = time.perf_counter() + _RACE_SECONDS
    while len(samples[0]) < _LEAST_ROUNDS or time.perf_counter() < end:
        for model, clock, found in zip(models, clocks, samples, strict=True):
            for _ in range(2):  # the first run takes the caches back
                clock.fill(0)
                model.reset()  # or a queue or a list of rates would run out
                model.call(inputs)
            found.append(clock.copy())
    return [np.quantile(found, 0.25, axis=0) for found in samples]


def _machine_name() -> list[str]:
    """Tells machines apart that share a home folder."""
    return [platform.node(), platform.machine(), platform.processor()]
