import subprocess
import sys

import numpy as np
import pytest

from neuralpreset_app import UserError, correct, transfer
from neuralpreset_app.color.lab import to_lab
from neuralpreset_app.color.picture import quantize, to_float

DEPTHS = [np.uint8, np.uint16, np.float32]


def lab(pixels):
    return to_lab(to_float(pixels))


def distance(first, second):
    return np.linalg.norm(lab(first) - lab(second), axis=-1).mean()


def warm_and_faded(pixels):
    return quantize(0.12 + 0.83 * to_float(pixels) ** np.float32([0.85, 1, 1.25]), np.uint8)


def test_importing_loads_neither_torch_nor_qt():
    check = "import sys, neuralpreset_app; assert not {'torch', 'PySide6'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


@pytest.mark.parametrize("dtype", DEPTHS)
def test_every_depth_gives_the_same_picture_and_leaves_its_input(samples, dtype):
    photo, style = (quantize(to_float(samples[name]), dtype) for name in ("interior", "sunset"))
    photo.flags.writeable = style.flags.writeable = False
    result = transfer(photo, style)
    assert (result.shape, result.dtype) == (photo.shape, dtype)
    expected = transfer(samples["interior"], samples["sunset"])
    assert abs(to_float(result) - to_float(expected)).max() <= 1 / 255


@pytest.mark.parametrize("dtype", DEPTHS)
def test_strength_zero_returns_the_input_exactly(samples, dtype):
    photo = quantize(np.random.default_rng(0).random((50, 60, 3)), dtype)
    result = transfer(photo, samples["sunset"], strength=0)
    assert (result == photo).all()
    assert result is not photo


def test_a_look_is_carried_from_one_half_of_a_scene_to_the_other(samples):
    left, right = np.array_split(samples["mountains"], 2, axis=1)
    wanted = warm_and_faded(left)
    assert distance(transfer(left, warm_and_faded(right)), wanted) < 0.6 * distance(left, wanted)


def test_full_palette_reproduces_a_grade_of_the_same_frame(samples):
    photo, wanted = samples["interior"], warm_and_faded(samples["interior"])
    assert distance(transfer(photo, wanted, palette=1), wanted) < 0.4 * distance(photo, wanted)


def test_a_photo_in_its_own_style_is_unchanged(samples):
    for photo in samples.values():
        assert distance(transfer(photo, photo), photo) < 0.3


def test_strength_scales_the_change(samples):
    photo, style = samples["interior"], warm_and_faded(samples["autumn"])
    half, whole, more = (distance(transfer(photo, style, s), photo) for s in (0.5, 1, 1.5))
    assert half / whole == pytest.approx(0.5, abs=0.08)
    assert more / whole == pytest.approx(1.5, abs=0.2)


def test_tone_and_colour_have_separate_amounts(samples):
    photo, style = samples["interior"], warm_and_faded(samples["autumn"])
    tone, color = (
        abs(lab(transfer(photo, style, **{off: 0})) - lab(photo)) for off in ("color", "tone")
    )
    assert color[..., 0].mean() < 0.3 * tone[..., 0].mean()
    assert tone[..., 1:].mean() < 0.3 * color[..., 1:].mean()


def test_a_region_or_a_list_chooses_the_styles_colours(samples):
    photo, first, second = samples["interior"], samples["sunset"][:200], samples["autumn"][:200]
    both = np.vstack([first, second])
    assert (transfer(photo, both, region=(0, 0.5, 1, 1)) == transfer(photo, second)).all()
    assert distance(transfer(photo, [first, second]), transfer(photo, both)) < 1


@pytest.mark.parametrize("shape", [(1, 1, 3), (1, 3000, 3), (3000, 2, 3)])
def test_photos_of_any_shape(samples, shape):
    photo = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    assert transfer(photo, samples["sunset"]).shape == correct(photo).shape == shape


def test_wrong_arguments_name_their_fault(samples):
    photo = samples["interior"]
    with pytest.raises(TypeError, match="style must be uint8, uint16 or float32, not float64"):
        transfer(photo, photo / 255)
    with pytest.raises(ValueError, match=r"photo must have the shape \(height, width, 3\)"):
        transfer(photo[..., 0], photo)
    with pytest.raises(UserError, match="strength must be from 0% to 150%"):
        transfer(photo, photo, strength=80)
    with pytest.raises(UserError, match="amount must be from 0% to 150%"):
        correct(photo, float("nan"))
