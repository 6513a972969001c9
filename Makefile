PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin

.PHONY: install demo test lint

install: .venv/installed

.venv/installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --editable ".[cluster,demo,s3,test,lint]"
	touch $@

demo: install
	$(BIN)/parcelsight demo --port $(PORT)

# Idle threads must sleep, or the two test processes starve each other.
test: install
	$(BIN)/python -m tests.prepare
	OMP_WAIT_POLICY=passive $(BIN)/pytest --numprocesses=2 --dist=loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
