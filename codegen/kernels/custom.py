"""A kernel that only calls the user's function, on one thread."""

from collections.abc import Sequence

import numpy as np

from mindcc.codegen import c_syntax
from mindcc.codegen.buffers import Buffer
from mindcc.codegen.kernels.builder import Builder, Kernel
from mindcc.ir.custom import Routine


def plan(builder: Builder, inputs: Sequence[Buffer], outputs: Sequence[Buffer]) -> Kernel:
    scope, attrs = builder.scope, builder.anchor.attrs
    routine: Routine = attrs["routine"]
    _, numbers = routine.infer([x.type for x in inputs], attrs["settings"])
    arguments = [*map(scope.pointer, inputs), *(scope.pointer(buffer, write=True) for buffer in outputs)]
    for number, type in zip(numbers, routine.parameter_types[len(arguments) :], strict=True):
        is_literal = isinstance(number, float | int)
        arguments.append(f"({type}){c_syntax.literal(np.array(number)) if is_literal else scope.term(number)}")  # type: ignore[arg-type]
    call = f"{c_syntax.custom_macro(routine)}({', '.join(arguments)})"
    return builder.finish("custom", "custom", call, tasks=1, flops=0)
