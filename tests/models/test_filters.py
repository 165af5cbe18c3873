import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from neuralpreset_app.models import filters

GREYS = torch.linspace(0, 1, 65).expand(1, 3, -1)
amounts = st.floats(-1, 1, width=32)


def settings(**sliders):
    values = torch.zeros(1, filters.SETTINGS)
    for name, value in sliders.items():
        values[0, filters.SLIDERS.index(name)] = value
    return values


def through(color, **sliders):
    """By NumPy, as in the editor, which must agree with torch, as in training."""
    colors, values = torch.tensor(color, dtype=torch.float32)[None, :, None], settings(**sliders)
    result = filters.apply_global(colors.numpy(), values.numpy())
    assert result == pytest.approx(filters.apply_global(colors, values).numpy(), abs=1e-6)
    return result.flatten().tolist()


def test_every_filter_is_zero_at_rest_even_outside_srgb():
    colors = torch.rand(1, 3, 500, generator=torch.Generator().manual_seed(0)) * 2.5 - 0.5
    # With gradients wanted, no filter is skipped.
    result = filters.apply_global(colors, settings().requires_grad_())
    assert (result - colors).abs().max() < 1e-5


def test_one_stop_doubles_the_light():
    # 18% and 36% grey in sRGB.
    assert through([0.4614] * 3, exposure=1) == pytest.approx([0.6343] * 3, abs=5e-4)


def test_temperature_is_a_stop_more_red_and_a_stop_less_blue_at_the_same_luminance():
    light = [((value + 0.055) / 1.055) ** 2.4 for value in through([0.4614] * 3, temperature=1)]
    assert (light[0] / light[1], light[2] / light[1]) == pytest.approx((2, 0.5), rel=1e-3)
    luminance = 0.2126 * light[0] + 0.7152 * light[1] + 0.0722 * light[2]
    assert luminance == pytest.approx(0.18, abs=1e-3)


def test_positive_tint_is_magenta():
    red, green, blue = through([0.5] * 3, tint=0.5)
    assert red == pytest.approx(blue)
    assert green < 0.5 < red


def test_no_saturation_is_monochrome():
    assert through([1, 0, 0], saturation=-1) == pytest.approx([0.2126] * 3, abs=1e-6)


def test_highlights_recover_detail_above_white():
    dimmer, brighter = (through([value] * 3, highlights=-1)[0] for value in (1.1, 1.4))
    assert dimmer + 0.05 < brighter < 1
    assert through([0.4] * 3, highlights=-1) == pytest.approx([0.4] * 3)


def test_shadows_keep_hue_black_and_white():
    red, green, blue = through([0.2, 0.1, 0.05], shadows=1)
    assert red > 0.28
    assert (red / green, green / blue) == pytest.approx((2, 2))
    assert through([0] * 3, shadows=1) + through([1] * 3, shadows=1) == [0, 0, 0, 1, 1, 1]


def test_affine_is_a_matrix_and_an_offset():
    values = settings()
    values[0, filters.AFFINE] = torch.tensor([0, 0.5, 0, 0, 0, 0, 0, 0.1, 0, 0, -1, 0])
    result = filters.apply_global(torch.tensor([[[0.2], [0.4], [0.6]]]), values)
    assert result.flatten().tolist() == pytest.approx([0.4, 0.5, 0])


@given(st.floats(-7, 7, width=32), amounts, amounts, amounts, amounts, amounts)
def test_no_setting_reverses_tones(exposure, contrast, highlights, shadows, gamma, local):
    values = settings(exposure=exposure, contrast=contrast, highlights=highlights, shadows=shadows)
    values[0, filters.GAMMA] = gamma
    gain = filters.local_gain(GREYS[:, :1], torch.ones(()), torch.tensor(local))
    result = filters.apply_global(filters.apply_gain(GREYS, gain), values)
    assert result.isfinite().all()
    assert (result.diff(dim=-1) > -1e-5).all()


@given(amounts)
def test_the_opposite_contrast_undoes_it(amount):
    there = filters.apply_global(GREYS, settings(contrast=amount))
    assert (filters.apply_global(there, settings(contrast=-amount)) - GREYS).abs().max() < 1e-5
