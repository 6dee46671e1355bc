"""`set_dump`: writes what goes into and comes out of a cell to files."""

import itertools
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mindcc._tensor import trees
from mindcc._tensor.reports import report
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell import Cell
from mindcc.execution.files import replacing, write_npy
from mindcc.ir import dtypes
from mindcc.ir.errors import ArgumentError

_LONGEST_NAME = 200

_calls = itertools.count()


def set_dump(target: Cell, enabled: bool = True, *, path: str | os.PathLike[str] = "dump") -> None:
    """From now on, each call of `target` writes its tensors to the folder `path`, as in `000007.head.output0.npy`.

    The number counts the dumped calls of all cells in this process. bfloat16 is written as float32.

    `set_dump(target, False)` ends that. No configuration file is read.
    """
    if not isinstance(target, Cell) or not isinstance(enabled, bool):
        raise ArgumentError(f"set_dump takes a cell and True or False, not a {type(target).__name__} and {enabled!r}.")
    if earlier := vars(target).pop("_dump", None):
        earlier.remove()
    if enabled:
        vars(target)["_dump"] = target.register_forward_hook(_Dump(Path(path).absolute()))


@dataclass(frozen=True)
class _Dump:
    folder: Path

    def __call__(self, cell: Cell, inputs: Any, outputs: Any) -> None:
        name = re.sub(r"[^\w.-]", "_", cell._mc_path or cell.cls_name, flags=re.ASCII)[-_LONGEST_NAME:]
        report(f"The dump of {name!r}", {"input": inputs, "output": outputs}, lambda sides: self._write(name, sides))

    def _write(self, name: str, sides: dict[str, Any]) -> None:
        call = next(_calls)
        for side, tree in sides.items():
            for at, array in enumerate(leaf._array() for leaf in trees.leaves(tree) if isinstance(leaf, Tensor)):
                with replacing(self.folder / f"{call:06}.{name}.{side}{at}.npy") as file:
                    write_npy(file, array.astype(np.float32) if array.dtype == dtypes.bfloat16 else array)
