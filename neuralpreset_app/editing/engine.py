"""The one engine behind the window, the export and the Python API: edit, grade, table, pixels."""

import hashlib
import threading
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np
from cachetools import LRUCache
from numpy.typing import DTypeLike

from neuralpreset_app.color.devices import Devices
from neuralpreset_app.color.looks import StyleLook, TableLook
from neuralpreset_app.color.lookup import footprint_of, relit_footprint
from neuralpreset_app.color.picture import (
    SRGB,
    WHOLE,
    Colors,
    ColorSpace,
    OutputSpace,
    Picture,
    Pixels,
    Preview,
    Region,
    to_float,
)
from neuralpreset_app.color.table import Footprint, GainMap, Table, lattice
from neuralpreset_app.editing import polish, rendering
from neuralpreset_app.editing.analysis import Analysis, color_sample
from neuralpreset_app.editing.auto import Corrector, correct_colors, gain_map
from neuralpreset_app.editing.edit import Correction, Edit, Sliders
from neuralpreset_app.editing.finishing import LEEWAY, close_up
from neuralpreset_app.editing.grade import ColorMap, Estimate, Grade, Normalization, Stylization
from neuralpreset_app.editing.monochrome import is_neutral, toning_of
from neuralpreset_app.models.comparison import representatives
from neuralpreset_app.models.dncm import Dncm
from neuralpreset_app.models.encoder import Code
from neuralpreset_app.models.layers import sigmoid
from neuralpreset_app.models.matching import reach, skin_hold
from neuralpreset_app.models.statistics import color_statistics
from neuralpreset_app.models.transfer import (
    SHIPPED_WEIGHTS,
    TransferModel,
    blended,
    load_transfer_model,
)

_COMPARED = 512
"""Colours of a photo and of a style that are set side by side."""


class _Memory:
    """The last few results by key, for any thread. The lock is not held while one is computed."""

    def __init__(self, size: int) -> None:
        self._results: LRUCache[Hashable, object] = LRUCache(size)
        self._lock = threading.Lock()

    def recall[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        with self._lock:
            if key in self._results:
                return cast(T, self._results[key])
        result = compute()
        with self._lock:
            return cast(T, self._results.setdefault(key, result))


class _Subject(NamedTuple):
    """What a style is fitted to; without a code, any neutral photo."""

    code: Code | None = None
    ends: Colors | None = None
    closeness: float = 0.0
    own_light: float = 0.0
    greys: Colors | None = None
    """As `ends`, for `polish.GREYS`."""


class Engine:
    """Thread-safe. The networks are tiny and run on the CPU; `device` is for the lookup."""

    def __init__(self, device: str | None = None, weights: Path = SHIPPED_WEIGHTS) -> None:
        self.devices = Devices(device)
        self._weights = weights
        self._photos, self._styles, self._correctors = _Memory(64), _Memory(512), _Memory(2)
        self._lattices, self._normalized, self._tables = _Memory(4), _Memory(10), _Memory(4)
        self._gains = _Memory(4)

    @cached_property
    def model(self) -> TransferModel:
        return load_transfer_model(self._weights)

    @cached_property
    def _model_id(self) -> str:
        trained = self.model.stylizer.q.tobytes()
        return hashlib.blake2b(trained, digest_size=8).hexdigest()

    def grade(self, analysis: Analysis | None, edit: Edit, kept: Grade | None = None) -> Grade:
        """The numbers that render `edit` on a photo or, without one, on any neutral photo.

        Whatever in `kept` still fits the edit is taken as it is, even from another photo or model.
        """
        kept, correction = kept or Grade(edit), edit.correction
        estimate = kept.estimate
        if correction.auto and not (estimate and estimate.weights == str(correction.weights or "")):
            estimate = self._estimate(analysis, correction.weights) if analysis else None
        gain = kept.gain if kept.edit.correction == correction else None
        if gain is None and analysis:
            gain = self._gain(analysis, estimate, correction)
        grade = Grade(edit, estimate, gain, stops=kept.stops)

        normalization = kept.normalization
        if normalization and normalization.made_for != _auto_setting(correction):
            normalization = None
        look = edit.look
        if look is None or (isinstance(look, TableLook) and not look.adapt):
            return replace(grade, normalization=normalization)
        stylization = kept.stylization
        if stylization and stylization.made_for == _style_setting(edit, normalization):
            return replace(grade, normalization=normalization, stylization=stylization)
        if isinstance(look, StyleLook) and normalization and normalization.model != self._model_id:
            normalization = None
        if normalization is None and analysis:
            # A frame's own normalisation needs no exposure to level it with another.
            normalization, grade = self._normalization(analysis, grade), replace(grade, stops=0)
        stylization = None
        if isinstance(look, StyleLook):
            stylization = self._stylization(look, edit, normalization)
        return replace(grade, normalization=normalization, stylization=stylization)

    def table(
        self,
        grade: Grade,
        space: ColorSpace = SRGB,
        output: OutputSpace = SRGB,
        size: int | None = None,
        footprint: Footprint | None = None,
    ) -> Table:
        """From `space`, through the grade, to `output`. With Z cached, only sDNCM runs."""
        points = size or grade.lattice_size(space)
        nodes = space, points, footprint

        def normalize() -> rendering.Normalized:
            colors = self._lattices.recall((space, points), lambda: space.to_srgb(lattice(points)))
            return rendering.normalize(footprint.of(colors) if footprint else colors, grade)

        def stylize() -> Table:
            normalized = self._normalized.recall((grade.before_look, nodes), normalize)
            colors = output.from_srgb(rendering.stylize(normalized, grade))
            return Table(
                colors if footprint else colors.reshape(points, points, points, 3), footprint
            )

        return self._tables.recall((grade.colors, nodes, output), stylize)

    def render(
        self,
        picture: Picture,
        grade: Grade,
        *,
        output: OutputSpace = SRGB,
        size: int | None = None,
        dtype: DTypeLike | None = None,
        window: Region = WHOLE,
        out: Pixels | None = None,
        threaded: bool = True,
        steady: bool = False,
    ) -> Pixels:
        """The picture's pixels in `output`; see `Devices`. An exact copy, if nothing changes."""
        pixels, edit = picture.pixels, grade.edit
        if out is None:
            out = np.empty(pixels.shape, pixels.dtype if dtype is None else dtype)
        at_rest = (edit.look is None or edit.strength == 0) and grade.sliders == Sliders()
        if at_rest and not grade.stops and (picture.space, pixels.dtype) == (output, out.dtype):  # type: ignore[comparison-overlap]
            np.copyto(out, pixels)
            return out
        size = size or grade.lattice_size(picture.space)
        footprint: Footprint | None
        if isinstance(picture, Preview) and _is_relit(picture, grade):
            footprint = relit_footprint(picture, size, grade.gain)
        else:
            footprint = footprint_of(picture, size, grade.gain, window, threaded)
        table = self.table(grade, picture.space, output, size, footprint)
        return self.devices.look_up(
            table, picture, grade.gain, window, out, threaded=threaded, steady=steady
        )

    def _estimate(self, analysis: Analysis, weights: Path | None) -> Estimate:
        def estimate() -> Estimate:
            corrector = self._correctors.recall(weights, lambda: Corrector(weights))
            found = replace(corrector.estimate(analysis.thumbnail), weights=str(weights or ""))
            if analysis.is_blank:
                return replace(found, sliders=Sliders(), remainder=0 * found.remainder)
            return found

        return self._photos.recall((analysis, weights), estimate)

    def _gain(
        self, analysis: Analysis, estimate: Estimate | None, correction: Correction
    ) -> GainMap | None:
        # No other slider moves it, so dragging one of those finds it here.
        local = replace(correction, offsets=Sliders(local_light=correction.offsets.local_light))
        key = analysis, estimate, local
        return self._gains.recall(key, lambda: gain_map(analysis.encoded, estimate, local))

    def _normalization(self, analysis: Analysis, grade: Grade) -> Normalization:
        # Without the user's offsets, or the normaliser would cancel every slider.
        auto = replace(grade.edit.correction, offsets=Sliders())

        def normalization() -> Normalization:
            sample = color_sample(analysis.thumbnail)
            code = self._encode(correct_colors(sample, grade.estimate, auto), as_style=False)
            matrices, kept = self.model.normalization(code)[0], code.packed()
            if analysis.is_blank:
                matrices, kept = 0 * matrices, kept[:1]
            neutral, full = (_color_map(self.model.normalizer, t) for t in matrices)
            made = Normalization(
                neutral, full, kept, self._model_id, is_neutral(sample), _auto_setting(auto)
            )
            self._subject(made)  # Now, so that no switch of look needs nDNCM.
            return made

        key = analysis, _auto_setting(auto), auto.auto and grade.estimate
        return self._photos.recall(key, normalization)

    def _stylization(
        self, look: StyleLook, edit: Edit, normalization: Normalization | None
    ) -> Stylization:
        def study() -> tuple[Code, Colors | None]:
            colors = to_float(look.colors)
            return self._encode(colors, as_style=True), toning_of(colors)

        style, toning = self._styles.recall(look.digest, study)
        photo, ends, closeness, own_light, greys = self._subject(normalization)
        share = reach(photo, style).item() if photo else 1.0
        seen, palette = None if edit.keep_light else photo, np.array([edit.palette], np.float32)
        matrix, kinship = self.model.stylization(seen, ends, style, palette)
        mapping = _color_map(self.model.stylizer, matrix[0])
        if seen and edit.palette > polish.FROM_PALETTE:
            z, chance = blended(ends, palette)[0], sigmoid(kinship.copy()).item()
            mapping = polish.polished(
                mapping, seen.colors[0], z, style.colors[0], chance, edit.palette
            )
            mapping = polish.with_rising_greys(mapping, blended(greys, palette)[0], edit.palette)
        setting, hold = _style_setting(edit, normalization), skin_hold(kinship, closeness).item()
        return Stylization(mapping, share, toning, setting, hold, LEEWAY, own_light)

    def _subject(self, normalization: Normalization | None) -> _Subject:
        def measure() -> _Subject:
            # There is no code for a blank photo.
            if not (code := normalization and Code.unpacked(normalization.code)):
                return _Subject()
            sample = rendering.normalize(code.colors, Grade(Edit(), normalization=normalization))
            ends = self.model.normalized_sample(code)
            greys = self.model.normalized_sample(code._replace(colors=polish.GREYS[None]))
            return _Subject(code, ends, *close_up(sample.photo, sample.gentle), greys)

        return self._photos.recall(normalization, measure)

    def _encode(self, colors: Colors, *, as_style: bool) -> Code:
        described, sample = color_statistics(colors[None]), representatives(colors[None], _COMPARED)
        return self.model.encoder(described, sample, as_style=as_style)


def _is_relit(preview: Preview, grade: Grade) -> bool:
    """Whether Local light alone is moving. Then one table serves every step of the drag."""
    return preview.recall("first gain", grade.colors, lambda: grade.gain) is not grade.gain


def _color_map(projections: Dncm, t: Colors) -> ColorMap:
    return ColorMap(projections.p, projections.b, t, projections.q)


def _auto_setting(correction: Correction) -> str:
    if not correction.auto:
        return ""
    return f"{correction.amount:.4f} {correction.remainder:.4f} {correction.weights or ''}"


def _style_setting(edit: Edit, normalization: Normalization | None) -> str:
    look, photo = edit.look and edit.look.digest, normalization and normalization.digest
    return f"{look} {edit.palette:.4f} {edit.keep_light} {photo}"
