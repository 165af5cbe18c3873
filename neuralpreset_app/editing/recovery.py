"""The journal of edits on their way to sidecars, from which the next start goes on after a kill."""

import json
import os
from collections.abc import Hashable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from neuralpreset_app.editing.changes import edit_of
from neuralpreset_app.editing.edit_json import saved_from_json, saved_to_json
from neuralpreset_app.editing.grade import Grade, SavedEdit
from neuralpreset_app.errors import FileError
from neuralpreset_app.formats.atomic import make_folder, write_atomic
from neuralpreset_app.paths import user_folder
from neuralpreset_app.processes import is_running, process_mark


class EditJournal:
    """This process's own file in the user's folder. For one thread."""

    def __init__(self) -> None:
        self._path = user_folder() / "journals" / f"{process_mark()}.json"
        self.exists = False

    def write(self, edits: Mapping[Path, SavedEdit]) -> None:
        """Settings only, each once: the numbers can be made again, and would take too long."""
        entries: dict[Hashable, tuple[SavedEdit, list[str]]] = {}
        for photo, saved in edits.items():
            locked, edit = saved.spread == "lock" and saved.grade, edit_of(saved)
            shared = locked and (locked.normalization, locked.estimate)
            key = saved.grade and edit, shared, saved.rating, saved.flag, saved.look_name
            if key not in entries:
                grade = replace(locked, gain=None) if locked else saved.grade and Grade(edit)
                entries[key] = replace(saved, grade=grade), []
            entries[key][1].append(str(photo))
        try:
            make_folder(self._path.parent)
            listed = [
                (saved_to_json(saved, self._path).decode(), photos)
                for saved, photos in entries.values()
            ]
            write_atomic(self._path, json.dumps(listed).encode(), replace=True)
            self.exists = True
        except (FileError, ValueError):
            self.drop()  # The sidecars themselves still follow, and report any trouble.

    def drop(self) -> None:
        with suppress(OSError):
            self._path.unlink()
        self.exists = False

    def take_over(self) -> tuple[dict[Path, SavedEdit], list[Path]]:
        """Move the edits of killed editors into this journal. Returns them, and damaged files."""
        edits: dict[Path, SavedEdit] = {}
        damaged, left = [], []
        with suppress(OSError):  # Another editor that starts now may be taking them over.
            abandoned = (p for p in self._path.parent.glob("*.json") if not is_running(p.stem))
            left = sorted(abandoned, key=os.path.getmtime)
        for path in left:
            try:
                for text, photos in json.loads(path.read_bytes()):
                    edits |= dict.fromkeys(map(Path, photos), saved_from_json(text.encode(), path))
            except (OSError, ValueError, TypeError, AttributeError, FileError):
                damaged.append(path)
        if edits:
            self.write(edits)
        for path in left:
            with suppress(OSError):
                path.unlink()
        return edits, damaged
