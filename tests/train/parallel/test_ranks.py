"""Jobs of two and four ranks. Starting one is slow, so each makes many checks; see on_every_rank.py."""

from pathlib import Path

import numpy as np
import pytest
from support.programs import STRICT, call, mindcc_command
from support.ranks import MPIEXEC, Net, assert_close, batch, finish, launch, start, weights

import mindcc as ms
from mindcc import nn, train

QUICK = ("collectives", "data_parallel", "pipeline_by_hand", "plateaus", "synchronised_norm", "disagreements")
SLOW = ("derivatives", "sharded_optimizers", "pipelines", "overflow", "exported", "adasum")


def trained(steps, net, optimizer):
    step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.MSELoss()), optimizer(net.trainable_params()))
    with ms.eager():
        for at in steps:
            step(*batch(at))
    return step


def adam(parameters):
    return nn.Adam(parameters, 0.02, weight_decay=0.1)


@pytest.mark.parametrize(
    ("count", "checks"),
    [
        (2, QUICK),
        pytest.param(2, SLOW, marks=pytest.mark.full),
        pytest.param(4, QUICK, marks=pytest.mark.full),
        pytest.param(4, SLOW, marks=pytest.mark.full),
    ],
)
def test_the_ranks_do_what_one_process_does(count, checks, tmp_path):
    assert launch(count, "on_every_rank.py", tmp_path, *checks).count("passed") == count * len(checks)


@pytest.mark.parametrize("count", [2, pytest.param(4, marks=pytest.mark.full)])
def test_the_ranks_train_one_model(count, tmp_path):
    assert launch(count, "as_one_model.py", tmp_path).count("all passed") == count


@pytest.mark.parametrize("count", [2, pytest.param(4, marks=pytest.mark.full)])
def test_sharded_checkpoints_resume_in_one_process(count, tmp_path):
    launch(count, "on_every_rank.py", tmp_path, "sharded_checkpoints")
    files, strategy = [tmp_path / f"rank_{at}" / "net-1_3.ckpt" for at in range(count)], tmp_path / "strategy.ckpt"
    expected = weights(trained(range(3), Net(), adam))
    for given in (strategy, None):
        step = trained((), Net(seed=1), adam)
        ms.load_distributed_checkpoint(step, files, train_strategy_filename=given)
        assert_close(weights(step), expected, 1e-4)
    slices = [ms.load_checkpoint(file)["moment1.b.weight"] for file in files]
    merged = ms.merge_sliced_parameter(slices, ms.build_searched_strategy(strategy))
    np.testing.assert_allclose(merged.asnumpy(), expected["moment1.b.weight"], 1e-4, 1e-6)
    redundancy = train.get_parameter_redundancy(strategy)
    assert redundancy["b.weight"] == (tuple(range(count)),)
    assert redundancy["moment1.b.weight"] == tuple((rank,) for rank in range(count))
    with pytest.raises(ms.Error, match=f"needs {count} equal slices"):
        ms.load_distributed_checkpoint(step, files[1:], train_strategy_filename=strategy)


TRAINER = r"""
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#include "step.h"

static unsigned char memory[STEP_MEMORY_BYTES], state[STEP_STATE_BYTES];

/* Usage: trainer BATCHES STEPS [STATE] */
int main(int argc, char **argv) {
  step_model *model = step_open(memory, sizeof memory, 2);
  FILE *batches = fopen(argv[1], "rb");
  float x[STEP_INPUT0_ELEMENTS], label[STEP_INPUT1_ELEMENTS], loss;
  for (int step = 0; step < atoi(argv[2]); step++)
    if (!fread(x, sizeof x, 1, batches) || !fread(label, sizeof label, 1, batches) || step_run(model, x, label, &loss))
      return 1;
  step_save_state(model, state, sizeof state);
  step_close(model);
  return argc > 3 && !fwrite(state, sizeof state, 1, fopen(argv[3], "wb"));
}
"""


def build_trainer(source):
    mindcc_command("emit", "step.mindir", "-o", "step", "--threads", 2, "--target", "generic")
    Path("trainer.c").write_text(source)
    sources = [path for path in Path("step").glob("*.c") if path.name != "main.c"]
    call(MPIEXEC.with_name("mpicc"), *STRICT, "trainer.c", *sources, "-Istep", "-lm", "-pthread", "-o", "trainer")


def test_an_emitted_trainer(tmp_path, monkeypatch):
    """It is exported without a job, and one program serves both ranks."""
    monkeypatch.chdir(tmp_path)
    settings = {"enable_parallel_optimizer": True, "parallel_optimizer_config": {"parallel_optimizer_threshold": 0.1}}
    ms.set_auto_parallel_context(parallel_mode="data_parallel", device_num=2, gradients_mean=True, **settings)
    ms.export(trained((), Net(), adam), *batch(0, 0, 2), file_name="step")
    ms.reset_auto_parallel_context()
    build_trainer(TRAINER)
    for rank in range(2):
        np.array([[x.asnumpy() for x in batch(at, rank, 2)] for at in range(3)]).tofile(f"batches{rank}")

    finish(start("-n", 1, "./trainer", "batches0", 3, "trained.state", ":", "-n", 1, "./trainer", "batches1", 3))
    train.state_to_checkpoint("step.mindir", "trained.state", "trained.ckpt")
    ms.load_checkpoint("trained.ckpt", net := Net())
    assert_close(weights(net), weights(trained(range(3), Net(), adam)), 1e-4)

    uneven = finish(start("-n", 1, "./trainer", "batches0", 2, ":", "-n", 1, "./trainer", "batches1", 3), False)
    assert "The ranks are out of step" in uneven
    assert "end of its work" in uneven
    assert "needs rank 1, but mpiexec started only 1" in finish(start("-n", 1, "./trainer", "batches0", 1), False)


CARELESS_TRAINER = r"""
#include <stdio.h>
#include <stdlib.h>

#include "step.h"

static unsigned char memory[STEP_MEMORY_BYTES];

/* Usage: trainer LABEL... It goes on after a fault. */
int main(int argc, char **argv) {
  step_model *model = step_open(memory, sizeof memory, 2);
  float x[] = {1, 2}, loss;
  for (int step = 1; step < argc; step++)
    printf("step %d %s\n", step, step_run(model, x, &(int32_t){atoi(argv[step])}, &loss) ? "failed" : "passed");
  step_close(model);
  return 0;
}
"""


def test_a_fault_in_an_emitted_trainer(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ms.set_auto_parallel_context(parallel_mode="data_parallel", device_num=2)
    step = nn.TrainOneStepCell(
        nn.WithLossCell(net := nn.Dense(2, 3), nn.CrossEntropyLoss()), nn.SGD(net.trainable_params())
    )
    ms.export(step, ms.Tensor([[1.0, 2.0]]), ms.Tensor([0], ms.int32), file_name="step")
    build_trainer(CARELESS_TRAINER)
    together = finish(start("-n", 2, "./trainer", 0, 3, 1))
    assert together.count("step 2 failed") == together.count("step 3 passed") == 2
    alone = finish(start("-n", 1, "./trainer", 0, 1, 1, ":", "-n", 1, "./trainer", 0, 3, 1), False)
    assert "Rank 1: A label is out of range" in alone
    assert "step 2 passed" not in alone
    assert "step 3" not in alone


@pytest.mark.full
@pytest.mark.usefixtures("cmake_package")
def test_executables_built_by_mindcc_and_by_cmake(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ms.export(net := Net(), x := batch(0)[0], file_name="net")
    np.save("x.npy", x.asnumpy())
    first, second = (ms.export_split_mindir("net.mindir", 2, rank) for rank in range(2))
    mindcc_command("build", first, "-o", "first")
    mindcc_command("emit", second, "-o", "second")
    call("cmake", "-S", "second", "-B", "build", f"-DMPI_C_COMPILER={MPIEXEC.with_name('mpicc')}")
    call("cmake", "--build", "build")
    finish(start("-n", 1, "./first", "x.npy", "-o", "a", ":", "-n", 1, "build/rank_1", "x.npy", "-o", "b"))
    for folder in "ab":
        np.testing.assert_allclose(np.load(f"{folder}/out0.npy"), net(x).asnumpy(), 1e-5, 1e-6)
