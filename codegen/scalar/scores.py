"""What attention does to one score before its softmax."""

from collections.abc import Sequence

import numpy as np

from mindcc.codegen.scalar.expression import Apply, Expression, Literal, Variable
from mindcc.ir.attention import Step, run_steps

_RISING = ("add", "cast", "tanh", "maximum", "minimum", "where")


def logit(steps: Sequence[Step], score: Variable, others: Sequence[Expression]) -> Expression:
    def apply(step: Step, args: list[Expression]) -> Expression:
        is_idle = step.op == "cast" and args[0].dtype.name == step.dtype
        return args[0] if is_idle else Apply(np.dtype(step.dtype), step.op, tuple(args))

    first: Expression = score
    return run_steps(steps, first, others, apply)


def never_falls(x: Expression, score: Variable) -> bool:
    """Whether `x` is at least as great for a greater score. What the greatest score leaves hidden, all scores do."""
    if x is score or not isinstance(x, Apply):
        return True
    at = next((at for at, arg in enumerate(x.args) if _mentions(arg, score)), None)
    if at is None:
        return True
    other = x.args[at - 1]
    is_scaled = isinstance(other, Literal) and other.number > 0 and (x.op == "multiply" or (x.op, at) == ("divide", 0))
    return bool(x.op in _RISING or (x.op, at) == ("subtract", 0) or is_scaled) and never_falls(x.args[at], score)


def _mentions(x: Expression, score: Variable) -> bool:
    return x is score or (isinstance(x, Apply) and any(_mentions(arg, score) for arg in x.args))
