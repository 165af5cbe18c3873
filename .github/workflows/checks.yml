name: Checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    container: python:3.14-bookworm
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - name: Install the CPU build of torch
        run: |
          python -m venv .venv
          .venv/bin/pip install --no-deps --constraint constraints.txt torch \
            --index-url https://download.pytorch.org/whl/cpu
      - run: .ci/run
