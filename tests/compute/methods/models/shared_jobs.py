"""A stand-in for a measuring network, which the shared process can import."""

import os
import time
from dataclasses import dataclass
from pathlib import Path

from dbcli.compute.engine.calls import TO_DO
from dbcli.compute.methods.models.sharing import Job, Place


@dataclass(frozen=True)
class StandIn:
    def run(self, items):
        """Each item with its batch and the process. Some items are orders."""
        if "crash" in items:
            os._exit(3)
        if "spoil" in items:
            raise RuntimeError("CUDA error: an illegal memory access was encountered")
        if "bad" in items:
            raise ValueError("a bad frame")
        if "huge" in items:
            raise RuntimeError("CUDA out of memory.")
        if isinstance(items[0], Path) and not items[0].exists():
            items[0].touch()
            while TO_DO.qsize() < 4:
                time.sleep(0.01)
        return [(item, list(items), os.getpid()) for item in items]


def ask(secret, item, shape=(2, 2)):
    return Place("cuda", secret).run(Job("The stand-in", StandIn(), "run", 100), [item], shape)[0]
