import subprocess
import sys

import numpy as np
import pytest

from neuralpreset_app.color.looks import StyleLook
from neuralpreset_app.color.picture import Picture
from neuralpreset_app.editing.analysis import analyze
from neuralpreset_app.editing.edit import Edit
from neuralpreset_app.editing.saving import Saver
from neuralpreset_app.editing.sidecar import SavedEdit, load_edit, save_edit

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
