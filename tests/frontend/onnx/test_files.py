"""Good and bad files: each problem is refused by name."""

import subprocess
import sys

import numpy as np
import onnx
import pytest
from support.onnx_models import check, model_of, randn, saved
from support.programs import DIGITS, biased, mindcc_command

import mindcc
from mindcc.frontend import formats

SUM = "g (float[300] x) => (float[300] y) { y = Add(x, w) }"
RESHAPE = "g (float[6] x, int64[2] size) => (float[] y) { [folding] y = Reshape(x, size) }"


def refusal(path):
    with pytest.raises(mindcc.Error) as caught:
        formats.read(path).graph()
    return str(caught.value)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"hello", "is not ONNX"),
        (b"version https://git-lfs.github.com/spec/v1", "Git LFS pointer"),
        (DIGITS.read_bytes()[:999], "looks like MindIR"),
        (model_of(SUM, w=randn(300)).SerializeToString()[:500], "truncated"),
        (model_of(SUM, w=randn(300)).SerializeToString().replace(b"Add", b"\xff\xfed"), "not text"),
    ],
    ids=range(6),
)
def test_foreign_and_damaged_files(tmp_path, content, cause):
    (tmp_path / "net.onnx").write_bytes(content)
    assert cause in refusal(tmp_path / "net.onnx")
    assert "net.onnx" in refusal(tmp_path / "net.onnx")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("g (string[1] words) => (string[1] y) { y = Identity(words) }", "'words' holds string"),
        ("g (seq(float) parts) => (int64 y) { y = SequenceLength(parts) }", "'parts' is a sequence"),
        ("g (float[2] x) => (seq(float) y) { y = SplitToSequence(x) }", "sequence"),
        ("g (float[2] x) => (float[] y) { a = Cast<to=17>(x) y = Cast<to=1>(a) }", "float8e4m3fn"),
        ("g (float[2, 2] x) => (float[] y) { [one] a = Det(x) [two] y = local.Odd(a) }", "'one'; 'local.Odd' at 'two'"),
        ("g (float[2] x) => (float[] y) { y = Relu<slope=2>(x) }", "attribute 'slope'"),
        ("g (float[2] x) => (float[] y) { y = Mish<slope=2>(x) }", "attribute 'slope'"),
        ("g (float[2] x) => (float[] y) { y = Add(x, z) z = Neg(y) }", "uses 'z', which nothing before it defines"),
        ("g (float[2] x, float[3] z) => (float[] y) { [sum] y = Add(x, z) }", "Add 'sum' of float32[2], float32[3]"),
        ("g (float[2] x) => (float[] y) { y = Concat(x, x) }", "lacks its `axis`"),
        (RESHAPE, "Reshape 'folding' of float32[6], int64[2]: It must be known when compiling"),
        ("g () => (float[] y) { n = Constant<value_ints=[99999, 99999, 99999]>() y = ConstantOfShape(n) }", "limit"),
        (
            'g (float x) => (float y) { y = local.f(x) } <domain: "local"> f (x) => (y) { y = local.f(x) }',
            "nest more than",
        ),
        (
            'g (bool go, float x) => (float[] y) { y = Loop("", go) '
            "<body = b (int64 i, bool a) => (bool b, float c) { b = Less(x, x) c = Neg(x) }> }",
            "nothing bounds it. Give it a bound: --max-length 1024",
        ),
    ],
)
def test_models_that_cannot_be_compiled(tmp_path, text, cause):
    assert cause in refusal(saved(tmp_path, text))


@pytest.mark.parametrize("opset", [6, 99])
def test_opsets_out_of_reach(tmp_path, opset):
    assert f"opset {opset}" in refusal(saved(tmp_path, SUM, opset, w=randn(300)))


def test_no_formula_comes_from_an_old_package(tmp_path, monkeypatch):
    text = "g (float[1, 4, 5, 8] q, float[1, 2, 5, 8] k) => (float[] y) { y = Attention<is_causal=1>(q, k, k) }"
    check(path := saved(tmp_path, text, 23), randn(1, 4, 5, 8), randn(1, 2, 5, 8))
    monkeypatch.setattr(onnx, "__version__", "1.22.0rc1")
    assert "pip install 'onnx>=1.23'" in refusal(path)


@pytest.mark.parametrize("name", ["NET.ONNX", "net.onnx.bak", "0f3a"])
def test_any_name_will_do(tmp_path, name):
    check(saved(tmp_path, SUM, w=randn(300)).rename(tmp_path / name), randn(300))


def with_external_data(folder, **place):
    folder.mkdir(exist_ok=True)
    path = folder / "net.onnx"
    onnx.save(model_of(SUM, w=randn(300)), path, save_as_external_data=True, location="weights.bin")
    model = onnx.load(path, load_external_data=False)
    for entry in model.graph.initializer[0].external_data:
        entry.value = str(place.get(entry.key, entry.value))
    path.write_bytes(model.SerializeToString())
    return path


def test_external_data_is_read_and_watched(tmp_path):
    path = with_external_data(tmp_path)
    np.testing.assert_array_equal(mindcc.compile(path)(np.zeros(300)), randn(300))
    (tmp_path / "weights.bin").write_bytes(np.ones(300, np.float32).tobytes())
    assert mindcc.compile(path)(np.zeros(300)).tolist() == [1] * 300


@pytest.mark.parametrize(
    ("place", "cause"),
    [
        ({"location": "../other.bin"}, "outside the model's folder"),
        ({"location": "link.bin"}, "outside the model's folder"),
        ({"location": "lost.bin"}, "missing"),
        ({"offset": 4}, "but it has 1200"),
        ({"offset": -4}, "not a number"),
        ({"length": 8}, "takes 1200 bytes"),
    ],
)
def test_bad_external_data(tmp_path, place, cause):
    (tmp_path / "other.bin").write_bytes(bytes(1200))
    path = with_external_data(tmp_path / "model", **place)
    (tmp_path / "model" / "link.bin").symlink_to(tmp_path / "other.bin")
    assert cause in refusal(path)


def test_a_folder_of_links_as_in_a_hubs_cache(tmp_path):
    with_external_data(tmp_path / "blobs")
    for name in ("net.onnx", "weights.bin"):
        (tmp_path / name).symlink_to(tmp_path / "blobs" / name)
    np.testing.assert_array_equal(formats.read(tmp_path / "net.onnx").weights["w"], randn(300))


def test_weights_that_are_listed_as_inputs(tmp_path):
    check(saved(tmp_path, "g (float[3] x, float[3] w) => (float[3] y) { y = Add(x, w) }", w=randn(3)), randn(3) + 1)


def test_named_axes_need_their_size_once(tmp_path):
    path = saved(tmp_path, "g (float[batch, n] x, float[n] z) => (float[] y) { y = Add(x, z) }")
    model = mindcc.compile(path, shapes={"x": "1,1..9"})
    assert model([[1, 2]], [3, 4]).tolist() == [[4, 6]]
    assert model([[1, 2]], [3]).tolist() == [[4, 5]], "a name is only a hint"
    with pytest.raises(mindcc.Error, match="do not broadcast"):
        model([[1, 2]], [3, 4, 5])


def test_constants_are_part_of_the_cache_key(tmp_path):
    path, size = saved(tmp_path, RESHAPE), np.array([2, 3])
    assert mindcc.compile(path, constants={"size": size})(randn(6)).shape == (2, 3)
    assert mindcc.compile(path, constants={"size": size[::-1]})(randn(6)).shape == (3, 2)
    np.save(tmp_path / "rows=2.npy", size)
    np.save(tmp_path / "x.npy", randn(6))
    mindcc_command("run", path, tmp_path / "x.npy", "--constant", f"size={tmp_path / 'rows=2.npy'}", "-o", tmp_path)
    assert np.load(tmp_path / "out0.npy").shape == (2, 3)


def test_constants_in_mindir(tmp_path):
    assert mindcc.compile(biased(tmp_path / "net.mindir", (3,)), constants={"x": [1, 2, 3]})().tolist() == [11, 22, 33]


@pytest.mark.parametrize(
    ("constants", "cause"),
    [
        ({"sizes": [2, 3]}, "no input 'sizes'"),
        ({"size": [6]}, r"expects int64\[2\]"),
        ({"size": [2.5, 3]}, "expects int64"),
        ({"size": [[1], 2]}, "not an array"),
        ([2, 3], "must map input names"),
    ],
)
def test_bad_constants(tmp_path, constants, cause):
    with pytest.raises(mindcc.Error, match=cause):
        mindcc.compile(saved(tmp_path, RESHAPE), constants=constants)


def test_an_operator_supplied_in_c(tmp_path):
    (tmp_path / "times.c").write_text(
        "#include <stdint.h>\n/* mindcc: float32[n], by=1.0 -> float32[n]; replaces OnnxTimes */\n"
        "void onnx_times(const float *x, float *y, int64_t n, float by) { while (n--) y[n] = x[n] * by; }\n"
    )
    path = saved(tmp_path, "g (float[2] x) => (float[2] y) { y = local.OnnxTimes<by=3.0>(x) }")
    mindcc.register_operators(tmp_path / "times.c")
    assert mindcc.compile(path)([1, 2]).tolist() == [3, 6]


def test_without_the_extra(tmp_path):
    code = "import sys; sys.modules['onnx'] = None; from mindcc._cli.main import main; sys.exit(main())"
    done = subprocess.run([sys.executable, "-c", code, "inspect", saved(tmp_path, RESHAPE)], capture_output=True)
    assert done.returncode == 1
    assert b"pip install 'mindcc[onnx]'" in done.stderr
