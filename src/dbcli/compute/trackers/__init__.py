"""What follows the camera through a clip. Each is a module here, named in `odometry.trackers`.

A module gives `labels()`, the report's name for each of its trackers, and `trackers(context)`.
"""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from dbcli.compute.engine.context import Context
from dbcli.compute.engine.samples import Sample
from dbcli.discovery import modules
from dbcli.vision.pnp import Motion


class Tracker(ABC):
    """A `keyed` class of its settings. It is given a method's output of each frame in turn."""

    #: Whether a step depends on its two frames alone. A clip is then shared out among workers.
    stepwise: ClassVar[bool] = False

    @property
    @abstractmethod
    def name(self) -> str:
        """What its metrics' names start with."""

    @property
    def cost_ms(self) -> float:
        """A rough time for one megapixel, which weights progress and time left."""
        return 100.0

    @abstractmethod
    def add(self, kept: Any, sample: Sample) -> Any:
        """What to keep after this frame. `kept` is what the frame before gave, or None at first."""

    @abstractmethod
    def steps(self, kept: Any) -> list[Motion]:
        """The camera's move to each frame but the first. One that is not `ok` is a gap."""


def tracker_kinds() -> list[str]:
    return list(modules(__name__, "trackers"))


def tracker_labels() -> dict[str, str]:
    sources = modules(__name__, "trackers").values()
    return {name: label for module in sources for name, label in module.labels().items()}


def study_trackers(context: Context) -> list[Tracker]:
    by_kind = modules(__name__, "trackers")
    return [
        tracker
        for kind in context.study.odometry.trackers
        for tracker in by_kind[kind].trackers(context)
    ]
