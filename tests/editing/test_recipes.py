from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage.color import deltaE_ciede2000, rgb2lab

from neuralpreset_app.color.picture import to_float
from neuralpreset_app.color.srgb import LUMA
from neuralpreset_app.editing.darkroom import Band, LookRecipe
from neuralpreset_app.editing.library import BUILT_IN_GROUPS
from neuralpreset_app.editing.recipes import RECIPES, write_built_in_presets
from neuralpreset_app.formats.npreset import read_preset
from neuralpreset_app.formats.photo import read_preview
from neuralpreset_app.paths import BUILT_IN_PRESETS, RESOURCES

SHIPPED = {path.name: read_preset(path) for path in BUILT_IN_PRESETS.glob("*.npreset")}
LOOKS = {preset.name: preset for preset in SHIPPED.values() if preset.group in RECIPES}
# The ColorChecker's light and dark skin, and a fairer and a deeper complexion.
SKIN = np.array([[235, 195, 175], [194, 150, 130], [115, 82, 68], [80, 50, 38]], np.float32) / 255


def lab_of(name, colors):
    return rgb2lab(LOOKS[name].look.lut.apply(colors))


def test_the_shipped_presets_are_what_the_recipes_give(tmp_path):
    rebuilt = {path.name: read_preset(path) for path in write_built_in_presets(tmp_path)}
    assert rebuilt == SHIPPED


def test_there_are_at_least_24_looks_in_groups_and_all_are_small():
    assert len(LOOKS) >= 24
    groups = Counter(preset.group for preset in SHIPPED.values())
    assert set(groups) == set(BUILT_IN_GROUPS)
    assert min(groups.values()) >= 3
    assert max(path.stat().st_size for path in BUILT_IN_PRESETS.iterdir()) < 90_000


def test_any_two_looks_can_be_told_apart():
    photos = [read_preview(path, 32) for path in sorted((RESOURCES / "samples").glob("*.jpg"))]
    colors = to_float(np.vstack([photo.reshape(-1, 3) for photo in photos]))
    results = {name: lab_of(name, colors) for name in LOOKS}
    apart = {
        (a, b): deltaE_ciede2000(results[a], results[b]).mean() for a, b in combinations(LOOKS, 2)
    }
    assert {pair: error for pair, error in apart.items() if error < 2.5} == {}


def test_a_grey_ramp_keeps_rising_gently():
    ramp = np.linspace(0, 1, 49, dtype=np.float32)[:, None].repeat(3, axis=1)
    for name, preset in LOOKS.items():
        slopes = np.diff(preset.look.lut.apply(ramp) @ LUMA) * 48
        assert 0.1 < slopes.min() <= slopes.max() < 1.8, name


def test_skin_of_every_complexion_stays_skin():
    for name in (name for name, preset in LOOKS.items() if preset.group != "Black and white"):
        _, a, b = lab_of(name, SKIN).T
        hue, chroma = np.degrees(np.arctan2(b, a)), np.hypot(a, b)
        assert ((hue > 20) & (hue < 80) & (chroma > 9) & (chroma < 36)).all(), (name, hue, chroma)


@given(st.tuples(*[st.floats(0, 1)] * 3))
def test_an_empty_recipe_changes_nothing(color):
    assert LookRecipe().develop(np.array(color)) == pytest.approx(color, abs=1e-5)


def test_a_band_touches_only_its_own_hues():
    grass, sky = np.array([[0.3, 0.55, 0.25], [0.35, 0.55, 0.9]])
    recipe = LookRecipe(green=Band(chroma=0))
    assert np.ptp(recipe.develop(grass)) < 0.06
    assert recipe.develop(sky) == pytest.approx(sky, abs=1e-5)
