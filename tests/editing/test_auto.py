from dataclasses import astuple, replace

import numpy as np
import pytest
from PIL import Image

from neuralpreset_app.color.lookup import lookup
from neuralpreset_app.color.srgb import from_linear, to_linear
from neuralpreset_app.color.table import Table, lattice
from neuralpreset_app.editing.analysis import shrink
from neuralpreset_app.editing.auto import Corrector, correct_colors, gain_map, white_balance_for
from neuralpreset_app.editing.edit import Correction, Sliders
from neuralpreset_app.editing.grade import Estimate
from neuralpreset_app.errors import UserError
from neuralpreset_app.paths import RESOURCES

AUTO = Correction(auto=True)
LIFT = Correction(offsets=Sliders(local_light=1))
ESTIMATE = Estimate(
    Sliders(exposure=0.8, temperature=0.2, contrast=0.3, saturation=0.2),
    np.array([0.05, 0.02, 0, 0, -0.01, 0, 0, 0, 0, 0, 0, -0.02, 0.01], np.float32),
    np.ones((10, 10), np.float32),
)


@pytest.fixture(scope="module")
def corrector():
    return Corrector()


def sample(name, long_edge=256):
    return shrink(np.array(Image.open(RESOURCES / "samples" / f"{name}.jpg")), long_edge)


def fix(corrector, photo):
    return correct_colors(photo, corrector.estimate(photo), AUTO).clip(0, 1)


def lifted(photo, thumbnail):
    return lookup(Table(lattice(2)), photo, gain=gain_map(thumbnail, None, LIFT), threaded=False)


@pytest.mark.parametrize("correction", [Correction(), replace(AUTO, amount=0)])
def test_at_rest_nothing_changes(correction):
    assert np.array_equal(correct_colors(lattice(5), ESTIMATE, correction), lattice(5))
    assert gain_map(sample("portrait"), ESTIMATE, correction) is None


def test_auto_without_its_remainder_is_only_the_sliders_it_shows():
    by_auto = correct_colors(lattice(5), ESTIMATE, replace(AUTO, remainder=0))
    by_hand = correct_colors(lattice(5), None, Correction(offsets=ESTIMATE.sliders))
    assert np.array_equal(by_auto, by_hand)
    assert not np.allclose(by_auto, correct_colors(lattice(5), ESTIMATE, AUTO), atol=0.005)


@pytest.mark.parametrize("name", ["portrait", "interior", "mountains"])
def test_the_sliders_read_the_fault(corrector, name):
    good = sample(name)
    # A stop and a half under, with 0.3 stops too much red and too little blue.
    shot = from_linear(to_linear(good) * np.exp2(np.float32([-1.2, -1.5, -1.8])))
    before, after = corrector.estimate(good).sliders, corrector.estimate(shot).sliders
    assert after.exposure - before.exposure == pytest.approx(1.5, abs=0.4)
    assert after.temperature - before.temperature == pytest.approx(-0.3, abs=0.15)
    assert np.abs(fix(corrector, shot) - good).mean() < np.abs(shot - good).mean() / 2


def test_a_good_portrait_stays_as_it_was(corrector):
    photo = sample("portrait")
    assert np.abs(fix(corrector, photo) - photo).mean() < 3 / 255


def test_a_sunset_stays_warm(corrector):
    photo = sample("sunset")
    warmth = [(p[..., 0] - p[..., 2]).clip(0).mean() for p in (photo, fix(corrector, photo))]
    assert warmth[1] > 0.8 * warmth[0]


@pytest.mark.parametrize("shape", [(1, 1, 3), (1, 256, 3), (200, 3, 3)])
@pytest.mark.parametrize("value", [0, 0.5, 1, 3, -0.2])
def test_flat_tiny_and_out_of_range_photos_give_finite_results(corrector, shape, value):
    photo = np.full(shape, value, np.float32)
    estimate = corrector.estimate(photo)
    assert np.isfinite([*astuple(estimate.sliders), *estimate.remainder]).all()
    assert np.isfinite(gain_map(photo, estimate, replace(LIFT, auto=True)).coefficients).all()


@pytest.mark.parametrize("correction", [Correction(), AUTO, replace(AUTO, amount=0.5)])
@pytest.mark.parametrize("spot", [(0.55, 0.48, 0.38), (0.2, 0.25, 0.3), (0.9, 0.95, 0.8)])
def test_the_eyedropper_makes_the_spot_grey(correction, spot):
    spot = np.float32(spot)
    correction = replace(correction, offsets=Sliders(exposure=-0.5, temperature=0.4))
    offsets = white_balance_for(spot, ESTIMATE, correction)
    assert np.ptp(correct_colors(spot, ESTIMATE, replace(correction, offsets=offsets))) < 1 / 255
    assert offsets.exposure == -0.5


def test_the_eyedropper_refuses_black():
    with pytest.raises(UserError, match="too dark"):
        white_balance_for(np.zeros(3, np.float32), None, Correction())


@pytest.mark.parametrize(("dark", "bright"), [(0.15, 0.8), (0.3, 0.6)])
def test_local_light_leaves_no_halo_round_a_silhouette(dark, bright):
    photo = np.full((600, 900, 3), bright, np.float32)
    photo[203:, 311:577] = dark
    result = lifted(photo, shrink(photo, 256))
    figure, sky = result[photo == np.float32(dark)], result[photo == np.float32(bright)]
    assert figure.mean() > 1.2 * dark
    assert np.ptp(figure) < 2 / 255
    assert np.ptp(sky) < 2 / 255


def test_local_light_looks_the_same_in_a_preview_and_at_full_size():
    full = sample("mountains", 1200)
    thumbnail = shrink(full, 256)
    preview = lifted(shrink(full, 400), thumbnail)
    assert np.abs(preview - shrink(full, 400)).mean() > 5 / 255
    assert np.abs(shrink(lifted(full, thumbnail), 400) - preview).mean() < 1 / 255
