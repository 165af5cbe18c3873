"""From the fuzzer's bytes to a file.

Random damage seldom gets past a zip's checksums or a JSON parser. So bytes that do not start like
a file are taken as instructions for changing the values inside a good one.
"""

import base64
import io
import json
import struct
import zipfile
import zlib
from contextlib import suppress
from copy import deepcopy
from functools import cache
from pathlib import Path

import numpy as np

from neuralpreset_app.color.looks import StyleLook
from neuralpreset_app.color.picture import Picture
from neuralpreset_app.color.table import lattice
from neuralpreset_app.editing.analysis import analyze
from neuralpreset_app.editing.edit import Correction, Edit, Sliders
from neuralpreset_app.editing.edit_json import saved_to_json
from neuralpreset_app.editing.engine import Engine
from neuralpreset_app.editing.grade import SavedEdit

FROZEN = Path(__file__).parents[1] / "tests/formats/frozen"
SEEDS = {
    "cube": [
        b'TITLE "a"\nLUT_3D_SIZE 2\nDOMAIN_MIN 0 0 0\nDOMAIN_MAX 1 1 1\n' + b"0 0.5 1\n" * 8,
        b"LUT_1D_SIZE 2\nLUT_1D_INPUT_RANGE 0 1\nLUT_3D_SIZE 2\nLUT_3D_INPUT_RANGE -1e0 4\n"
        + b"0 0.5 1 # a\r\n" * 10,
    ],
    "npreset": [(FROZEN / "table-v1.npreset").read_bytes(), struct.pack("<f", 0.5) + b"\3\1\0"],
    "npedit": [b'{"format": "npedit", "version": 1, "rating": 3, "flag": "pick"}', b"\x20\1"],
}


def _packed(shape, value):
    data = zlib.compress(np.full(shape, value, "<f4").tobytes())
    return {"shape": shape, "data": base64.b64encode(data).decode()}


_ODD_VALUES = (
    *(None, True, 0, -1, 1, 2, 32, -32, 2**31, 10**400, 0.5, 1e-45, 1e38, 1e308),
    *(float("nan"), float("inf"), "", "\0", "\ud800", "../x", "AAAA", "x" * 300),
    *("style", "table", [], [[]], [0, 0, 0], [[0, 0, 0], [1e-9, 1, 1]], {}),
    *(_packed(shape, 1e6) for shape in ([1], [13], [1, 1], [1, 3], [16, 16], [1, 1, 2])),
)


def as_file(kind, data):
    if kind == "npedit" and not data.startswith(b"{"):
        return _changed(edited_photo()[2], data)
    if kind == "npreset" and not data.startswith(b"PK"):
        return _changed_preset(data)
    return data


@cache
def edited_photo():
    """An engine, a photo's analysis, and a sidecar in which every part is filled in."""
    engine, analysis = Engine("cpu"), analyze(Picture(lattice(4).reshape(8, 8, 3) / 2))
    grey = StyleLook(np.arange(0, 256, 5, np.uint8)[:, None].repeat(3, 1))
    edit = Edit(grey, correction=Correction(auto=True, offsets=Sliders(local_light=0.5)))
    return engine, analysis, saved_to_json(SavedEdit(engine.grade(analysis, edit), 3), Path())


def _changed_preset(data):
    with zipfile.ZipFile(FROZEN / f"{'table' if len(data) % 4 else 'style'}-v1.npreset") as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members["preset.json"] = _changed(members["preset.json"], data[4:])
    if "cube.f32" in members:
        members["cube.f32"] = data[:4] + members["cube.f32"][4:]
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def _changed(text, instructions):
    """Each pair of bytes picks a value anywhere in the JSON, to make odd, delete or copy over."""
    fields = json.loads(text)
    places = list(_places(fields))
    for place, choice in list(zip(instructions[::2], instructions[1::2], strict=False))[:3]:
        holder, key = places[place % len(places)]
        with suppress(LookupError):
            if choice % 40 < len(_ODD_VALUES):
                holder[key] = deepcopy(_ODD_VALUES[choice % 40])
            elif choice < 40:
                del holder[key]
            else:
                other, its_key = places[choice % len(places)]
                holder[key] = deepcopy(other[its_key])
    return json.dumps(fields).encode()


def _places(value):
    for key in value if isinstance(value, dict) else range(min(len(value), 3)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from _places(value[key])
