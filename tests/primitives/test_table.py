"""How inputs and attributes become the arguments of an entry."""

import contextlib

import numpy as np
import pytest
from support.operator_cases import (
    result_of,
)
from support.tracing import assert_same, floats

from mindcc.ir import dtypes, ops
from mindcc.ir.errors import Error, ModelError, ShapeError, UnsupportedError
from mindcc.primitives import TABLE, lookup
from mindcc.primitives.arguments import read
from mindcc.primitives.data import Datum, Storage

X = floats(2, 3)


def test_a_setting_comes_from_an_input_then_an_attribute_then_a_default():
    assert result_of("ReduceSum", X, 0, axis=1).shape == (3,)
    assert result_of("ReduceSum", X, axis=1).shape == (2,)
    assert result_of("ReduceSum", X).shape == ()


@pytest.mark.parametrize("axis", [1, (1,), ops.constant(1), ops.constant(np.int32([1])), (ops.constant(1),)])
def test_constant_tensors_serve_as_settings(axis):
    assert result_of("ReduceSum", X, axis).shape == (2,)


@pytest.mark.parametrize("reduction", [2, "none", "NONE"])
def test_an_enumeration_is_a_number_or_a_name(reduction):
    assert result_of("MSELossExt", X, X, reduction).shape == X.shape


def test_the_declared_type_is_obeyed():
    whole = np.int32([7, -7])
    assert_same([result_of("Div", whole, 2, declared=dtypes.float64)], np.float64([3.5, -3.5]))
    assert_same([result_of("Div", whole, 2, declared=dtypes.int32)], np.int32([3, -3]))
    assert result_of("ArgMaxWithValue", X, declared=(dtypes.int32, None)).dtype == dtypes.int32


def test_writing_operators_return_the_storage_itself():
    for op_type in "InplaceAddExt", "AssignAdd":
        storage = Storage(ops.constant(np.float16([1, 2])))
        assert lookup(op_type).writes == (0,)
        assert lookup(op_type)([storage, 0.5], {}, dtypes.float16) is storage
        assert_same([storage.read().data], np.float16([1.5, 2.5]))
    assert lookup("Adam").writes == (0, 1, 2)
    assert lookup("Add").writes == ()


def test_views_are_told_from_copies():
    assert lookup("NarrowView").is_view and not lookup("Narrow").is_view


def test_every_entry_has_annotations_that_can_be_read():
    for translation in TABLE.values():
        for parameter in translation.parameters:
            with pytest.raises(Error) if parameter.base != Datum else contextlib.nullcontext():
                read(parameter, b"no datum")


@pytest.mark.parametrize(
    ("op_type", "inputs", "error", "message"),
    [
        ("Transpose", [X], ModelError, "lacks its `perm`"),
        ("Add", [X, X, X], ModelError, "at most 2 inputs"),
        ("ExpandDims", [X, 0.5], ModelError, "`axis` of ExpandDims: an integer is needed"),
        ("Cast", [X, 51], UnsupportedError, "element type 51"),
        ("InplaceAddExt", [X[0], X], ShapeError, "written in place"),
        ("Split", [floats(0), 0, 2**40], ModelError, "limit"),
        ("Tile", [X, (2**40, 1)], ModelError, "limit"),
    ],
)
def test_refusals_name_the_cause(op_type, inputs, error, message):
    with pytest.raises(error, match=message):
        result_of(op_type, *inputs)
