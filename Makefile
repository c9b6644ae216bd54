PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test lint bench lock

install: .venv/installed

.venv/installed: requirements.lock pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	test -x $(BIN)/uv || $(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --requirement requirements.lock --editable .
	touch $@

demo: install
	$(BIN)/simweb demo

test: install
	$(BIN)/pytest --numprocesses auto --dist worksteal $(TESTS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/peers/installed: benchmarks/peers.txt .venv/installed
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python .venv/peers
	$(BIN)/uv pip install --quiet --compile-bytecode --python .venv/peers --requirement benchmarks/peers.txt
	touch $@

# Label Studio holds numpy back, which would slow the other peers.
.venv/label-studio/installed: .venv/installed
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python .venv/label-studio
	$(BIN)/uv pip install --quiet --compile-bytecode --python .venv/label-studio label-studio
	touch $@

# Peers that are installed elsewhere can be named instead.
bench: install $(if $(SIMWEB_PEERS),,.venv/peers/installed) $(if $(SIMWEB_LABEL_STUDIO),,.venv/label-studio/installed)
	SIMWEB_PEERS=$(or $(SIMWEB_PEERS),.venv/peers/bin/python) \
		SIMWEB_LABEL_STUDIO=$(or $(SIMWEB_LABEL_STUDIO),.venv/label-studio/bin/label-studio) \
		$(BIN)/python -m benchmarks $(TOPICS)

lock: install
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header --no-annotate \
		pyproject.toml --output-file requirements.lock
