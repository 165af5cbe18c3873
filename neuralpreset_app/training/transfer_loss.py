"""What the transfer model is asked for. Distances are in CIELAB units."""

from dataclasses import dataclass
from functools import partial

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
    trial = _Trial(model, shoots, rng)
    loss = (
        trial.reconstruction()
        + emphasis.consistency * trial.consistency()
        + emphasis.neutrality * trial.neutrality()
        + emphasis.palette * trial.palette_distance()
        + emphasis.mood * trial.lost_mood()
        + trial.flicker(np.where(shoots.is_burst, emphasis.burst, emphasis.spread))
        + emphasis.scenery * trial.scenery()
        + emphasis.skin * trial.skin_error()
        + emphasis.slope * (_roughness(trial.results) + _roughness(trial.neutral_z))
        + 0.2 * trial.without_a_photo(emphasis.palette)
    )
    return loss / 20


class _Trial:
    """Each of a shoot's two takes in each of its two styles, at one palette, and how that went.

    Results are indexed (shoot, take, style, colour, 3).
    """

    def __init__(self, model: TransferModel, shoots: Shoots, rng: np.random.Generator) -> None:
        self.model, self.shoots, count = model, shoots, len(shoots.relation)
        self.tensor = tensor = partial(
            torch.as_tensor, dtype=torch.float32, device=model.neutral_code.device
        )
        self.palette = tensor(_draw_palettes(shoots, rng))
        probes = tensor(_draw_probes(count, rng))[:, None].expand(-1, 2, -1, -1)
        takes = torch.cat([tensor(shoots.takes), probes], -2)
        self.codes = model.encoder(tensor(shoots.statistics))
        protected = tensor(rng.random(count) < 0.7)
        self.neutral_z, self.full_z, self.results = _transfer(
            model, takes, self.codes, self.palette, protected
        )
        self.axes = tensor(rng.normal(size=(count, 1, 1, 3, 4)))

        self.result = to_lab(self.results[..., :JUDGED, :])
        self.target, self.styles = to_lab(tensor(shoots.target)), to_lab(tensor(shoots.styles))
        self.metric = _Metric(self.target)
        self.error = self.metric.distance(self.result - self.target[:, None, None])
        related = np.stack([np.zeros(count), shoots.relation != OTHER_SCENE], -1)
        self.related = tensor(related)[:, None]
        self.grade = (1 - self.palette)[:, None, None]
        self.pull = (self.palette / DEFAULT_PALETTE)[:, None, None] ** 0.6
        skin = finishing.skin_likeness(shoots.neutral.reshape(-1, 3).T)
        self.skin = tensor(skin).view(count, 1, -1)

    def reconstruction(self) -> Tensor:
        """Eq. 7. At palette 1 an unrelated style is matched by its colours, and hardly by this."""
        weight = torch.maximum(0.15 + 0.85 * self.grade, self.related)
        return torch.mean(self.error.mean(-1) * weight * (1 + self.related * (1.2 - self.grade)))

    def consistency(self) -> Tensor:
        """Eq. 5, and a pull to the neutral photo: alone, it is met by a Z of one colour."""
        full = self.full_z[..., :JUDGED, :]
        adrift = full - self.tensor(self.shoots.neutral)[:, None]
        return torch.mean(100 * (full[:, 0] - full[:, 1]).norm(dim=-1)) + torch.mean(
            60 * adrift.norm(dim=-1)
        )

    def neutrality(self) -> Tensor:
        """Z at palette 0. A photo that is right must stay so, its faces and mood above all."""
        neutral = to_lab(self.tensor(self.shoots.neutral))
        error = _Metric(neutral).distance(
            to_lab(self.neutral_z[..., :JUDGED, :]) - neutral[:, None]
        )
        delicate = 0.5 + 1.2 * self.skin + self.tensor(self.shoots.mood)[:, None, None]
        return torch.mean(error * (1 + self.tensor(self.shoots.is_well_shot)[..., None] * delicate))

    def palette_distance(self) -> Tensor:
        """How much of the way to the style's colours is left."""
        shot = to_lab(self.tensor(self.shoots.takes))[:, :, None]
        after, before = (
            _palette_distance(colors, self.styles[:, None], self.axes)
            for colors in (self.result, shot)
        )
        return torch.mean(self.pull * (1 - self.related * self.grade) * after * 24 / (before + 4))

    def lost_mood(self) -> Tensor:
        """The metric forgives a sunset that has lost its colour. A photographer does not."""
        meant = self.tensor(self.shoots.mood[:, None] * self.shoots.is_well_shot)[..., None]
        drift = (self.result - self.target[:, None, None]).mean(-2).norm(dim=-1)
        return torch.mean(3 * meant * self.grade * drift)

    def flicker(self, weights: np.ndarray) -> Tensor:
        """Two takes of a scene must come out alike."""
        apart = self.metric.distance(self.result[:, 0] - self.result[:, 1]).mean((1, 2))
        return torch.mean(self.tensor(weights) * apart * (1 - 0.7 * self.palette))

    def scenery(self) -> Tensor:
        """Two unrelated styles that carry one look must give one result."""
        apart = self.metric.distance(self.result[:, :, 0] - self.result[:, :, 1]).mean((1, 2))
        return torch.mean(3 * apart * (1 - self.related[:, 0, 1]) * (1 - self.palette) ** 2)

    def skin_error(self) -> Tensor:
        caution = self.tensor(1 + 6 * self.shoots.is_ungraded) * (1 - self.palette)
        return torch.mean(caution * (self.error * self.skin[:, None]).mean((1, 2, 3)))

    def without_a_photo(self, palette_emphasis: float) -> Tensor:
        """A preset that is exported as a table has no photo in view."""
        unknown = self.model.neutral_code.expand(len(self.palette), -1)
        matrices = self.model.matcher(unknown, self.codes[:, 2], self.palette)
        result = to_lab(self.model.stylizer(self.tensor(self.shoots.neutral), matrices))
        error = self.metric.distance(result - self.target).mean(-1) * (1 - 0.85 * self.palette)
        apart = _palette_distance(result, self.styles[:, 0], self.axes[:, 0, 0])
        return torch.mean(error + palette_emphasis * self.pull[:, 0, 0] * apart)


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


def _roughness(mapped: Tensor) -> Tensor:
    """How far the mapping is from rising along the grey axis, and from a bounded slope."""
    least, most = _SLOPES
    _, greys, first, second = mapped.split([JUDGED, _GREYS, _PROBES, _PROBES], -2)
    rise = (greys @ mapped.new_tensor(LUMA)).diff() * (_GREYS - 1)
    steepness = (first - second).norm(dim=-1) / _PROBE_STEP
    outside = (first - 1.03).relu() + (-0.05 - first).relu()
    roughness: Tensor = (
        2 * (least - rise).relu().mean()
        + (rise - most).relu().mean()
        + (steepness - most).relu().mean()
        + 2 * outside.mean()
    )
    return roughness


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
