"""Files, workers and prefetching."""

import os
import threading

import numpy as np
import pytest
from PIL import Image
from tutorials import files

import mindcc as ms
from mindcc import dataset as ds
from mindcc.dataset import spooling, transforms, vision


@pytest.fixture(autouse=True)
def settings(monkeypatch):
    monkeypatch.setattr(ds.config, "asked", {})
    monkeypatch.setattr(ds.config, "_seed", 3)


def rows(data):
    return [[x.tolist() for x in row] for row in data.create_tuple_iterator(num_epochs=1, output_numpy=True)]


def numbers(count=40, **options):
    return ds.NumpySlicesDataset(np.arange(count), ["n"], **{"shuffle": False} | options)


def test_workers_change_neither_the_order_nor_what_is_random(tmp_path):
    def load(workers):
        steps = [
            vision.RandomCropDecodeResize(8),
            vision.RandomColorAdjust(0.4, 0.4, 0.4, 0.1),
            vision.RandomAffine(20),
        ]
        steps += [transforms.RandomApply([vision.Invert()]), vision.ToTensor(), vision.RandomErasing(value="random")]
        return ds.ImageFolderDataset(folder, None, workers).map(steps, num_parallel_workers=workers).batch(5)

    folder = files.image_folder(tmp_path)
    alone, together = load(1), load(3)
    first = rows(alone)
    assert rows(together) == first != rows(alone) == rows(together)


def test_two_workers_are_in_a_function_at_once():
    meeting = threading.Barrier(2, timeout=60)
    data = numbers(16).map(lambda x: (meeting.wait(), x * 2)[1], num_parallel_workers=2)
    assert rows(data) == [[2 * n] for n in range(16)]


def test_processes_draw_other_numbers_than_each_other_and_the_same_each_time():
    class Source:
        def __len__(self):
            return 24

        def __getitem__(self, at):
            return at, np.random.random(), os.getpid()

    first, second = (np.array(rows(ds.GeneratorDataset(Source(), list("abc"), num_parallel_workers=2))) for _ in "12")
    assert first[:, :2].tolist() == second[:, :2].tolist()
    assert (len(set(first[:, 1])), sorted(first[:, 0]), os.getpid() in first[:, 2]) == (24, [*range(24)], False)


def test_only_on_request_does_a_function_leave_the_callers_thread():
    def threads():
        return {x for (x,) in rows(numbers(600).map(lambda _: threading.get_ident()))}

    assert threads() == {threading.get_ident()}
    ds.config.set_prefetch_size(2)
    assert threads() - {threading.get_ident()}


def test_prefetching_goes_on_during_a_step_and_no_further_than_its_size():
    made, is_ahead = [], threading.Event()

    def source():
        while True:
            made.append(len(made))
            if len(made) == 4:
                is_ahead.set()
            yield np.zeros(1 << 18, np.uint8)

    ds.config.set_prefetch_size(3)
    batches = iter(ds.GeneratorDataset(source, "x"))
    next(batches)
    assert is_ahead.wait(60)
    assert len(made) == 4


@pytest.mark.parametrize(
    "load",
    [
        lambda x: ds.ImageFolderDataset(x, decode=True),
        lambda x: ds.ImageFolderDataset(x).shuffle(5).map([lambda data: data, vision.Decode()]),
    ],
)
@pytest.mark.parametrize("kept", [0, 9, 900])
def test_a_damaged_image_is_named(load, kept, tmp_path):
    files.image_folder(tmp_path)
    for name in ("dogs/04.jpg", "wolves/twin.jpg"):
        (tmp_path / name).write_bytes((tmp_path / "dogs/02.jpg").read_bytes()[:kept])
    with pytest.raises(ms.Error, match=r"Cannot decode the image in '.*(04|twin).jpg'"):
        rows(load(tmp_path))


def test_a_folder_as_people_have_it(tmp_path):
    grey = files.picture(4, 5, 0)[..., 0]
    (folder := tmp_path / "grey").mkdir()
    (tmp_path / ".ipynb_checkpoints").mkdir()
    for name in (".DS_Store", "._a.png", "Thumbs.db"):
        (folder / name).write_text("no image")
    picture = Image.fromarray(grey)
    for at, form in enumerate(
        [picture, picture.convert("RGBA"), picture.convert("P"), Image.fromarray(grey * np.uint16(257))]
    ):
        form.save(folder / f"{at}.PNG")
    data = ds.ImageFolderDataset(tmp_path, decode=True)
    assert rows(data) == [[np.dstack([grey] * 3).tolist(), 0]] * 4
    assert (data.batch(2).get_class_indexing(), data.num_classes()) == ({"grey": 0}, 1)


def test_cifar_100(tmp_path):
    records = np.random.default_rng(0).integers(0, 100, (3, 3074), np.uint8)
    records.tofile(tmp_path / "test.bin")
    image, coarse, fine = rows(ds.Cifar100Dataset(tmp_path, "test", shuffle=False))[2]
    assert ([coarse, fine], image[1][2]) == (records[2, :2].tolist(), records[2, 2 + 34 :: 1024].tolist())
    (tmp_path / "train.bin").write_bytes(b"cut")
    with pytest.raises(ms.Error, match=r"train\.bin' is damaged"):
        ds.Cifar100Dataset(tmp_path)


def test_text_as_editors_save_it(tmp_path):
    (path := tmp_path / "a [1].txt").write_bytes("\ufeffone\r\ntwö\r\n\r\n".encode())
    assert rows(ds.TextFileDataset(path, shuffle=False)) == [["one"], ["twö"]]
    assert rows(ds.CSVDataset(path)) == [["twö"]]
    assert ds.text.Vocab.from_file(path).vocab() == {"one": 0, "twö": 1}
    path.write_bytes("twö".encode("utf-16"))
    with pytest.raises(ms.Error, match="not text in UTF-8"):
        ds.TextFileDataset(path)


def test_samplers():
    class Backwards(ds.Sampler):
        def __iter__(self):
            return reversed(range(self.dataset_size))

    def drawn(sampler):
        data = numbers(6, shuffle=None, sampler=sampler)
        found = [n for (n,) in rows(data)]
        assert len(data) == len(found)
        return found

    assert (drawn(Backwards(2)), drawn(ds.SubsetSampler([4, 1]))) == ([5, 4], [4, 1])
    assert sorted(drawn(ds.SubsetRandomSampler([4, 1, 2]))) == [1, 2, 4]
    assert sorted(order := drawn(ds.RandomSampler())) == [*range(6)] != order == drawn(ds.RandomSampler())
    assert set(drawn(ds.WeightedRandomSampler([0, 1, 0, 0, 3, 0]))) <= {1, 4}


def test_dicts_are_values_and_their_batches_hold_arrays():
    source = ds.GeneratorDataset([({"x": np.ones(2), "n": n, "text": "a"},) for n in range(3)], "d", shuffle=False)
    (first,), (last,) = source.map(lambda d: d | {"n": d["n"] * 2}).batch(2)
    assert (first["x"].shape, first["n"].tolist(), last["n"].tolist(), last["text"].tolist()) == (
        (2, 2),
        [0, 2],
        [4],
        ["a"],
    )


def test_a_generator_is_repeated_from_a_file_up_to_a_size(monkeypatch):
    monkeypatch.setattr(spooling, "_MOST_IN_MEMORY", 100)
    short = ds.GeneratorDataset((n for n in range(50)), "n", shuffle=True)
    assert sorted(first := rows(short)) == sorted(rows(short)) == [[n] for n in range(50)] != first
    monkeypatch.setattr(spooling, "_MOST_BYTES", 1000)
    long = ds.GeneratorDataset((n for n in range(50)), "n")
    assert len(rows(long)) == 50
    with pytest.raises(ms.Error, match="too long to be repeated"):
        rows(long)


@pytest.mark.parametrize(
    "step",
    [
        vision.RandomResizedCrop((5, 7)),
        vision.RandomRotation(40, expand=True),
        vision.RandomGrayscale(1.0),
        vision.HorizontalFlip(),
    ],
)
def test_a_picture_stays_a_picture(step):
    assert step(Image.fromarray(files.picture(9, 9, 0))).mode == "RGB"


def test_a_quarter_turn_and_a_crop_move_pixels_exactly():
    image = files.picture(6, 9, 0)
    np.testing.assert_array_equal(vision.Rotate(90, expand=True)(image), np.rot90(image))
    np.testing.assert_array_equal(vision.Crop((1, 2), (3, 4))(image), image[1:4, 2:6])


def test_a_table_as_a_spreadsheet_saves_it(tmp_path):
    (path := tmp_path / "table.csv").write_text("count, price\r\n1, 2.5\r\n  \r\n3,\r\n,\r\n", "utf-8-sig")
    table = ds.CSVDataset(path, column_defaults=[0, -1.0], shuffle=False)
    assert (table.get_col_names(), rows(table)) == (["count", "price"], [[1, 2.5], [3, -1]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("count;price\n1;2\n", "Line 2 .* has 1 fields.*field_delim"),
        ("count,price\n1,n/a\n", "Line 2 .*'n/a' in the column 'price' is no float"),
        ("count,price\n", "no row of data"),
    ],
)
def test_a_table_that_does_not_fit_says_why(tmp_path, text, message):
    (path := tmp_path / "table.csv").write_text(text)
    with pytest.raises(ms.Error, match=message):
        ds.CSVDataset(path, column_defaults=[0, 0.0])
