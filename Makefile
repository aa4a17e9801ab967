PYTHON ?= python3
PYTEST_OPTIONS ?=
# Python compiles the modules that are used, which are far fewer than those installed.
QUICKLY := --quiet --no-compile -c constraints.txt

SOURCES := $(shell find core migrations plugins service store workers -type f -not -name '*.pyc')

unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint docs benchmarks up down

demo: .venv-demo/installed
	.venv-demo/bin/gatelearn train and

test: .venv/installed
	.venv/bin/pytest --numprocesses 3 --dist loadfile \
		--no-loadscope-reorder $(PYTEST_OPTIONS)

lint: .venv/installed
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

docs: .venv/installed
	.venv/bin/python -m scripts.generate_docs

benchmarks: .venv/installed
	.venv/bin/python -m pip install --quiet -c constraints.txt -e ".[benchmarks]"
	.venv/bin/python -m benchmarks $(ONLY)

up:
	$(PYTHON) scripts/write_env.py
	docker compose up --build --detach --wait
	@$(PYTHON) scripts/write_env.py --link

down:
	docker compose down

# A plain install, as users get it.
.venv-demo/installed: pyproject.toml constraints.txt $(SOURCES)
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/python -m pip install $(QUICKLY) .
	touch $@

.venv/installed: pyproject.toml constraints.txt examples/plugin/pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install $(QUICKLY) -e ".[test,lint]" -e examples/plugin
	touch $@
