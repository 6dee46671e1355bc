// One engine of web.py: checks its output, then answers each line with the milliseconds of a call, as race.py asks.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const MAX_ERROR = 5e-4;
const [engine, path, tensors, npm, turnSeconds] = process.argv.slice(2);
const { type, shape, values, expected } = JSON.parse(readFileSync(tensors));
const data = type == "int64" ? BigInt64Array.from(values, BigInt) : (type == "int32" ? Int32Array : Float32Array).from(values);

const engines = {
  async mindcc() {
    const model = await (await import(pathToFileURL(path))).load();
    const inputs = { [model.inputs[0].name]: { data, shape } };
    return () => model.run(inputs);
  },
  async onnxruntime() {
    const ort = createRequire(resolve(npm, "package.json"))("onnxruntime-web");
    ort.env.wasm.numThreads = 1;
    const session = await ort.InferenceSession.create(readFileSync(path));
    const inputs = { [session.inputNames[0]]: new ort.Tensor(type, data, shape) };
    return () => session.run(inputs);
  },
};

const run = await engines[engine]();
const found = Object.values(await run())[0].data;
const bound = MAX_ERROR * expected.reduce((most, x) => Math.max(most, Math.abs(x)), 0);
if (!expected.every((x, at) => Math.abs(found[at] - x) < bound)) {
  console.error("wrong output");
  process.exit(1);
}
console.log("ready");
for await (const _ of createInterface({ input: process.stdin })) {
  await run();
  const times = [];
  for (const end = performance.now() + 1e3 * turnSeconds; !times.length || performance.now() < end; ) {
    const start = performance.now();
    await run();
    times.push(performance.now() - start);
  }
  console.log(times.sort((a, b) => a - b)[times.length >> 1]);
}
