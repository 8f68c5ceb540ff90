"""Where PyTorch runs, and with which arithmetic."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from dbcli.errors import UserError


def choose_device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        torch.zeros(1, device=name).cpu()
    except (RuntimeError, AssertionError, ImportError):
        raise UserError(f"PyTorch has no device '{name}' here; set --device to auto.") from None
    return torch.device(name)


@contextmanager
def full_precision() -> Iterator[None]:
    """Without TF32, which recent GPUs use for convolutions and which keeps 10 bits of 23."""
    before = torch.get_float32_matmul_precision()
    torch.set_float32_matmul_precision("highest")
    try:
        with torch.backends.cudnn.flags(enabled=True, deterministic=True, allow_tf32=False):
            yield
    finally:
        torch.set_float32_matmul_precision(before)


@contextmanager
def one_thread() -> Iterator[None]:
    """For the same digits on any number of cores, without slowing a model in this process."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)
