"""EfficientNet-B0 (Tan and Le, 2019), the paper's encoder, with its parts named as in timm."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import silu

from neuralpreset_app.errors import UserError
from neuralpreset_app.models.weights import read_weights

FEATURES = 1280
_PRETRAINED = "timm/efficientnet_b0.ra_in1k"
_IMAGENET = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_STAGES = (
    (24, 3, 2, 2),
    (40, 5, 2, 2),
    (80, 3, 2, 3),
    (112, 5, 1, 3),
    (192, 5, 2, 4),
    (320, 3, 1, 1),
)
"""After the first: channels, kernel, stride and number of blocks."""


def _convolution(
    before: int, after: int, kernel: int = 1, stride: int = 1, groups: int = 1
) -> nn.Conv2d:
    return nn.Conv2d(before, after, kernel, stride, kernel // 2, groups=groups, bias=False)


class _Excitation(nn.Module):
    def __init__(self, channels: int, squeezed: int) -> None:
        super().__init__()
        self.conv_reduce = nn.Conv2d(channels, squeezed, 1)
        self.conv_expand = nn.Conv2d(squeezed, channels, 1)

    def forward(self, x: Tensor) -> Tensor:
        return x * torch.sigmoid(self.conv_expand(silu(self.conv_reduce(x.mean((2, 3), True)))))


class _Separable(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv_dw, self.bn1 = _convolution(32, 32, 3, groups=32), nn.BatchNorm2d(32)
        self.se = _Excitation(32, 8)
        self.conv_pw, self.bn2 = _convolution(32, 16), nn.BatchNorm2d(16)

    def forward(self, x: Tensor) -> Tensor:
        y: Tensor = self.bn2(self.conv_pw(self.se(silu(self.bn1(self.conv_dw(x))))))
        return y


class _Inverted(nn.Module):
    def __init__(self, before: int, after: int, kernel: int, stride: int) -> None:
        super().__init__()
        wide = 6 * before
        self.conv_pw, self.bn1 = _convolution(before, wide), nn.BatchNorm2d(wide)
        self.conv_dw, self.bn2 = (
            _convolution(wide, wide, kernel, stride, wide),
            nn.BatchNorm2d(wide),
        )
        self.se = _Excitation(wide, before // 4)
        self.conv_pwl, self.bn3 = _convolution(wide, after), nn.BatchNorm2d(after)

    def forward(self, x: Tensor) -> Tensor:
        wide = silu(self.bn2(self.conv_dw(silu(self.bn1(self.conv_pw(x))))))
        y: Tensor = self.bn3(self.conv_pwl(self.se(wide)))
        return y + x if y.shape == x.shape else y


class EfficientNet(nn.Module):
    """(batch, height, width, 3) sRGB to (batch, FEATURES)."""

    def __init__(self) -> None:
        super().__init__()
        self.conv_stem, self.bn1 = _convolution(3, 32, 3, 2), nn.BatchNorm2d(32)
        self.blocks, before = nn.Sequential(nn.Sequential(_Separable())), 16
        for after, kernel, stride, count in _STAGES:
            rest = (_Inverted(after, after, kernel, 1) for _ in range(count - 1))
            self.blocks.append(nn.Sequential(_Inverted(before, after, kernel, stride), *rest))
            before = after
        self.conv_head, self.bn2 = _convolution(before, FEATURES), nn.BatchNorm2d(FEATURES)

    def forward(self, photos: Tensor) -> Tensor:
        mean, deviation = photos.new_tensor(_IMAGENET)
        x = silu(self.bn1(self.conv_stem(((photos - mean) / deviation).permute(0, 3, 1, 2))))
        return silu(self.bn2(self.conv_head(self.blocks(x)))).mean((2, 3))


def pretrained_weights() -> dict[str, Tensor]:
    """ImageNet's, without the classifier. They are downloaded from Hugging Face once."""
    try:
        from huggingface_hub import hf_hub_download

        path = Path(hf_hub_download(_PRETRAINED, "model.safetensors"))
    except ImportError as error:
        raise UserError('this encoder needs the train extra: pip install ".[train]"') from error
    except OSError as error:
        raise UserError(f"could not download {_PRETRAINED} ({error})") from error
    weights, _ = read_weights(path)
    return {name: torch.tensor(w) for name, w in weights.items() if "classifier" not in name}
