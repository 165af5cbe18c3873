"""Other programs, given our files, must show what our own export shows."""

import os
import shutil
import subprocess

import cv2
import numpy as np
import PyOpenColorIO as ocio
import pytest

from neuralpreset_app.color.picture import Picture, to_float
from neuralpreset_app.editing.analysis import analyze
from neuralpreset_app.editing.edit import Edit
from neuralpreset_app.editing.library import Library
from neuralpreset_app.editing.look_export import export_look
from neuralpreset_app.editing.presets import open_preset, preset_edit
from neuralpreset_app.editing.style import style_look
from neuralpreset_app.errors import FileError
from neuralpreset_app.formats.photo import read_preview
from neuralpreset_app.paths import RESOURCES

PHOTO = Picture(read_preview(RESOURCES / "samples/portrait.jpg", 256))


@pytest.fixture(scope="module", params=["style", "Teal and Orange"])
def exported(request, engine, tmp_path_factory):
    """A folder with the photo and the look's files, and our own result."""
    if request.param == "style":
        edit = Edit(style_look([Picture(read_preview(RESOURCES / "samples/sunset.jpg", 256))]))
    else:
        edit = preset_edit(Library(tmp_path_factory.mktemp("none")).find(request.param))
    folder, grade = tmp_path_factory.mktemp("look"), engine.grade(analyze(PHOTO), edit)
    cv2.imwrite(str(folder / "photo.tif"), PHOTO.pixels[..., ::-1])
    for name in ("look.cube", "look.png"):
        export_look(engine, grade, folder / name, "Look")
    ours = engine.render(PHOTO, grade)
    assert levels_apart(ours, PHOTO.pixels) > 3
    return folder, ours


def levels_apart(first, second):
    return 255 * np.abs(to_float(first) - to_float(second)).mean()


def run(command, folder, result):
    if not shutil.which(command[0]):
        pytest.skip(f"needs {command[0]}")
    settings = {"RT_SETTINGS": str(folder / "rt"), "RT_CACHE": str(folder / "rt")}
    subprocess.run(command, cwd=folder, env=os.environ | settings, check=True, capture_output=True)
    return cv2.imread(str(folder / result), cv2.IMREAD_UNCHANGED)[..., 2::-1]


def check(theirs, ours):
    print(f"{levels_apart(theirs, ours):.2f} of 255")
    assert levels_apart(theirs, ours) < 1


@pytest.mark.parametrize(
    "options", ["-vf lut3d=look.cube cube.png", "-i look.png -lavfi haldclut hald.png"]
)
def test_ffmpeg_matches(exported, options):
    folder, ours = exported
    command = ["ffmpeg", "-i", "photo.tif", *options.split()]
    check(run(command, folder, command[-1]), ours)


def test_opencolorio_matches(exported):
    folder, ours = exported
    transform = ocio.FileTransform(str(folder / "look.cube"))
    theirs = to_float(PHOTO.pixels)
    ocio.Config.CreateRaw().getProcessor(transform).getDefaultCPUProcessor().applyRGB(theirs)
    check(theirs, ours)


def test_rawtherapee_matches(exported):
    folder, ours = exported
    (folder / "look.pp3").write_text(
        f"[Film Simulation]\nEnabled=true\nClutFilename={folder / 'look.png'}\nStrength=100\n"
        "[Color Management]\nOutputProfile=RTv4_sRGB\n"
    )
    options = "-q -p look.pp3 -n -b16 -o rt.png -c photo.tif"
    check(run(["rawtherapee-cli", *options.split()], folder, "rt.png"), ours)


@pytest.mark.parametrize("name", ["look.cube", "look.png"])
def test_an_imported_lut_applies_exactly_as_it_is(engine, exported, name):
    folder, ours = exported
    grade = engine.grade(analyze(PHOTO), preset_edit(open_preset(folder / name)))
    assert levels_apart(engine.render(PHOTO, grade), ours) < 0.2


def test_an_unknown_format_is_refused(engine, tmp_path):
    with pytest.raises(FileError, match=r"\.cube, \.png, \.xmp"):
        export_look(engine, engine.grade(None, Edit()), tmp_path / "look.3dl", "Look")
