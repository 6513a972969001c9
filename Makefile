PYTHON ?= python3
PORT ?= 8000
# PyTorch's build: cuda, cpu, or none for an office without pictures.
TORCH ?= cuda
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --constraint constraints.txt
CPU_INDEX := https://download.pytorch.org/whl/cpu

ifeq ($(filter $(TORCH),cuda cpu none),)
$(error TORCH is cuda, cpu or none)
endif

.PHONY: install demo downloads test lint bench

ifeq ($(TORCH),none)
install:
	$(PYTHON) -m venv .venv
	grep -vE '^(torch|timm)' requirements.txt > .venv/requirements.txt
	$(PIP) --requirement .venv/requirements.txt
	$(PIP) --no-deps --editable .
else
install: .venv/installed
endif

.venv/installed: pyproject.toml requirements.txt constraints.txt
	$(PYTHON) -m venv .venv
ifeq ($(TORCH),cpu)
	$(PIP) --no-deps --index-url $(CPU_INDEX) $$(grep ^torch requirements.txt)
endif
	$(PIP) --editable ".[cluster,demo,s3,test,lint]"
	touch $@

demo: install
	$(BIN)/parcelsight demo --port $(PORT)

downloads: install
	$(BIN)/python -m tests.prepare

# Idle threads must sleep, or the two test processes starve each other.
test: downloads
	OMP_WAIT_POLICY=passive $(BIN)/pytest --numprocesses=2 --dist=loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: install
	$(BIN)/python -m benchmarks.county_scale
