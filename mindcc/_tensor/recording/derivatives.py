"""The gradient of a record is one more call, whose form is found once for each outline."""

from collections.abc import Hashable, Sequence

from mindcc._tensor.recording.calls import Form, call, results_of
from mindcc._tensor.recording.outline import Known, Outline
from mindcc._tensor.recording.programs import Recent
from mindcc.ir import autodiff
from mindcc.ir.autodiff.rules import Cotangents
from mindcc.ir.custom import custom
from mindcc.ir.graph import Graph
from mindcc.ir.ops.markers import custom_gradient
from mindcc.ir.value import Value

_known: Recent[Hashable, Known[tuple[Form, list[bool]]]] = Recent(64)


def backward(outputs: Sequence[Value], cotangents: Cotangents, wrt: Sequence[Value], since: int) -> Cotangents:
    """As `autodiff.backward`, for variables from serial `since` on. Its forward pass merges with theirs."""
    seeds = [value for pair in zip(outputs, cotangents, strict=True) if pair[1] for value in pair if value]
    variables = set(wrt)
    outline = Outline(seeds, lambda value: value.serial < since or value in variables)
    if any(map(_runs_python, outline.nodes)):
        return autodiff.backward(outputs, cotangents, wrt)
    places = tuple([outline.place_of(value) for value in wrt])
    known = _known.find((outline.key, places), lambda: Known(outline))
    args = known.inputs(outline)
    if known.made is None:
        inputs, roots = outline.rebuilt(known.varying)
        used = [inputs[at] for at in places if at is not None]
        found = iter(autodiff.backward(roots[::2], roots[1::2], used))
        shares = [None if at is None else next(found) for at in places]
        known.made = Form(Graph.of(inputs, [share for share in shares if share])), list(map(bool, shares))
    form, has_share = known.made
    results = iter(results_of(call(*args, form=form, literals=form.literals)) if any(has_share) else ())
    return [next(results) if has else None for has in has_share]


def _runs_python(node: Value) -> bool:
    """In its backward pass, which must then be gone through at every call."""
    return node.attrs["form"].calls_users_code if node.op is call else node.op in (custom, custom_gradient)
