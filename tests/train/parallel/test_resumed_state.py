"""Callbacks resume on several ranks."""

from support.ranks import launch


def test_ranks_share_a_series_of_checkpoints_and_resume_from_it(tmp_path):
    assert launch(2, "resumed_with_state.py", tmp_path).count("passed") == 2
