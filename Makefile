PYTHON ?= python3
PYTEST_OPTIONS ?=

SOURCES := $(shell find core migrations plugins service store workers -type f -not -name '*.pyc')

.PHONY: demo test lint docs benchmarks up down

demo: .venv-demo/installed
	.venv-demo/bin/gatelearn train and

test: .venv/installed
	PYTHONDONTWRITEBYTECODE= .venv/bin/pytest --numprocesses 3 --dist loadfile \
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
	.venv-demo/bin/python -m pip install --quiet -c constraints.txt .
	touch $@

.venv/installed: pyproject.toml constraints.txt examples/plugin/pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet -c constraints.txt -e ".[test,lint]" -e examples/plugin
	touch $@
