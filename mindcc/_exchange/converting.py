"""From one model's file to another."""

import os
from collections.abc import Mapping
from typing import Any

from mindcc._exchange.export import export
from mindcc._exchange.graph_cell import GraphCell, load
from mindcc._tensor import settings
from mindcc._tensor.tensor import Tensor
from mindcc.ir.errors import ArgumentError


def convert_model(mindir_file: str | os.PathLike[str], convert_file: str | os.PathLike[str], file_format: str) -> None:
    """Writes a MindIR file's model as "ONNX". Sizes that the file leaves open stay so."""
    graph = load(mindir_file)
    inputs = [Tensor(shape=given.shape, dtype=given.dtype) for given in graph._model.inputs]
    export(
        GraphCell(graph),
        *inputs,
        file_name=convert_file,
        file_format=settings.choice("file_format", file_format, ["ONNX"]),
    )


def obfuscate_model(obf_config: Mapping[str, Any]) -> None:
    """Writes the model of `original_model_path` to `save_model_path` without its names, and with scrambled weights.

    `obf_config` also holds `model_inputs`, as for `export`, and the `obf_random_seed` that `nn.GraphCell` will need.
    """
    own = ("original_model_path", "save_model_path", "model_inputs")
    if lacking := [key for key in own if key not in settings.instance("obf_config", obf_config, dict)]:
        raise ArgumentError(f"obf_config lacks {lacking[0]!r}. Add it.")
    source, target, inputs = (obf_config[key] for key in own)
    rest = {key: x for key, x in obf_config.items() if key not in own}
    export(GraphCell(load(source)), *inputs, file_name=target, obf_config=rest)
