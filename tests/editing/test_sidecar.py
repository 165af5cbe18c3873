import errno
import json
import shutil
from datetime import datetime
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neuralpreset_app.color.looks import Lut, TableLook
from neuralpreset_app.color.picture import Picture
from neuralpreset_app.color.table import GainMap, lattice
from neuralpreset_app.editing import edit_json, sidecar
from neuralpreset_app.editing.analysis import analyze
from neuralpreset_app.editing.edit import Correction, Edit, Sliders
from neuralpreset_app.editing.engine import Engine
from neuralpreset_app.editing.grade import Grade, SavedEdit
from neuralpreset_app.editing.library import Library
from neuralpreset_app.editing.sidecar import load_edit, save_edit, sidecar_of
from neuralpreset_app.editing.style import style_look
from neuralpreset_app.errors import FileError
from neuralpreset_app.formats.atomic import write_atomic, writing
from neuralpreset_app.formats.photo import read_photo
from tests.editing.made_shoot import write_photo

PANEL = Correction(auto=True, amount=0.8, offsets=Sliders(exposure=0.3, local_light=0.4))


@pytest.fixture(scope="module")
def picture(samples):
    return Picture(samples["portrait"])


@pytest.fixture(scope="module", params=["style", "table"])
def saved(request, engine, samples, picture):
    look = TableLook(Lut(lattice(17) ** 1.3))
    if request.param == "style":
        look = style_look([Picture(samples["sunset"])])
    grade = engine.grade(analyze(picture), Edit(look, 1.2, 0.4, correction=PANEL))
    return SavedEdit(grade, 4, "pick", "<b>Été</b> ../x")


def test_a_moved_folder_gives_the_very_same_pixels_with_no_model(tmp_path, engine, picture, saved):
    (tmp_path / "shoot").mkdir()
    assert save_edit(tmp_path / "shoot/é.CR3", saved).name == "é.CR3.npedit"
    shutil.move(tmp_path / "shoot", tmp_path / "moved")
    loaded, bare = load_edit(tmp_path / "moved/é.CR3"), Engine("cpu", tmp_path / "no weights")
    grade = bare.grade(analyze(picture), loaded.grade.edit, loaded.grade)
    assert (bare.render(picture, grade) == engine.render(picture, saved.grade)).all()
    assert (loaded.rating, loaded.flag, loaded.look_name) == (4, "pick", "<b>Été</b> ../x")
    assert grade.edit == saved.grade.edit


def test_a_table_is_stored_once_a_folder(tmp_path, saved):
    sizes = [save_edit(tmp_path / name, saved).stat().st_size for name in ("a.jpg", "b.jpg")]
    assert max(sizes) < 64_000
    tables = list(tmp_path.glob(f"{edit_json.TABLES}/*"))
    assert len(tables) == isinstance(saved.grade.edit.look, TableLook)


def test_a_sidecar_saved_by_notepad_opens(tmp_path):
    text = '\ufeff{\r\n"format": "npedit", "version": 1,\r\n\r\n"rating": 2}\r\n'
    (tmp_path / "a.jpg.npedit").write_bytes(text.encode())
    assert load_edit(tmp_path / "a.jpg") == SavedEdit(rating=2)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not JSON"),
        (b"[" * 5000, "not JSON"),
        (b'{"format": "npedit", "version": 1, "rating": 9}', "rating"),
        (b'{"format": "npedit", "version": 3}', "newer release"),
        (b" " * 9_000_000, "the limit is 8 MB"),
    ],
    ids=["empty", "nested", "range", "newer", "huge"],
)
def test_an_unreadable_sidecar_is_reported_and_kept(tmp_path, data, cause):
    (path := tmp_path / "a.jpg.npedit").write_bytes(data)
    with pytest.raises(FileError, match=f"a.jpg.npedit.*{cause}"):
        load_edit(tmp_path / "a.jpg")
    with pytest.raises(FileError, match=cause):
        save_edit(tmp_path / "a.jpg", SavedEdit(rating=1))
    assert path.read_bytes() == data


@pytest.mark.parametrize("shape", [(1, 100_000, 2), (100_000, 1, 2)])
def test_a_gain_map_that_would_fill_the_memory_is_refused(tmp_path, shape):
    grade = Grade(Edit(), gain=GainMap(np.ones(shape, np.float32)))
    save_edit(tmp_path / "a.jpg", SavedEdit(grade))
    with pytest.raises(FileError, match="wrong shape"):
        load_edit(tmp_path / "a.jpg")


def test_a_read_only_folder_keeps_its_edits_with_the_user(tmp_path, saved, user_home, monkeypatch):
    def refusing(path, data, **options):
        with writing(path):
            if tmp_path in path.parents:
                raise OSError(errno.EROFS, "Read-only file system")
        write_atomic(path, data, **options)

    photo = tmp_path / "a.jpg"
    with monkeypatch.context() as patch:
        patch.setattr(sidecar, "write_atomic", refusing)
        assert user_home in save_edit(photo, saved).parents
    assert load_edit(photo).grade.edit == saved.grade.edit
    assert save_edit(photo, SavedEdit(rating=1)) == sidecar_of(photo)
    assert load_edit(photo) == SavedEdit(rating=1)


def places(document):
    for key, value in document.items() if isinstance(document, dict) else enumerate(document):
        yield document, key
        if isinstance(value, dict | list):
            yield from places(value)


@pytest.fixture(scope="module")
def written(saved, tmp_path_factory):
    return save_edit(tmp_path_factory.mktemp("edits") / "a.jpg", saved)


@given(
    place=st.integers(0, 10_000),
    value=st.none() | st.integers() | st.floats() | st.text() | st.lists(st.integers(0, 4)),
)
def test_any_changed_value_renders_or_is_refused(written: Path, engine, place, value):
    document = json.loads(written.read_bytes())
    every = list(places(document))
    holder, key = every[place % len(every)]
    holder[key] = value
    try:
        grade = edit_json.saved_from_json(json.dumps(document).encode(), written).grade
    except FileError as error:
        assert error.path == written  # noqa: PT017
    else:
        grade = grade and engine.grade(None, grade.edit, grade)
        assert grade is None or engine.table(grade, size=3).values.shape == (3, 3, 3, 3)


def test_a_half_copied_table_is_written_again(tmp_path):
    saved = SavedEdit(Grade(Edit(TableLook(Lut(lattice(5) ** 2)))))
    save_edit(tmp_path / "a.jpg", saved)
    (table,) = (tmp_path / edit_json.TABLES).iterdir()
    table.write_bytes(table.read_bytes()[:99])
    with pytest.raises(FileError, match="needs its table"):
        load_edit(tmp_path / "a.jpg")
    save_edit(tmp_path / "b.jpg", saved)
    assert load_edit(tmp_path / "a.jpg").grade.edit == saved.grade.edit


def test_a_sidecar_copied_alone_finds_its_table_in_the_library(tmp_path):
    edit = Edit(Library().find("Moody").look)
    save_edit(tmp_path / "a.jpg", SavedEdit(Grade(edit)))
    shutil.rmtree(tmp_path / edit_json.TABLES)
    assert load_edit(tmp_path / "a.jpg").grade.edit == edit


@pytest.mark.parametrize(("version", "kind"), [(1, "style"), (1, "table"), (2, "style")])
def test_an_edit_saved_in_any_version_still_gives_its_pixels(engine, version, kind):
    folder = Path(__file__).parents[1] / f"formats/frozen/edits-v{version}"
    saved, picture = load_edit(folder / f"{kind}.png"), read_photo(folder / f"{kind}.png")
    assert (saved.rating, saved.flag, saved.look_name) == (4, "pick", "Été")
    result = engine.render(picture, engine.grade(analyze(picture), saved.grade.edit, saved.grade))
    error = abs(result / 1 - read_photo(folder / f"{kind}-result.png").pixels)
    # The kernel holds nodes in 128ths of a level, so a value on the brink may round the other way.
    assert error.max() <= 1
    assert error.mean() < 1 / 256


def test_two_locked_cards_at_one_place_keep_their_own_edits(tmp_path, monkeypatch):
    def refusing(path, data, **options):
        with writing(path):
            if path.parent == tmp_path:
                raise OSError(errno.EROFS, "locked")
        write_atomic(path, data, **options)

    def insert_card(day):
        pixels = np.zeros((8, 8, 3), np.uint8)
        return write_photo(tmp_path / "IMG_0001.jpg", pixels, datetime(2025, 6, day))

    monkeypatch.setattr(sidecar, "write_atomic", refusing)
    kept = save_edit(insert_card(7), SavedEdit(flag="reject"))
    assert load_edit(insert_card(14)) is None
    assert load_edit(insert_card(7)).flag == "reject"
    kept.rename(kept.with_name("IMG_0001.jpg.npedit"))  # As the first release named it.
    assert load_edit(insert_card(7)).flag == "reject"
