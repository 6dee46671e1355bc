"""Settings of the process: the mode, the device and the number of threads."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from mindcc.frontend.core import scope
from mindcc.ir.errors import ArgumentError, UnsupportedError

GRAPH_MODE, PYNATIVE_MODE = 0, 1

_TARGETS = {"CPU": "native"}


@dataclass(eq=False)
class Settings:
    mode: int = PYNATIVE_MODE
    device_target: str = "CPU"
    device_id: int = 0
    runtime_num_threads: int | None = None
    max_call_depth: int = 1000

    @property
    def target(self) -> str:
        return _TARGETS[self.device_target]

    def _stamp(self) -> tuple[object, ...]:
        return self.device_target, self.runtime_num_threads


settings = Settings()
_forced_eager = ContextVar("forced_eager", default=False)


def set_context(**options: Any) -> None:
    """Takes `mode`, `device_target`, `device_id`, `runtime_num_threads` and `max_call_depth`."""
    for name, value in options.items():
        _check(name, value)
    vars(settings).update(options)
    if "max_call_depth" in options:  # a level of cells takes a few frames of Python's
        sys.setrecursionlimit(max(sys.getrecursionlimit(), 8 * settings.max_call_depth))
    scope.stamp_changed()


def get_context(attr_key: str) -> Any:
    _check_name(attr_key)
    return getattr(settings, attr_key)


def set_device(device_target: str, device_id: int | None = None) -> None:
    set_context(device_target=device_target, device_id=device_id or 0)


def set_recursion_limit(recursion_limit: int = 1000) -> None:
    """How deeply cells and functions may nest in compiled code."""
    set_context(max_call_depth=recursion_limit)


@contextmanager
def eager() -> Iterator[None]:
    """Inside it nothing is compiled, whatever `jit` and the mode say, so that `print` and a debugger see values."""
    token = _forced_eager.set(True)
    try:
        yield
    finally:
        _forced_eager.reset(token)


def may_compile() -> bool:
    return not _forced_eager.get()


def is_graph_mode() -> bool:
    return settings.mode == GRAPH_MODE


def _check_name(name: str) -> None:
    if name not in vars(settings):
        raise ArgumentError(f"mindcc has no setting {name!r}. Leave it out; it has {', '.join(vars(settings))}.")


def _check(name: str, value: Any) -> None:
    _check_name(name)
    if name == "device_target":
        if value not in _TARGETS:
            raise UnsupportedError(f"mindcc cannot run on the device {value!r}. Use {' or '.join(_TARGETS)}.")
        return
    low, high = {"mode": (0, 1), "device_id": (0, 0), "runtime_num_threads": (0, 256)}.get(name, (1, 1_000_000))
    if type(value) is not int or not low <= value <= high:
        raise ArgumentError(f"{name} must be a whole number from {low} to {high}, not {value!r}.")
