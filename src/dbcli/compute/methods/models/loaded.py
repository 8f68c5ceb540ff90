"""A model in the process that runs it: one frame at a time, seeded, timed and checked."""

import json
import os
import sys
import time
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from dbcli.arrays import Array, Image
from dbcli.compute.engine.outcomes import Failure
from dbcli.compute.methods.models import Model, ModelSource, out_of_memory
from dbcli.compute.methods.models.outputs import RestoredFrame
from dbcli.compute.methods.models.seeding import seeded
from dbcli.compute.methods.models.usage import CodeRun, FilesRead
from dbcli.errors import UserError
from dbcli.filedigests import content_digest
from dbcli.ingest.clips import Reader, Source
from dbcli.ingest.images import to_unit_range
from dbcli.vision.scales import output_fault

#: A first call that takes longer may have spent its time on loading, and is timed again.
WARM_UP_MS = 50


class Loaded:
    def __init__(self, source: ModelSource, device: str, live: Model | None = None):
        self._source = source
        self._usage = CodeRun() if live else FilesRead(source.file, source.module)
        self._model = live or self._load(device)
        self._warm = source.kind == "function"  # A function's probe frames come first.

    def details(self) -> dict[str, Any]:
        return self._model.details

    def used(self) -> dict[str, str]:
        """The digest of each file, or piece of code, that its probe frames needed."""
        return self._usage.digests()

    def restore(self, image: Source, name: str, probing: bool = False) -> RestoredFrame | Failure:
        """`name` is the frame's in messages."""
        try:
            return self._restore(Reader()(image), image.digest, name, probing)
        except Exception as error:
            return Failure.of(error)

    def _load(self, device: str) -> Model:
        source = self._source
        if source.kind != "function":
            device = json.loads(source.options).get("device", device)
        files = (source.file, *source.companions)
        if not all(map(Path.is_file, files)) or (
            source.digest and content_digest(files) != source.digest
        ):
            subject = f"{source.path}{' or a file that it uses' if source.companions else ''}"
            raise UserError(
                f"{subject} has changed or gone since {source.label} was registered; "
                "name it again with --method."
            )
        # PyTorch's threads share the cores with the measuring workers, and must not spin on them.
        os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
        loader = import_module(f"dbcli.compute.methods.models.{source.kind}")
        try:
            with self._usage.watching(source.kind == "function"), seeded("loading"):
                return loader.load(source, device)
        except UserError:
            raise
        except (Exception, SystemExit) as error:
            raise UserError(f"Cannot load {source.path}: {Failure.of(error).message}") from None

    def _restore(self, blurred: Image, digest: str, name: str, probing: bool) -> RestoredFrame:
        subject = f"The method {self._source.label}"
        try:
            output, restore_ms = self._timed(blurred, digest, probing)
            if not self._warm and restore_ms > WARM_UP_MS:
                output, restore_ms = self._timed(blurred, digest, probing)
            self._warm = True
        except (Exception, SystemExit) as error:
            reason = Failure.of(error).message
            if out_of_memory(error):
                reason = (
                    "it ran out of memory, and frames are never tiled; choose another --device."
                )
            raise UserError(f"{subject} failed on {name}: {reason}") from None
        if fault := output_fault(output, blurred, self._model.known_scale):
            raise UserError(
                f"{subject} returned {fault} for {name}; it must return a "
                f"{blurred.shape} RGB array, as floats in [0, 1] or as uint8"
                + (_remedy(self._source.label, fault) or ".")
            )
        if output.dtype.kind == "u":
            output = to_unit_range(output)
        overshoot = max(0.0, -float(output.min()), float(output.max()) - 1)
        pixels = np.rint(np.clip(output.astype(np.float32), 0, 1) * 65535).astype(np.uint16)
        return RestoredFrame(pixels, restore_ms, overshoot, self._model.device)

    def _timed(self, blurred: Image, digest: str, probing: bool) -> tuple[Array, float]:
        given = blurred.copy()
        with (
            seeded(digest, opencv=self._source.path is not None),
            self._model.setting(),
            redirect_stdout(sys.stderr),
            self._usage.watching(probing),
        ):
            start = time.perf_counter()
            output = np.asarray(self._model.restore(given))
            return output, (time.perf_counter() - start) * 1000


def _remedy(label: str, fault: str) -> str | None:
    options = {"floats on a 0-255": "output_range=255", "uint16 values no": "bit_depth=8"}
    found = (option for start, option in options.items() if fault.startswith(start))
    return next((f", or be given --method-option {label}.{option}." for option in found), None)
