"""What the transfer model is asked for. Distances are in CIELAB units."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from neuralpreset_app.color.lab import to_lab
from neuralpreset_app.color.srgb import LUMA
from neuralpreset_app.editing import finishing
from neuralpreset_app.editing.edit import DEFAULT_PALETTE
from neuralpreset_app.models.transfer import TransferModel, reach
from neuralpreset_app.training.shoots import JUDGED, OTHER_SCENE, SAME_FRAME, Shoots

_GREYS, _PROBES, _PROBE_STEP = 12, 8, 0.04
_SLOPES = 0.25, 2.6
"""The least rise along the grey axis, and the steepest slope anywhere."""


@dataclass(frozen=True)
class Emphasis:
    """The weight of each term beside reconstruction (Eq. 7)."""

    consistency: float = 0.1
    neutrality: float = 0.5
    palette: float = 0.72
    mood: float = 0.4
    spread: float = 0.4
    burst: float = 0.5
    scenery: float = 0.12
    skin: float = 0.2
    slope: float = 6.0


def transfer_loss(
    model: TransferModel, shoots: Shoots, emphasis: Emphasis, rng: np.random.Generator
) -> Tensor:
    """Each of a shoot's two takes is given each of its two styles, at one palette."""
    device = model.neutral_code.device

    def tensor(array: np.ndarray) -> Tensor:
        return torch.as_tensor(array, dtype=torch.float32, device=device)

    count = len(shoots.relation)
    palette = tensor(_draw_palettes(shoots, rng))
    probes = tensor(_draw_probes(count, rng))[:, None].expand(-1, 2, -1, -1)
    takes = torch.cat([tensor(shoots.takes), probes], -2)
    codes = model.encoder(tensor(shoots.statistics))
    protected = tensor(rng.random(count) < 0.7)
    neutral_z, full_z, results = _transfer(model, takes, codes, palette, protected)

    result = to_lab(results[..., :JUDGED, :])  # (shoot, take, style, colour, 3)
    target, neutral = to_lab(tensor(shoots.target)), to_lab(tensor(shoots.neutral))
    metric = _Metric(target)
    related = tensor(np.stack([np.zeros(count), shoots.relation != OTHER_SCENE], -1))[:, None]
    grade = (1 - palette)[:, None, None]

    wrong = metric.distance(result - target[:, None, None])
    # At palette 1 an unrelated style is matched by its colours, and the look hardly matters.
    loss = (
        wrong.mean(-1) * torch.maximum(0.15 + 0.85 * grade, related) * (1 + related * (1.2 - grade))
    ).mean()

    styles, shot = to_lab(tensor(shoots.styles)), to_lab(takes[..., :JUDGED, :])
    axes = tensor(rng.normal(size=(count, 1, 1, 3, 4)))
    apart = _palette_distance(result, styles[:, None], axes)
    before = _palette_distance(shot[:, :, None], styles[:, None], axes)
    wanted = (palette / DEFAULT_PALETTE)[:, None, None] ** 0.6 * (1 - related * grade)
    loss += emphasis.palette * (wanted * apart * 24 / (before + 4)).mean()

    # The metric forgives a sunset that has lost its colour. A photographer does not.
    meant = tensor(shoots.mood[:, None] * shoots.is_well_shot)[..., None] * grade
    drift = (result - target[:, None, None]).mean(-2).norm(dim=-1)
    loss += emphasis.mood * 3 * (meant * drift).mean()

    steadiness = tensor(np.where(shoots.is_burst, emphasis.burst, emphasis.spread))
    flicker = metric.distance(result[:, 0] - result[:, 1]).mean((1, 2))
    loss += (steadiness * flicker * (0.3 + 0.7 * (1 - palette))).mean()
    scenery = metric.distance(result[:, :, 0] - result[:, :, 1]).mean((1, 2))
    loss += emphasis.scenery * (scenery * (1 - related[:, 0, 1]) * (1 - palette) ** 2).mean() * 3

    caution = tensor(1 + 6 * shoots.is_ungraded) * (1 - palette)
    skin = tensor(finishing.skin_likeness(shoots.neutral.reshape(-1, 3).T)).view(count, 1, -1)
    on_skin = (wrong * skin[:, None]).mean((1, 2, 3))
    loss += emphasis.skin * (caution * on_skin).mean()

    off_neutral = _Metric(neutral).distance(to_lab(neutral_z[..., :JUDGED, :]) - neutral[:, None])
    # A photo that is right must be left alone, and its faces and its mood above all.
    care = 1 + tensor(shoots.is_well_shot)[..., None] * (
        0.5 + 1.2 * skin + tensor(shoots.mood)[:, None, None]
    )
    loss += emphasis.neutrality * (care * off_neutral).mean()
    full = full_z[..., :JUDGED, :]
    loss += emphasis.consistency * 100 * (full[:, 0] - full[:, 1]).norm(dim=-1).mean()  # Eq. 5
    # Alone, Eq. 5 is met by a Z that has shrunk to one colour.
    loss += emphasis.consistency * 60 * (full - tensor(shoots.neutral)[:, None]).norm(dim=-1).mean()

    for mapped in results, neutral_z:
        loss += emphasis.slope * _roughness(mapped[..., JUDGED:, :])

    # A preset that is exported as a table has no photo in view.
    unknown = model.neutral_code.expand(count, -1)
    alone = model.stylizer(tensor(shoots.neutral), model.matcher(unknown, codes[:, 2], palette))
    alone = to_lab(alone)
    loss += 0.2 * ((0.15 + 0.85 * (1 - palette)) * metric.distance(alone - target).mean(-1)).mean()
    pulled = _palette_distance(alone, styles[:, 0], axes[:, 0, 0]) * wanted[:, 0, 0]
    return (loss + 0.2 * emphasis.palette * pulled.mean()) / 20


def _transfer(
    model: TransferModel, takes: Tensor, codes: Tensor, palette: Tensor, protected: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """Z at both ends of palette, and each take in each style (Eq. 6), finished as in the editor."""
    photos, styles = codes[:, :2, None], codes[:, None, 2:]
    takes = takes[:, :, None]
    neutral, full = model.normalizer(takes, model.normalization(codes[:, :2])).split(1, 2)
    normalized = neutral + palette[:, None, None, None, None] * (full - neutral)
    styled = model.stylizer(
        normalized, model.matcher(photos, styles, palette[:, None, None].expand(-1, 2, 2))
    )

    def planes(colors: Tensor) -> Tensor:
        return colors.expand_as(styled).movedim(-1, 0).flatten(1)

    def for_each_color(values: Tensor) -> Tensor:
        return values[..., None].expand(styled.shape[:-1]).flatten()

    photo = planes(takes)
    gentle = finishing.roll_off(photo, planes(neutral.detach()))
    hold = for_each_color((protected * finishing.protection(palette))[:, None, None])
    held = finishing.hold_skin(planes(styled), gentle, hold * finishing.skin_likeness(gentle))
    reached = photo + for_each_color(reach(photos, styles)) * (held - photo)
    # Where roll-off saturates it passes no gradient, so a little of what it cut off is kept.
    finished = finishing.roll_off(photo, reached).lerp(reached, 0.15)
    return neutral[:, :, 0], full[:, :, 0], finished.T.reshape(styled.shape)


class _Metric:
    """CIE94 about known colours, with CIEDE2000's weights on lightness and on near-neutral a*."""

    def __init__(self, lab: Tensor) -> None:
        chroma = lab[..., 1:].norm(dim=-1) + 1e-3
        cosine, sine = lab[..., 1] / chroma, lab[..., 2] / chroma
        lightness = 1 / (1 + 0.015 * (lab[..., 0] - 50).abs())
        along, across = 1 / (1.1 + 0.045 * chroma), 1 / (1.05 + 0.015 * chroma)
        red = 1 + 0.5 / (1 + (chroma / 24) ** 6)
        self.weights = torch.stack(
            [lightness, red * cosine * along, sine * along, -red * sine * across, cosine * across]
        )

    def distance(self, difference: Tensor) -> Tensor:
        """(shoot, ..., colour, 3) differences to (shoot, ..., colour) distances."""
        weights = self.weights.view(5, len(difference), *[1] * (difference.dim() - 3), -1)
        lightness, a, b = difference.unbind(-1)
        chroma, hue = a * weights[1] + b * weights[2], a * weights[3] + b * weights[4]
        return torch.sqrt((lightness * weights[0]) ** 2 + chroma**2 + hue**2 + 0.05)


def _palette_distance(first: Tensor, second: Tensor, axes: Tensor) -> Tensor:
    """Sliced Wasserstein distance between two sets of colours."""
    axes = axes / axes.norm(dim=-2, keepdim=True)
    return (_sorted((first @ axes).mT) - _sorted((second @ axes).mT)).abs().mean((-1, -2))


def _sorted(values: Tensor) -> Tensor:
    if values.device.type != "cpu":
        return values.sort().values
    return values.gather(-1, torch.from_numpy(values.detach().numpy().argsort()))  # Far faster.


def _roughness(probed: Tensor) -> Tensor:
    """How far the mapping is from rising along the grey axis, and from a bounded slope."""
    least, most = _SLOPES
    greys, first, second = probed.split([_GREYS, _PROBES, _PROBES], -2)
    rise = (greys @ probed.new_tensor(LUMA)).diff() * (_GREYS - 1)
    steepness = (first - second).norm(dim=-1) / _PROBE_STEP
    outside = (first - 1.03).relu() + (-0.05 - first).relu()
    return (
        2 * (least - rise).relu().mean()
        + (rise - most).relu().mean()
        + (steepness - most).relu().mean()
        + 2 * outside.mean()
    )


def _draw_probes(count: int, rng: np.random.Generator) -> np.ndarray:
    greys = np.broadcast_to(np.linspace(0, 1, _GREYS)[:, None], (count, _GREYS, 3))
    first = rng.random((count, _PROBES, 3))
    first += rng.random((count, _PROBES, 1)) ** 2 * (first.mean(-1, keepdims=True) - first)
    step = rng.normal(size=first.shape)
    step *= _PROBE_STEP / np.linalg.norm(step, axis=-1, keepdims=True)
    return np.concatenate([greys, first, first + step], 1)


def _draw_palettes(shoots: Shoots, rng: np.random.Generator) -> np.ndarray:
    count = len(shoots.relation)
    usual = rng.choice([0, DEFAULT_PALETTE, 1], count, p=[0.3, 0.6, 0.1])
    palettes = np.where(rng.random(count) < 0.25, rng.random(count) ** 1.5, usual)
    return np.where((shoots.relation == SAME_FRAME) & (rng.random(count) < 0.7), 1, palettes)
