"""What the transfer model is asked for. Distances are in CIELAB units."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor

from neuralpreset_app.color.lab import to_lab
from neuralpreset_app.editing import finishing
from neuralpreset_app.editing.edit import DEFAULT_PALETTE
from neuralpreset_app.models.encoder import Code
from neuralpreset_app.models.matching import reach, skin_hold
from neuralpreset_app.models.transfer import TransferModel, blended
from neuralpreset_app.training.distances import Metric, palette_distance
from neuralpreset_app.training.priming import delicacy
from neuralpreset_app.training.scenes import OTHER_SCENE, SAME_FRAME
from neuralpreset_app.training.shoots import JUDGED, Shoots
from neuralpreset_app.training.smoothness import draw_probes, roughness

_TAKES = [0, 0, 1]


@dataclass(frozen=True)
class Emphasis:
    """The weight of each term beside reconstruction (Eq. 7)."""

    consistency: float = 0.1
    neutrality: float = 0.8
    palette: float = 0.9
    spread: float = 0.6
    burst: float = 0.4
    scenery: float = 0.65
    kinship: float = 2.0
    complexion: float = 12.0
    mood: float = 4.0
    whites: float = 2.0
    slope: float = 6.0


def transfer_loss(
    model: TransferModel, shoots: Shoots, emphasis: Emphasis, rng: np.random.Generator
) -> Tensor:
    trial = _Trial(model, shoots, rng)
    loss = (
        trial.reconstruction()
        + emphasis.consistency * trial.consistency()
        + emphasis.neutrality * trial.neutrality()
        + emphasis.palette * trial.palette_left()
        + trial.flicker(np.where(shoots.is_burst, emphasis.burst, emphasis.spread))
        + emphasis.scenery * trial.scenery()
        + emphasis.kinship * trial.mistaken_kinship()
        + emphasis.complexion * trial.changed_complexion()
        + emphasis.mood * trial.lost_mood()
        + emphasis.whites * trial.tinted_whites()
        + emphasis.slope * (roughness(trial.probes) + roughness(trial.ends[:, :, 0, JUDGED:]))
        + 0.2 * trial.without_a_photo(emphasis.palette)
    )
    return loss / 20


class _Trial:
    """Three pairs from each shoot, at one palette, and how they went.

    The first take meets both styles, and the second one of them. Values are indexed (shoot, pair).
    """

    def __init__(self, model: TransferModel, shoots: Shoots, rng: np.random.Generator) -> None:
        self.model, self.shoots, count = model, shoots, len(shoots.relation)
        self.tensor = tensor = partial(
            torch.as_tensor, dtype=torch.float32, device=model.stylizer.q.device
        )
        self.rows = np.arange(count)[:, None]
        self.picks = np.stack([np.zeros(count), np.ones(count), rng.random(count) < 0.45], 1)
        self.picks = self.picks.astype(np.intp)
        self.palette = tensor(_draw_palettes(shoots, rng))[:, None]
        described, samples = tensor(shoots.statistics), tensor(shoots.samples)
        photos = model.encoder(described[:, :2], samples[:, :2], as_style=False)
        self.styles = model.encoder(described[:, 2:], samples[:, 2:], as_style=True)
        probes = tensor(draw_probes(count, rng))[:, None].expand(-1, 2, -1, -1)
        takes = torch.cat([tensor(shoots.takes), probes], -2)
        self.ends = model.normalizer(takes[:, :, None], model.normalization(photos))
        self.is_protected = tensor(rng.random((count, 1)) < 0.85)
        results, self.kinship = self._transfer(takes[:, _TAKES], photos)
        self.result, self.probes = to_lab(results[..., :JUDGED, :]), results[..., JUDGED:, :]

        self.neutral, self.target = to_lab(tensor(shoots.neutral)), to_lab(tensor(shoots.target))
        self.metric = Metric(self.target)
        self.style_colors = to_lab(self.styles.colors)
        self.axes = tensor(rng.normal(size=(count, 1, 3, 6)))
        self.related = tensor(self.picks * (shoots.relation != OTHER_SCENE)[:, None])
        self.grade = 1 - self.palette
        self.pull = (self.palette / DEFAULT_PALETTE) ** 0.6
        # A right photo under an ungraded style has little reason to change.
        is_plain = shoots.is_well_shot[:, _TAKES] & shoots.is_ungraded[:, None]
        self.plain = tensor(is_plain) * finishing.protection(self.palette) ** 3

    def _transfer(self, takes: Tensor, photos: Code) -> tuple[Tensor, Tensor]:
        """Each pair's result (Eq. 6), finished as in the editor, and its log odds of kinship."""
        photo = Code(*(part[:, _TAKES].flatten(0, 1) for part in photos))
        style = Code(*(part[self.rows, self.picks].flatten(0, 1) for part in self.styles))
        palette = self.palette.expand(-1, 3).flatten()
        with torch.no_grad():
            ends = self.model.normalized_sample(photos)[:, _TAKES].flatten(0, 1)
        t, kinship = self.model.stylization(photo, ends, style, palette)
        judged = self.ends[:, _TAKES].flatten(0, 1)
        neutral, styled = judged[:, 0], self.model.stylizer(blended(judged, palette), t)

        def planes(colors: Tensor) -> Tensor:
            return colors.movedim(-1, 0).flatten(1)

        def for_each_color(values: Tensor) -> Tensor:
            return values.repeat_interleave(styled.shape[1])

        shot = planes(takes)
        gentle = finishing.roll_off(shot, planes(neutral))
        hold = finishing.protection(palette) * skin_hold(kinship.detach())
        hold = for_each_color(hold * self.is_protected.expand(-1, 3).flatten())
        skin = finishing.skin_likeness(gentle.detach())
        held = finishing.hold_skin(planes(styled), gentle.detach(), hold * skin)
        reached = shot + for_each_color(reach(photo, style)) * (held - shot)
        # Where roll-off saturates it passes no gradient, so a little of what it cut off is kept.
        finished = finishing.roll_off(shot, reached).lerp(reached, 0.1)
        return finished.T.reshape(takes.shape), kinship.view(-1, 3)

    def reconstruction(self) -> Tensor:
        """Eq. 7. At palette 1 an unrelated style is matched by its colours, and hardly by this."""
        error = self.metric.distance(self.result - self.target[:, None]).mean(-1)
        weight = torch.maximum(0.15 + 0.85 * self.grade, self.related)
        return torch.mean(error * weight * (1 + self.related * (1.4 - self.grade)))

    def consistency(self) -> Tensor:
        """Eq. 5."""
        full = self.ends[:, :, 1, :JUDGED]
        return torch.mean(100 * (full[:, 0] - full[:, 1]).norm(dim=-1))

    def neutrality(self) -> Tensor:
        """Z is pulled to the neutral photo, or Eq. 5 would be met by a Z of one colour."""
        neutral, full = self.ends[..., :JUDGED, :].unbind(2)
        error = Metric(self.neutral).distance(to_lab(neutral) - self.neutral[:, None])
        adrift = (full - self.tensor(self.shoots.neutral)[:, None]).norm(dim=-1)
        return torch.mean(error * self.tensor(delicacy(self.shoots)) + 10 * adrift)

    def palette_left(self) -> Tensor:
        """How much of the way to the style's colours is left."""
        styles = self.style_colors[self.rows, self.picks]
        shot = to_lab(self.tensor(self.shoots.takes))[:, _TAKES]
        after, before = (palette_distance(each, styles, self.axes) for each in (self.result, shot))
        spared = torch.maximum(self.related, self.tensor(self.shoots.mood)[:, None])
        return torch.mean(self.pull * (1 - spared * self.grade) * after * 24 / (before + 4))

    def flicker(self, weights: np.ndarray) -> Tensor:
        """Two takes of a scene must come out alike."""
        first = self.result[self.rows[:, 0], self.picks[:, 2]]
        apart = self.metric.distance(first - self.result[:, 2]).mean(-1)
        return torch.mean(self.tensor(weights) * apart * (0.4 + self.pull * self.grade)[:, 0])

    def scenery(self) -> Tensor:
        """Two unrelated styles that carry one look must give one result. Two copies above all."""
        apart = self.metric.distance(self.result[:, 0] - self.result[:, 1]).mean(-1)
        unrelated = 1 - self.related[:, 1] + 2 * self.tensor(self.shoots.is_copy)
        weight = self.grade**2 * (0.6 + 0.4 * self.pull.clamp(max=1))
        return torch.mean(4 * apart * unrelated * weight[:, 0])

    def mistaken_kinship(self) -> Tensor:
        kin = self.tensor(self.picks * ~self.shoots.is_stranger[:, None])
        return torch.nn.functional.binary_cross_entropy_with_logits(self.kinship, kin)

    def changed_complexion(self) -> Tensor:
        """Beyond about 4 L* and 6° of hue."""
        before, after, presence = self._means(self.tensor(self.shoots.skin))
        chroma = before[..., 1:].norm(dim=-1) + 1e-3
        turn = (before[..., 1] * after[..., 2] - before[..., 2] * after[..., 1]) / chroma
        kept = (before[..., 1:] * after[..., 1:]).sum(-1) / chroma
        excess = ((after - before)[..., 0].abs() - 4).relu() + 2 * (turn.abs() - 0.1 * kept).relu()
        return torch.mean(self.plain * self.is_protected * presence * excess)

    def lost_mood(self) -> Tensor:
        """The metric forgives a sunset that has lost its colour. A photographer does not."""
        before, after = self.target.mean(-2, keepdim=True), self.result.mean(-2)
        lightness = ((after - before)[..., 0].abs() - 2.5).relu()
        cast = (after - before)[..., 1:].norm(dim=-1) - 2 - 0.1 * before[..., 1:].norm(dim=-1)
        meant = self.tensor(self.shoots.mood[:, None] * self.shoots.is_well_shot[:, _TAKES])
        caution = meant * (self.plain + 0.25 * finishing.protection(self.palette) ** 3)
        return torch.mean(caution * (lightness + 0.7 * cast.relu()))

    def tinted_whites(self) -> Tensor:
        chroma = self.neutral[..., 1:].norm(dim=-1)
        before, after, presence = self._means(1.0 * ((self.neutral[..., 0] > 78) & (chroma < 10)))
        return torch.mean(
            self.plain * presence * ((after - before)[..., 1:].norm(dim=-1) - 3).relu()
        )

    def without_a_photo(self, palette_emphasis: float) -> Tensor:
        """A preset that is exported as a table has no photo in view."""
        style = Code(*(part[:, 0] for part in self.styles))
        t, _ = self.model.stylization(None, None, style, self.palette[:, 0])
        result = to_lab(self.model.stylizer(self.tensor(self.shoots.neutral), t))
        error = self.metric.distance(result - self.target).mean(-1, keepdim=True)
        apart = palette_distance(result[:, None], self.style_colors[:, :1], self.axes)
        return torch.mean(error * (1 - 0.85 * self.palette) + palette_emphasis * self.pull * apart)

    def _means(self, weights: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """A part of the scene, neutral and in each result, and from 0 to 1 how much there is."""
        total = weights.sum(-1, keepdim=True)
        shares = (weights / (total + 1e-3))[:, None, :, None]
        before, after = ((each * shares).sum(-2) for each in (self.neutral[:, None], self.result))
        return before, after, (total / 8).clamp(max=1)


def _draw_palettes(shoots: Shoots, rng: np.random.Generator) -> np.ndarray:
    count = len(shoots.relation)
    usual = rng.choice([0, DEFAULT_PALETTE, 1], count, p=[0.25, 0.68, 0.07])
    palettes = np.where(rng.random(count) < 0.2, rng.random(count) ** 1.5, usual)
    return np.where((shoots.relation == SAME_FRAME) & (rng.random(count) < 0.7), 1, palettes)
