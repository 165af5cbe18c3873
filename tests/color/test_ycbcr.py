import numpy as np
import pytest

from neuralpreset_app.color.table import Table, lattice
from neuralpreset_app.color.ycbcr import BT601, BT709, PlaneLookup, YCbCr

RED = np.array([1, 0, 0], np.float32)


@pytest.mark.parametrize(
    ("space", "codes"),
    [
        (YCbCr(BT709), (63, 102, 240)),
        (YCbCr(BT601), (81, 90, 240)),
        (YCbCr(BT601, full_range=True), (76, 85, 255.5)),
        (YCbCr(BT709, bits=10), (250, 409, 960)),
    ],
)
def test_red_has_the_codes_of_the_standard_colour_bars(space, codes):
    step = 1 / 255 if space.bits == 8 else 64 / 65535
    assert space.from_srgb(RED) / step == pytest.approx(codes, abs=0.5)
    assert space.to_srgb(space.from_srgb(RED)) == pytest.approx(RED, abs=1e-5)


@pytest.mark.parametrize("bits", [8, 10])
@pytest.mark.parametrize("chroma_shape", [(50, 8), (100, 8), (100, 16)])
def test_a_table_that_changes_nothing_returns_every_code(bits, chroma_shape):
    random, dtype = np.random.default_rng(0), np.uint8 if bits == 8 else np.uint16
    shapes = (100, 16), chroma_shape, chroma_shape
    planes = [random.integers(0, 2**bits, shape, dtype) for shape in shapes]
    # A decoder's rows are padded, so the planes are not contiguous.
    out = [np.zeros((height, width + 5), dtype)[:, :width] for height, width in shapes]
    PlaneLookup(Table(lattice(17)), bits)(planes, out)
    assert all(np.array_equal(plane, result) for plane, result in zip(planes, out, strict=True))


def test_ten_bit_codes_stay_within_ten_bits():
    planes = [np.full((4, 4), 1000, np.uint16) for _ in range(3)]
    out = [np.empty((4, 8), np.uint16)[:, :4] for _ in range(3)]
    PlaneLookup(Table(lattice(2) * 1.5), 10)(planes, out)
    assert (np.array(out) == 1023).all()
