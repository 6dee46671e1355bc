"""Removes what a template offers and its plan does not use, so that kernels read well and compile without warnings."""

import re

_CONSTANT = re.compile(r"( +)const (?:int64_t|int|float \*const) (\w+) = [^;]*;")
_FUNCTION = re.compile(r"\w[^(]*\((.*)\) \{")


def tidy(source: str) -> str:
    """Relies on the templates' layout: one declaration to a line, and blocks indented."""
    kept: list[tuple[str, int, set[str]]] = []  # from the last line up, each with its indent and its words
    for line in reversed(source.rstrip().split("\n")):
        indent = len(line) - len(line.lstrip()) if line else 1 << 30
        if (constant := _CONSTANT.fullmatch(line)) and constant[2] not in _words_in_block(kept, indent):
            continue
        if function := _FUNCTION.fullmatch(line):
            used = _words_in_block(kept, 1)
            unused = [name for name in re.findall(r"(\w+)(?:,|$)", function[1]) if name not in used]
            kept += [(f"  (void){name};", 2, set()) for name in unused]
        kept.append((line, indent, set(re.findall(r"\w+", re.sub(r"/\*.*\*/", "", line)))))
    return "\n".join(line for line, _, _ in reversed(kept)) + "\n"


def _words_in_block(lines: list[tuple[str, int, set[str]]], least_indent: int) -> set[str]:
    words: set[str] = set()
    for _, indent, more in reversed(lines):
        if indent < least_indent:
            break
        words |= more
    return words
