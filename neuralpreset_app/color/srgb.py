"""The sRGB curve (IEC 61966-2-1), extended above 1 and mirrored below 0.

The functions take NumPy arrays or torch tensors of any shape, and have finite gradients.
"""

import numpy as np

from neuralpreset_app.color.arrays import Values

LUMA = np.array([0.2126, 0.7152, 0.0722], np.float32)

_ENCODED_KNEE = 0.04045
_LINEAR_KNEE = _ENCODED_KNEE / 12.92


def to_linear(encoded: Values) -> Values:
    """sRGB values to linear light, where white is 1."""
    size = abs(encoded).clip(_ENCODED_KNEE, None)
    linear: Values = encoded * (((size + 0.055) / 1.055) ** 2.4 / size)
    return linear


def from_linear(linear: Values) -> Values:
    """Linear light to sRGB values."""
    size = abs(linear).clip(_LINEAR_KNEE, None)
    encoded: Values = linear * ((1.055 * size ** (1 / 2.4) - 0.055) / size)
    return encoded
