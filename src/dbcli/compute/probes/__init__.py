"""The measures that a stage can name. Each is a module here, named as the study names it.

A module gives `probes(context)`, which yields a setting and a probe for each result that it wants
of a candidate. To add a metric, add such a module and list it in a stage's `measures`.
"""

import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from dbcli.compute.running.tasks import Result
from dbcli.compute.scene import Candidate, Scene

if TYPE_CHECKING:
    from dbcli.compute.planning.context import Context

PRIMARY = "primary"


class Probe(ABC):
    """A frozen dataclass of the settings that its result depends on."""

    @property
    def batched(self) -> bool:
        """Whether it is quicker on several candidates at once."""
        return False

    @property
    def cost_ms(self) -> float:
        """A rough time for one megapixel, which weights progress and time left."""
        return 1.0

    @abstractmethod
    def score(self, scene: Scene, candidate: Candidate) -> Result: ...

    def score_all(self, scene: Scene, candidates: Sequence[Candidate]) -> list[Result]:
        return [self.score(scene, candidate) for candidate in candidates]

    def can_give(self, key: str) -> bool:
        """A result that is neither stored nor computable here stays out of the plan."""
        return True

    def device(self) -> str | None:
        """Where it runs, if that can be other than where the candidate was made."""
        return None


Probes = Iterable[tuple[str, Probe]]


def measure_names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(__path__)]


def probes_of(measure: str, context: "Context") -> list[tuple[str, Probe]]:
    return list(import_module(f"{__name__}.{measure}").probes(context))


def setting(**parameters: float | str) -> str:
    """A setting's name, which the SQL macro `setting_value` reads back."""
    spelt = (f"{k}={v if isinstance(v, str) else format(v, '.15g')}" for k, v in parameters.items())
    return ",".join(spelt)
