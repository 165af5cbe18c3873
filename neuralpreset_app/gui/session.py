"""The open shoot, the selection in it, and the one way by which any edit is changed."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import islice
from pathlib import Path

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QObject, QStringListModel, Signal

from neuralpreset_app.editing.changes import edit_of, with_edit
from neuralpreset_app.editing.edit import Edit
from neuralpreset_app.editing.grade import Grade, SavedEdit
from neuralpreset_app.editing.history import History, Step
from neuralpreset_app.editing.review import Finding
from neuralpreset_app.editing.saving import Saver
from neuralpreset_app.editing.shoot import Filter, Frame, Record, Shoot, arrange
from neuralpreset_app.editing.worker import Lane, Request, Worker
from neuralpreset_app.gui.notices import Notices

_SELECT = QItemSelectionModel.SelectionFlag
_READ_AT_ONCE = 32


class Session(QObject):
    listed = Signal()
    """Other photos are shown, or in another order."""
    moved = Signal()
    """Another photo is the current one."""
    selected = Signal()
    edited = Signal(object)
    """The set of photos that now look different."""
    marked = Signal()
    """Something that is shown about the photos has changed: an edit, a rating or a flag."""

    def __init__(self, parent: QObject, worker: Worker, saver: Saver, notices: Notices) -> None:
        super().__init__(parent)
        self._worker, self._saver, self._notices = worker, saver, notices
        self.names = QStringListModel(self)
        self.selection = QItemSelectionModel(self.names, self)
        self.shoot, self.history, self.filter = Shoot(), History(), Filter()
        self.shown: list[Path] = []
        self.rows: dict[Path, int] = {}
        self.current: Path | None = None
        self.in_grid = False
        self.review_order: list[Path] | None = None
        self.findings: Mapping[Path, Finding] = {}
        self._waiting: deque[tuple[Sequence[Path], Callable[[], None]]] = deque()
        self._names: Mapping[Path, str] = {}
        self._listing = False
        self._at_start = True
        self.selection.currentChanged.connect(self._follow_selection)
        self.selection.selectionChanged.connect(self.selected)

    @property
    def saved(self) -> SavedEdit:
        return self.shoot.saved(self.current or Path())

    @property
    def edit(self) -> Edit:
        return edit_of(self.saved)

    def chosen(self) -> list[Path]:
        """The selected photos in their order; at least the current one."""
        selection = self.selection.selection()
        spans = sorted(
            (selection.at(n).top(), selection.at(n).bottom()) for n in range(selection.count())
        )
        photos = [photo for top, bottom in spans for photo in self.shown[top : bottom + 1]]
        return photos or self._only_current()

    def targets(self) -> list[Path]:
        """What a rating or a look goes to. As in Lightroom: in the grid, the whole selection."""
        return self.chosen() if self.in_grid else self._only_current()

    def start(self, shoot: Shoot, names: Mapping[Path, str], first: Path | None) -> None:
        self.shoot, self.history, self.filter = shoot, History(), Filter()
        self._names, self.review_order, self.findings = names, None, {}
        self._waiting.clear()
        self.shown, self.current, self._at_start = [], None, first is None
        self._list(first, [], again=True)
        self._read_on()

    def go_to(self, row: int, *, extend: bool = False) -> None:
        """Within a selection the current photo moves and the selection stays."""
        if 0 <= row < len(self.shown):
            index = self.names.index(row)
            kept = extend or self.selection.isSelected(index)
            self.selection.setCurrentIndex(
                index, _SELECT.Select if kept else _SELECT.ClearAndSelect
            )

    def step(self, by: int, *, extend: bool = False) -> None:
        if self.current:
            self.go_to(
                min(max(self.rows[self.current] + by, 0), len(self.shown) - 1), extend=extend
            )

    def select(self, photos: Iterable[Path]) -> None:
        spans: list[list[int]] = []
        for row in sorted(self.rows[photo] for photo in photos if photo in self.rows):
            if spans and spans[-1][1] == row - 1:
                spans[-1][1] = row
            else:
                spans.append([row, row])
        selection = QItemSelection()
        for top, bottom in spans:
            selection.select(self.names.index(top), self.names.index(bottom))
        self.selection.select(selection, _SELECT.ClearAndSelect)

    def show_only(self, rule: Filter) -> None:
        self.filter = rule
        self._list(self.current, self.chosen())

    def show_review(self, order: list[Path] | None, findings: Mapping[Path, Finding]) -> None:
        self.review_order, self.findings = order, findings
        self._list(order[0] if order else self.current, [], again=True)

    def change(
        self,
        name: str,
        photos: Sequence[Path],
        changed: Callable[[Path], SavedEdit],
        gesture: Hashable = None,
    ) -> None:
        """Give each photo the saved edit that `changed` returns, as one step to undo."""

        def apply() -> None:
            edits = self.shoot.edits
            after = {photo: new for photo in photos if (new := changed(photo)) != edits[photo]}
            if after:
                before = {photo: edits[photo] for photo in after}
                self.history.record(name, before, gesture)
                self._put(after)

        self.when_read(photos, apply)

    def adjust(
        self,
        name: str,
        adjusted: Callable[[Edit], Edit],
        gesture: Hashable = None,
        *,
        several: bool = False,
        look_name: str | None = None,
    ) -> None:
        """Change the current photo's edit, or with `several` that of each of the `targets`."""
        adjusted = cache(adjusted)

        def changed(photo: Path) -> SavedEdit:
            saved = self.shoot.saved(photo)
            return with_edit(saved, adjusted(edit_of(saved)), look_name)

        photos = self.targets() if several else self._only_current()
        self.change(name, photos, changed, gesture and (gesture, self.current))

    def undo(self) -> None:
        if self.history.done:
            self._restore(self.history.undo(self.shoot.edits))

    def undo_if_last(self, name: str) -> None:
        if self.history.done and self.history.done[-1].name == name:
            self.undo()

    def redo(self) -> None:
        if self.history.undone:
            self._restore(self.history.redo(self.shoot.edits))

    def finish(self, frame: Frame, grade: Grade) -> None:
        """Keep the numbers that were worked out for an edit, unless it has changed since."""
        saved = self.shoot.saved(frame.photo)
        if (
            saved.grade is not None
            and saved.grade is frame.saved.grade
            and grade is not saved.grade
        ):
            self.shoot.edits[frame.photo] = finished = replace(saved, grade=grade)
            self._saver.save({frame.photo: finished}, {frame.photo: saved}, only_numbers=True)

    def when_read(self, photos: Sequence[Path], then: Callable[[], None]) -> None:
        """An edit must not be made before the photo's sidecar is read, or it would replace it."""
        self._waiting.append((photos, then))
        self._run_waiting()

    def hurry(self, photos: Iterable[Path], key: str = "in view") -> None:
        """Read these photos' records before the others."""
        if wanted := list(
            islice(filter(self.shoot.unread.__contains__, photos), 4 * _READ_AT_ONCE)
        ):
            self._read(wanted, key, priority=-1)

    def _only_current(self) -> list[Path]:
        return [self.current] if self.current else []

    def _restore(self, step: Step) -> None:
        self._put(step.edits)
        photo = next(iter(step.edits))
        if self.current not in step.edits and photo in self.rows:
            self.go_to(self.rows[photo])

    def _put(self, after: Mapping[Path, SavedEdit]) -> None:
        edits = self.shoot.edits
        looks = {photo for photo, saved in after.items() if saved.grade is not edits[photo].grade}
        self._saver.save(after, edits)
        edits.update(after)
        self._at_start = False
        if looks:
            self.edited.emit(looks)
        if self.filter != Filter():
            self._list(self.current, self.chosen())
        self.marked.emit()

    def _list(self, current: Path | None, selected: list[Path], *, again: bool = False) -> None:
        order = self.shoot.photos if self.review_order is None else self.review_order
        shown, row = self.shoot.passing(order, self.filter), self.rows.get(current or Path(), 0)
        if shown == self.shown and not again:
            return
        self.shown, self.rows = shown, dict(zip(shown, range(len(shown)), strict=True))
        self._listing = True
        self.names.setStringList([self._names[photo] for photo in shown])
        self.select(selected)
        # A photo that the filter has just dropped hands over to the one that took its place.
        self.go_to(self.rows.get(current or Path(), min(row, len(shown) - 1)))
        self._listing = False
        self._move(force=again)
        self.listed.emit()

    def _follow_selection(self) -> None:
        if not self._listing:
            self._at_start = False
            self._move()

    def _move(self, *, force: bool = False) -> None:
        row = self.selection.currentIndex().row()
        current = self.shown[row] if row >= 0 else None
        if force or current != self.current:
            self.current = current
            self.hurry(self._only_current(), "current")
            self.moved.emit()

    def _read_on(self) -> None:
        shoot = self.shoot
        if shoot.unread:
            self._read(list(islice(shoot.unread, _READ_AT_ONCE)), "rest", priority=5)
        else:
            work = partial(arrange, shoot.photos, shoot.infos)
            self._worker.submit(Request(Lane.FOLDER, work, partial(self._arrange, shoot)))

    def _read(self, photos: list[Path], key: str, priority: int) -> None:
        done = partial(self._take_in, self.shoot, key == "rest")
        work = partial(self._saver.read, photos)
        self._worker.submit(Request(Lane.FOLDER, work, done, key=key, priority=priority))

    def _take_in(self, shoot: Shoot, go_on: bool, records: list[Record]) -> None:
        if shoot is self.shoot:
            records = [record for record in records if record.photo in shoot.unread]
            shoot.take_in(records)
            self.edited.emit({record.photo for record in records})
            if self.filter != Filter():
                self._list(self.current, self.chosen())
            if not self.rows.keys().isdisjoint(record.photo for record in records):
                self.marked.emit()
            self._run_waiting()
            if go_on:
                self._read_on()

    def _arrange(self, shoot: Shoot, arranged: tuple[list[Path], dict[Path, Path]]) -> None:
        if shoot is self.shoot:
            shoot.photos, shoot.leaders = arranged
            stay = not self._at_start or not shoot.photos
            self._list(self.current if stay else shoot.photos[0], self.chosen() if stay else [])
            self.marked.emit()
            if damage := list(shoot.damaged.values()):
                others = f" So are {len(damage) - 1:,} more, marked in the filmstrip." * (
                    len(damage) > 1
                )
                self._notices.warn(f"{damage[0].rstrip('.')}. It is kept as it is.{others}")

    def _run_waiting(self) -> None:
        while self._waiting and self.shoot.unread.keys().isdisjoint(self._waiting[0][0]):
            self._waiting.popleft()[1]()
        if self._waiting:
            self.hurry(self._waiting[0][0], "waited for")
