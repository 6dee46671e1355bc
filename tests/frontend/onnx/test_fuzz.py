"""Whatever is done to a file, it gives a well-formed graph or one of mindcc's own errors."""

import random

import onnx
import pytest
from support.onnx_cases import node_cases
from support.verifier import verify

from mindcc.frontend import formats
from mindcc.ir.errors import Error

NUMBERS = [0, 1, 2, 3, 5, 7, 9, 10, -1, -2, -5, 1000, 2**31 - 1, -(2**31)]
WIDE_NUMBERS = [*NUMBERS, 2**40, 2**63 - 1, -(2**63)]
FLOATS = [0, -1, 0.5, 1e30, 1e-30, float("inf"), float("nan")]


def with_constant_inputs(case, draw):
    """Small inputs become initializers, whose numbers can then be changed too."""
    model = onnx.ModelProto.FromString(case.model.SerializeToString())
    for name, x in case.inputs.items():
        if x.size <= 8 and (x.dtype.kind != "f" or draw.random() < 0.7):
            type = onnx.helper.np_dtype_to_tensor_dtype(x.dtype)
            model.graph.initializer.append(onnx.helper.make_tensor(name, type, x.shape, x.ravel()))
    return model


def fields_of(message):
    for field, value in message.ListFields():
        if field.name != "output" or not field.message_type:
            yield message, field
            for part in () if not field.message_type else value if field.is_repeated else [value]:
                yield from fields_of(part)


def change(model, draw):
    owner, field = draw.choice(list(fields_of(model.graph)))
    old = getattr(owner, field.name)
    if field.type == field.TYPE_STRING:
        options = ["", *(name for node in model.graph.node for name in node.input)]
    else:
        by_type = {field.TYPE_INT64: WIDE_NUMBERS, field.TYPE_INT32: NUMBERS, field.TYPE_FLOAT: FLOATS}
        options = by_type.get(field.type)
    if field.is_repeated:
        at, way = draw.randrange(len(old)), draw.random()
        if options and way < 0.6:
            old[at] = draw.choice(options)
        elif way < 0.8:
            del old[at]
        else:
            old.append(old[at])
    elif options:
        setattr(owner, field.name, draw.choice(options))
    else:
        owner.ClearField(field.name)


def set_attribute(model, draw):
    (node,) = model.graph.node
    known = onnx.defs.get_schema(node.op_type, node.domain).attributes
    name = draw.choice([*known, "axis"])
    options = {"INT": draw.choice(WIDE_NUMBERS), "FLOAT": float(draw.choice(FLOATS))}
    options["INTS"] = draw.choices(draw.choice([WIDE_NUMBERS, [1, 2, 3]]), k=draw.randint(1, 4))
    value = options.get(known[name].type.name if name in known else "", draw.choice(list(options.values())))
    node.attribute.append(onnx.helper.make_attribute(name, value))


def change_all_inputs(model, draw):
    """Alike, so that they may still suit each other."""
    way, type = draw.randrange(4), draw.choice([2, 3, 6, 7, 9, 10, 11, 13, 16])
    for tensor in (given.type.tensor_type for given in model.graph.input):
        if way == 0:
            tensor.elem_type = type
        elif way == 1:
            del tensor.shape.dim[: type % 4 + 1]
        elif way == 2:
            tensor.shape.dim.add().dim_value = 1
        elif tensor.shape.dim:
            tensor.shape.dim[type % len(tensor.shape.dim)].dim_value = 0


def mutants(seed, count):
    draw, by_operator = random.Random(seed), {}
    for case in node_cases():
        if len(case.model.graph.node) == 1:
            by_operator.setdefault(case.model.graph.node[0].op_type, []).append(case)
    for _ in range(count):
        model = with_constant_inputs(draw.choice(draw.choice(list(by_operator.values()))), draw)
        for mutate in draw.choice([[set_attribute], [change_all_inputs], [change], [set_attribute, change]]):
            mutate(model, draw)
        content = bytearray(model.SerializeToString())
        if draw.random() < 0.1:
            content[draw.randrange(len(content))] = draw.randrange(256)
        yield content


@pytest.mark.parametrize(("seed", "count"), [(0, 600), pytest.param(1, 20_000, marks=pytest.mark.full)])
def test_changed_files(tmp_path, seed, count):
    refused = 0
    for content in mutants(seed, count):
        (tmp_path / "net.onnx").write_bytes(content)
        try:
            verify(formats.read(tmp_path / "net.onnx").graph())
        except Error:
            refused += 1
    assert 0.3 * count < refused < 0.9 * count
