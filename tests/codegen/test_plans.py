"""What the code generator decides: fusion, layout, sharing of kernels and the memory plan."""

import itertools
import random

import numpy as np
import pytest
from support import random_graphs
from support.graphs import case_of, given, graph_of, normal
from support.harness import Build, Harness, assert_close

from mindcc.codegen.generate import generate
from mindcc.codegen.program import Options
from mindcc.codegen.targets import ALIGNMENT, TARGETS
from mindcc.ir import ops
from mindcc.ir.evaluate import evaluate
from mindcc.ir.formulas.exchanges import Exchanges


def program_of(function, *inputs):
    return generate(graph_of(function, *inputs), Options("net", TARGETS["avx2"], 1))


def kinds(function, *inputs):
    return [step.kind for step in program_of(function, *inputs).steps]


def weights(*shape):
    return ops.constant(normal(*shape))


def conv(x, filters=16):
    """1x1, on a channels-first image."""
    w = weights(1, 1, x.shape[1], filters)
    return ops.channels_first(
        ops.conv(ops.channels_last(x), w, strides=(1, 1), padding=((0, 0), (0, 0)), dilations=(1, 1))
    )


def test_elementwise_operators_and_views_make_one_kernel():
    assert kinds(lambda x, y: ops.tanh(ops.flip(x, 0) + y) * 2, given(5, 7), given(7)) == ["elementwise"]


def test_a_product_takes_its_bias_activation_and_residual():
    assert kinds(lambda x: ops.gelu(x @ weights(9, 9) + weights(9), approximate=False) + x, given(5, 9)) == ["matmul"]


def test_an_activation_that_scales_its_argument_does_not_repeat_a_convolution():
    assert len(kinds(lambda x: ops.channels_last(ops.gelu(conv(x), approximate=False)), given(1, 3, 6, 6))) == 1


def test_a_reduction_takes_what_comes_before_and_after():
    assert kinds(lambda x: ops.sqrt(ops.sum(x * x, 1) + 1), given(5, 9)) == ["reduce"]


def test_products_write_straight_into_their_concatenation():
    program = program_of(lambda x: ops.concat(x @ weights(9, 4), x @ weights(9, 6), axis=1), given(5, 9))
    assert ([step.kind for step in program.steps], program.arena_bytes) == (["matmul", "matmul"], 0)


def test_what_is_computed_twice_runs_once():
    assert kinds(lambda x: ops.softmax(x, axis=1) + ops.softmax(x, axis=1), given(5, 9)) == ["softmax"]


def test_transposes_between_convolutions_cancel():
    def network(x):
        y = ops.relu(conv(x) + weights(16, 1, 1))
        return ops.channels_last(conv(ops.relu(conv(y) + y)))

    found = kinds(lambda x: network(ops.channels_first(x)), given(1, 6, 6, 16))
    assert len(found) == 3
    assert set(found) <= {"conv", "matmul"}


def test_batch_norm_folds_into_the_weights():
    def normed(x):
        return (conv(x) + weights(16, 1, 1)) * weights(16, 1, 1) + weights(16, 1, 1)

    x = given(1, 3, 6, 6)
    with_norm, with_bias = program_of(normed, x), program_of(lambda x: conv(x) + weights(16, 1, 1), x)
    assert (with_norm.functions, with_norm.weight_bytes) == (with_bias.functions, with_bias.weight_bytes)


def test_windows_over_nothing_but_padding_need_no_tuned_kernel():
    def layers(x):
        empty, settings = ops.narrow(x, 2, 0, 0), {"strides": (1, 1), "padding": ((1, 1), (2, 2)), "dilations": (1, 1)}
        depthwise = ops.conv(empty, weights(3, 3, 1, 8), groups=8, **settings)
        return depthwise, ops.pool(empty, combiner="maximum", window=(3, 3), **settings)

    assert kinds(layers, given(1, 4, 4, 8)) == ["copy", "copy"]


def test_equal_layers_share_one_function():
    def network(x):
        for layer in range(6):
            x = ops.relu(x @ ops.constant(normal(9, 9) + layer))
        return x

    program = program_of(network, given(5, 9))
    assert (len(program.steps), len(program.functions)) == (6, 1)
    assert program.arena_bytes <= 2 * 192


def test_indices_stay_short_along_a_chain_of_views():
    def shuffled(x):
        for shape in [(4, 15, 14), (21, 5, 8), (6, 10, 14)] * 5:
            x = ops.reshape(ops.transpose(x, (2, 1, 0)), shape)
        return x @ weights(14, 3)

    assert max(len(function.source) for function in program_of(shuffled, given(6, 10, 14)).functions) < 10_000


def assert_apart(program):
    blocks = [block for block in program.allocations if block.bytes]
    assert all(block.offset % ALIGNMENT == 0 and block.offset + block.bytes <= program.arena_bytes for block in blocks)
    for a, b in itertools.combinations(blocks, 2):
        if a.first <= b.last and b.first <= a.last:
            assert a.offset + a.bytes <= b.offset or b.offset + b.bytes <= a.offset


@pytest.mark.parametrize("seed", range(200, 220))
def test_live_tensors_never_overlap(seed):
    case = random_graphs.draw(seed)
    assert_apart(generate(case.graph, Options("net", TARGETS["generic"], case.threads)))


def test_the_arena_is_little_more_than_what_is_alive():
    def tangled(x):
        draw, values = random.Random(0), [x]
        for _ in range(150):
            row = ops.sum(values[-1], 0) + ops.sum(draw.choice(values[-30:]), 0)
            values.append(ops.accumulate(ops.broadcast(row, (draw.randint(2, 40), 16)), "add", 0))
        return values[-1]

    program = program_of(tangled, given(2, 16))
    assert_apart(program)
    alive = np.zeros(len(program.steps) + 1, int)
    for block in program.allocations:
        alive[block.first : block.last + 1] += block.bytes
    assert program.arena_bytes <= 1.25 * alive.max()


@pytest.mark.parametrize(("window", "filters"), [(3, 32), (1, 21)])
def test_weights_that_layers_share_are_stored_once(window, filters):
    w, padding = weights(window, window, filters, filters), [(window // 2,) * 2] * 2

    def weight_bytes(layers):
        def network(x):
            for _ in range(layers):
                x = ops.relu(ops.conv(x, w, strides=(1, 1), padding=padding, dilations=(1, 1)))
            return x

        return program_of(network, given(1, 16, 16, filters)).weight_bytes

    assert weight_bytes(5) == weight_bytes(1)


@pytest.mark.parametrize(("taps", "filters", "kind"), [(7, 64, "winograd4x1"), (7, 1, "elementwise")])
def test_regrouped_taps_stay_shared(taps, filters, kind):
    w = weights(taps, 64, filters)

    def network(*lines):
        return [ops.conv(x, w, strides=(1,), padding=[(3, 3)], dilations=(1,)) for x in lines]

    one, three = (program_of(network, *(given(1, 200, 64) for _ in range(count))) for count in (1, 3))
    assert kind in [step.kind for step in one.steps]
    assert three.weight_bytes == one.weight_bytes


def test_large_keys_are_packed_by_squares():
    found = kinds(lambda q, k: q @ ops.transpose(k, (0, 2, 3, 1)), given(16, 4, 64, 32), given(16, 64, 4, 32))
    assert found == ["transpose", "matmul"]


@pytest.mark.parametrize(
    ("width", "layers", "sign"), [(300, 1, "mc_zigzag"), (8, 120, "run_part_1(run, worker, turn0)")]
)
def test_recurrences_with_large_weights_or_long_bodies(width, layers, sign, tmp_path):
    w = weights(width, width) / width**0.5

    def step(state, x):
        for _ in range(layers):
            state = ops.tanh(state @ w + x)
        return state, state

    arrays = normal(1, width), normal(5, 1, width)
    case = case_of(lambda state, xs: ops.trace_scan(step, [state], [xs]), *arrays, threads=2)
    harness = Harness([case], Build("generic", "clang"), tmp_path)
    assert sign in harness.programs[0].schedule
    for got, expected in zip(harness.run(0)[0], evaluate(case.graph, arrays), strict=True):
        assert_close(got, expected, 2e-5)


@pytest.mark.parametrize("exchanges", [False, True])
@pytest.mark.parametrize("nested", [False, True])
def test_a_loop_writes_out_a_broadcast_constant_only_for_foreign_code(exchanges, nested):
    def step(turn, row):
        if nested and row.rank > 1:
            return ops.trace_scan(step, [turn], [row])
        group = Exchanges((0, 1), turn)
        total = group.all_reduce(row) if exchanges else row + turn
        return group.turn, total

    sevens = ops.full((2, 3, 1000), 7, np.dtype(np.float32))
    program = program_of(lambda turn: ops.trace_scan(step, [turn], [sevens]), given())
    ((_, stored),) = program.weights
    assert stored.size == (sevens.size if exchanges else 1) and (stored == 7).all()
