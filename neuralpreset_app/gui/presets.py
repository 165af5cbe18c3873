"""Trying, applying, saving and sharing presets. The library is touched only on the FILES lane."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu

from neuralpreset_app.color.looks import Look
from neuralpreset_app.editing.changes import with_edit
from neuralpreset_app.editing.edit import Edit
from neuralpreset_app.editing.grade import SavedEdit
from neuralpreset_app.editing.library import Entry, Installation, Library, file_stem
from neuralpreset_app.editing.look_export import LOOK_FORMATS
from neuralpreset_app.editing.presets import (
    HALD_SUFFIXES,
    PRESET_SUFFIXES,
    edit_preset,
    preset_edit,
)
from neuralpreset_app.editing.tools import export_look_of, look_of_pair
from neuralpreset_app.editing.worker import Lane, Request
from neuralpreset_app.errors import FileError
from neuralpreset_app.formats.npreset import SUFFIX, Preset, as_name, write_preset
from neuralpreset_app.gui.dialogs import (
    PHOTO_FILTER,
    PresetDialog,
    choose_files,
    choose_target,
    file_filter,
    show_text,
)
from neuralpreset_app.gui.preset_wall import PresetWall
from neuralpreset_app.gui.previews import Previews
from neuralpreset_app.gui.studio import Studio
from neuralpreset_app.gui.widgets import counted


class Presets:
    def __init__(self, studio: Studio, previews: Previews) -> None:
        self._studio, self._session, self._previews = studio, studio.session, previews
        self._library = Library()
        self._reported: set[Path] = set()
        self._brought_auto: Look | None = None
        self.wall = PresetWall(studio.actions)
        tiles = self.wall.tiles
        tiles.chosen.connect(self.apply)
        tiles.hovered.connect(self._try_on)
        tiles.starred.connect(self._star)
        tiles.customContextMenuRequested.connect(self._show_menu)
        for changed in (self._session.moved, self._session.marked):
            changed.connect(lambda: tiles.show_applied(self._session.edit.look))
        studio.actions.connect(
            {
                "previous_preset": partial(tiles.step, -1),
                "next_preset": partial(tiles.step, 1),
                "find_preset": self.wall.search.setFocus,
                "save_preset": lambda: self._describe(
                    edit_preset(self._session.edit, self._look_name())
                ),
                "import_presets": self._choose_files,
                "preset_from_pair": self._choose_pair,
                "export_look": partial(self._export_look, neutral=True),
                "export_edit": partial(self._export_look, neutral=False),
            }
        )
        self._in_library(lambda: None)

    def apply(self, entry: Entry) -> None:
        preset, before = entry.preset, self._session.edit
        had_auto = before.correction.auto and before.look != self._brought_auto
        self._session.adjust(
            "Preset", partial(self._edit_with, preset), several=True, look_name=preset.name
        )
        self._brought_auto = preset.look if preset.auto and not had_auto else None

    def trial(self, entry: Entry) -> SavedEdit:
        """What `apply` would make of the current photo's edit."""
        edit = self._edit_with(entry.preset, self._session.edit)
        return with_edit(self._session.saved, edit, entry.preset.name)

    def _edit_with(self, preset: Preset, edit: Edit) -> Edit:
        """Arrowing past a preset that switches Auto on must not leave it on."""
        if edit.look is not None and edit.look == self._brought_auto:
            edit = replace(edit, correction=replace(edit.correction, auto=False))
        return preset_edit(preset, edit)

    def install(self, paths: Sequence[Path]) -> None:
        self._in_library(partial(self._library.install, paths), self._installed)

    def _try_on(self, entry: Entry | None) -> None:
        trial = None
        if entry and entry.preset.look != self._session.edit.look and not self._session.in_grid:
            trial = self.trial(entry)
        self._previews.try_on(trial)

    def _in_library[Result](
        self, work: Callable[[], Result], then: Callable[[Result], object] | None = None
    ) -> None:
        """Do something with the library, and list it afresh."""

        def run() -> tuple[Result, list[Entry], list[FileError]]:
            return work(), self._library.entries(), self._library.problems

        def done(outcome: tuple[Result, list[Entry], list[FileError]]) -> None:
            result, entries, problems = outcome
            self.wall.show_entries(entries)
            for problem in problems:
                if problem.path not in self._reported:
                    self._reported.add(problem.path)
                    self._studio.notices.report(problem)
            if then:
                then(result)

        self._studio.worker.submit(Request(Lane.FILES, run, done))

    def _installed(self, report: Installation) -> None:
        notices, errors = self._studio.notices, [str(error) for error in report.errors]
        if entries := report.added or report.known:
            self.wall.reveal(entries[0])
            what = entries[0].preset.name if len(entries) == 1 else counted(len(entries), "preset")
            offer = ("Apply", partial(self.apply, entries[0])) if len(entries) == 1 else None
            notices.tell(f"Added {what}." if report.added else f"You already have {what}.", offer)
        if len(errors) == 1 and not report.added:
            notices.warn(errors[0])
        elif errors:
            details = partial(
                show_text, self._studio.window, "Presets Not Added", "\n".join(errors)
            )
            notices.warn(
                f"Added {len(report.added)}; {counted(len(errors), 'file')} could not be read.",
                ("Details", details),
            )

    def _choose_files(self) -> None:
        kinds = file_filter("Presets and LUTs", PRESET_SUFFIXES + HALD_SUFFIXES)
        choose_files(self._studio.window, "Import Presets or LUTs", kinds, self.install)

    def _look_name(self) -> str:
        return as_name(self._session.saved.look_name or "My look")

    def _describe(self, preset: Preset) -> None:
        preferences = self._studio.preferences

        def save(preset: Preset) -> None:
            preferences.author, preferences.licence = preset.author, preset.licence
            self._in_library(partial(self._library.save, preset), self._saved)

        credited = replace(preset, author=preferences.author, licence=preferences.licence)
        PresetDialog(self._studio.window, "Save Preset", credited, save).open()

    def _saved(self, entry: Entry) -> None:
        self.wall.reveal(entry)
        self._studio.notices.tell(
            f"Saved {entry.preset.name}. Drag it out of the window to share it."
        )

    def _star(self, entry: Entry) -> None:
        self._in_library(partial(self._library.set_favorite, entry, not entry.favorite))

    def _show_menu(self, point: QPoint) -> None:
        tiles = self.wall.tiles
        if entry := tiles.entry_at(point):
            menu = QMenu(tiles)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            for text, run, allowed in (
                (
                    "Remove from Favourites" if entry.favorite else "Add to Favourites",
                    self._star,
                    True,
                ),
                ("Save a Copy to Share…", self._share, True),
                ("Rename or Change Details…", self._rename, not entry.built_in),
                ("Move to Trash", self._trash, not entry.built_in),
            ):
                menu.addAction(text, partial(run, entry)).setEnabled(allowed)
            menu.popup(tiles.viewport().mapToGlobal(point))

    def _share(self, entry: Entry) -> None:
        def write(path: Path) -> None:
            work = partial(write_preset, path, entry.preset, replace=True)
            self._in_library(work, lambda _: self._studio.notices.tell(f"Saved {path.name}."))

        choose_target(
            self._studio.window,
            "Save a Copy",
            file_stem(entry.preset.name),
            {SUFFIX: "Preset"},
            write,
        )

    def _rename(self, entry: Entry) -> None:
        def update(preset: Preset) -> None:
            self._in_library(partial(self._library.update, entry, preset))

        PresetDialog(self._studio.window, "Preset Details", entry.preset, update).open()

    def _trash(self, entry: Entry) -> None:
        def trashed(path: Path) -> None:
            undo = partial(self._in_library, partial(self._library.restore, path), self.wall.reveal)
            self._studio.notices.tell(
                f"Moved {entry.preset.name} to the trash.", ("Put Back", undo)
            )

        self._in_library(partial(self._library.trash, entry), trashed)

    def _choose_pair(self) -> None:
        studio = self._studio

        def learned(name: str, fit: tuple[Look, bool]) -> None:
            look, is_close = fit
            studio.notices.dismiss()
            if not is_close:
                studio.notices.warn("Part of that edit was local, which a preset cannot copy.")
            self._describe(Preset(as_name(name), look))

        def learn(before: Path, after: Path) -> None:
            studio.notices.tell("Learning the look…")
            work = partial(look_of_pair, studio.lightbox, before, after)
            done = partial(learned, after.stem)
            studio.worker.submit(Request(Lane.CHORES, work, done, priority=-1))

        def choose_after(before: list[Path]) -> None:
            choose_files(
                studio.window,
                "The Same Photo After Your Edit",
                PHOTO_FILTER,
                lambda after: learn(before[0], after[0]),
                several=False,
            )

        choose_files(
            studio.window, "A Photo Before Your Edit", PHOTO_FILTER, choose_after, several=False
        )

    def _export_look(self, *, neutral: bool) -> None:
        studio, name = self._studio, self._look_name()
        if (photo := self._session.current) is None:
            return
        frame = self._session.shoot.frame(photo)

        def write(path: Path) -> None:
            def done(left_out_local_light: bool) -> None:
                note = (
                    " A table cannot hold local light, so that is left out." * left_out_local_light
                )
                studio.notices.tell(f"Saved {path.name}.{note}")

            work = partial(export_look_of, studio.lightbox, frame, path, name, neutral=neutral)
            studio.worker.submit(Request(Lane.FILES, work, done))

        choose_target(studio.window, "Export Look", file_stem(name), LOOK_FORMATS, write)
