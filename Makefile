PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin

.PHONY: demo test test-all lint bench stress

demo: $(VENV)/.runtime
	$(BIN)/kronicle demo

test: $(VENV)/.dev
	$(BIN)/pytest -n auto --dist worksteal --quick

# All of `make test`, and the runs against real hosts, servers, Wine and browsers, packaging and stress.
test-all: $(VENV)/.dev
	$(BIN)/pytest -n auto

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict kronicle_shims

bench: $(VENV)/.dev
	$(BIN)/python -m tests.bench $(ONLY)

stress: $(VENV)/.dev
	KRONICLE_STRESS=full $(BIN)/pytest -m stress --timeout=0 -s

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.runtime: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@
