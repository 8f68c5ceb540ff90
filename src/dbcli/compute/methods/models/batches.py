"""Runs a network on batches of images, and falls back to smaller batches after an error."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import TypeVar

from dbcli.compute.engine.outcomes import Failure
from dbcli.compute.methods.models import out_of_memory

Item = TypeVar("Item")
Produced = TypeVar("Produced")

MOST_IN_A_BATCH = 8


class Batches:
    """The batches of one network. With a limit of 0 pixels, every image goes alone."""

    def __init__(self, most_pixels: int):
        self.most_pixels = most_pixels
        self._holds_memory = False

    def size(self, pixels: int) -> int:
        """Returns how many images of this size fit in one batch."""
        return max(1, min(MOST_IN_A_BATCH, self.most_pixels // max(pixels, 1)))

    def run(
        self,
        work: Callable[[Sequence[Item]], Sequence[Produced]],
        items: Sequence[Item],
        pixels: int,
        explain: Callable[[Item, BaseException], Failure],
    ) -> Iterator[Produced | Failure]:
        """A result for each item. Only an item that fails when it is alone gets a failure."""
        start = alone_until = 0
        while batch := items[start : start + (1 if start < alone_until else self.size(pixels))]:
            self._holds_memory |= len(batch) > 1
            results: Sequence[Produced | Failure]
            try:
                results = work(batch)
            except (Exception, SystemExit) as error:
                # The next try is outside this block, since the traceback holds on to the tensors.
                if len(batch) == 1:
                    results = [explain(batch[0], error)]
                elif out_of_memory(error):
                    self.most_pixels, results = len(batch) // 2 * pixels, []
                else:
                    alone_until, results = start + len(batch), []
            if not results:
                self.rest()
            start += len(results)
            yield from results

    def rest(self) -> None:
        """Frees the GPU memory of batches. Single frames keep theirs, or timings would grow."""
        if self._holds_memory:
            release_gpu_memory()
        self._holds_memory = False


def release_gpu_memory() -> None:
    """PyTorch keeps the memory that a network's work took, which other processes may now need."""
    if torch := sys.modules.get("torch"):
        with suppress(RuntimeError):  # After a kernel's error, which the next frame reports.
            torch.cuda.empty_cache()
