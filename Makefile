PYTHON ?= python3
# Notebooks to execute at once; by default semres chooses.
JOBS ?=
# TORCH=cpu gives a new environment the CPU build of torch, without gigabytes of CUDA libraries.
TORCH ?=
TORCH_CPU_INDEX ?= https://download.pytorch.org/whl/cpu
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed

.PHONY: install book test lint check-site check-core clean

book: $(INSTALLED)
	$(BIN)/semres build $(if $(JOBS),--jobs $(JOBS))

install: $(INSTALLED)

$(INSTALLED): pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
ifeq ($(TORCH),cpu)
	$(BIN)/python -m pip install --quiet --no-deps --index-url $(TORCH_CPU_INDEX) torch torchvision
endif
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

test: $(INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist worksteal

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

check-site: book
	$(BIN)/pytest -n 2 -m site tests/test_site.py tests/test_site_figures.py

check-core: $(INSTALLED)
	$(BIN)/python core/check.py

clean:
	rm -rf _build _runs
