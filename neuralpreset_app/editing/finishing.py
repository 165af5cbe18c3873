"""What comes after sDNCM: skin, monochrome, the amounts, and soft ends.

Colours here are planes, (3, n) extended sRGB, on which NumPy is several times as fast. Each step
is smooth, so that a table can follow it, and leaves alone a colour that the look has not moved.
"""

import numpy as np

from neuralpreset_app.color.picture import Colors
from neuralpreset_app.color.srgb import LUMA
from neuralpreset_app.editing.edit import DEFAULT_PALETTE, Edit

_SKIN = np.array([0.78, 0.59, 0.47], np.float32)
_SKIN_LUMA = 0.045
"""How much lighter or darker than in the neutral photo skin may become; under 5 L*."""
_SKIN_TURN = 0.085
"""And how far its hue may turn, in radians."""
_ROOM = 0.8
"""The share of its distance from white, or from black, that a look may take from a channel."""
_SHOULDER = 0.075


def _opponent_axes() -> Colors:
    """Rows for luma, for chroma towards the hue of skin, and for chroma across it."""
    along = (_SKIN - _SKIN.mean()) / np.linalg.norm(_SKIN - _SKIN.mean())
    return np.array([LUMA, along, np.cross(np.ones(3) / 3**0.5, along)], np.float32)


_TO_OPPONENTS = _opponent_axes()
_FROM_OPPONENTS = np.linalg.inv(_TO_OPPONENTS)


def skin_likeness(neutral: Colors) -> Colors:
    """(n,) from 0 to 1, for every complexion. Its flanks are wide, or faces would turn blotchy."""
    luma, along, across = _TO_OPPONENTS @ neutral
    # Very dark and very pale skin is nearly grey.
    usual = 0.03 + 0.27 * (luma * (1 - luma)).clip(0, None)
    warm = _smoothstep(along / usual)
    aside = np.square(across / (0.6 * along.clip(0, None) + 0.03))
    vivid = _smoothstep((along - 0.25 - 0.1 * luma) / 0.3)
    likeness: Colors = warm * (1 - vivid) / (1 + aside * aside * aside)
    return likeness


def hold_skin(styled: Colors, neutral: Colors, likeness: Colors, palette: float) -> Colors:
    """Keep skin near its lightness and hue in the neutral photo; less so as palette nears 1."""
    hold = likeness * np.float32(1 - _smoothstep(np.array((palette - DEFAULT_PALETTE) / 0.7)))
    wanted, kept = _TO_OPPONENTS @ styled, _TO_OPPONENTS @ neutral
    lift = wanted[0] - kept[0]
    length = np.sqrt(np.square(kept[1]) + np.square(kept[2]) + 0.015**2)
    cosine, sine = kept[1] / length, kept[2] / length
    chroma, turn = cosine * wanted[1] + sine * wanted[2], cosine * wanted[2] - sine * wanted[1]
    # Skin may lose some of its colour, but must not go grey.
    paler = (length - chroma - 0.015).clip(0, None)
    restored = paler - _limit(paler, 0.45 * length)
    turned_back = (
        _limit(turn, _SKIN_TURN * np.minimum(chroma + restored, length).clip(0.01, None)) - turn
    )
    excess = [
        _limit(lift, _SKIN_LUMA) - lift,
        cosine * restored - sine * turned_back,
        sine * restored + cosine * turned_back,
    ]
    held: Colors = styled + _FROM_OPPONENTS @ (np.array(excess, np.float32) * hold)
    return held


def toned(styled: Colors, toning: Colors) -> Colors:
    """The lightness of `styled`, with a monochrome style's colour for that lightness."""
    luma, greys = LUMA @ styled, np.linspace(0, 1, len(toning))
    tint = [np.interp(luma, greys, channel) for channel in toning.T] if toning.any() else [[0]] * 3
    monochrome: Colors = luma + np.array(tint, np.float32)
    return monochrome


def blend(photo: Colors, styled: Colors, edit: Edit, *, monochrome: bool, soft: bool) -> Colors:
    """The look at the edit's strength, tone and colour. With `soft`, nothing new is clipped."""
    tone, color = edit.strength * edit.tone, edit.strength * edit.color
    own, wanted = LUMA @ photo, LUMA @ styled
    lift = tone * (wanted - own)
    if monochrome:  # More than all of the colour cannot go: it would come back inverted.
        luma = roll_off(own, own + lift) if soft else own + lift
        result: Colors = luma + max(0, 1 - color) * (photo - own) + color * (styled - wanted)
        return result
    result = photo + lift + color * (styled - photo - (wanted - own))
    return roll_off(photo, result) if soft else result


def roll_off(before: Colors, after: Colors) -> Colors:
    """`after`, eased where it would push a channel into white or black."""
    change = after - before
    above = 1 - before
    # The last few levels below white get hardly any room, or rounding would clip them.
    above *= above * above / (above * above + _SHOULDER**2)
    room = _ROOM * np.where(change > 0, above, before).clip(1e-4, None)
    eased: Colors = before + _limit(change, room)
    return eased


def _limit(change: Colors, most: Colors | float) -> Colors:
    """Nearly the change itself while it is small, and never as much as `most`."""
    limited: Colors = change / np.sqrt(np.sqrt(1 + np.square(np.square(change / most))))
    return limited


def _smoothstep(values: Colors) -> Colors:
    within = values.clip(0, 1)
    eased: Colors = within * within * (3 - 2 * within)
    return eased
