"""mindcc quantize"""

from argparse import Namespace

from mindcc._cli.job import Job
from mindcc._cli.text import format_bytes, format_layers, print_table, printable
from mindcc.frontend.mindir.writer import write
from mindcc.frontend.quantizer import layers
from mindcc.frontend.quantizer.calibration import read_samples
from mindcc.frontend.quantizer.report import report
from mindcc.ir.errors import ArgumentError


def execute(job: Job, args: Namespace) -> None:
    if not (args.calibration or args.weights):
        raise ArgumentError("Give --calibration DATA.npz to compute in int8, or --weights to narrow only the weights.")
    path = job.check_output(args.output or args.model.with_name(f"{args.model.stem}_{args.weights or 'int8'}.mindir"))
    if path.suffix != ".mindir":
        raise ArgumentError(f"A quantised model is MindIR, so {str(path)!r} should end in .mindir.")
    inputs, graph = job.source.model.inputs, job.graph()
    samples = read_samples(args.calibration, inputs, graph) if args.calibration else []
    quantized = layers.to_narrow_weights(graph, args.weights) if args.weights else layers.to_integers(graph, samples)
    rows = [
        (format_layers([row.name]), row.shape, _percent(row.weight_error), _percent(row.result_error))
        for row in report(quantized, samples)
    ]
    path = write(quantized.result, path)
    print_table(("layer", "weights", "error of weights", "error of result"), rows, numbers_from=2)
    print(f"Wrote {printable(path)}, of {format_bytes(path.stat().st_size)}.")


def _percent(part: float | None) -> str:
    return "" if part is None else f"{part:.2%}"
