"""mindcc verify"""

from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from mindcc._cli.inputs import graph_and_inputs
from mindcc._cli.job import Job
from mindcc.execution.compile import compile_graph
from mindcc.execution.executable import Executable
from mindcc.ir import dtypes, ops
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import Error
from mindcc.ir.evaluate import evaluate
from mindcc.ir.graph import Graph, walk
from mindcc.ir.value import Value

# An element may be off by this much of itself plus this much of its tensor's typical magnitude.
TOLERANCES = {dtypes.bfloat16: 4e-2, dtypes.float16: 5e-3, dtypes.float32: 5e-4, dtypes.float64: 1e-9}
_SMALLEST = float(np.finfo(np.float32).tiny)  # compiled code may flush what lies below


class MismatchError(Error):
    """The compiled model and its evaluation disagree."""


def execute(job: Job, args: Namespace) -> None:
    graph, cases = graph_and_inputs(job, args.inputs)
    target = job.options(graph).target

    def build(graph: Graph) -> Executable:
        return compile_graph(graph, target, job.threads)

    executable = build(graph)
    for inputs in cases:
        shapes = ", ".join(f"{x.dtype}{list(x.shape)}" for x in inputs) or "no inputs"
        executable.reset()
        state = [kept.initial for kept in graph.state]
        # A second call shows whether the first left the right state behind.
        for call in range(1, 3 if state else 2):
            problem, after = _compare(graph, executable, inputs, state)
            if problem:
                where = _locate(graph, build, inputs)
                raise MismatchError(
                    f"Compiled and evaluated results differ in call {call} on {shapes}: {problem}\n{where}"
                )
            state = after
        print(f"Compiled and evaluated results agree on {shapes}.")


def difference(got: Array, expected: Array, tolerance: float) -> str | None:
    if (got.shape, got.dtype) != (expected.shape, expected.dtype):
        return f"is {got.dtype}{list(got.shape)}, and should be {expected.dtype}{list(expected.shape)}."
    if expected.dtype in dtypes.FLOATS:
        wide = expected.astype(np.float64)
        finite = np.abs(wide[np.isfinite(wide) & (wide != 0)])
        # Not the largest magnitude: a few huge elements, such as an attention mask's, would excuse all the others.
        typical = float(np.median(finite)) if finite.size else 1.0
        same = np.isclose(got.astype(np.float64), wide, tolerance, tolerance * typical + _SMALLEST, equal_nan=True)
    else:
        same = got == expected
    if np.all(same):
        return None
    at = tuple(map(int, np.argwhere(~same)[0]))
    return f"at {list(at)} is {got[at]}, and should be {expected[at]} ({np.sum(~same)} of {got.size} elements differ)."


def first_wrong(roots: Sequence[Value], is_wrong: Callable[[Value], bool]) -> Value | None:
    """A wrong value that no other is known to have spoiled. Each question costs a compilation, so it bisects."""
    culprit = next((root for root in roots if is_wrong(root)), None)
    cleared: set[Value] = set()
    while culprit is not None:
        suspects = [x for x in walk(culprit.args, stop=cleared.__contains__) if x not in cleared and _is_computed(x)]
        if not suspects:
            break
        middle = suspects[len(suspects) // 2]
        if is_wrong(middle):
            culprit = middle
        else:
            cleared.update(walk([middle], stop=cleared.__contains__))
    return culprit


def _is_computed(value: Value) -> bool:
    return not value.is_constant and not value.type.parts and value.op is not ops.parameter


def _compare(
    graph: Graph, executable: Executable, inputs: Sequence[Array], state: Sequence[Array]
) -> tuple[str | None, list[Array]]:
    """What is wrong with the first wrong output, and the state that the evaluation ends in."""
    result = executable(*inputs)
    expected = evaluate(graph, [*inputs, *state])
    tolerance = max((TOLERANCES.get(value.dtype, 0) for value in graph.values), default=0)
    for at, got in enumerate(result if isinstance(result, tuple) else [result]):
        if problem := difference(got, expected[at], tolerance):
            return f"out{at} {problem}", []
    return None, expected[len(graph.outputs) :]


def _locate(graph: Graph, build: Callable[[Graph], Executable], inputs: Sequence[Array]) -> str:
    """Cuts the graph at one value after another, and runs each cut from the initial state."""
    frozen = tuple(replace(kept, after=kept.before) for kept in graph.state)

    def is_wrong(value: Value) -> bool:
        cut = replace(graph, outputs=(value,), state=frozen)
        return _compare(cut, build(cut), inputs, [kept.initial for kept in frozen])[0] is not None

    culprit = first_wrong(graph.results, is_wrong)
    if culprit is None:
        return "Each result is right when compiled alone, so the fault lies in how they share kernels, memory or state."
    return f"They first part at the node {culprit.origin!r}: {culprit.op.name}, giving {culprit.type}."
