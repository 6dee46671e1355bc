"""Finds the functions of a C file. Only their heads are parsed, so their bodies may use whatever the compiler takes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from mindcc.ir.custom import CFile
from mindcc.ir.errors import ArgumentError, ModelError

_NOT_CODE = re.compile(
    r"""/\*.*?\*/|//(?:\\\n|[^\n])*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|^[ \t]*\#(?:/\*.*?\*/|\\\n|[^\n])*""",
    re.DOTALL | re.MULTILINE,
)
_ATTRIBUTE = re.compile(r"__attribute__\s*\(\((?:[^()]|\([^()]*\))*\)\)|\b__restrict(?:__)?\b|\b_Alignas\s*\([^()]*\)")
_NOTE = re.compile(r"(?:/\*+|//)\s*mindcc:(.*?)(?:\*/)?", re.DOTALL)
_DEFINES_NOTHING = re.compile(
    r"\b(?:static|typedef|extern|_Static_assert|static_assert)\b|^(?:struct|enum|union)\b[\w\s]*(?:\{\})?$"
)


@dataclass(frozen=True)
class Definition:
    """`head` has neither comments nor attributes. `note` is the text of a `mindcc:` comment before it."""

    name: str
    head: str
    line: int
    note: str | None


@dataclass(frozen=True)
class Source:
    path: Path
    file: CFile
    definitions: dict[str, Definition]  # those that are not static

    def refusal(self, line: int, problem: object) -> ArgumentError:
        return _refusal(self.path, self.file.text, line, problem)

    def find(self, function: str) -> Definition:
        if function not in self.definitions:
            others = ", ".join(self.definitions) or "none"
            raise ArgumentError(
                f"{str(self.path)!r} defines no function {function!r} that is not static. It has: {others}."
            )
        return self.definitions[function]


def c_files(path: Path) -> list[Path]:
    return sorted(path.glob("*.c")) if path.is_dir() else [path]


def read(path: Path) -> Source:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise ModelError(
            f"Cannot read {str(path)!r}: {getattr(error, 'strerror', None) or 'it is not UTF-8'}."
        ) from None
    notes: dict[int, str] = {}
    for skipped in _NOT_CODE.finditer(text):
        if re.match(r'\s*#\s*include\s*"', skipped[0]):
            problem = "Only this one file travels with a model. Put what it includes into it."
            raise _refusal(path, text, _line(text, skipped.start()), problem)
        if found := _NOTE.fullmatch(skipped[0]):
            notes[skipped.start()] = re.sub(r"\n\s*\* ", "\n", found[1])
    code, definitions = _ATTRIBUTE.sub(_blank, _NOT_CODE.sub(_blank, text)), {}
    for start, head, is_function in _top_level(code):
        line, name = _line(text, start), re.search(r"(\w+)\s*\(", head)
        if is_function and name and not re.search(r"\bstatic\b", head[: name.start()]):
            note = [notes.pop(at) for at in sorted(notes) if at < start]
            definitions[name[1]] = Definition(name[1], head, line, note[-1] if note else None)
        elif stray := [at for at in notes if at < start]:
            raise _refusal(path, text, _line(text, stray[0]), "A function that is not static must follow this comment.")
        elif not (is_function or _DEFINES_NOTHING.search(head) or (name and "=" not in head)):
            raise _refusal(path, text, line, "A model exports only names with its prefix. Make this variable static.")
    return Source(path, CFile(path.name, text, tuple(definitions)), definitions)


def _top_level(code: str) -> Iterator[tuple[int, str, bool]]:
    """Where each declaration starts, its text without what is in braces, and whether it defines a function."""
    depth, head, start = 0, "", 0
    for token in re.finditer(r"[{};]|[^{};]+", code):
        depth -= token[0] == "}"
        if depth == 0:
            if not head:
                start = token.end() - len(token[0].lstrip())
            head = (head + token[0]).lstrip()
            is_function = re.search(r"\)\s*\{\}$", head) is not None
            if is_function or token[0] == ";":
                if declaration := head.removesuffix("{}" if is_function else ";").rstrip():
                    yield start, declaration, is_function
                head = ""
        depth += token[0] == "{"


def _blank(found: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", found[0])


def _line(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def _refusal(path: Path, text: str, line: int, problem: object) -> ArgumentError:
    return ArgumentError(f"{path}:{line}: {problem}\n  {text.split(chr(10))[line - 1].strip()}")
