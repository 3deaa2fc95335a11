# ONNX Runtime has no build for a later one yet.
PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
UV := $(BIN)/uv
INSTALL := $(UV) pip install --quiet --python $(BIN)/python --constraints requirements.lock
SOURCES := pyproject.toml requirements.lock

.PHONY: run test setup lint extension bench bench-evidence bench-extension bench-stream bench-store papers screenshots kafka lock

run: .venv/.serving
	$(BIN)/assay serve $(ARGS)

# Without npm, the tests that need axe or web-ext are skipped, and say so. OpenMP's threads spin while they
# wait, so two trainings at once would each take ten times as long.
test: setup $(if $(shell command -v npm),node_modules/.installed)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

setup: .venv/.everything

lint: setup node_modules/.installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

extension: .venv/.serving
	$(BIN)/python -m assay_server.extension.package dist

bench: .venv/.peers
	PYTHONPATH=deploy/kafka $(BIN)/python -m benchmarks.speed $(ARGS)

bench-evidence: setup
	$(BIN)/python -m benchmarks.facts
	$(BIN)/python -m benchmarks.sources
	$(BIN)/python -m benchmarks.imports

bench-extension: setup
	PYTHONPATH=deploy/kafka $(BIN)/python -m benchmarks.extension $(ARGS)

bench-stream: setup
	PYTHONPATH=deploy/kafka $(BIN)/python -m benchmarks.stream $(ARGS)

bench-store: setup
	PYTHONPATH=deploy/kafka $(BIN)/python -m benchmarks.store $(ARGS)

papers: setup
	$(BIN)/python -m benchmarks.papers $(ARGS)

screenshots: setup
	PYTHONPATH=deploy/kafka $(BIN)/python -m tests.screenshots
	PYTHONPATH=deploy/kafka $(BIN)/python -m tests.extension.screenshots

kafka:
	$(PYTHON) deploy/kafka/local_broker.py $(ARGS)

lock: $(UV)
	$(UV) pip compile --quiet pyproject.toml --all-extras --group dev --group bench --universal \
		--python-version $(shell cat .python-version) --generate-hashes --no-annotate \
		--custom-compile-command "make lock" --output-file requirements.lock $(ARGS)

$(UV):
	@command -v $(PYTHON) >/dev/null || \
		{ echo "Assay needs $(PYTHON). Install it, or name it: make PYTHON=/path/to/it" >&2; exit 1; }
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check "uv==0.14.*"

.venv/.serving: $(SOURCES) | $(UV)
	$(INSTALL) --editable .
	@touch $@

.venv/.everything: $(SOURCES) | $(UV)
	$(INSTALL) --editable ".[train]" --group dev
	@touch $@ .venv/.serving

.venv/.peers: .venv/.everything
	$(INSTALL) --group bench
	@touch $@

node_modules/.installed: package.json package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
	@touch $@
