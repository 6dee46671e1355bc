"""Derivatives of the matrix product."""

from mindcc.ir import dims, ops
from mindcc.ir.autodiff.rules import vjp
from mindcc.ir.dims import Shape
from mindcc.ir.value import Value


@vjp(ops.matmul, by=0)
def _(grad: Value, out: Value, a: Value, b: Value) -> Value:
    return _product_like(a, grad, _transposed(b))


@vjp(ops.matmul, by=1)
def _(grad: Value, out: Value, a: Value, b: Value) -> Value:
    return _product_like(b, _transposed(a), grad)


def _product_like(operand: Value, left: Value, right: Value) -> Value:
    """`left @ right` as the cotangent of `operand`, laid out as that is in memory: Dense's weights are transposed."""
    if _lies_transposed(operand):
        product = _transposed(_summed_product(_transposed(right), _transposed(left), operand.shape[:-2]))
    else:
        product = _summed_product(left, right, operand.shape[:-2])
    return ops.reshape(product, operand.shape)


def _summed_product(left: Value, right: Value, batch: Shape) -> Value:
    """`left @ right` summed over the axes at which `batch` has length 1, which is one deeper product."""
    summed = [axis for axis, size in enumerate(batch) if size == 1]
    if not summed:
        return left @ right
    kept = [axis for axis in range(len(batch)) if axis not in summed]
    depth = dims.product(right.shape[axis] for axis in (*summed, -2))

    def deepened(x: Value) -> Value:
        ordered = ops.transpose(x, (*kept, *summed, -2, -1))
        return ops.reshape(ordered, (*ordered.shape[: len(kept)], depth, x.shape[-1]))

    return _transposed(deepened(_transposed(left))) @ deepened(right)


def _lies_transposed(x: Value) -> bool:
    while x.op is ops.cast or (x.op is ops.reshape and x.shape[-2:] == x.args[0].shape[-2:]):
        x = x.args[0]
    return x.op is ops.transpose and x.attrs["axes"][-2] == x.rank - 1


def _transposed(x: Value) -> Value:
    return ops.swap_axes(x, -1, -2)
