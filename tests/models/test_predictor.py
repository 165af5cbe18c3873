import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import load, save

from neuralpreset_app.color.picture import to_float
from neuralpreset_app.editing.analysis import shrink
from neuralpreset_app.errors import FileError
from neuralpreset_app.models import view
from neuralpreset_app.models.predictor import (
    FORMAT,
    WIDTHS,
    Predictor,
    inputs_of,
    load_predictor,
    pack_predictor,
)
from neuralpreset_app.models.weights import read_weights
from neuralpreset_app.paths import RESOURCES
from neuralpreset_app.training.tensors import trainable


def size(model):
    return sum(values.size for values in model.weights(learned_only=True).values())


def test_the_predictor_has_the_papers_size_and_the_shipped_one_at_most_half():
    shipped = load_predictor(RESOURCES / "correction.safetensors")
    assert size(Predictor()) == pytest.approx(420_000, rel=0.02)
    stored, _ = read_weights(RESOURCES / "correction.safetensors")
    assert (
        sum(stored[name].size for name in shipped.weights(learned_only=True))
        <= size(Predictor()) / 2
    )
    assert shipped.threshold > 0


@pytest.mark.parametrize("place", [(0, 0), (77, 131), (170, 255)])
def test_a_view_finds_a_single_glint_anywhere(place):
    photo = np.full((171, 256, 3), 40, np.uint8)
    photo[place] = 250, 240, 200
    assert [250, 240, 200] in view.view_of(photo, 8).T.tolist()


def test_narrow_weights_load_as_they_were_saved(tmp_path):
    model = Predictor(dict.fromkeys(WIDTHS, 8)).randomize(np.random.default_rng(0))
    path = tmp_path / "Ünï.safetensors"
    path.write_bytes(pack_predictor(model))
    photo = np.random.default_rng(0).random((40, 30, 3), np.float32)
    inputs = inputs_of(view.view_of(photo)[None])
    assert np.array_equal(load_predictor(path)(*inputs).settings, model(*inputs).settings)


def test_weights_of_the_first_format_predict_as_they_did():
    """The shipped file is one. The values are what its own code gave."""
    thumbnail = shrink(np.array(Image.open(RESOURCES / "samples/interior.jpg")) // 2, 256)
    settings = load_predictor(RESOURCES / "correction.safetensors")(
        *inputs_of(view.view_of(thumbnail)[None])
    ).settings
    assert settings[0, :3] == pytest.approx([2.0557, 0.0109, 0.0932], abs=1e-3)


def test_a_dark_subject_in_the_middle_is_told_from_one_in_a_corner():
    middle, side = np.full((2, 60, 60, 3), 0.8, np.float32)
    middle[20:40, 20:40] = side[:20, :20] = 0.1
    centers = view.statistics_of(np.stack([view.view_of(middle), view.view_of(side)]))[:, -4:]
    assert (centers[0] < 0).all()
    assert (centers[1] > 0).all()


@pytest.mark.parametrize("side", [17, view.SIDE])
def test_the_editor_predicts_what_training_does(samples, side):
    model = load_predictor(RESOURCES / "correction.safetensors")
    inputs = inputs_of(np.stack([view.view_of(to_float(p) / 2, side) for p in samples.values()]))
    trained = trainable(model, "cpu")(*map(torch.from_numpy, inputs))
    for ours, torchs in zip(model(*inputs), trained, strict=True):
        assert ours.dtype == np.float32
        assert ours == pytest.approx(torchs.detach().numpy(), abs=2e-4)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda tensors: b"not weights", "not a readable"),
        (lambda tensors: save(tensors), "not a model"),
        (lambda t: save({"center": t["center"].bfloat16()}, {"format": FORMAT}), "not a readable"),
        (lambda tensors: save({"center": tensors["center"]}, {"format": FORMAT}), "damaged"),
        (lambda t: save(t | {"center": t["center"][:5]}, {"format": FORMAT}), "damaged"),
        (lambda t: save(t | {"center": t["center"] / 0}, {"format": FORMAT}), "invalid numbers"),
        (
            lambda t: save(t | {"layers.conv2.bias": torch.ones(10**5)}, {"format": FORMAT}),
            "impossible size",
        ),
    ],
)
def test_a_wrong_weights_file_is_named_with_its_cause(tmp_path, damage, cause):
    path = tmp_path / "mine.safetensors"
    path.write_bytes(damage(load(pack_predictor(Predictor(dict.fromkeys(WIDTHS, 8))))))
    with pytest.raises(FileError, match=rf"mine\.safetensors.*{cause}"):
        load_predictor(path)
