from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from neuralpreset_app.color.looks import Lut, TableLook
from neuralpreset_app.color.picture import Picture, Preview, quantize, to_float
from neuralpreset_app.color.table import lattice
from neuralpreset_app.editing import rendering
from neuralpreset_app.editing.analysis import analyze
from neuralpreset_app.editing.edit import Correction, Edit, Sliders
from neuralpreset_app.editing.engine import Engine
from neuralpreset_app.editing.style import style_look


@pytest.fixture(scope="module")
def looks(samples):
    return [style_look([Picture(pixels)]) for pixels in samples.values()]


@pytest.mark.parametrize(("palette", "levels"), [(0, 1), (0.25, 1), (1, 2)])
def test_the_table_agrees_with_the_networks_on_every_pixel(engine, samples, looks, palette, levels):
    for pixels, look in zip(samples.values(), looks[1:] + looks[:1], strict=True):
        picture = Picture(pixels)
        grade = engine.grade(analyze(picture), Edit(look, palette=palette))
        direct = rendering.stylize(rendering.normalize(to_float(pixels), grade), grade)
        assert direct.dtype == np.float32
        error = engine.render(picture, grade) - quantize(direct, np.uint8).reshape(pixels.shape) / 1
        assert (abs(error).max(-1) <= levels).mean() >= 0.999


def test_switching_presets_runs_only_sdncm(samples, looks, monkeypatch):
    engine, picture, calls = Engine("cpu"), Picture(samples["portrait"]), Counter()
    analysis, normalize = analyze(picture), rendering.normalize
    for look in looks:
        engine.grade(None, Edit(look))
    encoder = engine.model.encoder
    engine.model.encoder = lambda *a, **k: calls.update(["encode"]) or encoder(*a, **k)
    monkeypatch.setattr(rendering, "normalize", lambda *a: calls.update(["Z"]) or normalize(*a))
    engine.render(picture, engine.grade(analysis, Edit(looks[3])))
    assert calls.keys() == {"encode", "Z"}
    calls.clear()
    results = {
        engine.render(picture, engine.grade(analysis, Edit(look, palette=palette))).tobytes()
        for look in looks[:3]
        for palette in (0, 0.5, 1)
    }
    assert len(results) == 9
    assert not calls


def test_a_drag_of_local_light_reuses_one_table(samples, looks, monkeypatch):
    engine, preview, tables = Engine("cpu"), Preview(samples["interior"]), []
    analysis, stylize, grade, steps = analyze(preview), rendering.stylize, None, []
    monkeypatch.setattr(rendering, "stylize", lambda *a: tables.append(1) or stylize(*a))
    for amount in np.linspace(-0.4, 0.4, 9):
        edit = Edit(looks[0], correction=Correction(offsets=Sliders(local_light=amount)))
        grade = engine.grade(analysis, edit, grade)
        steps.append((grade, engine.render(preview, grade)))
    assert len(tables) == 2
    assert (np.diff([shown.mean() for _, shown in steps]) > 0).all()
    for grade, shown in steps:
        assert abs(shown - engine.render(Picture(preview.pixels), grade) / 1).max() <= 1


def test_the_normaliser_does_not_cancel_a_slider(engine, samples, looks):
    picture = Picture(samples["interior"])
    plain = engine.grade(analyze(picture), Edit(looks[0]))
    darker = Edit(looks[0], correction=Correction(offsets=Sliders(exposure=-1)))
    grade = engine.grade(analyze(picture), darker)
    assert grade.normalization == plain.normalization
    assert engine.render(picture, grade).mean() < 0.85 * engine.render(picture, plain).mean()


def test_turning_auto_on_encodes_the_corrected_photo(engine, samples, looks):
    analysis = analyze(Picture(samples["interior"] // 3))
    plain = engine.grade(analysis, Edit(looks[0]))
    auto = engine.grade(analysis, Edit(looks[0], correction=Correction(auto=True)), plain)
    assert auto.normalization.neutral != plain.normalization.neutral


def test_a_finished_grade_outlives_its_model(engine, samples, looks):
    picture, retrained = Picture(samples["portrait"]), Engine("cpu")
    retrained.model.stylizer.q *= 0.5
    analysis = analyze(picture)
    grade = engine.grade(analysis, Edit(looks[0]))
    reopened = retrained.grade(analysis, grade.edit, grade)
    assert (retrained.render(picture, reopened) == engine.render(picture, grade)).all()
    changed = retrained.grade(analysis, replace(grade.edit, look=looks[1]), grade)
    assert changed.normalization.model != grade.normalization.model


def test_keeping_the_light_skips_the_normaliser(engine, samples):
    picture = Picture(samples["interior"] // 3)
    edit = Edit(TableLook(Lut(lattice(2))))
    adapted, kept = (
        engine.render(picture, engine.grade(analyze(picture), replace(edit, keep_light=keep)))
        for keep in (False, True)
    )
    assert adapted.mean() > 1.2 * picture.pixels.mean()
    assert (kept == picture.pixels).all()


def test_another_photos_auto_does_not_linger(engine, samples, looks):
    picture, edit = Picture(samples["interior"]), Edit(looks[0], correction=Correction(auto=True))
    analysis = analyze(picture)
    hero = engine.grade(analyze(Picture(samples["portrait"] // 6)), replace(edit, look=None))
    engine.grade(analysis, edit, hero)
    fresh = engine.grade(analyze(picture), edit)
    assert engine.grade(analysis, edit).normalization == fresh.normalization


@pytest.mark.parametrize("ground", [0, 255])
def test_a_title_card_is_not_taken_for_a_wrong_exposure(engine, ground):
    card = Picture(np.full((90, 160, 3), ground, np.uint8))
    card.pixels[40:50, 50:110] = 255 - ground
    edit = Edit(TableLook(Lut(lattice(2))), correction=Correction(auto=True))
    assert (engine.render(card, engine.grade(analyze(card), edit)) == card.pixels).all()
