"""The kernels that start, advance and finish an exchange among ranks. One thread runs them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from mindcc.codegen import c_syntax
from mindcc.codegen.buffers import Buffer
from mindcc.codegen.kernels.builder import Builder, Kernel
from mindcc.ir import dtypes
from mindcc.ir.ops import collectives
from mindcc.ir.value import Type

TICKET = Type(dtypes.int64, (40,))  # MC_TICKET_BYTES


@dataclass(frozen=True)
class Start:
    ranks: Sequence[int]
    fields: Mapping[str, object]  # of an mc_exchange
    source: str
    destination: str
    ticket: str
    turn: str
    next_turn: str


def start(builder: Builder, inputs: Sequence[Buffer], outputs: Sequence[Buffer], ticket: Buffer) -> Kernel:
    """The first of `inputs` and of `outputs` is the turn."""
    scope, op, attrs = builder.scope, builder.anchor.op, builder.anchor.attrs
    assert isinstance(op, collectives.Collective)
    share = inputs[1] if inputs[1:] and op is not collectives.reduce_scatter else outputs[1]
    is_combined = op in (collectives.all_reduce, collectives.reduce_scatter)
    fields = {
        "kind": f"MC_{op.name.upper()}",
        "element": f"MC_OF_{share.dtype.name.upper() if is_combined else 'BYTES'}",
        "combiner": f"MC_BY_{attrs.get('combiner', 'add').upper()}",
        "root": attrs.get("root", 0),
        "members": len(attrs["ranks"]),
        "ranks": "ranks",
        "count": scope.dim(share.type.size),
        "element_bytes": share.dtype.itemsize,
        "description": c_syntax.string(collectives.describe(op, **{"dtype": share.dtype, **attrs})),
    }
    plan = Start(
        attrs["ranks"],
        fields,
        source=scope.pointer(inputs[1]) if inputs[1:] else "NULL",
        destination=scope.pointer(outputs[1], write=True) if outputs[1:] else "NULL",
        ticket=scope.pointer(ticket, write=True),
        turn=scope.pointer(inputs[0]),
        next_turn=scope.pointer(outputs[0], write=True),
    )
    return builder.finish(op.name, "exchange", plan, tasks=1, flops=0)


def advance(builder: Builder, ticket: Buffer) -> Kernel:
    call = f"(void){builder.scope.pointer(ticket)}, ADVANCE_EXCHANGES()"
    return builder.finish("advance", "custom", call, tasks=1, flops=0)


def finish(builder: Builder, inputs: Sequence[Buffer], outputs: Sequence[Buffer], ticket: Buffer) -> Kernel:
    """It takes the tensors as well, so that their memory stays theirs until now."""
    scope = builder.scope
    held = [*map(scope.pointer, inputs[1:]), *(scope.pointer(buffer, write=True) for buffer in outputs[1:])]
    call = ", ".join([*(f"(void){name}" for name in held), f"FINISH_EXCHANGE({scope.pointer(ticket, write=True)})"])
    return builder.finish("finish", "custom", call, tasks=1, flops=0)
