import numpy as np
import pytest

import mindcc as ms
from mindcc import Tensor, nn


class SecretSauce(nn.Cell):
    def __init__(self):
        super().__init__()
        self.secret_table, self.secret_mix = nn.Embedding(9, 4), nn.Dense(4, 3)

    def construct(self, secret_ids):
        return self.secret_mix(self.secret_table(secret_ids))


@pytest.mark.parametrize("is_direct", [True, False])
def test_the_file_shows_no_name_and_needs_its_seed(is_direct, tmp_path):
    net, ids, path, config = SecretSauce(), Tensor([1, 8]), tmp_path / "hidden.mindir", {"obf_random_seed": 3423}
    ms.export(net, ids, file_name=path, obf_config=config if is_direct else None)
    if not is_direct:
        ms.obfuscate_model(config | {"original_model_path": path, "save_model_path": path, "model_inputs": [ids]})
    assert b"secret" not in path.read_bytes().lower()
    assert net.secret_mix.weight.asnumpy().tobytes()[:8] not in path.read_bytes()
    np.testing.assert_allclose(
        nn.GraphCell(ms.load(path), obf_random_seed=3423)(ids).asnumpy(), net(ids).asnumpy(), 1e-5
    )
    for attempt in (ms.compile, lambda x: nn.GraphCell(ms.load(x)), lambda x: nn.GraphCell(ms.load(x), None, 3424)):
        with pytest.raises(ms.Error, match="obf_random_seed"):
            attempt(path)
