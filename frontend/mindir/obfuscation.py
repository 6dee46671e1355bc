"""A graph without its names, whose weights are scrambled with a seed. It keeps the curious out, and is no encryption.

Each weight is called `obfuscated_CHECK_NUMBER`, where CHECK tells the seed from others. Its bytes are combined by
exclusive or with SHAKE-256 of "SEED NAME".
"""

import hashlib
import re
from collections.abc import Collection, Iterable
from pathlib import Path

import numpy as np

from mindcc.frontend.mindir.writer import Nesting, write
from mindcc.frontend.mindir.writer.nodes import shows_layers
from mindcc.ir import ops
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import ArgumentError
from mindcc.ir.graph import Graph, State
from mindcc.ir.substitution import inline
from mindcc.ir.value import Value

_NAME = re.compile(r"obfuscated_([0-9a-f]{8})_\d+")


def write_obfuscated(graph: Graph, path: Path, nesting: Nesting, frozen: Collection[Value], seed: int) -> None:
    if not graph.state:
        raise ArgumentError("The model has no parameter, and so nothing that a seed could hide. Export it plainly.")
    inputs = [ops.parameter(x.type, f"input{at}") for at, x in enumerate(graph.inputs)]
    before = [ops.parameter(x.before.type, f"obfuscated_{_check(seed)}_{at}") for at, x in enumerate(graph.state)]
    whole = Graph(graph.parameters, graph.results, sizes=graph.sizes)
    results = inline(whole, [*inputs, *before])
    rows = zip(before, results[len(graph.outputs) :], graph.state, strict=True)
    state = [State(x, after, _scrambled(old.initial, x.attrs["name"], seed)) for x, after, old in rows]
    still = {new for new, old in zip(before, graph.state, strict=True) if old.before in frozen}
    token = shows_layers.set(False)
    try:
        write(Graph.of(inputs, results[: len(graph.outputs)], state), path, nesting, frozen=still)
    finally:
        shows_layers.reset(token)


def is_obfuscated(weights: Iterable[str]) -> bool:
    return any(map(_NAME.fullmatch, weights))


def restored(name: str, weight: Array, seed: int | None) -> Array:
    if not (found := _NAME.fullmatch(name)):
        return weight
    if seed is None or found[1] != _check(seed):
        raise ArgumentError("The model is obfuscated, and needs the obf_random_seed with which that was done.")
    return _scrambled(weight, name, seed)


def _check(seed: int) -> str:
    return hashlib.sha256(str(seed).encode()).hexdigest()[:8]


def _scrambled(weight: Array, name: str, seed: int) -> Array:
    """Its own inverse. A bool stays 0 or 1."""
    mask = np.frombuffer(hashlib.shake_256(f"{seed} {name}".encode()).digest(weight.nbytes), np.uint8)
    mixed = np.frombuffer(weight.tobytes(), np.uint8) ^ (mask & 1 if weight.dtype == bool else mask)
    return mixed.view(weight.dtype).reshape(weight.shape)
