"""What comes after sDNCM: skin, monochrome, the amounts, and soft ends.

Colours here are planes, (3, n) extended sRGB, on which NumPy is several times as fast. Each step
is smooth, so that a table can follow it, and leaves alone a colour that the look has not moved. The
steps that take `Values` run on tensors too, because the model is trained through them.
"""

import numpy as np

from neuralpreset_app.color.arrays import Values, like
from neuralpreset_app.color.picture import Colors
from neuralpreset_app.color.srgb import LUMA
from neuralpreset_app.editing.edit import DEFAULT_PALETTE, Edit

_SKIN = np.array([0.78, 0.59, 0.47], np.float32)
LEEWAY = 0.65
"""Of the next two. A saved edit holds its own."""
_SKIN_LUMA = 0.045
"""How much lighter or darker than in the neutral photo skin may become; under 5 L*."""
_SKIN_TURN = 0.07
"""And how far its hue may turn, in radians."""
_DOUBT = 0.06
"""Of luma: so much of a close-up's darkness or paleness is taken for the sitter's own."""
_ROOM = 0.8
"""The share of its distance from white, or from black, that a look may take from a channel."""
_SHOULDER = 0.075
_TOE = 0.005
"""A little more room below, or the bend into black would be too tight for the lattice."""


def _opponent_axes() -> Colors:
    """Rows for luma, for chroma towards the hue of skin, and for chroma across it."""
    along = (_SKIN - _SKIN.mean()) / np.linalg.norm(_SKIN - _SKIN.mean())
    return np.array([LUMA, along, np.cross(np.ones(3) / 3**0.5, along)], np.float32)


_TO_OPPONENTS = _opponent_axes()
_FROM_OPPONENTS = np.linalg.inv(_TO_OPPONENTS)


def skin_likeness(neutral: Values) -> Values:
    """(n,) from 0 to 1, for every complexion. Its flanks are wide, or faces would turn blotchy."""
    luma, along, across = like(_TO_OPPONENTS, neutral) @ neutral
    # Very dark and very pale skin is nearly grey, but a steeper flank would not fit the lattice.
    warm = _smoothstep((along + 0.035) / 0.135)
    aside = (across / (0.3 * abs(along) + 0.065)) ** 2
    vivid = _smoothstep((along - 0.22 - 0.12 * luma) / 0.25)
    likeness: Values = warm * (1 - vivid) / (1 + aside * aside * aside)
    return likeness


def sure_skin(neutral: Colors) -> Colors:
    """(n,) from 0 to 1: near 1 only for the surest skin colours."""
    sure: Colors = skin_likeness(neutral) ** 4
    return sure


def protection(palette: Values) -> Values:
    """How much of the hold on skin is left: all up to the default palette, none near 1."""
    left: Values = 1 - _smoothstep((palette - DEFAULT_PALETTE) / 0.7)
    return left


def close_up(photo: Colors, neutral: Colors) -> tuple[float, float]:
    """How far skin fills the frame, and what share of its change in lightness is not to be trusted.

    Such a frame leaves nothing by which to tell complexion from exposure, or sitter from sitter.
    """
    skin = sure_skin(neutral)
    closeness = _smoothstep((skin.mean(keepdims=True) - 0.25) / 0.25).item()
    lift = abs(float(LUMA @ (neutral - photo) @ skin / (skin.sum() + 1e-3)))
    return closeness, closeness * _DOUBT / max(lift, _DOUBT)


def hold_skin(styled: Values, neutral: Values, hold: Values, leeway: float = LEEWAY) -> Values:
    """Keep colours near their lightness and hue in the neutral photo, each by its (n,) `hold`."""
    to_opponents = like(_TO_OPPONENTS, styled)
    _, along, across = to_opponents @ neutral
    lift, moved_along, moved_across = to_opponents @ (styled - neutral)
    # Near grey, where hue has no direction of its own, it leans towards that of skin.
    leaning = (along**2 + 0.06**2) ** 0.5
    length = (leaning**2 + across**2) ** 0.5
    cosine, sine = leaning / length, across / length
    # Skin may lose some of its colour, but must not go grey.
    paler = -(cosine * moved_along + sine * moved_across).clip(None, 0)
    lost, turn = _limit(paler, 0.48 * length), cosine * moved_across - sine * moved_along
    restored, turned_back = paler - lost, _limit(turn, leeway * _SKIN_TURN * (length - lost)) - turn
    to_luma, to_along, to_across = like(_FROM_OPPONENTS, styled).T[..., None]
    held: Values = (
        styled
        + to_luma * (hold * (_limit(lift, leeway * _SKIN_LUMA) - lift))
        + to_along * (hold * (cosine * restored - sine * turned_back))
        + to_across * (hold * (sine * restored + cosine * turned_back))
    )
    return held


def toned(styled: Colors, toning: Colors) -> Colors:
    """The lightness of `styled`, with a monochrome style's colour for that lightness."""
    luma, greys = LUMA @ styled, np.linspace(0, 1, len(toning))
    tint = [np.interp(luma, greys, channel) for channel in toning.T] if toning.any() else [[0]] * 3
    return np.asarray(luma + np.array(tint, np.float32), np.float32)


def blend(photo: Colors, styled: Colors, edit: Edit, *, monochrome: bool, soft: bool) -> Colors:
    """The look at the edit's strength, tone and colour. With `soft`, nothing new is clipped."""
    tone, color = edit.strength * edit.tone, edit.strength * edit.color
    own, wanted = LUMA @ photo, LUMA @ styled
    lift = tone * (wanted - own)
    if monochrome:  # More than all of the colour cannot go: it would come back inverted.
        luma = roll_off(own, own + lift) if soft else own + lift
        chroma = max(0.0, 1 - color) * (photo - own) + color * (styled - wanted)
        return np.asarray(luma + chroma, np.float32)
    result: Colors = photo + lift + color * (styled - photo - (wanted - own))
    return roll_off(photo, result) if soft else result


def roll_off(before: Values, after: Values) -> Values:
    """`after`, eased where it would push a channel into white or black."""
    change, above = after - before, 1 - before
    # The last few levels below white get hardly any room, or rounding would clip them.
    above = above * (above**2 / (above**2 + _SHOULDER**2))
    below = before.clip(0, None) + _TOE
    room = _ROOM * (below + (change > 0) * (above - below)).clip(1e-4, None)
    eased: Values = before + _limit(change, room)
    return eased


def _limit(change: Values, most: Values | float) -> Values:
    """Nearly the change itself while it is small, and never as much as `most`."""
    change = change.clip(-100, 100)  # Or its fourth power could overflow.
    limited: Values = change / ((1 + ((change / most) ** 2) ** 2) ** 0.5) ** 0.5
    return limited


def _smoothstep(values: Values) -> Values:
    within = values.clip(0, 1)
    eased: Values = within * within * (3 - 2 * within)
    return eased
