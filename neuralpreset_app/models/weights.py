"""Weights as safetensors, which hold numbers and text and can run no code."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from neuralpreset_app.color.arrays import Array, to_numpy
from neuralpreset_app.errors import FileError


def read_weights(path: Path) -> tuple[dict[str, NDArray[Any]], dict[str, str]]:
    """The arrays, and the file's notes."""
    try:
        with safe_open(path, "numpy") as file:
            return {name: file.get_tensor(name) for name in file.keys()}, file.metadata() or {}  # noqa: SIM118
    except (OSError, SafetensorError, TypeError, AttributeError) as error:  # A type NumPy lacks.
        raise FileError(path, f"not a readable weights file ({error})") from error


def pack_weights(weights: Mapping[str, Array], notes: Mapping[str, str]) -> bytes:
    """The bytes of a weights file."""
    arrays = {name: np.asarray(to_numpy(values), order="C") for name, values in weights.items()}
    return save(arrays, dict(notes))
