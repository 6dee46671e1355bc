"""Settings of the CPU."""

from mindcc.device_context.cpu import op_tuning

__all__ = ["device_count", "is_available", "op_tuning"]


def device_count() -> int:
    """Always 1: all cores count as one device."""
    return 1


def is_available() -> bool:
    """Always True."""
    return True
