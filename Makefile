PYTHON ?= $(shell command -v python$$(cat .python-version) || echo python3)
VENV := .venv/.ready
TOOLS := tools/node_modules/.ready
export PATH := $(CURDIR)/.venv/bin:$(PATH)
FORGES := tools/forges/node_modules/.ready
HARDHAT := hardhat_example/v2/node_modules/.ready hardhat_example/v3/node_modules/.ready
NPM_INSTALL := npm install --ignore-scripts --no-audit --no-fund --no-package-lock
# Runs a step of the set-up, and shows its output only if it fails.
QUIETLY := tools/quietly

.PHONY: demo mutate hardhat stubs unit test test-slow test-forges lint bench

demo: mutate stubs

mutate: $(VENV) $(TOOLS)
	@cd foundry_example && ../.venv/bin/python -m integrations.forge mutate

hardhat: $(HARDHAT)
	cd hardhat_example/v2 && ../../.venv/bin/python -m integrations.hardhat mutate
	cd hardhat_example/v3 && ../../.venv/bin/python -m integrations.hardhat mutate

stubs: $(VENV)
	@$(QUIETLY) "Checking system packages" tools/install-system-packages demo
	@$(QUIETLY) "Configuring cmake_example" cmake -S cmake_example -B build/cmake_example -G Ninja
	@$(QUIETLY) "Writing its stubs and building its test" cmake --build build/cmake_example --target lib2_test
	@build/cmake_example/lib2_test

unit: $(VENV)
	.venv/bin/pytest -q tests/unit

test: $(VENV) $(TOOLS) $(FORGES) $(HARDHAT)
	tools/install-system-packages test
	command -v actionlint >/dev/null || tools/install-from-conda actionlint actionlint
	.venv/bin/pytest -n auto -m 'not slow'

test-slow: $(VENV) $(TOOLS) $(HARDHAT)
	.venv/bin/pytest -n auto -m slow

# `make test` gives these two a few projects. This gives them every test of a verdict.
test-forges: $(VENV) $(TOOLS) $(FORGES)
	for age in oldest newest; do PATH="$(CURDIR)/tools/forges/node_modules/$$age/bin:$$PATH" \
		.venv/bin/pytest -n auto $(addprefix tests/e2e/mutants/test_,verdicts.py like_forge.py trust.py pins.py generated.py infection.py) || exit; done

# PROJECT is a Foundry project, and BUILD a folder with compile_commands.json. With neither, it times generated ones.
bench: $(VENV) $(TOOLS)
	$(if $(PROJECT)$(BUILD),,$(foreach name,startup campaign_scale stubs_scale,.venv/bin/python benchmarks/$(name).py &&) true)
	$(if $(PROJECT),.venv/bin/python benchmarks/campaign.py "$(PROJECT)")
	$(if $(BUILD),.venv/bin/python benchmarks/stubs_sync.py "$(BUILD)")

lint: $(VENV)
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

$(VENV): .python-version pyproject.toml CMakeLists.txt $(wildcard cmake/*)
	@$(QUIETLY) "Creating .venv" $(PYTHON) -m venv --clear .venv
	@$(QUIETLY) "Installing Understudy and its dependencies" .venv/bin/pip install --editable '.[dev]'
	@touch $@

# The native binary, because npm's launcher would start Node on every call.
$(TOOLS): tools/package.json $(VENV)
	@cd tools && ../$(QUIETLY) "Installing forge" $(NPM_INSTALL)
	@ln -sf "$$PWD"/tools/node_modules/@foundry-rs/forge-*/bin/forge .venv/bin/forge
	@touch $@

$(FORGES): tools/forges/package.json
	cd $(<D) && $(NPM_INSTALL)
	chmod +x $(@D)/*/bin/forge
	touch $@

hardhat_example/%/node_modules/.ready: hardhat_example/%/package.json
	cd $(<D) && $(NPM_INSTALL)
	touch $@
