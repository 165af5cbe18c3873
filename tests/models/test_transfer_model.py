import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from neuralpreset_app.color.picture import to_float
from neuralpreset_app.editing.analysis import color_sample
from neuralpreset_app.errors import FileError
from neuralpreset_app.models.comparison import compare, representatives
from neuralpreset_app.models.dncm import dncm
from neuralpreset_app.models.layers import sigmoid
from neuralpreset_app.models.statistics import AXES_AND_LEVELS, QUANTILES, color_statistics
from neuralpreset_app.models.tails import STEPS, tails_of
from neuralpreset_app.models.transfer import SHIPPED_WEIGHTS, load_transfer_model
from neuralpreset_app.models.weights import pack_weights
from neuralpreset_app.training.tensors import trainable


def test_dncm_is_the_documented_formula():
    rng = np.random.default_rng(0)
    x, p, b, t, q = (rng.normal(size=shape) for shape in [(5, 3), (3, 4), 4, (4, 4), (4, 3)])
    expected = x + np.tanh(np.tanh((2 * x - 1) @ p + b) @ t) @ q
    assert dncm(*map(torch.tensor, (x, p, b, t, q))).numpy() == pytest.approx(expected)
    assert dncm(*map(np.float32, (x, p, b, t, q))) == pytest.approx(expected, abs=1e-4)


def test_sigmoid_is_the_logistic_function():
    values = np.float32([*np.linspace(-30, 30, 6001), -np.inf, np.inf])
    assert sigmoid(values.copy()) == pytest.approx(expit(values), abs=4e-6)
    assert 0 <= sigmoid(values.copy()).min() < sigmoid(values).max() <= 1


def test_the_editor_finds_the_matrices_that_training_does(samples):
    def matrices(model, convert):
        colors = np.stack([color_sample(to_float(pixels), 2048) for pixels in samples.values()])
        seen = convert(color_statistics(colors)), convert(representatives(colors, 256))
        photos = model.encoder(*(part[1:] for part in seen), as_style=False)
        styles = model.encoder(*(part[:-1] for part in seen), as_style=True)
        palette = convert(np.linspace(0, 1, len(colors) - 1, dtype=np.float32))
        found = model.stylization(photos, model.normalized_sample(photos), styles, palette)
        return model.normalization(photos), *found

    model = load_transfer_model()
    trained = matrices(trainable(model, "cpu"), torch.from_numpy)
    for ours, torchs in zip(matrices(model, np.asarray), trained, strict=True):
        assert ours.dtype == np.float32
        assert ours == pytest.approx(torchs.detach().numpy(), abs=2e-3)


def test_quantiles_of_a_grey_ramp_are_their_levels():
    ramp = np.linspace(0, 1, 5000, dtype=np.float32)[None, :, None].repeat(3, -1)
    luma = color_statistics(ramp)[0, :QUANTILES].reshape(AXES_AND_LEVELS)[0]
    assert luma[[0, 6, 8, 10, 16]] == pytest.approx([0.002, 0.25, 0.5, 0.75, 0.998], abs=0.003)


@given(st.integers(0, 1000), st.integers(1, 300), st.sampled_from([0, 0.01, 0.3, 3]))
def test_statistics_ignore_the_order_and_number_of_colours(seed, count, spread):
    rng = np.random.default_rng(seed)
    colors = rng.normal(rng.random(3), spread, (1, count, 3)).astype(np.float32)
    statistics = color_statistics(colors)
    assert np.isfinite(statistics).all()
    again = color_statistics(rng.permutation(colors.repeat(2, 1), axis=1))
    assert again == pytest.approx(statistics, abs=0.01)


def test_tails_find_a_glint_and_the_ends_of_a_ramp():
    ramp = np.linspace(40, 200, 20_000).round().astype(np.uint8).repeat(3).reshape(100, 200, 3)
    ramp[50, :2] = 255, 240, 210
    darkest, brightest = 255 * tails_of(ramp).reshape(2, STEPS, 3)
    assert brightest[0] == pytest.approx([255, 240, 210], abs=0.01)
    # The last step holds the ranks from 2% to 3%, which on this ramp lie 4 levels from its ends.
    assert darkest[[0, -1], 0] == pytest.approx([40, 44], abs=0.2)
    assert brightest[-1] == pytest.approx([196] * 3, abs=0.2)


def test_comparison_follows_where_colours_lie_and_not_how_many_there_are():
    def scene(sky, ground, share, rng):
        return np.where(rng.random((1, 600, 1)) < share, sky, ground) + rng.normal(
            0, 0.01, (600, 3)
        )

    rng, sky, ground = (
        np.random.default_rng(0),
        np.array([0.5, 0.7, 0.9]),
        np.array([0.2, 0.3, 0.1]),
    )
    photo = scene(sky, ground, 0.7, rng)
    reframed, lighter = scene(sky, ground, 0.3, rng), scene(sky + 0.04, ground + 0.04, 0.7, rng)
    to_nearby_tones = 12
    assert abs(compare(photo, reframed, 150)[..., to_nearby_tones].mean()) < 0.05
    assert compare(photo, lighter, 150)[..., to_nearby_tones].mean() > 0.5


@given(st.integers(0, 1000), st.integers(1, 40), st.sampled_from([0, 0.01, 0.3, 3]))
def test_comparison_of_any_colours_is_finite(seed, count, spread):
    rng = np.random.default_rng(seed)
    result, style = (rng.normal(rng.integers(2, size=3), spread, (1, count, 3)) for _ in range(2))
    assert abs(compare(result, style, count)).max() < 100


@pytest.mark.parametrize("first", [32, 128, 512])
def test_any_first_few_representatives_keep_the_shares_of_a_photos_colours(first):
    rng = np.random.default_rng(0)
    is_red = rng.permutation(10_000) < 3000
    colors = np.where(is_red[:, None], [0.8, 0.1, 0.1], [0.2, 0.6, 0.9])
    chosen = representatives((colors + rng.normal(0, 0.01, colors.shape))[None], 512)[0, :first]
    # A random sample of 128 would be off by five colours, and one of 512 by ten.
    assert (chosen[:, 0] > 0.5).sum() == pytest.approx(0.3 * first, abs=2)


def test_shipped_weights_are_small():
    assert SHIPPED_WEIGHTS.stat().st_size < 10_000_000


@pytest.mark.parametrize("data", [b"", b"not weights", pack_weights({"x": torch.zeros(1)}, {})])
def test_other_files_are_refused_by_name(tmp_path, data):
    (path := tmp_path / "wrong.safetensors").write_bytes(data)
    with pytest.raises(FileError, match=r"wrong\.safetensors"):
        load_transfer_model(path)
