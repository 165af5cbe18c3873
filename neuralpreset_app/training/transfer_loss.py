"""What the transfer model is asked for. Distances are in CIELAB units."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from neuralpreset_app.color.lab import to_lab
from neuralpreset_app.color.srgb import LUMA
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
    palette: float = 0.55
    mood: float = 0.25
    spread: float = 0.3
    burst: float = 0.5
    scenery: float = 0.15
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
    neutral_z, full_z, results = _transfer(model, takes, codes[:, :2], codes[:, 2:], palette)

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
    on_skin = (wrong * _skin(neutral)[:, None, None]).mean((1, 2, 3))
    loss += emphasis.skin * (caution * on_skin).mean()

    off_neutral = _Metric(neutral).distance(to_lab(neutral_z[..., :JUDGED, :]) - neutral[:, None])
    loss += (
        emphasis.neutrality * (off_neutral.mean(-1) * tensor(1 + 0.7 * shoots.is_well_shot)).mean()
    )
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
    model: TransferModel, takes: Tensor, photos: Tensor, styles: Tensor, palette: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """Z at both ends of palette, and each take in each style (Eq. 6)."""
    neutral, full = model.normalizer(takes[:, :, None], model.normalization(photos)).unbind(2)
    normalized = neutral + palette[:, None, None, None] * (full - neutral)
    photos, styles = photos[:, :, None], styles[:, None]
    matrices = model.matcher(photos, styles, palette[:, None, None].expand(-1, 2, 2))
    change = model.stylizer(normalized[:, :, None], matrices) - takes[:, :, None]
    return neutral, full, takes[:, :, None] + reach(photos, styles)[..., None, None] * change


class _Metric:
    """CIE94 about known colours, with CIEDE2000's weights on lightness and on near-neutral a*."""

    def __init__(self, lab: Tensor) -> None:
        chroma = lab[..., 1:].norm(dim=-1) + 1e-3
        self.cosine, self.sine = lab[..., 1] / chroma, lab[..., 2] / chroma
        self.lightness = 1 / (1 + 0.015 * (lab[..., 0] - 50).abs())
        self.chroma, self.hue = 1 / (1.1 + 0.045 * chroma), 1 / (1.05 + 0.015 * chroma)
        red = 1 + 0.5 / (1 + (chroma / 24) ** 6)
        zero = torch.zeros_like(chroma)
        self.rows = [
            torch.stack([self.lightness, zero, zero], -1),
            torch.stack([zero, red * self.cosine, self.sine], -1) * self.chroma[..., None],
            torch.stack([zero, -red * self.sine, self.cosine], -1) * self.hue[..., None],
        ]
        self.columns = torch.stack(self.rows, -1).permute(2, 3, 0, 1).contiguous()

    def distance(self, difference: Tensor) -> Tensor:
        """(shoot, ..., colour, 3) differences to (shoot, ..., colour) distances."""
        shape = (len(difference), *[1] * (difference.dim() - 3), -1)
        lightness, a, b = difference.unbind(-1)
        weights = self.columns.view(3, 3, *shape)
        squares = (lightness * weights[0, 0]) ** 2 + (a * weights[1, 1] + b * weights[2, 1]) ** 2
        return (squares + (a * weights[1, 2] + b * weights[2, 2]) ** 2 + 0.05).sqrt()


def _palette_distance(first: Tensor, second: Tensor, axes: Tensor) -> Tensor:
    """Sliced Wasserstein distance between two sets of colours."""
    axes = axes / axes.norm(dim=-2, keepdim=True)
    return (_sorted((first @ axes).mT) - _sorted((second @ axes).mT)).abs().mean((-1, -2))


def _sorted(values: Tensor) -> Tensor:
    if values.device.type != "cpu":
        return values.sort().values
    return values.gather(-1, torch.from_numpy(values.detach().numpy().argsort()))  # Far faster.


def _skin(lab: Tensor) -> Tensor:
    """From 0 to 1: how like skin, of any complexion, each colour is."""
    hue, chroma = torch.rad2deg(lab[..., 2].atan2(lab[..., 1])), lab[..., 1:].norm(dim=-1)
    return torch.exp(-(((hue - 52) / 28) ** 4) - ((chroma - 24) / 19) ** 4)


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
