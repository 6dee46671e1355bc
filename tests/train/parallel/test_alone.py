"""What can be seen of distribution in a single process: plans, files and refusals."""

import re
import sys

import numpy as np
import pytest
from support.cases import ROOT
from support.manual import blocks
from support.programs import DIGITS, mindcc_command
from support.ranks import Net, batch, finish, start

import mindcc as ms
from mindcc import communication, nn, train
from mindcc._cli.main import main
from mindcc._parallel.strategies import _Strategy
from mindcc._tracing.tracing import trace
from mindcc.codegen.generate import generate
from mindcc.execution import compile as runtime
from mindcc.execution import machine


def kinds_of_steps(step, *inputs):
    options = runtime.make_options("step", machine.resolve_target("generic"), 1)
    return [entry.kind for entry in generate(trace(step, inputs).graph(), options).steps]


@pytest.mark.parametrize("scale", [None, ms.Tensor(8.0)])
def test_buckets_travel_during_the_backward_pass(scale):
    ms.set_auto_parallel_context(parallel_mode="data_parallel", device_num=4)
    net = nn.SequentialCell([nn.Dense(256, 256, has_bias=False, activation="relu") for _ in range(4)])
    parts = nn.WithLossCell(net, nn.MSELoss()), nn.SGD(net.trainable_params())
    step = nn.TrainOneStepCell(*parts) if scale is None else nn.TrainOneStepWithLossScaleCell(*parts, scale)
    x = ms.Tensor(np.ones((32, 256), np.float32))
    kinds = kinds_of_steps(step, x, x + 1)
    meanwhile = kinds[kinds.index("all_reduce") : kinds.index("finish")]
    assert meanwhile.count("all_reduce") == 4
    assert min(meanwhile.count("matmul"), meanwhile.count("advance")) >= 4


@pytest.mark.parametrize(
    ("rank", "expected"),
    [(0, "send " + "send receive " * 3 + "receive"), (1, "receive send " * 4)],
)
def test_stages_alternate_forward_and_backward(rank, expected):
    ms.set_auto_parallel_context(parallel_mode="semi_auto_parallel", device_num=2, global_rank=rank, pipeline_stages=2)
    net = nn.SequentialCell(nn.Dense(4, 16), nn.Tanh(), nn.Dense(16, 4))
    net[0].pipeline_stage, net[2].pipeline_stage = 0, 1
    loss = nn.PipelineCell(nn.WithLossCell(net, nn.MSELoss()), 4)
    kinds = kinds_of_steps(nn.TrainOneStepCell(loss, nn.SGD(loss.trainable_params())), *batch(0))
    assert [kind for kind in kinds if kind in ("send", "receive")] == expected.split()
    assert kinds[: kinds.index("send")].count("matmul") <= 1 + 2 * rank  # those of the first piece


@pytest.mark.parametrize("target", ["cuda", "cortex-m4"])
def test_targets_without_mpi(target, tmp_path, capsys):
    ms.export(Net(), batch(0)[0], file_name=tmp_path / "net")
    stage = ms.export_split_mindir(tmp_path / "net.mindir", 2, 0)
    assert main(["emit", stage, "-o", str(tmp_path / "stage"), "--target", target]) == 1
    assert "Exchanges among ranks" in capsys.readouterr().err


def test_a_model_without_collectives_has_no_trace_of_mpi(tmp_path):
    mindcc_command("emit", DIGITS, "-o", tmp_path / "digits")
    assert not any(b"MPI_" in path.read_bytes() for path in tmp_path.glob("digits/**/*.*"))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"parallel_mode": "auto_parallel"}, "`parallel_mode` must be one of"),
        ({"search_mode": "sharding_propagation"}, "no setting `search_mode`"),
        ({"pipeline_result_broadcast": False}, "`pipeline_result_broadcast`"),
        ({"gradients_mean": 1}, "`gradients_mean` must be True or False"),
        (
            {"comm_fusion": {"allreduce": {"mode": "index", "config": [3, 2]}}},
            "`comm_fusion.allreduce.config` must rise",
        ),
        ({"pipeline_config": {"pipeline_scheduler": "gpipe"}}, "`pipeline_config.pipeline_scheduler`"),
    ],
)
def test_bad_settings_change_nothing(settings, message):
    with pytest.raises(ms.Error, match=message):
        ms.set_auto_parallel_context(parameter_broadcast=True, **settings)
    assert ms.get_auto_parallel_context("parameter_broadcast") is False


@pytest.mark.parametrize(
    ("stages", "message"),
    [
        ({"a": 0, "d": 1}, "'b.weight' is in no stage"),
        ({"": 0}, "Stage 1 has no parameters"),
        ({"": 0, "d": 2}, "only 2"),
        ({"e": 0}, "A key of stage_config"),
    ],
)
def test_bad_stages(stages, message):
    ms.set_auto_parallel_context(parallel_mode="semi_auto_parallel", device_num=2, pipeline_stages=2)
    with pytest.raises(ms.Error, match=message):
        nn.PipelineCell(Net(), 2, stages)


def test_nothing_is_exchanged_without_a_job():
    with pytest.raises(ms.Error, match=r"communication.init\(\)"):
        communication.get_rank()
    with pytest.raises(ms.Error, match="over MPI, not 'nccl'"):
        communication.init("nccl")


@pytest.mark.parametrize(
    ("devices", "axes", "group", "first", "expected"),
    [
        ([2, 4], [1, -1], "", 0, "0123 4567"),
        ([2, 4], [-1, 0], "", 0, "04 15 26 37"),
        ([2, 4], [1, 0], "", 0, "0 4 1 5 2 6 3 7"),
        ([2, 4], [0, 1], "", 0, "0 4 1 5 2 6 3 7"),
        ([2, 4], [-1, -1], "", 0, "01234567"),
        ([2, 2, 2], [2, 0], "", 0, "02 46 13 57"),
        ([2, 4], [1, -1], "", 8, "89ab cdef"),
        ([2, 4], [1, -1], "2-123", 0, "02 13 46 57"),
    ],
)
def test_redundancy_is_mindspores(devices, axes, group, first, expected):
    found = train.get_parameter_redundancy({"w": (devices, axes, [], 0, True, group)}, first)
    assert found == {"w": tuple(tuple(int(rank, 16) for rank in ranks) for ranks in expected.split())}


def strategy_file(path, devices, axes, shards=0):
    layouts = (message := _Strategy(current_stage=0)).parallel_layout_item.add(param_name="w").parallel_layouts
    layouts.dev_matrix.add(dim=devices)
    layouts.tensor_map.add(dim=axes)
    layouts.opt_weight_shard_size = shards
    path.write_bytes(message.SerializeToString())
    return path


def test_merging_by_a_strategy(tmp_path):
    """Of 2 x 2 x 2 ranks, the last axis cuts rows, the first cuts columns, and the middle one shards the rows again."""
    whole = np.arange(32, dtype=np.float32).reshape(8, 4)
    pieces = [whole[4 * k + 2 * j :][:2, 2 * i : 2 * i + 2] for i, j, k in np.ndindex(2, 2, 2)]
    strategy = ms.build_searched_strategy(strategy_file(tmp_path / "s.ckpt", [2, 2, 2], [0, 2], 2))
    assert ms.merge_sliced_parameter([ms.Parameter(x, "w") for x in pieces], strategy).tolist() == whole.tolist()
    with pytest.raises(ms.Error, match="no even cut"):
        ms.merge_sliced_parameter([ms.Parameter(whole, "w")], {"w": ([2], [0, 0])})
    (tmp_path / "s.ckpt").write_bytes(b"\xff" * 9)
    with pytest.raises(ms.Error, match="no strategy file"):
        ms.build_searched_strategy(tmp_path / "s.ckpt")


def test_a_missing_stage_is_noticed_although_other_names_end_like_its_own(tmp_path):
    net = nn.SequentialCell([nn.Dense(2, 2) for _ in range(11)])
    ms.save_checkpoint(net, tmp_path / "rank_1.ckpt", choice_func=lambda name: not name.startswith("0."))
    with pytest.raises(ms.Error, match=r"None of the checkpoints has '0\.weight'"):
        ms.load_distributed_checkpoint(net, [tmp_path / "rank_1.ckpt"])


def test_a_lost_checkpoint_is_replaced_by_that_of_a_twin(tmp_path):
    strategy, files = strategy_file(tmp_path / "s.ckpt", [2, 2], [0]), [tmp_path / f"rank_{at}.ckpt" for at in range(4)]
    files[2].touch()
    found = [ms.get_ckpt_path_with_strategy(file, strategy) for file in files]
    assert found == [str(files[2]), None, str(files[2]), None]


@pytest.mark.full
def test_the_manual_and_the_example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = "".join(blocks("distributed", "python"))
    (tmp_path / "page.py").write_text(code)
    finish(start("-n", 2, sys.executable, "page.py"))
    for options in ([], ["--stages", 2]):
        printed = finish(start("-n", 2, sys.executable, ROOT / "examples" / "distributed.py", *options))
        assert float(re.search(r"accuracy (\S+)", printed)[1]) > 0.9


def test_a_strategy_is_saved_without_other_ranks(tmp_path):
    ms.set_auto_parallel_context(strategy_ckpt_config={"save_file": str(tmp_path / "strategy.ckpt")})
    net = nn.Dense(2, 2)
    nn.TrainOneStepCell(net, nn.SGD(net.trainable_params()))
    assert train.get_parameter_redundancy(tmp_path / "strategy.ckpt")["weight"] == ((0,),)
