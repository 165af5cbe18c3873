"""Numbers on the command line, within limits."""

import argparse
from collections.abc import Callable


def between(kind: type, low: float, high: float) -> Callable[[str], object]:
    def number(text: str) -> object:
        if not low <= (value := kind(text)) <= high:
            raise argparse.ArgumentTypeError(f"must be from {low} to {high}")
        return value

    return number
