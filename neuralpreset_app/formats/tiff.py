"""TIFF: what its first directory says about the file, and writing it with metadata."""

import io
import struct
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neuralpreset_app.color.picture import Pixels

_SUBFILE_TYPE, _WIDTH, _HEIGHT, _PHOTOMETRIC = 254, 256, 257, 262
_STRIP_OFFSETS, _ROWS_PER_STRIP, _STRIP_SIZES = 273, 278, 279
_EXTRA_SAMPLES, _DNG_VERSION = 338, 50706
_SHORT, _LONG = 3, 4
_PREMULTIPLIED_ALPHA, _ALPHA = 1, 2
_BIG_TIFF = 43
_MOST_ENTRIES, _MOST_VALUES = 65_535, 64
_WHITE_IS_ZERO, _YCBCR, _LAB, _MOSAIC, _LINEAR_RAW = 0, 6, 8, 32803, 34892
_STRIP_BYTES = 1 << 20


class _Entry(NamedTuple):
    position: int
    values: tuple[int, ...]
    """Its first few integers; none if it is of another type."""


def holds_raw(stream: BinaryIO) -> bool:
    """Whether this is a camera's RAW, of which a TIFF reader would return only the thumbnail."""
    entries = _first_directory(stream)
    values = {tag: entry.values[0] for tag, entry in entries.items() if entry.values}
    stream.seek(8)
    return (
        stream.read(3) == b"CR\x02"
        or _DNG_VERSION in entries
        or values.get(_SUBFILE_TYPE) == 1
        or values.get(_PHOTOMETRIC) in (_MOSAIC, _LINEAR_RAW)
    )


def is_lab_or_ycbcr(stream: BinaryIO) -> bool:
    return _values(stream, _PHOTOMETRIC) in ((_LAB,), (_YCBCR,))


def counts_from_white(stream: BinaryIO) -> bool:
    return _values(stream, _PHOTOMETRIC) == (_WHITE_IS_ZERO,)


def is_premultiplied(stream: BinaryIO) -> bool:
    return _PREMULTIPLIED_ALPHA in _values(stream, _EXTRA_SAMPLES)


def alpha_place(stream: BinaryIO) -> int | None:
    """Which of the channels after the colours is alpha: the first, unless the file says otherwise.

    Photoshop's saved selections and a scanner's infrared channel are not transparency.
    """
    meanings = enumerate(_values(stream, _EXTRA_SAMPLES) or (_ALPHA,))
    return next((at for at, meaning in meanings if meaning in (_PREMULTIPLIED_ALPHA, _ALPHA)), None)


def write(stream: BinaryIO, pixels: Pixels, alpha: NDArray[Any] | None, carrier: bytes) -> None:
    """Write uncompressed pixels behind `carrier`, a one-pixel TIFF of the same depth and bands.

    Only the five entries that place the pixels change. Adding metadata to a finished TIFF instead
    would have exiv2 copy the whole file twice in memory.
    """
    order = _byte_order(carrier)
    height, width = pixels.shape[:2]
    row_bytes = width * pixels.itemsize * (3 if alpha is None else 4)
    rows = max(1, _STRIP_BYTES // row_bytes)
    tops = np.arange(0, height, rows)
    head = bytearray(carrier + bytes(-len(carrier) % 4))
    start = len(head) + 8 * len(tops)
    changes = {
        _WIDTH: [width],
        _HEIGHT: [height],
        _ROWS_PER_STRIP: [rows],
        _STRIP_OFFSETS: (start + tops * row_bytes).tolist(),
        _STRIP_SIZES: (np.minimum(rows, height - tops) * row_bytes).tolist(),
    }
    entries = _first_directory(io.BytesIO(carrier))
    for tag, values in changes.items():
        content = values[0] if len(values) == 1 else len(head)
        entry = (tag, _LONG, len(values), content)
        struct.pack_into(f"{order}HHII", head, entries[tag].position, *entry)
        if len(values) > 1:
            head += struct.pack(f"{order}{len(values)}I", *values)
    stream.write(head.ljust(start, b"\0"))
    for top in tops:
        strip = pixels[top : top + rows]
        if alpha is not None:
            strip = np.dstack([strip, alpha[top : top + rows]])
        stream.write(np.ascontiguousarray(strip, pixels.dtype.newbyteorder(order)).data)  # type: ignore[arg-type]


def _byte_order(head: bytes) -> str:
    return "<" if head[:2] == b"II" else ">"


def _values(stream: BinaryIO, tag: int) -> tuple[int, ...]:
    entry = _first_directory(stream).get(tag)
    return entry.values if entry else ()


def _first_directory(stream: BinaryIO) -> dict[int, _Entry]:
    """Whatever entries can be read."""
    end = stream.seek(0, io.SEEK_END)
    stream.seek(0)
    order = _byte_order(stream.read(2))

    def read(position: int, layout: str) -> tuple[int, ...]:
        """Zeros past the end of the file."""
        size = struct.calcsize(order + layout)
        stream.seek(min(position, end))
        return struct.unpack(order + layout, stream.read(size).ljust(size, b"\0"))

    # BigTIFF differs only in the width of its offsets and counts.
    word, counter = ("Q", "Q") if read(2, "H") == (_BIG_TIFF,) else ("I", "H")
    width = struct.calcsize(order + word)
    (start,) = read(width, word)
    (count,) = read(start, counter)
    positions = range(start + struct.calcsize(order + counter), end, 4 + 2 * width)
    entries = {}
    for position in positions[: min(count, _MOST_ENTRIES)]:
        tag, kind, length, offset = read(position, f"HH2{word}")
        values: tuple[int, ...] = ()
        if code := {_SHORT: "H", _LONG: "I"}.get(kind):
            inline = length * struct.calcsize(order + code) <= width
            at = position + 4 + width if inline else offset
            values = read(at, f"{min(length, _MOST_VALUES)}{code}")
        entries[tag] = _Entry(position, values)
    return entries
