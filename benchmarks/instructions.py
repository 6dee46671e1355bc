"""Counts the instructions of one run of each model under QEMU, for processors that are not at hand.

Usage: python instructions.py MODEL... [--targets cortex-m4,neon,armdot,armi8mm]
A count says nothing of cycles. For a microcontroller, it also shows the flash and RAM that `mindcc build` reports.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

BOARD = Path(__file__).parents[1] / "examples" / "firmware"
M4 = ("-mcpu=cortex-m4", "-mthumb", "-mfpu=fpv4-sp-d16", "-mfloat-abi=hard", f"-T{BOARD / 'mps2-an386.ld'}")
FIRMWARE = ("arm-none-eabi-gcc", *M4, "-nostartfiles", "--specs=rdimon.specs", str(BOARD / "startup.c"))
PROGRAM = """
#include "net.h"
static unsigned char memory[NET_MEMORY_BYTES];
static const uint64_t input[NET_INPUT0_ELEMENTS] = {1};
static uint64_t output[NET_OUTPUT0_ELEMENTS];
int main(void) {
  net_model *model = net_open(memory, sizeof memory, 1);
  return RUNS && net_run(model, (const void *)input, (void *)output);
}
"""


def executed(command: list[str], folder: Path) -> int:
    """QEMU logs the instructions of each block as it translates it, and the block's address each time that it runs."""
    lengths, total, start = dict[int, int](), 0, None
    logging = ["-d", "in_asm,exec,nochain", "-D", "/dev/stdout"]
    with subprocess.Popen(
        [command[0], *logging, *command[1:]], cwd=folder, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE
    ) as qemu:
        assert qemu.stdout
        for line in qemu.stdout:
            if line.startswith(b"Trace"):
                total += lengths[int(line.split(b"/")[1], 16)]
            elif line.startswith(b"IN:"):
                start = None
            elif line.startswith(b"0x"):
                if start is None:
                    lengths[start := int(line.partition(b":")[0], 16)] = 0
                lengths[start] += 1
    return total


def measure(model: Path, target: str, folder: Path) -> str:
    build = [sys.executable, "-m", "mindcc", "build", model, "--name", "net", "--target", target, "--threads", "1"]
    report = subprocess.check_output([*build, "-o", folder / "libnet.a"], text=True)
    (folder / "main.c").write_text(PROGRAM)
    is_firmware = target == "cortex-m4"
    compiler = FIRMWARE if is_firmware else ("aarch64-linux-gnu-gcc", "-static")
    emulator = ["qemu-system-arm", "-M", "mps2-an386", "-display", "none", "-semihosting", "-kernel"]
    counts = []
    for runs in 0, 1:
        subprocess.check_call([*compiler, f"-DRUNS={runs}", "main.c", "libnet.a", "-lm", "-o", "net"], cwd=folder)
        counts.append(executed([*(emulator if is_firmware else ["qemu-aarch64", "-cpu", "max"]), "net"], folder))
    sizes = re.findall(r"^(?:flash|RAM) +(code|weights|NET_MEMORY_BYTES) +([\d,]+)$", report, re.MULTILINE)
    return "  ".join([f"{counts[1] - counts[0]:,} instructions", *(f"{what} {size}" for what, size in sizes)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--targets", type=lambda text: text.split(","), default=["cortex-m4"])
    args = parser.parse_args()
    os.environ.pop("CC", None)
    for model in args.models:
        for target in args.targets:
            with tempfile.TemporaryDirectory() as folder:
                print(f"{model.stem:24}{target:12}{measure(model, target, Path(folder))}", flush=True)


if __name__ == "__main__":
    main()
