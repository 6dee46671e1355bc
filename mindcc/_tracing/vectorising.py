"""`vmap`, and the Jacobians, which are derivatives mapped over the rows of an identity matrix."""

from collections.abc import Callable, Sequence
from typing import Any

from mindcc._tensor import context, trees
from mindcc._tensor.blame import blamed
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.gradients import (
    check_function,
    check_positions,
    chosen_positions,
    pushed_forward,
    split_aux,
    tensors_in,
    unpacked,
)
from mindcc._tracing.tape import Passage, Tape, traceable, values_of
from mindcc.ir import dtypes, ops
from mindcc.ir.batching import batched
from mindcc.ir.errors import ArgumentError, ShapeError, UnsupportedError
from mindcc.ir.graph import walk
from mindcc.ir.operator import axis_index, replace_at
from mindcc.ir.value import Type, Value


def vmap(
    fn: Callable[..., Any], in_axes: int | Sequence[Any] | None = 0, out_axes: int | Sequence[Any] | None = 0
) -> Callable[..., Any]:
    """`fn` for all slices of its arguments along `in_axes` at once, with the results stacked along `out_axes`.

    Either is an axis, None for what is the same in all slices, or a tuple of those with an entry for each tensor.
    """
    check_function(fn)

    def mapped(*args: Any, **kwargs: Any) -> Any:
        passage = Passage()
        passage.wants_compilation = context.is_graph_mode()
        passage.lane = ops.parameter(Type(dtypes.int64, ()))
        return passage.run(lambda: _map(passage, lambda *args: traceable(fn)(*args, **kwargs), args, in_axes, out_axes))

    return mapped


def _map(passage: Passage, fn: Callable[..., Any], args: Sequence[Any], in_axes: Any, out_axes: Any) -> Any:
    leaves, structure = trees.flatten(args)
    batches: dict[Value, Value] = {}
    for at, axis in enumerate(_axes_for(args, in_axes, "in_axes")):
        if axis is not None and isinstance(leaves[at], Tensor):
            whole = leaves[at]._value
            one = ops.parameter(Type(whole.dtype, replace_at(whole.shape, axis_index(axis, whole.rank))))
            batches[one], leaves[at] = ops.move_axis(whole, axis, 0), Tensor._of(one)
    sizes = list(dict.fromkeys(batch.shape[0] for batch in batches.values()))
    if len(sizes) != 1:
        raise blamed(ShapeError(f"vmap needs mapped axes of one length, but found {sizes or 'none'}."))
    slices = {leaf: leaf._value for leaf in leaves if isinstance(leaf, Tensor) and leaf._value in batches}
    assert passage.lane
    batches[passage.lane] = ops.iota(length=sizes[0])

    def varies(value: Value) -> bool:
        return any(x in batches for x in walk([value], stop=lambda x: x.serial < passage.since))

    result = values_of(fn(*trees.unflatten(structure, leaves)))
    if (passed := passage.root.passed) is not None and passed in passage.writes:
        passage.writes[passed] = ops.provided(batched([passage.writes[passed]], batches)[0], ops.constant(True))
    if any(map(varies, passage.writes.values())) or any(leaf._value is not one for leaf, one in slices.items()):
        raise blamed(UnsupportedError("Under vmap, a tensor from outside cannot be written. Return the value instead."))
    leaves, structure = trees.flatten(result)
    outputs = [leaf for leaf in leaves if isinstance(leaf, Value)]
    stacks = dict(zip(outputs, batched(outputs, batches), strict=True))
    for at, axis in enumerate(_axes_for(result, out_axes, "out_axes")):
        if isinstance(leaves[at], Value) and axis is not None:
            leaves[at] = ops.move_axis(stacks[leaves[at]], 0, axis)
        elif isinstance(leaves[at], Value) and varies(leaves[at]):
            raise blamed(ArgumentError(f"Output {at} differs from slice to slice, so its out_axes cannot be None."))
    return trees.unflatten(structure, leaves)


def _axes_for(tree: Any, axes: Any, name: str) -> list[int | None]:
    """An axis for each leaf of `tree`."""
    if axes is None or type(axes) is int:
        return [axes] * len(trees.leaves(tree))
    parts = tree if isinstance(tree, tuple | list) else (tree,)
    if not isinstance(axes, tuple | list) or len(axes) != len(parts):
        raise blamed(ArgumentError(f"{name} must be an axis, None, or a tuple of {len(parts)} of those, not {axes!r}."))
    return [axis for part, entry in zip(parts, axes, strict=True) for axis in _axes_for(part, entry, name)]


def jacrev(
    fn: Callable[..., Any], grad_position: int | tuple[int, ...] = 0, has_aux: bool = False
) -> Callable[..., Any]:
    """A function that gives [*output shape, *input shape] for each output, and within that for each position."""
    return _jacobian(_by_rows, fn, grad_position, has_aux)


def jacfwd(
    fn: Callable[..., Any], grad_position: int | tuple[int, ...] = 0, has_aux: bool = False
) -> Callable[..., Any]:
    """`jacrev` in forward mode, which is less work where the inputs are smaller than the outputs."""
    return _jacobian(_by_columns, fn, grad_position, has_aux)


def _jacobian(
    blocks_of: Callable[[Tape, list[Tensor], list[Tensor]], Sequence[Sequence[Value]]],
    fn: Callable[..., Any],
    positions: int | tuple[int, ...],
    has_aux: bool,
) -> Callable[..., Any]:
    check_function(fn, has_aux=has_aux)
    check_positions(() if positions is None else positions)

    def differentiate(tape: Tape, args: list[Any], kwargs: dict[str, Any]) -> Any:
        chosen = chosen_positions(positions, args)
        for at in chosen:
            args[at] = trees.map_leaves(tape.watched, args[at])
        result = tape.call(fn, args, kwargs)
        main, aux = split_aux(result) if has_aux else (result, ())
        by = unpacked([args[at] for at in chosen])
        blocks = [_in_place_of(by, row) for row in blocks_of(tape, tensors_in(main), tensors_in(by))]
        return (_in_place_of(main, blocks), unpacked(aux)) if has_aux else _in_place_of(main, blocks)

    def jacobian(*args: Any, **kwargs: Any) -> Any:
        tape = Tape()
        return tape.run(lambda: differentiate(tape, list(args), kwargs))

    return jacobian


def _by_rows(tape: Tape, outputs: list[Tensor], inputs: list[Tensor]) -> list[list[Value]]:
    rows = []
    for output in values_of(outputs):
        seed = ops.parameter(output.type)
        stacks = batched(tape.gradients([output], [seed], inputs), {seed: _basis(output)})
        rows.append([ops.reshape(stack, (*output.shape, *stack.shape[1:])) for stack in stacks])
    return rows


def _by_columns(tape: Tape, outputs: list[Tensor], inputs: list[Tensor]) -> list[tuple[Value, ...]]:
    columns = []
    for tensor in inputs:
        (x,) = tape.variables.get(tensor, [tensor._value])
        seed = ops.parameter(x.type)
        stacks = batched(pushed_forward(outputs, [x], [seed]), {seed: _basis(x)})
        columns.append([ops.reshape(ops.move_axis(stack, 0, -1), (*stack.shape[1:], *x.shape)) for stack in stacks])
    return list(zip(*columns, strict=True))


def _basis(like: Value) -> Value:
    steps = ops.iota(length=like.size)
    return ops.reshape(ops.cast(ops.equal(ops.expand_dims(steps, 1), steps), like.dtype), (like.size, *like.shape))


def _in_place_of(tree: Any, entries: Sequence[Any]) -> Any:
    remaining = iter(entries)
    return trees.map_leaves(lambda leaf: next(remaining) if isinstance(leaf, Tensor) else None, tree)
