from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import numpy as np
import pytest
from skimage.color import deltaE_ciede2000, rgb2lab

from neuralpreset_app.color.picture import Picture, to_float
from neuralpreset_app.editing.bursts import burst_leaders, stops_to_leader
from neuralpreset_app.editing.changes import with_edit
from neuralpreset_app.editing.edit import Correction, Edit
from neuralpreset_app.editing.lightbox import Lightbox
from neuralpreset_app.editing.shoot import UNEDITED, Frame
from neuralpreset_app.editing.style import style_look
from neuralpreset_app.formats.metadata import PhotoInfo
from tests.editing.made_shoot import START, framed, lit, write_photo


def scene(name):
    return framed(name, np.random.default_rng(1), 300)


def with_red_dress(pixels):
    dressed = pixels.copy()
    dressed[40:, 200:290] = 190, 20, 35
    return dressed


def test_a_burst_is_a_quick_run_from_one_camera():
    shots = {"a": (0, "1"), "other": (0.5, "2"), "b": (1, "1"), "c": (3, "1"), "later": (6, "1")}
    infos = [
        (Path(name), PhotoInfo(START + timedelta(seconds=at), serial=serial))
        for name, (at, serial) in shots.items()
    ]
    assert burst_leaders([*infos, (Path("undated"), PhotoInfo())]) == {
        Path("b"): Path("a"),
        Path("c"): Path("a"),
    }


def test_exposure_is_measured_past_what_enters_the_frame():
    leader = scene("mountains")
    frame = with_red_dress(lit(leader, 2**-0.4))
    assert stops_to_leader(to_float(frame), to_float(leader)) == pytest.approx(0.4, abs=0.02)


def test_another_scene_or_another_light_is_no_burst():
    leader = scene("mountains")
    for frame in (scene("interior"), scene("autumn"), lit(leader, (1.2, 1, 0.8)), lit(leader, 0.2)):
        assert stops_to_leader(to_float(frame), to_float(leader)) is None


@pytest.mark.parametrize("auto", [False, True])
@pytest.mark.parametrize("name", ["mountains", "interior", "portrait"])
def test_nothing_flickers_when_a_red_dress_enters(tmp_path, name, auto):
    lightbox, first = Lightbox(pytest.fail), scene(name)
    second = with_red_dress(lit(first, 2**-0.3))
    leader, follower = (
        write_photo(tmp_path / "1.png", first),
        write_photo(tmp_path / "2.png", second),
    )
    edit = Edit(style_look([Picture(scene("dandelions"))]), correction=Correction(auto=auto))
    saved = with_edit(UNEDITED, edit)

    def beside_the_dress(pixels, frame):
        return rgb2lab(lightbox.render(Picture(pixels), lightbox.finish(frame))[:, :200])

    wanted = beside_the_dress(first, Frame(leader, saved))
    shared, alone = (
        deltaE_ciede2000(beside_the_dress(second, Frame(follower, saved, follows)), wanted).mean()
        for follows in (leader, None)
    )
    assert shared < min(1, alone)


@pytest.mark.parametrize(
    "change", [{"strength": 0}, {"keep_light": True}, {"look": None, "tone": 0.5}]
)
def test_exposure_is_evened_only_while_the_look_evens_light(tmp_path, change):
    lightbox, first = Lightbox(pytest.fail), scene("autumn")
    leader, follower = (
        write_photo(tmp_path / "1.png", first),
        write_photo(tmp_path / "2.png", lit(first, 0.5)),
    )
    saved = with_edit(UNEDITED, edit := Edit(style_look([Picture(scene("sunset"))])))
    saved = replace(saved, grade=lightbox.finish(Frame(follower, saved, leader)))
    assert saved.grade.stops == pytest.approx(1, abs=0.03)
    assert (
        lightbox.finish(Frame(follower, with_edit(saved, replace(edit, **change)), leader)).stops
        == 0
    )
