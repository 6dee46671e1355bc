"""What a user sees of a model's inputs and outputs."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from mindcc.codegen.project.signature import Tensor
    from mindcc.ir.dtypes import DType


class Described(NamedTuple):
    """An open size is its name or formula. None stands for a size, a rank or a type that a file does not tell."""

    name: str
    dtype: DType | None
    shape: tuple[int | str | None, ...] | None

    @staticmethod
    def of(tensor: Tensor) -> Described:
        return Described(tensor.name, tensor.dtype, tuple(x if isinstance(x, int) else str(x) for x in tensor.shape))

    @property
    def type(self) -> str:
        sizes = ["..."] if self.shape is None else ["?" if size is None else str(size) for size in self.shape]
        return f"{'?' if self.dtype is None else self.dtype}[{', '.join(sizes)}]"
