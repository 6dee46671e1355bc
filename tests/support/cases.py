"""Folders of recorded cases: `manifest.json`, and for each of its keys NAME.mindir and NAME.npz.

An archive holds the inputs `in0, in1, ...`, the outputs `out0, ...`, and for later calls `out0_call2, ...`.
"""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from mindcc.ir import dtypes
from mindcc.ir.evaluate import evaluate

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "tests" / "fixtures"
CORPUS = ROOT.parent / "shared" / "corpus"
PUBLISHED = ROOT.parent / "shared" / "published"
BENCH_MODELS = [path for group in ("suite", "extra") for path in sorted(ROOT.glob(f"build/bench/{group}/*.mindir"))]


@dataclass(frozen=True)
class Case:
    folder: Path
    name: str
    rtol: float
    atol: float
    calls: int
    tags: tuple[str, ...]

    def __str__(self):
        return self.name

    @property
    def path(self):
        return self.folder / f"{self.name}.mindir"

    @cached_property
    def arrays(self):
        with np.load(self.folder / f"{self.name}.npz") as archive:
            return dict(archive)

    @property
    def inputs(self):
        return self._numbered("in{}")

    def expected(self, call=1):
        return self._numbered("out{}" if call == 1 else f"out{{}}_call{call}")

    def check(self, model):
        """Calls `model(*inputs)`, which keeps its own state, as often as was recorded, and compares the outputs."""
        for call in range(1, self.calls + 1):
            outputs = model(*self.inputs)
            self.compare(outputs if isinstance(outputs, tuple | list) else [outputs], call)

    def compare(self, outputs, call=1):
        expected = self.expected(call)
        assert len(outputs) == len(expected), f"{self} gave {len(outputs)} outputs instead of {len(expected)}"
        for at, (got, wanted) in enumerate(zip(map(np.asarray, outputs), expected, strict=True)):
            subject = f"output {at} of {self} in call {call}"
            got = got.astype(np.float32) if got.dtype == dtypes.bfloat16 else got
            assert (got.dtype, got.shape) == (wanted.dtype, wanted.shape), f"{subject} is {got.dtype}{got.shape}"
            if wanted.dtype.kind == "f":
                got, wanted = got.astype(float), wanted.astype(float)
                np.testing.assert_allclose(got, wanted, self.rtol, self.atol, equal_nan=True, err_msg=subject)
            else:
                np.testing.assert_array_equal(got, wanted, err_msg=subject)

    def _numbered(self, pattern):
        keys = (pattern.format(at) for at in range(len(self.arrays)))
        return [self.arrays[key].copy() for key in keys if key in self.arrays]


def cases(folder=FIXTURES, *prefixes):
    """The cases of `folder` whose names begin with one of `prefixes`; none, if the folder is absent."""
    manifest = folder / "manifest.json"
    entries = json.loads(manifest.read_text()) if manifest.exists() else {}
    return [
        Case(folder, name, entry["rtol"], entry["atol"], entry["calls"], tuple(entry["tags"]))
        for name, entry in entries.items()
        if name.startswith(prefixes or "")
    ]


def fixture(name):
    return next(case for case in cases() if case.name == name)


def evaluator(graph, sizes=None):
    """`graph` as a function that NumPy computes, and that keeps its state from call to call."""
    state = [entry.initial for entry in graph.state]

    def call(*inputs):
        results = evaluate(graph, [*inputs, *state], sizes)
        state[:] = results[len(graph.outputs) :]
        return results[: len(graph.outputs)]

    return call
