name: Application

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-24.04
    # The application needs a C library as new as its builder's, so build on an old one.
    container: python:3.14-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - name: Install the CPU build of torch
        run: |
          python -m venv .venv
          .venv/bin/pip install --no-deps --constraint constraints.txt torch \
            --index-url https://download.pytorch.org/whl/cpu
      - run: make app
      - uses: actions/upload-artifact@v5
        with:
          name: linux
          path: dist/*
          compression-level: 0
          if-no-files-found: error

  desktop:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-2025, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - run: python -m pip install --constraint constraints.txt --editable '.[dev]'
      - run: python packaging/app.py
        env:
          PYTHONPATH: .
      - uses: actions/upload-artifact@v5
        with:
          name: ${{ matrix.os }}
          path: dist/*
          compression-level: 0
          if-no-files-found: error
