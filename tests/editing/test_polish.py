from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from neuralpreset_app import transfer
from neuralpreset_app.color.lab import to_lab
from neuralpreset_app.color.picture import Picture, quantize, to_float
from neuralpreset_app.color.srgb import LUMA
from neuralpreset_app.editing import polish
from neuralpreset_app.editing.analysis import analyze
from neuralpreset_app.editing.edit import Edit
from neuralpreset_app.editing.grade import SavedEdit
from neuralpreset_app.editing.sidecar import load_edit, save_edit
from neuralpreset_app.editing.style import style_look


def edited(pixels):
    """A wavy curve for each channel, of a kind that no training look has."""
    colors = to_float(pixels)
    waves = np.sin(np.pi * colors * np.float32([3, 4, 2]))
    return quantize(colors + waves * np.float32([0.05, 0.04, -0.07]), np.uint8)


def distance(first, second):
    return np.linalg.norm(to_lab(to_float(first)) - to_lab(to_float(second)), axis=-1).mean()


def test_an_edit_of_the_same_frame_is_recovered_at_full_palette(samples, monkeypatch):
    def error():
        pairs = [(pixels, edited(pixels)) for pixels in samples.values()]
        return np.mean([distance(transfer(shot, edit, palette=1), edit) for shot, edit in pairs])

    polished = error()
    monkeypatch.setattr(polish, "FROM_PALETTE", 1)
    assert polished < min(3, 0.6 * error())


def test_an_unrelated_style_keeps_greys_rising(engine, samples):
    for photo, style in permutations(samples.values(), 2):
        edit = Edit(style_look([Picture(style)]), palette=1)
        table = engine.table(engine.grade(analyze(Picture(photo)), edit), size=17).values
        assert np.diff(table[range(17), range(17), range(17)].clip(0, 1) @ LUMA).min() > -0.002


def test_the_palette_slider_has_no_jump_where_it_sets_in(samples):
    photo, start = samples["autumn"], polish.FROM_PALETTE
    below, above = (transfer(photo, edited(photo), palette=start + by) for by in (0, 0.001))
    assert distance(below, above) == pytest.approx(0, abs=0.1)


def test_it_is_saved_whole(engine, samples, tmp_path):
    picture = Picture(samples["portrait"])
    edit = Edit(style_look([Picture(edited(picture.pixels))]))
    grade = engine.grade(analyze(picture), replace(edit, palette=1))
    save_edit(tmp_path / "a.jpg", SavedEdit(grade))
    reopened = load_edit(tmp_path / "a.jpg").grade
    assert (engine.render(picture, reopened) == engine.render(picture, grade)).all()
