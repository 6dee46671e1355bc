"""Settings of the process: the mode, the device and the number of threads."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from mindcc._tensor import scope
from mindcc.execution import machine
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
    "save_graphs": (False, True, 2, 3),
    "precompile_only": (False, True),
    "grad_for_scalar": (False, True),
    "enable_graph_kernel": (False, True),
}
# These tune other devices, or caches. They are kept, and change nothing.
_FOR_OTHERS = [
    "aoe_config",
    "aoe_tune_mode",
    "ascend_config",
    "check_bprop",
    "compile_cache_path",
    "debug_level",
    "disable_format_transform",
    "enable_compile_cache",
    "enable_reduce_precision",
    "env_config_path",
    "exception_dump",
    "exec_order",
    "gpu_config",
    "graph_kernel_flags",
    "inter_op_parallel_num",
    "max_device_memory",
    "memory_offload",
    "memory_optimize_level",
    "mempool_block_size",
    "op_timeout",
    "reserve_class_name_in_scope",
    "support_binary",
    "variable_memory_max_size",
]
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
    save_graphs_path: str = "."
    enable_graph_kernel: bool = False
    print_file_path: str = ""
    precompile_only: bool = False
    grad_for_scalar: bool = False

    @property
    def target(self) -> str:
        return _TARGETS[self.device_target]

    def _mc_stamp(self) -> tuple[object, ...]:
        return self.device_target, self.device_id, self.runtime_num_threads, self.grad_for_scalar


settings = Settings()
_forced_eager = ContextVar("forced_eager", default=False)


def set_context(**options: Any) -> None:
    """Changes settings of the process, such as `mode`, `device_target` and `runtime_num_threads`.

    - `mode`: `PYNATIVE_MODE`, the default, or `GRAPH_MODE`.
    - `device_target`, `device_id`: "CPU", the default, or "GPU", and the GPU's number.
    - `runtime_num_threads`: the threads of compiled code.
    - `max_call_depth`: how deeply cells may nest.
    - `precompile_only`: compile, but run nothing and return None.
    - `grad_for_scalar`: differentiate by Python numbers too.
    - `save_graphs`, `save_graphs_path`: write the graph after each pass, as text.
    - `print_file_path`: where `ops.print_` writes, for `parse_print`.
    - `max_device_memory`, `ascend_config`, `enable_compile_cache` and the like tune other devices or caches, and change
      nothing. Nor do `jit_config`, `jit_syntax_level`, `enable_graph_kernel`, `deterministic` and
      `pynative_synchronize`: code is always fully optimised, deterministic and synchronous.

    Any other setting is refused by name, and then none changes.
    """
    for name, value in options.items():
        _check(name, value)
    vars(settings).update(options)
    machine.chosen.gpu = settings.device_id if settings.device_target == "GPU" else None
    if "max_call_depth" in options:  # a level of cells takes a few frames of Python's
        sys.setrecursionlimit(max(sys.getrecursionlimit(), 8 * settings.max_call_depth))
    scope.stamp_changed()


def get_context(attr_key: str) -> Any:
    """One of the settings that `set_context` takes."""
    _check_name(attr_key)
    return getattr(settings, attr_key, None)


def get_jit_config() -> dict[str, Any]:
    """What `set_context(jit_config=...)` has set."""
    return dict(settings.jit_config)


def set_device(device_target: str, device_id: int | None = None) -> None:
    """Where compiled code runs: on the "CPU" or the "GPU". Choose among several GPUs before anything runs on one."""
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
    if name not in vars(settings) and name not in _FOR_OTHERS:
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
    elif name in ("save_graphs_path", "print_file_path"):
        if not isinstance(value, str | os.PathLike):
            raise ArgumentError(f"{name} must be a path, not {value!r}.")
    elif name not in _FOR_OTHERS:
        low, high = {"mode": (0, 1), "device_id": (0, 4095), "runtime_num_threads": (0, 256)}.get(name, (1, 1_000_000))
        if type(value) is not int or not low <= value <= high:
            raise ArgumentError(f"{name} must be a whole number from {low} to {high}, not {value!r}.")
