"""What a graph says about its derivatives becomes notes, which MindSpore passes over."""

from mindcc.frontend.mindir.writer.dialect import bundle, noted, noted_formula
from mindcc.ir import dtypes
from mindcc.ir.ops import markers
from mindcc.ir.rewrite import IsPrivate, rule
from mindcc.ir.value import Value


@rule(markers.watch, markers.opaque)
def drop_identity(value: Value, _: IsPrivate) -> Value:
    return value.args[0]


@rule(markers.stop_gradient, markers.found_first)
def note_identity(value: Value, _: IsPrivate) -> Value:
    """MindSpore has a `StopGradient`, but cannot run a file that holds one."""
    return noted(value, value.args[0]) if value.dtype in dtypes.FLOATS else value.args[0]


@rule(markers.custom_gradient)
def custom_gradient(value: Value, _: IsPrivate) -> Value:
    """Without a body, the note makes our reader refuse the derivative."""
    count, pullback = value.attrs["count"], value.attrs["pullback"]
    settings = {"count": count, "shares": len(value.args) - count}
    if isinstance(pullback, markers.Recorded):
        settings["body"] = pullback.graph
    return noted_formula(bundle(value.args[:count]), *value.args, stands_for=value.op, transposed=False, **settings)


RULES = (drop_identity, note_identity, custom_gradient)
