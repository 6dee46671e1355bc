"""The derivative of a counted loop: the loop stacks what its derivative reads, and a second one runs backward."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress

from mindcc.ir import dtypes, ops
from mindcc.ir.autodiff.accumulation import total
from mindcc.ir.autodiff.rules import Cotangents, or_zeros
from mindcc.ir.autodiff.sweep import backward, dependants, gradients
from mindcc.ir.graph import Graph, walk
from mindcc.ir.operator import View
from mindcc.ir.substitution import substitute
from mindcc.ir.value import Value


def active_inputs(body: Graph, carried: int, wanted: Sequence[bool]) -> list[bool]:
    """Which inputs of a loop's body depend on the wanted operands, in some turn."""
    active = list(wanted)
    while True:
        reached = dependants(body.outputs[:carried], set(compress(body.inputs, active)))
        later = [at for at in range(carried) if body.outputs[at] in reached and not active[at]]
        if not later:
            return active
        for at in later:
            active[at] = True


class ReverseScan:
    """Differentiates one turn on the body's own values, then wraps a loop around the result.

    What is the same in every turn is computed and differentiated outside. The cotangent of such a value is a sum over
    the turns; where its terms are matrix products, their factors are stacked instead, for one deep product at the end.
    """

    def __init__(self, node: Value, grads: Cotangents, wanted: Sequence[bool]) -> None:
        self.node, self.body = node, node.attrs["body"]
        carried, varying = node.attrs["carried"], node.attrs["carried"] + node.attrs["sliced"]
        inputs, outputs = self.body.inputs, self.body.outputs
        self.operands = dict(zip(inputs, node.args, strict=True))
        self.active = list(compress(inputs, active_inputs(self.body, carried, wanted)))
        self.invariant = _invariants(self.body, inputs[varying:])
        self.sliced = inputs[carried:varying]
        has_no_turns = ops.equal(ops.scalar(node.attrs["length"], dtypes.int64), 0)
        for check in (x for x in self.body.values if x.op is ops.require and x in self.invariant):
            self.operands[check] = check.with_args([substitute(check.args, self.operands)[0] | has_no_turns])

        # Stand-ins for the cotangents of one turn's outputs, with their values after the last turn, or in all turns.
        seeds = [ops.parameter(output.type) for output in outputs]
        moving = [at for at in range(carried) if inputs[at] in self.active]
        self.last = {seeds[at]: or_zeros(grads[at], inputs[at]) for at in moving}
        self.sequences = {seed: grad for seed, grad in zip(seeds[carried:], grads[carried:], strict=True) if grad}

        used = {*outputs, *(arg for value in self.body.values if value not in self.invariant for arg in value.args)}
        self.carries = [inputs[at] for at in moving]
        self.elements = [x for x in self.sliced if x in self.active]
        self.weights = [x for x in dependants(outputs, set(self.active)) if x in self.invariant and x in used]
        wrt = [*self.carries, *self.elements, *self.weights]
        cotangents = [seed if seed in self.last or seed in self.sequences else None for seed in seeds]
        self.turn = dict(zip(wrt, gradients(outputs, cotangents, wrt), strict=True))

    def shares(self) -> Cotangents:
        terms = {weight: list(_terms(self.turn[weight])) for weight in self.weights}
        factors = {term: pair for parts in terms.values() for term in parts if (pair := self.factors(term))}
        summed = [
            term for term in dict.fromkeys(term for parts in terms.values() for term in parts) if term not in factors
        ]
        listed = [*(self.turn[x] for x in self.elements), *(factor for pair in factors.values() for factor in pair)]
        first, sums, stacks = self.run_backward(summed, listed)

        for term, pair in factors.items():
            left, right = (_merged_turns(stacks[factor]) for factor in pair)
            sums[term] = ops.reshape(ops.swap_axes(left, 0, 1) @ right, term.shape)
        of_weights = [ops.cast(total([ops.widen(sums[term]) for term in terms[x]]), x.dtype) for x in self.weights]
        found = dict(zip(self.carries, first, strict=True))
        found |= {x: ops.flip(stacks[self.turn[x]], 0) for x in self.elements}
        whole = [x for x in self.active if x in self.invariant]
        for x, share in zip(whole, backward(self.weights, of_weights, whole), strict=True):
            if share is not None:
                (found[x],) = substitute([share], self.operands)
        return [found.get(x) for x in self.body.inputs]

    def factors(self, term: Value) -> tuple[Value, Value] | None:
        """`left` and `right`, if `term` is `left.T @ right`."""
        product = term.args[0] if term.op is ops.reshape else term
        if product.op is not ops.matmul or product.rank != 2 or self.body.sizes:
            return None
        return ops.swap_axes(product.args[0], 0, 1), product.args[1]

    def run_backward(
        self, summed: Sequence[Value], listed: Sequence[Value]
    ) -> tuple[list[Value], dict[Value, Value], dict[Value, Value]]:
        """The cotangents of the first carries, the sums of `summed`, and `listed` stacked from the last turn on."""
        carries = [self.turn[x] for x in self.carries]
        outside, given = self.needs([*carries, *summed, *listed])
        stacked = [value for value in dict.fromkeys(listed) if value not in given]
        roots, count = [*carries, *summed, *stacked], len(carries) + len(summed)

        def turn(*values: Value) -> list[Value]:
            known = dict(zip((*self.last, *given), (*values[: len(carries)], *values[count:]), strict=False))
            found = substitute(roots, outside | known, self.body.sizes)
            for at in range(len(carries), count):
                found[at] = values[at] + ops.widen(found[at])
            return found

        initial = [*self.last.values(), *(ops.widen(or_zeros(None, term)) for term in summed)]
        results = ops.trace_scan(turn, initial, [*given.values()] or [ops.iota(length=self.node.attrs["length"])])
        sums = dict(zip(summed, results[len(carries) : count], strict=True))
        return results[: len(carries)], sums, given | dict(zip(stacked, results[count:], strict=True))

    def needs(self, roots: Sequence[Value]) -> tuple[dict[Value, Value], dict[Value, Value]]:
        """What `roots` read of the forward loop: values computed outside it, and sequences from the last turn on."""
        # A size that is measured within a turn cannot leave it. Then only the carries are kept, and the turn is redone.
        forward = set(self.body.inputs if self.body.sizes else self.body.values)

        def is_read(value: Value) -> bool:
            is_kept = not (value.is_constant or value.type.parts or isinstance(value.op, View))
            return value in self.sequences or value in self.invariant or (value in forward and is_kept)

        reads = [value for value in walk([*roots, *dict(self.body.sizes).values()], stop=is_read) if is_read(value)]
        outside = [value for value in reads if value in self.invariant]
        known = self.sequences | {x: self.operands[x] for x in self.sliced}
        kept = [value for value in reads if value not in self.invariant and value not in known]
        if kept:
            keeping = replace(self.body, outputs=(*self.body.outputs, *kept))
            stacks = ops.results(ops.scan(*self.node.args, **{**self.node.attrs, "body": keeping}))
            known |= dict(zip(kept, stacks[-len(kept) :], strict=True))
        return (
            dict(zip(outside, substitute(outside, self.operands), strict=True)),
            {value: ops.flip(known[value], 0) for value in reads if value in known},
        )


def _invariants(body: Graph, whole: Sequence[Value]) -> set[Value]:
    found = set(whole)
    for value in () if body.sizes else body.values:
        if value.args and all(arg in found or arg.is_constant for arg in value.args):
            found.add(value)
    return found


def _terms(value: Value) -> Iterator[Value]:
    def is_term(value: Value) -> bool:
        return value.op is not ops.add or any(arg.shape != value.shape for arg in value.args)

    pending = [value]
    while pending:
        value = pending.pop()
        if is_term(value):
            yield value
        else:
            pending += value.args


def _merged_turns(stack: Value) -> Value:
    return ops.reshape(stack, (stack.shape[0] * stack.shape[1], stack.shape[2]))
