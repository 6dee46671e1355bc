"""Decoding, and the refusal of files that are damaged, foreign or beyond the limits."""

import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from support.cases import FIXTURES, ROOT, evaluator, fixture
from support.mindir_builder import Builder

from mindcc.frontend import mindir
from mindcc.frontend.mindir import budget
from mindcc.frontend.mindir.schema import Kind, ModelMessage
from mindcc.ir import limits
from mindcc.ir.errors import Error, ModelError, ShapeError, UnsupportedError

f32 = np.float32


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a modèle.mindir"


def small_model():
    model = Builder()
    model.output(model.op("Neg", model.op("Add", model.input("x", f32, (2,)), model.weight("w", f32([1, 2])))))
    return model


def refusal(path):
    with pytest.raises(Error) as caught:
        mindir.read(path)
    assert "\n" not in str(caught.value) and path.name in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "empty"),
        (b"import mindspore\n", "not MindIR"),
        (b"\x08\x08\x12\x07pytorch:\x02\x12\x00", "ONNX"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        (b"\xd8\x5e\x3a\x7f" + bytes(40), "encrypted (AES-GCM)"),
        (b"\xda\x5e\x3a\x7f" + bytes(40), "encrypted (SM4-CBC)"),
    ],
)
def test_foreign_content_is_named(path, content, words):
    path.write_bytes(content)
    assert words in refusal(path)


def test_other_things_than_model_files(path, tmp_path):
    assert "does not exist" in refusal(path)
    assert "directory" in refusal(tmp_path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("data.pkl", "")
    assert "zip archive" in refusal(path)


def test_truncation_at_any_byte(path):
    content = fixture("nonzero").path.read_bytes()
    for size in range(1, len(content)):
        path.write_bytes(content[:size])
        assert "truncated" in refusal(path), size


DAMAGE = {
    "has a cycle": lambda m: m.graph.node[0].input.append(m.graph.node[1].name),
    "'nowhere', which is not defined": lambda m: m.graph.node[0].input.append(b"nowhere"),
    "'Add:0', which is not defined": lambda m: m.primitives.pop(0),
    "'net:x' is defined twice": lambda m: setattr(m.graph.parameter[0], "name", b"net:x"),
    "'Add:0' is defined twice": lambda m: m.primitives.add(name=b"Add:0"),
    "2 outputs": lambda m: m.graph.node[0].output.append(b"more"),
    "takes 24 bytes, but it has 8": lambda m: m.graph.parameter[0].dims.append(3),
    "negative size": lambda m: m.graph.parameter[0].dims.extend([-1, -1]),
    "'w': A tensor has rank": lambda m: m.graph.parameter[0].dims.extend([1] * limits.MAX_RANK),
    "larger than the limit": lambda m: m.graph.input[0].tensor[0].dims.extend([2**40, 2**40]),
    "complex64": lambda m: setattr(m.graph.parameter[0], "data_type", 14),
    "unknown element type 77": lambda m: setattr(m.graph.input[0].tensor[0], "data_type", 77),
    "compressed": lambda m: setattr(m.graph.parameter[0], "compression_type", 1),
    "MapParameter": lambda m: m.graph.map_parameter.append(b""),
    "version 4": lambda m: setattr(m, "mind_ir_version", 4),
    "big-endian": lambda m: setattr(m, "little_endian", False),
    "is not a tensor": lambda m: m.graph.input[0].ClearField("tensor"),
}


@pytest.mark.parametrize("words", DAMAGE)
def test_damage_is_named(path, words):
    model = small_model()
    DAMAGE[words](model.message)
    assert words in refusal(model.save(path))


def test_node_count_is_limited(path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_NODES", 1)
    assert "2 nodes; the limit is 1" in refusal(small_model().save(path))


def test_all_unsupported_operators_are_named_at_once(path):
    model = Builder()
    x = model.op("Frobnicate", model.input("x"), scope="Default/stem-Stem/0-Odd/Frobnicate-op0")
    model.output(model.op("PyFunc", model.op("Frobnicate", x, scope="Default/Frobnicate-op1")))
    message = refusal(model.save(path))
    assert "'Frobnicate' at 'stem.0', 'Frobnicate-op1'; 'PyFunc' at 'node_" in message
    assert "PyFunc would call Python" in message


def test_operator_errors_name_the_node_and_its_inputs(path):
    model = Builder()
    model.output(model.op("Add", model.input("x", f32, (2,)), model.input("y", f32, (3,)), scope="mix-Mix/Add-op0"))
    with pytest.raises(ShapeError, match=r"(?s)Add 'mix': .*inputs  float32\[2\], float32\[3\].*'net:node_1'"):
        mindir.read(model.save(path)).graph()


def test_declared_shapes_are_checked_unless_overridden(path):
    model = Builder()
    model.output(model.op("Neg", model.input("x", f32, (2,)), declared=(f32, (3,))))
    loaded = mindir.read(model.save(path))
    with pytest.raises(ShapeError, match=r"float32\[2\], but the file declares float32\[3\]"):
        loaded.graph()
    assert loaded.graph([(5,)]).outputs[0].shape == (5,)


def test_input_names_stay_distinct(path):
    model = Builder()
    model.output(model.input("x"))
    for name in (b"x", b"net:\xff", b"net:\xfe", b"net:"):
        model.graph.input.add(name=name).tensor.add(data_type=1)
    assert [given.name for given in mindir.read(model.save(path)).inputs] == ["x", "x_1", r"\xff", r"\xfe", "input"]


def test_constants_survive_bit_for_bit(path):
    arrays = [np.uint32([0x7FC00001, 0x80000000, 1, 0xFF800000]).view(f32), np.int64([-(2**63)]), np.zeros((0, 2), f32)]
    model = Builder()
    model.output(*arrays)
    outputs = evaluator(mindir.read(model.save(path)).graph())()
    assert [(x.shape, x.tobytes()) for x in outputs] == [(x.shape, x.tobytes()) for x in arrays]


def test_oldest_layout(path):
    message = ModelMessage(ir_version=b"0.1.0", producer_name=b"MindSpore", model_version=b"1.1.0")
    graph = message.graph
    graph.name = b"g"
    graph.input.add(name=b"g:x").tensor.add(data_type=1, dims=[1, 2, 1])
    constant = graph.node.add(output=[b"g:1"], op_type=b"Constant")
    constant.attribute.add(
        name=b"value", type=Kind.INT64, ints=[2, 1, 0], ref_attr_name=b"scalar:Tuple[value1,value2,value3,],"
    )
    graph.node.add(input=[b"g:x", b"g:1"], output=[b"g:2"], op_type=b"Transpose")
    squeeze = graph.node.add(input=[b"g:2"], output=[b"g:3"], op_type=b"Squeeze")
    squeeze.attribute.add(name=b"axis", type=Kind.INT64, ints=[0], ref_attr_name=b"scalar:List[value1,],")
    squeeze.attribute.add(ref_attr_name=b"shape:shape1,").tensors.add(data_type=1, dims=[2, 1])
    graph.output.add(name=b"g:3")
    path.write_bytes(message.SerializeToString())
    np.testing.assert_equal(evaluator(mindir.read(path).graph())(f32([[[3], [4]]])), [f32([[3], [4]])])


@pytest.mark.parametrize(
    ("words", "fields"),
    [
        ("outside the model's folder", {"location": b"../data_0"}),
        ("outside the model's folder", {"location": b"link"}),
        ("outside the model's folder", {"location": "absolute"}),
        ("outside the model's folder", {"location": b"a\0b"}),
        ("missing", {"location": b"absent"}),
        ("missing", {"location": b"external_weights_variables"}),
        ("but it has 384", {"offset": 380}),
        ("but it has 384", {"offset": -1}),
        ("but it has 1099511627776", {"length": 2**40}),
    ],
)
def test_external_data_stays_within_bounds(tmp_path, words, fields):
    folder = tmp_path / "model"
    shutil.copytree(FIXTURES / "external_weights_variables", folder / "external_weights_variables")
    outside = shutil.copyfile(folder / "external_weights_variables" / "data_0", tmp_path / "data_0")
    (folder / "link").symlink_to(outside)
    message = ModelMessage.FromString(fixture("external_weights").path.read_bytes())
    for name, value in fields.items():
        setattr(message.graph.parameter[0].external_data, name, bytes(outside) if value == "absolute" else value)
    (folder / "net.mindir").write_bytes(message.SerializeToString())
    assert words in refusal(folder / "net.mindir")


@pytest.mark.parametrize(("depth", "words"), [(30, "steps"), (200, "nest more than")])
def test_calls_that_double_are_refused(path, depth, words):
    model = Builder()
    inner, x = model.function("x")
    inner.output(x)
    for _ in range(depth):
        outer, x = model.function("x")
        outer.output(outer.op("Neg", outer.call(inner, outer.call(inner, x))))
        inner = outer
    model.output(model.call(inner, model.input("x")))
    with pytest.raises(ModelError, match=words):
        mindir.read(model.save(path)).graph()


@pytest.mark.parametrize(("width", "words"), [(2, "steps"), (1, "nest more than")])
def test_tuples_that_grow_without_bound_are_refused(path, width, words):
    model = Builder()
    x = model.input("x")
    for _ in range(2000):
        x = model.op("MakeTuple", *[x] * width)
    model.output(x)
    with pytest.raises(ModelError, match=words):
        mindir.read(model.save(path)).graph()


def test_constants_that_double_are_refused(path, monkeypatch):
    monkeypatch.setattr(budget, "_FREE_BYTES", 1 << 24)
    model = Builder()
    x = f32([1, 2])
    for _ in range(28):
        x = model.op("Concat", model.op("MakeTuple", x, x), 0)
    model.output(x)
    with pytest.raises(ModelError, match="more than 16 MiB"):
        mindir.read(model.save(path)).graph()


def test_text_is_no_output(path):
    model = Builder()
    model.output("words")
    with pytest.raises(UnsupportedError, match="returns 'words'"):
        mindir.read(model.save(path)).graph()


def test_long_chain_needs_no_recursion(path):
    model = Builder()
    x, one = model.input("x"), model.weight("one", f32(1))
    for _ in range(10_000):
        x = model.op("Add", x, one)
    model.output(x)
    assert evaluator(mindir.read(model.save(path)).graph())(f32(0)) == [10_000]


MEASURE = """
import pathlib, re, sys
from mindcc.frontend import mindir
def kib(field): return int(re.search(field + r":\\s+(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])
before = kib("VmRSS")
graph = mindir.read(pathlib.Path(sys.argv[1])).graph()
print(kib("VmHWM") - before, kib("VmRSS") - before)
"""


@pytest.mark.full
def test_memory_peaks_at_twice_the_file(path):
    model = Builder()
    x = model.input("x", f32, (2**22,))
    for at in range(64):
        x = model.op("Add", x, model.weight(f"w{at}", np.full(2**22, at, f32)))
    model.output(x)
    size = model.save(path).stat().st_size / 1024
    report = subprocess.run([sys.executable, "-c", MEASURE, path], cwd=ROOT, capture_output=True, check=True).stdout
    path.unlink()
    peak, kept = map(int, report.split())
    assert peak < 2.2 * size and kept < 1.1 * size
