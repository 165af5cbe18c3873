import zipfile

import cv2
import numpy as np
import pytest

from neuralpreset_app.cli.main import main
from neuralpreset_app.color.picture import Picture, to_float
from neuralpreset_app.editing.analysis import analyze
from neuralpreset_app.editing.library import Library
from neuralpreset_app.editing.presets import preset_edit
from neuralpreset_app.formats.cube import read_cube
from neuralpreset_app.formats.npreset import read_preset
from neuralpreset_app.formats.photo import read_photo, read_preview
from neuralpreset_app.paths import RESOURCES

PHOTO = read_preview(RESOURCES / "samples/autumn.jpg", 160)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save("client.png", PHOTO)
    save("dark.png", PHOTO // 2)
    return tmp_path


def save(name, pixels):
    cv2.imwrite(name, pixels[..., ::-1])


def run(command):
    return main(command.split())


def test_a_created_preset_has_its_details_and_no_trace_of_the_photo(folder):
    details = "--author Ana --licence CC0-1.0 --tag warm --tag soft --strength 80 --palette 50"
    assert run(f"preset create client.png dark.png -o Été.npreset {details}") == 0
    preset = read_preset(folder / "Été.npreset")
    assert (preset.name, preset.author, preset.tags) == ("Été", "Ana", ("warm", "soft"))
    assert (preset.strength, preset.palette) == (0.8, 0.5)
    with zipfile.ZipFile("Été.npreset") as archive:
        assert b"client" not in archive.read("preset.json")


def test_without_a_file_a_new_preset_goes_into_the_library(capsys):
    assert run("preset create client.png --name <b>x</b> --tag wedding") == 0
    capsys.readouterr()
    assert run("preset list <b> wedding") == 0
    assert capsys.readouterr().out.split() == ["My", "presets", "<b>x</b>", "wedding"]


def test_a_pair_becomes_a_preset_that_export_applies(folder):
    assert run("preset from-pair client.png dark.png -o dark.npreset") == 0
    assert run("export client.png -o out --preset dark.npreset --format png") == 0
    result = read_photo(folder / "out/client.png").pixels
    assert np.abs(result.astype(int) - PHOTO // 2).mean() < 1


def test_a_look_exported_for_a_photo_is_that_photos_table(engine, folder):
    assert run("preset export moody -o neutral.cube") == 0
    assert run("preset export moody -o dark.cube --for dark.png") == 0
    preset, dark = Library().find("Moody"), Picture(PHOTO // 2)
    ours = to_float(engine.render(dark, engine.grade(analyze(dark), preset_edit(preset))))
    colors = to_float(dark.pixels)
    for name, wanted in (("dark", ours), ("neutral", preset.look.lut.apply(colors))):
        assert np.abs(read_cube(folder / f"{name}.cube").apply(colors) - wanted).mean() < 1 / 255


def test_every_exported_kind_but_the_profile_imports_again(capsys):
    names = "a.cube", "b.PNG", "c.npreset", "d.xmp"
    assert [run(f"preset export Noir -o {name} --strength 50") for name in names] == [0] * 4
    assert run(f"preset import {' '.join(names)} --adapt") == 1
    assert "d.xmp: " in capsys.readouterr().err
    own = [entry.preset for entry in Library().entries() if not entry.built_in]
    assert [(p.name, p.strength) for p in own] == [("a", 1), ("b", 1), ("Noir 2", 0.5)]
    assert all(preset.look.adapt for preset in own)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("preset create gone.jpg -o a.npreset", "gone.jpg: the file is not there"),
        ("preset create client.png -o a.cube", "must end in .npreset"),
        ("preset export Noir -o client.png", "already there"),
        ("preset import client.png", "not a HaldCLUT"),
        ("harmonize client.png --mask dark.png -o a.bmp", "must end in"),
    ],
)
def test_a_failure_is_one_clear_line_and_writes_nothing(folder, capsys, command, cause):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert run(command) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_misspelt_preset_is_a_wrong_call_with_a_hint(folder, capsys):
    with pytest.raises(SystemExit, match="2"):
        run("preset export Nior -o a.cube")
    assert "Did you mean 'Noir'" in capsys.readouterr().err


def test_harmonize_changes_only_what_the_mask_shows(folder):
    mask = np.zeros_like(PHOTO)
    mask[:, 60:100] = 255
    composite = np.where(mask, PHOTO // 2, PHOTO)
    save("mask.png", mask)
    save("pasted.png", composite)
    assert run("harmonize pasted.png --mask mask.png -o done.tif") == 0
    result = read_photo(folder / "done.tif").pixels
    assert np.array_equal(result[mask == 0], PHOTO[mask == 0])
    assert result[mask > 0].mean() > 1.1 * composite[mask > 0].mean()


def test_video_takes_a_preset_by_name(folder):
    clips = pytest.importorskip("benchmarks.clips")
    clips.write(folder / "in.mp4", clips.pan("autumn", 5))
    assert run("video in.mp4 -o out.mp4 --preset Noir") == 0
    assert np.ptp(clips.read(folder / "out.mp4"), axis=-1).max() <= 2
