"""Made-up shoots: two takes of one scene, two style photos of one look, and the right result."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from neuralpreset_app.color.picture import Colors, to_float
from neuralpreset_app.color.srgb import LUMA
from neuralpreset_app.color.table import Table, lattice
from neuralpreset_app.models.comparison import GOLDEN, representatives
from neuralpreset_app.models.statistics import color_statistics
from neuralpreset_app.models.tails import STEPS
from neuralpreset_app.training import scenes as scenery
from neuralpreset_app.training.perturbations import Looks, draw_faults, graded, misshoot, wear
from neuralpreset_app.training.scenes import OTHER_SCENE, SAME_FRAME, SAME_SHOOT, SEEN, Scenes

JUDGED = 64
"""Colours of each scene on which the losses are taken."""
_COMPARED = 256
_UNCHANGED = Table(lattice(2))
_NOISE = np.random.default_rng(0).standard_normal((2 * SEEN, 3), np.float32)


class Shoots(NamedTuple):
    """A batch of n shoots."""

    statistics: Colors
    samples: Colors
    """(n, 4, ...): of the two takes and the two styles. The first style shows another scene."""
    takes: Colors
    """(n, 2, JUDGED, 3): the same points of the scene in each."""
    neutral: Colors
    target: Colors
    """(n, JUDGED, 3): the scene, well shot, and then under the look."""
    skin: Colors
    """(n, JUDGED) from 0 to 1."""
    relation: NDArray[np.int64]
    """(n,): what the second style shows: OTHER_SCENE, SAME_SHOOT or SAME_FRAME."""
    is_stranger: NDArray[np.bool_]
    """(n,): the second style shows another person."""
    is_burst: NDArray[np.bool_]
    """(n,): the second take is the first, but for an object that has entered the frame."""
    is_copy: NDArray[np.bool_]
    """(n,): the second style is the first, but compressed differently."""
    is_ungraded: NDArray[np.bool_]
    is_well_shot: NDArray[np.bool_]
    """(n, 2): the take is the neutral photo."""
    is_pregraded: NDArray[np.bool_]
    """(n, 2): the take already has a look of its own."""
    mood: NDArray[np.float32]
    """(n,) from 0 to 1: how far the scene is a night, a high key or a coloured light."""


def draw_shoots(scenes: Scenes, looks: Looks, count: int, rng: np.random.Generator) -> Shoots:
    relation = rng.choice(3, count, p=[0.22, 0.5, 0.28])
    is_burst, is_ungraded = rng.random(count) < 0.35, rng.random(count) < 0.12
    variations = scenery.draw_variations(3 * count, rng).reshape(count, 3, 3, 3)
    drawn = np.stack([scenes.draw(relation[n], variations[n], rng) for n in range(count)])
    has_face = rng.random(count) < np.where(is_ungraded, 0.45, 0.07)
    is_stranger = (relation == OTHER_SCENE) | has_face & (relation == SAME_SHOOT)
    is_stranger &= (relation == OTHER_SCENE) | (rng.random(count) < 0.6)
    is_copy = (relation == OTHER_SCENE) & ~has_face & (rng.random(count) < 0.3)
    drawn[is_copy, 2] = drawn[is_copy, 1]
    skin = scenery.skin_share(to_float(drawn[:, 0, :JUDGED]))
    for n in np.flatnonzero(has_face).tolist():
        skin[n] = scenery.add_faces(drawn[n], not is_stranger[n], rng)[:JUDGED]
    neutral = to_float(drawn[:, 0, :JUDGED])
    mood = scenery.mood_of(neutral)
    # Light of that kind is more often meant than not, and so is a portrait without a highlight.
    meant = np.maximum(mood, (skin.mean(1) - 0.25) / 0.3).clip(0, 1)
    is_well_shot = rng.random((count, 2)) < (0.1 + 0.3 * meant + 0.6 * is_ungraded)[:, None]
    is_well_shot[is_burst, 1] = is_well_shot[is_burst, 0]
    pregraded = rng.random((count, 2)) < np.where(relation == SAME_FRAME, 0.5, 0.03)[:, None]
    pregraded &= ~is_well_shot
    pregraded[is_burst, 1] = pregraded[is_burst, 0]
    amounts = rng.uniform(0.6, 1.2, (count, 2)) * ~is_well_shot * np.where(pregraded, 0.6, 1)
    amounts *= np.where(rng.random((count, 2)) < 0.06 * (relation == SAME_FRAME)[:, None], 3, 1)
    curves, matrices = draw_faults(amounts.ravel(), rng)

    colors = np.empty((count, 4, *drawn.shape[2:]), np.float32)
    takes = np.empty((count, 2, JUDGED, 3), np.float32)
    target = np.empty_like(neutral)
    for n in range(count):
        look = looks.draw_monochrome(rng) if rng.random() < 0.03 else looks.draw(rng)
        look = _UNCHANGED if is_ungraded[n] else look
        for take in range(1 if is_burst[n] else 2):
            misshoot(drawn[n, 0], curves[2 * n + take], matrices[2 * n + take], colors[n, take])
            if pregraded[n, take]:
                colors[n, take] = graded(colors[n, take], looks.draw(rng))
        takes[n] = colors[n, [0, 0 if is_burst[n] else 1], :JUDGED]
        if is_burst[n]:
            colors[n, 1] = _intruded(colors[n, 0], rng)
        colors[n, 2:] = graded(drawn[n, 1:].reshape(-1, 3), look).reshape(2, -1, 3)
        target[n] = graded(neutral[n], look)
        for style in (2, 3):
            start = rng.integers(SEEN)
            wear(colors[n, style, :SEEN], _NOISE[start : start + SEEN], 1.2 * rng.random() ** 2)
        if rng.random() < 0.05:
            _sign(colors[n, 2 + rng.integers(2)], rng)

    seen, tails = np.split(colors.reshape(4 * count, -1, 3), [SEEN], 1)
    statistics = color_statistics(seen, tails).reshape(count, 4, -1)
    samples = representatives(seen, _COMPARED).reshape(count, 4, -1, 3)
    return Shoots(
        statistics, samples, takes, neutral, target, skin,
        relation, is_stranger, is_burst, is_copy, is_ungraded, is_well_shot, pregraded, mood,
    )  # fmt: skip


def _intruded(colors: Colors, rng: np.random.Generator) -> Colors:
    """Part of the frame taken up by a shaded object of any colour."""
    covered = np.arange(SEEN) * GOLDEN % 1 < rng.uniform(0.05, 0.28)
    paint = rng.beta(0.6, 0.9, 3).astype(np.float32)
    floor = np.float32(rng.uniform(0.1, 0.7))
    shade = floor + (1 - floor) * (colors[:SEEN][covered] @ LUMA)[:, None]
    # It may hide the very brightest colours too.
    hidden = min(int(rng.exponential(1.5)), STEPS // 2)
    result = colors.copy()
    result[-STEPS:] = colors[-STEPS:][np.maximum(np.arange(STEPS), hidden)]
    scenery.cover(result, covered, paint * shade)
    return result


def _sign(colors: Colors, rng: np.random.Generator) -> None:
    """A watermark or a caption, whose white or black is no part of the look."""
    covered = np.arange(SEEN) * GOLDEN % 1 < rng.uniform(0.011, 0.02)
    ink = rng.exponential(0.04, (int(covered.sum()), 1)).astype(np.float32).repeat(3, 1)
    scenery.cover(colors, covered, 1 - ink if rng.random() < 0.8 else ink)
