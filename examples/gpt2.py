"""Exports one step of GPT-2, with its cache of keys and values as the model's state. See examples/gpt2_c.

python examples/gpt2.py build/gpt2
"""

import argparse
import json
import shutil
from pathlib import Path

import mindcc as ms
from mindcc import nn, ops


class Attention(nn.Cell):
    def __init__(self, width, heads, context):
        super().__init__()
        self.c_attn, self.c_proj = nn.Dense(width, 3 * width), nn.Dense(width, width)
        self.keys = ms.Parameter(ops.zeros((heads, context, width // heads)), requires_grad=False)
        self.values = ms.Parameter(ops.zeros((heads, context, width // heads)), requires_grad=False)

    def construct(self, x, position, length):
        heads, _, depth = self.keys.shape
        query, key, value = self.c_attn(x).reshape(3, heads, 1, depth)
        self.keys[:, position] = key[:, 0]
        self.values[:, position] = value[:, 0]
        scores = query @ self.keys[:, :length].swapaxes(1, 2) / depth**0.5
        return self.c_proj((ops.softmax(scores) @ self.values[:, :length]).reshape(1, -1))


class FeedForward(nn.Cell):
    def __init__(self, width):
        super().__init__()
        self.c_fc, self.c_proj = nn.Dense(width, 4 * width), nn.Dense(4 * width, width)

    def construct(self, x):
        return self.c_proj(ops.gelu(self.c_fc(x), approximate="tanh"))


class Block(nn.Cell):
    def __init__(self, width, heads, context):
        super().__init__()
        self.ln_1, self.ln_2 = layer_norm(width), layer_norm(width)
        self.attn, self.mlp = Attention(width, heads, context), FeedForward(width)

    def construct(self, x, position, length):
        x = x + self.attn(self.ln_1(x), position, length)
        return x + self.mlp(self.ln_2(x))


class Step(nn.Cell):
    """From the token at a position, the logits of the next. A text starts at position 0, and needs no reset."""

    def __init__(self, config):
        super().__init__()
        width, context = config["n_embd"], config["n_positions"]
        self.wte, self.wpe = nn.Embedding(config["vocab_size"], width), nn.Embedding(context, width)
        self.h = nn.CellList([Block(width, config["n_head"], context) for _ in range(config["n_layer"])])
        self.ln_f = layer_norm(width)

    def construct(self, token, position):
        x = self.wte(token[None]) + self.wpe(position[None])
        length = ops.arange(self.wpe.vocab_size)[: position + 1].shape[0]  # one size, so that all slices agree
        for block in self.h:
            x = block(x, position, length)
        return self.ln_f(x) @ self.wte.embedding_table.T


def layer_norm(width):
    return nn.LayerNorm((width,), epsilon=1e-5)


def load(folder):
    """The network of a folder in Hugging Face's format."""
    network = Step(json.loads((folder / "config.json").read_text()))
    saved = ms.load_checkpoint(folder / "model.safetensors", format="safetensors")
    saved = {name.removeprefix("transformer."): weight for name, weight in saved.items()}
    theirs = {"embedding_table": "weight", "gamma": "weight", "beta": "bias"}
    for parameter in network.trainable_params():
        layer, _, kind = parameter.name.rpartition(".")
        weight = saved[f"{layer}.{theirs.get(kind, kind)}"]
        parameter.set_data(weight.T if kind == "weight" else weight)
    return network


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("output", type=Path, help="a folder for gpt2.mindir and merges.txt")
    parser.add_argument("--model", default="distilbert/distilgpt2", help="a name on Hugging Face, or a folder")
    args = parser.parse_args()

    folder = Path(args.model)
    if not folder.is_dir():
        from huggingface_hub import snapshot_download

        folder = Path(snapshot_download(args.model, allow_patterns=["config.json", "merges.txt", "model.safetensors"]))
    args.output.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(folder / "merges.txt", args.output / "merges.txt")
    ms.export(load(folder), ms.Tensor(0, ms.int32), ms.Tensor(0, ms.int32), file_name=args.output / "gpt2")


if __name__ == "__main__":
    main()
