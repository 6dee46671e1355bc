"""Custom operators: eagerly, compiled, differentiated, exported, and in built programs."""

import copy
import runpy

import numpy as np
import pytest
import torch
from support.cases import ROOT
from support.mindir_builder import Builder
from support.onnx_models import saved
from support.programs import call, mindcc_command
from support.tracing import floats

import mindcc as ms
from mindcc import Tensor
from mindcc.primitives.table import STAND_INS

OPERATORS = ROOT / "examples" / "operators"

SEVERAL = """
#include <stddef.h>
#include <stdint.h>
#define NOT_A_FUNCTION(x) { x; }
typedef struct { float scale; } options;
enum { FIRST };
static const char brace[] = "} void fake(void) {";

float helper(float x, options o) { return x * o.scale * (brace[FIRST] == '}'); }

// mindcc: float32[n, d], float32[d], step=1 -> float32[(n + step - 1) // step, d], int32; replaces ThinOut
__attribute__((cold))
void thin_out(const float x[], const float *__restrict__ bias, /* outputs: */ float *restrict y, int32_t *count,
              size_t n, int d, int step, double scale) {
  for (*count = 0; (size_t)(*count * step) < n; ++*count)
    for (int i = 0; i < d; i++) y[*count * d + i] = helper(x[*count * step * d + i], (options){scale}) + bias[i];
}
"""


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "several.c").write_text(SEVERAL)


def smoothed(x, keep):
    steps = torch.arange(x.shape[-1])
    return x @ ((1 - keep) * keep ** (steps - steps[:, None]).float()).triu()


def loss_and_gradient(x):
    x = torch.tensor(x, requires_grad=True)
    loss = (smoothed(x.transpose(0, -1) * 2, 0.75).tanh() ** 2).sum()
    return loss.item(), torch.autograd.grad(loss, x)[0].numpy()


def step_of(smooth):
    return ms.value_and_grad(lambda x: (smooth(x.swapaxes(0, -1) * 2, keep=0.75).tanh() ** 2).sum())


def assert_close(found, expected):
    for a, b in zip(found, expected, strict=True):
        np.testing.assert_allclose(np.asarray(a), b, rtol=1e-4, atol=1e-6, strict=False)
        assert np.shape(a) == np.shape(b)


@pytest.mark.parametrize("compiled", [lambda function: function, ms.jit], ids=["eager", "jit"])
@pytest.mark.parametrize("in_python", [False, True])
def test_forward_and_backward(compiled, in_python):
    def bprop(x, out, dout, keep):
        return smooth(dout.flip((-1,)), keep=keep).flip((-1,))

    smooth = ms.custom_operator(OPERATORS / "smooth.c", "smooth", gradient=bprop if in_python else None)
    x = floats(5, 2, 3)
    assert_close(compiled(step_of(copy.deepcopy(smooth)))(Tensor(x)), loss_and_gradient(x))


def test_several_results_settings_and_broadcast_constants():
    thin_out, x = ms.custom_operator("several.c", "thin_out"), floats(5, 3)

    def function(x):
        bias = ms.ops.broadcast_to(Tensor(1.0), (3,))
        while x.sum() < 30:
            x = thin_out(x, bias, scale=1)[0]
        return x, *thin_out(x, bias, step=2, scale=0.1)

    for found in (function(Tensor(x)), ms.jit(function)(Tensor(x))):
        grown = x + np.ceil((30 - x.sum()) / 15)
        assert_close(found, (grown, grown[::2] * 0.1 + 1, 3))
    with pytest.raises(ms.Error, match="thin_out has no gradient"):
        ms.grad(lambda x: thin_out(x, x[0], scale=1)[0])(Tensor(x))


def test_a_changed_file_is_compiled_again(tmp_path):
    model, x = Builder(), floats(4, 3)
    inputs = model.input("x", shape=x.shape), model.constant(np.zeros(3, np.float32))
    model.output(model.op("ThinOut", *inputs, 2, scale=0.5))
    model.save(tmp_path / "net.mindir")
    with pytest.raises(ms.Error, match=r"'ThinOut'.*--operators"):
        ms.compile("net.mindir")
    for sign in "+-":
        (tmp_path / "several.c").write_text(SEVERAL.replace("return x", f"return {sign}x"))
        thin_out = ms.register_operators(tmp_path)["thin_out"]
        traced = ms.jit(lambda x, op=thin_out: op(x, x[0] * 0, step=2, scale=0.5))
        for found in (ms.compile("net.mindir")(x), traced(Tensor(x))):
            assert_close(found, (x[::2] * float(f"{sign}0.5"), 2))
    STAND_INS.clear()
    np.save("x.npy", x)
    mindcc_command("run", "net.mindir", "x.npy", "-o", "out", "--operators", "several.c")
    assert_close([np.load("out/out0.npy")], [x[::2] * -0.5])


@pytest.mark.parametrize("suffix", ["mindir", "onnx"])
def test_an_attribute_without_a_setting_is_refused(tmp_path, suffix):
    x, bias, path = floats(4, 3), np.zeros(3, np.float32), tmp_path / f"net.{suffix}"
    if suffix == "onnx":
        node = 'y, n = local.ThinOut<step=2, scale=0.5, format="NCHW", gain=1>(x, bias)'
        saved(tmp_path, f"g (float[4, 3] x) => (float[] y, int32 n) {{ {node} }}", bias=bias)
    else:
        model = Builder()
        inputs = model.input("x", shape=x.shape), model.constant(bias)
        model.output(model.op("ThinOut", *inputs, 2, scale=0.5, format="NCHW", gain=1, input_names=("x", "bias")))
        model.save(path)
    (tmp_path / "lenient.c").write_text(SEVERAL.replace("replaces ThinOut", "replaces ThinOut; ignores format, gain"))
    ms.register_operators("lenient.c")
    assert_close(ms.compile(path)(x), (x[::2] * 0.5, 2))
    ms.custom_operator("lenient.c", "thin_out", ignores=["format"])
    with pytest.raises(ms.Error, match=r"no setting for its attribute 'gain'\. "):
        ms.compile(path)
    ms.register_operators("several.c")
    with pytest.raises(ms.Error, match="attribute 'format' or 'gain'"):
        ms.compile(path)


def test_a_built_program_runs_forward_and_backward_under_asan(monkeypatch):
    smooth = ms.register_operators(OPERATORS)["smooth"]
    ms.export(step_of(smooth), Tensor(shape=[None, 3], dtype=ms.float32), file_name="step")
    STAND_INS.clear()
    monkeypatch.setenv("CFLAGS", "-O0 -fsanitize=address,undefined -fno-sanitize-recover=all")
    mindcc_command("build", "step.mindir", "-o", "step", "--operators", OPERATORS, "--shape", "input0=1..9,3")
    for rows in (1, 9):
        np.save("x.npy", x := floats(rows, 3))
        call("./step", "x.npy", "-o", "out")
        assert_close([np.load(f"out/out{at}.npy") for at in range(2)], loss_and_gradient(x))


def test_an_emitted_project_holds_the_file_and_exports_only_its_prefix(tmp_path):
    thin_out = ms.custom_operator("several.c", "thin_out")
    ms.export(lambda x: thin_out(x, x[0], scale=0.1), Tensor(floats(2, 3)), file_name="net")
    mindcc_command("emit", "net.mindir", "-o", "project", "--operators", "several.c", "--target", "generic")
    (tmp_path / "several.c").unlink()
    call("cc", "-std=c99", "-pedantic", "-Wall", "-Werror", "-c", *tmp_path.glob("project/net*.c"))
    symbols = call("nm", "-g", "--defined-only", "-j", *tmp_path.glob("*.o")).stdout.split()
    assert any("helper" in symbol for symbol in symbols)
    assert all(symbol.startswith("net_") for symbol in symbols if not symbol.endswith(":"))


def test_the_example(tmp_path, capsys):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    runpy.run_path("examples/custom_operator.py")
    assert capsys.readouterr().out == "[2.0, 3.0, 4.0, 5.0]\n"
    mindcc_command("verify", "build/search.mindir", "--operators", "examples/operators")


PLAIN = "float32[n] -> float32[n]"


@pytest.mark.parametrize(
    ("code", "signature", "line", "message"),
    [
        ("void f(const float *x,\n double *y) {}", PLAIN, 3, r"'y' is `double \*`, but must be `float \*`: output 0"),
        ("void f(float *x, float *y) {}", PLAIN, 2, r"must be `const float \*`"),
        ("void f(const float *x) {}", PLAIN, 2, "has 1 parameters, but 2 tensors"),
        ("void f(const float *x, float *y,\n\n float *z) {}", PLAIN, 4, "'z' is `float"),
        ("void f(const float *x, float *y, ...) {}", PLAIN, 2, "named parameters only"),
        ("int f(const float *x, float *y) {}", PLAIN, 2, "must return void"),
        ("void f(const real *x, real *y) {}", PLAIN, 2, "cannot be read"),
        ("float table[] = {1};\nvoid f(const float *x, float *y) {}", PLAIN, 2, "Make this variable static"),
        ('#include "own.h"\nvoid f(const float *x, float *y) {}', PLAIN, 2, "Only this one file"),
        ("/* mindcc: bool -> bool */ static void f(void) {}", PLAIN, 2, "not static must follow"),
        ("/* mindcc: bool -> bool; fast */\nvoid f(void) {}", None, 3, "not 'fast'"),
        ("/* mindcc: bool -> bool; replaces ReLU */\nvoid f(void) {}", None, 3, "has ReLU already"),
        ("void f(const float *x, float *y) {}", None, 2, "needs a signature"),
        ("void f(const float *x, float *y) {}", "float32[n]", 2, "is not valid"),
        ("void f(const float *x, float *y) {}", "real[n] -> real[n]", 2, "not an element type"),
        ("void f(const float *x, float *y) {}", "float32[n] -> float32[m]", 2, "'m' is neither"),
        ("void f(const float *x, float *y) {}", "float32[n] -> float32[*n]", 2, "several axes"),
        ("void f(const float *x, float *y) {}", "float32[n] -> float32[n ** 2]", 2, "not a size"),
        ("void f(const float *x, float *y) {}", "float32[n], k=1 -> float32[n]", 2, "no setting 'k'"),
    ],
)
def test_a_misfit_is_refused_with_its_line(tmp_path, code, signature, line, message):
    (tmp_path / "f.c").write_text(f"/* void f(); */\n{code}\n")
    with pytest.raises(ms.Error, match=rf"^f\.c:{line}: .*{message}"):
        ms.custom_operator("f.c", "f", signature)


@pytest.mark.parametrize(
    ("shapes", "settings", "message"),
    [
        (
            [(2, 3), (4,)],
            {"scale": 1},
            r"Input 1 of thin_out is declared as float32\[d\], but is float32\[4\], where d = 3",
        ),
        ([(3,), (3,)], {"scale": 1}, "Input 0 of thin_out"),
        ([(2, 3)], {"scale": 1}, "takes 2 tensors"),
        ([(2, 3), (3,)], {}, "lacks a value for its parameter 'scale'"),
        ([(2, 3), (3,)], {"scale": 1, "step": 0.5}, "of type `int`"),
        ([(2, 3), (3,)], {"scale": 1, "step": 2**31}, "`int` cannot hold"),
        ([(2, 3), (3,)], {"scale": 1, "step": 0}, "divides by zero"),
    ],
)
def test_a_bad_call(shapes, settings, message):
    with pytest.raises(ms.Error, match=rf"(?s){message}.*test_custom_operators.py"):
        ms.custom_operator("several.c", "thin_out")(*(Tensor(floats(*shape)) for shape in shapes), **settings)


def test_bad_files(tmp_path):
    (tmp_path / "twin.c").write_text(SEVERAL)
    (tmp_path / "empty").mkdir()
    for path, message in [
        (".", "is an operator of several.c already"),
        ("empty", "no operator"),
        ("no.c", "Cannot read"),
    ]:
        with pytest.raises(ms.Error, match=message):
            ms.register_operators(path)
    assert not STAND_INS
    with pytest.raises(ms.Error, match="It has: helper, thin_out"):
        ms.custom_operator("several.c", "fake")
    (tmp_path / "broken.c").write_text("void f(const float *x, float *y) {\n  y = nothing;\n}")
    with pytest.raises(ms.Error, match=r"broken\.c:2"):
        ms.custom_operator("broken.c", "f", PLAIN)(Tensor([1.0]))


@pytest.mark.full
@pytest.mark.usefixtures("cmake_package")
def test_cmake_follows_the_file(tmp_path):
    thin_out = ms.custom_operator("several.c", "thin_out")
    ms.export(lambda x: thin_out(x, x[0], scale=2)[0], Tensor([[1.0]]), file_name="net")
    (tmp_path / "app.c").write_text("""
        #include <stdio.h>
        #include "net.h"
        static unsigned char memory[NET_MEMORY_BYTES];
        int main(void) {
          float x = 1, y;
          return net_run(net_open(memory, sizeof memory, 1), &x, &y) || printf("%g", y) < 0;
        }""")
    (tmp_path / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.16)
        project(app C)
        find_package(mindcc REQUIRED)
        mindcc_add_model(net MODEL net.mindir THREADS 1 OPERATORS several.c)
        add_executable(app app.c)
        target_link_libraries(app net)""")
    call("cmake", "-S", ".", "-B", "build")
    for sign, answer in [("+", "3"), ("-", "-1")]:
        (tmp_path / "several.c").write_text(SEVERAL.replace("return x", f"return {sign}x"))
        call("cmake", "--build", "build")
        assert call("build/app").stdout == answer
