"""Changes to a saved edit that need no model, and so can be made and saved at once.

A change keeps the numbers that still fit and drops the others. The edit is then unfinished until
the engine has filled them in.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from neuralpreset_app.color.looks import Look, Lut, StyleLook, TableLook
from neuralpreset_app.editing.edit import Correction, Edit, Sliders
from neuralpreset_app.editing.grade import Grade, SavedEdit
from neuralpreset_app.formats.npreset import as_name

Spread = Literal["adapt", "lock", "keep"]
NO_EDIT = Edit()
NEUTRAL = TableLook(Lut())
"""The look that only normalises."""


def edit_of(saved: SavedEdit) -> Edit:
    return saved.grade.edit if saved.grade else NO_EDIT


def automatic_sliders(saved: SavedEdit) -> Sliders:
    """Where Auto alone puts the sliders."""
    grade, correction = saved.grade, edit_of(saved).correction
    if grade and grade.estimate and correction.auto:
        return Sliders().plus(grade.estimate.sliders, correction.amount)
    return Sliders()


def is_adaptive(edit: Edit) -> bool:
    """Whether its look needs the photo's normalisation."""
    return edit.look is not None and (isinstance(edit.look, StyleLook) or edit.look.adapt)


def evens_light(edit: Edit) -> bool:
    """Whether it evens out the photo's light, which is what the frames of a burst must share."""
    return edit.correction.auto or (is_adaptive(edit) and edit.strength > 0 and not edit.keep_light)


def lacks_light(grade: Grade) -> bool:
    """Whether Auto's estimate or the normalisation is still to be made."""
    edit = grade.edit
    return (edit.correction.auto and not grade.estimate) or (
        is_adaptive(edit) and not grade.normalization
    )


def needs_photo(grade: Grade) -> bool:
    """Whether numbers are missing that only the photo's pixels can give."""
    return lacks_light(grade) or (grade.gain is None and grade.sliders.local_light != 0)


def is_finished(saved: SavedEdit) -> bool:
    grade = saved.grade
    return grade is None or not (
        needs_photo(grade) or (isinstance(grade.edit.look, StyleLook) and not grade.stylization)
    )


def with_edit(saved: SavedEdit, edit: Edit, look_name: str | None = None) -> SavedEdit:
    """The same object if nothing changes."""
    name = saved.look_name if look_name is None else look_name
    kept = saved.grade or Grade(NO_EDIT)
    old = kept.edit
    if edit == old:
        return saved if name == saved.look_name else replace(saved, look_name=name)
    if edit == NO_EDIT:
        return without_edit(saved)
    before, after, locked = old.correction, edit.correction, saved.spread == "lock"
    same_light = _auto(before) == _auto(after) and (locked or evens_light(old) == evens_light(edit))
    same_style = (old.look, old.palette, old.keep_light) == (
        edit.look,
        edit.palette,
        edit.keep_light,
    )
    grade = Grade(
        edit,
        kept.estimate if after.auto and before.weights == after.weights else None,
        kept.gain if before == after else None,
        kept.normalization if same_light else None,
        kept.stylization if same_light and same_style else None,
        kept.stops if same_light or (before.auto and after.auto) else 0.0,
    )
    return SavedEdit(grade, saved.rating, saved.flag, name, saved.spread if same_light else "adapt")


def with_look(saved: SavedEdit, look: Look, name: str) -> SavedEdit:
    """A new style keeps the amounts that were set for the last, but not those of a table."""
    edit = edit_of(saved)
    base = edit if isinstance(edit.look, StyleLook) else without_look(edit)
    return with_edit(saved, replace(base, look=look), as_name(name))


def without_look(edit: Edit) -> Edit:
    return Edit(
        keep_light=edit.keep_light, protect_skin=edit.protect_skin, correction=edit.correction
    )


def without_edit(saved: SavedEdit) -> SavedEdit:
    return SavedEdit(None, saved.rating, saved.flag) if saved.grade else saved


def copier(
    hero: SavedEdit, spread: Spread, *, spare_kept_light: bool = True
) -> Callable[[SavedEdit], SavedEdit]:
    """What gives another photo the hero's edit, and leaves its rating and flag.

    To lock, the hero must be finished. In adapting, a photo whose light was to be kept keeps it.
    """
    if hero.grade is None:
        return without_edit
    name, shared = hero.look_name, replace(hero.grade, gain=None, stops=0.0)
    edits = {keep: replace(shared.edit, keep_light=keep) for keep in (False, True)}
    fresh = {keep: Grade(edit) for keep, edit in edits.items()}

    def copy(saved: SavedEdit) -> SavedEdit:
        if spread == "lock":
            return SavedEdit(shared, saved.rating, saved.flag, name, "lock")
        keep = spread == "keep" or (spare_kept_light and edit_of(saved).keep_light)
        if saved.grade is None or saved.spread == "lock":
            return SavedEdit(fresh[keep], saved.rating, saved.flag, name)
        return with_edit(saved, edits[keep], name)

    return copy


def _auto(correction: Correction) -> object:
    return correction.auto and (correction.amount, correction.remainder, correction.weights)
