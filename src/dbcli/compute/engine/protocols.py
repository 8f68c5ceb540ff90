"""What the engine asks of a method and of a measure. Each is a `keyed` class of its settings."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, ClassVar, Protocol

from dbcli.arrays import Image
from dbcli.compute.engine.outcomes import Failure, Result
from dbcli.compute.engine.samples import Sample, Scene


@dataclass(frozen=True)
class Output:
    """An image that a method is about to make.

    Methods whose outputs have one identity, such as two estimators that find the same angle, share
    one restoration and what is measured of it.
    """

    identity: Hashable
    make: Callable[[], Image]
    estimates: dict[str, float | None] = field(default_factory=dict)
    #: Time spent on estimation, to which that of `make` is added. None where it restores nothing.
    spent_ms: float | None = 0.0
    device: str = "cpu"


class Restoration(Protocol):
    """A frame that a user's model must restore, in its own process, before it is scored."""

    @property
    def key(self) -> str: ...

    #: The model's label and the frame's name, for messages.
    @property
    def label(self) -> str: ...

    @property
    def name(self) -> str: ...


class Restorer(Protocol):
    def submit(self, restorations: Sequence[Any]) -> list[Future[dict[str, int] | Failure]]:
        """Begin one model's frames, or the first few of them.

        Each future gives the sizes of the files that were written by then, by their keys.
        """


class Method(ABC):
    #: A rough time for one megapixel, which weights progress and time left.
    cost_ms: ClassVar[float] = 12.0

    @abstractmethod
    def output(self, scene: Scene) -> Output: ...

    def restorations(self) -> Sequence[Restoration]:
        """What `output` will read from `scene.restored`."""
        return ()

    @property
    def from_user(self) -> bool:
        """Whether its failure is always reported, also where a cell goes on with the input."""
        return False


class Measure:
    """A measure of one frame gives `score`. One of several frames gives `add` and `finish`."""

    #: What a frame must have beside its input. See `Frame.has`.
    needs: ClassVar[frozenset[str]] = frozenset({"reference"})
    #: Whether it compares a frame with later ones, which a stage must then offer.
    across_frames: ClassVar[bool] = False
    #: Whether it leaves the input unread where there is a reference. Exposures then share `sharp`.
    ignores_input: ClassVar[bool] = False

    @property
    def cost_ms(self) -> float:
        """A rough time for one megapixel, which weights progress and time left."""
        return 1.0

    @property
    def sees_colour(self) -> bool:
        """Where it does not, it gets grey images in any stage, and shares the grey stages' work."""
        return True

    @property
    def batched(self) -> bool:
        """Whether `add_all` is quicker on several outputs of a frame at once."""
        return False

    @property
    def can_be_rehearsed(self) -> bool:
        """Whether a dry run may time it: it runs no user's code, needs no GPU and no download."""
        return self.device() in (None, "cpu")

    def score(self, sample: Sample) -> Result:
        raise NotImplementedError

    def add(self, kept: Any, sample: Sample) -> Any:
        """What to keep after this frame. `kept` is what the frame before gave, or None at first."""
        return self.score(sample)

    def add_all(self, kept: Sequence[Any], samples: Sequence[Sample]) -> list[Any]:
        return list(map(self.add, kept, samples))

    def finish(self, kept: Any) -> Result:
        return kept

    def can_give(self, key: str) -> bool:
        """A result that is neither stored nor computable here stays out of the plan."""
        return True

    def device(self) -> str | None:
        """Where it runs, if that can be other than where the output was made."""
        return None
