import numpy as np
import pytest

from neuralpreset_app.color.picture import Picture
from neuralpreset_app.editing.harmonize import harmonize, mask_of
from neuralpreset_app.errors import UserError
from neuralpreset_app.formats.photo import read_preview
from neuralpreset_app.paths import RESOURCES

PHOTO = read_preview(RESOURCES / "samples/autumn.jpg", 192)
MASK = np.zeros(PHOTO.shape[:2], bool)
MASK[8:-8, 64:128] = True
COMPOSITE = np.where(MASK[..., None], PHOTO * (0.55, 0.7, 0.9), PHOTO).astype(np.uint8)


def error(pixels):
    return np.abs(pixels[MASK].astype(float) - PHOTO[MASK]).mean()


def test_the_foreground_comes_closer_and_the_background_stays(engine):
    result = harmonize(engine, Picture(COMPOSITE), MASK)
    assert error(result) < 0.7 * error(COMPOSITE)
    assert np.array_equal(result[~MASK], COMPOSITE[~MASK])


def test_a_grey_mask_blends_at_full_depth(engine):
    deep = Picture(COMPOSITE.astype(np.uint16) * 257)
    whole = harmonize(engine, deep, MASK).astype(float)
    part = harmonize(engine, deep, MASK * np.float32(0.75))
    assert np.abs(part - (0.75 * whole + 0.25 * deep.pixels)).max() <= 1


def test_a_cut_out_of_another_size_is_a_mask(engine):
    alpha = (MASK * np.uint8(255)).repeat(2, 0).repeat(2, 1)
    cut_out = Picture(np.zeros((*alpha.shape, 3), np.uint8), alpha=alpha)
    result = harmonize(engine, Picture(COMPOSITE), mask_of(cut_out))
    assert np.array_equal(result, harmonize(engine, Picture(COMPOSITE), MASK))


@pytest.mark.parametrize(
    ("mask", "cause"),
    [(MASK.T, "does not fit"), (MASK & False, "must be white"), (MASK | True, "must be white")],
)
def test_a_useless_mask_is_refused(engine, mask, cause):
    with pytest.raises(UserError, match=cause):
        harmonize(engine, Picture(COMPOSITE), mask)
