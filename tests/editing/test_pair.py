import cv2
import numpy as np
import pytest

from benchmarks.looks_data import psnr, scaled, through, validation_looks, zipped_photos
from neuralpreset_app.color.picture import Picture, quantize, to_float
from neuralpreset_app.color.srgb import LUMA
from neuralpreset_app.editing.analysis import analyze
from neuralpreset_app.editing.edit import Edit
from neuralpreset_app.editing.pair import learn_pair
from neuralpreset_app.errors import UserError
from neuralpreset_app.formats.photo import read_preview
from neuralpreset_app.paths import RESOURCES

BEFORE, OTHER = (read_preview(RESOURCES / f"samples/{n}.jpg", 384) for n in ("portrait", "autumn"))


def edited(pixels):
    """Faded, warm and paler, with a curve."""
    colors = to_float(pixels) ** np.array([0.8, 0.9, 1.15])
    colors += 0.25 * ((colors @ LUMA)[..., None] - colors)
    return quantize(0.06 + 0.9 * colors**2 * (3 - 2 * colors), np.uint8)


def learned(engine, before, after, **options):
    look = learn_pair(engine, Picture(before), Picture(np.ascontiguousarray(after)), **options).look

    def apply(pixels):
        return engine.render(Picture(pixels), engine.grade(analyze(Picture(pixels)), Edit(look)))

    return apply


def straightened(after):
    return cv2.warpAffine(after, cv2.getRotationMatrix2D((120, 120), 3, 1.2), (300, 220))


@pytest.mark.parametrize(
    "export", [np.copy, lambda after: scaled(after, 0.55), straightened, np.rot90]
)
def test_the_edit_is_reproduced_however_the_after_was_exported(engine, export):
    after = edited(BEFORE)
    assert psnr(learned(engine, BEFORE, export(after))(BEFORE), after) > 40


def test_the_hardest_validation_look_is_reproduced_from_a_smaller_after(engine, shared_data):
    before = zipped_photos(shared_data / "photos/val.zip", every=171)[1]
    after = through(validation_looks(shared_data)[19], before)
    assert psnr(learned(engine, before, scaled(after, 0.6))(before), after) > 40


def test_the_edit_carries_over_to_colours_that_the_pair_lacks(engine):
    assert psnr(learned(engine, BEFORE, edited(BEFORE), adapt=False)(OTHER), edited(OTHER)) > 33


def test_a_vignette_is_left_out_of_the_look(engine):
    down, across = np.mgrid[-1 : 1 : OTHER.shape[0] * 1j, -1 : 1 : OTHER.shape[1] * 1j]
    after = (edited(OTHER) * (1 - 0.15 * (down**2 + across**2))[..., None]).round().astype(np.uint8)
    assert psnr(learned(engine, OTHER, after)(OTHER), edited(OTHER)) > 38


def test_a_black_and_white_edit_leaves_no_colour_in_other_photos(engine):
    grey = quantize(to_float(OTHER) @ LUMA, np.uint8)[..., None].repeat(3, axis=-1)
    assert np.ptp(learned(engine, OTHER, grey)(BEFORE), axis=-1).max() <= 1


def test_the_preset_evens_out_a_darker_exposure(engine):
    after, darker = edited(BEFORE), (BEFORE * 0.7).astype(np.uint8)
    assert psnr(learned(engine, BEFORE, after)(darker), after) > psnr(edited(darker), after) + 2


def test_two_different_photos_and_a_blank_one_are_refused(engine):
    with pytest.raises(UserError, match="not show the same photo"):
        learned(engine, BEFORE, OTHER)
    with pytest.raises(UserError, match="all one colour"):
        learned(engine, BEFORE * 0, BEFORE)
