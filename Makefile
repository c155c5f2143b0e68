PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint wheel-test

demo: .venv/ready
	$(BIN)/egglob demo

test: .venv/ready
	$(BIN)/python -m compileall -q harness reports
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel-test: .venv/ready
	bash .ci/installed-demo $(BIN)/python

.venv/ready: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "egglob needs Python 3.11 or later: try make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
