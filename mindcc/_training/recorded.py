"""`Updater`: the base of both families of optimizers, whose step is one node of the record."""

from collections.abc import Sequence
from typing import Any

from mindcc._tensor import scope
from mindcc._tensor.operation import unwrap, wrap
from mindcc._tensor.recording import record
from mindcc._tensor.routines import NOT_RECORDED, Routines
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell import Cell
from mindcc.ir.errors import UnsupportedError
from mindcc.ir.value import Value


class Updater(Cell):
    """One that runs any code of the user's is recorded operation by operation instead."""

    def __init__(self) -> None:
        super().__init__(auto_prefix=False)
        self._mc_routines = Routines()

    def _mc_call(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if scope.current() or not record.is_on():
            return super()._mc_call(args, kwargs)
        record.begin(self)
        with record.updating(self):
            if len(args) == 1 and not kwargs and _are_dense(args[0]):
                gradients = unwrap(args[0])
                if (result := self._mc_routines.call(self.__step, (id(self), gradients), {})) is not NOT_RECORDED:
                    return wrap(result)
            return self._mc_run(*args, **kwargs)

    def __step(self, owner: int, gradients: Sequence[Value]) -> Any:
        """A shallow copy shares the routines, and `owner` keeps them apart."""
        if not all(cell._mc_is_all_ours() for _, cell in self.cells_and_names()):
            raise UnsupportedError("The user's Python must run at each step.")
        return unwrap(self._mc_run(wrap(gradients)))


def _are_dense(gradients: object) -> bool:
    return isinstance(gradients, tuple | list) and all(type(gradient) is Tensor for gradient in gradients)
