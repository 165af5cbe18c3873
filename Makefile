PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed

.PHONY: run test check setup system bench

run: setup
	$(BIN)/neuralpreset

test: setup
	$(BIN)/python -m pytest

check: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: setup
	@scripts/debian-packages ffmpeg
	$(BIN)/python -m benchmarks $(ONLY)

setup: $(INSTALLED)

# Qt's libraries, a font, and the module that Debian leaves out of its Python.
system:
	@scripts/debian-packages libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 \
	    libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 \
	    fonts-dejavu-core $$($(PYTHON) -c 'import ensurepip' 2>/dev/null || echo python3-venv)

$(INSTALLED): pyproject.toml constraints.txt | system
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --constraint constraints.txt --editable '.[dev]'
	touch $@
