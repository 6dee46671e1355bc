"""A traced function as native code that works in place on the tensors that it captured."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from mindcc._tensor import scope, storage, trees
from mindcc._tensor.compiling import compile_for_tensors
from mindcc._tensor.context import settings
from mindcc._tensor.control import refusal
from mindcc._tensor.parameter import Parameter
from mindcc._tensor.recording import record
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.tracing import Output, Traced
from mindcc.execution import arguments
from mindcc.ir import ops
from mindcc.ir.dtypes import Array
from mindcc.ir.graph import Graph, walk
from mindcc.ir.ops.markers import strip_markers
from mindcc.ir.value import Value

# Weights that are built in get folded and packed once, but each change of them costs a compilation.
_MOST_THAWS = 1


class Compiled:
    def __init__(self, traced: Traced, packs_alike: bool = False) -> None:
        record.take_over(*traced.state)
        read_only, changing = set(traced.read_only), set(traced.differentiated)
        frozen = {tensor for tensor in read_only - changing if _is_steady(tensor)}
        self._written = [tensor for tensor in traced.state if tensor not in read_only]
        self._written_inputs = list(traced.written_inputs)
        self._leaves, self._structure = trees.flatten(traced.result)
        self._reports = [(len(report.values), report.deliver) for report in traced.reports]
        self._output_count = len(traced.outputs)
        extra = [*(value for report in traced.reports for value in report.values), *traced.written_inputs.values()]
        if not (traced.outputs or extra or traced.passed.is_constant):
            extra = [traced.passed]
        graph = replace(traced, reports=()).graph(frozen, extra)
        self._executable = compile_for_tensors(graph, packs_alike)
        self.is_ranged = bool(self._executable.signature.ranged)
        self._lent = lent = [tensor for tensor in traced.state if tensor not in frozen]
        moved = storage.give_buffers(lent)
        self._executable.lend([tensor._buffer for tensor in lent])
        for tensor in self._written:
            tensor._thaw()
        for tensor in frozen:
            tensor._is_frozen = True
        also: list[scope.Stamped] = [settings, *self._written, *moved]
        self._stamps = {**traced.stamps, **{subject: subject._mc_stamp() for subject in also}}
        self._bindings = traced.bindings
        self._written_set = frozenset(self._written)
        self._checked_at, self._was_current = -1, False

    def is_current(self) -> bool:
        if storage.exposed:
            storage.look_at_exposed()
        if self._checked_at != scope.epoch:
            self._checked_at = scope.epoch
            self._was_current = all(subject._mc_stamp() == stamp for subject, stamp in self._stamps.items())
        return self._was_current and self._bindings.hold()

    def takes(self, inputs: Sequence[Tensor]) -> bool:
        return arguments.takes(self._executable.signature, [tensor.shape for tensor in inputs])

    def __call__(self, inputs: Sequence[Tensor]) -> Any:
        if self._written or self._written_inputs:
            self._check_overlap(inputs)
        record.settle()
        record.take_over(*self._lent)
        with storage.writing_in_place(self._written):
            arrays = _several(self._executable.call([tensor._array() for tensor in inputs]))
        if self._reports:
            reported = iter(arrays[self._output_count :])
            for count, deliver in self._reports:
                deliver(list(islice(reported, count)))
        for at, array in zip(reversed(self._written_inputs), reversed(arrays), strict=False):
            inputs[at]._write(ops.constant(array))
        return trees.unflatten(self._structure, [_returned(leaf, arrays) for leaf in self._leaves])

    def _check_overlap(self, inputs: Sequence[Tensor]) -> None:
        """The graph takes each input for a tensor of its own, and itself for the only writer."""
        if self._written and scope.postponed.get() is not None:
            raise refusal("A signal handler cannot update parameters by compiled code during a call. Set a flag there.")
        bases = [tensor._view[0] if tensor._view else tensor for tensor in inputs]
        written = [bases[at] for at in self._written_inputs]
        is_shared = any(x in self._stamps or sum(base is x for base in bases) > 1 for x in written)
        if is_shared or not self._written_set.isdisjoint(bases):
            raise refusal(
                "An argument shares its elements with another tensor that this function uses, and the function writes "
                "one of them in place. Pass a copy, made with `.copy()`."
            )


def compute_compiled(values: Sequence[Value]) -> list[Value]:
    """Values that depend on no input, as constants. Their code is cached by the graph's form, not by its data."""
    order = list(walk(values))
    new = {value: ops.parameter(value.type) for value in order if _may_vary(value)}
    starts, inputs = [value.data for value in new], list(new.values())
    for value in order:
        if value not in new:
            new[value] = value.with_args([new[arg] for arg in value.args])
    executable = compile_for_tensors(strip_markers(Graph.of(inputs, [new[value] for value in values])))
    return [ops.constant(array) for array in _several(executable.call(starts))]


def _may_vary(value: Value) -> bool:
    """Even a scalar may come from this call's data. Only those that kernels are tuned for are built in."""
    return value.data is not None and (value.rank > 0 or value.data.item() not in (0, 1))


def _is_steady(tensor: Tensor) -> bool:
    is_weight = isinstance(tensor, Parameter) and not tensor._is_volatile
    return is_weight and tensor._buffer is None and tensor._thaws <= _MOST_THAWS


def _several(result: Array | tuple[Array, ...]) -> tuple[Array, ...]:
    return result if isinstance(result, tuple) else (result,)


def _returned(leaf: Any, arrays: Sequence[Array]) -> Any:
    if not isinstance(leaf, Output):
        return leaf
    return int(arrays[leaf.index]) if leaf.is_size else Tensor._of(ops.constant(arrays[leaf.index]))
