"""Open any photo. The content decides how it is read, whatever its extension says."""

import io
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from neuralpreset_app.color.convert import convert
from neuralpreset_app.color.picture import Picture, Pixels
from neuralpreset_app.errors import FileError
from neuralpreset_app.formats import heif, jpeg, raster, raw, tiff
from neuralpreset_app.formats.atomic import reading
from neuralpreset_app.formats.decoding import INCOMPLETE, DecodeError
from neuralpreset_app.formats.folders import is_raw
from neuralpreset_app.formats.metadata import is_cut_short
from neuralpreset_app.formats.resize import fitted_size, flattened, resized

MOST_BYTES = 8 << 30
"""Above a float TIFF with alpha at the limit of pixels."""

_HEIF_BRANDS = {b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1"}


class Header(NamedTuple):
    kind: str
    """jpeg, png, tiff, webp, heic, avif or raw."""
    size: tuple[int, int]
    """Width and height, upright."""


def read_photo(path: Path, long_edge: int | None = None) -> Picture:
    """The photo, upright and at full depth. Raises `FileError`.

    With `long_edge` it may be decoded smaller, where that is quicker, but never below that size.
    """
    with _opened(path) as stream:
        return _decode(stream, _kind(stream, path), long_edge)


def decode_photo(data: bytes, name: str | Path) -> Picture:
    """As `read_photo`, for a picture that was pasted or dropped. Errors mention `name`."""
    with _named(Path(name)):
        stream = io.BytesIO(data)
        return _decode(stream, _kind(stream, Path(name)), None)


def read_preview(path: Path, long_edge: int) -> Pixels:
    """Quickly, 8-bit sRGB no larger than `long_edge`: for a RAW, the camera's embedded picture."""
    with _opened(path) as stream:
        kind, picture = _kind(stream, path), None
        if kind == "raw":
            picture = raw.embedded_preview(stream, long_edge)
        elif kind == "heic":
            picture = heif.decode(stream, kind, long_edge)
        picture = picture or _decode(stream, kind, long_edge)
    height, width = picture.pixels.shape[:2]
    picture = resized(picture, fitted_size((width, height), long_edge))
    return flattened(convert(picture, reuse=True), picture.alpha)


def read_stand_in(path: Path) -> Pixels | None:
    """A camera JPEG's own tiny thumbnail as 8-bit sRGB, to show until the photo is decoded."""
    with suppress(FileError), _opened(path) as stream:
        if _kind(stream, path) == "jpeg" and (picture := jpeg.camera_thumbnail(stream)):
            return convert(picture)
    return None


def read_header(path: Path) -> Header:
    """The format and size, without decoding. Refuses a photo past the limits as reading does."""
    with _opened(path) as stream:
        kind = _kind(stream, path)
        if kind == "raw":
            return Header(kind, raw.upright_size(stream))
        if kind in ("heic", "avif"):
            return Header(kind, heif.upright_size(stream))
        return Header(kind, raster.upright_size(stream, kind))


def _decode(stream: BinaryIO, kind: str, long_edge: int | None) -> Picture:
    if kind == "jpeg":
        return jpeg.decode(stream, long_edge)
    if kind in ("raw", "tiff") and is_cut_short(stream):
        raise DecodeError(INCOMPLETE)
    if kind == "raw":
        return raw.decode(stream, long_edge)
    if kind in ("heic", "avif"):
        return heif.decode(stream, kind)
    return raster.decode(stream, kind)


def _kind(stream: BinaryIO, path: Path) -> str:
    head = stream.read(64)
    if not head:
        raise DecodeError("the file is empty; it may be only partly copied")
    if head.startswith(b"\xff\xd8\xff"):
        return "jpeg"
    if head.startswith(b"\x89PNG"):
        return "png"
    if head[:4] == b"RIFF" and head[8:12] == b"WEBP":
        return "webp"
    if head[:4] in (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"):
        return "raw" if is_raw(path) or tiff.holds_raw(stream) else "tiff"
    if head[4:8] == b"ftyp":
        brands = {head[at : at + 4] for at in range(8, min(64, int.from_bytes(head[:4])), 4)}
        if brands & {b"avif", b"avis"}:
            return "avif"
        if brands & _HEIF_BRANDS:
            return "heic"
    # LibRaw knows some cameras' files by their length alone, so it sees only likely ones.
    if is_raw(path) or head.startswith((b"II", b"MM", b"FUJIFILM")) or head[8:11] == b"crx":
        return "raw"
    raise DecodeError("this is not a JPEG, PNG, TIFF, WebP, AVIF, HEIC or RAW photo")


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    with _named(path), reading(path):
        status = path.stat()
        if not (stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)):
            raise DecodeError("this is not an ordinary file")  # opening a pipe would hang
        if status.st_size > MOST_BYTES:
            raise DecodeError(f"the file is larger than the limit of {MOST_BYTES >> 30} GB")
        with path.open("rb") as stream:
            yield stream


@contextmanager
def _named(path: Path) -> Iterator[None]:
    try:
        yield
    except DecodeError as error:
        raise FileError(path, str(error)) from error
    except MemoryError as error:
        raise FileError(path, "there is not enough free memory for a photo this large") from error
