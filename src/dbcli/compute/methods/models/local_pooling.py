"""NAFNet's test-time local converter, TLC (Chu, Chen, Chen and Lu, ECCV 2022).

The network is trained on crops, so its channel attention has only seen means over so much of an
image. On a whole frame the official test setting takes local means in place of the global one.
"""

import torch
from torch import nn
from torch.nn import functional

#: One and a half times the training crop. It halves with each level of the network.
WINDOW_PX = 384


class LocalMean(nn.Module):
    """The mean over a square window. Near an edge the window stays inside the image."""

    def __init__(self, window: int):
        super().__init__()
        self.window = window

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        height, width = x.shape[-2:]
        if max(height, width) <= self.window:
            return x.mean((-2, -1), keepdim=True)
        means = self._slide(self._slide(x, -1), -2)
        rows, columns = height - means.shape[-2], width - means.shape[-1]
        edges = (columns // 2, columns - columns // 2, rows // 2, rows - rows // 2)
        return functional.pad(means, edges, mode="replicate")

    def _slide(self, x: torch.Tensor, axis: int) -> torch.Tensor:
        window = min(self.window, x.shape[axis])
        sums = x.cumsum(axis).movedim(axis, -1)
        windows = sums[..., window - 1 :] - functional.pad(sums[..., :-window], (1, 0))
        return windows.movedim(-1, axis) / window


def localise(nafnet: nn.Module) -> None:
    for block in list(nafnet.modules()):
        if hasattr(block, "sca"):
            level_scale = block.conv1.in_channels // nafnet.intro.out_channels
            block.sca[0] = LocalMean(max(WINDOW_PX // level_scale, 1))
