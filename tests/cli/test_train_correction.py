import shutil

import numpy as np
import pytest
from PIL import Image

from neuralpreset_app.cli.main import main
from neuralpreset_app.editing.auto import Corrector, correct_colors
from neuralpreset_app.editing.edit import Correction
from neuralpreset_app.paths import RESOURCES


@pytest.fixture(scope="module")
def retouched(tmp_path_factory):
    """A photographer who warms everything, with files named as people name them."""
    folder = tmp_path_factory.mktemp("Hochzeit Müller")
    (folder / "Before").mkdir()
    (folder / "after").mkdir()
    for path in sorted((RESOURCES / "samples").glob("*.jpg"))[:4]:
        before = Image.open(path).resize((60, 40))
        before.save(folder / "Before" / f"{path.stem.upper()}.JPG", quality=98)
        after = np.array(before.resize((90, 60))) * [1, 0.9, 0.7]
        Image.fromarray(after.astype(np.uint8)).save(folder / "after" / f"{path.stem}.png")
    return folder


def train(*arguments):
    return main(["train", *map(str, arguments)])


def test_pairs_teach_auto_a_photographers_own_retouching(retouched, tmp_path):
    weights = tmp_path / "mine.safetensors"
    assert train("correction", "--pairs", retouched, "--effort", 0.05, "-o", weights) == 0
    photo = np.array(Image.open(retouched / "Before" / "INTERIOR.JPG"), np.float32) / 255

    def miss(corrector):
        result = correct_colors(photo, corrector.estimate(photo), Correction(auto=True))
        return np.abs(result - photo * [1, 0.9, 0.7]).mean()

    assert miss(Corrector(weights)) < miss(Corrector()) / 2


def test_training_on_photos_is_seeded_and_resumes(retouched, tmp_path):
    command = ["correction", retouched / "Before", "--effort", 0.0002, "--checkpoints"]
    for name, folder in [("first", "a"), ("again", "b"), ("resumed", "a")]:
        assert train(*command, tmp_path / folder, "-o", tmp_path / name) == 0
    assert len({(tmp_path / name).read_bytes() for name in ("first", "again", "resumed")}) == 1


def test_cross_validation_reports_before_and_after(retouched, capsys):
    assert train("correction", "--pairs", retouched, "--folds", 2, "--effort", 0.01) == 0
    scores = [float(line.split()[-2]) for line in capsys.readouterr().out.splitlines()[1:]]
    assert len(scores) == 3
    assert scores[2] > scores[1]


def test_one_command_makes_the_models_the_tables_and_the_plot(retouched, tmp_path):
    options = ["--effort", 0.0001, "--strategies", "paper", "--levels", 10, "-o", tmp_path]
    assert train("prune", retouched / "Before", *options) == 0
    assert (tmp_path / "tables.md").read_text().count("| paper | 10% |") == 2
    assert Image.open(tmp_path / "pruning.png").width > 500
    assert Corrector(tmp_path / "paper-10.safetensors").model.threshold > 0


def test_existing_results_are_never_overwritten(retouched, tmp_path, capsys):
    (weights := tmp_path / "mine.safetensors").write_bytes(b"precious")
    assert train("correction", "--pairs", retouched, "-o", weights) == 1
    assert train("prune", "--pairs", retouched, "-o", tmp_path) == 1
    assert weights.read_bytes() == b"precious"
    assert "already exists" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.unlink(), "INTERIOR.JPG: has no after photo"),
        (lambda path: Image.new("RGB", (50, 50)).save(path), "interior.png: is cropped"),
        (lambda path: path.write_bytes(b"x"), "interior.png: not a readable"),
        (lambda path: shutil.copy(path, path.with_suffix(".tif")), "same name as interior.png"),
    ],
)
def test_a_bad_pair_is_named(retouched, tmp_path, capsys, damage, message):
    folder = shutil.copytree(retouched, tmp_path / "pairs")
    damage(folder / "after" / "interior.png")
    assert train("correction", "--pairs", folder, "-o", tmp_path / "mine.safetensors") == 1
    assert message in capsys.readouterr().err


def test_photos_and_pairs_together_are_a_wrong_call(retouched, tmp_path):
    with pytest.raises(SystemExit, match="2"):
        train("correction", retouched, "--pairs", retouched, "-o", tmp_path / "mine.safetensors")
