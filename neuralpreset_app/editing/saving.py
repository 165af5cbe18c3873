"""Every edit goes to its sidecar within a moment, on a thread that nothing else can hold up.

Hundreds of sidecars take longer than a moment, so then they go into one journal first.
"""

import threading
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from neuralpreset_app.editing.changes import edit_of
from neuralpreset_app.editing.grade import SavedEdit
from neuralpreset_app.editing.recovery import EditJournal
from neuralpreset_app.editing.shoot import Record
from neuralpreset_app.editing.sidecar import load_edit, save_edit
from neuralpreset_app.editing.worker import explain
from neuralpreset_app.errors import FileError
from neuralpreset_app.formats.atomic import WriteError
from neuralpreset_app.formats.metadata import PhotoInfo, read_info

_PAUSE_SECONDS, _MOST_PAUSES = 0.1, 6
"""A drag makes many edits, and writing each would slow it. They wait for a pause, but not long."""
_FEW = 4


@dataclass(frozen=True, eq=False)
class _Change:
    after: SavedEdit
    before: SavedEdit | None = None
    """What this editor took the sidecar to hold, if that is known."""

    def onto(self, stored: SavedEdit | None) -> SavedEdit:
        """Whatever this change left alone stays as another window or computer has made it since."""
        if stored is None:
            return self.after

        def newest(part: Callable[[SavedEdit], object]) -> SavedEdit:
            untouched = self.before and part(self.before) == part(self.after)
            return stored if untouched and part(stored) != part(self.after) else self.after

        edited = newest(_settings)
        # A rating from the journal must not cost a finished photo its numbers.
        same = _is_bare(edited) and _settings(edited) == _settings(stored)
        return replace(
            stored if same else edited,
            rating=newest(lambda saved: saved.rating).rating,
            flag=newest(lambda saved: saved.flag).flag,
        )


class Saver:
    """`warn` is called on the saving thread, once for each kind of trouble while it lasts."""

    def __init__(self, warn: Callable[[str], object]) -> None:
        self._warn, self._warned = warn, set[Hashable]()
        self._journal = EditJournal()
        self._changed = threading.Condition()
        self._unsaved: dict[Path, _Change] = {}
        self._refused: dict[Path, _Change] = {}
        """Those whose last attempt failed, also while they are in `_unsaved` for another."""
        self._is_behind = self._closing = False
        self._requests = 0
        self._recovered = threading.Event()
        self._thread = threading.Thread(target=self._serve, name="saver", daemon=True)
        self._thread.start()

    @property
    def idle(self) -> bool:
        with self._changed:
            return self._recovered.is_set() and not self._unsaved and not self._journal.exists

    def save(
        self,
        edits: Mapping[Path, SavedEdit],
        before: Mapping[Path, SavedEdit] | None = None,
        *,
        only_numbers: bool = False,
    ) -> None:
        """Returns at once. What the disk refused earlier is tried again too.

        Given the edits `before` this change, only what differs from them replaces a sidecar's.
        The journal holds no numbers, so it need not be written again for them.
        """
        with self._changed:
            for photo, change in self._refused.items():
                self._unsaved.setdefault(photo, change)
            for photo, saved in edits.items():
                earlier = self._unsaved.get(photo)
                base = earlier.before if earlier else before[photo] if before else None
                self._unsaved[photo] = _Change(saved, base)
            self._is_behind |= not only_numbers
            self._requests += 1
            self._changed.notify_all()

    def read(self, photos: Iterable[Path]) -> list[Record]:
        """Each photo's facts and its newest edit, whether or not that has reached its sidecar."""
        self._recovered.wait()
        records = []
        for photo in photos:
            with self._changed:
                change = self._unsaved.get(photo) or self._refused.get(photo)
            info, stored, damage = PhotoInfo(), None, ""
            try:
                info = read_info(photo)
                stored = load_edit(photo)
            except Exception as error:  # One odd file must not leave the rest of a shoot unread.
                named = isinstance(error, FileError)
                damage = str(error) if named else f"{photo}: its edit cannot be read ({error})"
            records.append(Record(photo, info, change.onto(stored) if change else stored, damage))
        return records

    def still_refused(self) -> int:
        """How many photos' edits would be lost by closing. If any, it first tries them again."""
        with self._changed:
            if self._refused:
                self.save({})
                self._changed.wait_for(lambda: not self._unsaved)
            return len(self._refused)

    def close(self) -> None:
        """Write all that is left."""
        with self._changed:
            self._closing = True
            self.save({})
        self._thread.join()

    def _serve(self) -> None:
        try:
            edits, damaged = self._journal.take_over()
            self.save(edits)
            for path in damaged:
                self._warn(f"The last edits before a crash could not be recovered from {path}.")
        finally:
            self._recovered.set()
        while True:
            with self._changed:
                if not self._unsaved and not self._journal.exists:
                    self._changed.wait_for(lambda: self._unsaved or self._closing)
                    self._gather()
                    if not self._unsaved:
                        return
                # A journal must never be older than a sidecar, or it would undo an edit.
                due = self._is_behind and (self._journal.exists or len(self._unsaved) > _FEW)
                everything = dict(self._unsaved) if due else None
                self._is_behind = False
                first = next(iter(self._unsaved.items()), None)
            if everything:
                self._journal.write({photo: change.after for photo, change in everything.items()})
            if first:
                self._write(*first)
            else:
                self._journal.drop()

    def _gather(self) -> None:
        for _ in range(_MOST_PAUSES):
            seen = self._requests
            self._changed.wait_for(lambda: self._closing, _PAUSE_SECONDS)
            if seen == self._requests:
                return

    def _write(self, photo: Path, change: _Change) -> None:
        refused = False
        try:
            written = save_edit(photo, change.onto(load_edit(photo)))
            if written.parent != photo.parent:
                where = f"so its edits are kept in {written.parent.parent}"
                self._warn_once(photo.parent, f"{photo.parent} is read-only, {where}.")
        except Exception as error:
            refused = True
            its_own = isinstance(error, FileError) and not isinstance(error, WriteError)
            self._warn_once(
                photo if its_own else "disk",
                f"The edit of {photo.name} is not saved. {explain(error)}",
            )
        with self._changed:
            if (newest := self._unsaved[photo]) is change:
                del self._unsaved[photo]
            elif not refused:
                self._unsaved[photo] = replace(newest, before=change.after)
            if refused:
                self._refused[photo] = newest
            elif self._refused.pop(photo, None) and not self._refused:
                self._warned.discard("disk")
            self._changed.notify_all()

    def _warn_once(self, trouble: Hashable, text: str) -> None:
        if trouble not in self._warned:
            self._warned.add(trouble)
            self._warn(text)


def _settings(saved: SavedEdit) -> Hashable:
    """All that the user chose of an edit, apart from its rating and flag."""
    return edit_of(saved), saved.look_name, saved.spread


def _is_bare(saved: SavedEdit) -> bool:
    grade = saved.grade
    return grade is not None and not (grade.normalization or grade.estimate or grade.gain)
