"""A method under the label and seed that a stage runs it with."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from dbcli.compute.engine.protocols import Method
from dbcli.compute.methods.controls import Noisy, Placebo, Unchanged
from dbcli.ingest.clips import Frame

#: Gives a user's method for one frame, with a digest of what it will make of that frame.
ForFrame = Callable[[Frame], tuple[Method, str]]


@dataclass(frozen=True)
class Variant:
    label: str
    seed: int | None
    method: Method | ForFrame
    #: For a repeated run, the seed of the noise that is added to the output.
    noise_seed: int | None = None

    @cached_property
    def settings(self) -> Method | None:
        """What identifies it on every frame. A user's method is identified frame by frame."""
        return self._run(self.method) if isinstance(self.method, Method) else None

    def keyed(self, frame: Frame) -> Frame:
        """The frame as keys know it, for work that reads this output and not the input."""
        return frame.unexposed() if self.label == "sharp" else frame

    def on(self, frame: Frame) -> tuple[Method, str]:
        """The method for this frame, and what it adds to the frame's part of a key."""
        if isinstance(self.method, Method):
            seeded = self.seed is not None or self.noise_seed is not None
            return self.settings or self.method, self.keyed(frame).input_name if seeded else ""
        method, digest = self.method(frame)
        noise = "" if self.noise_seed is None else f":{self.noise_seed}:{frame.input_name}"
        return self._run(method), digest + noise

    def _run(self, method: Method) -> Method:
        if self.noise_seed is None:
            return method
        # The input's runs are the placebo, and share its results.
        return Placebo(self.noise_seed) if method == Unchanged() else Noisy(method, self.noise_seed)
