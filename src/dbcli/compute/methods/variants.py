"""A method under the label and seed that a stage runs it with."""

from collections.abc import Callable
from dataclasses import dataclass

from dbcli.compute.engine.protocols import Method
from dbcli.ingest.clips import Frame

#: Gives a user's method for one frame, with a digest of what it will make of that frame.
ForFrame = Callable[[Frame], tuple[Method, str]]


@dataclass(frozen=True)
class Variant:
    label: str
    seed: int | None
    method: Method | ForFrame

    @property
    def settings(self) -> Method | None:
        """The built-in method. None for a user's, whose identity depends on the frame."""
        return self.method if isinstance(self.method, Method) else None

    def keyed(self, frame: Frame) -> Frame:
        """The frame to put in the key of work that reads this output and not the input."""
        return frame.unexposed() if self.label == "sharp" else frame

    def on(self, frame: Frame) -> tuple[Method, str]:
        """The method for this frame, and what it adds to the frame's part of a key."""
        if isinstance(self.method, Method):
            return self.method, "" if self.seed is None else self.keyed(frame).input_name
        return self.method(frame)
