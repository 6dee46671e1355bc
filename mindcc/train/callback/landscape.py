"""The loss over the plane in which a training run moved most."""

from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate, islice
from pathlib import Path
from typing import Any

import numpy as np

from mindcc._checkpoint.files import PathLike, as_path
from mindcc._tensor import settings as check
from mindcc._tensor.parameter import Parameter
from mindcc._tracing.cell import Cell
from mindcc.execution.files import explained, replacing
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import ArgumentError
from mindcc.nn.metrics import Loss

_FOLDER, _PATTERN = "landscape", f"epoch{'[0-9]' * 6}.npz"
_MARGIN = 0.25  # around the path, as a share of its extent
_SIDE = 480  # of the plot, in pixels
_SHADES = ((0.0, 0.5, 1.0), (35, 40, 250), (25, 150, 230), (90, 140, 70))  # places, then red, green and blue


def landscape_settings(given: Mapping[str, Any] | None, size: int = 40, samples: int = 2048) -> tuple[int, int]:
    """The number of points along each side of the grid, and of the samples over which the loss is taken."""
    rest = dict(given or {})
    size, samples = rest.pop("landscape_size", size), rest.pop("num_samples", samples)
    check.choice("unit", rest.pop("unit", "epoch"), ["epoch"])
    check.refuse_options("collect_landscape", rest)
    return check.whole("landscape_size", size, 3), check.whole("num_samples", samples)


def save_waypoint(folder: Path, epoch: int, network: Cell, settings: tuple[int, int]) -> None:
    with replacing(folder / _FOLDER / f"epoch{epoch:06}.npz") as path:
        np.savez(path, weights=_joined(network.trainable_params()), settings=settings)


def remove_waypoints(folder: Path, first_epoch: int = 0) -> None:
    with explained(f"clean {str(folder)!r}"):
        for path in (folder / _FOLDER).glob(_PATTERN):
            if path.stem >= f"epoch{first_epoch:06}":
                path.unlink()


class SummaryLandscape:
    """Plots the run that a `SummaryCollector` with "collect_landscape" has saved in `summary_dir`.

    It finds the plane through the last weights in which they moved most, evaluates the model's `Loss` metric on a grid
    in it, and writes landscape.svg, with the run's path, and the numbers as landscape.npz. In the collector's dict,
    `landscape_size` (40) is the number of points along a side, and `num_samples` (2048) how much of the dataset each
    takes. MindSpore's `intervals`, `create_landscape` and `unit="step"` are refused.
    """

    def __init__(self, summary_dir: PathLike) -> None:
        self._folder = as_path(summary_dir)

    def clean_ckpt(self) -> None:
        """Deletes the weights that were saved for the plot."""
        remove_waypoints(self._folder)

    def gen_landscapes_with_multi_process(
        self,
        callback_fn: Callable[[], Sequence[Any]],
        collect_landscape: Mapping[str, Any] | None = None,
        device_ids: Sequence[int] | None = None,
        output: PathLike | None = None,
    ) -> None:
        """Writes landscape.svg and landscape.npz. `callback_fn` gives a model, its network, a dataset and metrics.

        The model's first metric that is a `Loss` is plotted. It takes one process, with compiled code's threads.
        """
        check.choice("device_ids", repr(list(device_ids or [0])), ["[0]"])
        waypoints, saved = self._waypoints()
        size, samples = landscape_settings(collect_landscape, *saved)
        model, network, dataset, *_ = callback_fn()
        weights = network.trainable_params()
        if (own := _joined(weights)).size != waypoints.shape[1]:
            raise ArgumentError(f"The network has {own.size} weights, but the run had {waypoints.shape[1]}.")
        directions = np.linalg.svd(waypoints[:-1] - waypoints[-1], full_matrices=False).Vh[:2]
        if len(directions) < 2:
            raise ArgumentError("A landscape needs a network with at least two weights.")
        path = (waypoints - waypoints[-1]) @ directions.T
        margins = _MARGIN * np.maximum(np.ptp(path, axis=0), np.ptp(path) / 10 or 1)
        x, y = np.linspace(path.min(0) - margins, path.max(0) + margins, size, axis=1)
        loss_at = _loss_function(model, weights, dataset, samples)
        try:
            losses = np.array([[loss_at(waypoints[-1] + np.array([u, v]) @ directions) for u in x] for v in y])
        finally:
            _assign(weights, own)
        folder = self._folder if output is None else as_path(output)
        with replacing(folder / "landscape.npz") as file:
            np.savez(file, x=x, y=y, loss=losses, path=path, origin=waypoints[-1], directions=directions)
        with replacing(folder / "landscape.svg") as file:
            file.write_text(_plot(losses, (path - [x[0], y[0]]) / [x[1] - x[0], y[1] - y[0]]))

    def _waypoints(self) -> tuple[Array, list[int]]:
        files = sorted((self._folder / _FOLDER).glob(_PATTERN))
        if len(files) < 3:
            raise ArgumentError(
                f"{str(self._folder)!r} holds no run of two epochs or more. Train with collect_landscape."
            )
        with explained(f"read {str(self._folder)!r}"):
            saved = [dict(np.load(file)) for file in files]
        return np.array([entry["weights"] for entry in saved], np.float64), saved[-1]["settings"].tolist()


def _joined(weights: Sequence[Parameter]) -> Array:
    return np.concatenate(
        [weight._array().ravel().astype(np.promote_types(weight._typed.dtype, "f4")) for weight in weights]
    )


def _assign(weights: Sequence[Parameter], elements: Array) -> None:
    for weight, part in zip(weights, np.split(elements, list(accumulate(x.size for x in weights))), strict=False):
        weight.set_data(part.reshape(weight.shape))


def _loss_function(model: Any, weights: Sequence[Parameter], dataset: Any, samples: int) -> Callable[[Array], float]:
    name = next((name for name, metric in (model._mc_metrics or {}).items() if isinstance(metric, Loss)), None)
    if name is None:
        raise ArgumentError('A landscape needs a model that evaluates its loss. Give it metrics={"loss"}.')
    rows = iter(dataset)
    batches = list(islice(rows, 1))
    batches += islice(rows, (samples - 1) // len(batches[0][0]) if batches else 0)

    def loss_at(elements: Array) -> float:
        _assign(weights, elements)
        return float(model.eval(batches)[name])

    return loss_at


def _plot(losses: Array, path: Array) -> str:
    """Dark is low. The shades go by rank, so that a few huge losses do not flatten the rest."""
    count, cell = len(losses), _SIDE / len(losses)
    ranks = np.searchsorted(np.sort(losses, axis=None), losses) / (losses.size - 1)
    shades = np.stack([np.interp(ranks, _SHADES[0], channel) for channel in _SHADES[1:]], -1).astype(np.uint8)
    cells = [
        f'<rect x="{column * cell:.1f}" y="{(count - 1 - row) * cell:.1f}" width="{cell + 0.5:.1f}" '
        f'height="{cell + 0.5:.1f}" fill="#{bytes(shades[row, column]).hex()}"><title>{loss:.4g}</title></rect>'
        for (row, column), loss in np.ndenumerate(losses)
    ]
    points = [(f"{(u + 0.5) * cell:.1f}", f"{_SIDE - (v + 0.5) * cell:.1f}") for u, v in path]
    caption = f"Loss from {np.nanmin(losses):.4g} (dark) to {np.nanmax(losses):.4g}. The run ends at the large dot."
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_SIDE} {_SIDE + 24}" font-family="sans-serif">',
        *cells,
        f'<polyline points="{" ".join(map(",".join, points))}" fill="none" stroke="white" stroke-width="2"/>',
        *(f'<circle cx="{u}" cy="{v}" r="{6 if (u, v) == points[-1] else 3}" fill="white"/>' for u, v in points),
        f'<text y="{_SIDE + 17}" font-size="13" fill="gray">{caption}</text>',
        "</svg>\n",
    ]
    return "\n".join(lines)
