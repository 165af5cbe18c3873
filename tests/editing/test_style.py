import numpy as np
import pytest

from benchmarks.surrounds import SURROUNDS, compressed
from neuralpreset_app.color.picture import WHOLE, Picture
from neuralpreset_app.editing.style import content_region, style_look
from neuralpreset_app.errors import UserError


@pytest.mark.parametrize("saved", [np.asarray, compressed])
@pytest.mark.parametrize("surround", SURROUNDS)
def test_the_photo_is_found_inside_its_surround(samples, surround, saved):
    for name, photo in samples.items():
        pixels, box = SURROUNDS[surround](photo)
        found = np.array(content_region(Picture(saved(pixels)))) * (pixels.shape[1::-1] * 2)
        assert found == pytest.approx(box, abs=3), name


@pytest.mark.parametrize("flipped", [False, True])
@pytest.mark.parametrize(("surround", "ground"), [("letterbox", 0), ("dark app", 18)])
def test_a_bar_that_melts_into_a_dark_photo_is_trimmed_too(samples, surround, ground, flipped):
    photo = samples["autumn"]
    rows, columns = np.ogrid[: len(photo), : photo.shape[1]]
    shadow = (columns > 40 + 3 * rows)[:: -1 if flipped else 1, :, None]
    pixels, box = SURROUNDS[surround](np.where(shadow, np.uint8(ground), photo))
    found = np.array(content_region(Picture(compressed(pixels)))) * (pixels.shape[1::-1] * 2)
    assert found == pytest.approx(box, abs=14)


def test_plain_photos_are_not_trimmed(samples):
    assert {content_region(Picture(photo)) for photo in samples.values()} == {WHOLE}


def test_a_studio_backdrop_is_part_of_the_look(samples):
    rows, columns = np.ogrid[:400, :400]
    subject = np.hypot(rows - 220, columns - 200) < 150
    pixels = np.where(subject[..., None], samples["portrait"][:400, :400], np.uint8(250))
    assert content_region(Picture(pixels)) == WHOLE


@pytest.mark.parametrize("color", [(0, 0, 0), (255, 255, 255), (200, 40, 40)])
def test_a_flat_style_is_refused(color):
    grain = np.random.default_rng(0).normal(color, 2, (90, 120, 3))
    with pytest.raises(UserError, match="flat tone"):
        style_look([Picture(grain.clip(0, 255).astype(np.uint8))])


def test_a_look_holds_sorted_colours_and_no_picture(samples):
    colors = style_look([Picture(samples["portrait"])]).colors
    assert colors.tolist() == sorted(colors.tolist())
    assert colors.nbytes < 48_000


def test_transparent_pixels_are_no_part_of_a_look(samples):
    pixels = samples["autumn"].copy()
    alpha = np.full(pixels.shape[:2], 255, np.uint8)
    hidden = np.tri(*alpha.shape, dtype=bool)
    pixels[hidden], alpha[hidden] = (255, 0, 255), 0
    colors = style_look([Picture(pixels, alpha=alpha)]).colors
    assert (colors == (255, 0, 255)).all(1).mean() < 0.005
