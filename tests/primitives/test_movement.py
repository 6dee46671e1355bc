"""Layout, slices, padding, resizing and indexing."""

import numpy as np
import pytest
import torch
from support.operator_cases import (
    Case,
    each,
    one_of_each,
    result_of,
    translate,
)
from support.tracing import floats, integers, parameters
from torch.nn import functional

from mindcc.ir import ops
from mindcc.ir.errors import ShapeError

X, MATRIX, IMAGE = floats(3, 5, 7), floats(5, 7), floats(2, 8, 6, 10)
ROWS, UPDATES = np.int64([4, 0, 2]), floats(3, 7)
ELEMENTS = np.int64([[6, 0], [1, 2], [3, 5]])


def interpolated(mode, **options):
    return lambda x: functional.interpolate(x, mode=mode, **options)


def reduced_rows(how):
    return lambda x, rows, updates: x.scatter_reduce(0, rows.reshape(-1, 1).expand(-1, 7), updates, how)


CASES = [
    Case("Identity TensorMove Contiguous Clone Copy StopGradient", [X], torch.clone),
    Case("Reshape View", [X, (-1, 7)], lambda x: x.reshape(-1, 7), varying=(3, 5)),
    Case("ViewAs", [X, floats(105)], torch.Tensor.view_as),
    Case("Flatten", [floats(0, 2, 3)], lambda x: x.flatten(1)),
    Case("FlattenExt", [X, 0, -2], lambda x: x.flatten(0, -2), varying=(5,)),
    Case("FlattenExt", [floats()], torch.flatten),
    Case("ExpandDims ExpandDimsView", [X, -2], lambda x: x.unsqueeze(-2)),
    Case("Squeeze", [floats(1, 5, 1), ()], torch.squeeze, varying=(5,)),
    Case("Squeeze", [floats(1, 5, 1), (1, -1)], lambda x: x.squeeze(1, -1)),
    Case("Transpose TransposeView", [X, (-1, 0, 1)], lambda x: x.permute(2, 0, 1)),
    Case("TransposeExt TransposeExtView", [X, 0, -1], lambda x: x.transpose(0, -1)),
    Case("TExt", [MATRIX], torch.t),
    Case("BroadcastTo BroadcastToView", [floats(5, 1), (2, -1, 3)], lambda x: x.expand(2, -1, 3), varying=(5,)),
    Case("ExpandAs", [MATRIX, X], torch.Tensor.expand_as),
    Case("Tile Repeat", [MATRIX, (2, 1, 3)], lambda x: x.tile(2, 1, 3), varying=(7,)),
    Case("Tile", [X, (0, 2)], lambda x: x.tile(0, 2)),
    Case("RepeatInterleaveInt", [X, 2, 1], lambda x: x.repeat_interleave(2, 1), varying=(5,)),
    Case("Concat", [(MATRIX, floats(0, 7), integers(2, 7, high=5)), 0], lambda *parts: torch.cat(parts), varying=(5,)),
    Case("Stack StackExt Pack", [(X, -X), -1], lambda *parts: torch.stack(parts, -1)),
    Case("Unstack Unpack UnstackExtView", [X, 1], lambda x: x.unbind(1)),
    Case("Split", [IMAGE, -1, 5], lambda x: x.split(2, -1)),
    Case("SplitTensor SplitTensorView", [X, 3, 2], lambda x: x.split(3, 2)),
    Case("SplitWithSize SplitWithSizeView", [X, (1, 0, 4), 1], lambda x: x.split([1, 0, 4], 1)),
    Case("Chunk ChunkView", [X, 4, 1], lambda x: x.chunk(4, 1)),
    Case("ReverseV2", [X, (0, -1)], lambda x: x.flip(0, -1), varying=(7,)),
    Case("Roll", [X, (9, -1), (2, 0)], lambda x: x.roll((9, -1), (2, 0)), varying=(7,)),
    Case("Roll", [X], lambda x: x.roll(2, 1), {"shift": (2,), "axis": (1,)}),
    Case("Roll", [X, 4], lambda x: x.roll(4)),
    Case("Tril TrilExt", [X, -1], lambda x: x.tril(-1), varying=(5, 7)),
    Case("Triu", [X > 0, 2], lambda x: x.triu(2)),
    Case("Diagonal DiagonalView", [X, -2, 2, 0], lambda x: x.diagonal(-2, 2, 0), varying=(7,)),
    Case("Trace TraceExt", [MATRIX], torch.trace),
    Case("Diag", [floats(4)], torch.diag),
    Case("Meshgrid", [(floats(2), floats(3), floats(4)), 1], lambda *x: torch.meshgrid(*x, indexing="xy")),
    Case("ChannelShuffle", [IMAGE], lambda x: functional.channel_shuffle(x, 2), {"group": 2}),
    Case("PixelShuffle", [IMAGE[0], 2], lambda x: functional.pixel_shuffle(x, 2), varying=(10,)),
    Case(
        "DepthToSpace",
        [IMAGE],
        lambda x: functional.pixel_shuffle(functional.channel_shuffle(x, 4), 2),
        {"block_size": 2},
    ),
    Case(
        "SpaceToDepth",
        [IMAGE],
        lambda x: functional.channel_shuffle(functional.pixel_unshuffle(x, 2), 8),
        {"block_size": 2},
    ),
    Case(
        "Im2ColExt", [IMAGE, (2, 3), 2, 1, (1, 2)], lambda x: functional.unfold(x, (2, 3), 2, 1, (1, 2)), varying=(10,)
    ),
    Case("Im2Col", [IMAGE], lambda x: functional.unfold(x, 2).unflatten(1, (8, 4)), {"ksizes": 2}),
    Case("Col2ImExt", [floats(2, 18, 6), (4, 5), 3, 1, 1, 2], lambda x: functional.fold(x, (4, 5), 3, 1, 1, 2)),
    Case(
        "Col2Im",
        [floats(2, 3, 4, 6), (3, 4)],
        lambda x: functional.fold(x.flatten(1, 2), (3, 4), 2),
        {"kernel_size": 2},
    ),
    Case("StridedSlice", [X, (0, 99), (0, -99), (-1, -2), 1, 1], lambda x: x.numpy()[::-1, 99:-99:-2], varying=(5,)),
    Case(
        "StridedSlice",
        [X, (0, 0, 0, -1), (2, 0, 0, 0), (1,) * 4, 0, 0, 2, 4, 8],
        lambda x: x[:2, ..., None, -1],
        varying=(7,),
    ),
    Case("StridedSlice", [X, (2,), (1,), (1,), 252, 252], lambda x: x[2:1]),
    Case("Slice", [X, (1, 0, 2), (2, -1, -1)], lambda x: x[1:, :, 2:], varying=(7,)),
    Case("SliceExt SliceExtView", [X, -1, -6, 2**63 - 1, 2], lambda x: x[..., -6::2], varying=(7,)),
    Case("Narrow NarrowView", [X, 1, -3, 2], lambda x: x.narrow(1, -3, 2), varying=(5,)),
    Case("SelectExt SelectExtView", [X, 1, -2], lambda x: x.select(1, -2)),
    Case("Pad", [MATRIX], lambda x: functional.pad(x, (3, 0, 1, 2)), {"paddings": ((1, 2), (3, 0))}),
    Case(
        "MirrorPad",
        [MATRIX, ((1, 3), (0, 2))],
        lambda x: np.pad(x, ((1, 3), (0, 2)), "symmetric"),
        {"mode": "SYMMETRIC"},
        (7,),
    ),
    Case(
        "PadV3",
        [X, (1, 2, -1, 3), 1.5],
        lambda x: functional.pad(x, (1, -1, 2, 3), value=1.5),
        {"paddings_contiguous": False},
    ),
    Case("PadV3", [X, (2, 1, 0, 3)], lambda x: functional.pad(x, (2, 1, 0, 3), "circular"), {"mode": "circular"}, (7,)),
    Case("ConstantPadND", [X, (-2, 1), -np.inf], lambda x: functional.pad(x, (-2, 1), value=-np.inf)),
    Case("ReflectionPad2D", [X, (2, -1, 0, 3)], lambda x: functional.pad(x, (2, -1, 0, 3), "reflect"), varying=(7,)),
    Case("ReplicationPad1D", [X, (9, 1)], lambda x: functional.pad(x, (9, 1), "replicate"), varying=(7,)),
    Case(
        "ResizeNearestNeighbor ResizeNearestNeighborV2",
        [IMAGE, (7, 3), False, True],
        interpolated("nearest-exact", size=(7, 3)),
        varying=(10,),
    ),
    Case(
        "ResizeBilinear ResizeBilinearV2",
        [IMAGE, (1, 13), True],
        interpolated("bilinear", size=(1, 13), align_corners=True),
    ),
    Case("ResizeBicubic", [IMAGE, (11, 37), True], interpolated("bicubic", size=(11, 37), align_corners=True)),
    Case("ResizeLinear1D", [X, (4,), "half_pixel"], interpolated("linear", size=4), varying=(7,)),
    Case("UpsampleNearest2D", [IMAGE, None, (2.0, 3.0)], interpolated("nearest", scale_factor=(2, 3)), varying=(6, 10)),
    Case("UpsampleNearest3D", [IMAGE[None], (3, 7, 4)], interpolated("nearest", size=(3, 7, 4))),
    Case("UpsampleLinear1D", [X, None, (2.5,)], interpolated("linear", scale_factor=2.5)),
    Case("UpsampleNearest1D", [X, None, (1.7,)], interpolated("nearest", scale_factor=1.7), varying=(7,)),
    Case(
        "UpsampleBilinear2D",
        [IMAGE, None, (1.25, float(np.float32(0.7)))],
        interpolated("bilinear", scale_factor=(1.25, 0.7)),
    ),
    Case("UpsampleBicubic2D", [IMAGE, (9, 4)], interpolated("bicubic", size=(9, 4)), varying=(10,)),
    Case(
        "UpsampleTrilinear3D",
        [IMAGE[None], (3, 7, 4), None, True],
        interpolated("trilinear", size=(3, 7, 4), align_corners=True),
    ),
    Case(
        "GridSampler2D",
        [IMAGE, floats(2, 3, 4, 2), 0, 2, True],
        lambda x, grid: functional.grid_sample(x, grid, "bilinear", "reflection", True),
    ),
    Case("Gather GatherV2", [X, ELEMENTS - 7, -1], lambda x, at: x[..., at], varying=(7,)),
    Case("Gather", [X, ELEMENTS, 2, 1], lambda x, at: torch.stack([x[i][:, at[i]] for i in range(3)])),
    Case("IndexSelect", [X, 1, ROWS], lambda x, rows: x.index_select(1, rows)),
    Case("Take", [X, ELEMENTS], torch.take),
    Case("Embedding", [ROWS, MATRIX, 0], functional.embedding),
    Case("EmbeddingLookup", [MATRIX, ROWS, 1], lambda x, rows: x[rows - 1] * (rows > 0)[:, None]),
    Case("GatherD", [MATRIX, 1, ELEMENTS[:1]], lambda x, at: x.gather(1, at)),
    Case("GatherNd GatherNdExt", [X, np.int32([[2, -1], [0, 3]])], lambda x, at: x[at[:, 0], at[:, 1]], varying=(5,)),
    Case("ScatterNd", [np.int64([[1], [1]]), floats(2, 3), (2, 3)], lambda at, x: torch.stack([x[0] * 0, x.sum(0)])),
    Case(
        "TensorScatterUpdate ScatterNdUpdate",
        [MATRIX, ROWS[:, None], UPDATES],
        lambda x, at, new: x.index_copy(0, at[:, 0], new),
    ),
    Case("TensorScatterMax ScatterNdMax", [MATRIX, ROWS[:, None] // 3, UPDATES], reduced_rows("amax")),
    Case("TensorScatterMin ScatterNdMin", [MATRIX, ROWS[:, None] // 3, UPDATES], reduced_rows("amin")),
    Case("TensorScatterMul ScatterNdMul", [MATRIX, ROWS[:, None] // 3, UPDATES], reduced_rows("prod")),
    Case("TensorScatterAdd ScatterNdAdd", [MATRIX, ROWS[:, None] // 3, UPDATES], reduced_rows("sum")),
    Case("ScatterUpdate", [MATRIX, ROWS, UPDATES], lambda x, rows, new: x.index_copy(0, rows, new)),
    Case("ScatterMin", [MATRIX, ROWS // 3, UPDATES], reduced_rows("amin")),
    Case("ScatterMul", [MATRIX, ROWS // 3, UPDATES], reduced_rows("prod")),
    Case("ScatterAdd", [MATRIX, ROWS // 3, UPDATES], reduced_rows("sum")),
    Case("ScatterSub", [MATRIX, ROWS // 3, UPDATES], lambda x, rows, new: x.index_add(0, rows, -new)),
    Case(
        "TensorScatterElements",
        [MATRIX, ELEMENTS, UPDATES],
        lambda x, at, new: x.scatter_add(1, at, new),
        {"axis": 1, "reduction": "add"},
    ),
    Case(
        "Scatter InplaceScatterSrc",
        [MATRIX, 1, ELEMENTS, UPDATES],
        lambda x, at, new: x.scatter(1, at, new),
        varying=(7,),
    ),
    Case("ScatterValue InplaceScatterValue", [MATRIX, 1, ELEMENTS, 2], lambda x, at: x.scatter(1, at, 2)),
    Case(
        "ScatterAddExt InplaceScatterAdd",
        [MATRIX, 1, ELEMENTS // 3, UPDATES],
        lambda x, at, new: x.scatter_add(1, at, new),
    ),
    Case("IndexAddExt", [MATRIX, 0, ROWS, UPDATES, 2], lambda x, rows, new: x.index_add(0, rows, new, alpha=2)),
    Case("IndexFill IndexFillScalar", [X, 1, ROWS, 2.5], lambda x, rows: x.index_fill(1, rows, 2.5)),
    Case("UnsortedSegmentSum", [UPDATES, np.int32([1, -1, 1]), 2], lambda x, _: torch.stack([x[0] * 0, x[0] + x[2]])),
    Case("UnsortedSegmentProd", [np.int32([3, 5]), np.int32([1, 1]), 2], lambda *_: np.int32([1, 15])),
    Case("UnsortedSegmentMin", [np.int8([3, 5]), np.int32([1, 1]), 2], lambda *_: np.int8([127, 3])),
    Case("UnsortedSegmentMax", [floats(2), np.int32([1, 1]), 2], lambda x, _: np.float32([np.finfo("f").min, x.max()])),
    Case(
        "OneHot OneHotExt",
        [np.int8([1, -1, 3]), 3, 2.0, -1.0, 0],
        lambda _: np.float32([[-1] * 3, [2, -1, -1], [-1] * 3]),
    ),
    Case("MaskedSelect", [X, MATRIX > 0], torch.masked_select, varying=(5,)),
    Case("MaskedScatter", [MATRIX, floats(7) > 0, X], torch.masked_scatter),
    Case("NonZero", [X.round()], torch.nonzero, varying=(5,)),
    Case("NonZeroExt", [X > 1], lambda x: x.nonzero(as_tuple=True)),
    Case(
        "ReverseSequence",
        [floats(3, 2), np.int32([2, 3])],
        lambda x, _: x.gather(0, torch.tensor([[1, 2], [0, 1], [2, 0]])),
        {"seq_dim": 0, "batch_dim": 1},
    ),
]


@each(CASES)
def test_matches_the_oracle(case):
    case.check()


@pytest.mark.full
@each(CASES)
def test_derivative(case):
    case.differentiate()


@one_of_each(CASES)
def test_nonsense_is_refused(case):
    case.damage()


@pytest.mark.parametrize("outside", [[0, 7], [1, -8], [5, 0], [2**62, 2**62]])
def test_a_coordinate_out_of_range_is_a_fault(outside):
    with pytest.raises(IndexError, match="out of range"):
        result_of("GatherNd", MATRIX, np.int64([[0, 0], outside]))
    with pytest.raises(IndexError, match="out of range"):
        result_of("TensorScatterUpdate", MATRIX, np.int64([[0, 0], outside]), floats(2))


@pytest.mark.parametrize(("op_type", "settings"), [("SelectExt", (1, 5)), ("Narrow", (1, 2, 4)), ("TopK", (6,))])
def test_a_part_that_lies_outside_at_some_sizes_is_a_fault_at_those(op_type, settings):
    expected = result_of(op_type, MATRIX, *settings)
    np.testing.assert_array_equal(result_of(op_type, MATRIX, *settings, varying=(7,)), expected)
    with pytest.raises(ShapeError, match="does not lie within"):
        result_of(op_type, MATRIX[:, :4], *settings, varying=(4,))


def test_half_floats_are_scattered_wide():
    ones = np.ones(3000, np.float16)  # a running half-float sum would stop at 2048
    assert result_of("ScatterNd", np.zeros((3000, 1), np.int32), ones, (1,)) == 3000


def test_whole_number_upscaling_is_a_view():
    (x,) = parameters([IMAGE], varying=(10,))
    (result,) = translate("ResizeNearestNeighborV2", [x, (12, x.shape[3] * 2)])
    assert (result.op, result.args[0].op) == (ops.reshape, ops.broadcast)
