import numpy as np
import pytest
import torch
from scipy.optimize import linprog

from neuralpreset_app.models.predictor import Predictor, inputs_of
from neuralpreset_app.training import pruning
from neuralpreset_app.training.channels import READERS, activations, keep_channels
from neuralpreset_app.training.correction import Plan, Stage, Trainer
from neuralpreset_app.training.correction_data import SpoiledPhotos
from neuralpreset_app.training.correction_scores import flops, parameters, psnr
from neuralpreset_app.training.tensors import trainable


@pytest.fixture(scope="module")
def trainer():
    photos = list(np.random.default_rng(0).integers(0, 256, (3, 24, 32, 3), np.uint8))
    return Trainer(SpoiledPhotos(photos), 100, 0, "cpu")


@pytest.fixture
def model(trainer):
    model = trainer.new_predictor()
    scene = model.layers["scene"].weight
    scene[:] = np.random.default_rng(0).normal(0, 0.1, scene.shape)
    return model


@pytest.fixture(scope="module")
def inputs(trainer):
    return inputs_of(trainer.lessons.draw(np.random.default_rng(0), 4, 32).shot.numpy())


def test_removing_channels_equals_silencing_them(model, inputs):
    kept = {name: np.arange(1, width, 2)[::-1] for name, width in model.widths.items()}
    smaller = keep_channels(model, kept)
    for reader in sum(READERS.values(), ()):
        model.layers[reader].weight[:, ::2] = 0
    assert parameters(smaller) < 140_000
    assert np.allclose(smaller(*inputs).settings, model(*inputs).settings, atol=1e-5)
    assert np.allclose(smaller(*inputs).local, model(*inputs).local, atol=1e-5)


@pytest.mark.parametrize("name", pruning.STRATEGIES)
def test_each_strategy_reaches_its_sparsity(name, model, trainer, inputs):
    full = parameters(model)
    pruned = pruning.STRATEGIES[name](model, 0.5, pruning.Calibration(model, trainer, inputs))
    assert 0.46 * full < parameters(pruned) <= 0.501 * full
    assert (pruned.widths == model.widths) == (name == "magnitude")
    assert parameters(model) == full


def test_zeroed_weights_stay_zero_through_fine_tuning(model, trainer):
    recovery = Plan(0, (Stage("test", 2, 1e-3, 16, 2),))
    levels = dict(
        pruning.prune_gradually(model, pruning.by_magnitude, [0.2, 0.1], trainer, recovery)
    )
    shares = [parameters(levels[level]) / parameters(model) for level in (0.1, 0.2)]
    assert shares == pytest.approx([0.9, 0.8], abs=1e-3)


def test_masking_grows_with_the_sparsity_and_saves_flops(model, trainer, inputs):
    calibration = pruning.Calibration(model, trainer, inputs)
    for sparsity, share in [(0.2, 0.1), (0.6, 0.3)]:
        model = pruning.by_paper(model, sparsity, calibration)
        masked = activations(model, inputs)["conv2"].mean(-1) < model.threshold
        assert masked.mean() == pytest.approx(share, abs=0.02)
    with_mask, settings = flops(model, inputs), model(*inputs).settings
    model.threshold[...] = 0
    assert with_mask < flops(model, inputs)
    assert not np.array_equal(settings, model(*inputs).settings)


def test_spatial_importance_by_hand():
    features = np.array([[[4.0, 2.0], [0.0, -2.0]]])
    # The map of Eq. 10 is (3, 1).
    assert pruning.spatial_importance(features).tolist() == [12, 8]


@pytest.mark.parametrize("sparsity", [0.1, 0.5, 0.7])
def test_allocation_is_the_linear_programs_optimum(sparsity):
    scores, sizes = {"a": 5.0, "b": 1.0, "c": 3.0}, {"a": 600, "b": 100, "c": 900}
    shares = pruning.allocate(scores, sizes, dict.fromkeys(sizes, 0.0), sparsity, cap=0.8)
    best = linprog([5, 1, 3], A_eq=[[600, 100, 900]], b_eq=[1600 * sparsity], bounds=(0, 0.8))
    assert list(shares.values()) == pytest.approx(best.x.tolist())


def test_flops_agree_with_torchs_own_counter(inputs):
    from torch.utils.flop_counter import FlopCounterMode

    model = Predictor()
    with FlopCounterMode(display=False) as counter:
        trainable(model, "cpu")(*map(torch.from_numpy, inputs))
    assert flops(model, inputs) == pytest.approx(counter.get_total_flops() / 4, rel=1e-3)


def test_one_level_of_error_is_48_db():
    assert psnr(np.zeros((4, 4, 3), np.uint8), np.ones((4, 4, 3), np.uint8)) == pytest.approx(
        48.13, abs=0.01
    )
