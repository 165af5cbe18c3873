"""What the user has asked for, as immutable values. Amounts are fractions: 1 is 100%."""

from dataclasses import astuple, dataclass
from pathlib import Path

from neuralpreset_app.color.looks import Look
from neuralpreset_app.errors import UserError

DEFAULT_PALETTE = 0.25
MOST = {"strength": 1.5, "palette": 1.0, "tone": 1.5, "color": 1.5}
"""The upper end of each of a look's amounts. All start at 0."""


@dataclass(frozen=True)
class Sliders:
    """The correction panel. Exposure is in stops, the others run from -1 to 1; 0 is at rest."""

    exposure: float = 0.0
    temperature: float = 0.0
    tint: float = 0.0
    contrast: float = 0.0
    highlights: float = 0.0
    shadows: float = 0.0
    saturation: float = 0.0
    local_light: float = 0.0

    def plus(self, other: "Sliders", amount: float = 1.0) -> "Sliders":
        pairs = zip(astuple(self), astuple(other), strict=True)
        return Sliders(*(own + amount * added for own, added in pairs))


@dataclass(frozen=True)
class Correction:
    """Auto with its amount, and the user's own offsets from where Auto put the sliders."""

    auto: bool = False
    amount: float = 1.0
    offsets: Sliders = Sliders()
    remainder: float = 1.0
    """The share of Auto's affine filter, which does what no slider can."""
    weights: Path | None = None
    """A model trained on the user's own retouching, instead of the shipped one."""


@dataclass(frozen=True)
class Edit:
    """A look with its amounts, and a correction. The default changes nothing."""

    look: Look | None = None
    strength: float = 1.0
    palette: float = DEFAULT_PALETTE
    """0 copies only the style's grade; 1 repaints the photo in the style's colours."""
    tone: float = 1.0
    color: float = 1.0
    protect_skin: bool = True
    keep_light: bool = False
    """Skip normalisation, because the photo's darkness or cast is deliberate."""
    correction: Correction = Correction()

    def __post_init__(self) -> None:
        for name, most in MOST.items():
            if not 0 <= (value := getattr(self, name)) <= most:
                raise UserError(f"{name} must be from 0% to {most:.0%}, not {value:.0%}")
