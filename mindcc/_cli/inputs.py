"""The inputs of a command: from files, or seeded random values."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from mindcc._cli import array_files
from mindcc.execution import arguments
from mindcc.execution.samples import made_up_inputs
from mindcc.ir import dims

if TYPE_CHECKING:
    from mindcc._cli.job import Job
    from mindcc.ir.dtypes import Array
    from mindcc.ir.graph import Graph


def graph_and_inputs(job: Job, paths: Sequence[Path]) -> tuple[Graph, list[list[Array]]]:
    """The sets of inputs are those in `paths`, or else random ones at each end of the ranged sizes, largest last."""
    if not paths:
        graph = job.graph()
        is_ranged = any(dims.symbols(size) for value in graph.inputs for size in value.shape)
        return graph, [made_up_inputs(graph, end) for end in ((0, 1) if is_ranged else (1,))]
    inputs = job.source.model.inputs
    contents = [array_files.read(path) for path in paths]
    arrays = arguments.convert_all(inputs, array_files.in_order(contents, lambda: job.source.outline.inputs))
    shapes = job.source.sizing.for_call([array.shape for array in arrays])
    return job.source.last_graph(shapes, job.source.request.first_max_length), [arrays]
