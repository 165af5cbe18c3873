"""A grade as a function from colours to colours, in the two halves that are cached apart."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from neuralpreset_app.color.looks import Lut, TableLook
from neuralpreset_app.color.picture import Colors
from neuralpreset_app.color.srgb import LUMA, from_linear, to_linear
from neuralpreset_app.color.table import lattice
from neuralpreset_app.editing import finishing
from neuralpreset_app.editing.auto import correct_colors
from neuralpreset_app.editing.grade import ColorMap, Grade
from neuralpreset_app.editing.monochrome import toning_of
from neuralpreset_app.models.dncm import dncm

_BLOCK = 4000
"""Colours mapped at a time, so that DNCM's k values for each stay in the processor's cache."""


@dataclass(frozen=True, eq=False)
class Normalized:
    """Colours as (3, n) planes: after correction, and Z at both ends of palette."""

    photo: Colors
    neutral: Colors
    full: Colors

    @cached_property
    def gentle(self) -> Colors:
        """The neutral photo with no new clipping."""
        return finishing.roll_off(self.photo, self.neutral)

    @cached_property
    def skin(self) -> Colors:
        return finishing.skin_likeness(self.gentle)

    @cached_property
    def beyond_srgb(self) -> Colors:
        """The colour that clipping to sRGB would lose."""
        lost = self.photo - self.photo.clip(0, 1)
        beyond: Colors = lost - LUMA @ lost
        return beyond


def normalize(colors: Colors, grade: Grade) -> Normalized:
    """Correction and nDNCM (Eq. 3) on (..., 3) extended sRGB. It does not depend on the look."""
    if grade.stops:
        colors = from_linear(to_linear(colors) * np.float32(2**grade.stops))
    colors = correct_colors(colors, grade.estimate, grade.edit.correction)
    photo = np.ascontiguousarray(colors.reshape(-1, 3).T)
    normalization = grade.normalization
    if normalization is None or grade.edit.keep_light:
        return Normalized(photo, photo, photo)
    neutral, full = _map(photo, normalization.neutral), _map(photo, normalization.full)
    if normalization.is_grey:
        neutral = photo + LUMA @ (neutral - photo)
    return Normalized(photo, neutral, full)


def stylize(normalized: Normalized, grade: Grade) -> Colors:
    """sDNCM (Eq. 4) or a look's table, and the finishing: (n, 3) extended sRGB."""
    edit, planes = grade.edit, normalized.photo
    if edit.look is not None and edit.strength > 0:
        if isinstance(edit.look, TableLook):
            planes = _with_table(normalized, grade, edit.look)
        else:
            planes = _with_style(normalized, grade)
    return np.stack(list(planes), axis=-1)


def _with_style(normalized: Normalized, grade: Grade) -> Colors:
    edit, stylization, photo = grade.edit, grade.stylization, normalized.photo
    if stylization is None:
        raise ValueError("this grade has no numbers for its style: pass it through Engine.grade")
    z = normalized.neutral + edit.palette * (normalized.full - normalized.neutral)
    styled = _map(z, stylization.map)
    if edit.protect_skin:
        hold = stylization.hold * finishing.protection(np.array([edit.palette], np.float32))
        held_to = normalized.gentle + stylization.own_light * (LUMA @ (photo - normalized.gentle))
        styled = finishing.hold_skin(styled, held_to, hold * normalized.skin, stylization.leeway)
    styled = photo + stylization.reach * (styled - photo)
    if stylization.toning is not None:
        styled = finishing.toned(styled, stylization.toning)
    elif grade.normalization and grade.normalization.is_grey:
        edit = replace(edit, color=0)
    return finishing.blend(
        photo, styled, edit, monochrome=stylization.toning is not None, soft=True
    )


def _with_table(normalized: Normalized, grade: Grade, look: TableLook) -> Colors:
    adapts = look.adapt and not grade.edit.keep_light
    styled = np.ascontiguousarray(
        look.lut.apply((normalized.gentle if adapts else normalized.photo).T).T
    )
    monochrome = _is_monochrome(look.lut)
    if not monochrome:
        styled = styled + normalized.beyond_srgb
    return finishing.blend(normalized.photo, styled, grade.edit, monochrome=monochrome, soft=False)


@lru_cache(maxsize=256)
def _is_monochrome(lut: Lut) -> bool:
    return toning_of(lut.apply(lattice(7)).reshape(-1, 3).clip(0, 1)) is not None


def _map(planes: Colors, matrices: ColorMap) -> Colors:
    p, b, t, q = matrices.p, matrices.b, matrices.t, matrices.q
    blocks = (planes[:, start : start + _BLOCK] for start in range(0, planes.shape[1], _BLOCK))
    return np.concatenate([dncm(block.T, p, b, t, q).T for block in blocks], 1)
