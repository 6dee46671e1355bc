"""JavaScript modules, in Node and in a browser."""

import json
import os
import re
import shlex
import shutil
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from queue import Queue

import numpy as np
import onnx
import pytest
from support.cases import ROOT, fixture
from support.onnx_models import model_of, saved
from support.programs import BIAS, STRICT, biased, call, mindcc_command

import mindcc
from mindcc._cli.main import main

PRELUDE = """
import { readFileSync } from "node:fs";
const { load } = await import(%s);
const floats = (...data) => ({ data: Float32Array.from(data), shape: [data.length] });
const say = (x) => console.log(JSON.stringify(x, (_, y) => (ArrayBuffer.isView(y) ? Array.from(y, Number) : y)));
const attempt = async (action) => { try { say(await action()); } catch (error) { say(`${error}`); } };
"""


@pytest.fixture(autouse=True)
def strict_clang(monkeypatch):
    monkeypatch.setenv("CC", "clang")
    monkeypatch.setenv("CFLAGS", " ".join(STRICT))


def built(model, *options, name="net.mjs"):
    mindcc_command("build", model, "--target", "wasm", "-o", module := model.with_name(name), *options)
    return module


def said(module, script):
    module.with_name("use.mjs").write_text(PRELUDE % json.dumps(module.as_uri()) + script, encoding="utf-8")
    return [*map(json.loads, call("node", "use.mjs", cwd=module.parent).stdout.splitlines())]


def tensor(array):
    return {"data": array.ravel().tolist(), "shape": list(array.shape)}


def test_ranged_and_measured_sizes_and_their_errors(tmp_path):
    text = """g (float[n] a, float[m] b, int64[1] at) => (float[k] joined, int64[1, j] found, float[1] picked) {
        joined = Concat<axis = 0>(a, a)  sum = Add(joined, b)  found = NonZero(sum)  picked = Gather(a, at) }"""
    script = """
    const model = await load(), at = (x) => ({ data: BigInt64Array.of(x), shape: [1] });
    const good = { a: floats(1, 2), b: floats(-1, 0, 5, -2), at: at(1n) };
    const first = model.run(good);
    model.run({ a: floats(7), b: floats(1, 1), at: at(0n) });
    say(first);
    say(model.inputs.map((x) => [x.name, x.type]));
    for (const change of [
      { at: at(2n) }, { b: floats(1, 2) }, { a: floats(1, 2, 3, 4, 5) }, { a: { data: [1, 2], shape: [2] } },
      { a: { ...floats(1, 2, 3), shape: [2] } }, { a: { ...floats(1, 2), shape: [1, 2] } }, { other: floats(1) }, {},
    ]) await attempt(() => model.run({ ...good, ...change }).picked.data);
    await attempt(() => model.run({ a: good.a }));
    """
    first, inputs, *answers = said(built(saved(tmp_path, text), "--size", "n=1..4"), script)
    assert first == {
        "joined": {"data": [1, 2, 1, 2], "shape": [4]},
        "found": {"data": [1, 2], "shape": [1, 2]},
        "picked": {"data": [2], "shape": [1]},
    }
    assert inputs == [["a", "float32"], ["b", "float32"], ["at", "int64"]]
    patterns = [
        "^Error.*index",
        "^RangeError.*do not fit",
        r"n is 1\.\.4",
        "^TypeError.*Float32Array",
        "has 3 elements",
    ]
    patterns += [r"expects \[n\], but got \[1,2\]", 'no input "other"', r"^\[2\]$", 'lacks its input "b"']
    for answer, pattern in zip(answers, patterns, strict=True):
        assert re.search(pattern, str(answer))


def test_state_that_grows(tmp_path):
    text = """g (float[n] x, float[p] past) => (float total, float[q] present) {
        present = Concat<axis = 0>(past, x)  total = ReduceSum<keepdims = 0>(present) }"""
    path = saved(tmp_path, text)
    script = """
    const model = await load(), add = (...x) => model.run({ x: floats(...x) }).total.data[0];
    say([add(1, 2), add(4)]);
    const state = model.saveState(), other = await load();
    await attempt(() => other.loadState(state.subarray(1)));
    other.loadState(state);
    model.rewind(1);
    say([add(8), other.run({ x: floats(8) }).total]);
    model.reset();
    say(add(3));
    """
    module = built(path, "--size", "n=1..2", "--size", "p=0..6", "--state", "past=present")
    sums, refusal, later, fresh = said(module, script)
    assert (sums, later) == ([3, 7], [9, {"data": [15], "shape": []}])
    assert "state" in refusal
    assert fresh == 3


def test_random_numbers_are_those_of_native_code(tmp_path):
    path = saved(tmp_path, "g () => (float[5] noise) { noise = RandomUniform<shape = [5]>() }")
    (found,) = said(built(path), "const model = await load(); model.run(); model.seed(5); say(model.run().noise);")
    (native := mindcc.compile(path)).seed(5)
    assert found == tensor(native())


def test_a_training_step(tmp_path):
    case = fixture("training_step")
    (path := tmp_path / "net.mindir").write_bytes(case.path.read_bytes())
    module = built(path)
    script = f"""
    const model = await load(), given = {json.dumps([*map(tensor, case.inputs)])};
    const arrays = {{ float32: Float32Array, int32: Int32Array }};
    const inputs = model.inputs.map((x, at) => [x.name, {{ ...given[at], data: arrays[x.type].from(given[at].data) }}]);
    for (const _ of [1, 2]) say(Object.values(model.run(Object.fromEntries(inputs))));
    """
    for number, outputs in enumerate(said(module, script), 1):
        pairs = zip(outputs, case.expected(number), strict=True)
        case.compare([np.array(x["data"], like.dtype).reshape(x["shape"]) for x, like in pairs], number)


def test_any_byte_but_0_is_true(tmp_path):
    path = saved(tmp_path, "g (bool[3] x) => (int32[3] y) { y = Cast<to = 6>(x) }")
    script = "say((await load()).run({ x: { data: Uint8Array.of(2, 0, 255), shape: [3] } }).y.data);"
    assert said(built(path), script) == [[1, 0, 1]]


def test_only_our_own_code_is_replaced(tmp_path):
    module = built(path := biased(tmp_path / "net.mindir"))
    built(path)
    module.with_suffix(".wasm").write_bytes(foreign := b"\0asm\1\0\0\0")
    assert main(["build", str(path), "--target", "wasm", "-o", str(module)]) == 1
    assert module.with_suffix(".wasm").read_bytes() == foreign


def test_names_stay_text(tmp_path):
    model = model_of("g (float[2] x) => (float[2] y) { y = Neg(x) }")
    given, result = '"}); */ `${x}` \\ </script>\u2028', "__proto__"
    model.graph.input[0].name = model.graph.node[0].input[0] = given
    model.graph.output[0].name = model.graph.node[0].output[0] = result
    onnx.save(model, tmp_path / "net.onnx")
    module = built(tmp_path / "net.onnx", name="a #1?%.mjs")
    script = f"say(Object.entries((await load()).run({{ [{json.dumps(given)}]: floats(1, 2) }})));"
    assert said(module, script) == [[[result, {"data": [-1, -2], "shape": [2]}]]]
    assert '"__proto__": Tensor<Float32Array>' in module.with_suffix(".d.mts").read_text()


def test_separate_weights_and_other_sources(tmp_path):
    built(biased(tmp_path / "other.mindir", (1, 3)), name="other.mjs")
    module = built(biased(tmp_path / "net.mindir", (3,)), "--weights", "separate")
    script = """
    const weights = readFileSync("net.weights"), wasm = new Uint8Array(readFileSync("net.wasm")).buffer;
    for (const sources of [{}, { weights, wasm }, { weights: weights.subarray(1) }, { wasm: "./other.wasm" }])
      await attempt(async () => (await load(sources)).run({ x: floats(0, 0, 0) }).out0.data);
    """
    beside, given, damaged, other = said(module, script)
    assert beside == given == BIAS.tolist()
    assert "damaged" in damaged and "another model" in other
    assert BIAS.tobytes() not in module.with_suffix(".wasm").read_bytes()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--target", "generic"], "Use --target wasm"),
        (["--kind", "shared"], "JavaScript module"),
        (["--threads", "2"], "has no threads"),
        (["--shape", "x=1..999999999,3"], "4 GiB"),
        ([], "which mindcc did not write"),
    ],
)
def test_refusals(tmp_path, capsys, options, message):
    (tmp_path / "net.d.mts").write_text("mine")
    path = biased(tmp_path / "net.mindir", (None, 3))
    words = ["build", path, "--target", "wasm", "-o", tmp_path / "net.mjs", *options]
    assert main([*map(str, words), *["--shape=x=2,3"] * ("--shape" not in options)]) == 1
    assert message in capsys.readouterr().err
    assert sorted(file.name for file in tmp_path.iterdir()) == ["net.d.mts", "net.mindir"]


@pytest.mark.full
def test_the_declarations_type_a_program(tmp_path):
    built(biased(tmp_path / "net.mindir", (3,)))
    (tmp_path / "use.mts").write_text(
        """import { load } from "./net.mjs";
        const model = await load({ wasm: new Uint8Array() }), shape = [3];
        export const y: Float32Array = model.run({ x: { data: new Float32Array(3), shape } }).out0.data;
        // @ts-expect-error
        model.run({ x: { data: new Int32Array(3), shape } });"""
    )
    call("tsc", "--strict", "--noEmit", "--module", "nodenext", "--target", "es2022", "use.mts", cwd=tmp_path)


DRAWING = """
<script type="module">
  const until = async (test) => { while (!test()) await new Promise((go) => setTimeout(go, 10)); };
  const output = document.querySelector("output"), canvas = document.querySelector("canvas");
  await until(() => output.value === "Ready");
  const { left, top } = canvas.getBoundingClientRect();
  for (const [type, x, y] of [["down", 95, 50], ["move", 185, 50], ["move", 115, 230], ["up", 115, 230]])
    canvas.dispatchEvent(new PointerEvent(`pointer${type}`, { buttons: 1, clientX: left + x, clientY: top + y }));
  const worker = new Worker("worker.mjs", { type: "module" });
  const { data } = await new Promise((go) => (worker.onmessage = go));
  fetch("seen", { method: "POST", body: JSON.stringify([output.value, data]) });
</script>"""
WORKER = """
const model = await (await import("./digits.mjs")).load();
postMessage(model.run({ image: { data: new Float32Array(784), shape: [1, 1, 28, 28] } }).out0.shape);"""


@pytest.mark.full
def test_the_example_in_a_page_and_a_worker(tmp_path, monkeypatch):
    """As its comment says, and so with Zig."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("CC")
    page, seen = tmp_path / "examples/web/index.html", Queue()
    mindcc_command(*shlex.split(re.search("mindcc (build .*)", page.read_text())[1]))
    page.write_text(page.read_text() + DRAWING)
    page.with_name("worker.mjs").write_text(WORKER)

    class Handler(SimpleHTTPRequestHandler):
        def do_POST(self):
            seen.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

    quiet = ["gpu", "quic", "background-networking", "component-update", "sync"]
    flags = ["--headless", "--no-first-run", f"--user-data-dir={tmp_path / 'profile'}", "--remote-debugging-port=0"]
    flags += [f"--disable-{x}" for x in quiet] + ["--no-sandbox"] * (os.geteuid() == 0)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=page.parent)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with subprocess.Popen(["chromium", *flags, f"http://127.0.0.1:{server.server_port}/"]) as browser:
            try:
                answer, shape = seen.get(timeout=120)
            finally:
                browser.terminate()
                server.shutdown()
    assert re.fullmatch(r"7, in \d+\.\d+ ms", answer)
    assert shape == [1, 10]
