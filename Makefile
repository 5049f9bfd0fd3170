PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup run test test-slow test-pages lint lint-platforms wheel

setup: .venv/ready

run: setup
	$(BIN)/absalab app

test: setup
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadgroup -m "not slow"

test-slow: setup
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile -m "slow and not browser"

test-pages: setup
	OMP_NUM_THREADS=1 $(BIN)/pytest -m "slow and browser"

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-platforms: setup
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32 backend
	$(BIN)/mypy --platform darwin --cache-dir .mypy_cache/darwin backend

wheel: setup
	$(BIN)/python scripts/check_install.py wheel

.venv/ready: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt -e '.[dev]'
	touch $@
