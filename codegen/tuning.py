"""The choices that a plan leaves open. Cost formulas make them, unless a measurement has made them already."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, TypeVar, get_args

if TYPE_CHECKING:
    from mindcc.ir.value import Value

Option = TypeVar("Option")
Kind = Literal["algorithm", "width", "block"]
KINDS: tuple[Kind, ...] = get_args(Kind)
"""In the order in which they must be settled: each decides what the later ones are about."""


@dataclass
class Question:
    kind: Kind
    options: list[str]
    layers: set[str] = field(default_factory=set)


class Tuning:
    """Gives the `answers` that it has, and notes every question; without any, it gives the defaults and notes nothing.

    Layers of one shape share their questions.
    """

    def __init__(self, answers: Mapping[str, str] | None = None) -> None:
        self.answers = answers
        self.questions: dict[str, Question] = {}

    def choose(self, kind: Kind, subject: Value, default: Option, others: Sequence[Option]) -> Option:
        """Every option must give a correct kernel."""
        if self.answers is None:
            return default
        options = {str(option): option for option in (default, *others)}
        key = f"{kind} of {subject.op.name} {[str(arg.type) for arg in subject.args]} -> {subject.type}"
        self.questions.setdefault(key, Question(kind, list(options))).layers.add(subject.origin)
        return options.get(self.answers.get(key, ""), default)
