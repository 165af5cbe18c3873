"""Camera RAW files through LibRaw."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO

from neuralpreset_app.color.camera import base_rendering, fitted_rendering
from neuralpreset_app.color.convert import convert
from neuralpreset_app.color.picture import SRGB, Picture
from neuralpreset_app.color.spaces import ADOBE_RGB
from neuralpreset_app.formats import jpeg
from neuralpreset_app.formats.decoding import (
    INCOMPLETE,
    DecodeError,
    check_size,
    picture_of,
    plain_name,
)
from neuralpreset_app.formats.metadata import read_raw_hints

# LibRaw's flip, as EXIF's orientation.
_ORIENTATIONS = {0: 1, 1: 2, 2: 4, 3: 3, 4: 5, 5: 8, 6: 6, 7: 7}
_FITTING_EDGE = 400


@contextmanager
def _opened(stream: BinaryIO) -> Iterator[Any]:
    import rawpy

    stream.seek(0)
    try:
        with rawpy.imread(plain_name(stream) or stream) as raw:
            check_size(raw.sizes.raw_width, raw.sizes.raw_height)
            yield raw
    except rawpy.LibRawFileUnsupportedError as error:
        cause = "it is damaged, or is not a photo in a format or from a camera that can be read"
        raise DecodeError(cause) from error
    except rawpy.LibRawUnsufficientMemoryError as error:
        raise MemoryError from error
    except rawpy.LibRawError as error:
        raise DecodeError(f"{INCOMPLETE}, or not be a photo") from error


def upright_size(stream: BinaryIO) -> tuple[int, int]:
    with _opened(stream) as raw:
        sizes = raw.sizes
    width = int(sizes.width * max(1, sizes.pixel_aspect) + 0.5)
    height = int(sizes.height / min(1, sizes.pixel_aspect) + 0.5)
    return (height, width) if sizes.flip & 4 else (width, height)


def embedded_preview(stream: BinaryIO, long_edge: int) -> Picture | None:
    """The camera's own rendering, upright, at whatever size it has up to about `long_edge`."""
    import rawpy

    with _opened(stream) as raw, suppress(rawpy.LibRawError, NotImplementedError, DecodeError):
        orientation = _ORIENTATIONS.get(raw.sizes.flip, 1)
        thumb = raw.extract_thumb()
        space = ADOBE_RGB if read_raw_hints(stream).adobe_rgb else SRGB
        if thumb.format == rawpy.ThumbFormat.JPEG:
            data = io.BytesIO(thumb.data)
            return jpeg.decode(data, long_edge, untagged=space, orientation=orientation)
        return picture_of(thumb.data.copy(), space, orientation)
    return None


def decode(stream: BinaryIO, long_edge: int | None = None) -> Picture:
    """16-bit sensor light in a `CameraSpace`; at half size where that reaches `long_edge`."""
    import rawpy

    with _opened(stream) as raw:
        pattern = raw.raw_pattern
        x_trans = pattern is not None and len(pattern) == 6
        pixels = raw.postprocess(
            # For X-Trans, PPG selects Markesteijn's method in one pass instead of three.
            demosaic_algorithm=rawpy.DemosaicAlgorithm["PPG" if x_trans else "AHD"],
            half_size=2 * (long_edge or 10**9) <= max(raw.sizes.width, raw.sizes.height),
            use_camera_wb=True,
            no_auto_bright=True,
            output_bps=16,
            output_color=rawpy.ColorSpace.Rec2020,
            gamma=(2.4, 12.92),
        )
    if pixels.shape[2] == 1:  # a monochrome sensor
        pixels = pixels.repeat(3, axis=2)
    preview = embedded_preview(stream, _FITTING_EDGE)
    fitted = preview and fitted_rendering(pixels, convert(preview))
    return Picture(pixels, fitted or base_rendering(read_raw_hints(stream).baseline_stops))
