"""The scope in which a function becomes a graph that outlives the call."""

from collections.abc import Collection, Hashable

from mindcc._tensor.parameter import Parameter
from mindcc._tensor.scope import Scope, Stamped
from mindcc._tensor.tensor import Tensor
from mindcc.ir import ops
from mindcc.ir.value import Type, Value


class Trace(Scope):
    """Parameters, `variables` and tensors with a buffer are its state. Other tensors are built in."""

    is_compiling = True

    def __init__(self, variables: Collection[Tensor]) -> None:
        super().__init__()
        self.variables = variables
        self.before: dict[Tensor, Value] = {}
        self.stamps: dict[Stamped, Hashable] = {}

    def read_outer(self, tensor: Tensor) -> Value:
        tensor._look_again()
        self.depend_on(tensor)
        if not (isinstance(tensor, Parameter) or tensor._buffer is not None or tensor in self.variables):
            tensor._is_frozen = True
            return tensor._own_value()
        if tensor not in self.before:
            typed = tensor._own_value() if tensor._buffer is None else tensor._buffer
            name = tensor.name if isinstance(tensor, Parameter) else f"tensor{len(self.before)}"
            self.before[tensor] = ops.parameter(Type(typed.dtype, typed.shape), name)
            self.before[tensor].serial = self.since  # it is older than any branch or loop that is first to read it
        return self.before[tensor]

    def depend_on(self, subject: Stamped) -> None:
        if subject not in self.stamps and getattr(subject, "_mc_born", 0) < self.since:
            self.stamps[subject] = subject._mc_stamp()
