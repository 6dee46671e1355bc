"""Formatting for the terminal. A model's names are untrusted, and must not drive it."""

import sys
from collections.abc import Iterable, Sequence

_NAME_LENGTH = 60
_UNLIMITED_COLUMNS = 400


def printable(text: object) -> str:
    return "".join(letter if letter.isprintable() else "?" for letter in str(text))


def format_bytes(count: int) -> str:
    for unit, size in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if count >= size:
            return f"{count / size:.1f} {unit}"
    return f"{count} B"


def format_layers(layers: Sequence[str]) -> str:
    """The first of a kernel's layers, by the end of its name, which is what tells layers apart."""
    first = printable(layers[0]) if layers else ""
    shortened = first if len(first) <= _NAME_LENGTH else f"...{first[3 - _NAME_LENGTH :]}"
    return shortened + (f" +{len(layers) - 1}" if len(layers) > 1 else "")


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]], numbers_from: int) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for at, heading in enumerate(headings):
        table.add_column(heading, justify="left" if at < numbers_from else "right", overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else _UNLIMITED_COLUMNS).print(table)
