"""From dropped, pasted or chosen style photos to a look on the current photo."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from cachetools import LRUCache
from PySide6.QtCore import QMimeData, QObject, Signal
from PySide6.QtGui import QImage

from neuralpreset_app.color.convert import convert
from neuralpreset_app.color.looks import Look, StyleLook
from neuralpreset_app.color.picture import Picture, Region
from neuralpreset_app.editing.changes import with_look
from neuralpreset_app.editing.style import content_region, style_look
from neuralpreset_app.editing.viewport import Viewport
from neuralpreset_app.editing.worker import Lane, Request
from neuralpreset_app.errors import UserError
from neuralpreset_app.formats.photo import decode_photo, read_photo
from neuralpreset_app.formats.resize import flattened
from neuralpreset_app.gui.dialogs import PHOTO_FILTER, choose_files
from neuralpreset_app.gui.display import Display, to_picture
from neuralpreset_app.gui.drops import Cargo, picture_in
from neuralpreset_app.gui.studio import Studio
from neuralpreset_app.gui.style_well import StylePhoto, StyleWell

MOST_STYLE_PHOTOS = 12
_KEPT_EDGE = 1600
_MOST_IN_FULL = 3
_REMEMBERED = 4

Source = Path | bytes | QImage | StylePhoto
Photos = tuple[StylePhoto, ...]


class Styles(QObject):
    changed = Signal()

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self._studio, self._session = studio, studio.session
        self.well, self.beside = StyleWell(), StyleWell(large=True)
        self.photos: Photos = ()
        self.look: StyleLook | None = None
        self._sources: LRUCache[Look, Photos] = LRUCache(_REMEMBERED)
        self.well.setFixedHeight(124)
        self.well.clicked.connect(lambda: self.apply() if self.photos else self._choose(add=False))
        for well in (self.well, self.beside):
            well.framed.connect(self._frame)
            well.removed.connect(self._remove)
        self._session.moved.connect(self._follow)
        self._session.marked.connect(self._follow)
        studio.actions.connect(
            {
                "choose_style": partial(self._choose, add=False),
                "add_style": partial(self._choose, add=True),
                "apply_style": self.apply,
            }
        )

    def take(self, data: QMimeData, *, add: bool = False) -> None:
        cargo = Cargo.of(data)
        if cargo.paths or cargo.has_picture:
            self.learn(cargo.paths or [picture_in(data)], add=add)
        else:
            self._studio.notices.warn(
                "That is a link to a picture, and Neural Preset never goes online. "
                "Choose Copy Image in the browser, and paste it here."
            )

    def learn(self, sources: Sequence[Source], *, add: bool = False) -> None:
        """The look goes to the photos that are its targets now, even if the user moves on."""
        sources = [*(self.photos if add else ()), *sources]
        if len(sources) > MOST_STYLE_PHOTOS:
            self._studio.notices.warn(
                f"A style takes at most {MOST_STYLE_PHOTOS} photos. "
                "To edit photos, drop them on the filmstrip."
            )
            return
        self.well.show_busy(True)
        work = partial(_learn, sources, self._studio.display)
        done = partial(self._learned, self._applier())
        self._studio.worker.submit(Request(Lane.FILES, work, done, self._fail, key="style"))

    def apply(self) -> None:
        self._applier()()

    def _applier(self) -> Callable[[], None]:
        shoot, photos = self._session.shoot, self._session.targets()

        def apply() -> None:
            if (look := self.look) and shoot is self._session.shoot:
                others = len(self.photos) - 1
                name = self.photos[0].name + f" + {others}" * bool(others)
                self._session.change(
                    "Style", photos, lambda photo: with_look(shoot.saved(photo), look, name)
                )

        return apply

    def _learned(self, apply: Callable[[], None], learned: tuple[Photos, StyleLook]) -> None:
        self.well.show_busy(False)
        self._sources[learned[1]] = learned[0]
        self._show(*learned)
        apply()
        self._follow()

    def _fail(self, error: Exception) -> None:
        self.well.show_busy(False)
        self._studio.notices.report(error)

    def _show(self, photos: Photos, look: StyleLook | None) -> None:
        self.photos, self.look = photos, look
        self.well.show_photos(photos)
        self.beside.show_photos(photos)
        self.changed.emit()

    def _follow(self) -> None:
        """A photo whose look came from an earlier style brings that style back."""
        look = self._session.edit.look
        if isinstance(look, StyleLook) and look != self.look and look in self._sources:
            self._show(self._sources[look], look)
        self.well.show_applied(look is not None and look == self.look)

    def _choose(self, *, add: bool) -> None:
        choose_files(
            self._studio.window, "Style Photos", PHOTO_FILTER, partial(self.learn, add=add)
        )

    def _frame(self, number: int, region: Region | None) -> None:
        self.learn(
            [replace(p, chosen=region) if n == number else p for n, p in enumerate(self.photos)]
        )

    def _remove(self, number: int) -> None:
        if rest := self.photos[:number] + self.photos[number + 1 :]:
            self.learn(rest)
        elif self.look:
            del self._sources[self.look]
            self._show((), None)
            self._follow()


def _learn(sources: Sequence[Source], display: Display) -> tuple[Photos, StyleLook]:
    """A few photos are learned from in full, as on the command line; many would not fit memory."""
    in_full = len(sources) <= _MOST_IN_FULL
    photos, pictures = zip(*(_style_photo(each, display, in_full) for each in sources), strict=True)
    regions, names = [photo.region for photo in photos], [photo.name for photo in photos]
    return photos, style_look(pictures, regions, names)


def _style_photo(source: Source, display: Display, in_full: bool) -> tuple[StylePhoto, Picture]:
    """What is kept of it, and the picture to learn from now."""
    if isinstance(source, StylePhoto):
        return source, source.picture
    name = source.stem if isinstance(source, Path) else "Pasted style"
    if isinstance(source, Path):
        picture = read_photo(source)
    elif isinstance(source, bytes):
        picture = decode_photo(source, "The pasted picture")
    elif source.isNull():
        raise UserError("The pasted picture is empty.")
    else:
        picture = to_picture(source)
    small, _ = Viewport((_KEPT_EDGE, _KEPT_EDGE)).cut(picture)
    image = display.from_srgb(flattened(convert(small).copy(), small.alpha))
    picture = picture if in_full else small
    return StylePhoto(name, small, image, content_region(picture)), picture
