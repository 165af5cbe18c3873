"""TIFF, PNG, WebP and the rarer kinds of JPEG, decoded by libvips at their full depth."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

import numpy as np

from neuralpreset_app.color.picture import SRGB, ColorSpace, Picture
from neuralpreset_app.color.spaces import ADOBE_RGB, REC2020, SRGB_PRIMARIES, as_rgb, between
from neuralpreset_app.formats import png, tiff
from neuralpreset_app.formats.decoding import (
    INCOMPLETE,
    DecodeError,
    check_size,
    embedded_space,
    picture_of,
    plain_name,
    whole,
    with_srgb_curve,
)
from neuralpreset_app.formats.vips import Image, field, from_array, loaded, to_array, vips

_COLOR_BANDS = {"b-w": 1, "grey16": 1, "cmyk": 4}
_WHITES = {
    "uchar": 255,
    "ushort": 65535,
    "char": 127,
    "short": 32767,
    "int": 2**31 - 1,
    "uint": 2**32 - 1,
}


@contextmanager
def opened(stream: BinaryIO, kind: str) -> Iterator[Image]:
    """The file's first image, within the size limit. Errors inside become `DecodeError`."""
    # Its own limits would refuse a large TIFF stored as one strip, and an AVIF of many tiles.
    options = {"unlimited": True} if kind in ("tiff", "heif") else {}
    try:
        if kind == "tiff" and tiff.is_lab_or_ycbcr(stream) and (image := _through_pillow(stream)):
            yield image
            return
        file = plain_name(stream) or whole(stream)
        with loaded(file, kind, fail_on="error", **options) as image:
            check_size(image.width, image.height)
            yield image
    except vips().Error as error:
        # libvips pools the messages of all threads, so they may be about another photo.
        unknown = ", or it is a kind of TIFF that cannot be read" if kind == "tiff" else ""
        raise DecodeError(INCOMPLETE + unknown) from error


def _through_pillow(stream: BinaryIO) -> Image | None:
    """8-bit Lab, which libvips 8.18 refuses, and plain YCbCr, which it takes for RGB."""
    from PIL import Image as Pillow

    with suppress(OSError, ValueError, Pillow.DecompressionBombError):
        photo = Pillow.open(stream, formats=["TIFF"])  # it turns the pixels itself
        if photo.mode == "LAB":
            values = from_array(np.asarray(photo))
            chroma = values[1:].copy(format="char")
            return (values[0] / 2.55).bandjoin(chroma).copy(interpretation="lab")
        if photo.info.get("compression") != "jpeg":
            image = from_array(np.asarray(photo.convert("RGB")))
            if profile := photo.info.get("icc_profile"):
                image.set_type(vips().GValue.blob_type, "icc-profile-data", profile)
            return image
    return None


def orientation_of(image: Image) -> int:
    return int(field(image, "orientation") or 1)


def space_of(image: Image) -> ColorSpace | None:
    """From the profile or, without one, from the mark by which cameras mean Adobe RGB."""
    marked = (field(image, "exif-ifd4-InteroperabilityIndex") or "").startswith("R03")
    return embedded_space(field(image, "icc-profile-data")) or (ADOBE_RGB if marked else None)


def upright_size(stream: BinaryIO, kind: str) -> tuple[int, int]:
    with opened(stream, kind) as image:
        turned = orientation_of(image) > 4
        return (image.height, image.width) if turned else (image.width, image.height)


def decode(
    stream: BinaryIO, kind: str, untagged: ColorSpace = SRGB, orientation: int | None = None
) -> Picture:
    declared = png.declared_space(stream) if kind == "png" else None
    premultiplied = kind == "tiff" and tiff.is_premultiplied(stream)
    place = tiff.alpha_place(stream) if kind == "tiff" else 0
    from_white = kind == "tiff" and tiff.counts_from_white(stream)
    with opened(stream, kind) as image:
        # libvips divides such inks by their alpha as though it had 8 bits, which leaves a blank.
        if (image.interpretation, image.format) == ("cmyk", "ushort") and premultiplied:
            raise DecodeError("16-bit CMYK with transparency cannot be read; save it as RGB")
        if image.coding == "labq":
            image = image.colourspace("labs")
        count = _COLOR_BANDS.get(image.interpretation, 3 if image.bands > 2 else 1)
        colors, space = _as_rgb(image[:count], declared or space_of(image) or untagged)
        if from_white and not image.format.startswith("u"):  # libvips inverts only unsigned greys
            colors = colors.invert()
        if place is not None and image.bands > count + place:
            alpha = image[count + place]
            if image.interpretation == "labs":  # libvips labels the unsigned alpha as signed
                alpha = alpha.copy(format="ushort")
            colors = colors.bandjoin(_as_integers(alpha, colors.format))
        return picture_of(to_array(colors), space, orientation or orientation_of(image))


def _as_rgb(image: Image, space: ColorSpace) -> tuple[Image, ColorSpace]:
    """Grey or RGB in 8 or 16 bits, and the space that they are then in."""
    if image.interpretation == "cmyk":
        image = image.icc_import(pcs="xyz", embedded=True, input_profile="cmyk")
    if image.interpretation in ("xyz", "lab", "labs"):
        to_wide = between(SRGB_PRIMARIES, REC2020.primaries).tolist()
        return _encoded(image.colourspace("scrgb").recomb(to_wide)), REC2020
    rgb = as_rgb(space)
    linear = rgb is not None and np.allclose(rgb.decode(np.full(3, 0.5)), 0.5, atol=0.01)
    if rgb and linear and image.format in ("float", "double"):
        light = image if image.bands == 3 else image.bandjoin([image, image])
        return _encoded(light), with_srgb_curve(rgb)
    return _as_integers(image, "uchar" if image.format == "uchar" else "ushort"), space


def _encoded(light: Image) -> Image:
    return light.copy(interpretation="scrgb").scRGB2sRGB(depth=16)


def _as_integers(image: Image, kind: str) -> Image:
    if image.format == kind:
        return image
    return (image * (_WHITES[kind] / _WHITES.get(image.format, 1)) + 0.5).cast(kind)
