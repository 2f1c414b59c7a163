PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-oldest lint docs check-package bench coverage

demo: .venv/has-package
	$(BIN)/cantelli audit --example breast-cancer

test: .venv/has-test
	$(BIN)/pytest -q

test-oldest: .venv/has-uv
	$(BIN)/uv venv -q --clear --python $(BIN)/python .venv/oldest
	$(BIN)/uv pip install -q --python .venv/oldest --resolution lowest-direct -e ".[test]"
	.venv/oldest/bin/pytest -q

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
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/large.py $(if $(LETTER),--letter $(LETTER))

coverage: .venv/has-package
	$(BIN)/python benchmarks/coverage_study.py
	$(BIN)/python benchmarks/score_coverage.py
	$(BIN)/python benchmarks/published_coverage.py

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
