"""A model is called by the names in its file, from Python and from C."""

import numpy as np
import pytest
from support.onnx_models import assert_same, saved
from support.programs import mindcc_command, run_c

import mindcc

TEXT = """g (float[rows, 2] a, float[rows, 2] b) => (float[rows, 2] difference, int64[1, found] places) {
    difference = Sub(a, b)
    sums = Einsum<equation="ij->i">(difference)
    places = NonZero(sums)
}"""
A, B = np.float32([[1, 2], [3, 4], [5, 6]]), np.float32([[0, 0], [3, 4], [1, 1]])
RESULTS = [A - B, np.int64([[0, 2]])]


@pytest.mark.parametrize("sizes", [None, {"rows": "1..4"}])
@pytest.mark.parametrize("is_converted", [False, True])
def test_python_calls_by_name(tmp_path, sizes, is_converted):
    path = saved(tmp_path, TEXT)
    if is_converted:
        mindcc_command("convert", path, "--size", "rows=1..8", "-o", path := tmp_path / "net.mindir")
    model = mindcc.compile(path, sizes=sizes)
    assert [tuple(x) for x in model.inputs] == [("a", np.float32, ("rows", 2)), ("b", np.float32, ("rows", 2))]
    assert [x.name for x in model.outputs] == ["difference", "places"]
    assert "'b': float32[rows, 2]" in repr(model)
    assert_same(model(b=B, a=A), RESULTS)
    assert_same(model(A, b=B), RESULTS)
    found = model.run({"b": B, "a": A})
    assert_same([found["difference"], found["places"]], RESULTS)


@pytest.mark.parametrize(
    ("first", "named", "problem"),
    [([], "ac", "has no input 'c'"), ([A], "ab", "is given 'a' twice"), ([], "b", "lacks its input 'a'")],
)
def test_wrong_names_are_refused(tmp_path, first, named, problem):
    with pytest.raises(mindcc.Error, match=f"{problem}. It takes: 'a', 'b'"):
        mindcc.compile(saved(tmp_path, TEXT))(*first, **dict.fromkeys(named, A))


def test_c_has_a_table_and_a_call_with_arrays(tmp_path):
    mindcc_command("emit", saved(tmp_path, TEXT), "--size", "rows=1..4", "--target", "generic", "-o", tmp_path / "c")
    statements = """
        const float a[] = {1, 2, 3, 4, 5, 6}, b[] = {0, 0, 3, 4, 1, 1};
        float difference[NET_OUTPUT0_ELEMENTS];
        int64_t places[NET_OUTPUT1_ELEMENTS], shapes[NET_OUTPUT_COUNT][NET_MAX_RANK], rows = 3;
        const void *inputs[NET_INPUT_COUNT] = {a, b};
        void *outputs[NET_OUTPUT_COUNT] = {difference, places};
        if (net_run_all(model, NULL, inputs, outputs, NULL) != NET_STATUS_NULL) return 1;
        if (net_run_all(model, &rows, inputs, outputs, NULL)) return 1;
        if (net_run_all(model, &rows, inputs, outputs, shapes)) return 1;
        printf("%g %d %d %d, ", difference[5], (int)places[1], (int)shapes[0][0], (int)shapes[1][1]);
        const net_tensor x = net_inputs[1];
        printf("%s %s %d %d %s=%d ", x.name, x.type, (int)x.bytes, x.rank, x.sizes[0], (int)x.shape[0]);
        printf("%d %s", !x.sizes[1], net_outputs[1].name);
    """
    assert run_c(tmp_path / "c", statements) == "5 2 3 2, b float32 32 2 rows=4 1 places"
