"""Settings of the process: the mode, the device and the number of threads."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from mindcc._tensor import scope
from mindcc.ir.errors import ArgumentError, UnsupportedError
from mindcc.ir.ops.collectives import Collective

GRAPH_MODE, PYNATIVE_MODE = 0, 1
STRICT, COMPATIBLE, LAX = 0, 1, 2

_TARGETS = {"CPU": "native", "GPU": "cuda"}

# Each choice asks for at most what mindcc always does.
_CHOICES: dict[str, tuple[object, ...]] = {
    "deterministic": ("OFF", "ON"),
    "pynative_synchronize": (False, True),
    "jit_syntax_level": (STRICT, COMPATIBLE, LAX),
    "save_graphs": (False, 0),
    "enable_graph_kernel": (False, True),
}
_JIT_CHOICES: dict[str, tuple[object, ...]] = {
    "jit_level": ("", "O0", "O1", "O2"),
    "exc_mode": ("auto",),
    "jit_syntax_level": ("", "STRICT", "COMPATIBLE", "LAX"),
    "infer_boost": ("off",),
}


class JitConfig:
    """Checks options of compilation. None changes anything, since compiled code is always fully optimised."""

    def __init__(self, jit_level: str = "", **options: Any) -> None:
        self.jit_config_dict = {"jit_level": jit_level, **options}
        for name, value in self.jit_config_dict.items():
            if name not in _JIT_CHOICES:
                raise UnsupportedError(f"mindcc has no jit setting {name!r}. Leave it out.")
            _check_choice(name, value, _JIT_CHOICES[name])


@dataclass(eq=False)
class Settings:
    mode: int = PYNATIVE_MODE
    device_target: str = "CPU"
    device_id: int = 0
    runtime_num_threads: int | None = None
    max_call_depth: int = 1000
    jit_config: dict[str, Any] = field(default_factory=dict)
    deterministic: str = "OFF"
    pynative_synchronize: bool = False
    jit_syntax_level: int = LAX
    save_graphs: bool = False
    enable_graph_kernel: bool = False

    @property
    def target(self) -> str:
        return _TARGETS[self.device_target]

    def _mc_stamp(self) -> tuple[object, ...]:
        return self.device_target, self.runtime_num_threads


settings = Settings()
_forced_eager = ContextVar("forced_eager", default=False)


def set_context(**options: Any) -> None:
    """Changes settings of the process, such as `mode`, `device_target` and `runtime_num_threads`.

    It takes the fields of `Settings`. If one is refused, none changes.
    """
    for name, value in options.items():
        _check(name, value)
    vars(settings).update(options)
    if "max_call_depth" in options:  # a level of cells takes a few frames of Python's
        sys.setrecursionlimit(max(sys.getrecursionlimit(), 8 * settings.max_call_depth))
    scope.stamp_changed()


def get_context(attr_key: str) -> Any:
    """One of the settings that `set_context` takes."""
    _check_name(attr_key)
    return getattr(settings, attr_key)


def set_device(device_target: str, device_id: int | None = None) -> None:
    """Where compiled code runs: on the "CPU" or the "GPU". The only `device_id` is 0."""
    set_context(device_target=device_target, device_id=device_id or 0)


def set_deterministic(deterministic: bool) -> None:
    """Only records the setting: compiled code always gives the same bits from run to run."""
    _check_choice("deterministic", deterministic, (False, True))
    set_context(deterministic="ON" if deterministic else "OFF")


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


def may_record() -> bool:
    """Ranks must exchange in one order, whenever each needs a value; so they, like a GPU, compile whole steps."""
    is_default = settings.mode == PYNATIVE_MODE and settings.device_target == "CPU"
    return is_default and not _forced_eager.get() and Collective.transport is None


def is_graph_mode() -> bool:
    return settings.mode == GRAPH_MODE


def _check_name(name: str) -> None:
    if name not in vars(settings):
        raise ArgumentError(f"mindcc has no setting {name!r}. Leave it out; it has {', '.join(vars(settings))}.")


def _check_choice(name: str, value: object, choices: tuple[object, ...]) -> None:
    if value not in choices:
        raise ArgumentError(f"In mindcc, {name} can be {' or '.join(map(repr, choices))}, not {value!r}.")


def _check(name: str, value: Any) -> None:
    _check_name(name)
    if name == "device_target":
        if value not in list(_TARGETS):
            raise UnsupportedError(f"mindcc cannot run on the device {value!r}. Use {' or '.join(_TARGETS)}.")
    elif name == "jit_config":
        if not isinstance(value, dict):
            raise ArgumentError(f"jit_config must be a dict, as in {{'jit_level': 'O1'}}, not {value!r}.")
        JitConfig(**value)
    elif name in _CHOICES:
        _check_choice(name, value, _CHOICES[name])
    else:
        low, high = {"mode": (0, 1), "device_id": (0, 0), "runtime_num_threads": (0, 256)}.get(name, (1, 1_000_000))
        if type(value) is not int or not low <= value <= high:
            raise ArgumentError(f"{name} must be a whole number from {low} to {high}, not {value!r}.")
