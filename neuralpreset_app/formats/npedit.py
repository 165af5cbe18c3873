"""The .npedit sidecar as JSON: its schema, with the checks that make any file safe to render."""

import base64
import math
import zlib
from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    ValidationError,
    model_validator,
)
from pydantic_core import from_json

from neuralpreset_app.color.looks import UNIT, Domain

VERSION = 2
_MOST_VALUES = 3 * 256**3
_MOST_GAINS = 2 * 48 * 48
"""Each is stretched across the photo. The editor's own maps have 24 cells a side."""
_LARGEST = 1e6


class _Part(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, from_attributes=True, frozen=True)


class _Packed(_Part):
    """An array, exactly: its little-endian bytes in a zlib stream, in base 64."""

    shape: list[Annotated[int, Field(ge=1)]]
    data: str


def _array(
    dtype: str, *sides: int | None, most: int = _MOST_VALUES
) -> tuple[PlainValidator, PlainSerializer]:
    def unpack(value: Any) -> NDArray[Any]:
        if isinstance(value, np.ndarray):
            return value
        packed = _Packed.model_validate(value)
        count, shape = math.prod(packed.shape), packed.shape
        fits = len(shape) == len(sides) and count <= most
        if not fits or any(side not in (None, n) for side, n in zip(sides, shape, strict=True)):
            raise ValueError(f"an array has the wrong shape, {shape[:5]}")
        stream = zlib.decompressobj()
        try:
            data = stream.decompress(
                base64.b64decode(packed.data), count * np.dtype(dtype).itemsize + 1
            )
        except zlib.error as error:
            raise ValueError("an array is damaged") from error
        array = np.frombuffer(data, dtype).reshape(shape)
        if not stream.eof or not (abs(array) <= np.float32(_LARGEST)).all():
            raise ValueError("an array is damaged")
        return array

    def pack(array: NDArray[Any]) -> dict[str, Any]:
        data = zlib.compress(np.asarray(array, dtype).tobytes(), 1)
        return {"shape": array.shape, "data": base64.b64encode(data).decode()}

    return PlainValidator(unpack), PlainSerializer(pack)


Vector = Annotated[NDArray[np.float32], *_array("<f4", None)]
Matrix = Annotated[NDArray[np.float32], *_array("<f4", None, None)]
Curves = Annotated[NDArray[np.float32], *_array("<f4", None, 3)]
Cube = Annotated[NDArray[np.float32], *_array("<f4", None, None, None, 3)]
Gains = Annotated[NDArray[np.float32], *_array("<f4", None, None, 2, most=_MOST_GAINS)]
StyleColors = Annotated[NDArray[np.uint8], *_array("u1", None, 3)]
Setting = Annotated[float, Field(ge=-32, le=32)]


class StoredLut(_Part):
    """The whole of a table's own file, which all edits in a folder share."""

    cube: Cube | None = None
    curves: Curves | None = None
    cube_domain: Domain = UNIT
    curves_domain: Domain = UNIT

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.cube is not None and (len(set(self.cube.shape[:3])) > 1 or len(self.cube) < 2):
            raise ValueError("the table is not a cube")
        if self.curves is not None and len(self.curves) < 2:
            raise ValueError("the curves are too short")
        for low, high in self.cube_domain, self.curves_domain:
            if not all(-_LARGEST < a < b - 1e-6 < _LARGEST for a, b in zip(low, high, strict=True)):
                raise ValueError("a domain is empty")
        return self


class StoredLook(_Part):
    colors: StyleColors | None = None
    table: Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")] | None = None
    adapt: bool = True

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.colors is None) == (self.table is None):
            raise ValueError("a look needs either colours or a table")
        return self


class StoredSliders(_Part):
    exposure: Setting = 0
    temperature: Setting = 0
    tint: Setting = 0
    contrast: Setting = 0
    highlights: Setting = 0
    shadows: Setting = 0
    saturation: Setting = 0
    local_light: Setting = 0


class StoredCorrection(_Part):
    auto: bool
    amount: Setting
    remainder: Setting
    offsets: StoredSliders
    weights: str | None


class StoredEstimate(_Part):
    sliders: StoredSliders
    remainder: Annotated[NDArray[np.float32], *_array("<f4", 13)]
    local: Matrix
    weights: str


class StoredMap(_Part):
    p: Matrix
    b: Vector
    t: Matrix
    q: Matrix

    @model_validator(mode="after")
    def _check(self) -> Self:
        k = len(self.b)
        if (self.p.shape, self.t.shape, self.q.shape) != ((3, k), (k, k), (k, 3)):
            raise ValueError("the matrices do not fit each other")
        return self


class StoredNormalization(_Part):
    neutral: StoredMap
    full: StoredMap
    code: Vector
    model: str
    is_grey: bool
    made_for: str


class StoredStylization(_Part):
    map: StoredMap
    reach: Annotated[float, Field(ge=0, le=1)]
    toning: Curves | None
    made_for: str
    hold: Annotated[float, Field(ge=0, le=1)] = 1
    leeway: Annotated[float, Field(ge=0.01, le=1)] = 1
    own_light: Annotated[float, Field(ge=0, le=1)] = 0
    """Version 1 lacks these three, and renders as with their defaults."""


class StoredGrade(_Part):
    look: StoredLook | None
    strength: Setting
    palette: Setting
    tone: Setting
    color: Setting
    protect_skin: bool
    keep_light: bool
    correction: StoredCorrection
    stops: Setting
    estimate: StoredEstimate | None
    gain: Gains | None
    normalization: StoredNormalization | None
    stylization: StoredStylization | None


class StoredEdit(_Part):
    format: Literal["npedit"]
    version: Literal[1, 2]
    rating: Annotated[int, Field(ge=0, le=5)] | None = None
    flag: Literal["pick", "reject"] | None = None
    look_name: str = ""
    spread: Literal["adapt", "lock"] = "adapt"
    grade: StoredGrade | None = None


def parse[Stored: (StoredEdit, StoredLut)](kind: type[Stored], data: bytes) -> Stored:
    """Raises ValueError, with a cause that users can read."""
    try:
        document = from_json(data.decode("utf-8-sig"))
    except ValueError as error:
        raise ValueError(f"is damaged: it is not JSON ({error})") from error
    version = document.get("version") if isinstance(document, dict) else None
    if isinstance(version, int) and version > VERSION:
        raise ValueError(f"is from a newer release (format {version}); update Neural Preset")
    try:
        return kind.model_validate(document, from_attributes=False)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the file"
        raise ValueError(f"is damaged: {place}: {first['msg']}") from error
