"""Images to a PyTorch device and back. Axes are reordered on the device, where that is quick."""

from collections.abc import Sequence

import torch

from dbcli.arrays import Array, Image


def as_batch(images: Sequence[Image], device: torch.device | str) -> torch.Tensor:
    """Images of one shape (height, width, channels), as a new tensor with the channels first."""
    planes = [torch.from_numpy(image).to(device).permute(2, 0, 1) for image in images]
    return torch.stack(planes).contiguous()


def as_images(batch: torch.Tensor) -> list[Array]:
    images = batch.permute(0, 2, 3, 1).contiguous()
    return list((images.float() if images.is_floating_point() else images).numpy(force=True))
