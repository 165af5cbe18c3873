"""CIELAB under D65, for NumPy arrays and torch tensors."""

import numpy as np

from neuralpreset_app.color.arrays import Values, like
from neuralpreset_app.color.srgb import to_linear

_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
_RELATIVE_XYZ = (_XYZ / _XYZ.sum(1, keepdims=True)).T
_OPPONENTS = np.array([[0, 500, 0], [116, -500, 200], [0, 0, -200]])
_KNEE = (6 / 29) ** 3


def to_lab(colors: Values) -> Values:
    """(..., 3) extended sRGB to L* (0 to 100), a* and b*."""
    xyz = to_linear(colors) @ like(_RELATIVE_XYZ, colors)
    above = xyz.clip(_KNEE, None)
    lab: Values = (above ** (1 / 3) + (xyz - above) * (841 / 108) - 4 / 29) @ like(_OPPONENTS, xyz)
    return lab
