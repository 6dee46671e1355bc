"""What differs between the kinds of device, from the graph passes to the files of a project."""

from collections.abc import Iterator, Sequence

from mindcc.codegen.cuda import lowering as cuda_lowering
from mindcc.codegen.cuda import schedule as cuda_schedule
from mindcc.codegen.passes import (
    as_images,
    attention,
    frugal,
    generic,
    integers,
    layout,
    loops,
    narrow_weights,
    quantized,
    select,
    simplify,
    tied,
    updates,
)
from mindcc.codegen.program import Options
from mindcc.codegen.schedule.barriers import with_barriers
from mindcc.codegen.schedule.driver import Driver
from mindcc.codegen.schedule.scheduler import Scheduler
from mindcc.codegen.schedule.steps import Step
from mindcc.codegen.statuses import GPU_STATUSES, STATUSES
from mindcc.codegen.targets import Target
from mindcc.ir.dims import Symbol
from mindcc.ir.graph import Graph
from mindcc.ir.ops.markers import drop_marker
from mindcc.ir.rewrite import rewrite


class Backend:
    """C for a CPU. Another back end changes what it must."""

    scheduler = Scheduler
    templates = "project"  # the folder with the model's interface, its kernels' header and CMakeLists.txt
    kernel_suffix = "c"
    statuses = STATUSES
    has_sticky_status = False  # a run starts from the status that the one before it left

    def passes(self, graph: Graph, target: Target) -> Iterator[tuple[str, Graph]]:
        """Equal graphs by name; the last has only what kernels compute. Each needs the last one's use counts."""
        yield "quantized", (graph := quantized.lower(graph, narrow_weights.rules(target), integers.rules(target)))
        graph = rewrite(graph, (drop_marker, updates.scatter_once, *generic.FIRST, *layout.RULES))
        yield "layout", (graph := loops.merge_scans(graph))
        yield "simplify", (graph := rewrite(graph, (*generic.FIRST, *simplify.RULES, *layout.RULES)))
        yield "attention", (graph := rewrite(graph, attention.cpu_rules(target)))
        claims = (*(frugal.rules() if target.saves_memory else ()), *as_images.rules(target), *select.rules(target))
        yield "select", tied.share_tables(rewrite(graph, (*generic.FIRST, *claims, *generic.LAST, *layout.RULES)))

    def driver(
        self, steps: Sequence[Step], sizes: Sequence[Symbol], options: Options, target: Target, lesser: Sequence[Driver]
    ) -> Driver:
        return Driver(with_barriers(steps, options.max_threads), sizes, options, target, lesser)


class Cuda(Backend):
    scheduler = cuda_schedule.Scheduler
    templates = "cuda"
    kernel_suffix = "cu"
    statuses = STATUSES | GPU_STATUSES
    has_sticky_status = True

    def passes(self, graph: Graph, target: Target) -> Iterator[tuple[str, Graph]]:
        yield "select", cuda_lowering.lower(graph, target)

    def driver(
        self, steps: Sequence[Step], sizes: Sequence[Symbol], options: Options, target: Target, lesser: Sequence[Driver]
    ) -> Driver:
        return cuda_schedule.Driver(steps, sizes, options, target, lesser)


BACKENDS = {"cpu": Backend(), "cuda": Cuda()}
