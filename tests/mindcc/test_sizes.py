"""Sizes as a user meets them: by name, left open, related, or chosen by the data."""

import ast
import re
import shlex
import subprocess

import numpy as np
import onnx
import onnxruntime
import pytest
from support.programs import CountingCompiler

import mindcc
from mindcc import _source
from mindcc._cli.main import main
from mindcc.execution import memory

DECODER = """
    step (float[new, 2] x, float[past, 2] cache, float[total] mask) => (float[?, 2] y)
    <int64[1] zero = {0}, int64[1] last = {1}> {
        keys = Concat<axis = 0>(cache, x)
        length = Shape<end = 1>(keys)
        places = Slice(table, zero, length)
        placed = Add(keys, places)
        column = Unsqueeze(mask, last)
        y = Mul(placed, column)
    }"""
PYRAMID = """
    pyramid (float[1, 1, h, w] x) => (float[1, 1, h, w] y) <float[4] scales = {1, 1, 2, 2}> {
        half = MaxPool<kernel_shape = [3, 3], strides = [2, 2], pads = [1, 1, 1, 1]>(x)
        quarter = MaxPool<kernel_shape = [3, 3], strides = [2, 2], pads = [1, 1, 1, 1]>(half)
        large = Resize(quarter, "", scales)
        y = Add(half, large)
    }"""
FRAMES = """
    frames (int64[n] durations) => (int64[?] y) <int64 zero = {0}, int64 one = {1}> {
        total = ReduceSum<keepdims = 0>(durations)
        y = Range(zero, total, one)
    }"""
SQUEEZE = "squeeze (float[n, 2] x) => (float[] y) { y = Squeeze(x) }"
TABLE = np.arange(600, dtype="f").reshape(300, 2)


def saved(folder, text, **weights):
    model = onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["": 18]> {text}')
    model.graph.initializer.extend(onnx.numpy_helper.from_array(x, name) for name, x in weights.items())
    onnx.save(model, path := folder / "net.onnx")
    return path


def normal(*shape):
    return np.random.default_rng(shape).standard_normal(shape, np.float32)


def oracle(path):
    session = onnxruntime.InferenceSession(path)
    return lambda *inputs: session.run(None, {x.name: y for x, y in zip(session.get_inputs(), inputs, strict=True)})


def compiled(path, **options):
    return mindcc.compile(path, target="generic", threads=1, **options)


def check(model, path, *inputs):
    result = model(*inputs)
    for got, expected in zip(result if isinstance(result, tuple) else [result], oracle(path)(*inputs), strict=True):
        assert got.shape == expected.shape
        np.testing.assert_allclose(got, expected, rtol=1e-4, atol=1e-4)


def step_inputs(new, past):
    return normal(new, 2), normal(past, 2), normal(past + new)


def command(*words):
    return main([*map(str, words), "--target=generic", "--threads=1"])


@pytest.fixture
def compiler(tmp_path, monkeypatch, empty_cache):
    counting = CountingCompiler(tmp_path)
    monkeypatch.setenv("CC", str(counting.path))
    return counting


def test_a_decoder_needs_three_builds_and_ends_with_its_positions(tmp_path, compiler):
    model = compiled(path := saved(tmp_path, DECODER, table=TABLE))
    for new, past in [(9, 0), *((1, past) for past in range(9, 209))]:
        np.testing.assert_allclose(
            model(*(x := step_inputs(new, past))), (np.r_[x[1], x[0]] + TABLE[: new + past]) * x[2][:, None]
        )
    assert compiler.links == 3
    check(model, path, *step_inputs(1, 299))
    for wrong in (step_inputs(2, 299), (*step_inputs(2, 3)[:2], normal(4))):
        with pytest.raises(ValueError, match="do not broadcast"):
            model(*wrong)
    check(model, path, *step_inputs(2, 3))


def test_builds_share_their_weights_and_outlive_the_file(tmp_path, monkeypatch, empty_cache):
    monkeypatch.setattr(_source, "_LARGE_BYTES", 0)
    weights = normal(256, 512)
    model = mindcc.compile(
        path := saved(tmp_path, "g (float[n, 256] x) => (float[n, 512] y) { y = MatMul(x, w) }", w=weights)
    )
    for rows in (1, 7, 200):
        np.testing.assert_allclose(model(x := normal(rows, 256)), x @ weights, rtol=1e-3, atol=1e-3)
        path.write_bytes(b"gone")
    large = [file for file in empty_cache.rglob("*") if file.stat().st_size >= weights.nbytes]
    assert [memory._loaded_weights[file.name].nbytes // weights.nbytes for file in large] == [1]


def test_a_second_process_finds_the_ranged_build(tmp_path, compiler, monkeypatch):
    path = saved(tmp_path, DECODER, table=TABLE)
    for sizes in ([(3, 0), (1, 3)], [(3, 0), (2, 5)]):
        model = compiled(path)
        for new, past in sizes:
            check(model, path, *step_inputs(new, past))
        monkeypatch.setattr(_source.Recipe, "build", None)
    assert compiler.links == 2


def test_sizes_by_name_and_one_that_follows(tmp_path, compiler):
    model = compiled(path := saved(tmp_path, DECODER, table=TABLE), sizes={"new": "1..8", "past": "0..64"})
    for new, past in (3, 0), (1, 64), (8, 5):
        check(model, path, *step_inputs(new, past))
    assert compiler.links == 1
    with pytest.raises(ValueError, match=r"'x' expects float32\[new, 2\], but got the shape \[9, 2\]: new is 1..8."):
        model(*step_inputs(9, 0))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sizes": {"news": 1}}, "The model has no size 'news'. It has: 'new', 'past', 'total'."),
        ({"sizes": {"new": "many"}}, "'many' has no range"),
        ({"sizes": {"new": "-1"}}, "'-1' of 'new' is not valid"),
        ({"sizes": {"new": "past", "past": "new"}}, "in terms of itself"),
        ({"sizes": {"new": "1..4"}, "shapes": {"x": "new:1..5,2"}}, "two ranges"),
        ({"sizes": {"k": "1..4", "past": 0, "total": "k*k"}, "shapes": {"x": "k*k,2"}}, "No axis tells the size k"),
        ({"sizes": ["new"]}, "must map names"),
        ({"max_length": 0}, "positive whole number"),
    ],
)
def test_bad_sizes(tmp_path, options, message):
    with pytest.raises(mindcc.Error, match=re.escape(message)):
        compiled(saved(tmp_path, DECODER, table=TABLE), **options)


def test_an_assumption_that_fails_builds_again(tmp_path):
    path = saved(tmp_path, "g (float[a] x, float[b] z) => (float[] y) { y = Add(x, z) }")
    model = compiled(path, sizes={"a": "1..8", "b": "1..8"})
    for a, b in (3, 3), (4, 1), (1, 5), (6, 1), (2, 2):
        check(model, path, normal(a), normal(b))
    with pytest.raises(ValueError, match="do not broadcast"):
        model(normal(2), normal(3))


def test_the_files_formula_is_a_hint(tmp_path):
    text = "g (float[past] x, float[total] z) => (float[] a, float[] b) { a = Neg(x) b = Neg(z) }"
    for source, name in (text, "2*past + 1"), (DECODER, "past + 1"):
        model = onnx.load(path := saved(tmp_path, source, table=TABLE))
        model.graph.input[-1].type.tensor_type.shape.dim[0].dim_param = name
        onnx.save(model, path)
        assert not command(
            "emit", path, "-o", tmp_path / "c", "--size=past=0..4", *["--size=new=1..3"] * (source != text)
        )
        shape = "dim_past * 2 + 1" if source == text else "dim_past + dim_new"
        assert f"float32[{shape}]" in (tmp_path / "c/net.h").read_text()


@pytest.mark.parametrize(
    ("text", "given"),
    [(DECODER, []), (DECODER, ["--size=past=0..9"]), (SQUEEZE, ["--size=n=1..8"]), (SQUEEZE, ["--shape=x=1..8,2"])],
)
def test_advice_works_when_pasted(tmp_path, capsys, text, given):
    path = saved(tmp_path, text, table=TABLE)
    assert command("emit", path, "-o", tmp_path / "c", *given)
    problem, *_, flags, python = lines = capsys.readouterr().err.splitlines()
    assert len(lines) <= 4 and len(problem) < 200
    kept = [] if text == SQUEEZE else given
    assert not command("emit", path, "-o", tmp_path / "c", *shlex.split(flags), *kept)
    options = {
        x.arg: ast.literal_eval(x.value) for x in ast.parse(f"f({python.partition(':')[2]})").body[0].value.keywords
    }
    assert options and compiled(path, **options)


def test_a_program_takes_all_sizes_that_a_pyramid_does(tmp_path):
    path, program = saved(tmp_path, PYRAMID), tmp_path / "net"
    assert not command("build", path, "-o", program, "--size=h=1..16", "--shape=x=1,1,h,4*k", "--size=k=1..4")

    def run(*shape):
        np.save(tmp_path / "x.npy", normal(1, 1, *shape))
        return subprocess.run([program, tmp_path / "x.npy", "-o", tmp_path / "out"], capture_output=True, text=True)

    for shape in (3, 4), (4, 16), (15, 8), (16, 12):
        assert not run(*shape).returncode
        np.testing.assert_allclose(np.load(tmp_path / "out/out0.npy"), oracle(path)(normal(1, 1, *shape))[0])
    assert "h must be 3..16, a multiple of 4 or up to 1 less; they have h = 5, 4*k = 4" in run(5, 4).stderr
    assert "an axis must have the length 4*k" in run(4, 6).stderr


def test_convert_and_quantize_keep_names_ties_and_steps(tmp_path):
    text = DECODER.replace("y = Mul(placed, column)", "masked = Mul(placed, column) y = MatMul(masked, w)")
    path = saved(tmp_path, text, table=TABLE, w=np.float32([[1, 0], [0, 2]]))
    options = ["--size=new=1..8", "--size=past=0..299"]
    assert not command("convert", path, "-o", tmp_path / "a.mindir", *options)
    assert not command("quantize", tmp_path / "a.mindir", "--weights=float16", "-o", tmp_path / "b.mindir", *options)
    model = compiled(tmp_path / "b.mindir", sizes={"new": "1..8", "past": "0..299"})
    check(model, path, *step_inputs(8, 292))
    with pytest.raises(ValueError, match=r"does not hold|holds for"):
        model(*step_inputs(8, 293))
    path = saved(tmp_path, PYRAMID)
    assert not command("convert", path, "-o", tmp_path / "c.mindir", "--size=h=1..16", "--size=w=4")
    model = compiled(tmp_path / "c.mindir", sizes={"h": "1..16", "w": 4})
    check(model, path, normal(1, 1, 7, 4))
    with pytest.raises(ValueError, match="does not hold"):
        model(normal(1, 1, 6, 4))


def test_a_free_length_grows_in_python_unless_it_is_stated(tmp_path, capsys):
    path = saved(tmp_path, FRAMES)
    model, stated = compiled(path), compiled(path, max_length=8, sizes={"n": 2})
    for durations in ([2, 3], [3000, 1], [0, 0]):
        check(model, path, np.array(durations))
    check(stated, path, np.array([4, 4]))
    with pytest.raises(ValueError, match="over 8"):
        stated([4, 5])
    assert command("emit", path, "-o", tmp_path / "c", "--size=n=2")
    assert "--max-length 1024" in capsys.readouterr().err
    np.save(tmp_path / "durations.npy", [2, 3])
    assert not command("verify", path, tmp_path / "durations.npy")


@pytest.mark.parametrize(
    "body",
    [
        "y = ConstantOfShape(k)",
        "s = Concat<axis = 0>(k, one) y = Expand(x, s)",
        "y = Tile(x, k)",
        "y, at = TopK(x, k)",
        "s = Concat<axis = 0>(k, two) y = Reshape(x, s)",
        "f = Cast<to = 1>(k) e = Squeeze(f) a = Constant<value_float = 0.5>() y = Range(a, e, a)",
    ],
)
def test_sizes_from_the_data(tmp_path, body):
    constants = "<int64[1] one = {1}, int64[1] two = {2}>"
    model = compiled(path := saved(tmp_path, f"g (float[6] x, int64[1] k) => (float[] y) {constants} {{ {body} }}"))
    check(model, path, normal(6), np.array([3]))
    if "Range" not in body:
        with pytest.raises(ValueError, match=r"negative|does not"):
            model(normal(6), [-2])


def test_a_branch_that_does_not_fit_is_a_fault_only_if_it_is_taken(tmp_path):
    text = """g (float[n] x, bool wide) => (float[] y) <float[4, 1] w = {1, 2, 3, 4}> {
        y = If(wide) <then_branch = a () => (float[] p) { [product] p = MatMul(x, w) },
                      else_branch = b () => (float[] q) { q = Neg(x) }> }"""
    model = compiled(path := saved(tmp_path, text))
    for size, wide in (2, False), (4, True), (3, False):
        check(model, path, normal(size), np.array(wide))
        with pytest.raises(ValueError, match="'product'"):
            model(normal(2), True)


@pytest.mark.parametrize(
    "test",
    ["more = Less(next, limit)", "a = Less(next, limit) b = Less(sum, big) more = And(a, b)", "more = Less(sum, big)"],
)
def test_a_loop_that_stacks_until_its_condition_ends(tmp_path, test):
    text = f"""g (float[n] x) => (float[] y)
        <int32 zero = {{0}}, int32 one = {{1}}, float start = {{0}}, float big = {{4}}> {{
        size = Size(x)
        limit = Cast<to = 6>(size)
        go = Less(zero, limit)
        t, s, y = Loop("", go, zero, start) <body = turn
            (int64 i, bool c, int32 at, float old) => (bool more, int32 next, float sum, float out) {{
            row = Gather(x, at)
            sum = Add(old, row)
            out = Identity(sum)
            next = Add(at, one)
            {test} }}> }}"""
    model = compiled(path := saved(tmp_path, text), sizes={"n": "1..9"})
    for x in ([5], [1, 1, 1, 1, 1, 1], *[[0.5, 0.5]] * ("limit" in test)):
        check(model, path, np.float32(x))
    assert command("emit", path, "-o", tmp_path / "c", "--size=n=1..9") == ("limit" not in test)
