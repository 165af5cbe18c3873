"""PNG: the chunks that describe its colours, and writing it with metadata."""

import io
import struct
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from neuralpreset_app.color.curves import SRGB_CURVE, PowerCurve
from neuralpreset_app.color.hdr import coded_space
from neuralpreset_app.color.picture import ColorSpace
from neuralpreset_app.color.spaces import SRGB_PRIMARIES, colorants, rgb_space, standard
from neuralpreset_app.formats.vips import Image, vips

_SIGNATURE_SIZE = 8
_HEADER_END = _SIGNATURE_SIZE + 25
_MOST_CHUNKS = 1000
_METADATA_CHUNKS = (b"iCCP", b"eXIf", b"iTXt", b"zTXt", b"tEXt")


def declared_space(stream: BinaryIO) -> ColorSpace | None:
    """The space given by cICP, gAMA or cHRM, unless a profile or the sRGB chunk outranks them."""
    found = {name: stream.read(min(size, 32)) for name, size in _chunks(stream)}
    if len(codes := found.get(b"cICP", b"")) == 4:
        return coded_space(codes[0], codes[1])
    if b"iCCP" in found or b"sRGB" in found or len(found.get(b"gAMA", b"")) != 4:
        return None
    gamma = 1e5 / max(1, int.from_bytes(found[b"gAMA"]))
    if not 0.5 < gamma < 4:
        return None
    primaries = SRGB_PRIMARIES
    if len(found.get(b"cHRM", b"")) == 32:
        points = np.frombuffer(found[b"cHRM"], ">u4").reshape(4, 2) / 1e5
        corners = np.c_[points[1:], np.ones(3)]
        if abs(np.linalg.det(corners)) > 0.02 and (abs(points[0] - 0.33) < 0.1).all():
            white, red, green, blue = map(tuple, points.tolist())
            primaries = colorants(red, green, blue, white)
    # Programs write 1/2.2 for what are really sRGB pixels.
    return standard(rgb_space(primaries, SRGB_CURVE if 2.15 < gamma < 2.25 else PowerCurve(gamma)))


def write(stream: BinaryIO, image: Image, carrier: bytes) -> None:
    """Encode `image` into the stream, with the metadata and profile of the PNG `carrier`."""
    source = io.BytesIO(carrier)
    metadata = b"".join(
        carrier[source.tell() - 8 : source.tell() + size + 4]
        for name, size in _chunks(source)
        if name in _METADATA_CHUNKS
    )
    written, failures = 0, []

    def take(piece: bytes) -> int:
        nonlocal written
        header = _HEADER_END - written
        written += len(piece)
        try:
            stream.write(
                piece[:header] + metadata + piece[header:] if 0 < header <= len(piece) else piece
            )
        except OSError as error:  # it cannot be raised through libvips
            failures.append(error)
            return -1
        return len(piece)

    target = vips().TargetCustom()
    target.on_write(take)
    try:
        # On photos, filtering saves much, and harder compression little.
        image.pngsave_target(target, compression=2, filter="paeth", keep="none")
    finally:
        if failures:
            raise failures[0]


def _chunks(stream: BinaryIO) -> Iterator[tuple[bytes, int]]:
    """Name and size of each chunk before the pixels, with `stream` at the chunk's content."""
    start = _SIGNATURE_SIZE
    for _ in range(_MOST_CHUNKS):
        stream.seek(start)
        head = stream.read(8)
        if len(head) < 8 or head[4:] == b"IDAT":
            return
        size, name = struct.unpack(">I4s", head)
        yield name, size
        start += size + 12
