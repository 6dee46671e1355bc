"""find_package(mindcc) and mindcc_add_model. tests/examples builds whole applications with them."""

import shutil
from pathlib import Path

import pytest
from support.cases import FIXTURES, ROOT
from support.programs import BIAS, biased, call, mindcc_command

pytestmark = [pytest.mark.full, pytest.mark.usefixtures("cmake_package")]

APPLICATION = """
#include <stdio.h>
#include "net.h"
static unsigned char memory[NET_MEMORY_BYTES];
int main(void) {
  float x[NET_INPUT0_ELEMENTS] = {0}, y[NET_OUTPUT0_ELEMENTS];
  net_model *model = net_open(memory, sizeof memory, 1);
  return net_run(model, 1, x, y) || printf("%g %d", y[0], NET_DIM_N_MAX) < 0;
}
"""


@pytest.fixture
def source(tmp_path):
    (folder := tmp_path / "my 模型").mkdir()
    biased(folder / "a model.mindir", (None, 3))
    (folder / "app.c").write_text(APPLICATION)
    return folder


def configure(folder, commands, *options, version="0.1", status=0):
    head = f"cmake_minimum_required(VERSION 3.16)\nproject(app C)\nfind_package(mindcc {version} REQUIRED)\n"
    (folder / "CMakeLists.txt").write_text(head + commands + "\n")
    done = call("cmake", "-S", folder, "-B", folder / "build", *options, status=status)
    return " ".join((done.stdout + done.stderr).split())


def application(options):
    return f"""
        mindcc_add_model(adder MODEL "a model.mindir" NAME net THREADS 1 {options})
        add_executable(app app.c)
        target_link_libraries(app adder)"""


def test_it_regenerates_when_the_model_or_an_option_changes_and_only_then(source):
    def build():
        return "mindcc: compiling" in call("cmake", "--build", source / "build").stdout, call(
            source / "build/app"
        ).stdout

    configure(source, application("TARGET generic SHAPES x=n:1..4,3"))
    assert build() == (False, "10 4")
    biased(source / "a model.mindir", (None, 3), -BIAS)
    assert build() == (True, "-10 4")
    (source / "a model.mindir").touch()
    assert build() == (False, "-10 4")
    assert "mindcc: compiling" in configure(source, application("TARGET generic SHAPES x=n:1..5,3"))
    assert build() == (False, "-10 5")


def test_it_watches_external_weights(source):
    shutil.copy(FIXTURES / "external_weights.mindir", source)
    variables = shutil.copytree(FIXTURES / "external_weights_variables", source / "external_weights_variables")
    commands = "mindcc_add_model(net MODEL external_weights.mindir TARGET generic)"
    configure(source, commands)
    (data,) = variables.iterdir()
    assert data.name in (source / "build/CMakeFiles/Makefile.cmake").read_text()
    data.write_bytes(data.read_bytes()[:-4] + b"\0\0\0\x42")
    assert "mindcc: compiling" in configure(source, commands)


@pytest.mark.parametrize(
    ("system", "compiler", "target"),
    [
        ("Linux", "aarch64-linux-gnu-gcc", "aarch64"),
        ("Windows", "x86_64-w64-mingw32-gcc", "x86-64"),
    ],
)
def test_it_follows_the_toolchain_file(source, system, compiler, target):
    settings = {
        "SYSTEM_NAME": system,
        "C_COMPILER": compiler,
        "FIND_ROOT_PATH": "/usr/" + compiler.removesuffix("-gcc"),
    }
    settings |= {"FIND_ROOT_PATH_MODE_PACKAGE": "ONLY", "FIND_ROOT_PATH_MODE_PROGRAM": "NEVER"}
    (source / "cross.cmake").write_text("".join(f"set(CMAKE_{name} {value})\n" for name, value in settings.items()))
    options = ["-DCMAKE_TOOLCHAIN_FILE=cross.cmake", f"-Dmindcc_DIR={ROOT / 'cmake'}"]
    assert f"for {target}" in configure(source, application("SHAPES x=n:1..4,3"), *options)
    call("cmake", "--build", source / "build")
    if target == "aarch64":
        assert call("qemu-aarch64", "-L", settings["FIND_ROOT_PATH"], source / "build/app").stdout == "10 4"


def test_mistakes_are_explained(source):
    assert "needs MODEL" in configure(source, "mindcc_add_model(net net.mindir)", status=1)
    assert "--shape" in configure(source, application("TARGET generic"), status=1)
    assert 'requested version "99"' in configure(source, "", version="99", status=1)
    assert "command does not run" in configure(source, "", "-DMINDCC_EXECUTABLE=/absent", version="", status=1)


def test_the_command_names_the_packages_folder(capsys):
    with pytest.raises(SystemExit):
        mindcc_command("--cmake-dir")
    assert Path(capsys.readouterr().out.strip(), "mindccConfig.cmake").is_file()
