"""Shows tensors to Python from any code: at once if they are known, else when the compiled call has ended."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from mindcc._tensor import control, scope, trees
from mindcc._tensor.tensor import Tensor
from mindcc.ir import dims, ops
from mindcc.ir.dtypes import Array
from mindcc.ir.value import Value


@dataclass(frozen=True)
class Report:
    """Values that become further outputs of a compiled call, and what is to be done with their elements."""

    subject: str
    values: Sequence[Value]
    deliver: Callable[[Sequence[Array]], None]


def report(subject: str, things: Any, receiver: Callable[[Any], None]) -> None:
    """Each time the code runs, `receiver` gets the tree `things` with known tensors. `subject` is for errors."""
    advice = "Do it outside, or debug under `with mindcc.eager():`."
    if region := next(control.regions(), None):
        raise control.refusal(f"{subject} cannot run under the tensor condition at {region.place}\n{advice}")
    if any(active.lane for active in scope.enclosing()):
        raise control.refusal(f"{subject} cannot run under vmap. Do it outside.")
    if not scope.is_compiling():
        return receiver(things)
    leaves, structure = trees.flatten(things)
    places = [at for at, leaf in enumerate(leaves) if isinstance(leaf, Tensor | dims.Formula)]
    values, sizes = [Tensor(leaves[at])._value for at in places], [isinstance(x, dims.Formula) for x in leaves]
    others = [None if at in places else leaf for at, leaf in enumerate(leaves)]

    def deliver(arrays: Sequence[Array]) -> None:
        known = {at: int(x) if sizes[at] else Tensor._of(ops.constant(x)) for at, x in zip(places, arrays, strict=True)}
        receiver(trees.unflatten(structure, [known.get(at, leaf) for at, leaf in enumerate(others)]))

    return control.active().root.reports.append(Report(subject, values, deliver))
