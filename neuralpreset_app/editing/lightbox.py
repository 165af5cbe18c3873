"""The editor's way to photos and to the engine. Any worker thread may call it; nothing here is
quick enough for the window's own, except `opened` and `forget`.

A photo is decoded and analysed once, when it is opened. What is kept of it is bounded in bytes.
"""

import threading
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from neuralpreset_app.color.convert import convert
from neuralpreset_app.color.looks import StyleLook
from neuralpreset_app.color.picture import (
    SRGB,
    WHOLE,
    OutputSpace,
    Picture,
    Pixels,
    Preview,
    Region,
)
from neuralpreset_app.editing.analysis import Analysis, analyze
from neuralpreset_app.editing.bursts import stops_to_leader
from neuralpreset_app.editing.changes import (
    NEUTRAL,
    edit_of,
    evens_light,
    is_finished,
    lacks_light,
    needs_photo,
    with_edit,
)
from neuralpreset_app.editing.edit import Correction, Edit
from neuralpreset_app.editing.grade import STYLE_LATTICE, Grade
from neuralpreset_app.editing.lazy_engine import LazyEngine
from neuralpreset_app.editing.shoot import Frame
from neuralpreset_app.editing.viewport import (
    Histogram,
    Size,
    Viewport,
    cropped,
    histogram,
    mark_clipping,
    picked,
)
from neuralpreset_app.errors import FileError
from neuralpreset_app.formats.photo import read_photo, read_preview
from neuralpreset_app.formats.resize import flattened

_OPEN_BYTES = 400 << 20
_SKETCH_BYTES = 120 << 20
_ANALYSES = 100
_SMALL_TABLE = 17
_LEAST_SKETCH = 320


class View(NamedTuple):
    """What the canvas shows, and which region of the photo that is."""

    pixels: Pixels
    region: Region
    sample: Pixels | None
    """Some of its pixels in sRGB, for the histogram, where those were at hand."""


class OpenPhoto:
    """A decoded photo, and the last few cuts that were made of it for the screen."""

    def __init__(self, path: Path, picture: Picture, analysis: Analysis | None = None) -> None:
        self.path, self.picture = path, picture
        self.size: Size = picture.pixels.shape[1], picture.pixels.shape[0]
        self._cuts: LRUCache[Viewport, tuple[Preview, Region]] = LRUCache(3)
        self._lock = threading.Lock()
        self.crop = lru_cache(1)(partial(cropped, picture))
        if analysis:
            self.analysis = analysis

    @cached_property
    def analysis(self) -> Analysis:
        return analyze(self.picture)

    def cut(self, viewport: Viewport) -> tuple[Preview, Region]:
        with self._lock:
            if viewport not in self._cuts:
                self._cuts[viewport] = viewport.cut(self.picture)
            return self._cuts[viewport]


class Lightbox:
    def __init__(self, warn: Callable[[str], object]) -> None:
        self.engine, self._warn, self._lock = LazyEngine(), warn, threading.Lock()
        self.forget()

    def warm_up(self) -> None:
        """Load the models and compile the kernels, so that the first look comes at once."""
        pixels = np.random.default_rng(0).integers(0, 256, (16, 16, 3), np.uint8)
        edit = Edit(StyleLook(pixels.reshape(-1, 3)), correction=Correction(auto=True))
        grade = self.engine().grade(analyze(Picture(pixels)), edit)
        for depth in (np.uint8, np.uint16):
            self.render(Picture(pixels.astype(depth)), grade, size=_SMALL_TABLE)
        preview = Preview(pixels)
        for each in grade, replace(grade, gain=None):
            self.render(preview, each, size=_SMALL_TABLE)

    def wake_gpu(self) -> None:
        self._on_any_device(self.engine().devices.wake)

    def forget(self) -> None:
        """Another folder is opened, or this one afresh: its files may have changed."""
        with self._lock:
            self._open: LRUCache[Path, OpenPhoto] = LRUCache(_OPEN_BYTES, _share_of_open)
            self._sketches: LRUCache[Path, OpenPhoto] = LRUCache(_SKETCH_BYTES, _sketch_bytes)
            self._analyses: LRUCache[Path, Analysis] = LRUCache(_ANALYSES)

    def opened(self, path: Path) -> OpenPhoto | None:
        with self._lock:
            return self._open.get(path)

    def open(self, frame: Frame, viewport: Viewport) -> OpenPhoto:
        """Decode in full, and do all else that the first preview would have to wait for."""
        if (photo := self.opened(frame.photo)) is None:
            picture = read_photo(frame.photo)
            photo = OpenPhoto(frame.photo, picture, self.analysis(frame.photo, picture))
        photo.cut(viewport)
        with self._lock:
            self._open[frame.photo] = photo
        self._leader(frame, self.analysis)
        return photo

    def analysis(self, path: Path, picture: Picture | None = None) -> Analysis:
        """Of the full decode, as all that is saved or exported must be."""
        with self._lock:
            known = self._open[path].analysis if path in self._open else self._analyses.get(path)
        if known is None:
            known = analyze(picture or read_photo(path))
            with self._lock:
                known = self._analyses.setdefault(path, known)
        return known

    def sketch(self, path: Path, edge: int) -> OpenPhoto:
        """A small copy, from a quicker decode unless the photo is open."""
        with self._lock:
            sketch, whole = self._sketches.get(path), self._open.get(path)
        if sketch is None or sketch.size[0] < edge > sketch.size[1]:
            picture = whole.picture if whole else read_photo(path, edge)
            small, _ = Viewport((edge, edge)).cut(picture)
            sketch = OpenPhoto(path, small)
            with self._lock:
                self._sketches[path] = sketch
        return sketch

    def grade(self, frame: Frame, analysis: Analysis, *, rough: bool = False) -> Grade | None:
        """The frame's edit with all its numbers. `rough` ones may rest on a quicker decode."""
        kept = frame.saved.grade
        if kept is None or is_finished(frame.saved):
            return kept
        if lacks_light(kept) and evens_light(kept.edit) and frame.saved.spread != "lock":
            leader = self._leader(frame, self.rough_analysis if rough else self.analysis)
            stops = stops_to_leader(analysis.thumbnail, leader.thumbnail) if leader else None
            if stops is not None:
                kept = replace(self.engine().grade(leader, kept.edit), gain=None, stops=stops)
        return self.engine().grade(analysis, kept.edit, kept)

    def finish(self, frame: Frame, picture: Picture | None = None) -> Grade | None:
        """As `grade`, for saving or exporting. It decodes the photo only if it must."""
        kept = frame.saved.grade
        if kept is None or is_finished(frame.saved):
            return kept
        if not needs_photo(kept) and not lacks_light(
            grade := self.engine().grade(None, kept.edit, kept)
        ):
            return grade
        # An export may have decoded a reduced copy, which must not pass for the full one.
        return self.grade(frame, analyze(picture) if picture else self.analysis(frame.photo))

    def normalize(self, photo: OpenPhoto, frame: Frame, viewport: Viewport) -> None:
        """Encode the photo and make its Z ahead of the first look, which then costs only sDNCM."""
        saved = with_edit(frame.saved, replace(edit_of(frame.saved), look=NEUTRAL, strength=1.0))
        picture, region = photo.cut(viewport)
        grade = self.grade(replace(frame, saved=saved), photo.analysis)
        for size in {picture.space.lattice_size, max(picture.space.lattice_size, STYLE_LATTICE)}:
            self.render(picture, grade, SRGB, region, size)
        small = self.sketch(photo.path, _LEAST_SKETCH).picture
        self.render(small, grade, size=_small_table(small))

    def rough_analysis(self, path: Path) -> Analysis:
        with self._lock:
            known = self._open[path].analysis if path in self._open else self._analyses.get(path)
        return known or self.sketch(path, _LEAST_SKETCH).analysis

    def render(
        self,
        picture: Picture,
        grade: Grade | None,
        output: OutputSpace = SRGB,
        window: Region = WHOLE,
        size: int | None = None,
    ) -> Pixels:
        """8-bit pixels, which may be the picture's own."""
        if grade is None and (not self.engine.is_started or picture.space == output):  # type: ignore[comparison-overlap]
            pixels = convert(picture, output)
        else:
            render = partial(self.engine().render, picture, grade or _AS_SHOT, dtype=np.uint8)
            pixels = self._on_any_device(partial(render, output=output, size=size, window=window))
        return pixels if picture.alpha is None else flattened(pixels.copy(), picture.alpha)

    def view(
        self,
        photo: OpenPhoto,
        grade: Grade | None,
        viewport: Viewport,
        output: OutputSpace,
        clipping: bool,
    ) -> View:
        picture, region = photo.cut(viewport)
        pixels = self.render(picture, grade, output, region)
        if output != SRGB and not clipping:
            return View(pixels, region, None)
        srgb = pixels if output == SRGB else self.render(picture, grade, SRGB, region)
        return View(mark_clipping(pixels, srgb) if clipping else pixels, region, picked(srgb))

    def histogram(
        self, photo: OpenPhoto, grade: Grade | None, viewport: Viewport, sample: Pixels | None
    ) -> Histogram:
        if sample is None:
            sample = picked(self.render(photo.cut(viewport)[0], grade))
        return histogram(sample)

    def stand_in(self, frame: Frame, edge: int) -> Pixels:
        """sRGB pixels to show until the full decode is there: for a RAW, the camera's preview."""
        picture = Picture(read_preview(frame.photo, edge))
        if frame.saved.grade is None:
            return picture.pixels
        return self.render(picture, self.grade(replace(frame, leader=None), analyze(picture)))

    def thumbnail(self, frame: Frame, edge: int) -> Pixels:
        """sRGB, with the edit."""
        if frame.saved.grade is None:
            return read_preview(frame.photo, edge)
        picture = self.sketch(frame.photo, edge).picture
        grade = (
            frame.saved.grade
            if is_finished(frame.saved)
            else self.grade(frame, self.rough_analysis(frame.photo), rough=True)
        )
        return self.render(picture, grade, size=_small_table(picture))

    def swatch(self, photo: OpenPhoto, frame: Frame, size: Size) -> Pixels:
        """sRGB, with the edit, cropped to `size`."""
        small, window = photo.crop(size)
        grade = self.grade(frame, photo.analysis)
        return self.render(small, grade, SRGB, window, _small_table(small))

    def _on_any_device[Result](self, work: Callable[[], Result]) -> Result:
        """A failing GPU hands over to the CPU."""
        devices = self.engine().devices
        try:
            return work()
        except RuntimeError as error:
            if devices.best == "cpu":
                raise
            devices.use_cpu()
            cause = str(error).partition("\n")[0].partition(". ")[0]
            self._warn(
                f"The graphics card failed ({cause}). The editor goes on with the processor."
            )
            return work()

    def _leader(self, frame: Frame, analysis_of: Callable[[Path], Analysis]) -> Analysis | None:
        try:
            return analysis_of(frame.leader) if frame.leader else None
        except FileError:
            return None  # The leader's own damage is reported as its own.


_AS_SHOT = Grade(Edit())


def _small_table(picture: Picture) -> int:
    """Half the points are enough for a thumbnail."""
    return picture.space.lattice_size // 2 + 1


def _share_of_open(photo: OpenPhoto) -> int:
    """So that two photos always fit, however large, and never more than six."""
    return min(max(photo.picture.pixels.nbytes, _OPEN_BYTES // 6), _OPEN_BYTES // 2)


def _sketch_bytes(sketch: OpenPhoto) -> int:
    return sketch.picture.pixels.nbytes + (1 << 20)  # With its analysis.
