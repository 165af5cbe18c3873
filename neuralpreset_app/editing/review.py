"""Review: group a shoot by its light, and find the results that stand apart from their group."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuralpreset_app.editing.readings import Reading

Floats = NDArray[np.floating[Any]]

_PAUSE = timedelta(minutes=10)
_LEAST_RUN = 4
"""Fewer photos in a row are odd frames, and not another light."""
_SAME_LIGHT, _SAME_AFTER_PAUSE = 7.0, 4.5
"""How far apart, in CIELAB, the lights of two stretches may be for them to be one group."""
_CHANCE = 3.0
"""Standard errors by which the lights of two stretches may differ by their subjects alone."""
_ODD, _ODD_FOR_ITS_GROUP = 5.0, 2.2
"""A result is flagged when this far from its group, and so many times as far as is usual."""
_COMPARED = 300
_DIRECTIONS = (
    ("Darker", "Brighter"),
    ("Greener", "More magenta"),
    ("Cooler", "Warmer"),
    ("Flatter", "More contrast"),
    ("Paler", "More saturated"),
)
_NEW_CLIPPING = 0.02
_SKIN_SHIFT = 12.0


@dataclass(frozen=True)
class Group:
    photos: tuple[Path, ...]
    start: datetime | None
    end: datetime | None
    warning: str
    """A fault of most of its photos, by which therefore none stands out."""


@dataclass(frozen=True)
class Finding:
    group: int
    oddness: float
    """How far the result lies from the others of its group, roughly in CIELAB."""
    reasons: tuple[str, ...]
    """Empty for a photo that needs no hand."""


@dataclass(frozen=True)
class Review:
    groups: list[Group]
    findings: dict[Path, Finding]
    """The oddest first."""


def review(readings: Sequence[Reading]) -> Review:
    """The readings come in capture order."""
    groups, findings = [], {}
    for number, members in enumerate(group_by_light(readings)):
        own = [readings[member] for member in members]
        results = np.array([reading.result for reading in own])
        appearances = np.array([reading.appearance for reading in own])
        offsets, distances = appearances - np.median(appearances, axis=0), _apart(results)
        limit = max(_ODD, _ODD_FOR_ITS_GROUP * float(np.median(distances)))
        faults = [_faults(reading) for reading in own]
        listed = [fault for found in faults for fault in found]
        common = [fault for fault in dict.fromkeys(listed) if listed.count(fault) > len(own) / 2]
        for reading, offset, apart, found in zip(own, offsets, distances, faults, strict=True):
            worst = int(abs(offset).argmax())
            odd = [f"{_DIRECTIONS[worst][int(offset[worst] > 0)]} than its group"] * bool(
                apart > limit
            )
            # A fault of its own counts as much as standing apart; one that most share does not.
            own_fault = not set(found) <= set(common)
            oddness = max(float(apart), _ODD * own_fault)
            findings[reading.photo] = Finding(number, oddness, (*odd, *found))
        times = [reading.info.taken for reading in own if reading.info.taken]
        photos = tuple(reading.photo for reading in own)
        warning = " and ".join(common).lower() + " in most photos" * bool(common)
        groups.append(Group(photos, min(times, default=None), max(times, default=None), warning))
    return Review(groups, dict(sorted(findings.items(), key=lambda item: -item[1].oddness)))


def group_by_light(readings: Sequence[Reading]) -> list[list[int]]:
    """The readings' places, by group.

    Light changes with time, so each camera's run is cut at its pauses and where the light changes
    for good. Stretches of one light are then joined. Clustering single photos would instead file a
    frame with a wrong white balance under whichever light it resembles, and hide it.
    """
    if len(readings) < 2 * _LEAST_RUN:
        return [list(range(len(readings)))] if readings else []
    lights = np.array([reading.light for reading in readings])
    cameras: dict[tuple[str, str], list[list[int]]] = {}
    for place, reading in enumerate(readings):
        runs = cameras.setdefault((reading.info.camera, reading.info.serial), [])
        last, now = runs and readings[runs[-1][-1]].info.taken, reading.info.taken
        if not runs or (last and now and now - last > _PAUSE):
            runs.append([])
        runs[-1].append(place)
    steps = np.linalg.norm(np.diff(lights, axis=0), axis=1)
    scatter = float(np.median(steps)) / 2**0.5
    groups: list[list[int]] = []
    for run in (run for runs in cameras.values() for run in runs):
        cuts = [0, *_changes(_steadied(lights[run])), len(run)]
        groups += _joined(
            [run[start:end] for start, end in pairwise(cuts)], lights, _SAME_LIGHT, scatter
        )
    groups = _joined(groups, lights, _SAME_AFTER_PAUSE, scatter)
    large = [group for group in groups if len(group) >= _LEAST_RUN]
    if not large:
        return [list(range(len(readings)))]
    centers = np.array([np.median(lights[group], axis=0) for group in large])
    for place in (place for group in groups if len(group) < _LEAST_RUN for place in group):
        large[int(np.linalg.norm(centers - lights[place], axis=1).argmin())].append(place)
    return sorted(sorted(group) for group in large)


def _apart(results: Floats) -> Floats:
    """Each result's mean distance to the nearest fifth of the others. A group holds several
    subjects, so the distance to its centre would single out a subject, and not a fault."""
    others = results[:: -(-len(results) // _COMPARED)]
    nearest = slice(1, 1 + max(3, len(others) // 5))
    distances = np.sort(np.linalg.norm(results[:, None] - others, axis=2), axis=1)[:, nearest]
    return distances.mean(1) if distances.size else np.zeros(len(results))


def _steadied(lights: Floats) -> Floats:
    """A running median, which takes out odd frames and leaves a change of light sharp."""
    padded = np.pad(lights, ((2, 2), (0, 0)), "symmetric")
    steady: Floats = np.median(np.lib.stride_tricks.sliding_window_view(padded, 5, axis=0), axis=2)
    return steady


def _changes(lights: Floats) -> list[int]:
    """Binary segmentation: cut where the means before and after differ most surely, and go on."""
    cuts, stretches = [], [(0, len(lights))]
    while stretches:
        start, end = stretches.pop()
        count = end - start
        if count >= 2 * _LEAST_RUN:
            before = np.arange(_LEAST_RUN, count - _LEAST_RUN + 1)
            sums = np.cumsum(lights[start:end] - lights[start:end].mean(0), axis=0)[before - 1]
            sureness = np.linalg.norm(sums, axis=1) * np.sqrt(count / before / (count - before))
            if sureness.max() > 2 * _SAME_LIGHT:
                cuts.append(cut := start + int(before[sureness.argmax()]))
                stretches += [(start, cut), (cut, end)]
    return sorted(cuts)


def _joined(
    groups: list[list[int]], lights: Floats, near: float, scatter: float
) -> list[list[int]]:
    centers = [np.median(lights[group], axis=0) for group in groups]
    while len(groups) > 1:
        points = np.array(centers)
        apart = np.linalg.norm(points[:, None] - points, axis=2) + np.diag([np.inf] * len(groups))
        shares = 1 / np.array([len(group) for group in groups])
        apart /= np.maximum(near, _CHANCE * scatter * np.sqrt(shares[:, None] + shares))
        first, second = sorted(divmod(int(apart.argmin()), len(groups)))
        if apart[first, second] > 1:
            break
        groups[first] = groups[first] + groups.pop(second)
        centers[first] = np.median(lights[groups[first]], axis=0)
        del centers[second]
    return groups


def _faults(reading: Reading) -> list[str]:
    checks = {
        "Newly clipped highlights": reading.new_highlights > _NEW_CLIPPING,
        "Newly blocked shadows": reading.new_shadows > _NEW_CLIPPING,
        "Shifted skin": reading.skin_shift > _SKIN_SHIFT,
    }
    return [fault for fault, present in checks.items() if present]
