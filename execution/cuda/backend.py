"""The back end for NVIDIA's GPUs."""

from collections.abc import Sequence

from mindcc.execution.backend import Backend
from mindcc.execution.cuda.array import DeviceArray
from mindcc.execution.cuda.device import Device
from mindcc.execution.cuda.executable import CudaExecutable
from mindcc.execution.cuda.nvcc import Nvcc
from mindcc.ir.dtypes import Array


class CudaBackend(Backend):
    executable = CudaExecutable

    def product_toolchain(self) -> Nvcc:
        return Nvcc.find()

    def running_toolchain(self) -> Nvcc:
        return Nvcc.find(Device.current().capability)

    def room_for(self, arrays: Sequence[Array]) -> list[Array | DeviceArray]:
        return [DeviceArray(Device.current(), x.dtype, x.shape) for x in arrays]
