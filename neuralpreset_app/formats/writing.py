"""Finished pixels, a profile and metadata, as a JPEG, TIFF, PNG or WebP file."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from numpy.typing import NDArray

from neuralpreset_app.color.picture import OutputSpace, Pixels
from neuralpreset_app.errors import FileError
from neuralpreset_app.formats import jpeg, png, tiff
from neuralpreset_app.formats.carried import Provenance, with_metadata
from neuralpreset_app.formats.resize import at_depth, flattened
from neuralpreset_app.formats.vips import Image, from_array, vips

_LONGEST_EDGES = {"jpeg": 65500, "webp": 16383}
_DOTS_A_MILLIMETRE = 300 / 25.4


@dataclass(frozen=True)
class Encoded:
    """A file that is ready to be written, and remarks on metadata that it could not take."""

    write: Callable[[BinaryIO], object]
    notes: list[str]


def check_fits(source: Path, kind: str, size: tuple[int, int]) -> None:
    if max(size) > (most := _LONGEST_EDGES.get(kind, max(size))):
        cause = f"{kind.upper()} holds at most {most} pixels a side; set a long edge, or use TIFF"
        raise FileError(source, cause)


def encode_photo(
    pixels: Pixels,
    alpha: NDArray[Any] | None,
    space: OutputSpace,
    origin: Provenance,
    kind: str,
    quality: int,
) -> Encoded:
    """`pixels` are in `space`, at the file's depth. For a JPEG, alpha is flattened into them.

    exiv2 would copy the whole file to add metadata, so it works on a file of one pixel instead,
    whose metadata is then written ahead of the real picture.
    """
    size = pixels.shape[1], pixels.shape[0]

    def bands(rows: slice = slice(None), columns: slice = slice(None)) -> Image:
        image = from_array(pixels[rows, columns])
        if alpha is not None:
            image = image.bandjoin(from_array(alpha[rows, columns]))
        return image.copy(xres=_DOTS_A_MILLIMETRE, yres=_DOTS_A_MILLIMETRE)

    if kind == "jpeg":
        body = jpeg.encode(flattened(pixels, alpha), quality)
        carrier, notes = with_metadata(jpeg.encode(pixels[:1, :1].copy(), 1), origin, size, space)
        return Encoded(lambda stream: jpeg.write(stream, body, carrier), notes)
    alpha = None if alpha is None else at_depth(alpha, pixels.dtype)
    corner = bands(slice(1), slice(1))
    if kind == "tiff":
        stub = corner.tiffsave_buffer(keep="none", resunit="inch")
        carrier, notes = with_metadata(stub, origin, size, space)
        return Encoded(lambda stream: tiff.write(stream, pixels, alpha, carrier), notes)
    if kind == "png":
        carrier, notes = with_metadata(corner.pngsave_buffer(keep="none"), origin, size, space)
        return Encoded(lambda stream: png.write(stream, bands(), carrier), notes)
    options = {"lossless": True} if quality == 100 else {"Q": quality, "smart_subsample": True}
    try:
        body = bands().webpsave_buffer(keep="none", **options)
    except vips().Error as error:
        cause = "it is too large to be encoded as WebP; set a long edge, or use TIFF"
        raise FileError(origin.source, cause) from error
    whole, notes = with_metadata(body, origin, size, space)
    return Encoded(lambda stream: stream.write(whole), notes)
