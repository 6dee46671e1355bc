"""What the `onnx` package knows of the standard: which operators an opset has, and their function bodies."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import onnx
from onnx import defs, helper

from mindcc.frontend.onnx.operators.arguments import Datum, Tensors
from mindcc.frontend.onnx.tensors import TYPE_NUMBERS
from mindcc.ir.errors import ModelError, UnsupportedError

OLDEST_OPSET = 7  # before it, operators broadcast by other rules
NEWEST_OPSET = 29
_OLDEST_PACKAGE = (1, 23)  # earlier ones have wrong formulas, as for Attention

Opsets: TypeAlias = Mapping[str, int]
"""The version of each domain. The standard's own is called ""."""


def domain_of(node: onnx.NodeProto | onnx.FunctionProto | onnx.OperatorSetIdProto) -> str:
    return "" if node.domain == "ai.onnx" else node.domain


def full_name(node: onnx.NodeProto) -> str:
    return f"{node.domain}.{node.op_type}" if domain_of(node) else node.op_type


def opsets_of(imports: Iterable[onnx.OperatorSetIdProto]) -> Opsets:
    return {domain_of(entry): entry.version for entry in imports}


def check_opsets(opsets: Opsets) -> None:
    version, installed = opsets.get("", OLDEST_OPSET), defs.onnx_opset_version()
    if not OLDEST_OPSET <= version <= NEWEST_OPSET:
        raise UnsupportedError(
            f"The model has opset {version}, and mindcc reads {OLDEST_OPSET} to {NEWEST_OPSET}. "
            "Export it with one of those, or convert it with onnx.version_converter."
        )
    if version > installed:
        raise UnsupportedError(f"The model has opset {version}, but the onnx package ends at {installed}. Upgrade it.")


def schema_of(node: onnx.NodeProto, opsets: Opsets) -> Any:
    """Its `OpSchema`, whose type stub lacks the functions, or None."""
    try:
        return defs.get_schema(node.op_type, opsets.get(domain_of(node), 0), domain_of(node))
    except (defs.SchemaError, TypeError):  # the latter for a version beyond 32 bits
        return None


def has_body(schema: Any) -> bool:
    return schema is not None and bool(schema.has_function or schema.has_context_dependent_function)


def body_of(node: onnx.NodeProto, inputs: Sequence[Datum | None], opsets: Opsets) -> onnx.FunctionProto:
    """The standard's own formula for `node`, with the defaults of its attributes."""
    if tuple(map(int, onnx.__version__.split(".")[:2])) < _OLDEST_PACKAGE:
        raise UnsupportedError(
            f"Its formula comes from the onnx package, and some of those in {onnx.__version__} are wrong. "
            f"Upgrade it: pip install 'onnx>={'.'.join(map(str, _OLDEST_PACKAGE))}'."
        )
    schema = schema_of(node, opsets)
    assert schema
    if unknown := [attribute.name for attribute in node.attribute if attribute.name not in schema.attributes]:
        raise UnsupportedError(f"It has the unknown attribute {unknown[0]!r}.")
    if not schema.min_input <= len(inputs) <= schema.max_input or None in inputs[: schema.min_input]:
        raise ModelError(f"It takes {schema.min_input} to {schema.max_input} inputs, of which the first are needed.")
    versions = schema.function_opset_versions or schema.context_dependent_function_opset_versions
    version = max((x for x in versions if x <= opsets[domain_of(node)]), default=min(versions))
    try:
        if schema.has_function:
            content = schema.get_function_with_opset_version(version)
        else:
            types = [_type_message(value).SerializeToString() for value in inputs]
            content = schema.get_context_dependent_function_with_opset_version(version, node.SerializeToString(), types)
    except (RuntimeError, ValueError, IndexError, onnx.shape_inference.InferenceError) as error:
        raise ModelError(f"The standard has no formula for it: {error}") from None
    function = onnx.FunctionProto.FromString(content)
    if not function.output:
        raise ModelError("The standard has no formula for these inputs and attributes.")
    function.attribute_proto.extend(x.default_value for x in schema.attributes.values() if x.default_value.name)
    return function


def _type_message(value: Datum | None) -> onnx.TypeProto:
    if value is None:
        return onnx.TypeProto()
    if isinstance(value, Tensors):
        return helper.make_sequence_type_proto(_type_message(value.parts[0] if value.parts else None))
    sizes = [size if isinstance(size, int) else None for size in value.shape]
    return helper.make_tensor_type_proto(TYPE_NUMBERS[value.dtype], sizes)
