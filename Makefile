PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt

.PHONY: demo test docs browser-test

demo: .venv/installed
	$(BIN)/sklearn-bearing monitor --report plant.html
	$(BIN)/sklearn-bearing evaluate --model combnet --model spectrum-lda --snr -6 --windows 10 \
		--report demo.html

# One thread for each of pytest's workers: more would only fight over the cores.
test: .venv/installed-for-tests
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 8 --dist worksteal --quiet

docs: .venv/installed-for-tests
	$(BIN)/sphinx-build --fail-on-warning --quiet docs docs/_build

browser-test: .venv/installed-for-tests
	$(INSTALL) --group browser
	$(BIN)/pytest -m browser

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) "pip>=25.1"
	$(INSTALL) --editable .
	touch $@

.venv/installed-for-tests: .venv/installed
	$(INSTALL) --editable ".[reference,formats,datasets,onnx]" --group test --group docs
	touch $@
