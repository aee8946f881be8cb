PYTHON ?= python3
BIN = .venv/bin

.PHONY: demo test check benchmarks

demo: .venv/made-with-package
	$(BIN)/python examples/people_in_the_news.py demo
	$(BIN)/nodelabel predict demo/edges.csv demo/labels.csv --out demo/predictions.csv --report demo/report.html
	@head -n 6 demo/predictions.csv

test: .venv/made-with-dev
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile

check: .venv/made-with-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: .venv/made-with-benchmarks
	$(BIN)/python -m benchmarks $(SUITES)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/made-with-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".$(if $(filter package,$*),,[$*])"
	@touch $@
