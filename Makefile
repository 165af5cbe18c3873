PYTHON ?= $(or $(shell command -v python$$(cat .python-version)),python3)
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed

.PHONY: run test check bench app installs lowest setup system

run: setup
	$(BIN)/neuralpreset

test: setup
	$(BIN)/python -m pytest --numprocesses=logical --maxprocesses=4 --dist=loadfile

check: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: setup
	@scripts/debian-packages ffmpeg
	$(BIN)/python -m benchmarks $(ONLY)

app: setup
	@scripts/debian-packages binutils xz-utils xvfb xdotool desktop-file-utils shared-mime-info
	PYTHONPATH=. $(BIN)/python packaging/app.py

installs: setup
	@scripts/debian-packages git xvfb xdotool
	PYTHONPATH=. $(BIN)/python packaging/installs.py wheel
	PYTHONPATH=. $(BIN)/python packaging/installs.py git

lowest: setup
	PYTHONPATH=. $(BIN)/python packaging/installs.py lowest $(ONLY)

setup: $(INSTALLED)

# Qt's libraries, fonts, and the module that Debian leaves out of its Python.
system:
	@scripts/debian-packages libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 \
	    libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 \
	    fonts-inter fonts-dejavu-core \
	    $$($(PYTHON) -c 'import ensurepip' 2>/dev/null || echo python3-venv)

$(INSTALLED): pyproject.toml constraints.txt .python-version | system
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14))' || \
	    { echo "Python 3.14 is needed. Name it: make run PYTHON=python3.14" >&2; exit 1; }
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --no-compile --constraint constraints.txt --editable '.[dev]'
	touch $@
