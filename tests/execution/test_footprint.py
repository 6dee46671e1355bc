"""The stack's bound and the variables, for C that mindcc did not generate. test_firmware.py measures real models."""

from types import SimpleNamespace

import pytest

from mindcc.codegen.project.layout import Weights
from mindcc.codegen.targets import TARGETS
from mindcc.execution.footprint import measure
from mindcc.execution.toolchain import Toolchain

LEAF = "int leaf(int n) { volatile char room[400]; return room[n]; }"


def footprint(folder, source):
    (folder / "a.c").write_text(f"int leaf(int);\n{source}\n")
    (folder / "b.c").write_text(LEAF)
    objects = Toolchain.for_product(TARGETS["cortex-m4"]).compile(folder, {"a.c": (), "b.c": ()})
    signature = SimpleNamespace(inputs=(), outputs=(), memory_bytes=0)
    fields = {"signature": signature, "form": Weights.INCLUDED, "weight_bytes": 0, "weights": folder / "a.c"}
    return measure(SimpleNamespace(folder=folder, **fields), objects)


def test_frames_add_up_across_files(tmp_path):
    source = (
        "int other(int), kept[50]; int f(int n) { volatile char room[200]; return other(leaf(n)) + room[kept[n]]; }"
    )
    found = footprint(tmp_path, source)
    assert 600 <= found.stack <= 640
    assert (found.variables, found.library_calls) == (200, ["other"])
    assert found.code < 200


@pytest.mark.parametrize(
    "source",
    [
        "int f(int n) { return n ? leaf(f(n - 1)) : 0; }",
        "int f(int n) { volatile char room[n]; return room[leaf(n)]; }",
    ],
)
def test_a_stack_without_a_bound_is_unknown(tmp_path, source):
    assert footprint(tmp_path, source).stack is None
