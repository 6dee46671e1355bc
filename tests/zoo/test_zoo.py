"""Classifiers of the mindcv library, which `make check-full` has MindSpore export first, give MindSpore's answers."""

import numpy as np
import pytest
from support.cases import ROOT

import mindcc

pytestmark = pytest.mark.full


@pytest.mark.parametrize("path", sorted(ROOT.glob("build/zoo/*.mindir")), ids=lambda path: path.stem)
def test_matches_mindspore(path):
    with np.load(path.with_suffix(".npz")) as arrays:
        x, expected = arrays["in0"], arrays["out0"]
    model, tolerance = mindcc.compile(path, threads=2), 5e-4 * np.abs(expected).max()
    np.testing.assert_allclose(model(x), expected, 0, tolerance, strict=True)
    assert np.abs(model(-x) - expected).max() > 20 * tolerance, "the output hardly depends on the input"
