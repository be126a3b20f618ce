PYTHON ?= python3
VENV := .venv/.ready
TOOLS := tools/node_modules/.ready
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: demo mutate test lint

demo: mutate

mutate: $(VENV) $(TOOLS)
	cd foundry_example && ../.venv/bin/python -m integrations.forge mutate

test: $(VENV) $(TOOLS)
	.venv/bin/pytest -n auto

lint: $(VENV)
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

$(VENV): pyproject.toml CMakeLists.txt
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --editable '.[dev]'
	touch $@

# The native binary, because npm's launcher would start Node on every call.
$(TOOLS): tools/package.json | $(VENV)
	cd tools && npm install --ignore-scripts --no-audit --no-fund --no-package-lock
	ln -sf "$$PWD"/tools/node_modules/@foundry-rs/forge-*/bin/forge .venv/bin/forge
	touch $@
