"""mindcc inspect"""

import shlex
from argparse import Namespace

from mindcc._cli import drawings
from mindcc._cli.job import Job
from mindcc._cli.text import format_bytes, print_table, printable
from mindcc._pairs import suggested
from mindcc.codegen.generate import generate
from mindcc.codegen.program import Options, Program
from mindcc.codegen.project.interface import Interface, describe
from mindcc.codegen.project.staging import plan_device_memory
from mindcc.execution.files import replacing
from mindcc.frontend.model_file import ModelFile


def execute(job: Job, args: Namespace) -> None:
    model = job.source.model
    request = job.source.request
    if job.source.sizing.is_open and not (request.shapes or request.sizes or args.dot or args.svg):
        _print_file(job, model)
        print_table(["inputs", ""], [(x.name, x.declared) for x in model.inputs], numbers_from=2)
        if model.outputs:
            print()
            print_table(["outputs", ""], [(x.name, x.type) for x in model.outputs], numbers_from=2)
        print("\nFLOPs and memory depend on the open sizes. Give them with --size or --shape.")
        _suggest_state(job, model)
        return
    graph = job.source.graph()
    options = job.options(graph)
    program = generate(graph, options)
    _print_file(job, model)
    _print_program(describe(graph, program, options), program, options)
    _suggest_state(job, model)
    for path, draw in ((args.dot, drawings.fused_graph), (args.svg, drawings.memory_plan)):
        if path:
            with replacing(path) as file:
                file.write_text(draw(program), encoding="utf-8")


def _print_file(job: Job, model: ModelFile) -> None:
    print(printable(f"{job.source.path.name}: {model.description}"), end="\n\n")
    print_table(["operators", "count"], model.operators.most_common(), numbers_from=1)
    print()


def _suggest_state(job: Job, model: ModelFile) -> None:
    if not job.source.request.state and (pairs := suggested([x.name for x in model.inputs], model.output_names)):
        flags = " ".join(f"--state {shlex.quote(f'{before}={after}')}" for before, after in pairs.items())
        print("\n" + printable(f"It seems to return state and take it back. To keep that in the model: {flags}"))


def _print_program(api: Interface, program: Program, options: Options) -> None:
    signature = api.signature
    sections = {
        "inputs": [(tensor.name, str(tensor)) for tensor in signature.inputs],
        "outputs": [(tensor.name, str(tensor)) for tensor in signature.outputs],
        "sizes": [(size.name, f"{size.low}..{size.high}") for size in api.ranged + api.measured],
    }
    for heading, rows in sections.items():
        if rows:
            print_table([heading, ""], rows, numbers_from=2)
            print()
    facts = [
        ("kernels", f"{len(program.steps)} calls of {len(program.functions)}"),
        ("FLOPs", f"{sum(step.flops for step in program.steps):,}"),
        ("weights", format_bytes(program.weight_bytes)),
        ("state", format_bytes(program.state_bytes)),
        ("arena", format_bytes(program.arena_bytes)),
        ("memory", f"{format_bytes(signature.memory_bytes)} ({options.name.upper()}_MEMORY_BYTES)"),
    ]
    heading = f"up to {options.max_threads} threads"
    if options.target.has_own_memory:
        device_bytes, heading = plan_device_memory(api, program).total, ""
        facts.append(("on the GPU", f"{format_bytes(device_bytes)} ({options.name.upper()}_DEVICE_BYTES)"))
    print_table([f"for {options.target.name}", heading], facts, numbers_from=2)
