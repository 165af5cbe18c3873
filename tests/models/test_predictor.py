import numpy as np
import pytest
import torch
from safetensors.torch import load, save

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
from neuralpreset_app.paths import RESOURCES


def size(model):
    return sum(parameter.numel() for parameter in model.parameters())


def test_the_predictor_has_the_papers_size_and_the_shipped_one_at_most_half():
    shipped = load_predictor(RESOURCES / "correction.safetensors")
    assert size(Predictor()) == pytest.approx(420_000, rel=0.02)
    assert size(shipped) <= size(Predictor()) / 2
    assert shipped.threshold > 0


@pytest.mark.parametrize("place", [(0, 0), (77, 131), (170, 255)])
def test_a_view_finds_a_single_glint_anywhere(place):
    photo = np.full((171, 256, 3), 40, np.uint8)
    photo[place] = 250, 240, 200
    assert [250, 240, 200] in view.view_of(photo, 8).T.tolist()


def test_narrow_weights_load_as_they_were_saved(tmp_path):
    model = Predictor(dict.fromkeys(WIDTHS, 8)).eval()
    path = tmp_path / "Ünï.safetensors"
    path.write_bytes(pack_predictor(model))
    photo = np.random.default_rng(0).random((40, 30, 3), np.float32)
    inputs = inputs_of(view.view_of(photo)[None])
    assert torch.equal(load_predictor(path)(*inputs).settings, model(*inputs).settings)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda tensors: b"not weights", "not a readable"),
        (lambda tensors: save(tensors), "not a model"),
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
