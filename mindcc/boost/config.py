"""Which algorithms a level and a configuration ask for, and with what settings."""

import json
import os
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

from mindcc._checkpoint.files import as_path
from mindcc._tensor import settings as check
from mindcc._tensor.settings import Check, among
from mindcc.ir.errors import SettingError

ALGORITHMS = ("less_bn", "grad_freeze", "adasum", "grad_accumulation", "dim_reduce", "loss_scale_group")
LEVELS = {"O0": (), "O1": ALGORITHMS[:2], "O2": ALGORITHMS[:3]}


def _number(name: str, given: Any) -> float:
    return check.finite(name, str(given) if isinstance(given, bool) else given)


def _or_none(test: Check) -> Check:
    return lambda name, given: given is None or test(name, given)


_SECTIONS: dict[str, dict[str, tuple[object, Check]]] = {
    "common": {"gradient_split_groups": (None, _or_none(check.rising)), "device_number": (8, check.whole)},
    "less_bn": {"fn_flag": (True, check.flag), "gc_flag": (True, check.flag)},
    "grad_freeze": {
        "param_groups": (10, check.whole),
        "freeze_type": (1, lambda name, given: check.choice(name, check.whole(name, given, 0), (0, 1))),
        "freeze_p": (0.7, check.fraction),
        "total_steps": (65536, check.whole),
    },
    "grad_accumulation": {"grad_accumulation_step": (1, check.whole)},
    "dim_reduce": {
        "rho": (0.55, check.fraction),
        "gamma": (0.9, check.fraction),
        "alpha": (0.001, _number),
        "sigma": (0.4, check.fraction),
        "n_components": (32, check.whole),
        "pca_mat_path": (None, _or_none(check.path)),
        "weight_load_dir": (None, _or_none(check.path)),
        "timeout": (1800, _number),  # no rank ever waits for another's components
    },
}
_CHECKS = {
    "boost": check.section(
        mode=among("auto", "manual", "enable_all", "disable_all"), **dict.fromkeys(ALGORITHMS, check.flag)
    ),
    **{name: check.section(**{key: test for key, (_, test) in keys.items()}) for name, keys in _SECTIONS.items()},
}


def resolve(level: str, given: Any) -> tuple[dict[str, bool], SimpleNamespace]:
    """Whether each algorithm is on, and the settings of all sections. `given` is a dict, or the path of its JSON."""
    config = {} if given in (None, "") else _read(given) if isinstance(given, str | os.PathLike) else given
    check.entries("", check.instance("boost_config_dict", config, dict), _CHECKS)
    switches = dict(config.get("boost", {}))
    mode, usual = switches.pop("mode", "manual"), LEVELS[check.choice("boost_level", level, LEVELS)]
    on = {name: name in {"enable_all": ALGORITHMS, "disable_all": ()}.get(mode, usual) for name in ALGORITHMS}
    if mode != "manual" and (ignored := [name for name in switches if switches[name] != on[name]]):
        raise SettingError(f'`boost.{ignored[0]}` counts only if `boost.mode` is "manual", but that is {mode!r}.')
    on |= switches
    ruler, kept = ("dim_reduce", ()) if on["dim_reduce"] else ("grad_freeze", ("less_bn",))
    for name in (name for name in ALGORITHMS if on[ruler] and name not in (ruler, *kept)):
        if not switches.get(name):
            on[name] = False
        elif name != "loss_scale_group":
            raise SettingError(f"`boost.{name}` does not work while `boost.{ruler}` is on. Set one of them to false.")
    settings: dict[str, object] = {}
    for name, section in _SECTIONS.items():
        defaults = {key: default for key, (default, _) in section.items()}
        settings |= (chosen := defaults | config.get(name, {}))
        if chosen != defaults and mode == "manual" and name not in switches and not on.get(name, True):
            raise SettingError(f"The section `{name}` counts only if `boost.{name}` is true. Set that, true or false.")
    return on, SimpleNamespace(**settings)


def _read(name: str | os.PathLike[str]) -> Any:
    """`json` itself tells UTF-8, with or without a byte-order mark, from UTF-16."""
    path = as_path(name)
    try:
        return json.loads(path.read_bytes(), object_pairs_hook=_without_repeats)
    except OSError as error:
        reason = error.strerror
    except UnicodeDecodeError:
        reason = "it is not Unicode text. Save it as UTF-8"
    except json.JSONDecodeError as error:
        reason = f"it is not JSON at line {error.lineno}, column {error.colno} ({error.msg})"
    except (ValueError, RecursionError) as error:
        reason = str(error)
    raise SettingError(f"Cannot read the boost configuration {str(path)!r}: {reason}.")


def _without_repeats(pairs: Sequence[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"it has the key {key!r} twice")
        found[key] = value
    return found
