# Each target makes its own virtual environment on first use. For TensorFlow 1.15:
#   make test PYTHON=python3.7 VENV=.venv-tf1 TENSORFLOW=tensorflow==1.15.5
PYTHON ?= python3
VENV ?= .venv
TENSORFLOW ?= tensorflow
PROCESSES ?= auto
BIN = $(VENV)/bin

.PHONY: demo test lint bench

demo: $(VENV)/.has-base
	$(BIN)/python scripts/dump_queue.py --demo -o demo --overwrite

test: $(VENV)/.has-test $(VENV)/.has-revive
	$(BIN)/python -m compileall -q tf1pipe
	$(BIN)/python -m pytest -n $(PROCESSES) --maxprocesses 4 --dist worksteal $(ARGS)

lint: $(VENV)/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.has-bench
	python37=$$(.ci/python37) && $(MAKE) .venv-tf1/.has-base PYTHON=$$python37 VENV=.venv-tf1 TENSORFLOW=tensorflow==1.15.5 \
		|| echo "TensorFlow 1.15 could not be set up, so its tables are left out."
	$(BIN)/python -m pip install --quiet nvidia-dali-cuda120 || echo "NVIDIA DALI does not install here, so its rows are left out."
	$(BIN)/python -m benchmarks $$(test -f .venv-tf1/.has-base && echo --tf1 .venv-tf1/bin/python) $(ARGS)

$(VENV)/.has-base: setup.py
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --upgrade pip wheel
	$(BIN)/python -m pip install --quiet "$(TENSORFLOW)" -e .
	touch $@

# TensorFlow is named again, or pip would replace it to suit the newest tf_keras.
$(VENV)/.has-%: $(VENV)/.has-base
	$(BIN)/python -m pip install --quiet -c .ci/python37-pins.txt "$(TENSORFLOW)" -e ".[$*]"
	touch $@
