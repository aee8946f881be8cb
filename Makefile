PYTHON ?= python3
# onnxruntime, which the news extra needs, has no build for a later Python.
NEWEST_PYTHON ?= 3.14
BIN = .venv/bin
PYTEST = pytest -q -n auto --maxprocesses 4 --dist loadfile
ONE_THREAD = OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1

.PHONY: demo test test-versions test-oldest test-newest check docs benchmarks

demo: .venv/made-with-package
	$(BIN)/python examples/people_in_the_news.py demo
	$(BIN)/nodelabel predict demo/edges.csv demo/labels.csv --out demo/predictions.csv --report demo/report.html
	@head -n 6 demo/predictions.csv

test: .venv/made-with-dev
	$(ONE_THREAD) $(BIN)/$(PYTEST)

test-versions: test-oldest test-newest

# The product's dependencies are held at their lower bounds. The test tools are as new as those allow.
test-oldest: .venv/made-with-dev
	$(BIN)/uv venv --quiet --clear --python 3.11 build/oldest
	$(BIN)/uv pip compile --quiet --python build/oldest --resolution lowest-direct --no-deps \
		--extra news --extra spark pyproject.toml > build/oldest/bounds.txt
	$(BIN)/uv pip install --quiet --python build/oldest --constraints build/oldest/bounds.txt --editable ".[dev]"
	$(ONE_THREAD) build/oldest/bin/$(PYTEST)

test-newest: .venv/made-with-dev
	$(BIN)/uv venv --quiet --clear --python $(NEWEST_PYTHON) build/newest
	$(BIN)/uv pip install --quiet --python build/newest --editable ".[dev]"
	$(ONE_THREAD) build/newest/bin/$(PYTEST)

check: .venv/made-with-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/made-with-dev
	$(BIN)/python docs/gather_pages.py
	$(BIN)/zensical build --clean --strict

benchmarks: .venv/made-with-benchmarks
	$(BIN)/python -m benchmarks $(SUITES)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/made-with-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".$(if $(filter package,$*),,[$*])"
	@touch $@
