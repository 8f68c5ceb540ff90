"""The step from format 2 to 3: notes which methods were scored on a sample of the frames."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from dbcli.warehouse.catalog import table_query
from dbcli.warehouse.store import Store


def note_sampled_methods(store: Store, parts: Mapping[str, Sequence[Path]]) -> None:
    """`parts` are a state of the warehouse. With a plan and no stretches, its format is older."""
    if parts.get("plan") and not parts.get("stretches"):
        store.insert(
            "sampled_methods",
            f"select study, stage, dataset, method from ({table_query('plan', parts['plan'])}) "
            "semi join results using (key) where is_question_stage(stage) "
            "except select * from sampled_methods",
        )
