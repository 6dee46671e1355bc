"""Times the pretrained all-MiniLM-L6-v2 against ONNX Runtime, from one build for all lengths up to 512 tokens.

The engines take turns. The table shows the lowest of the rounds' medians, and how far the outputs are apart.
"""

import argparse
from functools import partial

import engines
import numpy as np
import race
from huggingface_hub import hf_hub_download

import mindcc

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
LEAST_COSINE = {"model": 0.99999, "model_quantized": 0.99}  # a level that rounds the other way spreads through layers


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lengths", type=int, nargs="*", default=[16, 128])
    parser.add_argument("--file", choices=LEAST_COSINE, default="model")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    path = hf_hub_download(REPOSITORY, f"onnx/{args.file}.onnx")
    model = mindcc.compile(path, threads=args.threads, shapes={"input_ids": "1,n:1..512"})
    session, rng = engines.onnxruntime_session(path, args.threads), np.random.default_rng(0)
    print(f"{'tokens':>6} {'mindcc ms':>10} {'onnxruntime ms':>15} {'speed-up':>9} {'difference':>11}")
    for length in args.lengths:
        ids = rng.integers(1000, 30000, (1, length))
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        runs = partial(model, *feed.values()), partial(session.run, None, feed)
        ours, theirs = (np.ravel(run()) for run in runs)
        if not ours @ theirs >= LEAST_COSINE[args.file] * np.linalg.norm(ours) * np.linalg.norm(theirs):
            parser.exit(1, f"wrong output at {length} tokens\n")
        mine, peer = np.min([list(map(race.median_milliseconds, runs)) for _ in range(args.rounds)], axis=0)
        print(f"{length:6} {mine:10.3f} {peer:15.3f} {peer / mine:9.2f} {np.abs(ours - theirs).max():11.1e}")


if __name__ == "__main__":
    main()
