"""Made-up faults: what goes wrong between a scene and a good photo.

Each fault takes good views, (batch, 3, n) sRGB in 0..1, and makes `Examples` of them.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from neuralpreset_app.color.arrays import Array
from neuralpreset_app.color.srgb import from_linear, to_linear
from neuralpreset_app.models import filters
from neuralpreset_app.models.filters import (
    CONTRAST,
    EXPOSURE,
    HIGHLIGHTS,
    LOCAL_LIGHT,
    SATURATION,
    SHADOWS,
    TEMPERATURE,
    TINT,
)
from neuralpreset_app.models.view import EXTREMES, positions, side_of, white_of


class Examples(NamedTuple):
    shot: Tensor
    """(batch, 3, n) views as the camera gave them."""
    good: Tensor
    """The same views as they should be."""
    truth: Tensor
    """(batch, 8) slider values that undo the fault; NaN where there is no true value."""


Fault = Callable[[Tensor, np.random.Generator], Examples]


def untouched(good: Tensor, rng: np.random.Generator) -> Examples:
    """No fault: these teach Auto to leave a good photo alone."""
    return Examples(good, good, torch.zeros(len(good), len(filters.SLIDERS)))


def wrong_settings(good: Tensor, rng: np.random.Generator) -> Examples:
    """Exposure and white balance are off, and so is the camera's picture style."""
    truth = _draw(
        rng,
        len(good),
        {
            EXPOSURE: (0.5, 0.7),
            TEMPERATURE: (0, 0.3),
            TINT: (0, 0.12),
            CONTRAST: (0.08, 0.22),
            SATURATION: (0.11, 0.18),
        },
        chance=0.92,
    )
    truth[:, EXPOSURE].clamp_(min=-0.9)
    return Examples(_restyle(_mislight(good, truth, rng), truth), good, truth)


def strong_cast(good: Tensor, rng: np.random.Generator) -> Examples:
    """Tungsten, shade, fluorescent tubes or water, with a daylight white balance."""
    spreads = {EXPOSURE: (0.8, 0.8), TEMPERATURE: (0, 0.6), TINT: (0.1, 0.3)}
    truth = _draw(rng, len(good), spreads)
    return Examples(_mislight(good, truth, rng), good, truth)


def undeveloped(good: Tensor, rng: np.random.Generator) -> Examples:
    """A RAW file rendered without a tone curve: dark mid-tones, weak blacks and pale colours."""
    scene = to_linear(good) + 2e-4
    count, good = len(good), _finish(good)
    spreads = {
        TEMPERATURE: (0, 0.16),
        TINT: (0, 0.05),
        CONTRAST: (0.25, 0.2),
        SATURATION: (0.32, 0.2),
    }
    truth = _draw(rng, count, spreads)
    light = to_linear(_restyle(good, truth))
    # A RAW file has detail where the finished photo is clipped: glints far above white, and
    # shadows that end above black.
    detail = torch.from_numpy(rng.random((count, 1, good.shape[-1]), np.float32))
    glints = light.square().square() * detail.square().square() * _uniform(rng, count, 0, 3) ** 2
    shoulder = _uniform(rng, count, 0, 0.4)
    light = light * (1 - shoulder / 2) / (1 - shoulder * light) + glints
    floor = _uniform(rng, count, 0.004, 0.05)
    hidden = (
        detail
        * _uniform(rng, count, 0.5, 1)
        * (1 - filters.luma(light) / floor).clamp_min(0).square()
    )
    # Its shadows keep their colour, which is what tells it from haze.
    hue = 1 + _uniform(rng, count, 0.3, 1) * (scene / filters.luma(scene) - 1)
    light = light + floor * (1 - hidden) * hue.clamp_max(3)
    # The camera meters every scene towards one grey, whatever the photographer made of it later.
    metered = torch.log2(light[..., :-EXTREMES].mean((1, 2)) / 0.11)
    stops = 0.6 * metered + 0.45 + 0.6 * _uniform(rng, count, -1.3, 1.3).flatten()
    truth[:, EXPOSURE] = stops.clamp_min(-0.2)
    shot = from_linear(light / filters.light_gains(truth))
    truth[:, [CONTRAST, HIGHLIGHTS, SHADOWS]] = torch.nan
    return Examples(shot, good, truth)


def dull(good: Tensor, rng: np.random.Generator) -> Examples:
    """Compressed mid-tones, with the photo's own glints and deepest shadows left as they were.

    The ends that `undeveloped` makes up can be told from a real file's, and a model that has seen
    only those takes a real flat photo for a good one.
    """
    count = len(good)
    truth = _draw(rng, count, {TEMPERATURE: (0, 0.1), TINT: (0, 0.04), SATURATION: (0.15, 0.15)})
    tones = filters.luma(good) + 1e-3
    grid = tones[..., :-EXTREMES]
    mean, spread = grid.mean(-1, keepdim=True), grid.std(-1, keepdim=True)
    slope = (_uniform(rng, count, 0.09, 0.2) / (spread + 1e-3)).clamp(0.4, 1)
    flat = (0.3 * mean + _uniform(rng, count, 0.1, 0.28) + slope * (tones - mean)).clamp_min(
        slope * tones
    )
    flat = torch.minimum(flat, tones * _uniform(rng, count, 1.2, 3))
    glint = grid[..., ::3].quantile(0.98, dim=-1, keepdim=True)
    peak = tones.amax(-1, keepdim=True)
    above = ((tones - glint) / (peak - glint + 0.01)).clamp_min(0)
    flat = flat + above.square() * _uniform(rng, count, -0.3, 1.2).clamp_min(0) * (1.1 - flat)
    shot = _restyle(_mislight(good * flat / tones, truth, rng), truth)
    truth[:, [EXPOSURE, CONTRAST, HIGHLIGHTS, SHADOWS, SATURATION]] = torch.nan
    return Examples(shot, _finish(good), truth)


def low_light(good: Tensor, rng: np.random.Generator) -> Examples:
    """Several stops under, with noise. Lamps and windows may still be bright."""
    # Nobody rescues a black frame to get a dim one.
    count, good = len(good), _toward_grey(good, 0.49, 1)
    spreads = {TEMPERATURE: (0, 0.15), TINT: (0, 0.08), CONTRAST: (-0.1, 0.2), SATURATION: (0, 0.1)}
    truth = _draw(rng, count, spreads)
    truth[:, EXPOSURE] = _uniform(rng, count, 2.5, 7).flatten()
    light = to_linear(_restyle(good, truth))
    headroom = _uniform(rng, count, -0.6, 0.95).clamp_min(0)
    light = light / (1 - headroom * light * light) / filters.light_gains(truth)
    noise = torch.from_numpy(rng.standard_normal(tuple(good.shape), np.float32))
    truth[:, [CONTRAST, HIGHLIGHTS, SHADOWS]] = torch.nan
    return Examples(from_linear(light) + noise * _uniform(rng, count, 0, 0.005), good, truth)


def haze(good: Tensor, rng: np.random.Generator) -> Examples:
    """A pale veil of mist or flare."""
    count = len(good)
    blueness = _uniform(rng, count, -0.03, 0.06) * torch.tensor([-1.0, 0, 1])[:, None]
    veil = _uniform(rng, count, 0.6, 0.95) + blueness
    truth = _draw(rng, count, {})
    truth[:, [EXPOSURE, CONTRAST, HIGHLIGHTS, SHADOWS, SATURATION]] = torch.nan
    return Examples(good + _uniform(rng, count, 0.08, 0.4) * (veil - good), good, truth)


def backlight(good: Tensor, rng: np.random.Generator) -> Examples:
    """Part of the frame is in shadow, while the highlights are right."""
    truth = _draw(rng, len(good), {})
    truth[:, LOCAL_LIGHT] = _uniform(rng, len(good), 0.3, 1).flatten()
    amount = truth[:, LOCAL_LIGHT, None, None] * (0.3 + 1.3 * _patch(good, rng))
    white = torch.from_numpy(white_of(good[..., :-EXTREMES].mean(1, keepdim=True).numpy()))
    shot = good
    for _ in range(3):  # The gain depends on the spoiled brightness, so find it by iteration.
        gain = filters.local_gain(shot.mean(1, keepdim=True), white, amount)
        shot = filters.apply_gain(good, 1 / gain)
    return Examples(shot, good, truth)


def mixed_light(good: Tensor, rng: np.random.Generator) -> Examples:
    """Two lights of different colour, each on part of the frame."""
    spreads = {EXPOSURE: (0.5, 0.4), TEMPERATURE: (0, 0.35), TINT: (0, 0.12)}
    first, second = (_draw(rng, len(good), spreads) for _ in range(2))
    share = _patch(good, rng)
    gains = torch.lerp(filters.light_gains(first), filters.light_gains(second), share)
    truth = torch.lerp(first, second, share.mean(-1))
    return Examples(from_linear(to_linear(good) / gains), good, truth)


SHARES: dict[Fault, float] = {
    untouched: 0.09,
    wrong_settings: 0.5,
    undeveloped: 0.14,
    dull: 0.14,
    low_light: 0.04,
    strong_cast: 0.025,
    haze: 0.02,
    backlight: 0.035,
    mixed_light: 0.01,
}


def spoil(good: Tensor, rng: np.random.Generator) -> Examples:
    """Give each view one of the faults, rounded to 8 bits as a camera's file would be."""
    kinds = rng.choice(len(SHARES), len(good), p=list(SHARES.values()))
    batches = [
        fault(good[torch.from_numpy(kinds == kind)], rng)
        for kind, fault in enumerate(SHARES)
        if kind in kinds
    ]
    shot, good, truth = (torch.cat(parts) for parts in zip(*batches, strict=True))
    return Examples(shot.clamp_(0, 1).mul_(255).round_().div_(255), good, truth)


def nudge(shot: Tensor, rng: np.random.Generator) -> Tensor:
    """Another frame of the same scene, whose exposure and white balance differ a little."""
    spreads = {EXPOSURE: (0.05, 0.3), TEMPERATURE: (0, 0.08), TINT: (0, 0.04)}
    return _mislight(shot, _draw(rng, len(shot), spreads, chance=0.7), rng)


def _finish(good: Tensor) -> Array:
    """What a retoucher does and most snapshots lack: a neutral cast, full levels and some punch."""
    cast = good[..., :-EXTREMES].square().square().mean(-1, keepdim=True) ** 0.25 + 1e-3
    good = good * (filters.luma(cast) / cast).clamp(0.8, 1.25) ** 0.6
    tones = filters.luma(good[..., :-EXTREMES:3])
    black, white = tones.quantile(torch.tensor([0.025, 0.995]), dim=-1, keepdim=True)
    black, white = (black - 0.01).clamp(0, 0.3), (white / 0.88).clamp(0.6, 1.05)
    good = _toward_grey(((good - black) / (white - black)).clamp(0, 1), 0.42, 0.7)
    good = good + filters.contrast_change(good, torch.tensor(0.18))
    return (good + filters.saturation_change(good, torch.tensor(0.08))).clamp(0, 1)


def _toward_grey(good: Tensor, grey: float, share: float) -> Array:
    """Bend the mid-tones `share` of the way to a mean of `grey`."""
    mean = good[..., :-EXTREMES].mean((1, 2), keepdim=True).clamp(0.02, 0.98)
    gain = (grey / mean * (1 - mean) / (1 - grey)) ** share
    return filters.apply_gain(good, gain.clamp(0.8, 3))


def _mislight(good: Tensor, truth: Tensor, rng: np.random.Generator) -> Tensor:
    """Divide by the gains of `truth`, through a response between sRGB's and a plain power law."""
    gains = 1 / filters.light_gains(truth)
    exact = good + filters.light_change(good, gains)
    plain = good * gains ** (1 / _uniform(rng, len(good), 2.0, 2.5))
    return torch.lerp(exact, plain, _uniform(rng, len(good), -0.5, 1.5).clamp(0, 1)).clamp(0, 1)


def _restyle(colors: Tensor, truth: Tensor) -> Array:
    """The opposite of the contrast and saturation in `truth`."""
    saturation = 1 / (1 + truth[:, SATURATION, None, None]) - 1
    colors = colors + filters.saturation_change(colors, saturation)
    return (colors + filters.contrast_change(colors, -truth[:, CONTRAST, None, None])).clamp(0, 1)


def _patch(views: Tensor, rng: np.random.Generator) -> Tensor:
    """(batch, 1, n) from 0 to 1: a soft blob somewhere in the frame."""
    places = torch.from_numpy(positions(side_of(views.shape[-1])))
    center = torch.from_numpy(rng.uniform(-0.8, 0.8, (len(views), 2, 1)).astype(np.float32))
    distance = (places - center).square().sum(1, keepdim=True)
    return torch.exp(-distance / _uniform(rng, len(views), 0.6, 1.6) ** 2)


def _draw(
    rng: np.random.Generator,
    count: int,
    spreads: dict[int, tuple[float, float]],
    chance: float = 1.0,
) -> Tensor:
    """Slider values, each normal with its (mean, deviation), or with 1 - `chance` at rest."""
    values = np.zeros((count, len(filters.SLIDERS)), np.float32)
    for slider, (mean, deviation) in spreads.items():
        drawn = mean + deviation * rng.standard_normal(count).clip(-2.5, 2.5)
        values[:, slider] = drawn * (rng.random(count) < chance)
    values[:, EXPOSURE + 1 :] = values[:, EXPOSURE + 1 :].clip(-1, 1)
    return torch.from_numpy(values)


def _uniform(rng: np.random.Generator, count: int, low: float, high: float) -> Tensor:
    return torch.from_numpy(rng.uniform(low, high, (count, 1, 1)).astype(np.float32))
