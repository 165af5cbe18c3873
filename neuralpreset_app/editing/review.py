"""Review: group a shoot by its light, and find the results that stand apart from their group."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from neuralpreset_app.editing.readings import Reading

Floats = NDArray[np.float64]

_PAUSE = timedelta(minutes=10)
_LEAST_RUN = 4
"""Fewer photos in a row are odd frames, and not another light."""
_SAME_LIGHT, _SAME_AFTER_PAUSE = 7.0, 4.5
"""How far apart, in CIELAB, the lights of two stretches may be for them to be one group."""
_LEAST_SPREAD = np.array([3.0, 1.5, 2.0, 3.0, 2.0])
"""Differences in a result that nobody would correct, however alike the rest of its group is."""
_ODD = 3.5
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
    """How far the result lies from its group's, in that group's own spread."""
    reasons: tuple[str, ...]
    """Empty for a photo that needs no hand."""


@dataclass(frozen=True)
class Review:
    groups: list[Group]
    findings: dict[Path, Finding]
    """Those that need a hand first, and the oddest first."""


def review(readings: Sequence[Reading]) -> Review:
    """The readings come in capture order."""
    groups, findings = [], {}
    for number, members in enumerate(group_by_light(readings)):
        own = [readings[member] for member in members]
        results = np.array([reading.result for reading in own])
        offsets = results - np.median(results, axis=0)
        spread = np.maximum(1.4826 * np.median(abs(offsets), axis=0), _LEAST_SPREAD)
        faults = [_faults(reading) for reading in own]
        for reading, apart, found in zip(own, offsets / spread, faults, strict=True):
            oddness, worst = float(np.linalg.norm(apart)), int(abs(apart).argmax())
            odd = [f"{_DIRECTIONS[worst][int(apart[worst] > 0)]} than its group"] * (oddness > _ODD)
            findings[reading.photo] = Finding(number, oddness, (*odd, *found))
        listed = [fault for found in faults for fault in found]
        common = [
            fault.lower() for fault in dict.fromkeys(listed) if listed.count(fault) > len(own) / 2
        ]
        times = [reading.info.taken for reading in own if reading.info.taken]
        photos = tuple(reading.photo for reading in own)
        warning = " and ".join(common) + " in most photos" * bool(common)
        groups.append(Group(photos, min(times, default=None), max(times, default=None), warning))
    ranked = sorted(findings.items(), key=lambda item: (not item[1].reasons, -item[1].oddness))
    return Review(groups, dict(ranked))


def group_by_light(readings: Sequence[Reading]) -> list[list[int]]:
    """The readings' places, by group.

    Light changes with time, so each camera's run is cut at its pauses and where the light changes
    for good. Stretches of one light are then joined. Clustering single photos would instead file a
    frame with a wrong white balance under whichever light it resembles, and hide it.
    """
    lights = np.array([reading.light for reading in readings])
    cameras: dict[tuple[str, str], list[list[int]]] = {}
    for place, reading in enumerate(readings):
        runs = cameras.setdefault((reading.info.camera, reading.info.serial), [])
        last, now = runs and readings[runs[-1][-1]].info.taken, reading.info.taken
        if not runs or (last and now and now - last > _PAUSE):
            runs.append([])
        runs[-1].append(place)
    groups: list[list[int]] = []
    for run in (run for runs in cameras.values() for run in runs):
        cuts = [0, *_changes(_steadied(lights[run])), len(run)]
        groups += _joined([run[start:end] for start, end in pairwise(cuts)], lights, _SAME_LIGHT)
    groups = _joined(groups, lights, _SAME_AFTER_PAUSE)
    large = [group for group in groups if len(group) >= _LEAST_RUN]
    if not large:
        return [list(range(len(readings)))] if readings else []
    centers = np.array([np.median(lights[group], axis=0) for group in large])
    for place in (place for group in groups if len(group) < _LEAST_RUN for place in group):
        large[int(np.linalg.norm(centers - lights[place], axis=1).argmin())].append(place)
    return sorted(sorted(group) for group in large)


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


def _joined(groups: list[list[int]], lights: Floats, near: float) -> list[list[int]]:
    centers = [np.median(lights[group], axis=0) for group in groups]
    while len(groups) > 1:
        points = np.array(centers)
        apart = np.linalg.norm(points[:, None] - points, axis=2) + np.diag([np.inf] * len(groups))
        first, second = sorted(divmod(int(apart.argmin()), len(groups)))
        if apart[first, second] > near:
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
