"""Chats with SmolLM2, from the ONNX file that ONNX Runtime's model builder or Optimum writes.

    pip install 'mindcc[onnx]' transformers torch onnxruntime-genai onnx-ir
    python -m onnxruntime_genai.models.builder -m HuggingFaceTB/SmolLM2-135M-Instruct -p int4 -e cpu -o build/smollm2
    python examples/chat/chat.py build/smollm2/model.onnx

The cache of keys and values is the model's own state, so each turn reads only what is new.
"""

import argparse
import sys
from pathlib import Path

import numpy as np
from transformers import AutoTokenizer

import mindcc

CONTEXT, LONGEST_STEP = 2048, 128


class Chat:
    def __init__(self, path, tokenizer):
        sizes = {"batch_size": 1, "sequence_length": f"1..{LONGEST_STEP}", "past_sequence_length": f"0..{CONTEXT}"}
        self.model = mindcc.compile(path, sizes=sizes, state={"past_key_values.*": "present.*"})
        self.tokenizer, self.messages, self.seen = tokenizer, [], []

    def next_token(self, tokens):
        """What most likely follows. The cache goes back to where `tokens` part from those that it has seen."""
        pairs = enumerate(zip(self.seen, tokens, strict=False))
        kept = next((at for at, (old, new) in pairs if old != new), min(len(self.seen), len(tokens) - 1))
        self.model.rewind(kept)
        for start in range(kept, len(tokens), LONGEST_STEP):
            end = min(start + LONGEST_STEP, len(tokens))
            given = {"input_ids": [tokens[start:end]], "attention_mask": np.ones((1, end), np.int64)}
            given["position_ids"] = [np.arange(start, end)]
            logits = self.model.run({x.name: given[x.name] for x in self.model.inputs})["logits"]
        self.seen = list(tokens)
        return int(logits[0, -1].argmax())

    def answer(self, question, most_tokens):
        self.messages.append({"role": "user", "content": question})
        text = self.tokenizer.apply_chat_template(self.messages, add_generation_prompt=True, tokenize=False)
        prompt, reply = self.tokenizer.encode(text), []
        while len(reply) < most_tokens and (token := self.next_token(prompt + reply)) != self.tokenizer.eos_token_id:
            reply.append(token)
        self.messages.append({"role": "assistant", "content": self.tokenizer.decode(reply)})
        return self.messages[-1]["content"]


def write_vocabulary(tokenizer, path):
    """For generate.c: each token's length and bytes. The tokenizer spells invisible bytes as letters from U+0100 on."""
    visible = [*range(33, 127), *range(161, 173), *range(174, 256)]
    others = {256 + at: byte for at, byte in enumerate(sorted(set(range(256)) - set(visible)))}
    words = [x.translate(others).encode("latin-1") for x in tokenizer.convert_ids_to_tokens(range(len(tokenizer)))]
    path.write_bytes(b"".join(bytes([len(word)]) + word for word in words))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", type=Path)
    parser.add_argument("--tokenizer", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--tokens", type=int, default=200, help="the most in an answer")
    parser.add_argument("--vocabulary", type=Path, help="only write that, for generate.c")
    args = parser.parse_args()
    tokenizer = AutoTokenizer.from_pretrained(args.tokenizer)
    if args.vocabulary:
        write_vocabulary(tokenizer, args.vocabulary)
    else:
        chat = Chat(args.model, tokenizer)
        for line in sys.stdin:
            print(chat.answer(line.strip(), args.tokens), flush=True)
