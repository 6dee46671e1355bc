"""Writes docs/operators.md from the table of MindSpore's operators. Run it after changing the table."""

import inspect
import re
import sys
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from mindcc.ir.formulas.checks import MAX_PARTS
from mindcc.primitives import TABLE, Translation
from mindcc.primitives.arguments import Only, mark_of
from mindcc.primitives.binding import ABSENT, Parameter

PAGE = Path(__file__).parents[1] / "docs" / "operators.md"

INTRODUCTION = f"""\
# Operators

<!-- Written by tools/operator_docs.py. Change the tables or that script, not this page. -->

These are the MindSpore primitives that mindcc translates, besides those for tuples, ordering and control flow
(see [MindIR files](mindir.md)). A model that uses any other is refused, with the operator and its node named.

Each row lists the arguments in the order of a node's inputs. An argument that is not among the inputs comes from
the attribute of its name, or else has the default shown; those after `*` are only ever attributes. A setting must
follow from constants and shapes. A value that a row does not allow is refused by name.

An `Inplace…` operator overwrites its first input, and a `…View` shares its memory. Tensors may be bool, signed and
unsigned integers, float16, bfloat16, float32 and float64. Complex numbers and strings are refused, and so is an
operator with more than {MAX_PARTS:,} parts, such as a split.

## Defined outcomes

Nothing traps, and no index leads to a stray access. A *fault* [ends the run with an error](python.md#faults).

| Case | Outcome |
|---|---|
| Integer overflow | Wraps around. |
| Integer division by zero | A fault. |
| An integer to a negative power | The reciprocal, rounded toward zero. |
| Float to integer | Truncated, held within 64 bits, then wrapped to the type. NaN gives 0. |
| Integer to a narrower integer | Wraps around. |
| A number to bool | True unless it is 0; NaN is true. |
| An index, a label or the length of a sequence out of range | A fault, unless the operator's row says otherwise. A negative index counts from the end, but not into an embedding. |
| Two updates of one place | The last wins, unless the scatter combines them. |
| NaN | Passes through arithmetic, `Maximum`, `Minimum`, ReLU, clipping, pooling and reductions. It is both the arg-max and the arg-min, and sorts as the greatest. |
| Reducing no elements | 0 for a sum, 1 for a product, NaN for a mean of floats, and the far end of the type for a maximum or minimum. |
| float16 and bfloat16 | Computed in float32 and rounded once per operator. Spelled-out float16 norms and sums keep their intermediates in float32. |
| Operands of different types | Floats beat integers, which beat bools. The result has the type that the node declares. |
"""  # noqa: E501


def page() -> str:
    families: dict[str, list[Translation]] = defaultdict(list)
    for translation in TABLE.values():
        families[translation.function.__module__].append(translation)
    sections = ("\n".join(_section(name, family)) for name, family in sorted(families.items()))
    return "\n".join([INTRODUCTION, *sections])


def _section(module: str, family: Sequence[Translation]) -> Iterator[str]:
    rows: dict[tuple[str, str], list[str]] = defaultdict(list)
    for translation in sorted(family, key=lambda translation: translation.op_type):
        rows[_arguments(translation), _notes(translation)].append(translation.op_type)
    title, *remarks = re.split(r"\.\s+", inspect.getdoc(sys.modules[module]) or "", maxsplit=1)
    yield f"## {title.rstrip('.')}\n"
    yield from (textwrap.fill(remark, 120) + "\n" for remark in remarks)
    yield "| Operators | Arguments | Notes |\n|---|---|---|"
    yield from (f"| {', '.join(names)} | `{arguments}` | {notes} |" for (arguments, notes), names in rows.items())
    yield ""


def _arguments(translation: Translation) -> str:
    inputs = [_argument(parameter) for parameter in translation.parameters if parameter.is_input]
    attributes = [_argument(parameter) for parameter in translation.parameters if not parameter.is_input]
    return ", ".join([*inputs, "*", *attributes] if attributes else inputs)


def _argument(parameter: Parameter) -> str:
    if parameter.is_variadic:
        return "…"
    return parameter.name if parameter.default is ABSENT else f"{parameter.name}={parameter.default}"


def _notes(translation: Translation) -> str:
    notes = (inspect.getdoc(translation.function) or "").split()
    for parameter in translation.parameters:
        if only := mark_of(parameter, Only):
            notes.append(f"`{parameter.name}` must be {only.value}.")
        elif parameter.choices:
            notes.append(f"`{parameter.name}`: {', '.join(parameter.choices)}.")
    return " ".join(notes)


if __name__ == "__main__":
    draft = PAGE.with_suffix(".draft")
    draft.write_text(page(), encoding="utf-8")
    draft.replace(PAGE)
