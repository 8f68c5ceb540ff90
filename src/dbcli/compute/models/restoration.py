"""One frame through one model, checked and packed for the workers that measure it."""

import io
import sys
import time
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any, Protocol

import numpy as np

from dbcli.arrays import Array, Image
from dbcli.compute.models import Model, ModelSource
from dbcli.compute.running.tasks import Failure
from dbcli.errors import UserError
from dbcli.ingest.files import file_digest
from dbcli.ingest.images import to_unit_range


class BlurredFrame(Protocol):
    @property
    def digest(self) -> str: ...

    def read_rgb(self) -> Image: ...


@dataclass(frozen=True)
class Restoration:
    key: str
    source: ModelSource
    device: str
    frame: BlurredFrame
    #: The frame's name in messages.
    name: str
    #: Whether other tasks or later rounds may want the output, so that it is worth a file.
    keep: bool = True


@dataclass(frozen=True)
class Output:
    #: uint16 RGB. 8-bit levels survive exactly, so an identity method changes nothing.
    pixels: Array
    restore_ms: float
    overshoot: float
    device: str


def describe(source: ModelSource, device: str) -> dict[str, Any]:
    """Load a model, to refuse a bad one before any work starts, and say what it is."""
    return _load(source, device).details


def restore_frame(restoration: Restoration) -> bytes | Failure:
    """What the models' process calls."""
    try:
        model = _load(restoration.source, restoration.device)
        output = _restore(model, restoration)
    except Exception as error:
        return Failure.of(error)
    packed = io.BytesIO()
    np.savez(packed, **vars(output))
    return packed.getvalue()


def unpack(packed: bytes) -> Output:
    with np.load(io.BytesIO(packed)) as stored:
        numbers = float(stored["restore_ms"]), float(stored["overshoot"])
        return Output(stored["pixels"], *numbers, str(stored["device"]))


@cache
def _load(source: ModelSource, device: str) -> Model:
    if not source.path.is_file() or file_digest(source.path) != source.digest:
        raise UserError(
            f"{source.path} has changed or gone since {source.label} was registered; "
            "name it again with --method."
        )
    loader = import_module(f"dbcli.compute.models.{source.kind}")
    try:
        with redirect_stdout(sys.stderr):
            return loader.load(source, device)
    except UserError:
        raise
    except (Exception, SystemExit) as error:
        raise UserError(f"Cannot load {source.path}: {Failure.of(error).message}") from None


def _restore(model: Model, restoration: Restoration) -> Output:
    blurred = restoration.frame.read_rgb()
    subject = f"The method {restoration.source.label}"
    given = blurred.copy()
    try:
        with redirect_stdout(sys.stderr):
            start = time.perf_counter()
            output = np.asarray(model.restore(given))
            restore_ms = (time.perf_counter() - start) * 1000
    except (Exception, SystemExit) as error:
        reason = Failure.of(error).message
        if isinstance(error, MemoryError) or "out of memory" in reason.lower():
            reason = "it ran out of memory, and frames are never tiled; choose another --device."
        raise UserError(f"{subject} failed on {restoration.name}: {reason}") from None
    if output.dtype in (np.uint8, np.uint16):
        output = to_unit_range(output)
    if fault := _fault(output, blurred, model.known_scale):
        raise UserError(
            f"{subject} returned {fault} for {restoration.name}; it must return a "
            f"{blurred.shape} RGB array, as floats in [0, 1] or as uint8."
        )
    overshoot = max(0.0, -float(output.min()), float(output.max()) - 1)
    pixels = np.rint(np.clip(output.astype(np.float32), 0, 1) * 65535).astype(np.uint16)
    return Output(pixels, restore_ms, overshoot, model.device)


def _fault(output: Array, blurred: Image, known_scale: bool) -> str | None:
    if output.shape != blurred.shape:
        return f"the shape {output.shape}"
    if output.dtype.kind != "f":
        return f"{output.dtype} values"
    if not np.isfinite(output).all():
        return "NaN or infinite values"
    # Ringing may overshoot at edges, but only a wrong scale makes the whole frame far brighter.
    brighter = output.mean(dtype=np.float64) > 16 * blurred.mean()
    if not known_scale and brighter and output.max() > 1.5:
        return f"floats on a 0-255 scale (up to {output.max():.0f})"
    return None
