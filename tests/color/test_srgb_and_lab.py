import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from neuralpreset_app.color.lab import to_lab
from neuralpreset_app.color.srgb import from_linear, to_linear


def test_the_standards_values():
    assert to_linear(np.array([0, 0.04045, 0.5, 1])) == pytest.approx(
        [0, 0.0031308, 0.2140411, 1], abs=1e-6
    )
    assert from_linear(np.array([0.18])) == pytest.approx(0.4613561, abs=1e-6)


@given(st.floats(-4, 4))
def test_the_curve_is_mirrored_and_can_be_undone(value):
    values = np.array([value])
    assert to_linear(-values) == -to_linear(values)
    assert from_linear(to_linear(values)) == pytest.approx(values, abs=1e-6)


@pytest.mark.parametrize(
    ("color", "lab"),
    [
        ((1, 1, 1), (100, 0, 0)),
        ((0, 0, 0), (0, 0, 0)),
        ((1, 0, 0), (53.24, 80.09, 67.20)),
        ((0, 0, 1), (32.30, 79.19, -107.86)),
    ],
)
def test_published_lab_values(color, lab):
    assert to_lab(np.float32(color)) == pytest.approx(lab, abs=0.03)
    assert to_lab(torch.tensor(color, dtype=torch.float32)).numpy() == pytest.approx(lab, abs=0.03)


def test_black_has_a_finite_gradient():
    black = torch.zeros(3, requires_grad=True)
    to_lab(from_linear(black)).sum().backward()
    assert black.grad.isfinite().all()
