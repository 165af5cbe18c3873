"""A saved edit to and from the JSON of an .npedit file, with the table that it may name."""

from dataclasses import fields
from functools import lru_cache
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from neuralpreset_app.color.looks import Look, Lut, StyleLook, TableLook
from neuralpreset_app.color.table import GainMap
from neuralpreset_app.editing.edit import Correction, Edit, Sliders
from neuralpreset_app.editing.grade import (
    ColorMap,
    Estimate,
    Grade,
    Normalization,
    SavedEdit,
    Stylization,
)
from neuralpreset_app.editing.library import Library
from neuralpreset_app.errors import FileError, UserError
from neuralpreset_app.formats import npedit
from neuralpreset_app.formats.atomic import reading, write_atomic, writing
from neuralpreset_app.formats.bounded import read_bounded

TABLES = "Neural Preset tables"
"""The folder, beside the sidecars, of the tables that they name."""
_MOST_TABLE_BYTES = 300 << 20

# The photos of a shoot mostly share a look, and then share its memory too.
_styles: WeakValueDictionary[str, StyleLook] = WeakValueDictionary()


def saved_to_json(saved: SavedEdit, path: Path) -> bytes:
    """The contents for a file at `path`. Its table, if it has one, is written beside that."""
    document = _fields(saved, format="npedit", version=npedit.VERSION)
    if grade := saved.grade:
        edit, weights = grade.edit, grade.edit.correction.weights
        document["grade"] = _fields(grade) | _fields(
            edit,
            look=edit.look and _store_look(edit.look, path.parent / TABLES),
            correction=_fields(edit.correction, weights=weights and str(weights)),
            gain=grade.gain and grade.gain.coefficients,
        )
    return npedit.StoredEdit.model_validate(document).model_dump_json().encode()


def saved_from_json(data: bytes, path: Path) -> SavedEdit:
    """The edit in the contents of the file at `path`."""
    try:
        stored = npedit.parse(npedit.StoredEdit, data)
        grade = stored.grade and _grade(stored.grade, path.parent / TABLES)
    except (ValueError, UserError) as error:
        raise FileError(path, str(error)) from error
    return _build(SavedEdit, stored, grade=grade)  # type: ignore[no-any-return]


def _fields(value: Any, **changed: Any) -> dict[str, Any]:
    return {field.name: getattr(value, field.name) for field in fields(value)} | changed


def _build(kind: Any, stored: Any, **changed: Any) -> Any:
    """A dataclass from the stored part that has the same fields."""
    names = (field.name for field in fields(kind) if field.name not in changed)
    return kind(**{name: getattr(stored, name) for name in names}, **changed)


def _store_look(look: Look, tables: Path) -> npedit.StoredLook:
    if isinstance(look, StyleLook):
        return npedit.StoredLook(colors=look.colors)
    path = tables / f"{look.lut.digest}.json"
    try:
        _table(path)
    except FileError:  # Missing or half copied. It is named by its content, so nothing is lost.
        with writing(path):
            tables.mkdir(exist_ok=True)
        contents = npedit.StoredLut.model_validate(look.lut).model_dump_json().encode()
        write_atomic(path, contents, replace=True)
    return npedit.StoredLook(table=look.lut.digest, adapt=look.adapt)


def _look(stored: npedit.StoredLook, tables: Path) -> Look:
    if stored.colors is not None:
        look = StyleLook(stored.colors)
        return _styles.setdefault(look.digest, look)
    try:
        return TableLook(_table(tables / f"{stored.table}.json"), stored.adapt)
    except FileError as error:
        # A photo is often copied with its sidecar alone, and the preset may still be installed.
        for entry in Library().entries():
            known = entry.preset.look
            if isinstance(known, TableLook) and known.lut.digest == stored.table:
                return TableLook(known.lut, stored.adapt)
        raise UserError(f"needs its table, {error}") from error


def _table(path: Path) -> Lut:
    with reading(path):
        status = path.stat()
    return _read_table(path, (status.st_size, status.st_mtime_ns))


@lru_cache(maxsize=32)
def _read_table(path: Path, stamp: tuple[int, int]) -> Lut:
    data = read_bounded(path, _MOST_TABLE_BYTES, "table")
    try:
        lut: Lut = _build(Lut, npedit.parse(npedit.StoredLut, data))
    except ValueError as error:
        raise FileError(path, str(error)) from error
    return lut


def _grade(stored: npedit.StoredGrade, tables: Path) -> Grade:
    panel, auto, photo, style = (
        stored.correction, stored.estimate, stored.normalization, stored.stylization,
    )  # fmt: skip
    offsets, weights = _build(Sliders, panel.offsets), panel.weights and Path(panel.weights)
    correction = _build(Correction, panel, offsets=offsets, weights=weights or None)
    look = stored.look and _look(stored.look, tables)
    maps = photo and {end: _build(ColorMap, getattr(photo, end)) for end in ("neutral", "full")}
    return Grade(
        _build(Edit, stored, look=look, correction=correction),
        _build(Estimate, auto, sliders=_build(Sliders, auto.sliders)) if auto else None,
        None if stored.gain is None else GainMap(stored.gain),
        _build(Normalization, photo, **maps) if maps else None,
        _build(Stylization, style, map=_build(ColorMap, style.map)) if style else None,
        stored.stops,
    )
