"""Finds the sentence that is closest in meaning to a question, with all-MiniLM-L6-v2 from an ONNX file.

    pip install 'mindcc[onnx]' huggingface_hub
    python examples/sentence_embeddings.py "How do I bake bread?"

One build takes any length up to 512 tokens.
"""

import re
import sys
import unicodedata
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download

import mindcc

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
MOST_TOKENS = 512
SENTENCES = [
    "Knead the dough, let it rise for an hour, and put it in a hot oven.",
    "The train to Lyon leaves from platform four at half past nine.",
    "A compiler turns source code into instructions for a processor.",
    "Tomatoes want full sun, and water at their roots.",
]


class Embedder:
    def __init__(self):
        lines = Path(hf_hub_download(REPOSITORY, "vocab.txt")).read_text(encoding="utf-8").split("\n")
        self.vocabulary = {piece: number for number, piece in enumerate(lines)}
        # The file gives the axes of its other two inputs the same names, so they take these sizes too.
        shapes = {"input_ids": f"1,n:1..{MOST_TOKENS}"}
        self.model = mindcc.compile(hf_hub_download(REPOSITORY, "onnx/model.onnx"), shapes=shapes)

    def __call__(self, text):
        """A unit vector: the mean of those of the tokens."""
        plain = "".join(x for x in unicodedata.normalize("NFD", text.lower()) if not unicodedata.combining(x))
        pieces = [piece for word in re.findall(r"[^\W_]+|\S", plain) for piece in self.pieces(word)]
        ids = np.array([[self.vocabulary[piece] for piece in ("[CLS]", *pieces[: MOST_TOKENS - 2], "[SEP]")]])
        mean = self.model(input_ids=ids, attention_mask=np.ones_like(ids), token_type_ids=0 * ids)[0].mean(axis=0)
        return mean / np.linalg.norm(mean)

    def pieces(self, word):
        """The longest known start of the word, again and again. All but the first are marked with ##."""
        found = []
        while word:
            mark = "##" if found else ""
            length = next((n for n in range(len(word), 0, -1) if mark + word[:n] in self.vocabulary), None)
            if length is None:
                return ["[UNK]"]
            found.append(mark + word[:length])
            word = word[length:]
        return found


if __name__ == "__main__":
    embed = Embedder()
    question = embed(" ".join(sys.argv[1:]) or "How do I bake bread?")
    for similarity, sentence in sorted(((embed(text) @ question, text) for text in SENTENCES), reverse=True):
        print(f"{similarity:6.3f}  {sentence}")
