"""What is known of the CPU at hand."""

import importlib
from contextlib import suppress
from functools import cache
from pathlib import Path

_CACHES = Path("/sys/devices/system/cpu/cpu0/cache")
_SPELLINGS = {"fma3": "fma", "asimddp": "dotprod"}


@cache
def extensions() -> frozenset[str]:
    """In lower case and without punctuation. NumPy has asked on every platform, and Linux knows of the newer ones."""
    known = importlib.import_module("numpy._core._multiarray_umath").__cpu_features__
    found = [name.lower() for name, is_present in known.items() if is_present]
    with suppress(OSError), Path("/proc/cpuinfo").open(encoding="ascii", errors="replace") as lines:
        found += next((line for line in lines if line.startswith(("flags", "Features"))), "").split()
    return frozenset(_SPELLINGS.get(name, name).replace("_", "") for name in found)


@cache
def cache_bytes() -> dict[int, int]:
    """What one core has for its data, by level. It is empty where the system does not tell."""
    found = {}
    with suppress(OSError, ValueError):
        threads = _count(_CACHES.parent / "topology/thread_siblings")
        for folder in _CACHES.glob("index*"):
            if (folder / "type").read_text().strip() != "Instruction":
                cores = max(_count(folder / "shared_cpu_map") // threads, 1)
                size = int((folder / "size").read_text().strip().removesuffix("K")) << 10
                found[int((folder / "level").read_text())] = size // cores
    return found


def _count(mask: Path) -> int:
    return max(int(mask.read_text().replace(",", ""), 16).bit_count(), 1)
