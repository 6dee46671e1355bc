"""Einstein summation, as transposes, sums and matrix products."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from mindcc.ir import dims, ops
from mindcc.ir.assumptions import agree
from mindcc.ir.errors import ShapeError
from mindcc.ir.formulas.rearranging import diagonal
from mindcc.ir.value import Value

_TERM = re.compile(r"([a-zA-Z]*)(?:(\.\.\.)([a-zA-Z]*))?")
_ELLIPSIS_LABELS = "0123456789:;<=>?"  # one for each axis that a tensor can have; they sort before the letters


@dataclass(frozen=True)
class _Term:
    """A tensor with one label for each axis."""

    x: Value
    labels: str

    def sizes(self, labels: str) -> dims.Shape:
        return tuple(self.x.shape[self.labels.index(label)] for label in labels)

    def ordered(self, labels: str) -> Value:
        return ops.transpose(self.x, [self.labels.index(label) for label in labels])

    def keeping(self, wanted: str) -> "_Term":
        """Summed over every label that is not `wanted`."""
        axes = [axis for axis, label in enumerate(self.labels) if label not in wanted]
        return _Term(ops.sum(self.x, axes), _those(self.labels, wanted))


def einsum(equation: str, operands: Sequence[Value]) -> Value:
    """Contracts `operands` from left to right, by NumPy's rules."""
    left, arrow, right = equation.replace(" ", "").partition("->")
    texts = left.split(",")
    if len(texts) != len(operands):
        raise ShapeError(f"The equation {equation[:80]!r} does not have one term for each of {len(operands)} operands.")
    labels = [_labels(text, x.rank) for text, x in zip(texts, operands, strict=True)]
    counts = Counter("".join(labels))
    spread = _those(_ELLIPSIS_LABELS, "".join(counts))
    if arrow:
        output = _labels(right, len(right) - 3 + len(spread) if "..." in right else len(right))
    else:
        output = "".join(sorted(label for label, count in counts.items() if count == 1 or label in spread))
    if len(set(output)) < len(output) or not counts.keys() >= set(output):
        raise ShapeError(f"The result of {equation[:80]!r} repeats a label, or has one that no operand has.")
    terms = [_without_repeats(_Term(x, names)) for x, names in zip(operands, labels, strict=True)]
    total = terms[0]
    counts -= Counter(labels[0])
    for term, names in zip(terms[1:], labels[1:], strict=True):
        counts -= Counter(names)
        total = _contract(total, term, output + "".join(counts))
    return total.keeping(output).ordered(output)


def _labels(text: str, rank: int) -> str:
    """The labels of a term, with its ellipsis spelled out."""
    match = _TERM.fullmatch(text)
    head, ellipsis, tail = match.groups("") if match else ("", "", "")
    spread = rank - len(head) - len(tail)
    if not match or spread < 0 or (spread and not ellipsis):
        raise ShapeError(f"The term {text[:80]!r} does not label a tensor of rank {rank}.")
    return head + _ELLIPSIS_LABELS[len(_ELLIPSIS_LABELS) - spread :] + tail


def _those(labels: str, wanted: str) -> str:
    return "".join(label for label in labels if label in wanted)


def _without(labels: str, unwanted: str) -> str:
    return "".join(label for label in labels if label not in unwanted)


def _without_repeats(term: _Term) -> _Term:
    for first, label in enumerate(term.labels):
        if (second := term.labels.find(label, first + 1)) >= 0:
            if not agree(term.x.shape[first], term.x.shape[second]):
                raise ShapeError(f"The label {label} names axes of two lengths in {term.x.type}.")
            labels = term.labels.replace(label, "", 2) + label
            return _without_repeats(_Term(diagonal(term.x, 0, first, second), labels))
    return term


def _contract(a: _Term, b: _Term, wanted: str) -> _Term:
    a, b = a.keeping(wanted + b.labels), b.keeping(wanted + a.labels)
    shared = _those(a.labels, b.labels)
    batch, inner = _those(shared, wanted), _without(shared, wanted)
    rows, columns = _without(a.labels, shared), _without(b.labels, shared)
    depth = ops.broadcast_shapes(a.sizes(inner), b.sizes(inner))
    left = ops.broadcast(a.ordered(batch + rows + inner), a.sizes(batch + rows) + depth)
    right = ops.broadcast(b.ordered(batch + inner + columns), b.sizes(batch) + depth + b.sizes(columns))
    left = ops.reshape(left, (*a.sizes(batch), dims.product(a.sizes(rows)), dims.product(depth)))
    right = ops.reshape(right, (*b.sizes(batch), dims.product(depth), dims.product(b.sizes(columns))))
    product = left @ right if inner else left * right
    return _Term(ops.reshape(product, product.shape[:-2] + a.sizes(rows) + b.sizes(columns)), batch + rows + columns)
