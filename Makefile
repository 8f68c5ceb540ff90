# Each target sets up what it needs in .venv. `make test EXTRAS=dev,learned` adds the learned models.
PYTHON ?= python3
EXTRAS ?= dev,cluster
comma := ,
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
CORE := .venv/installed-core
TOOLS := .venv/installed-$(subst $(comma),-,$(EXTRAS))
QUICK := tests/vision tests/stats tests/sql tests/manifests tests/quality

.PHONY: demo test quick lint tools

demo: $(CORE)
	$(BIN)/dbcli compute
	$(BIN)/dbcli report

test: $(TOOLS)
	$(BIN)/python -m pytest -n auto --dist worksteal

quick: $(TOOLS)
	$(BIN)/python -m pytest -n auto --dist worksteal $(QUICK)

lint: $(TOOLS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/sqlfluff lint src/dbcli
	$(BIN)/lint-imports

tools: $(TOOLS)

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

$(CORE): pyproject.toml .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet -e .
	touch $@

$(TOOLS): pyproject.toml .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet -e ".[$(EXTRAS)]"
	touch $@
