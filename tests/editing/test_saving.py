import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from neuralpreset_app.color.looks import StyleLook
from neuralpreset_app.color.picture import Picture
from neuralpreset_app.editing import saving
from neuralpreset_app.editing.analysis import analyze
from neuralpreset_app.editing.edit import Edit
from neuralpreset_app.editing.edit_json import saved_to_json
from neuralpreset_app.editing.grade import Grade, SavedEdit
from neuralpreset_app.editing.saving import Saver
from neuralpreset_app.editing.sidecar import load_edit, save_edit
from neuralpreset_app.formats.metadata import PhotoInfo

# The disk takes three sidecars and then hangs, as a slow one does in effect.
KILLED = """
import sys, threading
from dataclasses import replace
from pathlib import Path
from neuralpreset_app.editing import saving
from neuralpreset_app.editing.sidecar import load_edit

folder, save, written = Path(sys.argv[1]), saving.save_edit, []
hero = load_edit(folder / "799.jpg")

def slowly(photo, saved):
    written.append(photo)
    if len(written) == 2:
        saver.save({written[0]: replace(hero, rating=1)})
    if len(written) > 3:
        print("hanging", flush=True)
        threading.Event().wait()
    return save(photo, saved)

saving.save_edit = slowly
saver = saving.Saver(print)
saver.save({folder / f"{n}.jpg": replace(hero, rating=4) for n in range(800)})
threading.Event().wait()
"""


def test_a_kill_amid_800_sidecars_loses_no_edit(tmp_path, engine, user_home):
    pixels = np.random.default_rng(0).integers(0, 256, (16, 16, 3), np.uint8)
    grade = engine.grade(analyze(Picture(pixels)), Edit(StyleLook(pixels[0]), strength=0.7))
    save_edit(tmp_path / "799.jpg", SavedEdit(grade))
    with subprocess.Popen(
        [sys.executable, "-c", KILLED, tmp_path], stdout=subprocess.PIPE, text=True
    ) as editor:
        said = editor.stdout.readline()
        editor.kill()
    assert said == "hanging\n"
    assert len(list(tmp_path.glob("*.npedit"))) == 4

    saver, photos = Saver(pytest.fail), [tmp_path / f"{n}.jpg" for n in range(800)]
    at_once = saver.read(photos[-2:])
    saver.close()
    assert [record.saved.rating for record in at_once] == [4, 4]
    saved = [load_edit(photo) for photo in photos]
    assert [each.rating for each in saved] == [1] + [4] * 799
    assert {each.grade.edit for each in saved} == {grade.edit}
    assert saved[-1].grade.normalization == grade.normalization
    assert not list(user_home.glob("journals/*.json"))


def test_closing_writes_the_last_edit(tmp_path):
    saver = Saver(pytest.fail)
    for stars in range(6):
        saver.save({tmp_path / "a.jpg": SavedEdit(rating=stars)})
    saver.close()
    assert load_edit(tmp_path / "a.jpg").rating == 5


def test_a_damaged_journal_is_reported_and_saving_goes_on(tmp_path, user_home):
    (user_home / "journals").mkdir()
    (user_home / "journals" / "1-1.json").write_text("[[1")
    warnings = []
    saver = Saver(warnings.append)
    saver.save({tmp_path / "a.jpg": SavedEdit(flag="pick")})
    saver.close()
    assert "could not be recovered" in warnings[0]
    assert load_edit(tmp_path / "a.jpg").flag == "pick"


def test_a_journal_of_the_first_release_is_recovered(tmp_path, user_home):
    journal, photo = user_home / "journals" / "4000000-1750000000.json", tmp_path / "a.jpg"
    journal.parent.mkdir()
    edit = saved_to_json(SavedEdit(rating=2), journal).decode()
    journal.write_text(json.dumps([[edit, [str(photo)]]]))
    Saver(pytest.fail).close()
    assert load_edit(photo).rating == 2


def test_two_windows_on_one_folder_keep_each_others_changes(tmp_path):
    photo, opened = tmp_path / "a.jpg", SavedEdit(rating=1)
    look = Grade(Edit(StyleLook(np.eye(3, dtype=np.uint8)), strength=0.7))
    save_edit(photo, opened)
    for change in ({"grade": look, "look_name": "Ours"}, {"rating": 5}, {"flag": "pick"}):
        window = Saver(pytest.fail)
        window.save({photo: replace(opened, **change)}, {photo: opened})
        window.close()
    saved = load_edit(photo)
    assert (saved.grade.edit, saved.look_name) == (look.edit, "Ours")
    assert (saved.rating, saved.flag) == (5, "pick")


def test_an_undo_while_its_edit_is_being_written_is_saved(tmp_path, monkeypatch):
    photo, plain, rated = tmp_path / "a.jpg", SavedEdit(), SavedEdit(rating=3)

    def undone_meanwhile(photo, saved):
        if saved.rating:
            saver.save({photo: plain}, {photo: rated})
        return save_edit(photo, saved)

    monkeypatch.setattr(saving, "save_edit", undone_meanwhile)
    saver = Saver(pytest.fail)
    saver.save({photo: rated}, {photo: plain})
    saver.close()
    assert load_edit(photo) == plain


def test_one_photo_whose_facts_cannot_be_read_leaves_the_others_readable(tmp_path, monkeypatch):
    photos = [tmp_path / "a.jpg", tmp_path / "b.jpg"]
    save_edit(photos[1], SavedEdit(rating=2))
    monkeypatch.setattr(saving, "read_info", lambda photo: {photos[1]: PhotoInfo()}[photo])
    saver = Saver(pytest.fail)
    odd, other = saver.read(photos)
    saver.close()
    assert "a.jpg" in odd.damage
    assert other.saved.rating == 2
