from datetime import timedelta

import numpy as np
import pytest

from neuralpreset_app.color.looks import Lut, TableLook
from neuralpreset_app.color.table import lattice
from neuralpreset_app.editing.changes import with_edit
from neuralpreset_app.editing.edit import Edit
from neuralpreset_app.editing.library import Library
from neuralpreset_app.editing.lightbox import Lightbox
from neuralpreset_app.editing.readings import take_reading
from neuralpreset_app.editing.review import review
from neuralpreset_app.editing.shoot import UNEDITED, Frame
from neuralpreset_app.formats.metadata import read_info
from tests.editing.made_shoot import framed, make_shoot, write_photo


def reviewed(photos, edit):
    lightbox, saved = Lightbox(pytest.fail), with_edit(UNEDITED, edit)
    return review(
        [take_reading(lightbox, Frame(photo, saved), read_info(photo)) for photo in photos]
    )


@pytest.mark.parametrize(("minutes", "preset"), [(40, "Clean"), (0, None)])
def test_three_lights_are_found_and_five_spoiled_frames_come_first(tmp_path, minutes, preset):
    scenes = ["mountains"], ["portrait"], ["autumn"]
    groups, spoiled = make_shoot(tmp_path, scenes, 20, timedelta(minutes=minutes), 120)
    result = reviewed(sorted(tmp_path.iterdir()), Edit(preset and Library().find(preset).look))
    # A spoiled frame just where the light changes could belong to either side.
    found = [set(group.photos) - set(spoiled) for group in result.groups]
    assert found == [set(group) - set(spoiled) for group in groups]
    assert set(spoiled) <= set(list(result.findings)[:10])
    if not preset:  # A look takes part of each fault away, and so changes what is left to name.
        said = {reason for photo in spoiled for reason in result.findings[photo].reasons}
        assert {f"{fault} than its group" for fault in ("Darker", "Brighter", "Greener")} <= said


@pytest.mark.parametrize(
    ("cube", "warning"),
    [
        (lattice(5), ""),
        (lattice(5) * np.float32(1.6), "newly clipped highlights"),
        (lattice(5) * np.float32([0.7, 1, 0.8]), "shifted skin"),
    ],
)
def test_a_fault_of_a_whole_group_is_flagged(tmp_path, cube, warning):
    random = np.random.default_rng(0)
    photos = [write_photo(tmp_path / f"{n}.jpg", framed("portrait", random, 120)) for n in range(3)]
    (group,) = reviewed(photos, Edit(TableLook(Lut(cube), adapt=False))).groups
    assert warning in group.warning
    assert bool(warning) == bool(group.warning)


def test_no_photos_make_no_groups():
    assert review([]).groups == []
