"""`export`: traces a cell or function, and writes the graph as MindIR or ONNX."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from mindcc._exchange import paths
from mindcc._exchange.open_sizes import trace_with_open_sizes
from mindcc._tensor import scope, settings, trees
from mindcc._tensor.exported_gradients import exporting
from mindcc._tensor.parameter import Parameter
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell import Cell
from mindcc._tracing.jit import Jitted, check_declared
from mindcc._tracing.specialisations import BECOMES_TENSOR
from mindcc._tracing.standalone import check_assertions, check_precision
from mindcc._tracing.tracing import Output, Traced, trace
from mindcc.frontend.formats import needing_onnx
from mindcc.frontend.mindir.obfuscation import write_obfuscated
from mindcc.frontend.mindir.writer import Nesting, write
from mindcc.ir.errors import ArgumentError, UnsupportedError
from mindcc.ir.graph import Graph
from mindcc.ir.ops.markers import strip_markers, unrecorded, with_gradient
from mindcc.ir.value import Value


def export(
    net: Callable[..., Any],
    *inputs: Any,
    file_name: str | os.PathLike[str],
    file_format: str = "MINDIR",
    obf_config: Mapping[str, Any] | None = None,
    **options: Any,
) -> None:
    """Writes what `net(*inputs)` computes, and the present values of its parameters, to `file_name` plus ".mindir".

    Only the shapes and types of the tensors among `inputs` matter; other arguments are built in. A size stays open if
    it is None in `Tensor(shape=..., dtype=...)`, here or in `net.set_inputs`. Nothing runs, and no parameter changes.

    "ONNX" writes `file_name` plus ".onnx". With `obf_config={"obf_random_seed": N}`, a MindIR file shows none of the
    model's names, and `nn.GraphCell` needs that seed for it. This is no encryption.
    """
    if file_format == "AIR":
        raise UnsupportedError('mindcc does not export to AIR. Use file_format="MINDIR" or "ONNX".')
    if file_format not in ("MINDIR", "ONNX"):
        raise ArgumentError(f'file_format must be "MINDIR" or "ONNX", not {file_format!r}.')
    paths.refuse_options("export", options | ({"obf_config": obf_config} if file_format == "ONNX" else {}))
    path, seed = paths.to_write(file_name, f".{file_format.lower()}"), _seed_in(obf_config)
    if not callable(net) or isinstance(net, type):
        raise ArgumentError(f"export takes a cell or a function, not {net!r:.80}.")
    if scope.current():
        raise UnsupportedError("export cannot be called under jit or grad. Call it from ordinary code.")
    check_precision(net)
    if isinstance(net, Cell):
        net.parameters_and_names()  # which settles clashes of their names
    with exporting() as hooked:
        traced = _trace(net, trees.map_leaves(_placeholder, _with_declared(net, inputs)))
        check_assertions(traced)
        _check_written_inputs(traced)
        if hooked or any(tensor._gradient_hooks for tensor in traced.state):
            traced = replace(traced, outputs=with_gradient(traced.outputs, traced.outputs, unrecorded))
        numbers: list[Value] = []
        nesting = _nesting(traced.result, len(traced.outputs), numbers)
        graph = traced.graph(traced.read_only if file_format == "ONNX" else (), numbers)
    if file_format == "ONNX":
        returned = [graph.outputs[at] for at in trees.leaves(nesting) if at is not None]
        return _write_onnx(replace(graph, outputs=tuple(returned)), path)
    frozen = {before for x, (before, _) in traced.state.items() if not (isinstance(x, Parameter) and x.requires_grad)}
    if seed is not None:
        return write_obfuscated(graph, path, nesting, frozen, seed)
    write(graph, path, nesting, frozen=frozen)
    return None


def _seed_in(config: Mapping[str, Any] | None) -> int | None:
    """All weights are scrambled, which meets any `obf_ratio`."""
    if config is None:
        return None
    known: dict[str, Any] = {
        "obf_random_seed": settings.whole,
        "obf_ratio": lambda *_: None,
        "type": settings.among("dynamic"),
    }
    settings.entries("obf_config", config, known)
    return settings.whole("obf_random_seed", config.get("obf_random_seed"))


def _write_onnx(graph: Graph, path: Path) -> None:
    if graph.state:
        raise UnsupportedError(
            f"The model writes {graph.state[0].before.attrs['name']!r}, and an ONNX file has no state. "
            "Call set_train(False) first, or export it as MindIR."
        )
    with needing_onnx(f"Writing {str(path)!r}"):
        from mindcc.frontend.onnx import writer
    writer.write(strip_markers(graph), path)


def _check_written_inputs(traced: Traced) -> None:
    for at, content in traced.written_inputs.items():
        if content not in traced.outputs:
            raise UnsupportedError(
                f"The model changes its input {traced.inputs[at].attrs['name']!r} in place, which a file cannot do for "
                "its caller. Return that tensor too, make it a Parameter, or write to a `.copy()`."
            )


def _with_declared(net: object, inputs: tuple[Any, ...]) -> tuple[Any, ...]:
    declared = net.get_inputs() if isinstance(net, Cell) else net._declared if isinstance(net, Jitted) else None
    if declared is None or not inputs:
        return tuple(declared or inputs)
    check_declared(declared, [x if not isinstance(x, Tensor) or not x._declared else None for x in inputs])
    pairs = zip(declared, inputs, strict=True)
    return tuple(wanted if isinstance(wanted, Tensor) and wanted.shape != (-2,) else given for wanted, given in pairs)


def _placeholder(leaf: Any) -> Any:
    """Each is an input of its own, even if one tensor serves as the example for several."""
    leaf = Tensor(leaf) if isinstance(leaf, BECOMES_TENSOR) else leaf
    if not isinstance(leaf, Tensor) or vars(leaf).get("const_arg"):
        return leaf
    if leaf.shape == (-2,):
        raise UnsupportedError("An input to export needs a rank. Give it a shape, with None for each open size.")
    return Tensor(shape=leaf.shape, dtype=leaf.dtype)


def _trace(net: Callable[..., Any], arguments: Sequence[Any]) -> Traced:
    tensors = [leaf for leaf in trees.leaves(arguments) if isinstance(leaf, Tensor) and leaf._declared]
    return trace_with_open_sizes(partial(trace, net, arguments, None), [tensor.shape for tensor in tensors])


def _nesting(result: Any, first_number: int, numbers: list[Value]) -> Nesting:
    """Numbers that the function returns are appended to `numbers`, as further outputs."""
    if isinstance(result, tuple | list):
        return tuple(_nesting(part, first_number, numbers) for part in result)
    if isinstance(result, int | float | np.number | np.bool_ | np.ndarray):
        numbers.append(Tensor(result)._value)
        return first_number + len(numbers) - 1
    if not isinstance(result, Output | None):
        raise UnsupportedError(f"A MindIR model cannot return a {type(result).__name__}. Return tensors, or tuples.")
    return None if result is None else result.index
