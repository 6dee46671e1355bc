"""mindcc quantize"""

from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from mindcc._cli.job import Job
from mindcc._cli.samples import read_samples
from mindcc._cli.text import format_bytes, print_table, printable
from mindcc.frontend.mindir.writer import files, write
from mindcc.ir import dtypes
from mindcc.ir.errors import ArgumentError
from mindcc.quantizer.harm import Choice, choose, harm_limit
from mindcc.quantizer.layers import Integers, NarrowWeights, Scheme


def execute(job: Job, args: Namespace) -> None:
    if not (args.calibration or args.weights):
        raise ArgumentError("Give --calibration DATA.npz to compute in int8, or --weights to narrow only the weights.")
    path = args.output or args.model.with_name(f"{args.model.stem}_{args.weights or 'int8'}.mindir")
    if path.suffix.lower() != ".mindir":
        raise ArgumentError(f"A quantised model is MindIR, so {str(path)!r} should end in .mindir.")
    _check_output(job, path)
    inputs, graph = job.source.model.inputs, job.graph()
    samples = read_samples(args.calibration, inputs, graph) if args.calibration else []
    scheme = NarrowWeights(graph, args.weights) if args.weights else Integers(graph)
    choice = choose(scheme, samples, args.keep)
    rows, remarks = list(_rows(scheme, choice)), list(_remarks(scheme, choice, len(samples)))
    result = replace(scheme.result(choice.rounded), names=graph.names)
    path = write(result, path, labels=[given.labels for given in inputs])
    print_table(("layer", "weights", "error of weights", "error of result"), rows, numbers_from=2)
    for remark in remarks:
        print(printable(remark))
    print(f"Wrote {printable(path)}, of {format_bytes(path.stat().st_size)}.")


def _check_output(job: Job, path: Path) -> None:
    """A large model is written under other names than `path`."""
    job.check_output(path)
    if sum(file.stat().st_size for file in job.model_files()) > files.MAX_INLINE_BYTES:
        name = path.stem.removesuffix("_graph")
        for place in (path.with_name(f"{name}_graph{path.suffix}"), *path.with_name(f"{name}_variables").glob("*")):
            job.check_output(place)


def _rows(scheme: Scheme, choice: Choice) -> Iterator[tuple[str, ...]]:
    """One for each layer and, given samples, for each output."""
    errors = choice.trials.layer_errors(choice.rounded) if choice.trials else {}
    for layer in scheme.layers:
        weights = "float32" if layer in choice.kept else f"{choice.weight_errors[layer]:.2%}"
        yield layer.name, str(list(layer.weights.shape)), weights, f"{errors[layer]:.2%}" if errors else ""
    for at, found in enumerate(choice.trials.outputs(choice.rounded) if choice.trials else ()):
        is_counted = found.changed or scheme.graph.outputs[at].dtype not in dtypes.FLOATS
        count = f"{found.changed} of {found.compared} changed: " if is_counted else ""
        yield f"output {at}", "", "", f"{count}{found.error():.2%}"


def _remarks(scheme: Scheme, choice: Choice, samples: int) -> Iterator[str]:
    for site, reason in choice.kept.items():
        yield f"{'The layer' if site.is_layer else 'The tensor'} {site.name!r} stays float32: {reason}."
    if not choice.rounded:
        yield "So nothing is quantised."
    if not choice.trials:
        return
    if len(choice.trials.calls) < samples:
        yield f"The outputs were compared on {len(choice.trials.calls)} of the {samples} calls."
    if any(found.error(excused=1) > 2 * harm_limit(scheme) for found in choice.trials.outputs(choice.rounded)):
        yield "The outputs' error is large, and comes from many layers. Check that it will do, or --keep some."
