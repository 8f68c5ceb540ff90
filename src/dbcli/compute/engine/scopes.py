"""Scopes, and how far each has come. The table `enrolments` keeps that between runs."""

from dataclasses import asdict, dataclass, field
from typing import NamedTuple

import cv2

from dbcli.warehouse.store import Store

#: Raise this when a change to our code changes results. Stored results are then computed again.
ALGORITHM_VERSION = 1

#: The name that a stage's results are filed under when it runs on no data set.
CALIBRATION = "calibration"


class Scope(NamedTuple):
    study: str
    stage: str
    dataset: str


class Versions(NamedTuple):
    """The software that a result depends on. It is part of every key."""

    algorithms: int
    opencv: str

    @classmethod
    def installed(cls) -> "Versions":
        return cls(ALGORITHM_VERSION, cv2.__version__)


@dataclass
class ScopeState:
    #: A scope keeps its versions, and so its keys, until a run can compute all of it again.
    versions: Versions = field(default_factory=Versions.installed)
    plan_digest: str | None = None
    follow_up_digest: str | None = None
    analysed_digest: str | None = None
    finished: bool = False


States = dict[Scope, ScopeState]


def read_states(store: Store) -> States:
    return {
        Scope(*map(row.pop, Scope._fields)): ScopeState(
            Versions(row.pop("algorithm_version"), row.pop("opencv_version")), **row
        )
        for row in store.rows("from enrolments")
    }


def write_states(store: Store, states: States) -> None:
    rows = [scope._asdict() | asdict(state) for scope, state in states.items()]
    for row in rows:
        row["algorithm_version"], row["opencv_version"] = row.pop("versions")
    store.replace("enrolments", rows)
