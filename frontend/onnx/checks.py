"""What can be refused without knowing the shapes, and which initializers are weights."""

from collections import defaultdict
from collections.abc import Collection, Iterator

import onnx

from mindcc.frontend.mindir.records import quote
from mindcc.frontend.onnx import standard
from mindcc.frontend.onnx.container import bodies
from mindcc.frontend.onnx.interpreter import Functions, function_key, layer_of
from mindcc.frontend.onnx.operators import TABLE
from mindcc.ir.errors import UnsupportedError
from mindcc.primitives.table import STAND_INS

_NODES_SHOWN = 3
_TAKE_NIBBLES = ("DequantizeLinear", "GatherBlockQuantized")
_NO_TENSORS = {"String": "strings", "Regex": "strings", "Tokenizer": "strings"}


def check_operators(message: onnx.ModelProto, functions: Functions) -> None:
    missing: defaultdict[str, list[str]] = defaultdict(list)
    for node, opsets in _nodes(message):
        is_known = standard.full_name(node) in TABLE or function_key(node) in functions or node.op_type in STAND_INS
        if not is_known and (_lacks_tensors(node.op_type) or not standard.has_body(standard.schema_of(node, opsets))):
            missing[standard.full_name(node)].append(layer_of(node))
    if not missing:
        return
    listed = "; ".join(f"{quote(operator)} at {_places(layers)}" for operator, layers in sorted(missing.items()))
    advice = "Rewrite these parts of the model with other operators, or supply them in C (--operators)."
    if kinds := sorted({kind for operator in missing if (kind := _lacks_tensors(operator))}):
        advice = f"mindcc has no {' or '.join(kinds)}, only tensors of numbers. Rewrite these parts of the model."
    raise UnsupportedError(f"Unsupported operator{'s' * (len(missing) > 1)}: {listed}. {advice}")


def check_nibbles(message: onnx.ModelProto, names: Collection[str]) -> None:
    """Weights of 4 bits are read as int8, which only the operators that widen them cannot tell from the real type."""
    for node in (node for body in bodies(message) for node in body.node if node.op_type not in _TAKE_NIBBLES):
        if used := [name for name in node.input if name in names]:
            user, takers = quote(layer_of(node)), " and ".join(_TAKE_NIBBLES)
            raise UnsupportedError(f"{user} uses {quote(used[0])}, which has 4 bits. Only {takers} can.")
    if any(x.name in names for body in bodies(message) if isinstance(body, onnx.GraphProto) for x in body.output):
        raise UnsupportedError("An output has 4 bits. Dequantise it first.")


def settings(message: onnx.ModelProto, functions: Functions) -> set[str]:
    """The names in the main graph that training must leave alone: scales of a resize, running statistics and such."""
    positions: dict[tuple[str, str, str], set[int]] = {}

    def among(nodes: list[onnx.NodeProto]) -> set[str]:
        found: set[str] = set()
        for node in reversed(nodes):
            found |= {name for x in node.attribute if x.HasField("g") for name in among(list(x.g.node))}
            is_setting = node.op_type not in ("Shape", "Size", "CastLike") and not found.isdisjoint(node.output)
            found |= {name for at, name in enumerate(node.input) if name and (is_setting or at in fixed(node))}
        return found

    def fixed(node: onnx.NodeProto) -> set[int]:
        key = function_key(node)
        if key in functions:
            return positions.get(key, set())
        return TABLE[name].fixed_inputs if (name := standard.full_name(node)) in TABLE else set()

    for key, function in functions.items():  # exporters put a function after those that it calls
        names = among(list(function.node))
        positions[key] = {at for at, name in enumerate(function.input) if name in names}
    return among(list(message.graph.node))


def _nodes(message: onnx.ModelProto) -> Iterator[tuple[onnx.NodeProto, standard.Opsets]]:
    opsets = outer = standard.opsets_of(message.opset_import)
    for body in bodies(message):
        if isinstance(body, onnx.FunctionProto):
            opsets = {**outer, **standard.opsets_of(body.opset_import)}
        standard.check_opsets(opsets)
        yield from ((node, opsets) for node in body.node)


def _lacks_tensors(operator: str) -> str | None:
    return next((kind for word, kind in _NO_TENSORS.items() if word in operator), None)


def _places(layers: list[str]) -> str:
    shown = ", ".join(map(quote, layers[:_NODES_SHOWN]))
    return shown if len(layers) <= _NODES_SHOWN else f"{shown} and {len(layers) - _NODES_SHOWN} more"
