"""Turns the user's names into C identifiers that collide with nothing."""

import re
from collections.abc import Iterable

from mindcc.ir.errors import ArgumentError

_MAX_LENGTH = 64

# NAME.h would hide a header of the C or C++ library.
_HEADERS = """alloca assert complex cpuid ctype dirent dlfcn endian errno fcntl features fenv float immintrin arm_neon
    inttypes iso646 limits locale malloc math memory pthread sched setjmp signal stdalign stdarg stdatomic stdbool
    stddef stdint stdio stdlib stdnoreturn string strings tgmath threads time uchar unistd wchar wctype
    emmintrin intrin wasm_simd128 windows cuda_runtime cuda_runtime_api"""
# NAME_open, NAME_run, NAME_close or NAME_strerror is a name of the C library.
_LIBRARY_PREFIXES = "dbm fts fts64 gai iconv mq pidfd posix posix_trace posix_typed_mem res sem shm svc"
# The executable NAME would take the place of a build tool's file or target, or of the runtime's folder.
_BUILD_NAMES = "all clean cmakefiles edit_cache help makefile mindcc rebuild_cache"
_RESERVED = frozenset(f"{_HEADERS} {_LIBRARY_PREFIXES} {_BUILD_NAMES}".split())


def default_name(stem: str) -> str:
    """The NAME of a model whose file has this stem."""
    word = _word(stem)
    return word if _is_usable(word) else f"model_{word}".rstrip("_")[:_MAX_LENGTH]


def check_name(name: str) -> str:
    if not _is_usable(name):
        raise ArgumentError(
            f"{name!r} cannot name a model: it must be a C identifier of at most {_MAX_LENGTH} characters that starts "
            f"with a letter, and that neither the C library nor mindcc uses. Try {default_name(name)!r}."
        )
    return name


def identifiers(prefix: str, names: Iterable[str]) -> list[str]:
    """One for each name, distinct even in upper case. The prefix keeps them clear of keywords and macros."""
    taken: dict[str, str] = {}
    for at, name in enumerate(names):
        identifier = f"{prefix}_{_word(name) or at}"
        while identifier.upper() in taken:
            identifier += f"_{at}"
        taken[identifier.upper()] = identifier
    return list(taken.values())


def _word(text: str) -> str:
    return re.sub("[^A-Za-z0-9]+", "_", text).strip("_")[:_MAX_LENGTH].rstrip("_")


def _is_usable(name: str) -> bool:
    is_ours = name.lower().partition("_")[0] == "mc"
    is_identifier = re.fullmatch("[A-Za-z][A-Za-z0-9_]*", name) is not None
    return is_identifier and len(name) <= _MAX_LENGTH and not is_ours and name.lower() not in _RESERVED
