import re
import sys
import time

import numpy as np
import pytest
from support.ranks import TESTS, finish, launch, start

import mindcc as ms

full = pytest.mark.full


def entries(path):
    return {name: x.asnumpy() for name, x in ms.load_checkpoint(path).items()}


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    launch(2, "with_a_fault.py", folder := tmp_path_factory.mktemp("unbroken"), "none")
    finals = [entries(folder / f"final{rank}.ckpt") for rank in range(2)]
    assert [name for name in finals[0] if not np.array_equal(*(x[name] for x in finals))] == ["generator_state"]
    return finals


def assert_restart_ends_like(unbroken, folder):
    launch(2, "with_a_fault.py", folder, "none")
    np.testing.assert_equal([entries(folder / f"final{rank}.ckpt") for rank in range(2)], unbroken)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("SIGKILL", "signal 9"),
        pytest.param("raise", "OSError: the disk is on fire", marks=full),
        pytest.param("exit", "SystemExit", marks=full),
    ],
)
def test_a_rank_that_ends_takes_the_job_along_and_a_restart_has_the_same_bits(fault, cause, unbroken, tmp_path):
    assert cause in launch(2, "with_a_fault.py", tmp_path, fault, succeeds=False)
    assert entries(tmp_path / "backup.ckpt")["global_step"] == 4
    assert_restart_ends_like(unbroken, tmp_path)


@full
def test_sigterm_to_one_rank_stops_all_at_one_step(unbroken, tmp_path):
    launch(2, "with_a_fault.py", tmp_path, "SIGTERM")
    assert [entries(tmp_path / f"exit{rank}" / "Net_train.ckpt")["step_num"] for rank in range(2)] == [5, 5]
    assert_restart_ends_like(unbroken, tmp_path)


@full
def test_sigterm_to_the_launcher(tmp_path):
    script = TESTS / "train" / "parallel" / "with_a_fault.py"
    job = start("-n", 2, sys.executable, script, tmp_path, "wait for the launcher's signal")
    assert any("waiting" in line for line in job.stdout)
    job.terminate()
    finish(job)
    assert [entries(tmp_path / f"exit{rank}" / "Net_train.ckpt")["step_num"] for rank in range(2)] == [5, 5]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("other graph", "float32[20003]"), pytest.param("fewer batches", "end of an epoch", marks=full)],
)
def test_ranks_that_differ_get_an_error(fault, cause, tmp_path):
    printed = launch(2, "with_a_fault.py", tmp_path, fault, succeeds=False)
    assert "The ranks are out of step" in printed
    assert cause in printed


@pytest.mark.parametrize(
    ("fault", "cause", "caught"),
    [
        ("label", "label", "OutOfRangeError"),
        pytest.param("callback", "OSError: the disk is on fire", "OSError", marks=full),
        pytest.param("interrupt", "cancelled", "KeyboardInterrupt", marks=full),
    ],
)
def test_a_fault_on_one_rank_ends_all_even_if_it_is_caught(fault, cause, caught, tmp_path):
    begun = time.monotonic()
    printed = launch(2, "failing_alone.py", tmp_path, fault, succeeds=False)
    assert time.monotonic() - begun < 200  # for which that rank then sleeps
    assert re.search(f"Rank 1: .*{cause}", printed), printed
    assert f"rank 1 caught {caught}" in printed
    if fault == "label":
        names = "0/net-1_2", "0/net-1_3_breakpoint", "1/net-1_3_breakpoint"
        last_good, *saved = (ms.load_checkpoint(tmp_path / f"{name}.ckpt")["weight"].tolist() for name in names)
        assert saved == [last_good] * 2


@full
def test_a_silent_rank(unbroken, tmp_path):
    """After `unbroken`, nothing is left to compile."""
    printed = launch(2, "with_a_fault.py", tmp_path, "stall", succeeds=False, MINDCC_MPI_TIMEOUT="10")
    assert "seconds at the end of a step" in printed


@full
def test_a_rank_that_fails_before_it_joins(tmp_path):
    launch(2, "with_a_fault.py", tmp_path, "never join", succeeds=False, MINDCC_MPI_TIMEOUT="5")
