"""What the user has asked for, as immutable values. Amounts are fractions: 1 is 100%."""

from dataclasses import astuple, dataclass
from pathlib import Path

from neuralpreset_app.color.looks import Look, TableLook
from neuralpreset_app.color.picture import SRGB, ColorSpace
from neuralpreset_app.errors import UserError

DEFAULT_PALETTE = 0.25
MOST = {"strength": 1.5, "palette": 1.0, "tone": 1.5, "color": 1.5}
"""The upper end of each of a look's amounts. All start at 0."""


def _check(settings: object, upper_ends: dict[str, float]) -> None:
    for name, most in upper_ends.items():
        if not 0 <= (value := getattr(settings, name)) <= most:
            raise UserError(f"{name} must be from 0% to {most:.0%}, not {value:.0%}")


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

    def __post_init__(self) -> None:
        _check(self, {"amount": 1.5, "remainder": 1.5})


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
        _check(self, MOST)

    def lattice_size(self, space: ColorSpace) -> int:
        """The points an axis that its table needs, for a photo in `space`."""
        if not isinstance(self.look, TableLook):
            return space.lattice_size
        lut = self.look.lut
        # After the normaliser no lattice meets the cube's own points, so as many will do.
        if self.look.adapt and lut.cube is not None and lut.curves is None:
            return max(len(lut.cube), space.lattice_size)
        own = lut.lattice_size
        return own if space == SRGB else max(own, space.lattice_size)
