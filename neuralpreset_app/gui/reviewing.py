"""Review in the window: measure each shown photo, then list the oddest first."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QProgressBar

from neuralpreset_app.editing.readings import Reading, take_reading
from neuralpreset_app.editing.review import Group, Review, review
from neuralpreset_app.editing.worker import Lane, Request
from neuralpreset_app.gui import theme
from neuralpreset_app.gui.studio import Studio
from neuralpreset_app.gui.widgets import Choice, counted, eliding_label, label, row


class Reviewing(QFrame):
    """The bar above the photos while Review is on."""

    ready = Signal()

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self.setObjectName("header")
        self._studio, self._session = studio, studio.session
        self._readings: dict[Path, Reading] = {}
        self._run: object = None
        self.review: Review | None = None
        self.summary, self.group = eliding_label("dim"), Choice("Group")
        self.group.setMinimumWidth(230)
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Review progress")
        self._bar.setMaximumWidth(230)
        self.setLayout(
            row(
                label("Review", "heading"),
                self.summary,
                self._bar,
                self.group,
                spacing=10,
                margins=(12, 0),
            )
        )
        self.setFixedHeight(38)
        self.hide()
        self.group.activated.connect(self._list)
        self._session.edited.connect(self._forget)
        studio.opened.connect(self._close_shoot)
        studio.actions["review"].toggled.connect(self._switch)

    def _close_shoot(self) -> None:
        self._studio.actions["review"].setChecked(False)
        self._readings.clear()

    def _forget(self, photos: set[Path]) -> None:
        for photo in photos & self._readings.keys():
            del self._readings[photo]

    def _switch(self, on: bool) -> None:
        self._run, self.review = object() if on else None, None
        self.setVisible(on)
        if on:
            self._bar.show()
            self.group.hide()
            self.summary.setText("Reading the folder…")
            self._studio.load_models()
            self._session.when_read(self._session.shoot.photos, partial(self._begin, self._run))
        elif self._session.review_order is not None:
            self._session.show_review(None, {})

    def _begin(self, run: object) -> None:
        shoot = self._session.shoot
        photos = [photo for photo in self._session.shown if shoot.flag(photo) != "reject"]
        self._bar.setRange(0, len(photos))
        self._read_on(run, photos, [], 0)

    def _read_on(
        self, run: object, photos: list[Path], readings: list[Reading], place: int
    ) -> None:
        if run is not self._run:
            return
        while place < len(photos) and photos[place] in self._readings:
            readings.append(self._readings[photos[place]])
            place += 1
        self._bar.setValue(place)
        self.summary.setText(
            f"Looking at photo {min(place + 1, len(photos)):,} of {len(photos):,}…"
        )
        studio, shoot = self._studio, self._session.shoot
        if place == len(photos):
            studio.worker.submit(
                Request(Lane.CHORES, partial(review, readings), partial(self._show, run))
            )
            return
        frame = shoot.frame(photos[place])

        def go_on(reading: Reading | Exception) -> None:
            # A photo that cannot be read is left out; the filmstrip marks it.
            if isinstance(reading, Reading):
                readings.append(reading)
                if self._session.shoot.saved(frame.photo).grade is frame.saved.grade:
                    self._readings[frame.photo] = reading
            self._read_on(run, photos, readings, place + 1)

        work = partial(take_reading, studio.lightbox, frame, shoot.info(frame.photo))
        studio.worker.submit(Request(Lane.CHORES, work, go_on, go_on))

    def _show(self, run: object, result: Review) -> None:
        if run is not self._run:
            return
        self.review = result
        self.group.clear()
        self.group.addItem("All groups")
        for number, group in enumerate(result.groups, 1):
            self.group.addItem(_describe(number, group))
            if group.warning:
                self.group.setItemIcon(number, theme.icon("alert", theme.WARNING))
        self._bar.hide()
        self.group.show()
        self._list()
        self.ready.emit()

    def _list(self) -> None:
        if result := self.review:
            number = self.group.currentIndex() - 1
            photos = [
                photo for photo, found in result.findings.items() if number in (-1, found.group)
            ]
            odd = sum(bool(result.findings[photo].reasons) for photo in photos)
            said = [
                f"{counted(odd, 'photo')} may need a hand. The oddest come first."
                if odd
                else "No photo stands out."
            ]
            if number < 0:
                said.insert(0, f"{counted(len(result.groups), 'kind')} of light.")
            said += [
                f"Light {n + 1}: {group.warning}."
                for n, group in enumerate(result.groups)
                if group.warning and number in (-1, n)
            ]
            self.summary.setText(" ".join(said))
            self._session.show_review(photos, result.findings)


def _describe(number: int, group: Group) -> str:
    hours = f" · {group.start:%H:%M} to {group.end:%H:%M}" if group.start and group.end else ""
    return f"Light {number}{hours} · {counted(len(group.photos), 'photo')}"
