"""Frames of one burst share their normalisation, so that a red dress entering changes nothing."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from pathlib import Path

import cv2
import numpy as np

from neuralpreset_app.color.picture import Colors
from neuralpreset_app.color.srgb import LUMA, to_linear
from neuralpreset_app.formats.metadata import PhotoInfo

_GAP = timedelta(seconds=2)
_LONGEST = timedelta(seconds=20)
_CELLS = (16, 16)
_MOST_STOPS = 1.5
"""Frames further apart than this are a bracket, or the flash did not fire."""
_SAME_CELL = 0.3
"""The stops by which a cell may differ, in any channel, and still show the same thing."""
_SAME_SHARE = 0.4
_SAME_CAST = 0.12


def burst_leaders(photos: Iterable[tuple[Path, PhotoInfo]]) -> dict[Path, Path]:
    """For each later frame of a quick run from one camera, the run's first. Takes capture order."""
    leaders: dict[Path, Path] = {}
    runs: dict[tuple[str, str], tuple[Path, datetime, datetime]] = {}
    for photo, info in photos:
        if now := info.taken:
            leader, start, last = runs.get(camera := (info.camera, info.serial), (photo, now, now))
            if now - last > _GAP or now - start > _LONGEST:
                leader, start = photo, now
            runs[camera] = leader, start, now
            if leader is not photo:
                leaders[photo] = leader
    return leaders


def stops_to_leader(frame: Colors, leader: Colors) -> float | None:
    """The exposure that brings a frame level with its leader, or None if the scene is another.

    Both are thumbnails in extended sRGB. They are compared cell by cell, and only the cells that
    agree with most others count, so whatever entered or left the frame has no say.
    """
    if (frame.shape[0] > frame.shape[1]) != (leader.shape[0] > leader.shape[1]):
        return None
    own, wanted = (
        cv2.resize(to_linear(each.clip(0, None)), _CELLS, interpolation=cv2.INTER_AREA).reshape(
            -1, 3
        )
        for each in (frame, leader)
    )
    # Black and burnt-out cells look alike at any exposure.
    telling = (np.minimum(own @ LUMA, wanted @ LUMA) > 0.003) & (
        np.maximum(own, wanted).max(1) < 0.95
    )
    if telling.mean() < 0.1:
        return None
    own, wanted = own[telling] + 1e-4, wanted[telling] + 1e-4
    by_channel, overall = np.log2(wanted / own), np.log2((wanted @ LUMA) / (own @ LUMA))
    same = abs(by_channel - np.median(overall)).max(1) < _SAME_CELL
    if same.mean() < _SAME_SHARE:
        return None
    stops = float(np.median(overall[same]))
    recolored = abs(np.median(by_channel[same], axis=0) - stops).max() > _SAME_CAST
    return None if recolored or abs(stops) > _MOST_STOPS else stops
