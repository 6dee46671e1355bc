"""What differs between the kinds of device, from the graph passes to the files of a project."""

from collections.abc import Sequence

from mindcc.codegen import schedule
from mindcc.codegen.barriers import with_barriers
from mindcc.codegen.cuda import lowering as cuda_lowering
from mindcc.codegen.cuda import schedule as cuda_schedule
from mindcc.codegen.driver import Driver
from mindcc.codegen.passes import frugal, generic, layout, loops, quantized, select, simplify
from mindcc.codegen.passes.status import with_status
from mindcc.codegen.program import Options
from mindcc.codegen.project.statuses import GPU_STATUSES, STATUSES
from mindcc.codegen.steps import Step
from mindcc.codegen.targets import Target
from mindcc.ir.dims import Symbol
from mindcc.ir.graph import Graph
from mindcc.ir.ops.markers import drop_marker
from mindcc.ir.rewrite import Rule, rewrite


class Backend:
    """C for a CPU. The others change what they must."""

    scheduler = schedule.Scheduler
    templates = "project"  # the folder with the model's interface, kernel files and CMakeLists.txt
    kernel_suffix = "c"
    statuses = STATUSES

    def lower(self, graph: Graph, target: Target) -> Graph:
        """An equal graph of only the operators that kernels compute. Each stage needs the use counts after the last."""
        graph = quantized.lower(with_status(graph, is_sticky=False), target)
        graph = loops.merge_scans(rewrite(graph, (drop_marker, *generic.FIRST, *layout.RULES)))
        graph = rewrite(graph, (*generic.FIRST, *simplify.RULES, *layout.RULES))
        return rewrite(graph, (*generic.FIRST, *self.kernel_rules(target), *generic.LAST, *layout.RULES))

    def kernel_rules(self, target: Target) -> Sequence[Rule]:
        return select.rules(target)

    def driver(self, steps: Sequence[Step], sizes: Sequence[Symbol], options: Options, target: Target) -> Driver:
        return Driver(with_barriers(steps, options.max_threads), sizes, options, target)


class Microcontroller(Backend):
    def kernel_rules(self, target: Target) -> Sequence[Rule]:
        return (*frugal.rules(), *select.rules(target))


class Cuda(Backend):
    scheduler = cuda_schedule.Scheduler
    templates = "cuda"
    kernel_suffix = "cu"
    statuses = STATUSES | GPU_STATUSES

    def lower(self, graph: Graph, target: Target) -> Graph:
        return cuda_lowering.lower(with_status(graph, is_sticky=True), target)

    def driver(self, steps: Sequence[Step], sizes: Sequence[Symbol], options: Options, target: Target) -> Driver:
        return cuda_schedule.Driver(steps, sizes, options, target)


BACKENDS = {"cpu": Backend(), "microcontroller": Microcontroller(), "cuda": Cuda()}
