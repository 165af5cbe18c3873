import errno
import os
import random
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from neuralpreset_app.color.looks import Lut, TableLook
from neuralpreset_app.color.picture import Picture
from neuralpreset_app.color.table import lattice
from neuralpreset_app.editing.analysis import analyze
from neuralpreset_app.editing.edit import Edit
from neuralpreset_app.editing.grade import Grade, SavedEdit
from neuralpreset_app.errors import UserError
from neuralpreset_app.export import admission
from neuralpreset_app.export.batch import Batch
from neuralpreset_app.export.grading import Grading
from neuralpreset_app.export.journal import Journal
from neuralpreset_app.export.recipe import Recipe
from neuralpreset_app.formats.atomic import Draft
from neuralpreset_app.formats.photo import read_photo
from neuralpreset_app.processes import process_mark
from tests.photo_files import difference, save, save_dng, scene, sensor_light


@pytest.fixture
def shoot(tmp_path):
    for number in range(6):
        save(tmp_path / "shoot" / f"{number}.jpg", scene(number))
    return tmp_path / "shoot"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def contents(folder):
    """Hidden files too."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def before_each(action):
    """Grading that changes nothing, and calls `action` in the middle of each photo."""

    def grade_for(photo, _):
        action(photo)

    return Grading(grade_for=grade_for)


def cancelled_at(stem, paths, folder, recipe=None):
    cancel = threading.Event()
    grading = before_each(lambda photo: photo.stem == stem and cancel.set())
    batch = Batch(paths, folder, recipe, grading, workers=1, cancel=cancel)
    report = batch.run()
    batch.join()
    return report


def test_sources_that_want_one_name_each_get_their_own(tmp_path, out):
    names = ("x/a.jpg", "x/a.png", "y/A.JPG", "y/a-2.jpg")
    sources = [save(tmp_path / name, scene(seed)) for seed, name in enumerate(names)]
    written = Batch(sources, out).run().written
    assert [written[s].name for s in sources] == ["a.jpg", "a-3.jpg", "A-4.jpg", "a-2.jpg"]
    for seed, source in enumerate(sources):
        assert difference(read_photo(written[source]).pixels, scene(seed)).mean() < 2


@pytest.mark.parametrize(
    ("existing", "names", "kept"),
    [
        ("number", {"0.JPG", "0-2.jpg"}, True),
        ("skip", {"0.JPG"}, True),
        ("overwrite", {"0.JPG"}, False),
    ],
)
def test_a_file_that_is_already_there(shoot, out, existing, names, kept):
    out.mkdir()
    (out / "0.JPG").write_bytes(b"mine")
    report = Batch([shoot / "0.jpg"], out, Recipe(existing=existing)).run()
    assert set(contents(out)) == names
    assert (contents(out)["0.JPG"] == b"mine") == kept
    assert bool(report.skipped) == (existing == "skip") != bool(report.written)


def test_no_original_is_replaced_even_when_told_to_overwrite(shoot):
    raw, png = save_dng(shoot / "1.dng", sensor_light()), save(shoot / "2.png")
    before = contents(shoot)
    same_folder = shoot / ".." / "shoot"
    report = Batch([shoot / "0.jpg", raw, png], same_folder, Recipe(existing="overwrite")).run()
    assert {path.name for path in report.written.values()} == {"0-2.jpg", "1-2.jpg", "2-2.jpg"}
    assert before.items() <= contents(shoot).items()


def test_a_raw_and_jpeg_pair_is_exported_once(shoot, out):
    raw = save_dng(shoot / "1.DNG", sensor_light())
    assert Batch([shoot], out).run().written[raw] == out / "1.jpg"
    assert len(contents(out)) == 6


def test_subfolders_are_mirrored_and_the_output_is_never_walked(shoot):
    save(shoot / "party" / "late" / "0.jpg")
    for _ in range(2):
        Batch([shoot], shoot / "out", Recipe(existing="overwrite"), recursive=True).run()
    assert set(contents(shoot / "out")) == {*(f"{n}.jpg" for n in range(6)), "party/late/0.jpg"}


def test_names_follow_the_template(tmp_path, out):
    tags = {"Exif.Photo.DateTimeOriginal": "2025:06:21 14:30:05"}
    source = save(tmp_path / "Église" / "IMG.1 {x}.jpg", tags=tags)
    recipe = Recipe(template="{date} {time} {folder} {look} {number} {name}")
    written = Batch([source], out, recipe).run().written
    assert written[source].name == "2025-06-21 143005 Église original 001 IMG.1 {x}.jpg"


def test_a_batch_equals_single_exports_byte_for_byte(shoot, tmp_path, engine):
    grading = Grading(Edit(TableLook(Lut(lattice(9) ** 1.5))), engine=engine)
    Batch([shoot], tmp_path / "together", grading=grading, workers=4).run()
    for photo in shoot.iterdir():
        Batch([photo], tmp_path / "alone", grading=grading).run()
    assert contents(tmp_path / "together") == contents(tmp_path / "alone")
    assert len(set(contents(tmp_path / "alone").values())) == 6


def test_bad_photos_are_listed_and_the_rest_exported(shoot, out):
    (shoot / "1.jpg").write_bytes((shoot / "1.jpg").read_bytes()[:2000])
    (shoot / "3.jpg.npedit").write_text("{")
    save(shoot / "wide.png", np.zeros((1, 20_000, 3), np.uint8))
    grading = before_each(lambda photo: (shoot / "5.jpg").unlink(missing_ok=True))
    progress = []
    report = Batch([shoot], out, Recipe("webp"), grading, workers=1).run(progress.append)
    causes = ("partly copied", "3.jpg.npedit", "moved or deleted", "16383 pixels")
    for line, cause in zip(report.problems(), causes, strict=True):
        assert cause in line
    assert set(contents(out)) == {"0.webp", "2.webp", "4.webp"}
    assert report.summary() == "Exported 3 of 7 photos; 4 failed."
    assert (progress[-1].done, progress[-1].failed, progress[-1].seconds_left) == (7, 4, 0)


def test_a_full_disk_leaves_no_partial_file_and_can_be_resumed(shoot, out, monkeypatch):
    room = iter(range(2))

    def fsync(_):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        report = Batch([shoot], out, workers=1).run()
    assert [error.cause for error in report.failed.values()] == [
        "cannot be written: the disk is full"
    ] * 4
    assert {name for name in contents(out) if "journal" not in name} == {"0.jpg", "1.jpg"}
    assert len(Batch([shoot], out).run().written) == 4
    assert len(contents(out)) == 6


def test_a_read_only_folder_fails_once_and_at_the_start(shoot, out, monkeypatch):
    def refuse(*_):
        raise PermissionError(errno.EACCES, "Permission denied")

    monkeypatch.setattr(Path, "touch", refuse)  # a real one would not stop root
    with pytest.raises(UserError, match=r"out: cannot be written: the folder is read-only"):
        Batch([shoot], out).run()
    assert not contents(out)


def test_cancel_does_not_wait_for_a_slow_photo_and_reports_what_is_on_disk(shoot, out):
    released = threading.Event()

    def hang(photo):
        if photo.stem == "2":
            batch.cancel()
            assert released.wait(60)

    batch = Batch([shoot], out, grading=before_each(hang), workers=1)
    report = batch.run()
    released.set()
    batch.join()
    assert report.cancelled
    assert (
        sorted(report.written.values())
        == sorted(out.glob("[!.]*"))
        == [out / "0.jpg", out / "1.jpg"]
    )


def test_resuming_redoes_only_what_is_missing_or_changed(shoot, out):
    cancelled_at("4", [shoot], out)
    (out / "1.jpg").unlink()
    save(shoot / "2.jpg", scene(9, 50, 50))
    report = Batch([shoot], out).run()
    assert {path.name for path in report.resumed.values()} == {"0.jpg", "3.jpg"}
    assert {path.name for path in report.written.values()} == {"1.jpg", "2-2.jpg", "4.jpg", "5.jpg"}


def test_locking_an_edit_to_another_photo_counts_as_a_change(engine):
    edit = Edit(TableLook(Lut(lattice(2))))
    own, heros = (engine.grade(analyze(Picture(scene(seed))), edit) for seed in (0, 1))
    adapted = [Grading().describe(SavedEdit(grade)) for grade in (Grade(edit), own)]
    locked = [Grading().describe(SavedEdit(grade, spread="lock")) for grade in (own, heros)]
    assert adapted[0] == adapted[1]  # Merely finishing an edit's numbers is no change.
    assert len({adapted[0], *locked}) == 3


def test_other_settings_do_not_resume(shoot, out):
    cancelled_at("4", [shoot], out)
    assert len(Batch([shoot], out, Recipe(quality=50)).run().written) == 6


def test_resuming_in_the_photos_own_folder_does_not_export_exports(shoot):
    cancelled_at("3", [shoot], shoot)
    Batch([shoot], shoot).run()
    assert set(contents(shoot)) == {f"{n}{end}.jpg" for n in range(6) for end in ("", "-2")}


def test_only_the_drafts_of_dead_batches_are_cleared(shoot, out):
    out.mkdir()
    running, dead = Draft(out / "a", process_mark()), Draft(out / "b", f"{os.getpid()}_1")
    for path in (running.hidden, dead.hidden, out / "download.part"):
        path.touch()
    Batch([shoot], out).run()
    assert {path.name for path in out.glob("*.part")} == {running.hidden.name, "download.part"}


def test_a_killed_batch_resumes_to_what_an_unbroken_one_gives(tmp_path):
    shoot, rng = tmp_path / "shoot", random.Random(0)
    for number in range(16):
        save(shoot / f"{number // 2}.{('jpg', 'png')[number % 2]}", scene(number, 480, 320))
    originals = contents(shoot)
    Batch([shoot], tmp_path / "unbroken").run()
    expected, interrupted = contents(tmp_path / "unbroken"), 0
    for trial in range(20):
        out, entries = tmp_path / str(trial), rng.randrange(12)
        command = [sys.executable, "-m", "neuralpreset_app", "export", shoot, "-o", out]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            while process.poll() is None and not (out.exists() and len(os.listdir(out)) >= entries):  # noqa: PTH208
                time.sleep(0.001)
            time.sleep(rng.uniform(0, 0.004))
            process.kill()
        whole = {name: data for name, data in contents(out).items() if not name.startswith(".")}
        assert whole.items() <= expected.items()
        if contents(out) != expected:
            interrupted += 1
            assert {path.name for path in Batch([shoot], out).run().resumed.values()} == set(whole)
        assert contents(out) == expected
    assert interrupted
    assert contents(shoot) == originals


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.binary() | st.sampled_from([b"[1,2,3,4]", b'["a","b","\\u0000","d"]', b"null", b"[" * 9999])
)
def test_a_damaged_journal_resumes_nothing(tmp_path, content):
    journal = Journal(tmp_path, "settings")
    journal.path.write_bytes(content)
    assert journal.finished() == {}


@pytest.mark.parametrize(("spare", "together"), [(10**9, 3), (130_000, 2), (1, 1)])
def test_as_many_photos_run_at_once_as_fit_in_memory(shoot, out, monkeypatch, spare, together):
    monkeypatch.setattr(admission, "spare_memory", lambda: spare)  # a photo needs 61,440 bytes
    inside, counts, meeting = set(), [], threading.Barrier(together, timeout=60)

    def count(photo):
        inside.add(photo)
        meeting.wait()
        counts.append(len(inside))
        meeting.wait()
        inside.remove(photo)

    assert len(Batch([shoot], out, grading=before_each(count), workers=3).run().written) == 6
    assert max(counts) == together
