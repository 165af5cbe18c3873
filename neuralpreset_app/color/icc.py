"""ICC profiles (ICC.1:2010) of the matrix-and-curves kind, read and written exactly.

The colour engines within reach work in 8 or 16 bits and clip, which would lose the colours outside
sRGB and a 16-bit photo's depth. Profiles made of tables are left to them; see `icc_tables`.
"""

import struct
from dataclasses import dataclass

import numpy as np

from neuralpreset_app.color.curves import LINEAR, Curve, Floats, PowerCurve, SampledCurve

D50 = np.array([0.9642, 1.0, 0.8249])

_HEADER = 128
_MOST_TAGS = 200
_PARAMETER_COUNTS = (1, 3, 4, 5, 7)


class ProfileError(ValueError):
    """The bytes are not a usable ICC profile."""


@dataclass(frozen=True)
class Profile:
    """A profile's colour model (b"RGB ", b"GRAY", b"CMYK", ...) and its tags by signature."""

    model: bytes
    tags: dict[bytes, memoryview]

    @property
    def has_tables(self) -> bool:
        return b"A2B0" in self.tags or b"A2B1" in self.tags

    def colorants(self) -> Floats:
        """(3, 3): linear RGB to XYZ."""
        columns = [_fixed(self._tag(name), 8, 3) for name in (b"rXYZ", b"gXYZ", b"bXYZ")]
        matrix = np.array(columns).T
        if abs(np.linalg.det(matrix)) < 1e-3 or matrix.sum(axis=1).min() < 0.1:
            raise ProfileError("its primaries span no colours")
        return matrix

    def curves(self) -> tuple[Curve, Curve, Curve]:
        names = (b"kTRC",) * 3 if self.model == b"GRAY" else (b"rTRC", b"gTRC", b"bTRC")
        red, green, blue = (_read_curve(self._tag(name)) for name in names)
        return red, green, blue

    def code_points(self) -> tuple[int, int] | None:
        """The H.273 primaries and transfer function, by which a profile announces HDR."""
        tag = self.tags.get(b"cicp", b"")
        return (tag[8], tag[9]) if len(tag) >= 12 else None

    def _tag(self, name: bytes) -> memoryview:
        if name not in self.tags:
            raise ProfileError(f"it has no {name.decode()} tag")
        return self.tags[name]


def read_profile(data: bytes) -> Profile:
    if len(data) < _HEADER + 4 or data[36:40] != b"acsp":
        raise ProfileError("it is not an ICC profile")
    count = int.from_bytes(data[_HEADER : _HEADER + 4])
    directory = data[_HEADER + 4 : _HEADER + 4 + 12 * count]
    if count > _MOST_TAGS or len(directory) < 12 * count:
        raise ProfileError("its list of tags is damaged")
    view = memoryview(data)
    entries = struct.iter_unpack(">4sII", directory)
    return Profile(data[16:20], {name: view[start : start + size] for name, start, size in entries})


def _fixed(tag: memoryview, start: int, count: int) -> list[float]:
    if len(tag) < start + 4 * count:
        raise ProfileError("a tag is cut short")
    return [value / 65536 for value in struct.unpack_from(f">{count}i", tag, start)]


def _read_curve(tag: memoryview) -> Curve:
    curve = _read_parametric(tag) if bytes(tag[:4]) == b"para" else _read_sampled(tag)
    if isinstance(curve, PowerCurve) and not (0.1 < curve.gamma < 10 and curve.a > 0):
        raise ProfileError("a tone curve is out of range")
    light = curve.decode(np.linspace(0, 1, 17))
    if not (light[-1] > light[0] + 0.1 and light.max() < 100):
        raise ProfileError("a tone curve does not rise from black to white")
    return curve


def _read_parametric(tag: memoryview) -> Curve:
    kind = int.from_bytes(tag[8:10])
    if kind >= len(_PARAMETER_COUNTS):
        raise ProfileError("a tone curve is of an unknown kind")
    values = _fixed(tag, 12, _PARAMETER_COUNTS[kind])
    if kind == 2:  # its fourth number is an offset, not a slope
        return PowerCurve(values[0], values[1], values[2], e=values[3])
    return PowerCurve(*values)


def _read_sampled(tag: memoryview) -> Curve:
    count = int.from_bytes(tag[8:12])
    if bytes(tag[:4]) != b"curv" or count > 65536 or len(tag) < 12 + 2 * count:
        raise ProfileError("a tone curve is damaged")
    samples = np.frombuffer(tag, ">u2", count, 12)
    if count < 2:
        return PowerCurve(int(samples[0]) / 256) if count else LINEAR
    return SampledCurve(tuple((samples / 65535).tolist()))


def write_profile(name: str, colorants: Floats, curve: PowerCurve) -> bytes:
    """A version 2 display profile, which every lab and browser reads. Always the same bytes."""
    if curve == PowerCurve(curve.gamma):
        samples = np.array([curve.gamma * 256])
    else:
        samples = curve.decode(np.linspace(0, 1, 1024)) * 65535
    tone = struct.pack(">4s4xI", b"curv", len(samples)) + samples.round().astype(">u2").tobytes()
    label = name.encode("ascii") + b"\0"
    tags = {
        b"desc": struct.pack(">4s4xI", b"desc", len(label)) + label + bytes(78),
        b"cprt": b"text\0\0\0\0No copyright, use freely\0",
        b"wtpt": _xyz(D50),
        b"rXYZ": _xyz(colorants[:, 0]),
        b"gXYZ": _xyz(colorants[:, 1]),
        b"bXYZ": _xyz(colorants[:, 2]),
        **dict.fromkeys((b"rTRC", b"gTRC", b"bTRC"), tone),
    }
    start = _HEADER + 4 + 12 * len(tags)
    directory, body = struct.pack(">I", len(tags)), b""
    offsets: dict[bytes, int] = {}
    for signature, content in tags.items():
        if content not in offsets:
            offsets[content] = start + len(body)
            body += content + bytes(-len(content) % 4)
        directory += struct.pack(">4sII", signature, offsets[content], len(content))
    created = (2025, 1, 1, 0, 0, 0)
    header = struct.pack(
        ">I4xI12s6H4s28x", start + len(body), 0x02100000, b"mntrRGB XYZ ", *created, b"acsp"
    )
    return (header + _xyz(D50)[8:]).ljust(_HEADER, b"\0") + directory + body


def _xyz(values: Floats) -> bytes:
    return b"XYZ \0\0\0\0" + (values * 65536).round().astype(">i4").tobytes()
