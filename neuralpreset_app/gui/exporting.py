"""An export in the background, with its progress in the header."""

import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QProgressBar, QWidget
from shiboken6 import isValid

from neuralpreset_app.color.picture import Picture
from neuralpreset_app.editing.grade import Grade, SavedEdit
from neuralpreset_app.editing.lightbox import Lightbox
from neuralpreset_app.editing.shoot import Shoot
from neuralpreset_app.editing.sidecar import load_edit
from neuralpreset_app.editing.worker import Lane, Request, explain
from neuralpreset_app.export.recipe import Recipe, delete_recipe, save_recipe, saved_recipes
from neuralpreset_app.export.report import Progress, Report
from neuralpreset_app.gui.dialogs import show_text
from neuralpreset_app.gui.export_dialog import ExportDialog, Order, Scope
from neuralpreset_app.gui.opening import EXPORT_FOLDER, Opening
from neuralpreset_app.gui.spreading import Spreading
from neuralpreset_app.gui.studio import Studio
from neuralpreset_app.gui.widgets import button, column, counted, label, row


class Exporting(QWidget):
    running_changed = Signal(bool)

    def __init__(self, studio: Studio, opening: Opening, spreading: Spreading) -> None:
        super().__init__()
        self._studio, self._session, self._spreading = studio, studio.session, spreading
        self._opening, self._is_asked = opening, False
        self._cancel: threading.Event | None = None
        self._last_folder: Path | None = None
        self.report: Report | None = None
        self._words = label(style="dim")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Export progress")
        self._bar.setMinimumWidth(170)
        self.setLayout(
            row(
                column(None, self._words, self._bar, None, spacing=2),
                button(studio.actions["cancel_export"]),
            )
        )
        self.hide()
        studio.opened.connect(self._forget_shoot)
        studio.actions.connect({"export": self._ask, "cancel_export": self.cancel})

    @property
    def running(self) -> bool:
        return self._cancel is not None

    def cancel(self) -> None:
        if self._cancel:
            self._cancel.set()
            self._words.setText("Cancelling…")

    def _forget_shoot(self) -> None:
        self._last_folder, self._is_asked = None, False

    def _ask(self) -> None:
        if self.running:
            self._studio.notices.tell("An export is running. Let it finish, or cancel it.")
        elif not self._is_asked:
            self._is_asked = True
            if self._session.shoot.unread:
                self._studio.notices.tell("Reading the folder's ratings and edits first…")
            self._session.when_read(self._session.shoot.photos, self._open_dialog)

    def _open_dialog(self) -> None:
        studio, session, self._is_asked = self._studio, self._session, False
        if session.current is None:
            return
        folder = self._last_folder or self._opening.home / EXPORT_FOLDER
        dialog = ExportDialog(
            studio.window, self._scopes(), folder, can_sync=session.saved.grade is not None
        )
        dialog.ordered.connect(self._order)

        def with_recipes(change: Callable[[], object], chosen: str | Recipe) -> None:
            def work() -> dict[str, Recipe]:
                change()
                return saved_recipes()

            def done(recipes: dict[str, Recipe]) -> None:
                if isValid(dialog):
                    dialog.show_recipes(recipes, chosen)

            def failed(error: Exception) -> None:
                (dialog.complain if isValid(dialog) else studio.notices.warn)(explain(error))

            studio.worker.submit(Request(Lane.FILES, work, done, failed))

        dialog.recipe_saved.connect(
            lambda name, recipe: with_recipes(partial(save_recipe, name, recipe), name)
        )
        dialog.recipe_deleted.connect(lambda name: with_recipes(partial(delete_recipe, name), ""))
        with_recipes(lambda: None, studio.preferences.last_recipe)
        dialog.open()

    def _scopes(self) -> list[Scope]:
        """The likeliest first: a selection, or else all that is shown; rejects only on request."""
        session, shoot = self._session, self._session.shoot
        chosen, shown = session.chosen(), session.shown
        whole = "All" if len(shown) == len(shoot.photos) else "The filter's"
        scopes = []
        for photos, noun, start in ((chosen, "selected photo", "The"), (shown, "photo", whole)):
            kept = [photo for photo in photos if shoot.flag(photo) != "reject"]
            if len(photos) > 1:
                if len(kept) < len(photos):
                    scopes.append((f"The {counted(len(kept), noun)} not rejected", kept))
                scopes.append((f"{start} {counted(len(photos), noun)}", photos))
        scopes.append(("This photo", [session.current] if session.current else []))
        return [
            Scope(text, photos, [p for p in photos if not shoot.saved(p).grade])
            for text, photos in scopes
            if photos
        ]

    def _order(self, order: Order) -> None:
        self._last_folder = order.folder
        self._studio.preferences.remember_recipe(order.recipe_name, order.recipe)
        self._studio.remember()
        if order.to_sync and (hero := self._session.current):
            self._spreading.spread(
                "Sync Edit",
                self._session.shoot.frame(hero),
                order.to_sync,
                partial(self._start, order),
            )
        else:
            self._start(order)

    def _start(self, order: Order) -> None:
        studio = self._studio
        self._cancel, self.report = threading.Event(), None
        self._show_progress(Progress(0, len(order.photos)))
        self.show()
        self.running_changed.emit(True)

        def progress(state: Progress) -> None:
            studio.post(partial(self._show_progress, state))

        def later(call: Callable[[], None]) -> None:
            studio.worker.submit(Request(Lane.EXPORT, call))

        work = partial(
            _export,
            order,
            self._session.shoot.snapshot(),
            studio.lightbox,
            self._cancel,
            progress,
            later,
        )
        studio.worker.submit(
            Request(Lane.EXPORT, work, partial(self._finish, order.folder), self._fail)
        )

    def _show_progress(self, progress: Progress) -> None:
        if self._cancel and not self._cancel.is_set():
            left = _time_left(progress.seconds_left)
            self._words.setText(f"Exported {progress.done:,} of {progress.total:,}{left}")
            self._bar.setRange(0, progress.total)
            self._bar.setValue(progress.done)

    def _stop(self) -> None:
        self._cancel = None
        self.hide()
        self.running_changed.emit(False)

    def _finish(self, folder: Path, report: Report) -> None:
        self.report, notices = report, self._studio.notices
        self._stop()
        if problems := report.problems():
            details = partial(show_text, self._studio.window, "Export Report", "\n".join(problems))
            notices.warn(report.summary(), ("Details", details))
        else:
            show = partial(QDesktopServices.openUrl, QUrl.fromLocalFile(folder))
            # Nobody watches a long export to its end.
            notices.tell(report.summary(), ("Show Folder", show), fades=False)

    def _fail(self, error: Exception) -> None:
        self._stop()
        self._studio.notices.report(error)


def _time_left(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return f" · {seconds:.0f} s left" if seconds < 90 else f" · {seconds / 60:.0f} min left"


def _export(
    order: Order,
    shoot: Shoot,
    lightbox: Lightbox,
    cancel: threading.Event,
    progress: Callable[[Progress], None],
    later: Callable[[Callable[[], None]], None],
) -> Report:
    from neuralpreset_app.export.batch import Batch  # With its writers, too slow for the launch.
    from neuralpreset_app.export.grading import Grading

    def saved_for(photo: Path) -> SavedEdit | None:
        # Reading a damaged sidecar fails the photo, which must not go out unedited in silence.
        unknown = photo in shoot.damaged and shoot.saved(photo).grade is None
        return load_edit(photo) if unknown else shoot.saved(photo)

    def grade_for(photo: Path, picture: Picture) -> Grade | None:
        return lightbox.finish(shoot.frame(photo), picture)

    grading = Grading(engine=lightbox.engine(), saved_for=saved_for, grade_for=grade_for)
    # Files are numbered in the order of capture, also when Review shows them in another.
    photos = filter(set(order.photos).__contains__, shoot.photos)
    batch = Batch(photos, order.folder, order.recipe, grading, spare=shoot.photos, cancel=cancel)
    try:
        return batch.run(progress)
    finally:
        # After a cancel a decoder may run on for seconds; only closing the window waits for it.
        later(batch.join)
