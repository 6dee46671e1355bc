"""Datasets against plain Python, and transforms against PyTorch."""

import itertools
from pathlib import Path

import numpy as np
import pytest
import torch
from support.trainings import write_idx

import mindcc as ms
from mindcc import dataset as ds
from mindcc.dataset import config as seeds
from mindcc.dataset import transforms, vision

IMAGES = np.random.default_rng(0).integers(0, 256, (6, 5, 7, 3), dtype=np.uint8)


@pytest.fixture(autouse=True)
def seeded(monkeypatch):
    monkeypatch.setattr(seeds, "_seed", 3)


def numbers(count=600, **options):
    return ds.NumpySlicesDataset(np.arange(count), "n", **({"shuffle": False} | options))


def column(dataset, at=0):
    return [row[at].tolist() for row in dataset.create_tuple_iterator(output_numpy=True)]


def through(operations, images=IMAGES):
    return np.array(column(ds.NumpySlicesDataset(images, shuffle=False).map(operations)))


STAGES = [
    (lambda data, n: data.skip(n), lambda rows, n: rows[n:]),
    (lambda data, n: data.take(n), lambda rows, n: rows[:n]),
    (lambda data, n: data.repeat(2), lambda rows, n: rows * 2),
    (lambda data, n: data + data.take(n), lambda rows, n: rows + rows[:n]),
    (lambda data, n: data.map(lambda x: x + n), lambda rows, n: [x + n for x in rows]),
    (lambda data, n: data.filter(lambda x: x % 7 != n % 7), lambda rows, n: [x for x in rows if x % 7 != n % 7]),
]


@pytest.mark.parametrize("seed", range(25))
def test_random_pipelines_agree_with_lists(seed):
    rng, rows = np.random.default_rng(seed), list(range(600))
    data = [numbers(), ds.GeneratorDataset(rows, "n", shuffle=False), ds.GeneratorDataset(iter(rows), "n")][seed % 3]
    for at, n in zip(rng.integers(len(STAGES), size=4), rng.integers(1, 400, 4).tolist(), strict=True):
        data, rows = STAGES[at][0](data, n), STAGES[at][1](rows, n)
    size, drops = int(rng.integers(1, 300)), bool(seed % 2)
    expected = [rows[at : at + size] for at in range(0, len(rows) - (size - 1) * drops, size)]
    data = data.batch(size, drops)
    assert (len(data), column(data), column(data)) == (len(expected), expected, expected)


@pytest.mark.parametrize("make", [lambda: numbers(shuffle=True), lambda: numbers().shuffle(50)])
def test_the_order_follows_from_the_seed_and_the_pass(make):
    def passes():
        data = make()
        return [column(data) for _ in range(2)]

    first, second = passes()
    assert sorted(first) == sorted(second) == list(range(600))
    assert first != second
    assert passes() == [first, second]
    ds.config.set_seed(4)
    assert passes()[0] != first


def test_a_shuffle_looks_only_as_far_as_its_buffer():
    assert max(value - at for at, value in enumerate(column(numbers().shuffle(10)))) == 9


def test_each_repetition_is_shuffled_anew():
    rows = column(numbers(20, shuffle=True).repeat().take(40))
    assert sorted(rows[:20]) == sorted(rows[20:]) == list(range(20))
    assert rows[:20] != rows[20:]


def test_an_endless_generator_can_be_cut():
    assert len(ds.GeneratorDataset(itertools.count, "n").batch(2).take(5)) == 5


def test_shards(monkeypatch):
    stream = ds.GeneratorDataset(lambda: iter(range(10)), "n", num_shards=3, shard_id=2)
    assert column(stream) == column(numbers(10, num_shards=3, shard_id=2)) == [2, 5, 8, 1]
    monkeypatch.setattr(seeds, "get_seed", lambda: None)
    shards = [column(numbers(12, shuffle=True, num_shards=3, shard_id=at)) for at in range(3)]
    assert sorted(itertools.chain(*shards)) == list(range(12))


@pytest.mark.parametrize(
    "change", [lambda data: data, lambda data: data.map(lambda x: x), lambda data: data.shuffle(9).take(20)]
)
@pytest.mark.parametrize("options", [{"count": 20}, {"count": 50, "num_samples": 20}])
def test_the_parts_of_a_split_never_meet(change, options):
    large, small = change(numbers(shuffle=True, **options)).split([0.75, 0.25])
    seen = [set(column(part) + column(part)) for part in (large, small)]
    assert (len(large), len(small), len(seen[0]), len(seen[1]), len(seen[0] | seen[1])) == (15, 5, 15, 5, 20)


def test_columns():
    data = ds.NumpySlicesDataset({"a": [1, 2], "b": [3, 4], "c": [5, 6]}, shuffle=False)
    swapped = data.map(lambda c, a: (c * 10, a), ["c", "a"], ["x", "y"])
    assert next(swapped.create_dict_iterator(output_numpy=True)) == {"y": 1, "b": 3, "x": 50}
    assert swapped.get_col_names() == ["y", "b", "x"]
    summed = data.map(np.add, ["b", "c"], "sum")
    assert (summed.get_col_names(), column(summed)) == (["sum", "a"], [8, 10])
    joined = ds.zip((data.project("c").rename("c", "z"), data.batch(2)))
    assert [x.tolist() for x in next(iter(joined))] == [5, [1, 2], [3, 4], [5, 6]]
    assert (joined.output_shapes(), len(joined)) == ([[], [2], [2], [2]], 1)


def test_nobody_shares_memory():
    def reusing():
        buffer = np.zeros(1, int)
        for buffer[0] in range(3):
            yield buffer

    def in_place(x):
        x += 1
        return x

    for source in (reusing, reusing()):
        data = ds.GeneratorDataset(source, "n").map(in_place)
        assert column(data) == column(data) == [[1], [2], [3]]


def test_an_iterator_makes_as_many_passes_as_it_is_told():
    rows = numbers(2).create_tuple_iterator(num_epochs=2)
    assert [int(x) for _ in range(2) for (x,) in rows] == [0, 1, 0, 1]
    with pytest.raises(ms.Error, match="num_epochs"):
        next(rows)


def test_built_in_transforms_see_many_rows_at_once(monkeypatch):
    sizes, apply = [], vision.Rescale._mc_apply
    monkeypatch.setattr(vision.Rescale, "_mc_apply", lambda self, x, rng: sizes.append(len(x)) or apply(self, x, rng))
    steps = transforms.Compose([vision.Rescale(2, 0), lambda x: x + 1, vision.Rescale(3, 0)])
    assert column(numbers(100).map(steps)) == [6 * n + 3 for n in range(100)]
    assert sizes == [100, 100]
    assert steps(np.int64(1)) == 9


@pytest.mark.parametrize("size", [(9, 8), (3, 4), 10])
def test_resize(size):
    planes, shape = torch.tensor(IMAGES).permute(0, 3, 1, 2).float(), (10, 14) if size == 10 else size
    for mode in ("bilinear", "nearest"):
        expected = torch.nn.functional.interpolate(planes, shape, mode=mode).permute(0, 2, 3, 1)
        resize = vision.Resize(size, vision.Inter[mode.upper()])
        np.testing.assert_allclose(through(resize, IMAGES.astype(np.float32)), expected, atol=1e-3)
        # The file holds what MindSpore 2.10's Resize makes of IMAGES, in fixed point.
        recorded = np.load(Path(__file__).with_name("resized_by_mindspore.npz"))[str(size)]
        np.testing.assert_array_equal(through(resize), recorded if mode == "bilinear" else expected)


def test_transforms_of_values_and_layout():
    planes, mean, std = IMAGES.transpose(0, 3, 1, 2) / 255, [0.1, 0.2, 0.3], [1, 2, 4]
    expected = (planes - np.reshape(mean, (3, 1, 1))) / np.reshape(std, (3, 1, 1))
    for steps in (
        [vision.Rescale(1 / 255, 0), vision.Normalize(mean, std), vision.HWC2CHW()],
        [vision.ToTensor(), vision.Normalize(mean, std, is_hwc=False)],
    ):
        np.testing.assert_allclose(through(steps), expected, atol=1e-6)
    np.testing.assert_allclose(transforms.OneHot(3, 0.3)(np.array(1)), [0.1, 0.8, 0.1])


def test_pads_and_crops():
    padded = np.pad(IMAGES, ((0, 0), (2, 4), (1, 3), (0, 0)), "reflect")
    np.testing.assert_array_equal(through(vision.Pad((1, 2, 3, 4), padding_mode=vision.Border.REFLECT)), padded)
    np.testing.assert_array_equal(through([vision.Pad((1, 2), 9), vision.CenterCrop((5, 7))]), IMAGES)
    np.testing.assert_array_equal(through([vision.CenterCrop((7, 11)), vision.CenterCrop((5, 7))]), IMAGES)


def test_each_image_has_its_own_luck():
    grids = np.tile(np.arange(9).reshape(3, 3), (200, 1, 1))
    crops = through(vision.RandomCrop(2), grids)
    assert set(crops[:, 0, 0]) == {0, 1, 3, 4}
    np.testing.assert_array_equal(crops - crops[:, :1, :1], np.broadcast_to([[0, 1], [3, 4]], crops.shape))
    for flip, corner in ((vision.RandomHorizontalFlip, 2), (vision.RandomVerticalFlip, 6)):
        corners = through(flip(0.25), grids)[:, 0, 0]
        assert set(corners) == {0, corner}
        assert 30 < (corners == corner).sum() < 70


@pytest.mark.parametrize("zipped", [True, False])
def test_mnist(tmp_path, zipped):
    write_idx(tmp_path, "train", IMAGES[:4, ..., 0], np.arange(4), zipped)
    write_idx(tmp_path, "t10k", IMAGES[4:, ..., 0], np.arange(4, 6), zipped)
    test = ds.MnistDataset(tmp_path, "test", shuffle=False)
    assert (column(test), column(test, 1)) == (IMAGES[4:, ..., :1].tolist(), [4, 5])
    assert (test.output_types(), len(ds.FashionMnistDataset(tmp_path))) == ([np.uint8, np.uint32], 6)
    path = next(tmp_path.glob("train-images*"))
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(ms.Error, match=path.name):
        ds.MnistDataset(tmp_path, "train")
    with pytest.raises(ms.Error, match="has no file train-images"):
        ds.MnistDataset(tmp_path / "nowhere")


@pytest.mark.parametrize(
    ("mistake", "complaint"),
    [
        (lambda: ds.NumpySlicesDataset(([1, 2], [3])), "same number of rows"),
        (lambda: ds.GeneratorDataset([(1, 2)], "n"), "2 values for 1 columns"),
        (lambda: ds.GeneratorDataset([[1], [1, 2]], "n").batch(2), r"shapes \(1,\) and \(2,\)"),
        (lambda: ds.GeneratorDataset(iter([1]), "n", sampler=[0]), "can be indexed"),
        (lambda: numbers().map(abs, "m"), "no column 'm'"),
        (lambda: numbers().batch(2, per_batch_map=lambda x, _: (x, x)), "per_batch_map"),
        (lambda: numbers().split([0.5, 0.4]), "add up to 1"),
        (lambda: numbers(sampler=[600]), "row 600"),
        (lambda: numbers(num_shards=2, shard_id=2), "shard_id"),
        (lambda: numbers().map(transforms.OneHot(3)), "label 3"),
        (lambda: numbers().map(vision.Resize(3)), "takes images"),
    ],
)
def test_refusals(mistake, complaint):
    with pytest.raises(ms.Error, match=complaint):
        column(mistake())
