"""Turns a lowered graph into steps: gives each stored value a buffer, and each group a kernel."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from mindcc.codegen import fusion, kernel_ops
from mindcc.codegen.buffers import STATE_SPACES, Buffer, Storage
from mindcc.codegen.chains import Chain, find_chains
from mindcc.codegen.constants import Constants
from mindcc.codegen.fusion import Group
from mindcc.codegen.indexing import counter
from mindcc.codegen.kernels import chain, exchange
from mindcc.codegen.kernels.builder import Builder, Job, Kernel
from mindcc.codegen.kernels.custom import plan as plan_custom
from mindcc.codegen.kernels.dispatch import plan_kernel
from mindcc.codegen.passes.status import may_never_end
from mindcc.codegen.schedule import ordering
from mindcc.codegen.schedule.inheritance import donors
from mindcc.codegen.schedule.overlap import Exchange, overlapped
from mindcc.codegen.schedule.polls import with_polls
from mindcc.codegen.schedule.steps import Branch, Call, Gate, Measure, Repeat, Step, While
from mindcc.codegen.targets import Target
from mindcc.ir import dims, ops
from mindcc.ir.custom import custom
from mindcc.ir.graph import Graph, subgraphs
from mindcc.ir.operator import View
from mindcc.ir.ops.collectives import Collective
from mindcc.ir.value import Value, origin

_LONG_RUN_BYTES, _SMALL_STATE_BYTES = 256 << 20, 8 << 10


class Scheduler:
    def __init__(self, target: Target, max_threads: int, constants: Constants) -> None:
        """Schedulers that fill the same `constants` share their weights."""
        self.target, self.max_threads, self.constants = target, max_threads, constants

    def whole_run(self, graph: Graph, parameters: Sequence[Buffer], results: Sequence[Buffer]) -> list[Step]:
        return with_polls(self.schedule(graph, parameters, results), self.max_threads)

    def schedule(self, graph: Graph, parameters: Sequence[Buffer], results: Sequence[Buffer]) -> list[Step]:
        """Steps that compute `graph`. A buffer may be among both `parameters` and `results`."""
        return list(overlapped(_Block(self, graph, parameters, results).steps()))

    def chained(self, graph: Graph, groups: Sequence[Group]) -> Sequence[Group | Chain]:
        return find_chains(graph, groups, self.target, self.max_threads)

    def launch(self, job: Job) -> Iterator[Call]:
        yield self.call(plan_kernel(replace(job, threads=self.max_threads), self.target))

    def call(self, kernel: Kernel) -> Call:
        cycles = kernel.flops / (4 * self.target.lanes) + kernel.bytes / 32
        shared = cycles >= self.target.costs.least_shared and dims.upper(kernel.tasks) > 1
        workers = min(self.max_threads, dims.upper(kernel.tasks)) if shared else 1
        scratch = Storage("arena", workers * kernel.scratch_bytes) if kernel.scratch_bytes else None
        return Call(kernel, shared, scratch, int(cycles))


class _Block:
    def __init__(
        self, scheduler: Scheduler, graph: Graph, parameters: Sequence[Buffer], results: Sequence[Buffer]
    ) -> None:
        self.scheduler = scheduler
        self.buffers = dict(zip(graph.parameters, parameters, strict=True))
        self.slots: dict[tuple[Value, int], Buffer] = {}
        self.destinations = self.distinct_results(graph, results)
        self.graph = replace(graph, inputs=graph.parameters, outputs=tuple(self.destinations), state=())
        self.status = next((x for x, buffer in self.destinations.items() if buffer.storage.space == "status"), None)
        written = {entry.before for entry in graph.state if entry.after is not entry.before and not entry.extent}
        groups = fusion.fuse(self.graph, written, self.status)
        if scheduler.target.saves_memory:
            groups = ordering.for_least_memory(self.graph, groups, self.buffers, self.destinations)
        self.groups = scheduler.chained(self.graph, groups)
        self.donors: dict[Value, Value] = {}
        self.last_copies = self.place_results()

    def distinct_results(self, graph: Graph, results: Sequence[Buffer]) -> dict[Value, Buffer]:
        """A computed value of its own for each result that is not in its place already."""
        found: dict[Value, Buffer] = {}
        for value, buffer in zip(graph.results, results, strict=True):
            if self.buffers.get(value) == buffer:
                continue
            if value in found or value.is_constant or value.op is ops.parameter or buffer.storage.space == "status":
                with origin(value.origin):
                    value = Value(kernel_ops.copy, value.type, (value,))
            found[value] = buffer
        return found

    def place_results(self) -> list[tuple[Value, Buffer]]:
        """Has results computed in their destinations. Returns those that would overwrite what is still needed."""
        old_values = {buffer: value for value, buffer in self.buffers.items()}
        last_reader = {value: at for at, group in enumerate(self.groups) for value in group.reads}
        makers = {value: at for at, group in enumerate(self.groups) for value in group.stored}
        last_exit = self.last_exit(makers)
        replaced = {old_values[x] for x in self.destinations.values() if x in old_values}
        self.donors = donors(self.groups, set(self.graph.roots), replaced)
        deferred = []
        for value, destination in self.destinations.items():
            line, old = self.lineage(value), old_values.get(destination)
            if line[0].op is ops.parameter:
                self.disinherit(line, unless=line[0] is old)
            head = line[line[0] is old]  # the first to be written there
            at, is_pieced = makers.get(head, -1), head.op in (ops.concat, ops.pad)
            is_early = destination.storage.space in STATE_SPACES and last_exit is not None
            is_early = is_early and (at <= (last_exit or 0) or is_pieced)
            if old in last_reader:
                in_step = last_reader[old] == at and self.groups[at].reads[old]
                is_early |= not (last_reader[old] < at or in_step) or is_pieced
            if is_early:
                self.disinherit(line, unless=line[0] is not old)
                deferred.append((value, destination))
            else:
                self.slots[_slot(head)] = destination.reshaped(head.shape)
        # What is not on its way to replace a parameter must leave that as it is.
        ends = {x for value in self.destinations for x in self.lineage(value)}
        self.donors = {x: donor for x, donor in self.donors.items() if donor.op is not ops.parameter or x in ends}
        return deferred

    def lineage(self, value: Value) -> list[Value]:
        """The values that lie in one place in turn, up to `value`."""
        line = [value]
        while line[-1] in self.donors:
            line.append(self.donors[line[-1]])
        return line[::-1]

    def disinherit(self, line: list[Value], unless: bool) -> None:
        if not unless:
            del self.donors[line[1]], line[0]

    def last_exit(self, makers: Mapping[Value, int]) -> int | None:
        """The group up to which the run can fail or be cancelled, and must then leave the state as it was.

        A long run stays cancellable up to its first large write: small state costs nothing to copy in at the end.
        """
        anchors = {at: x.anchor for at, x in enumerate(self.groups) if isinstance(x, Group) and x.anchor}
        exits = [at for at, anchor in anchors.items() if may_never_end(anchor)]
        exits += [makers[self.status]] if self.status else []
        if sum(x.type.max_bytes for x in makers) > _LONG_RUN_BYTES or any(x.op is ops.scan for x in anchors.values()):
            state = [x for x, buffer in self.destinations.items() if buffer.storage.space in STATE_SPACES]
            large = [makers[x] for x in state if x in makers and x.type.max_bytes > _SMALL_STATE_BYTES]
            exits.append(min(large, default=len(self.groups)) - 1)
        return max(exits, default=None)

    def buffer(self, value: Value) -> Buffer:
        if value.data is not None:
            return self.scheduler.constants.buffer(value)
        return self.buffers.get(value) or self.slot(*_slot(value))

    def dense_buffer(self, value: Value) -> Buffer:
        """For code that is not ours, which needs even a broadcast constant written out."""
        is_broadcast = value.data is not None and not all(value.data.strides)
        return self.buffer(ops.constant(np.array(value.data, order="C")) if is_broadcast else value)

    def slot(self, value: Value, index: int) -> Buffer:
        if value in self.donors and (value, index) not in self.slots:
            self.slots[value, index] = self.buffer(self.donors[value]).reshaped(value.shape)
        if (value, index) not in self.slots:
            self.slots[value, index] = Buffer.dense(value.type.parts[index] if value.type.parts else value.type)
        return self.slots[value, index]

    def result_slots(self, value: Value) -> list[Buffer]:
        return [self.slot(value, index) for index in range(len(value.type.parts))]

    def steps(self) -> Iterator[Step | Exchange]:
        unmeasured = list(self.graph.sizes)
        made = set(self.buffers)
        for group in [None, *self.groups]:
            if group:
                yield from self.run(group)
                made.update(group.stored)
                if self.status in group.stored:
                    yield Gate()
            while unmeasured and (unmeasured[0][1].is_constant or _slot(unmeasured[0][1])[0] in made):
                symbol, count = unmeasured.pop(0)
                yield Measure(self.buffer(count), symbol, count.attrs["size"] if count.op is ops.dimension else None)
        for value, destination in self.last_copies:
            yield from self.launch(Job(None, value.shape, {value: self.buffer(value)}, [(value, destination)]))

    def run(self, group: Group | Chain) -> Iterator[Step | Exchange]:
        if isinstance(group, Chain):
            self.slots |= {(link.value, 0): chain.ring(link) for link in group.links if not link.kept}
            yield self.scheduler.call(chain.plan(group, [*map(self.job, group.groups)], self.scheduler.target))
        elif group.anchor and group.anchor.op in fusion.CONTROL:
            yield self.control(group.anchor)
        elif group.anchor and group.anchor.op is custom:
            yield self.custom_call(group.anchor)
        elif group.anchor and isinstance(group.anchor.op, Collective):
            yield self.exchange(group.anchor)
        elif group.anchor.op is not ops.concat if group.anchor else self.donors.keys().isdisjoint(group.stored):
            yield from self.launch(self.job(group))

    def job(self, group: Group) -> Job:
        writes = [(value, self.buffer(value)) for value in group.stored]
        for piece in group.pieces:
            whole = self.slot(piece.whole, piece.slot)
            is_rewritten = piece.whole.op in fusion.CONTROL or piece.whole in self.donors.values()
            whole.storage.pieced = whole.storage.space == "arena" and not is_rewritten
            writes.append((piece.value, whole.part(piece.starts, piece.value.shape)))
        reads = {value: self.buffer(value) for value in group.reads}
        return Job(group.anchor, group.shape, reads, writes, _layers(group))

    def launch(self, job: Job) -> Iterator[Call]:
        if dims.upper(dims.product(job.shape)) > 0:
            yield from self.scheduler.launch(job)

    def foreign_buffers(self, value: Value) -> tuple[list[Buffer], list[Buffer]]:
        """The inputs and outputs of code that is not ours."""
        return [*map(self.dense_buffer, value.args)], self.result_slots(value)

    def exchange(self, value: Value) -> Exchange:
        (inputs, outputs), ticket = self.foreign_buffers(value), Buffer.dense(exchange.TICKET)
        builder = partial(Builder, Job(value, (), {}, [], (value.origin or value.op.name,)), self.scheduler.target)
        start, finish = (plan(builder(), inputs, outputs, ticket) for plan in (exchange.start, exchange.finish))
        return Exchange(*map(self.scheduler.call, (start, exchange.advance(builder(), ticket), finish)))

    def custom_call(self, value: Value) -> Step:
        inputs, outputs = self.foreign_buffers(value)
        job = Job(value, (), {}, [], (value.origin or value.attrs["routine"].name,))
        return self.scheduler.call(plan_custom(Builder(job, self.scheduler.target), inputs, outputs))

    def control(self, value: Value) -> Step:
        schedule, attrs = self.scheduler.schedule, value.attrs
        results = self.result_slots(value)
        carried = 0 if value.op is ops.cond else attrs.get("carried", len(results))
        operands = [*map(self.dense_buffer if _calls_foreign_code(value) else self.buffer, value.args[carried:])]
        if value.op is ops.cond:
            if_true, if_false = (schedule(attrs[name], operands[1:], results) for name in ("if_true", "if_false"))
            return Branch(operands[0], (if_true, if_false))
        if value.op is ops.while_loop:
            return While(results[0], (schedule(attrs["body"], results + operands, results),))
        turn = counter("turn", attrs["length"])
        operands[: attrs["sliced"]] = [buffer.at(turn.dim) for buffer in operands[: attrs["sliced"]]]
        results[carried:] = [buffer.at(turn.dim) for buffer in results[carried:]]
        return Repeat(turn, attrs["length"], (schedule(attrs["body"], results[:carried] + operands, results),))


def _calls_foreign_code(value: Value) -> bool:
    inner = (x for body in subgraphs(value) for x in body.values)
    return value.op is custom or isinstance(value.op, Collective) or any(map(_calls_foreign_code, inner))


def _slot(value: Value) -> tuple[Value, int]:
    return (value.args[0], value.attrs["index"]) if value.op is ops.result else (value, 0)


def _layers(group: Group) -> tuple[str, ...]:
    """The user's layers whose work a group does, in their order. Views do no work, unless there is nothing else."""
    working = [value for value in group.computed if not isinstance(value.op, View)]
    values = working or group.computed or [piece.whole for piece in group.pieces]
    return tuple(
        dict.fromkeys(value.origin for value in sorted(values, key=lambda value: value.serial) if value.origin)
    )
