"""Carrying one photo's edit to others: copy and paste, Sync and Match."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QSizePolicy

from neuralpreset_app.color.looks import StyleLook
from neuralpreset_app.editing.changes import (
    Spread,
    copier,
    edit_of,
    is_finished,
    with_look,
    without_edit,
    without_look,
)
from neuralpreset_app.editing.grade import SavedEdit
from neuralpreset_app.editing.shoot import Frame
from neuralpreset_app.editing.tools import look_of
from neuralpreset_app.editing.worker import Lane, Request
from neuralpreset_app.gui.studio import Studio
from neuralpreset_app.gui.widgets import Choice, button, column, counted, row, tip


class Spreading(QFrame):
    """The foot of the right-hand panel, and the commands behind it."""

    copied = Signal()

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self.setObjectName("foot")
        self._studio, self._session = studio, studio.session
        self.clipboard: Frame | None = None
        actions = studio.actions
        self.mode = Choice(
            "How an edit is spread",
            {
                "Adapt to each photo": "adapt",
                "Lock to this photo": "lock",
                "Keep each photo's light": "keep",
            },
        )
        self.mode.setToolTip(
            tip(
                "Adapt: even out each photo's light, then apply the look.",
                "Lock: give every photo the very change that this one gets.",
                "Keep: apply the look, and leave each photo's light as it is.",
            )
        )
        self.sync_button = button(actions["sync"], "filled")
        self.sync_button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        icons = (button(actions[name]) for name in ("copy_edit", "paste_edit", "reset"))
        self.setLayout(column(self.mode, row(self.sync_button, *icons, spacing=3), margins=(12, 8)))
        for changed in (self._session.selected, self._session.listed):
            changed.connect(self._name_sync)
        actions.connect(
            {
                "copy_edit": self._copy,
                "paste_edit": self.paste,
                "sync": self._sync,
                "match": self._match,
                "reset": self._reset,
                "remove_look": self._remove_look,
            }
        )
        self._name_sync()

    def paste(self) -> None:
        if self.clipboard:
            self.spread("Paste Edit", self.clipboard, self._session.chosen())

    def spread(
        self, name: str, hero: Frame, photos: Sequence[Path], then: Callable[[], None] | None = None
    ) -> None:
        session, shoot = self._session, self._session.shoot
        mode: Spread = self.mode.currentData()

        def apply(source: SavedEdit) -> None:
            if shoot is session.shoot:
                # If all keep their light, an earlier sync did that, and this one is to undo it.
                spare = len(photos) < 2 or not all(
                    edit_of(shoot.saved(p)).keep_light for p in photos
                )
                copy = copier(source, mode, spare_kept_light=spare)
                session.change(name, photos, lambda photo: copy(shoot.saved(photo)))
                if then:
                    session.when_read(photos, then)
                elif len(photos) > 1:
                    self._studio.notices.tell(
                        f"Gave the edit to {counted(len(photos), 'photo')}.",
                        ("Undo", partial(session.undo_if_last, name)),
                    )

        if mode == "lock" and not is_finished(hero.saved):
            work = partial(self._studio.lightbox.finish, hero)
            self._studio.worker.submit(
                Request(Lane.PHOTOS, work, lambda grade: apply(replace(hero.saved, grade=grade)))
            )
        else:
            apply(hero.saved)

    def _others(self) -> list[Path]:
        chosen = self._session.chosen()
        current = self._session.current
        return [
            photo
            for photo in (chosen if len(chosen) > 1 else self._session.shown)
            if photo is not current
        ]

    def _name_sync(self) -> None:
        chosen, shown = len(self._session.chosen()), len(self._session.shown)
        text = (
            f"Sync to {chosen:,} selected"
            if chosen > 1
            else f"Sync to all {shown:,}"
            if shown > 1
            else "Sync"
        )
        self._studio.actions["sync"].setIconText(text)

    def _hero(self) -> Frame | None:
        photo = self._session.current
        return self._session.shoot.frame(photo) if photo else None

    def _copy(self) -> None:
        self.clipboard = self._hero()
        self.copied.emit()
        self._studio.notices.tell("Copied the edit. Select photos and paste it.")

    def _sync(self) -> None:
        if (hero := self._hero()) and hero.saved.grade:
            self.spread("Sync Edit", hero, self._others())
        else:
            self._studio.notices.tell("This photo has no edit to sync. Choose a look first.")

    def _match(self) -> None:
        session, shoot, photos = self._session, self._session.shoot, self._others()

        def apply(name: str, look: StyleLook) -> None:
            if shoot is session.shoot:
                session.change(
                    "Match", photos, lambda photo: with_look(shoot.saved(photo), look, name)
                )
                self._studio.notices.tell(f"Matched {counted(len(photos), 'photo')} to {name}.")

        if hero := self._hero():
            work = partial(look_of, self._studio.lightbox, hero)
            self._studio.worker.submit(Request(Lane.PHOTOS, work, partial(apply, hero.photo.stem)))

    def _reset(self) -> None:
        shoot = self._session.shoot
        self._session.change(
            "Reset", self._session.chosen(), lambda photo: without_edit(shoot.saved(photo))
        )

    def _remove_look(self) -> None:
        self._session.adjust("Remove Look", without_look, several=True, look_name="")
