"""Find the cuts in a video, and sum up each shot in one small picture."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import NamedTuple

import cv2
import numpy as np

from neuralpreset_app.color.picture import Colors

FRAME_SIZE = (64, 36)
"""The width and height at which frames are compared and sampled, whatever their shape."""

_REACH = 4  # Frames on each side of a cut. A flash or a passing hand is over in fewer.
_LEAST_CHANGE = 0.05
_TIMES_THE_MOTION = 3.0
_MOST_SAMPLES = 32
_BLACK = 2 / 255


class Shot(NamedTuple):
    start: int
    """The number of its first frame."""
    sample: Colors
    """Frames from all along the shot, one above the other."""


def find_shots(frames: Iterable[Colors]) -> Iterator[Shot]:
    """Split small sRGB frames into shots, in memory that does not grow with the video."""
    start, stride = 0, 1
    kept: list[Colors] = []
    for number, (frame, is_cut) in enumerate(_mark_cuts(frames)):
        if is_cut:
            yield Shot(start, _stacked(kept))
            start, stride, kept = number, 1, []
        if (number - start) % stride == 0:
            kept.append(frame)
        if len(kept) > _MOST_SAMPLES:
            kept, stride = kept[::2], stride * 2
    if kept:
        yield Shot(start, _stacked(kept))


def _stacked(frames: list[Colors]) -> Colors:
    """Without the black bars of a letterbox, which would pass for underexposure."""
    stack = np.stack(frames)
    lit = stack.max(axis=(0, 3)) > _BLACK
    if lit.any():
        stack = stack[:, lit.any(1)][:, :, lit.any(0)]
    return np.vstack(list(stack))


def _mark_cuts(frames: Iterable[Colors]) -> Iterator[tuple[Colors, bool]]:
    before: deque[Colors] = deque(maxlen=_REACH)
    after: deque[tuple[Colors, Colors]] = deque()
    for frame in chain(frames, [None] * (_REACH - 1)):
        if frame is not None:
            # Seen this coarsely, a pan moves little from one frame to the next.
            coarse = cv2.resize(frame.clip(0, 1), (16, 9), interpolation=cv2.INTER_AREA)
            after.append((frame, np.asarray(coarse, np.float32)))
            if len(after) < _REACH:
                continue
        if after:
            is_cut = _is_cut(list(before), [coarse for _, coarse in after])
            first, coarse = after.popleft()
            before.append(coarse)
            yield first, is_cut


def _is_cut(before: list[Colors], after: list[Colors]) -> bool:
    """A change that lasts, and that is far more sudden than the motion on either side."""
    if not before:
        return False
    jump = _change(before[-1], after[0])
    if jump < _LEAST_CHANGE:
        return False
    lasting = min(_change(earlier, later) for earlier in before for later in after)
    motion = [_change(*pair) for side in (before, after) for pair in pairwise(side)]
    typical = float(np.median(motion)) if motion else 0
    return lasting > 0.7 * jump and jump > _TIMES_THE_MOTION * typical


def _change(first: Colors, second: Colors) -> float:
    """Relative to the frames' brightness, or a cut between two night scenes would pass unseen."""
    return float(np.abs(first - second).mean() / (first.mean() + second.mean() + 0.2))
