"""Times the text generator of examples/gpt2_c on one thread, with each format of weights.

The first run fetches distilgpt2 and builds four programs in the folder, which takes some minutes. The bytes of a token
are those of the matrices that it is multiplied by; they are set against what bandwidth.c can read.
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path

EXAMPLES = Path(__file__).parents[1] / "examples"
PROMPT = "The history of the compiler begins with"
MATRIX_WEIGHTS = 6 * 12 * 768 * 768 + 50257 * 768
BITS = {"float32": 32, "float16": 16, "int8": 8, "int4": 4.5}


def call(*command):
    return subprocess.run([*map(str, command)], check=True, capture_output=True, text=True)


def program_for(kind, folder):
    mindcc, model, program = (sys.executable, "-m", "mindcc"), folder / "gpt2.mindir", folder / kind / "generate"
    if program.exists():
        return program
    if not model.exists():
        call(sys.executable, EXAMPLES / "gpt2.py", folder)
    if kind != "float32":
        call(*mindcc, "quantize", model, "--weights", kind, "-o", model := folder / f"gpt2_{kind}.mindir")
    program.parent.mkdir(exist_ok=True)
    call(*mindcc, "build", model, "--name", "gpt2", "--kind", "static", "-o", library := folder / kind / "libgpt2.a")
    sources = (EXAMPLES / "gpt2_c").glob("*.c")
    call("cc", "-O2", f"-I{program.parent}", *sources, library, "-lm", "-pthread", "-o", program)
    library.unlink()
    return program


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tokens", type=int, default=64)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--perplexity", type=Path, metavar="TEXT", help="measure that of its first 1024 tokens instead")
    args = parser.parse_args()
    programs, merges = {kind: program_for(kind, args.folder) for kind in BITS}, args.folder / "merges.txt"
    if args.perplexity:
        for kind, program in programs.items():
            print(
                f"{kind:8}", call(program, merges, args.perplexity.read_text()[:20_000], "perplexity", 1).stdout, end=""
            )
        return

    call("cc", "-O2", Path(__file__).with_name("bandwidth.c"), "-o", args.folder / "bandwidth")
    bandwidth, best = 0, dict.fromkeys(programs, float("inf"))
    for _ in range(args.rounds):
        bandwidth = max(bandwidth, float(call(args.folder / "bandwidth").stdout))
        for kind, program in programs.items():
            report = call(program, merges, PROMPT, args.tokens, 1).stderr
            best[kind] = min(best[kind], float(re.match(r"[\d.]+", report)[0]))
    print(f"{'':8} {'ms/token':>9} {'speed-up':>9} {'GB/s':>9} {f'of {bandwidth:.1f}':>9}")
    for kind, milliseconds in best.items():
        rate = MATRIX_WEIGHTS * BITS[kind] / 8 / milliseconds / 1e6
        print(f"{kind:8} {milliseconds:9.2f} {best['float32'] / milliseconds:9.2f} {rate:9.1f} {rate / bandwidth:9.0%}")


if __name__ == "__main__":
    main()
