"""LPIPS-Alex 0.1 (Zhang, Isola, Efros, Shechtman and Wang, CVPR 2018), split in two so that a
reference's features serve every candidate.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch.nn import functional

from dbcli.arrays import Image

#: AlexNet's convolutions: torchvision's index, the weight's shape, the stride, and whether a
#: pooling comes first.
_LAYERS = (
    (0, (64, 3, 11, 11), 4, False),
    (3, (192, 64, 5, 5), 1, True),
    (6, (384, 192, 3, 3), 1, True),
    (8, (256, 384, 3, 3), 1, False),
    (10, (256, 256, 3, 3), 1, False),
)
#: ImageNet's channel statistics, on LPIPS's scale of [-1, 1].
_MEAN, _SPREAD = (-0.030, -0.088, -0.188), (0.458, 0.448, 0.450)

Weights = Mapping[str, torch.Tensor]


def is_trunk(weights: Weights) -> bool:
    """Whether these are AlexNet's convolutions, under torchvision's names."""
    return all(
        getattr(weights.get(f"features.{index}.{part}"), "shape", None) == expected
        for index, shape, _, _ in _LAYERS
        for part, expected in (("weight", shape), ("bias", shape[:1]))
    )


class Network:
    def __init__(self, trunk: Weights, heads: Weights, device: str = "cpu"):
        """`heads` are the linear layers that the `lpips` package ships."""
        self._device = device
        self._convolutions = [
            (
                trunk[f"features.{index}.weight"].to(
                    device, torch.float32, memory_format=torch.channels_last
                ),
                trunk[f"features.{index}.bias"].to(device, torch.float32),
            )
            for index, *_ in _LAYERS
        ]
        self._heads = [
            heads[f"lin{n}.model.1.weight"].flatten().to(device) for n in range(len(_LAYERS))
        ]

    @torch.inference_mode()
    def features(self, *images: Image) -> list[torch.Tensor]:
        """Each layer's unit vectors, as (images, pixels, channels). Grey is repeated as RGB."""
        pixels = torch.from_numpy(np.stack([np.atleast_3d(image) for image in images]))
        mean, spread = torch.tensor([_MEAN, _SPREAD], device=self._device)
        x = ((2 * pixels.to(self._device) - 1 - mean) / spread).permute(0, 3, 1, 2)
        layers = []
        for (_, shape, stride, pooled), weights in zip(_LAYERS, self._convolutions, strict=True):
            x = functional.max_pool2d(x, 3, 2) if pooled else x
            x = functional.conv2d(x, *weights, stride, min(shape[-1] // 2, 2)).relu_()
            vectors = x.permute(0, 2, 3, 1).reshape(len(images), -1, shape[0])
            layers.append(vectors / (vectors.norm(dim=2, keepdim=True) + 1e-10))
        return layers

    @torch.inference_mode()
    def distances(
        self, candidates: Sequence[Image], reference: Sequence[torch.Tensor]
    ) -> list[float]:
        """Each candidate's LPIPS, in one batch. `reference` is the reference's `features`.

        A result's last digits may depend on the size of its batch.
        """
        layers = zip(self.features(*candidates), reference, self._heads, strict=True)
        by_layer = [units.sub_(other).square_().mean(1) @ head for units, other, head in layers]
        return torch.stack(by_layer).cpu().double().sum(0).tolist()
