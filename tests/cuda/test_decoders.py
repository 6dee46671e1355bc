"""State that grows, on a GPU."""

import numpy as np
import pytest
from support.onnx_models import oracle, saved

import mindcc


@pytest.mark.parametrize("is_masked", [False, True])
def test_a_decoders_steps_are_one_graph_as_its_cache_grows(is_masked, emulator, tmp_path):
    mask = ", float[t] mask" * is_masked
    text = f"""g (float[n, 128] x, float[p, 128] past{mask}) => (float[n, 128] y, float[t, 128] present) {{
        q = MatMul(x, w)  present = Concat<axis = 0>(past, q)  keys = Transpose(present)  scores = MatMul(q, keys)
        logits = {"Add(scores, mask)" if is_masked else "Identity(scores)"}
        weights = Softmax(logits)  y = MatMul(weights, present) }}"""
    rng = np.random.default_rng(0)
    path = saved(tmp_path, text, w=rng.normal(size=(128, 128)).astype(np.float32) / 40)
    model = mindcc.compile(path, target="cuda", sizes={"n": "1..20", "p": "0..30"}, state={"past": "present"})
    reference, past, counts = oracle(path), np.zeros((0, 128), np.float32), []
    for n in [17, *[1] * 14]:
        x, masks = rng.normal(size=(n, 128)).astype(np.float32), [rng.random(len(past) + n, np.float32)] * is_masked
        expected, past = reference(x, past, *masks)
        np.testing.assert_allclose(model(x, *masks), expected, atol=1e-5)
        counts.append((emulator.replays, emulator.launches))
    assert np.diff(counts[2:], axis=0).tolist() == [[1, 1 + is_masked]] * 12  # the launches set the sizes
    with pytest.raises(mindcc.Error, match=r"range|shape"):
        model(x, *[np.zeros(32, np.float32)] * is_masked)
    model.rewind(30)
    np.testing.assert_allclose(model(x, *masks), expected, atol=1e-5)
