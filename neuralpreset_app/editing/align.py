"""Find the same spots in two versions of a photo that may differ in size, crop and rotation."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from neuralpreset_app.color.picture import Colors, Picture, quantize
from neuralpreset_app.color.srgb import LUMA
from neuralpreset_app.editing.analysis import shrink

_EDGE = 768
_ALIGNED = 0.9
_LEAST_MATCHES = 12


class Overlay(NamedTuple):
    """Two (height, width, 3) extended sRGB pictures in register."""

    before: Colors
    after: Colors
    covered: NDArray[np.bool_]
    """Where both have pixels."""
    sharper: Colors | None = None
    """The before at a larger size, if there is one that shows the same frame."""

    @property
    def likeness(self) -> float:
        """The correlation of their fine detail: near 1 in register, and near 0 if unrelated."""
        first, second = (_detail(colors)[self.covered] for colors in (self.before, self.after))
        return float(first @ second / (np.linalg.norm(first) * np.linalg.norm(second) + 1e-9))


def overlay(before: Picture, after: Picture) -> Overlay:
    first, second = (p.space.to_srgb(_reduced(p)) for p in (before, after))
    size = min(first.shape[1], second.shape[1]), min(first.shape[0], second.shape[0])
    whole, sharper = np.ones(size[::-1], bool), first if first.shape[1] > size[0] else None
    plain = Overlay(resized(first, size), resized(second, size), whole, sharper)
    if plain.likeness > _ALIGNED or (moved := _by_landmarks(first, second)) is None:
        return plain
    return max(plain, moved, key=lambda candidate: candidate.likeness)


def _reduced(picture: Picture) -> Colors:
    """True means: a grid of samples would meet other pixels in two sizes of one photo."""
    height, width = picture.pixels.shape[:2]
    scale = min(1, _EDGE / max(height, width))
    size = max(1, round(width * scale)), max(1, round(height * scale))
    return shrink(cv2.resize(picture.pixels, size, interpolation=cv2.INTER_AREA), _EDGE)


def resized(colors: Colors, size: Sequence[int]) -> Colors:
    return np.asarray(cv2.resize(colors, size, interpolation=cv2.INTER_AREA), np.float32)


def _by_landmarks(before: Colors, after: Colors) -> Overlay | None:
    """A homography covers cropping, straightening, turning and perspective correction."""
    sift = cv2.SIFT.create(2000, enable_precise_upscale=True)
    (points, marks), (targets, wanted) = (
        sift.detectAndCompute(cv2.equalizeHist(quantize(_grey(colors), np.uint8)), None)
        for colors in (before, after)
    )
    if min(len(points), len(targets)) < _LEAST_MATCHES:
        return None
    nearest = cv2.BFMatcher().knnMatch(marks, wanted, k=2)
    matches = [best for best, second in nearest if best.distance < 0.75 * second.distance]
    if len(matches) < _LEAST_MATCHES:
        return None
    start = np.array([points[match.queryIdx].pt for match in matches])
    end = np.array([targets[match.trainIdx].pt for match in matches])
    motion, agreeing = cv2.findHomography(start, end, cv2.RANSAC, 1.5)
    if motion is None or agreeing.sum() < _LEAST_MATCHES:
        return None
    # Compare at the coarser of the two scales, so that both are equally sharp.
    inliers = agreeing.ravel() > 0
    zoom = end[inliers].std(0).sum() / (start[inliers].std(0).sum() + 1e-9)
    before, to_before = _scaled(before, min(1, zoom))
    after, to_after = _scaled(after, min(1, 1 / (zoom + 1e-9)))
    motion, size = to_after @ motion @ np.linalg.inv(to_before), after.shape[1::-1]
    covered = cv2.warpPerspective(np.ones(before.shape[:2], np.float32), motion, size) > 0.999
    moved = cv2.warpPerspective(
        before, motion, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )
    return Overlay(np.asarray(moved, np.float32), after, covered) if covered.mean() > 0.05 else None


def _scaled(colors: Colors, scale: float) -> tuple[Colors, NDArray[np.float64]]:
    """The smaller picture, and the matrix that takes its pixels' centres there."""
    old = np.array(colors.shape[1::-1])
    new = np.maximum(1, np.rint(old * scale).astype(int))
    x, y = new / old
    matrix = np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])
    return resized(colors, (new[0], new[1])), matrix


def _grey(colors: Colors) -> Colors:
    return np.asarray(colors @ LUMA)


def _detail(colors: Colors) -> Colors:
    grey = _grey(colors)
    return np.asarray(cv2.GaussianBlur(grey, (0, 0), 0.8) - cv2.GaussianBlur(grey, (0, 0), 2))
