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
_YCBCR, _LAB, _MOSAIC, _LINEAR_RAW = 6, 8, 32803, 34892
_STRIP_BYTES = 1 << 20


class _Entry(NamedTuple):
    position: int
    value: int | None
    """None unless the entry holds exactly one integer."""


def holds_raw(stream: BinaryIO) -> bool:
    """Whether this is a camera's RAW, of which a TIFF reader would return only the thumbnail."""
    entries = _first_directory(stream)
    values = {tag: entry.value for tag, entry in entries.items()}
    stream.seek(8)
    return (
        stream.read(3) == b"CR\x02"
        or _DNG_VERSION in entries
        or values.get(_SUBFILE_TYPE) == 1
        or values.get(_PHOTOMETRIC) in (_MOSAIC, _LINEAR_RAW)
    )


def is_lab_or_ycbcr(stream: BinaryIO) -> bool:
    entry = _first_directory(stream).get(_PHOTOMETRIC)
    return entry is not None and entry.value in (_LAB, _YCBCR)


def has_alpha(stream: BinaryIO) -> bool:
    """False where the file says that its extra channel has no particular meaning."""
    entry = _first_directory(stream).get(_EXTRA_SAMPLES)
    return entry is None or entry.value != 0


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


def _first_directory(stream: BinaryIO) -> dict[int, _Entry]:
    """Whatever entries can be read; none from a BigTIFF, which no camera writes."""
    stream.seek(0)
    head = stream.read(8).ljust(8, b"\0")
    order = _byte_order(head)
    version, start = struct.unpack(f"{order}HI", head[2:])
    if version != 42:
        return {}
    stream.seek(start)
    (count,) = struct.unpack(f"{order}H", stream.read(2).ljust(2, b"\0"))
    data = stream.read(12 * count)
    entries = {}
    for offset in range(0, len(data) - 11, 12):
        tag, kind, length = struct.unpack_from(f"{order}HHI", data, offset)
        code = {_SHORT: "H", _LONG: "I"}.get(kind) if length == 1 else None
        value = struct.unpack_from(order + code, data, offset + 8)[0] if code else None
        entries[tag] = _Entry(start + 2 + offset, value)
    return entries
