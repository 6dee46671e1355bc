import json

import pytest

import mindcc as ms
from mindcc import boost, nn

CONFIG = {
    "boost": {"grad_freeze": False, "grad_accumulation": True, "dim_reduce": False},
    "dim_reduce": {"weight_load_dir": "größe"},
}


def switched_on(*arguments):
    return " ".join(name for name, is_on in boost.AutoBoost(*arguments).boost_config.items() if is_on)


@pytest.mark.parametrize(
    ("level", "switches", "expected"),
    [
        ("O0", {}, ""),
        ("O1", {}, "less_bn grad_freeze"),
        ("O2", {"mode": "auto"}, "less_bn grad_freeze"),
        ("O2", {"grad_freeze": False}, "less_bn adasum"),
        ("O2", {"mode": "disable_all"}, ""),
        ("O0", {"mode": "enable_all"}, "dim_reduce"),
        ("O1", {"loss_scale_group": True}, "less_bn grad_freeze loss_scale_group"),
    ],
)
def test_levels(level, switches, expected):
    assert switched_on(level, {"boost": switches}) == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_saved_on_windows(encoding, tmp_path):
    (path := tmp_path / "boost.json").write_text(
        json.dumps(CONFIG, indent=2, ensure_ascii=False), encoding, None, "\r\n"
    )
    assert switched_on("O1", path) == switched_on("O1", str(path)) == "less_bn grad_accumulation"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"boost": {"less_nb": true}}', "no setting `boost.less_nb`"),
        (b'{"freeze": {}}', "no setting `freeze`"),
        (b'{"boost": {"less_bn": "yes"}}', "`boost.less_bn` must be True or False"),
        (b'{"boost": {"mode": "auto", "less_bn": false}}', "`boost.less_bn` counts only if"),
        (b'{"boost": {"grad_accumulation": true}}', "does not work while `boost.grad_freeze` is on"),
        (b'{"grad_accumulation": {"grad_accumulation_step": 4}}', "counts only if `boost.grad_accumulation` is true"),
        (b'{"grad_freeze": {"freeze_p": 1.5}}', "`grad_freeze.freeze_p` must lie from 0 to 1"),
        (b'{"grad_freeze": {"freeze_p": NaN}}', "`grad_freeze.freeze_p`"),
        (b'{"dim_reduce": {"alpha": true}}', "`dim_reduce.alpha`"),
        (b'{"less_bn": true}', "`less_bn` must be of the class dict"),
        (b'{"boost": {}, "boost": {}}', "the key 'boost' twice"),
        (b'{\n"boost": {},\n}', "not JSON at line 3"),
        (b'{"dim_reduce": {"weight_load_dir": "gr\xf6\xdfe"}}', "Save it as UTF-8"),
        (b"[]", "`boost_config_dict` must be of the class dict"),
    ],
)
def test_bad_files(content, message, tmp_path):
    (tmp_path / "boost.json").write_bytes(content)
    with pytest.raises(ms.Error, match=message):
        boost.AutoBoost("O1", tmp_path / "boost.json")


@pytest.mark.parametrize(
    ("name", "message"), [("dim_reduce", "needs `pca_mat_path`"), ("loss_scale_group", "needs a GroupLossScaleManager")]
)
def test_algorithms_that_lack_something(name, message):
    net, config = nn.Dense(2, 2), {"boost": {name: True}}
    with pytest.raises(ms.Error, match=message):
        ms.Model(net, nn.MSELoss(), nn.SGD(net.trainable_params()), boost_config_dict=config)


def test_a_second_boost_is_applied_or_refused():
    def accumulating(steps):
        config = {"boost": {"grad_accumulation": True}, "grad_accumulation": {"grad_accumulation_step": steps}}
        return boost.AutoBoost("O0", config).network_auto_process_train

    net = nn.Dense(2, 2)
    optimizer = nn.SGD(net.trainable_params())
    parts = accumulating(2)(*accumulating(1)(net, optimizer))
    with ms.eager():
        for _ in range(4):
            parts[1]([ms.ops.ones_like(weight) for weight in optimizer.parameters])
    assert int(optimizer.global_step) == 2
    assert accumulating(2)(*parts) == boost.AutoBoost().network_auto_process_train(*parts) == parts
    with pytest.raises(ms.Error, match="cannot be boosted twice"):
        accumulating(3)(*parts)
