"""Runs a model as firmware on the emulated board of examples/firmware."""

import re
from pathlib import Path

import numpy as np
from support.cases import ROOT
from support.programs import STRICT, call, mindcc_command

BOARD = ROOT / "examples" / "firmware"
COMPILER = ("arm-none-eabi-gcc", "-mcpu=cortex-m4", "-mthumb", "-mfpu=fpv4-sp-d16", "-mfloat-abi=hard")
EMULATOR = ("qemu-system-arm", "-M", "mps2-an386", "-nographic", "-semihosting", "-kernel")


class Firmware:
    """`report` is what `mindcc build` printed, by row."""

    def __init__(self, model, folder, capsys):
        self.folder = folder
        mindcc_command("build", model, "--name", "net", "--target", "cortex-m4", "-o", folder / "libnet.a")
        rows = re.findall(r"^(?:flash|RAM|stack) +(.*?) +([\d,]+)$", capsys.readouterr().out, re.MULTILINE)
        self.report = {what: int(size.replace(",", "")) for what, size in rows}

    def linked_code(self):
        """The bytes of flash that the model takes besides its weights, with what it needs of the C library."""
        kept = [f"-Wl,-u,{name}" for name in re.findall(r"\b(net_\w+)\(", (self.folder / "net.h").read_text())]
        flags = ["-nostartfiles", "-Wl,--gc-sections,-e,net_run", *kept]
        call(*COMPILER, *flags, "libnet.a", "-lm", "-o", "alone", cwd=self.folder)
        text, data, *_ = call("arm-none-eabi-size", self.folder / "alone").stdout.splitlines()[1].split()
        return int(text) + int(data) - self.report["weights"]

    def run(self, inputs, like, calls=1):
        """The outputs of each call, shaped `like` these, and the bytes of stack that the deepest call touched."""
        lines = [f"#define CALLS {calls}"]
        lines += [f"static const uint64_t in{at}[] = {{{_words(x)}}};" for at, x in enumerate(inputs)]
        lines += [f"static uint64_t out{at}[{y.nbytes // 8 + 1}];" for at, y in enumerate(like)]
        arguments = [f"(const void *)in{at}" for at in range(len(inputs))]
        arguments += [f"(void *)out{at}" for at in range(len(like))]
        writes = [f"fwrite(out{at}, 1, {y.nbytes}, file)" for at, y in enumerate(like)]
        lines += [f"#define ARGUMENTS {', '.join(arguments)}", f"#define WRITE_OUTPUTS(file) {', '.join(writes)}"]
        (self.folder / "tensors.h").write_text("\n".join(lines) + "\n")

        sources = [Path(__file__).with_suffix(".c"), BOARD / "startup.c", "libnet.a", "-lm"]
        link = [f"-T{BOARD / 'mps2-an386.ld'}", "-nostartfiles", "--specs=rdimon.specs", "-Wl,--gc-sections"]
        call(*COMPILER, *STRICT, "-O1", "-I.", *sources, *link, "-o", "firmware", cwd=self.folder)
        stack = int(call(*EMULATOR, "firmware", cwd=self.folder, input="").stdout)
        with (self.folder / "outputs").open("rb") as file:
            return [[np.fromfile(file, y.dtype, y.size).reshape(y.shape) for y in like] for _ in range(calls)], stack


def _words(array):
    padded = array.tobytes() + bytes(8 - array.nbytes % 8)
    return ",".join(map(hex, np.frombuffer(padded, "<u8").tolist()))
