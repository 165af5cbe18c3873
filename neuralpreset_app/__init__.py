"""Neural Preset: give a photo the look of another.

Photos are (height, width, 3) sRGB arrays of uint8, uint16, or float32 in 0..1. A result has its
photo's shape and type. The models are loaded by the first call, not by importing this package.
"""

from neuralpreset_app.api import correct, harmonize, transfer
from neuralpreset_app.errors import FileError, UserError

__all__ = ["FileError", "UserError", "correct", "harmonize", "transfer"]
