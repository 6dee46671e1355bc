# Every target sets up what it needs, in .venv.

PYTHON ?= python3
THREADS ?= 1
BIN := .venv/bin
BENCH := build/bench
ORACLE := .venv-mindspore
EXPORTERS := .venv-exporters
DEPENDENCIES := import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["project"]["dependencies"])

# Without bytecode, each of the many Pythons that the tests start would compile the package again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint check-full check-gpu bench bench-published bench-training system-packages clean

demo: .venv/has-mindcc
	$(BIN)/mindcc build examples/digits.mindir -o build/digits
	build/digits examples/seven.npy -o build/answer --bench > build/digits.time
	@$(BIN)/python examples/show_answer.py examples/seven.npy build/answer/out0.npy
	@echo "One run takes: $$(cat build/digits.time)"

test: system-packages .venv/has-dev
	$(BIN)/pytest -n auto --dist worksteal

lint: .venv/has-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

check-full: lint .venv/has-transformers $(BENCH)/suite/written $(BENCH)/extra/written build/zoo/written \
    build/published/written build/windows/written
	@.ci/system-packages full
	$(BIN)/pytest -n auto --dist worksteal -m ''

# This one installs nothing, since such a machine may have no network: see docs/cuda.md.
check-gpu:
	PYTHONPATH=$(CURDIR):$$PYTHONPATH $(PYTHON) benchmarks/gpu.py

bench: .venv/has-peers $(BENCH)/suite/written $(BENCH)/extra/written
	$(BIN)/python benchmarks/compare.py $(BENCH)/suite --threads $(THREADS) --json $(BENCH)/suite.json
	$(BIN)/python benchmarks/compare.py $(BENCH)/extra --threads $(THREADS) --json $(BENCH)/extra.json
	$(BIN)/python benchmarks/chart.py $(BENCH)/suite.json $(BENCH)/extra.json -o $(BENCH)/chart.svg

bench-published: .venv/has-peers build/published/written
	$(BIN)/python benchmarks/compare.py build/published --threads $(THREADS) --engines mindcc,onnxruntime,openvino \
	    --json build/published.json
	$(BIN)/python benchmarks/chart.py build/published.json -o build/published.svg

bench-training: .venv/has-dev $(ORACLE)/has-mindspore
	$(BIN)/python benchmarks/training.py --threads $(THREADS)

system-packages:
	@.ci/system-packages

clean:
	rm -rf build dist

# Without a C compiler, Zig's comes along.
.venv/has-mindcc: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".$$(command -v $${CC:-cc} > /dev/null || echo '[ziglang]')"
	touch $@

.venv/has-dev: .venv/has-mindcc
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

.venv/has-transformers: .venv/has-dev
	$(BIN)/pip install --quiet transformers nvidia-cuda-nvdisasm
	touch $@

.venv/has-peers: .venv/has-mindcc
	$(BIN)/pip install --quiet onnxruntime openvino ncnn ai-edge-litert
	$(BIN)/pip install --quiet --no-deps pnnx
	touch $@

# MindSpore needs NumPy 1, and so an environment of its own.
$(ORACLE)/has-mindspore:
	$(PYTHON) -m venv $(ORACLE)
	$(ORACLE)/bin/pip install --quiet mindspore==2.10.0 'numpy<2' onnx mindcv
	touch $@

# Optimum holds transformers at an older version.
$(EXPORTERS)/has-exporters:
	$(PYTHON) -m venv $(EXPORTERS)
	$(EXPORTERS)/bin/pip install --quiet 'optimum-onnx[onnxruntime]==0.1.0' onnxruntime-genai==0.11.4 onnxscript timm scikit-image
	touch $@

build/published/written: $(EXPORTERS)/has-exporters benchmarks/make_published.py
	$(EXPORTERS)/bin/python benchmarks/make_published.py $(@D)
	touch $@

$(BENCH)/%/written: $(ORACLE)/has-mindspore $(addprefix benchmarks/,make_models.py architectures.py cells.py onnx_twin.py)
	rm -rf $(@D)
	$(ORACLE)/bin/python benchmarks/make_models.py $(@D) --group $*
	touch $@

build/zoo/written: $(ORACLE)/has-mindspore tests/zoo/export.py
	rm -rf $(@D)
	$(ORACLE)/bin/python tests/zoo/export.py $(@D)
	touch $@

# Python and GCC for Windows, which the tests run under Wine. Zig does not start under Wine 8.
build/windows/written: .venv/has-mindcc
	rm -rf $(@D)
	micromamba create --quiet --yes --prefix $(abspath $(@D)) --platform win-64 --channel conda-forge python=3.11 m2w64-gcc
	$(BIN)/pip install --quiet --platform win_amd64 --python-version 3.11 --only-binary :all: \
	    --target $(@D)/Lib/site-packages $$($(BIN)/python -c '$(DEPENDENCIES)')
	touch $@
