from functools import partial

import numpy as np
import pytest
import torch
from PIL import Image

from neuralpreset_app.cli.main import main
from neuralpreset_app.color.table import Table, lattice
from neuralpreset_app.errors import FileError
from neuralpreset_app.formats.cube import encode_cube
from neuralpreset_app.models.transfer import load_transfer_model
from neuralpreset_app.training import loop, transfer
from neuralpreset_app.training.feeding import Feed
from neuralpreset_app.training.perturbations import Looks, load_looks
from neuralpreset_app.training.scenes import Scenes
from neuralpreset_app.training.shoots import draw_shoots
from neuralpreset_app.training.tensors import trainable
from neuralpreset_app.training.transfer_loss import Emphasis, transfer_loss

WARM, FADED = lattice(17) ** np.float32([0.7, 1, 1.4]), 0.2 + 0.7 * lattice(17)
LOOKS = Looks(np.stack([WARM, FADED]), lattice(17).mean(-1, keepdims=True).repeat(3, -1)[None])
NO_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(transfer, "_SHOOTS_A_STEP", 8)


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=NO_GPU)])
def test_each_stage_of_training_lowers_the_loss(samples, device):
    scenes = Scenes(list(samples.values()))

    def loss(model):
        model, rng = trainable(model, device), np.random.default_rng(99)
        return transfer_loss(model, draw_shoots(scenes, LOOKS, 64, rng), Emphasis(), rng).item()

    model = transfer.primed_model(scenes, LOOKS, loop.Schedule(1, 0), device)
    untrained = loss(model)
    model = transfer.primed_model(scenes, LOOKS, loop.Schedule(40, 1e-3), device)
    primed = loss(model)
    transfer.train_transfer(model, scenes, LOOKS, loop.Schedule(60, 1e-4), Emphasis(), device)
    assert loss(model) < 0.97 * primed < 0.8 * untrained


def test_an_interrupted_run_ends_as_an_unbroken_one(samples, tmp_path, monkeypatch):
    def train(checkpoint=None, seed=3):
        schedule, scenes = loop.Schedule(4, seed=seed), Scenes(list(samples.values()))
        model = transfer.primed_model(scenes, LOOKS, schedule, "cpu")
        transfer.train_transfer(model, scenes, LOOKS, schedule, Emphasis(), "cpu", checkpoint)
        return model

    unbroken, steps = train().weights(), []

    def interrupted_once(*arguments):
        steps.append(None)
        if len(steps) == 3:
            raise KeyboardInterrupt
        return transfer_loss(*arguments)

    monkeypatch.setattr(loop, "_CHECKPOINT_SECONDS", -1)
    monkeypatch.setattr(transfer, "transfer_loss", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path / "progress")
    resumed = train(tmp_path / "progress").weights()
    assert len(steps) == 5
    assert all(np.array_equal(resumed[name], tensor) for name, tensor in unbroken.items())
    with pytest.raises(FileError, match="not a checkpoint of this run"):
        train(tmp_path / "progress", seed=4)


def test_helper_processes_draw_the_same_shoots_as_this_one(samples):
    draw = partial(draw_shoots, Scenes(list(samples.values())), LOOKS, 4)
    here, ahead = (list(Feed(draw, 7, device).over(range(3, 6))) for device in ("cpu", "cuda"))
    np.testing.assert_equal(ahead, here)
    assert len({examples[0].tobytes() for examples in here}) == 3


def test_validation_looks_are_never_loaded(tmp_path):
    tables = (np.stack([WARM, FADED]) * 65535).round().astype(np.uint16)
    np.savez(tmp_path / "bank.npz", tables=tables, split=["val", "train"])
    assert load_looks([tmp_path / "bank.npz"]).colorful == pytest.approx(FADED[None], abs=1e-4)


def test_command_trains_from_folders_of_photos_and_cubes(samples, tmp_path, capsys):
    Image.fromarray(samples["autumn"]).save(tmp_path / "é.JPG")
    (tmp_path / "warm.CUBE").write_bytes(encode_cube(Table(WARM), "warm"))
    output = tmp_path / "new" / "model.safetensors"
    command = ["train", "transfer", tmp_path, "--looks", tmp_path, "-o", output, "--steps", 2]
    command = [*map(str, command), "-k", "4", "--device", "cpu"]
    assert main(command) == 0
    assert load_transfer_model(output).stylizer.q.shape == (4, 3)
    assert list(output.parent.iterdir()) == [output]
    assert main(command) == 1
    assert "already exists" in capsys.readouterr().err
