PYTHON ?= python3.11
BIN := .venv/bin
PIP := $(BIN)/pip --quiet --disable-pip-version-check
NODE_PACKAGES := $(if $(shell command -v npm),tests/node/node_modules/.installed)

.PHONY: install demo test bench lock

install: .venv/.installed

# torch comes first and pinned, so that a CPU build is kept where pip's settings offer one.
# Most of its modules are never imported, so none is compiled ahead.
.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(PIP) install --no-compile --constraint constraints.txt torch
	$(PIP) install --no-compile --constraint constraints.txt --editable ".[dev]"
	touch $@

tests/node/node_modules/.installed: tests/node/package.json
	npm install --prefix tests/node --no-package-lock --no-audit --no-fund --ignore-scripts --loglevel=error
	touch $@

.demo/wheels: | install
	$(PIP) download --no-deps --dest $@.partial optimum-intel==1.18.1
	$(PIP) download --no-deps --dest $@.partial optimum-intel==1.18.2
	mv $@.partial $@

.demo/engine: examples/demo/engine/main.cpp examples/demo/engine/make-history.sh
	rm -rf $@ $@.partial
	sh examples/demo/engine/make-history.sh $@.partial
	mv $@.partial $@

demo: export FIXTRAIL_HOME := .demo/home
demo: export FIXTRAIL_DATABASE_URL :=
demo: install .demo/wheels .demo/engine
	@$(BIN)/fixtrail explain --wheels .demo/wheels examples/demo/missing-import.txt
	@$(BIN)/fixtrail explain --git .demo/engine examples/demo/unknown-architecture.md
	@$(BIN)/fixtrail add example/tinyengine --git .demo/engine
	@$(BIN)/fixtrail diagnose example/tinyengine --explain examples/demo/crash-after-upgrade.md
	@$(BIN)/fixtrail add huggingface/optimum-intel --wheels .demo/wheels
	@$(BIN)/fixtrail import huggingface/optimum-intel examples/demo/threads.json
	@echo
	@$(BIN)/fixtrail diagnose huggingface/optimum-intel \
		examples/demo/no-version.md examples/demo/claims-1.18.2.md examples/demo/other-bug.md
	@echo "To try it in a browser: FIXTRAIL_HOME=.demo/home $(BIN)/fixtrail serve"

# The third worker uses the time in which the others wait for servers.
test: install $(NODE_PACKAGES)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy
	$(BIN)/pytest --numprocesses 3 --dist worksteal --quiet

bench: install
	$(BIN)/python -m benchmarks.scale

# Pins what is installed now. A local part such as +cpu is dropped, so that any build of that version fits.
lock:
	$(BIN)/pip freeze --exclude-editable | sed 's/+.*//' > constraints.txt
