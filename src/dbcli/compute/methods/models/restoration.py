"""One frame through one model, checked and packed for the workers that measure it."""

import io
import os
import sys
import threading
import time
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from dbcli.arrays import Array, Image
from dbcli.compute.engine.outcomes import Failure
from dbcli.compute.methods.models import Model, ModelSource, out_of_memory
from dbcli.compute.methods.models.companions import content_digest
from dbcli.errors import UserError
from dbcli.ingest.clips import Reader, Source
from dbcli.ingest.images import to_unit_range

#: A first call that takes longer may have spent its time on loading, and is timed again.
WARM_UP_MS = 50

#: A cluster's worker may have several threads, but models share its GPU and its imports.
_ONE_AT_A_TIME = threading.Lock()
_WARM: set[tuple[ModelSource, str]] = set()


@dataclass(frozen=True)
class Restoration:
    key: str
    source: ModelSource
    device: str
    input: Source
    #: The frame's name in messages.
    name: str

    def run(self) -> bytes | Failure:
        """What the models' process calls."""
        try:
            with _ONE_AT_A_TIME:
                output = _restore(_load(self.source, self.device), self)
        except Exception as error:
            return Failure.of(error)
        packed = io.BytesIO()
        np.savez(packed, **vars(output))
        return packed.getvalue()


@dataclass(frozen=True)
class RestoredFrame:
    #: uint16 RGB. 8-bit levels survive exactly, so an identity method changes nothing.
    pixels: Array
    restore_ms: float
    overshoot: float
    device: str


def describe(source: ModelSource, device: str) -> dict[str, Any]:
    """Load a model, to refuse a bad one before any work starts, and say what it is."""
    with _ONE_AT_A_TIME:
        return _load(source, device).details


def release_models() -> None:
    """After a run in the caller's own process, which may need its GPU back."""
    _load.cache_clear()
    _WARM.clear()


def unpack(packed: bytes) -> RestoredFrame:
    with np.load(io.BytesIO(packed)) as stored:
        numbers = float(stored["restore_ms"]), float(stored["overshoot"])
        return RestoredFrame(stored["pixels"], *numbers, str(stored["device"]))


@cache
def _load(source: ModelSource, device: str) -> Model:
    files = (source.path, *source.companions)
    if not all(map(Path.is_file, files)) or content_digest(files[0], files[1:]) != source.digest:
        subject = f"{source.path}{' or a file that it uses' if source.companions else ''}"
        raise UserError(
            f"{subject} has changed or gone since {source.label} was registered; "
            "name it again with --method."
        )
    # PyTorch's threads share the cores with the measuring workers, and must not spin on them.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    loader = import_module(f"dbcli.compute.methods.models.{source.kind}")
    try:
        with redirect_stdout(sys.stderr):
            return loader.load(source, device)
    except UserError:
        raise
    except (Exception, SystemExit) as error:
        raise UserError(f"Cannot load {source.path}: {Failure.of(error).message}") from None


def _restore(model: Model, restoration: Restoration) -> RestoredFrame:
    blurred = Reader()(restoration.input)
    subject = f"The method {restoration.source.label}"
    try:
        output, restore_ms = _timed(model, blurred)
        if (loaded := (restoration.source, restoration.device)) not in _WARM:
            _WARM.add(loaded)
            if restore_ms > WARM_UP_MS:
                output, restore_ms = _timed(model, blurred)
    except (Exception, SystemExit) as error:
        reason = Failure.of(error).message
        if out_of_memory(error):
            reason = "it ran out of memory, and frames are never tiled; choose another --device."
        raise UserError(f"{subject} failed on {restoration.name}: {reason}") from None
    if fault := _fault(output, blurred, model.known_scale):
        raise UserError(
            f"{subject} returned {fault} for {restoration.name}; it must return a "
            f"{blurred.shape} RGB array, as floats in [0, 1] or as uint8."
        )
    if output.dtype.kind == "u":
        output = to_unit_range(output)
    overshoot = max(0.0, -float(output.min()), float(output.max()) - 1)
    pixels = np.rint(np.clip(output.astype(np.float32), 0, 1) * 65535).astype(np.uint16)
    return RestoredFrame(pixels, restore_ms, overshoot, model.device)


def _timed(model: Model, blurred: Image) -> tuple[Array, float]:
    given = blurred.copy()
    with model.setting(), redirect_stdout(sys.stderr):
        start = time.perf_counter()
        output = np.asarray(model.restore(given))
        return output, (time.perf_counter() - start) * 1000


def _fault(output: Array, blurred: Image, known_scale: bool) -> str | None:
    if output.shape != blurred.shape:
        return f"the shape {output.shape}"
    if output.dtype in (np.uint8, np.uint16):
        # Black is a poor result but a result. Levels far too low are floats that were not scaled.
        top, scale = int(output.max()), np.iinfo(output.dtype).max
        unscaled = 0 < top <= scale // 255 and blurred.max() > 0.25
        return f"{output.dtype} values no larger than {top}" if unscaled else None
    if output.dtype.kind != "f":
        return f"{output.dtype} values"
    if not np.isfinite(output).all():
        return "NaN or infinite values"
    return None if known_scale else _wrong_scale(output.astype(np.float32), blurred)


def _wrong_scale(output: Array, blurred: Image) -> str | None:
    # Ringing may overshoot at edges, but only a wrong scale makes the whole frame far brighter.
    brighter = output.mean(dtype=np.float64) > 16 * blurred.mean()
    if brighter and output.max() > 1.5:
        return f"floats on a 0-255 scale (up to {output.max():.0f})"
    if output.min() < -0.1:
        errors = [np.abs(each - blurred).mean() for each in (output, (output + 1) / 2)]
        if errors[1] < errors[0] / 4:
            return "floats on a scale of -1 to 1"
    return None
