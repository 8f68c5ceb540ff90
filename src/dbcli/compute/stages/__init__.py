"""What is measured on what. A stage that is more than methods by measures on each pair has a
module of its name here, which gives its `PLANNER`.
"""

from functools import cache

from dbcli.compute.engine.plan import Planner
from dbcli.compute.stages.pairs import PairStage
from dbcli.discovery import modules
from dbcli.manifests.study import STAGES


@cache
def planners() -> dict[str, Planner]:
    special = {name: module.PLANNER for name, module in modules(__name__, "PLANNER").items()}
    return dict.fromkeys(STAGES, PairStage()) | special
