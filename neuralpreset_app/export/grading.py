"""Where each photo of a batch gets its edit from, and the engine that only some batches need."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from neuralpreset_app.color.picture import Picture, quantize
from neuralpreset_app.color.table import lattice
from neuralpreset_app.editing.analysis import analyze
from neuralpreset_app.editing.edit import Edit
from neuralpreset_app.editing.grade import Grade, SavedEdit
from neuralpreset_app.editing.lazy_engine import LazyEngine
from neuralpreset_app.editing.sidecar import load_edit
from neuralpreset_app.errors import FileError
from neuralpreset_app.export.develop import changes_nothing, describe_edit

if TYPE_CHECKING:
    from neuralpreset_app.editing.engine import Engine


class Grading:
    """One `edit` for all photos or, without it, each photo's saved edit. Thread-safe.

    `saved_for` replaces the reading of sidecars, and `grade_for` the whole choice of a grade; both
    are called on the batch's threads. `engine` is an engine to share, or the device for a new one.
    """

    def __init__(
        self,
        edit: Edit | None = None,
        look_name: str = "",
        *,
        engine: Engine | str | None = None,
        saved_for: Callable[[Path], SavedEdit | None] = load_edit,
        grade_for: Callable[[Path, Picture], Grade | None] | None = None,
    ) -> None:
        self.edit, self.engine = edit, LazyEngine(engine)
        self._look_name = look_name
        self._saved_for = saved_for
        self._grade_for = grade_for

    def prepare(self) -> None:
        """Load all that `edit` needs by trying it, so that a wrong device or model fails once."""
        if self.edit is not None:
            trial = Picture(quantize(lattice(4).reshape(8, 8, 3), "uint8"))
            self.engine().render(trial, self.engine().grade(analyze(trial), self.edit))

    def saved(self, photo: Path) -> SavedEdit | None:
        """Raises `FileError` for a damaged sidecar, unless only its rating was wanted."""
        try:
            return self._saved_for(photo)
        except FileError:
            if self.edit is None:
                raise
            return None

    def look_name(self, photo: Path) -> str:
        if self.edit is not None:
            return self._look_name
        try:
            return saved.look_name if (saved := self.saved(photo)) else ""
        except FileError:
            return ""

    def describe(self, saved: SavedEdit | None) -> str:
        """Changes whenever a photo's edit or rating does."""
        kept = saved.grade if saved and self.edit is None else None
        edit = describe_edit(kept.edit if kept else self.edit or Edit())
        # Under a lock the same edit gives other pixels, by whose normalisation it holds.
        held = kept and saved and saved.spread == "lock" and kept.normalization
        lock = f" locked {held.digest}" if held else ""
        return f"{edit} {kept and float(kept.stops)} {saved and saved.rating}{lock}"

    def grade(self, photo: Path, picture: Picture, saved: SavedEdit | None) -> Grade | None:
        """None for a photo that is only to be converted."""
        if self._grade_for:
            return self._grade_for(photo, picture)
        kept = saved.grade if saved and self.edit is None else None
        edit = kept.edit if kept else self.edit
        if edit is None or (changes_nothing(edit) and not (kept and kept.stops)):
            return None
        return self.engine().grade(analyze(picture), edit, kept)
