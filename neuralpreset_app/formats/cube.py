"""The .cube LUT, in Adobe's (Iridas) and Resolve's dialects."""

import io
from array import array
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuralpreset_app.color.looks import UNIT, Domain, Lut
from neuralpreset_app.color.table import Table
from neuralpreset_app.errors import FileError, UserError
from neuralpreset_app.formats.bounded import read_bounded

CUBE_SIZE = 33
MAX_CUBE_SIZE = 144  # a level 12 HaldCLUT, the size of most film simulations
MAX_CURVE_SIZE = 65_536
MAX_LUT_VALUE = 1e6
MAX_CUBE_BYTES = 128 << 20

_SIZE_LIMITS = {"LUT_1D_SIZE": MAX_CURVE_SIZE, "LUT_3D_SIZE": MAX_CUBE_SIZE}
_NUMBERS_AFTER = {
    "DOMAIN_MIN": 3,
    "DOMAIN_MAX": 3,
    "LUT_1D_INPUT_RANGE": 2,
    "LUT_3D_INPUT_RANGE": 2,
    "LUT_1D_SIZE": 1,
    "LUT_3D_SIZE": 1,
}
# The video range flags tell Resolve how to scale a timeline's levels; photos have no such levels.
_IGNORED = ("TITLE", "LUT_IN_VIDEO_RANGE", "LUT_OUT_VIDEO_RANGE")


def read_cube(path: Path) -> Lut:
    """Raises a FileError that names the line at fault."""
    return decode_cube(read_bounded(path, MAX_CUBE_BYTES, ".cube file"), path)


def decode_cube(data: bytes, source: Path) -> Lut:
    """`source` only names the file in a FileError."""
    header: dict[str, list[float]] = {}
    values = array("f")
    room = number = 0
    # Comments and titles come in any encoding; the keywords and numbers are ASCII.
    for number, line in enumerate(io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", "replace"), 1):
        if not (words := line.partition("#")[0].split(maxsplit=4)):
            continue
        try:
            if not words[0][0].isalpha():
                if len(values) >= room:
                    raise UserError(
                        f"more than the {room // 3:,} rows that the header announces"
                        if room
                        else "expected LUT_3D_SIZE or LUT_1D_SIZE; is this a .cube file?"
                    )
                values.extend(_numbers(words, 3))
            elif not words[0].upper().startswith(_IGNORED):
                _read_keyword(words, header)
                room = 3 * (_size(header, "1D") + _size(header, "3D") ** 3)
        except UserError as error:
            raise FileError(source, f"line {number}: {error}") from None
    if not room:
        raise FileError(source, "not a .cube file: it has no LUT_3D_SIZE or LUT_1D_SIZE")
    if len(values) < room:
        cause = f"the file ends after {len(values) // 3:,} of {room // 3:,} rows"
        raise FileError(source, f"line {number}: {cause}")
    return _assemble(header, np.array(values, np.float32).reshape(-1, 3), source)


def encode_cube(table: Table, name: str) -> bytes:
    """A 3D .cube that both dialects read: the name is a comment, as Resolve's has no TITLE."""
    text = io.StringIO()
    plain_name = " ".join(name.split()).encode("ascii", "replace").decode()
    text.write(f"# Neural Preset: {plain_name}\n# sRGB in and out\n")
    text.write(f"LUT_3D_SIZE {len(table.values)}\n")
    # Adding zero turns -0.0 into 0.0.
    np.savetxt(text, table.values.clip(0, 1).transpose(2, 1, 0, 3).reshape(-1, 3) + 0.0, "%.6f")
    return text.getvalue().encode("ascii")


def is_domain(domain: Domain) -> bool:
    """Whether it leaves each channel a range that one can divide by in single precision."""
    ends = np.array(domain)
    return bool(
        (abs(ends) <= MAX_LUT_VALUE).all() and (np.diff(ends.astype("f4"), axis=0) > 1e-6).all()
    )


def _read_keyword(words: list[str], header: dict[str, list[float]]) -> None:
    keyword = words[0].upper()
    if keyword not in _NUMBERS_AFTER:
        raise UserError(f"{words[0][:40]!r} is neither a .cube keyword nor a number")
    numbers = _numbers(words[1:], _NUMBERS_AFTER[keyword])
    limit = _SIZE_LIMITS.get(keyword)
    if limit and not (numbers[0].is_integer() and 2 <= numbers[0] <= limit):
        raise UserError(f"{keyword} must be a whole number from 2 to {limit}")
    if header.setdefault(keyword, numbers) != numbers:
        raise UserError(f"a second, different {keyword}")


def _numbers(words: list[str], count: int) -> list[float]:
    try:
        numbers = [float(word) for word in words]
    except ValueError:
        numbers = []
    if len(numbers) != count or not all(abs(number) <= MAX_LUT_VALUE for number in numbers):
        found = " ".join(words)[:60]
        raise UserError(f"expected {count} number(s) such as 0.5, between spaces, not {found!r}")
    return numbers


def _size(header: dict[str, list[float]], kind: str) -> int:
    return int(header.get(f"LUT_{kind}_SIZE", [0])[0])


def _assemble(header: dict[str, list[float]], rows: NDArray[np.float32], source: Path) -> Lut:
    points, side = _size(header, "1D"), _size(header, "3D")
    stages = {}
    if points:
        stages["curves"] = rows[:points], header.get("LUT_1D_INPUT_RANGE")
    if side:
        cube = rows[points:].reshape(side, side, side, 3).transpose(2, 1, 0, 3)
        stages["cube"] = np.ascontiguousarray(cube), header.get("LUT_3D_INPUT_RANGE")
    parts: dict[str, Any] = {}
    ends = header.get("DOMAIN_MIN", UNIT[0]), header.get("DOMAIN_MAX", UNIT[1])
    for part, (values, input_range) in stages.items():
        low, high = [[end] * 3 for end in input_range] if input_range else ends
        domain = (low[0], low[1], low[2]), (high[0], high[1], high[2])
        if not is_domain(domain):
            raise FileError(source, "the input range or domain must end above its start")
        parts |= {part: values, f"{part}_domain": domain}
        ends = UNIT  # DOMAIN_MIN and DOMAIN_MAX describe the first stage only.
    return Lut(**parts)
