PYTHON ?= python3
BIN := .venv/bin
PYTEST := OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

.PHONY: demo test quick lint docs wheel-test

demo: .venv/installed
	$(BIN)/egglob demo

test: .venv/ready
	$(BIN)/python -m compileall -q harness reports
	$(PYTEST)

quick: .venv/ready
	$(BIN)/python -m compileall -q harness reports
	$(PYTEST) --quick

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/ready
	$(BIN)/python docs/generate.py

wheel-test: .venv/ready
	bash .ci/installed-demo $(BIN)/python

.venv/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "egglob needs Python 3.11 or later: try make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

# egglob alone
.venv/installed: pyproject.toml | .venv/pyvenv.cfg
	$(BIN)/pip install --quiet --editable .
	touch $@

# and with the developers' tools
.venv/ready: pyproject.toml | .venv/pyvenv.cfg
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@ .venv/installed
