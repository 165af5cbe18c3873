"""How far a correction is from the good photo, judged on a small sample of pixels."""

import torch
from torch import Tensor

from neuralpreset_app.models import filters

# CIELAB's slopes at middle grey, for sRGB in 0..1, with CIEDE2000's weights for neutral colours.
_TO_LAB = torch.tensor([[17.0, 58.0, 6.0], [139.0, -200.0, 61.0], [36.0, 104.0, -140.0]])
# What one unit of error in each slider costs, in units of colour difference.
_SLIDER_COST = torch.tensor([0.5, 1.0, 1.0, 0.6, 0.4, 0.4, 1.0, 0.5])
_UNKNOWN_COST = 0.15
_GAMMA_COST = 1.0
_AFFINE_COST = 1.0


def color_error(corrected: Tensor, good: Tensor, level_cost: float) -> Tensor:
    """(batch,) a cheap stand-in for CIEDE2000, plus the root mean square error that PSNR counts."""
    # Clipped as the export is, but with a faint slope so that burnt colours can still come back.
    difference = torch.lerp(corrected.clamp(0, 1), corrected, 0.05) - good
    to_lab = _TO_LAB.to(good.device)
    chroma = (to_lab[1:] @ good).square().sum(1).sqrt()
    lightness, red_green, yellow_blue = (to_lab @ difference).square().unbind(1)
    distance = torch.sqrt(lightness + (red_green + yellow_blue) / (1 + 0.03 * chroma) ** 2 + 0.01)
    return distance.mean(1) + level_cost * torch.sqrt(difference.square().mean((1, 2)) + 1e-6)


def settings_error(settings: Tensor, truth: Tensor) -> Tensor:
    """(batch,) keeps the sliders true to the known fault, and the remainder small."""
    known = ~truth.isnan()
    miss = (settings[:, : len(filters.SLIDERS)] - truth.nan_to_num()).abs()
    sliders = miss * _SLIDER_COST.to(truth.device) * torch.where(known, 1.0, _UNKNOWN_COST)
    return (
        sliders.sum(1)
        + _GAMMA_COST * settings[:, filters.GAMMA].abs()
        + _AFFINE_COST * settings[:, filters.AFFINE].abs().sum(1)
    )
