import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms

from neuralpreset_app.color import icc
from neuralpreset_app.color.convert import convert
from neuralpreset_app.color.curves import PowerCurve
from neuralpreset_app.color.hdr import HLG, PQ, coded_space
from neuralpreset_app.color.icc_tables import TableSpace
from neuralpreset_app.color.picture import SRGB, Picture, quantize, to_float
from neuralpreset_app.color.spaces import (
    ADOBE_RGB,
    DISPLAY_P3,
    REC2020,
    display_space,
    profile_of,
    profile_space,
)

LCMS_SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))
NOISE = np.random.default_rng(0).integers(0, 256, (32, 32, 3), np.uint8)
unit = st.floats(0, 1, width=32)


@pytest.mark.parametrize(
    ("space", "srgb", "expected"),
    [
        (DISPLAY_P3, (1, 0, 0), (234, 51, 35)),  # as CSS Color 4 converts it
        (ADOBE_RGB, (1, 0, 0), (219, 0, 0)),
        (ADOBE_RGB, (0, 1, 0), (144, 255, 60)),
    ],
)
def test_srgb_primaries_have_their_published_values(space, srgb, expected):
    assert quantize(space.from_srgb(np.float32(srgb)), np.uint8).tolist() == list(expected)


@given(st.sampled_from([DISPLAY_P3, ADOBE_RGB, REC2020]), st.tuples(unit, unit, unit))
def test_colours_outside_srgb_survive_the_way_through_it(space, color):
    returned = space.from_srgb(space.to_srgb(np.float32(color)))
    assert space.decode(returned) == pytest.approx(space.decode(np.float32(color)), abs=2e-6)


@pytest.mark.parametrize("space", [SRGB, DISPLAY_P3, ADOBE_RGB])
def test_little_cms_reads_our_profiles_as_we_mean_them(space):
    muted = NOISE // 3 + 90  # inside sRGB, away from where 8-bit rounding is magnified
    profile = ImageCms.ImageCmsProfile(io.BytesIO(profile_of(space)))
    theirs = ImageCms.profileToProfile(Image.fromarray(muted), profile, LCMS_SRGB, 1)
    assert np.abs(np.asarray(theirs, int) - convert(Picture(muted, space))).max() <= 1
    assert profile_space(profile_of(space)) == space


def test_another_programs_srgb_profile_is_known_as_srgb():
    assert profile_space(LCMS_SRGB.tobytes()) is SRGB


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("output", [SRGB, ADOBE_RGB])
def test_fast_conversion_agrees_with_the_formulas(dtype, output):
    exact = quantize(output.from_srgb(DISPLAY_P3.to_srgb(to_float(NOISE))), dtype)
    fast = convert(Picture(NOISE, DISPLAY_P3), output, dtype)
    assert np.abs(exact.astype(int) - fast).max() <= (1 if dtype == np.uint8 else 8)


def test_a_profile_run_by_little_cms_agrees_with_the_same_one_read_by_us():
    space, colors = TableSpace(profile_of(DISPLAY_P3)), to_float(NOISE // 3 + 90)
    assert space.to_srgb(colors) == pytest.approx(DISPLAY_P3.to_srgb(colors), abs=1 / 255)
    assert space.from_srgb(colors) == pytest.approx(DISPLAY_P3.from_srgb(colors), abs=1 / 255)


def test_a_display_gets_its_own_gamma_or_else_srgb():
    profile = icc.write_profile("Display", np.array(DISPLAY_P3.primaries), PowerCurve(2.0))
    grey = display_space(profile).from_srgb(np.full(3, 0.5, np.float32))
    assert grey == pytest.approx([0.21404**0.5] * 3, abs=1e-4)
    assert display_space(b"") is SRGB


@pytest.mark.parametrize(("transfer", "grey", "white"), [(PQ, 0.38, 0.58), (HLG, 0.38, 0.75)])
def test_hdr_keeps_mid_grey_and_rolls_highlights_off(transfer, grey, white):
    """The signal levels of 26 and 203 nits are from ITU-R BT.2408."""
    signals = np.float32([grey, white, 0.9, 1])[:, None].repeat(3, axis=1)
    shown = coded_space(9, transfer).to_srgb(signals)[:, 1]
    assert shown[0] == pytest.approx(0.393, abs=0.01)  # 26 / 203 in sRGB
    assert 0.85 < shown[1] < shown[2] < shown[3] <= 1


@given(st.sampled_from([0, 1]), st.lists(st.tuples(st.integers(0, 599), st.integers(0, 255))), unit)
def test_a_damaged_profile_is_refused_or_gives_finite_colours(which, changes, kept):
    data = bytearray([profile_of(ADOBE_RGB), LCMS_SRGB.tobytes()][which])
    for place, value in changes:
        data[place % len(data)] = value
    try:
        space = profile_space(bytes(data if kept > 0.3 else data[: int(kept * 3 * len(data))]))
    except icc.ProfileError:
        return
    assert np.isfinite(space.to_srgb(to_float(NOISE))).all()
