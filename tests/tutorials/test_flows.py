"""The flows of flows.py give what they give in MindSpore 2.10, which wrote expected.json."""

import json
import pickle
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from support import real_mindspore
from support.programs import call
from tutorials import files

from mindcc import Error, dataset
from mindcc.mindrecord import FileReader, FileWriter

HERE = Path(__file__).parent
EXPECTED = json.loads((HERE / "expected.json").read_text())
ALIASED = "import mindcc, runpy, sys; mindcc.alias_mindspore(); runpy.run_module('flows', run_name='__main__')"
QUICK = ["transfer", "fcn", "sentiment", "images", "batches", "operators"]
# OpenCV holds a hue in 180 steps, and rounds elsewhere than Pillow when it warps.
TOLERANCES = {"images": 3, "operators": 3e-5}


def assert_same(found, expected, name):
    if isinstance(expected, list):
        for pair in zip(found, expected, strict=True):
            assert_same(*pair, name)
    elif isinstance(expected, str):
        assert found == expected
    else:
        assert found == pytest.approx(expected, rel=1e-4, abs=TOLERANCES.get(name, 0)), name


@pytest.mark.parametrize("names", [QUICK, pytest.param(sorted(EXPECTED.keys() - QUICK), marks=pytest.mark.full)])
def test_under_the_alias(names, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(HERE), prepend=":")
    call(sys.executable, "-c", ALIASED, tmp_path, results := tmp_path / "results.json", *names)
    for name in names:
        assert_same(json.loads(results.read_text())[name], EXPECTED[name], name)


@pytest.mark.full
def test_mindspore_still_gives_the_recorded_numbers(tmp_path):
    call(real_mindspore.PYTHON, HERE / "flows.py", tmp_path, results := tmp_path / "results.json", cwd=tmp_path)
    for name, found in json.loads(results.read_text()).items():
        assert_same(found, EXPECTED[name], name)


def assert_whole(found):
    for row, expected in zip(found, files.records()[1], strict=True):
        assert row.keys() == expected.keys()
        for name, value in expected.items():
            np.testing.assert_array_equal(row[name], np.float32(value) if name == "c_float32" else value)


def test_a_file_that_mindspore_wrote_reads_whole(tmp_path):
    shutil.unpack_archive(HERE / "records.zip", tmp_path)
    assert_whole(FileReader(tmp_path / "all").get_next())
    rows = dataset.MindDataset(tmp_path / "all", ["f_bytes", "a_int32", "h"], shuffle=False)
    for (data, number, array), row in zip(
        rows.create_tuple_iterator(output_numpy=True), files.records()[1], strict=True
    ):
        assert (data.tobytes(), number.dtype, array.tolist()) == (row["f_bytes"], np.int32, row["h"].tolist())


def test_our_files_read_back(tmp_path):
    files.write_records(FileWriter(tmp_path / "all"), *files.records())
    assert_whole(FileReader(tmp_path / "all").get_next())
    assert sorted(x.name for x in tmp_path.iterdir()) == ["all", "all.db"]


@pytest.mark.full
def test_mindspore_reads_our_files(tmp_path):
    files.write_records(FileWriter(tmp_path / "all"), *files.records())
    script = """import pickle, mindspore as ms
assert sum(1 for _ in ms.dataset.MindDataset("all").create_tuple_iterator(output_numpy=True)) == 9
pickle.dump(list(ms.mindrecord.FileReader("all").get_next()), open("rows", "wb"))"""
    call(real_mindspore.PYTHON, "-c", script, cwd=tmp_path)
    assert_whole(sorted(pickle.loads((tmp_path / "rows").read_bytes()), key=lambda row: row["c_float32"]))


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:60000]), "all' is damaged"),
        (lambda path: path.write_text("label,image"), "not a MindRecord file"),
        (lambda path: path.with_suffix(".db").unlink(), "lacks its index, 'all.db'"),
    ],
)
def test_a_damaged_file_is_named(spoil, complaint, tmp_path):
    shutil.unpack_archive(HERE / "records.zip", tmp_path)
    spoil(tmp_path / "all")
    with pytest.raises(Error, match=complaint):
        list(dataset.MindDataset(tmp_path / "all"))


@pytest.mark.parametrize("value", [2**31, 1.5, "1", None])
def test_a_row_that_does_not_fit_replaces_nothing(value, tmp_path):
    (tmp_path / "all").write_text("old")
    (writer := FileWriter(tmp_path / "all", overwrite=True)).add_schema({"n": {"type": "int32"}})
    with pytest.raises(Error, match="needs int32 for 'n'"):
        writer.write_raw_data([{"n": 1}, {"n": value}])
    assert (tmp_path / "all").read_text() == "old"
