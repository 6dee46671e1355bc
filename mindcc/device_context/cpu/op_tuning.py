"""How kernels run on the CPU."""

from mindcc._tensor.context import set_context

__all__ = ["threads_num"]


def threads_num(num: int) -> None:
    """How many threads compiled code uses from now on."""
    set_context(runtime_num_threads=num)
