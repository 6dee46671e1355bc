"""The emitted C on other processors, other systems and stricter compilers."""

import re
import struct
import sys

import numpy as np
import pytest
from support.cases import FIXTURES, cases, fixture
from support.firmware import COMPILER as CORTEX_M4
from support.onnx_models import saved
from support.programs import BIAS, DIGITS, SEVEN, STRICT, biased, call, mindcc_command, run_executable

C99 = ("-std=c99", "-pedantic", "-Wvla", "-Wall", "-Wextra", "-Werror")
PLAIN_COMPILER = ("clang", "-fgnuc-version=0", "-U__clang__", "-U__unix__", "-Wno-literal-range")  # glibc's INFINITY
C99_HEADERS = "errno fenv float inttypes limits math stdarg stdbool stddef stdint stdio stdlib string time"
MINGW = "x86_64-w64-mingw32-gcc"
EXPECTED = np.load(SEVEN.with_name("seven_expected.npy"))


@pytest.mark.parametrize("compiler", ["gcc", pytest.param("clang", marks=pytest.mark.full)])
def test_x86_64_picks_its_instructions_and_needs_no_flags(tmp_path, compiler):
    mindcc_command("emit", DIGITS, "--target", "x86-64", "-o", folder := tmp_path / "c")
    program = tmp_path / "digits"
    call(compiler, *STRICT, "-O1", f"-I{folder}", *folder.glob("*.c"), "-o", program, "-lm", "-pthread")
    assert "%zmm" in call("objdump", "-d", program).stdout
    for cpu, chosen in (("Nehalem", "sse2"), ("SandyBridge", "sse2"), ("Haswell", "avx2"), ("Haswell,-xsave", "sse2")):
        emulator = ["qemu-x86_64", "-cpu", cpu, "-d", "in_asm", "-D", tmp_path / "log"]
        np.testing.assert_allclose(
            run_executable([*emulator, program], tmp_path, np.load(SEVEN))[0], EXPECTED, 1e-4, 1e-7
        )
        assert set(re.findall(r"IN: run_schedule_([a-z0-9]+)", (tmp_path / "log").read_text())) == {chosen}


@pytest.mark.full
def test_x86_64_from_python_and_in_a_profile(tmp_path, capsys):
    path = biased(tmp_path / "net.mindir")
    mindcc_command("verify", path, "--target", "x86-64")
    mindcc_command("bench", path, "--target", "x86-64", "--profile")
    assert "elementwise" in capsys.readouterr().out


def strict_cases():
    quick = ("cnn", "training_step")
    chosen = [case for case in cases(FIXTURES) if not case.name.startswith(("dynamic", "for_over"))]
    return [pytest.param(case, marks=() if case.name in quick else pytest.mark.full) for case in chosen]


@pytest.mark.parametrize("case", strict_cases(), ids=str)
def test_generic_is_strict_c99(case, tmp_path):
    mindcc_command("emit", case.path, "--target", "generic", "-o", folder := tmp_path / "c")
    call("gcc", *C99, *folder.glob("*.c"), "-o", tmp_path / "model", "-lm")
    case.compare(run_executable([tmp_path / "model"], tmp_path, *case.inputs))


def test_generic_needs_no_extension_and_no_known_system(tmp_path):
    case = fixture("training_step")
    mindcc_command("emit", case.path, "--target", "generic", "-o", folder := tmp_path / "c")
    ours = ""
    for source in folder.glob("*.c"):
        for part in re.split(r"^# \d+ ", call(*PLAIN_COMPILER, *C99, "-E", "-dI", source).stdout, flags=re.MULTILINE):
            ours += part if part.startswith(f'"{folder}') else ""
    headers = set(re.findall(r"#include <(.*)\.h>", ours))
    assert headers <= set(C99_HEADERS.split())
    assert not re.search(r"__attribute__|__asm__|incbin|#pragma|_Align|_Atomic|_Static|prefetch\(address", ours)
    call(*PLAIN_COMPILER, *C99, *folder.glob("*.c"), "-o", tmp_path / "model", "-lm")
    (tmp_path / "outputs").mkdir()
    case.compare(run_executable([tmp_path / "model"], tmp_path, *case.inputs))
    call(*CORTEX_M4[:1], "-mcpu=cortex-m0", *C99, "-fsyntax-only", *folder.glob("*.c"))


@pytest.mark.parametrize("weights", [pytest.param("built-in", marks=pytest.mark.full), "separate"])
def test_windows(tmp_path, monkeypatch, weights):
    monkeypatch.setenv("CC", MINGW)
    monkeypatch.setenv("CFLAGS", " ".join(STRICT))
    kind, product = ("exe", tmp_path / "net.exe") if weights == "built-in" else ("shared", tmp_path / "net.dll")
    options = ["--target", "generic", "--weights", weights, "--kind", kind]
    mindcc_command("build", biased(tmp_path / "net.mindir"), *options, "-o", product)
    facts = call("x86_64-w64-mingw32-objdump", "-p", product).stdout
    assert set(re.findall(r"DLL Name: (\S+)", facts)) == {"KERNEL32.dll", "msvcrt.dll"}
    assert "CreateThread" in facts
    assert (BIAS.tobytes() in product.read_bytes()) == (weights == "built-in")
    assert kind == "exe" or ("MapViewOfFile" in facts and "net.dll" in facts and "net_open_with" in facts)


@pytest.mark.full
@pytest.mark.parametrize(
    ("target", "compiler"),
    [
        ("aarch64", f"{sys.executable} -m ziglang cc -target aarch64-macos"),
        ("aarch64", f"{sys.executable} -m ziglang cc -target aarch64-windows"),
        ("x86-64", MINGW),
        ("wasm", "clang --target=wasm32-wasi"),
    ],
    ids=["macos", "windows on arm", "windows", "wasi"],
)
def test_levels_compile_without_flags(target, compiler, tmp_path):
    text = "g (int8[9, 72] q) => (int32[9, 21] y) { y = MatMulInteger(q, w) }"
    path = saved(tmp_path, text, w=np.full((72, 21), 127, np.int8))
    mindcc_command("emit", path, "--target", target, "-o", folder := tmp_path / "c")
    sources = [*folder.glob("net*.c")]
    for source in sources:
        call(*compiler.split(), *STRICT, "-O1", "-c", source.name, "-o", f"{source.stem}.o", cwd=folder)
    assert len([*folder.glob("*.o")]) == len(sources) > 2


def test_on_windows_no_vector_move_trusts_the_stacks_alignment(tmp_path):
    mindcc_command("emit", DIGITS, "--target", "avx2", "-o", tmp_path)
    call(MINGW, *STRICT, "-c", "digits_kernels_1.c", "-o", "kernels.o", cwd=tmp_path)
    code = call("x86_64-w64-mingw32-objdump", "-d", tmp_path / "kernels.o").stdout
    assert "vmovups" in code
    assert not re.search("vmovap|vmovdqa", code)


@pytest.mark.parametrize(
    ("processor", "target", "kind"),
    [
        ("aarch64", "aarch64", "static"),
        pytest.param("aarch64", "aarch64", "shared", marks=pytest.mark.full),
        pytest.param("x86_64", "x86-64", "exe", marks=pytest.mark.full),
    ],
)
def test_macos(tmp_path, monkeypatch, processor, target, kind):
    monkeypatch.setenv("CC", f"{sys.executable} -m ziglang cc -target {processor}-macos")
    monkeypatch.setenv("CFLAGS", " ".join(STRICT))
    mindcc_command("build", biased(tmp_path / "net.mindir"), "--target", target, "--kind", kind, "-o", tmp_path / "net")
    product = (tmp_path / "net").read_bytes()
    assert struct.pack("<II", 0xFEEDFACF, 0x0100000C if processor == "aarch64" else 0x01000007) in product
    sections = re.finditer(b"__const\0{9}__TEXT\0{10}", product)
    assert 6 in [struct.unpack_from("<I", product, section.end() + 20)[0] for section in sections], "aligned to 2**6"
    assert BIAS.tobytes() in product
