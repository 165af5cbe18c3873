"""From style photos to a look: find the photo inside a screenshot, and keep only its colours."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from neuralpreset_app.color.looks import StyleLook
from neuralpreset_app.color.picture import Picture, Pixels, Region, quantize, white_level
from neuralpreset_app.color.srgb import LUMA
from neuralpreset_app.editing.analysis import SAMPLED, analyze, color_sample
from neuralpreset_app.errors import UserError

_LEAST_RANGE = 0.06
"""Of luma, between a style's darkest and lightest hundredth."""
_LINES, _ALONG = 800, 160
"""At most so many lines of a picture are searched for a border, at so many points each."""
_SAME = 4
"""Levels of 255 by which a flat colour varies after JPEG compression."""


def style_look(
    pictures: Sequence[Picture], regions: Sequence[Region | None] | None = None
) -> StyleLook:
    """One look from the chosen region of each photo; by default, all but its borders."""
    if not pictures:
        raise UserError("a look needs at least one style photo")
    samples = []
    for picture, region in zip(pictures, regions or [None] * len(pictures), strict=True):
        part = _crop(region or content_region(picture), *picture.pixels.shape[:2])
        thumbnail = analyze(Picture(picture.pixels[part], picture.space)).thumbnail
        sample = color_sample(thumbnail, max(1, SAMPLED // len(pictures)))
        if picture.alpha is not None:
            sample = sample[color_sample(picture.alpha[part], len(sample)).ravel() > 0]
        samples.append(sample)
    colors = quantize(np.concatenate(samples), np.uint8)
    if not len(colors) or np.ptp(np.quantile(colors @ LUMA, [0.01, 0.99])) < 255 * _LEAST_RANGE:
        raise UserError(
            "this style is almost one flat tone, so it has no look to learn; "
            "choose a photo, or a part of one, with both shadows and highlights"
        )
    return StyleLook(colors[np.lexsort(colors.T[::-1])])


def content_region(picture: Picture) -> Region:
    """The photo without borders, letterbox bars, or an app's flat bars with their text and icons."""
    pixels = picture.pixels
    height, width = pixels.shape[:2]
    top, bottom, left, right = 0, height, 0, width
    for _ in range(3):  # A border may lie inside an app's bars, and those inside a frame.
        before = top, bottom, left, right
        top, bottom = (top + end for end in _content_lines(pixels[top:bottom, left:right]))
        columns = pixels[top:bottom, left:right].swapaxes(0, 1)
        left, right = (left + end for end in _content_lines(columns))
        if (top, bottom, left, right) == before:
            break
    return left / width, top / height, right / width, bottom / height


def _crop(region: Region, height: int, width: int) -> tuple[slice, slice]:
    left, top, right, bottom = region
    if not (0 <= left < right <= 1 and 0 <= top < bottom <= 1):
        raise UserError("the chosen part of the style photo must be a rectangle inside it")
    top, left = min(round(top * height), height - 1), min(round(left * width), width - 1)
    rows = slice(top, max(round(bottom * height), top + 1))
    return rows, slice(left, max(round(right * width), left + 1))


def _content_lines(pixels: Pixels) -> tuple[int, int]:
    """The first line of the photo, and the one after its last."""
    count, length = pixels.shape[:2]
    step = -(-count // _LINES)
    sampled = pixels[::step, :: -(-length // _ALONG)].transpose(2, 0, 1)
    lines = np.ascontiguousarray(sampled, np.float32) * np.float32(255 / white_level(pixels.dtype))
    ground = np.sort(lines, axis=2)[:, :, lines.shape[2] // 2, None]
    is_blank = (abs(lines - ground).max(0) <= _SAME).mean(1) > 0.97
    # Text and icons make short runs of lines between blank ones; the photo is the longest run.
    runs = np.flatnonzero(np.diff(np.r_[True, is_blank, True])).reshape(-1, 2)
    if not len(runs):
        return 0, count
    first, last = (int(end) for end in runs[np.diff(runs).argmax()])
    if last - first < max(8, 0.2 * len(is_blank)):
        return 0, count
    # A bar is flat but for the last few lines, into which compression lets the photo ring.
    start = _bar_depth(lines, first)
    end = len(is_blank) - _bar_depth(lines[:, ::-1], len(is_blank) - last)
    return start * step, min(count, (end - 1) * step + 1) if end < len(is_blank) else count


def _bar_depth(lines: NDArray[np.float32], blank: int) -> int:
    """The lines to cut, if the first `blank` are a bar: one colour, up to a straight edge."""
    if blank == 0:
        return 0
    ground = np.median(lines[:, max(0, blank - 12) : blank], axis=(1, 2))[:, None, None]
    apart = abs(lines[:, : blank + 10] - ground).max(0)
    near = apart[max(0, blank - 12) : blank]
    if (near <= 1).mean() < 0.6 or (_flat_share(lines[:, :blank]) < 0.6):
        return 0
    # A sky or a backdrop gives way to its subject little by little, and a bar all at once.
    for tolerance in (3 * _SAME, _SAME, 1):
        covered = (apart[blank - 1 :] > tolerance).mean(1)
        jumps = np.diff(covered)
        if len(jumps) and jumps.max() > 0.4:
            return blank + int(jumps.argmax()) + 1
    return 0


def _flat_share(lines: NDArray[np.float32]) -> float:
    return (
        float((abs(np.diff(lines, axis=2)).max(0, initial=0) <= 1).mean())
        if lines.shape[2] > 1
        else 0
    )
