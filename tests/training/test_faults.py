import numpy as np
import pytest
import torch

from neuralpreset_app.models import filters
from neuralpreset_app.models.view import EXTREMES
from neuralpreset_app.training import faults


def views(count=32):
    return 0.1 + 0.5 * torch.rand(count, 3, 64 + EXTREMES, generator=torch.manual_seed(0))


@pytest.mark.parametrize("fault", faults.SHARES)
@pytest.mark.parametrize("level", [0.0, 1.0])
def test_black_and_white_frames_give_finite_examples(fault, level):
    examples = fault(torch.full_like(views(), level), np.random.default_rng(0))
    assert examples.shot.isfinite().all()
    assert examples.good.isfinite().all()


@pytest.mark.parametrize("fault", [faults.wrong_settings, faults.strong_cast, faults.low_light])
def test_the_true_sliders_undo_most_of_the_fault(fault):
    shot, good, truth = fault(views(), np.random.default_rng(0))
    settings = torch.nn.functional.pad(truth.nan_to_num(), (0, filters.SETTINGS - truth.shape[1]))
    left = (filters.apply_global(shot, settings) - good).abs().mean()
    assert left < (shot - good).abs().mean() / 4


def test_the_same_seed_gives_the_same_faults():
    first, second, other = (faults.spoil(views(), np.random.default_rng(s)) for s in (1, 1, 2))
    assert torch.equal(first.shot, second.shot)
    assert not torch.equal(first.shot, other.shot)
