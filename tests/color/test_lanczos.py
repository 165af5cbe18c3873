import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from neuralpreset_app.color.lanczos import reduced

SIDES = st.tuples(st.integers(32, 150), st.integers(0, 400))


@given(SIDES, SIDES, st.integers(0, 1000), st.booleans())
def test_it_gives_pillows_pixels(across, down, seed, threaded):
    size = across[0], down[0]
    # Clear of black and white, because Pillow clips its overshoot after the other pass.
    pixels = np.random.default_rng(seed).integers(50, 206, (sum(down), sum(across), 3), np.uint8)
    expected = np.array(Image.fromarray(pixels).resize(size, Image.Resampling.LANCZOS), int)
    error = reduced(pixels, size, threaded) - expected
    assert abs(error).max() <= 2
    assert abs(error.mean()) < 0.06


@pytest.mark.parametrize("color", [(0, 0, 0), (255, 255, 255), (1, 128, 254)])
@pytest.mark.parametrize("shape", [(33, 20_000), (9_000, 47)])
def test_a_flat_colour_stays_exact_however_far_it_is_reduced(color, shape):
    assert (reduced(np.full((*shape, 3), color, np.uint8), (32, 32)) == color).all()


def test_the_overshoot_at_an_edge_clips_and_does_not_wrap_around():
    pixels = np.zeros((100, 100, 3), np.uint8)
    pixels[50:, 50:] = 255
    small = reduced(pixels, (70, 70))
    assert small[36:, 36:].min() > 240
    assert max(small[:34].max(), small[:, :34].max()) < 15


def test_detail_too_fine_for_the_result_leaves_no_moire():
    stripes = np.zeros((300, 300, 3), np.uint8)
    stripes[::2, ::2] = stripes[1::2, 1::2] = 255
    assert abs(reduced(stripes, (205, 205))[3:-3, 3:-3] - 127.5).max() <= 1


@pytest.mark.parametrize(
    ("dtype", "size"), [(np.uint8, (31, 40)), (np.uint8, (40, 65)), (np.uint16, (40, 40))]
)
def test_what_the_kernel_cannot_do_is_refused(dtype, size):
    with pytest.raises(ValueError, match="cannot be reduced"):
        reduced(np.zeros((64, 64, 3), dtype), size)
