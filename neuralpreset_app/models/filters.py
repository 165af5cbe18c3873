"""The universal filters (Samarin et al., Eq. 1 to 6), differentiable and batched.

Eq. 1 is a residual sum, `y = x + Σ f_i`, of changes that are zero at rest. Here each change is
taken on the sum so far. Taken on `x` alone, as printed, white balance would lose two thirds of its
effect after four stops of exposure, and no slider could be read on its own.

Colours are extended sRGB, (batch, 3, n), and are never clipped. Settings are (batch, SETTINGS):
the named sliders in the order of `SLIDERS`, then the remainder.
"""

from neuralpreset_app.color.arrays import Array, library, like
from neuralpreset_app.color.srgb import LUMA, from_linear, to_linear

SLIDERS = (
    "exposure",
    "temperature",
    "tint",
    "contrast",
    "highlights",
    "shadows",
    "saturation",
    "local_light",
)
EXPOSURE, TEMPERATURE, TINT, CONTRAST, HIGHLIGHTS, SHADOWS, SATURATION, LOCAL_LIGHT = range(8)
GAMMA = len(SLIDERS)
AFFINE = slice(GAMMA + 1, GAMMA + 13)
REMAINDER = slice(GAMMA, AFFINE.stop)
SETTINGS = AFFINE.stop

MOST_STOPS = 7.0
# Stops of red, green and blue at the slider's end: warmer, and more magenta.
TEMPERATURE_STOPS = (1.0, 0.0, -1.0)
TINT_STOPS = (0.0, -0.75, 0.0)
HIGHLIGHT_KNEE = 0.5
LOCAL_LIFT = 1.2
# Keeps the gamma curve's slope finite at black, where a table could not follow it.
GAMMA_TOE = 0.05


def within_limits(settings: Array) -> Array:
    """Settings kept to the sliders' ends, inside which every curve rises."""
    most = like([MOST_STOPS] + [1] * (SETTINGS - 1), settings)
    return settings.clip(-most, most)


def luma(colors: Array) -> Array:
    """(batch, 1, n) weighted mean of the channels."""
    red, green, blue = (colors[:, n : n + 1] * float(LUMA[n]) for n in range(3))
    return red + green + blue


def light_gains(settings: Array) -> Array:
    """Eq. 3 and 4 as (batch, 3, 1) linear gains. White balance keeps a grey's luminance."""
    stops = settings[:, TEMPERATURE : TINT + 1] @ like([TEMPERATURE_STOPS, TINT_STOPS], settings)
    balance = 2 ** stops[..., None]
    return balance / luma(balance) * 2 ** settings[:, EXPOSURE, None, None]


def light_change(colors: Array, gains: Array) -> Array:
    """Exposure and white balance, in linear light."""
    return from_linear(to_linear(colors) * gains) - colors


def highlights_change(colors: Array, amount: Array) -> Array:
    """Bend the curve above middle grey. Below zero it is a shoulder that recovers values over 1."""
    above = (colors - HIGHLIGHT_KNEE).clip(0, None)
    return amount * above * above / (1 - amount.clip(None, 0) * above)


def shadows_change(colors: Array, amount: Array) -> Array:
    """A gain that fades out towards white. It is the same for all channels, so hues stay."""
    depth = 1 - luma(colors).clip(0, 1)
    return colors * (library(colors).exp(0.8 * amount * depth * depth * depth) - 1)


def contrast_change(colors: Array, amount: Array) -> Array:
    """An S curve through black, middle grey and white. The opposite amount undoes it."""
    centered = 2 * colors.clip(0, 1) - 1
    steepness = 2**amount - 1
    distance = abs(centered)
    return 0.5 * centered * steepness * (1 - distance) / (1 + steepness * distance)


def saturation_change(colors: Array, amount: Array) -> Array:
    """-1 is monochrome, and 1 doubles each colour's distance from grey."""
    return amount * (colors - luma(colors))


def gamma_change(colors: Array, amount: Array) -> Array:
    """Eq. 5, with the exponent `2 ** -amount`, between black and white."""
    xp, inside, gamma = library(colors), colors.clip(0, 1), 2**-amount
    black, white = GAMMA_TOE**gamma, (1 + GAMMA_TOE) ** gamma
    return (xp.exp(xp.log(inside + GAMMA_TOE) * gamma) - black) / (white - black) - inside


def affine_change(colors: Array, affine: Array) -> Array:
    """Eq. 2, with `affine` (batch, 12) the rows of [P | b]."""
    matrix = affine.reshape(-1, 3, 4)
    return matrix[..., :3] @ colors + matrix[..., 3:]


def apply_global(colors: Array, settings: Array) -> Array:
    """Eq. 1 over every filter that maps a colour to a colour."""
    amounts = settings.T[..., None, None]
    filters = (
        (light_change, light_gains(settings), settings[:, : TINT + 1]),
        (highlights_change, amounts[HIGHLIGHTS], amounts[HIGHLIGHTS]),
        (shadows_change, amounts[SHADOWS], amounts[SHADOWS]),
        (contrast_change, amounts[CONTRAST], amounts[CONTRAST]),
        (saturation_change, amounts[SATURATION], amounts[SATURATION]),
        (gamma_change, amounts[GAMMA], amounts[GAMMA]),
        (affine_change, settings[:, AFFINE], settings[:, AFFINE]),
    )
    for change, parameters, values in filters:
        # Skipping a filter at rest is quicker, and exact where a round trip through light is not.
        if getattr(settings, "requires_grad", False) or values.any():
            colors = colors + change(colors, parameters)
    return colors


def local_gain(brightness: Array, white: Array, amount: Array) -> Array:
    """Eq. 6: the gain that lifts what is dark beside the photo's own `white`.

    `amount` is the Local light slider times the predictor's map at each position.
    """
    depth = 1 - (brightness / white.clip(0.02, None)).clip(0, 1)
    return library(depth).exp(LOCAL_LIFT * amount * depth * depth)


def apply_gain(colors: Array, gain: Array) -> Array:
    """Scale colours by a (batch, 1, n) gain so that white stays white, as the lookup does."""
    return colors * (gain / (1 + (gain - 1) * library(colors).amax(colors, 1)[:, None]))
