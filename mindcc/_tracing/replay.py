"""Makes `loss = net(x)` followed by `grad(net)(x)` count as one run of a cell that has had `set_grad` called.

MindSpore differentiates the first run there. Here the second starts from the state that the first found, so that it
draws the same random numbers and moves running statistics only once. The compiler then merges the two.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

from mindcc._tensor import scope, trees
from mindcc._tensor.recording import record
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.tape import Passage, Tape, values_of
from mindcc.ir.value import Value


@dataclass(frozen=True)
class _Run:
    inputs: list[Any]
    before: dict[Tensor, Value]
    after: dict[Tensor, Value]


_latest: WeakKeyDictionary[Any, _Run] = WeakKeyDictionary()


def remembering(cell: object, inputs: Any, run: Callable[[], Any]) -> Any:
    """What `run`, a call of `cell`, returns."""
    if any(isinstance(active, Tape) for active in scope.enclosing()):
        return run()
    given, passage = trees.leaves(values_of(inputs)), Passage()
    passage.records = record.is_on()
    before: dict[Tensor, Value] = {}

    def body() -> Any:
        result = run()
        written = (tensor for tensor in passage.writes if getattr(tensor, "_is_replayed", True))
        before.update({tensor: passage.read_outer(tensor) for tensor in written})
        return result

    result = passage.run(body)
    _latest[cell] = _Run(given, before, {tensor: tensor._value for tensor in before})
    return result


def rewind(function: object, inputs: Any) -> None:
    """Undoes the writes of the latest call of `function`, if that had these inputs and nothing has changed since."""
    if not getattr(function, "requires_grad", False) or (run := _latest.pop(function, None)) is None:
        return
    given = trees.leaves(values_of(inputs))
    is_same_call = len(given) == len(run.inputs) and all(a is b for a, b in zip(given, run.inputs, strict=True))
    if is_same_call and all(tensor._value is value for tensor, value in run.after.items()):
        for tensor, value in run.before.items():
            tensor._write(value)
