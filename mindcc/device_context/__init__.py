"""Settings of each kind of device."""

from mindcc.device_context import cpu

__all__ = ["cpu"]
