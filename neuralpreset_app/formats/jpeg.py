"""JPEG through libjpeg-turbo, with no copy of the pixels on the way in or out."""

import io
import math
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import BinaryIO

import simplejpeg

from neuralpreset_app.color.picture import SRGB, ColorSpace, Picture, Pixels
from neuralpreset_app.formats import raster
from neuralpreset_app.formats.decoding import INCOMPLETE, DecodeError, picture_of, whole

# libjpeg's words for lost picture data. Its other warnings are about harmless oddities.
_DAMAGE = ("premature end", "bad huffman", "bad arithmetic", "instead of rst")
_START_OF_SCAN = 0xDA
_END_OF_IMAGE = b"\xff\xd9"


def decode(
    stream: BinaryIO,
    long_edge: int | None = None,
    *,
    untagged: ColorSpace = SRGB,
    orientation: int | None = None,
) -> Picture:
    """At a half, a quarter or an eighth of the size where that still reaches `long_edge`.

    A RAW's preview takes its `orientation`, and its space if it names none, from the RAW.
    """
    data = whole(stream)
    with raster.opened(io.BytesIO(data), "jpeg") as header:
        width, height, bands = header.width, header.height, header.bands
        space = raster.space_of(header) or untagged
        orientation = orientation or raster.orientation_of(header)
        is_one_scan = not header.get("jpeg-multiscan")
    if bands == 4:
        return _through_vips(data, untagged, orientation)
    factor = next(f for f in (8, 4, 2, 1) if f == 1 or max(width, height) / f >= (long_edge or 1e9))
    least = {"min_width": math.ceil(width / factor), "min_height": math.ceil(height / factor)}
    pixels_of = partial(simplejpeg.decode_jpeg, **least if factor > 1 else {})
    try:
        pixels = pixels_of(data)
    except ValueError as error:
        if any(words in str(error).lower() for words in _DAMAGE):
            # Some writers leave out the end marker. But with one added, a file that lacks its
            # later scans would pass for whole, and so might an unfinished copy's zeros.
            if is_one_scan and not data.endswith(b"\0"):
                with suppress(ValueError):
                    return picture_of(pixels_of(data + _END_OF_IMAGE), space, orientation)
            raise DecodeError(INCOMPLETE) from error
        # Stray bytes or unusual subsampling, which libvips takes.
        return _through_vips(data, untagged, orientation)
    return picture_of(pixels, space, orientation)


def _through_vips(data: bytes, untagged: ColorSpace, orientation: int) -> Picture:
    """It notices a cut file, but takes the zeros of an unfinished copy for picture."""
    last_scan = data.rfind(bytes([0xFF, _START_OF_SCAN]))
    if data.endswith(b"\0") and data.rfind(_END_OF_IMAGE) < last_scan:
        raise DecodeError(INCOMPLETE)
    return raster.decode(io.BytesIO(data), "jpeg", untagged, orientation)


def camera_thumbnail(stream: BinaryIO) -> Picture | None:
    """The small picture in the EXIF block, without the bars that pad it to 4:3."""
    with raster.opened(stream, "jpeg") as header:
        if not header.get_typeof("jpeg-thumbnail-data"):
            return None
        pixels = decode(io.BytesIO(header.get("jpeg-thumbnail-data")), orientation=1).pixels
        height, width = pixels.shape[:2]
        scale = min(width / header.width, height / header.height)
        top, left = int(height - header.height * scale) // 2, int(width - header.width * scale) // 2
        pixels = pixels[top : height - top, left : width - left]
        return picture_of(pixels, raster.space_of(header) or SRGB, raster.orientation_of(header))


def encode(pixels: Pixels, quality: int) -> bytes:
    """4:4:4, with no metadata."""
    encoded: bytes = simplejpeg.encode_jpeg(pixels, quality, "RGB", "444")
    return encoded


def write(stream: BinaryIO, encoded: bytes, carrier: bytes) -> None:
    """Write the picture in `encoded` under the metadata and profile of the JPEG `carrier`."""
    metadata = [carrier[start:end] for marker, start, end in _segments(carrier) if marker > 0xE0]
    tables = next(start for marker, start, _ in _segments(encoded) if marker < 0xE0)
    stream.write(b"\xff\xd8" + b"".join(metadata))
    stream.write(memoryview(encoded)[tables:])


def _segments(data: bytes) -> Iterator[tuple[int, int, int]]:
    """Marker, start and end of each header segment of a JPEG that we wrote ourselves."""
    start = 2
    while (marker := data[start + 1]) != _START_OF_SCAN:
        end = start + 2 + int.from_bytes(data[start + 2 : start + 4])
        yield marker, start, end
        start = end
