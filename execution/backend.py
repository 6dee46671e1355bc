"""What differs between the kinds of device, from the compiler to the memory that a model works on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import TYPE_CHECKING

from mindcc.codegen.targets import Target, aligned
from mindcc.execution import machine, memory
from mindcc.execution.executable import Executable
from mindcc.execution.toolchain import Toolchain

if TYPE_CHECKING:
    from mindcc.execution.cuda.array import DeviceArray
    from mindcc.ir.dtypes import Array


class Backend:
    """C for a CPU. Another back end changes what it must."""

    executable = Executable

    def __init__(self, target: Target) -> None:
        self.target = target

    def product_toolchain(self) -> Toolchain:
        """What builds for other machines."""
        return Toolchain.for_product(self.target)

    def running_toolchain(self) -> Toolchain:
        """What builds a model that Python calls. Under an emulator it is a static program, needing no libraries."""
        if not machine.emulator():
            return Toolchain.find()
        toolchain = self.product_toolchain()
        return replace(toolchain, user_flags=("-static", *toolchain.user_flags))

    def room_for(self, arrays: Sequence[Array]) -> list[Array | DeviceArray]:
        """Dense, aligned arrays like these, where the model works. They share a block, which can lie on huge pages."""
        *starts, end = accumulate((aligned(array.nbytes) for array in arrays), initial=0)
        block = memory.allocate(max(end, 1))
        return [block[at : at + x.nbytes].view(x.dtype).reshape(x.shape) for at, x in zip(starts, arrays, strict=True)]
