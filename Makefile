PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
TASKS := $(PYTHON) scripts/tasks.py

.PHONY: demo test test-oldest test-newest test-torch wheels lint bundles watch docs bench pictures

demo test:
	$(TASKS) $@

# The lowest version of each declared dependency, without the slow browser and notebook tests.
test-oldest: $(VENV)/.tools
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv-oldest
	$(BIN)/uv pip compile --quiet --resolution lowest-direct --python .venv-oldest pyproject.toml \
		--group arrow --output-file .venv-oldest/oldest.txt
	$(BIN)/uv pip install --quiet --compile-bytecode --python .venv-oldest --editable . --group unit \
		--constraint .venv-oldest/oldest.txt
	.venv-oldest/bin/pytest -n 2 --dist loadgroup --ignore tests/browser --ignore tests/manual

# The newest Python here with the newest libraries, on the tests that meet those libraries.
test-newest: $(VENV)/.tools
	newest=$$($(BIN)/python scripts/newest_python.py) && \
		$(BIN)/uv venv --quiet --clear --python "$$newest" .venv-newest
	$(BIN)/uv pip install --quiet --compile-bytecode --python .venv-newest --editable . --group unit
	.venv-newest/bin/pytest -n 2 --dist loadgroup tests/data tests/inputs tests/models

wheels: $(VENV)/.tools
	$(BIN)/python scripts/check_wheels.py

# ONLY can name some folders or files.
test-torch: .venv-torch/.ready
	OMP_NUM_THREADS=1 .venv-torch/bin/python -m pytest -n 2 -m torch --ignore tests/browser $(ONLY)

lint: $(VENV)/.test $(VENV)/.tools js/node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --cache-dir .mypy_cache/source src/shandy/__init__.py  # which its stub hides
	$(BIN)/lint-imports
	npm --prefix js run --silent check
	npm --prefix js --silent test

bundles: $(VENV)/.demo js/node_modules
	$(BIN)/python scripts/stubs.py
	$(BIN)/python scripts/wire_types.py > js/lib/wire.ts
	npm --prefix js run --silent build

watch: js/node_modules
	npm --prefix js run watch

docs: $(VENV)/.demo $(VENV)/.tools
	$(BIN)/mkdocs build --strict --quiet

bench: $(VENV)/.test $(VENV)/.bench
	$(BIN)/python scripts/get_browser.py
	$(BIN)/python -m benchmarks $(PARTS)

pictures: $(VENV)/.test
	$(BIN)/python scripts/get_browser.py
	$(BIN)/python -m scripts.pictures
	$(BIN)/python -m scripts.page_pictures

$(VENV)/.%: pyproject.toml
	$(TASKS) install $*

# It borrows the packages of .venv, which stays without torch as most users' environments are.
.venv-torch/.ready: $(VENV)/.test
	$(BIN)/python -m venv --clear --without-pip .venv-torch
	$(BIN)/python -c 'import site; print(f"import site; site.addsitedir({site.getsitepackages()[0]!r})")' \
		> "$$(.venv-torch/bin/python -c 'import site; print(site.getsitepackages()[0])')/borrowed.pth"
	.venv-torch/bin/python -m pip install --quiet --no-compile --group torch
	touch $@

js/node_modules: js/package-lock.json
	npm --prefix js ci --silent
	touch $@
