"""Decides what stays float32: what the user names, what cannot be rounded, and what does harm on the samples."""

import heapq
import math
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from mindcc.ir.errors import ArgumentError
from mindcc.ir.evaluate import evaluate
from mindcc.ir.graph import Graph
from mindcc.quantizer.calibration import Sample
from mindcc.quantizer.deviation import Deviation
from mindcc.quantizer.layers import Scheme, Site
from mindcc.quantizer.trials import Trials

_HARM, _COARSE_HARM = 0.05, 0.2  # in the outputs. Twice as much is unusual in a site's own result
_FEW, _LEFT = 6, 1 / 3  # so many sites are to blame for the error if no more than this part is left without them


@dataclass(frozen=True)
class Choice:
    """`kept` has the reason why each site stays float32, but for tensors that do so with their layer.

    Without samples, there are no `trials`.
    """

    rounded: list[Site]
    kept: dict[Site, str]
    weight_errors: dict[Site, float]
    trials: Trials | None


def harm_limit(scheme: Scheme) -> float:
    return _COARSE_HARM if scheme.is_coarse else _HARM


def choose(scheme: Scheme, samples: Sequence[Sample], patterns: Sequence[str]) -> Choice:
    kept = dict.fromkeys(_named(scheme.sites(), patterns), "--keep names it")
    limit, weight_errors = harm_limit(scheme), {}
    for layer in (layer for layer in scheme.layers if layer not in kept):
        if not np.isfinite(layer.weights).all():
            kept[layer] = "its weights hold NaN or infinity"
        elif np.isinf(error := _weight_error(scheme, layer)):
            kept[layer] = f"a weight of {np.abs(layer.weights).max():.3g} is too large"
        elif error > 2 * limit and not samples:
            kept[layer] = f"its weights would err by {error:.1%}"
        else:
            weight_errors[layer] = error
    trials = None
    if samples:
        kept |= dict.fromkeys(scheme.calibrate(scheme.sites(kept), samples), "it meets NaN or infinity")
        trials = Trials(scheme, samples)
        kept |= _unfit(trials, scheme.sites(kept), scheme.graph, limit)
        kept |= _sensitive(trials, scheme, kept, limit)
        if scheme.refine(scheme.sites(kept), samples):
            trials = Trials(scheme, samples)
    telling = (site for site in scheme.sites() if site in kept and site in scheme.sites(kept.keys() - {site}))
    return Choice(scheme.sites(kept), {site: kept[site] for site in telling}, weight_errors, trials)


def _named(sites: Sequence[Site], patterns: Sequence[str]) -> list[Site]:
    """Only `*` is special, because names hold brackets."""
    found = []
    for pattern in patterns:
        expression = re.compile(".*".join(map(re.escape, pattern.split("*"))), re.DOTALL)
        if not (matches := [site for site in sites if expression.fullmatch(site.name)]):
            names = ", ".join(map(repr, dict.fromkeys(site.name for site in sites if site.is_layer)))
            raise ArgumentError(f"--keep {pattern!r} matches no layer that would be quantised. Those are: {names}.")
        found += matches
    return found


def _weight_error(scheme: Scheme, layer: Site) -> float:
    with np.errstate(all="ignore"):
        (found,) = evaluate(Graph.of([], [scheme.rounded_weights(layer.value)]), [])
    return Deviation.of(layer.weights, found).error()


def _unfit(trials: Trials, sites: Sequence[Site], graph: Graph, limit: float) -> dict[Site, str]:
    """Those whose numbers do not suit so few bits, as with a mask or an outlier, where the outputs suffer for it."""
    if _cost(trials.outputs(sites)) <= limit:
        return {}
    suspects = [site for site, error in trials.own_errors(_distinct(sites, graph)).items() if error > 2 * limit]
    return _costly(trials, suspects, limit)


def _sensitive(trials: Trials, scheme: Scheme, kept: Collection[Site], limit: float) -> dict[Site, str]:
    """A few whose usual error the model magnifies, if most of its error then goes.

    A model that magnifies the error of many has no such few. Leaving them all would be to not quantise it.
    """
    sites = scheme.sites(kept)
    if (total := _cost(trials.outputs(sites), excused=1)) <= 2 * limit:
        return {}
    suspects = _distinct(sites, scheme.graph)
    calls = trials.worst_calls(sites, trials.affordable(len(suspects), 1))
    costs, allowed = dict[Site, float](), _LEFT * _cost(trials.outputs(sites, calls))
    for site in suspects:
        costs[site] = _cost(trials.outputs([site], calls))
        if math.hypot(*sorted(costs.values())[:-_FEW]) > allowed:
            return {}
    costly = _costly(trials, heapq.nlargest(_FEW, costs, key=costs.__getitem__), limit)
    return costly if _cost(trials.outputs(scheme.sites([*kept, *costly])), excused=1) <= _LEFT * total else {}


def _costly(trials: Trials, suspects: Sequence[Site], limit: float) -> dict[Site, str]:
    """The costliest, until the others together are within the `limit`. Independent errors add up by their squares."""
    calls, found = range(trials.affordable(len(suspects), 4)), {}
    costs = {site: _cost(trials.outputs([site], calls)) for site in suspects}
    while math.hypot(*costs.values()) > limit:
        site = max(costs, key=costs.__getitem__)
        found[site] = f"alone, it makes an output err by {costs.pop(site):.1%}"
    return found


def _cost(outputs: Sequence[Deviation], excused: int = 0) -> float:
    """Among few choices, one that was nearly a tie may be `excused`."""
    return max((output.error(excused) for output in outputs), default=0)


def _distinct(sites: Sequence[Site], graph: Graph) -> list[Site]:
    """Without the tensors that one layer alone reads: its trial is theirs too."""
    readers = Counter(arg for value in graph.values for arg in value.args)
    operands = {site.value.args[0] for site in sites if site.is_layer}
    return [site for site in sites if site.is_layer or site.value not in operands or readers[site.value] > 1]
