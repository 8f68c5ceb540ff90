"""Where PyTorch runs, and with which arithmetic."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import torch

from dbcli.errors import UserError
from dbcli.manifests.methods import FULL_PRECISION

_AUTOCAST = {"float16": torch.float16, "bfloat16": torch.bfloat16}


def device_name(asked: str) -> str:
    """What `--device` means on this machine. Asking takes none of a GPU's memory."""
    if asked == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    with suppress(RuntimeError):
        device = torch.device(asked)
        if device.type != "cuda" or (device.index or 0) < torch.cuda.device_count():
            return str(device)
    raise UserError(f"PyTorch has no device '{asked}' here; set --device to auto.")


def choose_device(asked: str) -> torch.device:
    """For the process that will hold a network there."""
    name = device_name(asked)
    try:
        torch.zeros(1, device=name).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).strip().partition("\n")[0].removeprefix("CUDA error: ")[:100]
        raise UserError(
            f"PyTorch cannot use the device '{name}' here ({cause}); choose another --device."
        ) from None
    return torch.device(name)


def require_precision(label: str, precision: str, device: torch.device) -> None:
    """PyTorch would go on in float32, and the results would be filed under the wrong precision."""
    if precision == "tf32":
        has_it = device.type == "cuda" and torch.cuda.get_device_capability(device)[0] >= 8
    else:
        has_it = precision == FULL_PRECISION
        with suppress(RuntimeError), arithmetic(precision, device):
            has_it = has_it or torch.is_autocast_enabled(device.type)
    if not has_it:
        raise UserError(
            f"The method {label} cannot run in {precision} on {device}; choose another "
            "precision or device."
        )


@contextmanager
def arithmetic(precision: str, device: torch.device) -> Iterator[None]:
    """A method's precision, whatever the calling program has set for itself."""
    with ExitStack() as stack:
        stack.enter_context(_tf32(allowed=precision == "tf32"))
        if torch.amp.is_autocast_available(device.type):
            dtype = _AUTOCAST.get(precision)
            stack.enter_context(torch.autocast(device.type, dtype, enabled=dtype is not None))
        yield


@contextmanager
def full_precision() -> Iterator[None]:
    """Without TF32, which recent GPUs use for convolutions and which keeps 10 bits of 23."""
    with _tf32(allowed=False):
        yield


@contextmanager
def _tf32(allowed: bool) -> Iterator[None]:
    """PyTorch 2.9 added switches beside the old ones, which cannot be read while they disagree."""
    backends: Any = torch.backends
    cudnn, newer = backends.cudnn, []
    with ExitStack() as stack:
        if hasattr(cudnn, "conv"):
            newer = [cudnn.conv, cudnn.rnn, backends.cuda.matmul]
            newer += [backends.mkldnn.conv, backends.mkldnn.rnn, backends.mkldnn.matmul]
            # A switch that is unset reads as the global one, and must be put back as unset.
            stack.enter_context(backends.flags(fp32_precision="none"))
        for switch in newer:
            stack.callback(setattr, switch, "fp32_precision", switch.fp32_precision)
        with suppress(RuntimeError):
            stack.callback(torch.set_float32_matmul_precision, torch.get_float32_matmul_precision())
        for name, value in {
            "allow_tf32": allowed,
            "deterministic": True,
            "benchmark": False,
        }.items():
            with suppress(RuntimeError):
                stack.callback(setattr, cudnn, name, getattr(cudnn, name))
            setattr(cudnn, name, value)
        torch.set_float32_matmul_precision("high" if allowed else "highest")
        for switch in newer:
            switch.fp32_precision = "tf32" if allowed else "ieee"
        yield


@contextmanager
def one_thread() -> Iterator[None]:
    """For the same digits on any number of cores, without slowing a model in this process."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)
