"""What the fuzzer runs. A parser may refuse a file with a FileError, and may do nothing else."""

import warnings
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from fuzz.inputs import edited_photo
from neuralpreset_app.color.looks import TableLook
from neuralpreset_app.editing.edit_json import saved_from_json
from neuralpreset_app.errors import FileError
from neuralpreset_app.formats.cube import decode_cube
from neuralpreset_app.formats.npreset import Preset, decode_preset, encode_preset

COLORS = np.array([[0, 0, 0], [0.25, 0.5, 0.75], [1, 1, 1]], np.float32)


def check(kind, data):
    """Whatever is accepted must be of use: it gives real colours, without a warning."""
    read, use = _TARGETS[kind]
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        content = None
        with suppress(FileError):
            content = read(data, Path(f"fuzz.{kind}"))
        if content is not None:
            use(content)


def _use_preset(preset):
    if isinstance(preset.look, TableLook):
        assert np.isfinite(preset.look.lut.apply(COLORS)).all()
    assert decode_preset(encode_preset(preset), Path("again.npreset")) == preset


def _use_edit(saved):
    """Open the photo, and then move its palette."""
    engine, analysis, _ = edited_photo()
    for edit in (saved.grade.edit, replace(saved.grade.edit, palette=1)) if saved.grade else ():
        # Weights that are gone are the one fault that shows only now.
        with suppress(FileError):
            grade = engine.grade(analysis, edit, saved.grade)
            assert np.isfinite(engine.table(grade, size=2).values).all()


_TARGETS = {
    "cube": (decode_cube, lambda lut: _use_preset(Preset("Fuzz", TableLook(lut)))),
    "npreset": (decode_preset, _use_preset),
    "npedit": (saved_from_json, _use_edit),
}
