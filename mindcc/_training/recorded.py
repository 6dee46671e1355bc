"""`Updater`: the base of both families of optimizers."""

from typing import Any

from mindcc._tensor import scope
from mindcc._tensor.recording import record
from mindcc._tracing.cell import Cell


class Updater(Cell):
    """A cell whose call ends a record, which is then compiled at first sight."""

    _mc_stamps_containers = True

    def __init__(self) -> None:
        super().__init__(auto_prefix=False)

    def _mc_record(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if scope.current():
            return super()._mc_record(args, kwargs)
        with record.updating(self):
            return super()._mc_record(args, kwargs)
