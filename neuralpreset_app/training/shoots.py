"""Made-up shoots: two takes of one scene, two style photos of one look, and the right result."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import NDArray

from neuralpreset_app.color.lab import to_lab
from neuralpreset_app.color.picture import Colors, Pixels, quantize, to_float
from neuralpreset_app.color.srgb import LUMA
from neuralpreset_app.color.table import Table, lattice
from neuralpreset_app.editing.analysis import EVEN_STEPS
from neuralpreset_app.models.statistics import color_statistics
from neuralpreset_app.training.perturbations import Looks, draw_faults, graded

SEEN = 1536
"""Colours of each photo that the encoder sees."""
JUDGED = 96
"""The first so many of them, on which the losses are taken."""

OTHER_SCENE, SAME_SHOOT, SAME_FRAME = range(3)
Pair = NDArray[np.float64]
_UNCHANGED = Table(lattice(2))


@dataclass(frozen=True)
class Shoots:
    """A batch of n shoots."""

    statistics: Colors
    """(n, 4, count): of the two takes and the two styles."""
    takes: Colors
    """(n, 2, JUDGED, 3): the same points of the scene in each."""
    styles: Colors
    """(n, 2, JUDGED, 3). The first always shows another scene."""
    neutral: Colors
    target: Colors
    """(n, JUDGED, 3): the scene, well shot, and then under the look."""
    relation: NDArray[np.int64]
    """(n,): what the second style shows: OTHER_SCENE, SAME_SHOOT or SAME_FRAME."""
    is_burst: NDArray[np.bool_]
    """(n,): the second take is the first, but for an object that has entered the frame."""
    is_ungraded: NDArray[np.bool_]
    is_well_shot: NDArray[np.bool_]
    """(n, 2): the take is the neutral photo."""
    mood: NDArray[np.float32]
    """(n,) from 0 to 1: how far the scene is a night, a high key or a coloured light."""


def draw_shoots(
    photos: Sequence[Pixels], looks: Looks, count: int, rng: np.random.Generator
) -> Shoots:
    relation = rng.choice(3, count, p=[0.28, 0.44, 0.28])
    is_burst, is_ungraded = rng.random(count) < 0.35, rng.random(count) < 0.08
    variations = _draw_variations(3 * count, rng).reshape(count, 3, 3, 3)
    scenes = [_draw_scenes(photos, relation[n], variations[n], rng) for n in range(count)]
    for n in np.flatnonzero(rng.random(count) < 0.05).tolist():
        scenes[n] = _at_night(scenes[n], relation[n], rng)
    neutral = to_float(np.stack([scene[:JUDGED] for scene, *_ in scenes]))
    mood = _mood(neutral)
    # Light of that kind is more often meant than not.
    is_well_shot = rng.random((count, 2)) < 0.18 + 0.4 * mood[:, None]
    is_well_shot[is_burst, 1] = is_well_shot[is_burst, 0]
    pregraded = rng.random((count, 2)) < np.where(relation == SAME_FRAME, 0.7, 0.08)[:, None]
    pregraded &= ~is_well_shot
    amounts = rng.uniform(0.6, 1.2, (count, 2)) * ~is_well_shot * np.where(pregraded, 0.6, 1)
    amounts *= np.where(rng.random((count, 2)) < 0.06 * (relation == SAME_FRAME)[:, None], 3, 1)
    curves, matrices = draw_faults(amounts.ravel(), rng)

    colors = np.empty((count, 4, SEEN, 3), np.float32)
    takes = np.empty((count, 2, JUDGED, 3), np.float32)
    target = np.empty_like(neutral)
    for n, (scene, *styles) in enumerate(scenes):
        look = looks.draw_monochrome(rng) if rng.random() < 0.04 else looks.draw(rng)
        look = _UNCHANGED if is_ungraded[n] else look
        for take in range(1 if is_burst[n] else 2):
            _misshoot(scene, curves[2 * n + take], matrices[2 * n + take], colors[n, take])
            if pregraded[n, take]:
                colors[n, take] = graded(colors[n, take], looks.draw(rng))
        takes[n] = colors[n, [0, 0 if is_burst[n] else 1], :JUDGED]
        if is_burst[n]:
            colors[n, 1] = _intruded(colors[n, 0], rng)
        colors[n, 2:] = graded(np.concatenate(styles), look).reshape(2, SEEN, 3)
        target[n] = graded(neutral[n], look)

    statistics = color_statistics(colors.reshape(-1, SEEN, 3)).reshape(count, 4, -1)
    judged_styles = np.ascontiguousarray(colors[:, 2:, :JUDGED])
    return Shoots(
        statistics, takes, judged_styles, neutral, target,
        relation, is_burst, is_ungraded, is_well_shot, mood,
    )  # fmt: skip


def _at_night(scenes: list[Pixels], relation: int, rng: np.random.Generator) -> list[Pixels]:
    """Darkness around lights that stay bright, unlike underexposure. Real nights are few."""
    scene, other, second = scenes
    power = np.float32(rng.uniform(1, 3.5))

    def darkened(pixels: Pixels) -> Pixels:
        colors = to_float(pixels)
        return quantize(colors * (0.03 + 0.97 * colors.max(-1, keepdims=True) ** power), np.uint8)

    return [darkened(scene), other, second if relation == OTHER_SCENE else darkened(second)]


def _mood(colors: Colors) -> NDArray[np.float32]:
    lab = to_lab(colors).mean(1)
    lightness, cast = lab[:, 0], np.hypot(lab[:, 1], lab[:, 2] - 4)
    extremes = (28 - lightness) / 10, (lightness - 68) / 10, (cast - 16) / 14
    mood: NDArray[np.float32] = np.max(extremes, axis=0).clip(0, 1)
    return mood


def _draw_scenes(
    photos: Sequence[Pixels], relation: int, variations: Colors, rng: np.random.Generator
) -> list[Pixels]:
    """(SEEN, 3) colours of the scene and of the two styles, before any fault or look."""
    photo, other, third = (photos[index] for index in rng.integers(len(photos), size=3))
    if relation == SAME_SHOOT:
        size = rng.uniform(0.55, 0.85, 2)
        place = rng.beta(0.5, 0.5, 2)
        scene = _sample(photo, place * (1 - size), size, rng.random(2), variations[0])
        second = _sample(photo, (1 - place) * (1 - size), size, rng.random(2), variations[0])
    else:
        scene = _sample_crop(photo, variations[0], rng)
        second = scene if relation == SAME_FRAME else _sample_crop(third, variations[2], rng)
    return [scene, _sample_crop(other, variations[1], rng), second]


def _sample_crop(photo: Pixels, variation: Colors, rng: np.random.Generator) -> Pixels:
    size = np.minimum(rng.uniform(0.55, 1.3, 2), 1)
    return _sample(photo, rng.random(2) * (1 - size), size, rng.random(2), variation)


def _draw_variations(count: int, rng: np.random.Generator) -> Colors:
    """Matrices that keep greys and nudge colours, so that photos cannot be learned by heart."""
    saturating = rng.normal(0, 0.08, (count, 1, 1)) * (np.eye(3) - LUMA[:, None])
    mixing = rng.normal(0, 0.07, (count, 3, 3)) + saturating
    variations: Colors = (np.eye(3) + mixing - mixing.mean(1, keepdims=True)).astype(np.float32)
    return variations


def _intruded(colors: Colors, rng: np.random.Generator) -> Colors:
    """Part of the frame taken up by a shaded object of any colour."""
    covered = int(SEEN * rng.uniform(0.05, 0.28))
    paint = rng.beta(0.6, 0.9, 3).astype(np.float32)
    floor = np.float32(rng.uniform(0.1, 0.7))
    result = colors.copy()
    result[-covered:] = paint * (floor + (1 - floor) * (colors[-covered:] @ LUMA)[:, None])
    return result


@njit(nogil=True, cache=True, fastmath=True)
def _sample(photo: Pixels, corner: Pair, size: Pair, start: Pair, mixing: Colors) -> Pixels:
    """Points of a crop by Roberts' R2 sequence, so that any first few are spread evenly."""
    colors = np.empty((SEEN, 3), np.uint8)
    down, across = start[0], start[1]
    for i in range(SEEN):
        down, across = down + EVEN_STEPS[0], across + EVEN_STEPS[1]
        down, across = down - np.floor(down), across - np.floor(across)
        row = min(int((corner[0] + down * size[0]) * photo.shape[0]), photo.shape[0] - 1)
        column = min(int((corner[1] + across * size[1]) * photo.shape[1]), photo.shape[1] - 1)
        r, g, b = photo[row, column, 0], photo[row, column, 1], photo[row, column, 2]
        for channel in range(3):
            value = r * mixing[0, channel] + g * mixing[1, channel] + b * mixing[2, channel]
            colors[i, channel] = min(max(value + 0.5, 0), 255)
    return colors


@njit(nogil=True, cache=True, fastmath=True)
def _misshoot(scene: Pixels, curves: Colors, matrix: Colors, out: Colors) -> None:
    for i in range(len(scene)):
        r, g, b = curves[0, scene[i, 0]], curves[1, scene[i, 1]], curves[2, scene[i, 2]]
        for channel in range(3):
            value = r * matrix[0, channel] + g * matrix[1, channel] + b * matrix[2, channel]
            out[i, channel] = min(max(value, 0), 1)
