"""A recording is stored once for each exposure and rendering that a study wants of it.

One form has the user's name, such as `tum`. The others are data sets that are derived from it, such
as `tum_40ms`. So every stage, test and table keeps them apart without knowing of exposures.
"""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from dbcli.compute.registry.removal import drop_rows
from dbcli.compute.registry.state import Registry
from dbcli.errors import UserError
from dbcli.manifests.study import DENSE, PAPER
from dbcli.messages import say
from dbcli.warehouse.reader import Row
from dbcli.warehouse.relations import table_columns

#: Where a list has it, this exposure gets the user's name, so that it meets the published figures.
_PAPERS_MS = 20.0


class Form(NamedTuple):
    exposure_ms: float
    #: None for frames as they were recorded.
    rendering: str | None

    @classmethod
    def of(cls, row: Row) -> "Form":
        """`row` is of the table `datasets`."""
        details = json.loads(row["details"])
        return cls.at(details.get("exposure_ms") or 0.0, details.get("rendering", PAPER))

    @classmethod
    def at(cls, exposure_ms: float, rendering: str) -> "Form":
        return cls(exposure_ms, rendering if exposure_ms else None)

    def __str__(self) -> str:
        return f"{self.exposure_ms:g} ms, {self.rendering}" if self.rendering else "as recorded"


class Family:
    """The stored forms of the data set that the user calls `name`, as they are now."""

    def __init__(self, registry: Registry, name: str):
        self._registry, self.name = registry, name
        self._all = registry.datasets()
        rows = {n: row for n, row in self._all.items() if name in (n, row["derived_from"])}
        self.forms = {stored: Form.of(row) for stored, row in rows.items()}
        #: The rendering that the user has asked for, if any.
        self._stated = json.loads(rows[name]["options"]).get("rendering") if name in rows else None

    @property
    def rendering(self) -> str | None:
        """Dense if any form is. Forms in the paper's rendering are then for the paper's study."""
        present = {form.rendering for form in self.forms.values()}
        return next((name for name in (DENSE, PAPER) if name in present), None)

    @property
    def exposures(self) -> list[float]:
        return sorted(form.exposure_ms for form in self._in(self.rendering).values())

    @property
    def studies(self) -> set[str]:
        rows = self._registry.store.rows("from study_datasets")
        return {row["study"] for row in rows if row["dataset"] in self.forms}

    def members(self, study: str) -> list[str]:
        """The forms that this study is computed on."""
        return sorted(self._in(PAPER if self.needs_the_papers([study]) else self.rendering))

    def needs_the_papers(self, studies: Collection[str]) -> bool:
        """Whether one of the studies needs the paper's rendering beside a default dense one."""
        by_default = self.rendering == DENSE and not self._stated
        return by_default and _any_is_the_papers(self._registry, studies)

    def lacks_forms_for(self, study: str) -> bool:
        return len(self.members(study)) < len(self.exposures)

    def named_exposure(self, wanted: Sequence[float]) -> float:
        """Which of these gets the user's name. Existing exposures keep their stored names."""
        if self.name in self.forms and self.forms[self.name].exposure_ms in wanted:
            return self.forms[self.name].exposure_ms
        new = [ms for ms in wanted if ms not in self.exposures] or wanted
        return _PAPERS_MS if _PAPERS_MS in new else new[0]

    def derived(self, wanted: Sequence[float], rendering: str, twins: bool) -> dict[str, Form]:
        """The forms beside the one with the user's name. `twins` adds the paper's of each."""
        named_ms = self.forms[self.name].exposure_ms
        forms = {
            f"{self.name}_{ms:.15g}ms": Form.at(ms, rendering) for ms in wanted if ms != named_ms
        }
        if twins:
            forms |= {f"{self.name}_paper_{ms:.15g}ms": Form(ms, PAPER) for ms in wanted if ms}
        for name in (forms.keys() & self._all.keys()) - self.forms.keys():
            raise UserError(
                f"An exposure of {self.name} would be stored as {name}, which is another data "
                "set's name; register one of the two under another name."
            )
        return forms

    def _in(self, rendering: str | None) -> dict[str, Form]:
        return {
            name: form for name, form in self.forms.items() if form.rendering in (rendering, None)
        }


def default_rendering(registry: Registry, study: str) -> str:
    known = study in registry.store.column("select study from studies")
    return registry.study(study).rendering if known else PAPER


def _any_is_the_papers(registry: Registry, studies: Collection[str]) -> bool:
    """Whether any of these studies is registered with the paper's rendering."""
    known = registry.store.column("select study from studies")
    return any(registry.study(study).rendering == PAPER for study in studies if study in known)


def user_names(registry: Registry, datasets: Collection[str]) -> list[str]:
    """What the user calls these stored data sets."""
    rows = registry.datasets()
    return sorted({rows[name]["derived_from"] or name for name in datasets})


def forms_named(registry: Registry, study: str, dataset: str | None) -> list[str]:
    """What `LABEL@DATASET` is for: the one form of that name, or all of a user's data set."""
    if dataset is None:
        return []
    derived = registry.datasets()[dataset]["derived_from"]
    return [dataset] if derived else Family(registry, dataset).members(study)


def register_forms(
    registry: Registry,
    study: str,
    old: Family,
    exposures: Sequence[float],
    stated: str | None,
    register: Callable[[str, float | None, str | None], None],
) -> None:
    """Call `register` with each form's name, exposure and rendering, and drop the other forms.

    Without `exposures`, the reader chooses one. `stated` is the rendering that the user asks for.
    """
    name, studies = old.name, old.studies
    stages = {
        s: {e.stage for e in registry.scopes if e.study == s and e.dataset in old.forms}
        for s in studies
    }
    rendering = stated or old.rendering or default_rendering(registry, study)
    register(name, old.named_exposure(exposures) if exposures else None, rendering)
    family = Family(registry, name)
    named_form = family.forms[name]
    twins = rendering == DENSE and not stated and _any_is_the_papers(registry, {study, *studies})
    derived = family.derived(exposures or [named_form.exposure_ms], rendering, twins)
    for stored, form in derived.items():
        register(stored, *form)
    _follow_forms(registry, old.forms, {name: named_form} | derived)
    for other_study in sorted(studies):
        join(registry, other_study, name, sorted(stages[other_study]))
    if derived:
        forms = sorted(({name: named_form} | derived).items(), key=lambda item: item[1].exposure_ms)
        say(f"{name} is stored as {', '.join(f'{stored} ({form})' for stored, form in forms)}.")


def _follow_forms(registry: Registry, before: Mapping[str, Form], now: Mapping[str, Form]) -> None:
    """Hand a user's files to the name that their frames now have, and drop the spare forms."""
    store, names = registry.store, {form: name for name, form in before.items()}
    moved = {name: names[form] for name, form in now.items() if names.get(form, name) != name}
    for table, columns in table_columns().items():
        if moved and {"dataset", "method"} <= columns.keys() and "stage" not in columns:
            sql = f"from {table} where dataset = $old"
            held = {new: store.rows(sql, old=old) for new, old in moved.items()}
            for new, rows in held.items():
                store.replace(table, [row | {"dataset": new} for row in rows], dataset=new)
    for name in before.keys() - now.keys():
        drop_rows(registry, dataset=name)


def join(registry: Registry, study: str, name: str, stages: Sequence[str] = ()) -> list[str]:
    """Put the study on its forms of a data set, and on no others. They get these stages."""
    family = Family(registry, name)
    members = family.members(study)
    for other in family.forms.keys() & {*registry.datasets_of(study)} - {*members}:
        drop_rows(registry, study=study, dataset=other)
    for member in members:
        if registry.store.replace("study_datasets", [{}], study=study, dataset=member):
            registry.changed_datasets.add(member)
            registry.add_scopes(study, [member], stages)
    return members


def drop_unused_twins(registry: Registry) -> None:
    """Drops a dense set's forms in the paper's rendering once no study needs them."""
    rows = registry.datasets().values()
    for name in {row["derived_from"] for row in rows} - {None}:
        family = Family(registry, name)
        if family.rendering == DENSE and not family.needs_the_papers(family.studies):
            for twin in (n for n, form in family.forms.items() if form.rendering == PAPER):
                drop_rows(registry, dataset=twin)
