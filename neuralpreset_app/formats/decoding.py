"""What every decoder shares: the size limit, turning pixels upright, and naming their colours."""

import os
import sys
from contextlib import suppress
from dataclasses import replace
from typing import Any, BinaryIO

import cv2
import numpy as np
from numpy.typing import NDArray

from neuralpreset_app.color import icc
from neuralpreset_app.color.curves import SRGB_CURVE
from neuralpreset_app.color.hdr import HLG, PQ, coded_space
from neuralpreset_app.color.picture import ColorSpace, Picture, quantize
from neuralpreset_app.color.spaces import RgbSpace, profile_space, rgb_space, standard

MOST_PIXELS = 420_000_000
"""Above the 400 MP that pixel-shift cameras make, whose files run to 23264 × 17448."""

INCOMPLETE = "the file is incomplete or damaged; it may be only partly copied"

_TURNS = dict.fromkeys((5, 6, 7), cv2.ROTATE_90_CLOCKWISE) | {8: cv2.ROTATE_90_COUNTERCLOCKWISE}
_FLIPS = {2: 1, 3: -1, 4: 0, 5: 1, 7: 0}


class DecodeError(Exception):
    """Why some bytes are not a usable photo. `formats.photo` adds the file's name."""


def check_size(width: int, height: int) -> None:
    if width * height > MOST_PIXELS:
        raise DecodeError(
            f"its {width} × {height} pixels are more than the limit of {MOST_PIXELS // 10**6} MP"
        )


def plain_name(stream: BinaryIO) -> str | None:
    """The file's path, if a C library can be trusted with it: on Windows, only in ASCII.

    With a path, a library reads only what it needs: a preview rather than 50 MB from a card.
    """
    name = getattr(stream, "name", None)
    if not isinstance(name, str):
        return None
    in_utf8 = sys.platform != "win32" and os.fsencode(name) == name.encode(errors="replace")
    return name if name.isascii() or in_utf8 else None


def whole(stream: BinaryIO) -> bytes:
    stream.seek(0)
    return stream.read()


def embedded_space(profile: bytes | None) -> ColorSpace | None:
    """None without a usable profile: as in browsers, a broken one does not cost the photo."""
    with suppress(icc.ProfileError):
        points = icc.read_profile(profile or b"").code_points()
        if points and points[1] in (PQ, HLG):
            return coded_space(*points)
        return profile_space(profile)
    return None


def upright(pixels: NDArray[Any], orientation: int) -> NDArray[Any]:
    """Contiguous pixels as they are meant to be seen, given EXIF's orientation of 1 to 8."""
    if orientation in _TURNS:
        pixels = cv2.rotate(pixels, _TURNS[orientation])
    pixels = np.require(pixels, requirements=("C", "W"))
    return cv2.flip(pixels, _FLIPS[orientation], pixels) if orientation in _FLIPS else pixels


def picture_of(bands: NDArray[Any], space: ColorSpace, orientation: int = 1) -> Picture:
    """A picture from (height, width, n) integers: grey or RGB, either with or without alpha."""
    count = bands.shape[2]
    alpha = upright(bands[..., -1].copy(), orientation) if count in (2, 4) else None
    pixels = bands[..., :3] if count > 2 else bands[..., :1].repeat(3, axis=2)
    return _perceptual(Picture(upright(pixels, orientation), space, alpha))


def widened(values: NDArray[Any], bits: int) -> NDArray[Any]:
    """10 or 12 bits at the top of a uint16, stretched so that white is 65535."""
    return values | values >> bits if 8 < bits < 16 else values


def with_srgb_curve(space: RgbSpace) -> ColorSpace:
    return standard(rgb_space(space.primaries, SRGB_CURVE))


def _perceptual(picture: Picture) -> Picture:
    space = picture.space
    if not isinstance(space, RgbSpace) or space.is_perceptual:
        return picture
    levels = np.linspace(0, 1, np.iinfo(picture.pixels.dtype).max + 1)
    pixels = np.empty(picture.pixels.shape, np.uint16)
    for channel, curve in enumerate(space.curves):
        table = quantize(SRGB_CURVE.encode(curve.decode(levels)), np.uint16)
        pixels[..., channel] = table[picture.pixels[..., channel]]
    return replace(picture, pixels=pixels, space=with_srgb_curve(space))
