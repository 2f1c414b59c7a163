PYTHON ?= python3
BIN := .venv/bin
PYTEST := pytest -q --numprocesses auto --maxprocesses 4 --dist worksteal

.PHONY: demo test test-oldest lint docs check-package bench bench-large bench-streaming coverage

demo: .venv/has-package
	$(BIN)/cantelli audit --example breast-cancer

test: .venv/has-test
	OMP_NUM_THREADS=1 $(BIN)/$(PYTEST)

test-oldest: .venv/has-uv
	$(BIN)/uv venv -q --clear --python $(BIN)/python .venv/oldest
	$(BIN)/uv pip install -q --python .venv/oldest --resolution lowest-direct -e ".[test]"
	OMP_NUM_THREADS=1 .venv/oldest/bin/$(PYTEST)

docs: .venv/has-docs
	PATH="$(CURDIR)/$(BIN):$$PATH" zensical build --strict --clean

check-package:
	PYTHON=$(PYTHON) .ci/check-package

lint: .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict src
	$(BIN)/lint-imports

bench: .venv/has-bench
	$(BIN)/python -m benchmarks

bench-large: .venv/has-bench
	$(BIN)/python -m benchmarks.large $(if $(LETTER),--letter $(LETTER))

bench-streaming: .venv/has-bench
	$(BIN)/python benchmarks/streaming.py --megabytes 300 3000 --features 100 3 --repeats 1

coverage: .venv/has-package
	$(BIN)/python benchmarks/studies/coverage_study.py
	$(BIN)/python benchmarks/studies/score_coverage.py
	$(BIN)/python benchmarks/studies/published_coverage.py
	$(BIN)/python benchmarks/studies/classifier_coverage.py

.venv/has-package: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e .
	touch $@

.venv/has-uv: .venv/has-package
	$(BIN)/pip install -q uv
	touch $@

.venv/has-%: .venv/has-package
	$(BIN)/pip install -q -e ".[$*]"
	touch $@
