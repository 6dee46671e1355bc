"""The code generator's pipeline."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace

from mindcc.codegen import program
from mindcc.codegen.backends import BACKENDS
from mindcc.codegen.buffers import Buffer, Space, Storage
from mindcc.codegen.constants import Constants
from mindcc.codegen.low_end import low_end
from mindcc.codegen.passes import variants
from mindcc.codegen.passes.status import STATUS, with_status
from mindcc.codegen.program import Options, Program
from mindcc.codegen.schedule.driver import Driver, print_schedule, results_of
from mindcc.codegen.schedule.memory import plan_arena
from mindcc.codegen.schedule.steps import Branch, Call, Choice, Measure, Step, While, calls, flattened
from mindcc.codegen.targets import Target, aligned
from mindcc.ir import dims
from mindcc.ir.dims import Symbol
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import Fault, UnsupportedError
from mindcc.ir.given_sizes import symbols_in
from mindcc.ir.graph import Graph
from mindcc.ir.ops.collectives import partners

_LEAST_SHARED_BYTES = 128 << 10
_NARROW_LIMIT = 1 << 28  # templates make offsets in bytes of an index, and add a little


def lower(graph: Graph, target: Target, faults: Sequence[Fault] = ()) -> Graph:
    """An equal graph of only the operators that kernels compute. Its status counts in `faults`, or else in its own."""
    return deque(passes(graph, target, faults), maxlen=1)[0][1]


def passes(graph: Graph, target: Target, faults: Sequence[Fault] = ()) -> Iterator[tuple[str, Graph]]:
    if not target.has_mpi and partners(graph):
        raise UnsupportedError(f"Exchanges among ranks need a CPU with MPI, not {target.name!r}. Change the target.")
    backend = BACKENDS[target.backend]
    return backend.passes(with_status(graph, faults or graph.faults, backend.has_sticky_status), target)


def generate(graph: Graph, options: Options) -> Program:
    target, backend, constants = options.target, BACKENDS[options.target.backend], Constants()
    low = None if target.saves_memory or options.profile else low_end(graph)
    space: Space = "borrowed" if options.borrows_state else "state"
    state = [Buffer.dense(entry.before.type, space, at) for at, entry in enumerate(graph.state)]
    for buffer, entry in zip(state, graph.state, strict=True):
        buffer.storage.data = None if entry.extent else entry.initial
    own_state = [buffer.storage for buffer in state if space == "state"]
    targets: list[Target] = []

    def scheduled(version: Graph) -> list[list[Step]]:
        """For each instruction set."""
        inputs = [Buffer.dense(value.type, "inputs", at) for at, value in enumerate(version.inputs)]
        outputs = [Buffer.dense(value.type, "outputs", at) for at, value in enumerate(version.outputs)]
        status = [Buffer.dense(STATUS, "status")] if graph.faults else []
        parameters, results = (status if backend.has_sticky_status else []) + inputs + state, status + outputs + state
        planned = replace(target, packs_alike=target.packs_alike or bool(low), threads=options.max_threads)
        lowered = lower(version, planned, graph.faults)
        targets[:] = targets or variants.worthwhile(lowered, target)
        schedulers = (
            backend.scheduler(replace(x, tuning=target.tuning), options.max_threads, constants) for x in targets
        )
        return [x.whole_run(variants.specialised(lowered, x.target, target), parameters, results) for x in schedulers]

    schedules = scheduled(graph)
    reported = calls(schedules[0])
    if low:
        constants.begin_another_graph()
        schedules = [[Choice(low.ranges, pair)] for pair in zip(schedules, scheduled(low.graph), strict=True)]

    arenas = [plan_arena(steps, thorough=target.saves_memory) for steps in schedules]
    read = _weights([step for steps in schedules for step in steps])
    shared = [storage for storage in read if options.shares_weights and storage.bytes >= _LEAST_SHARED_BYTES]
    for at, storage in enumerate(shared):
        storage.space, storage.place = "shared", at
    _lay_out(own_state)
    stored_state = [storage for storage in own_state if storage.data is not None]
    weights, weight_bytes = _lay_out([*stored_state, *(storage for storage in read if storage.space == "weights")])
    sizes = _sizes(graph, schedules[0])
    drivers: list[Driver] = []
    for steps, x in zip(reversed(schedules), reversed(targets), strict=True):
        drivers.insert(0, backend.driver(steps, sizes, options, x, tuple(drivers)))
    return Program(
        functions=tuple(function for driver in drivers for function in driver.functions()),
        schedule=print_schedule(drivers, options, len(graph.inputs), len(graph.outputs), len(sizes)),
        routines={driver.routine: driver.target for driver in drivers},
        sizes=sizes,
        weights=weights,
        weight_bytes=weight_bytes,
        shared=tuple(storage.data for storage in shared if storage.data is not None),
        arena_bytes=max((block.offset + block.bytes for arena in arenas for block in arena), default=0),
        state_bytes=sum(aligned(storage.bytes) for storage in own_state),
        initial_bytes=sum(aligned(storage.bytes) for storage in stored_state),
        has_wide_indices=any(
            call.kernel.largest_index >= _NARROW_LIMIT for steps in schedules for call in calls(steps)
        ),
        steps=_report(reported, drivers[0]),
        allocations=tuple(block for block in arenas[0] if not low or block.first < len(reported)),
    )


def _weights(steps: Sequence[Step]) -> list[Storage]:
    """In order of first use, so that a run reads them as one stream."""
    used: list[Storage] = []
    for step in flattened(steps):
        if isinstance(step, Call):
            used += [storage for storage, _ in step.touches]
        elif isinstance(step, Measure | Branch | While):
            used.append(step.source.storage)
    return [storage for storage in dict.fromkeys(used) if storage.space == "weights"]


def _lay_out(storages: Sequence[Storage]) -> tuple[tuple[tuple[int, Array], ...], int]:
    end = 0
    for storage in storages:
        storage.place, end = end, end + aligned(storage.bytes)
    return tuple((storage.place, storage.data) for storage in storages if storage.data is not None), end


def _sizes(graph: Graph, steps: Sequence[Step]) -> tuple[Symbol, ...]:
    given = symbols_in(value.shape for value in graph.inputs)
    return tuple(dict.fromkeys([*given, *(step.symbol for step in flattened(steps) if isinstance(step, Measure))]))


def _report(calls: Sequence[Call], driver: Driver) -> tuple[program.Step, ...]:
    writers: dict[Storage, list[int]] = {}
    steps = []
    for number, call in enumerate(calls):
        kernel = call.kernel
        after = {step for storage, written in call.touches if not written for step in writers.get(storage, ())}
        name, results = driver.names[kernel.source], results_of(kernel)
        steps.append(
            program.Step(
                kernel.kind,
                name,
                kernel.layers,
                results,
                dims.upper(kernel.tasks),
                call.shared,
                kernel.flops,
                kernel.bytes,
                tuple(sorted(after)),
            )
        )
        for storage, written in call.touches:
            if written:
                writers.setdefault(storage, []).append(number)
    return tuple(steps)
