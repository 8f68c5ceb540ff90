"""Auditing the data sets and methods that a run uses, each once for as long as it is unchanged."""

import re
from collections.abc import Callable, Collection, Sequence
from functools import cached_property

from dbcli.compute.engine.scopes import CALIBRATION, Scope
from dbcli.compute.methods.models.pool import Models
from dbcli.compute.methods.records import identity, model_source
from dbcli.compute.registry.auditing.audited_methods import outputs_of
from dbcli.compute.registry.data.exposures import user_names
from dbcli.compute.registry.state import Registry
from dbcli.digests import digest
from dbcli.errors import UserError
from dbcli.ingest.audit import audit_data, audit_outputs, finding_names
from dbcli.ingest.audit.evidence import Data, Finding
from dbcli.ingest.realblur import is_unaligned
from dbcli.ingest.stored import read_options
from dbcli.messages import say, suggestion
from dbcli.warehouse.reader import Row

#: Raise it when a check is added, so that what is registered is audited again.
AUDIT_VERSION = 2

#: By name. None where the files could not be looked at.
Findings = dict[str, Finding] | None


def audit(
    registry: Registry, asked: Collection[Scope], confirm: Sequence[str], models: Models | None
) -> None:
    """Raises a `UserError` for the findings that `confirm` does not name, as `NAME.FINDING`."""
    confirmed, roots = _parsed(registry, confirm), registry.roots()
    names = sorted({scope.dataset for scope in asked} - {CALIBRATION})
    names = [name for name in names if roots[name].is_dir()]
    # All exposures of a set are made from the same files.
    recorded = user_names(registry, names)
    sets = {name: _Audit(registry, name, confirmed, models) for name in {*names, *recorded}}
    _stop([line for name in recorded for line in sets[name].of_data()])
    # Outputs are held against the data, so they wait until that is sound.
    _stop([line for name in names for line in sets[name].of_methods({s.study for s in asked})])


class _Audit:
    def __init__(
        self,
        registry: Registry,
        dataset: str,
        confirmed: set[tuple[str, str]],
        models: Models | None,
    ):
        self._registry, self._dataset, self._confirmed = registry, dataset, confirmed
        self._row, self._models = registry.datasets()[dataset], models

    @cached_property
    def _data(self) -> Data:
        registry, dataset = self._registry, self._dataset
        options = read_options(registry.store, dataset)
        if is_unaligned(self._row):
            options = options.model_copy(update={"unaligned": True})
        return Data(registry.clips(dataset), options)

    def of_data(self) -> list[str]:
        if self._row["simulated"]:
            return []
        return self._once("", "", lambda: audit_data(self._data) if self._data.recorded else None)

    def of_methods(self, studies: Collection[str]) -> list[str]:
        store = self._registry.store
        used = {
            row["method"] for row in store.rows("from study_methods") if row["study"] in studies
        }
        sql = "select * exclude (probes) from methods where dataset = $name order by method"
        rows = store.rows(sql, name=self._dataset)
        return [line for row in rows if row["method"] in used for line in self._of_method(row)]

    def _of_method(self, row: Row) -> list[str]:
        def look() -> Findings:
            outputs = outputs_of(self._registry, row, self._data, self._models)
            if not outputs:
                return None
            findings = audit_outputs(outputs)
            if not findings and self._models and identity(row) in self._models.named:
                for seen in self._models.examinations(model_source(row)):
                    if seen.refusal:
                        raise UserError(seen.refusal)
            return findings or ({} if outputs.sample else None)

        return self._once(row["method"], identity(row), look)

    def _once(self, method: str, content: str, look: Callable[[], Findings]) -> list[str]:
        """Records the outcome, and gives a sentence for each finding that is not confirmed.

        `method` is empty for the data set itself.
        """
        store, dataset = self._registry.store, self._dataset
        key, subject = digest(AUDIT_VERSION, self._row["digest"], content), method or dataset
        rows = store.rows("from audits where dataset = $name", name=dataset)
        if any((row["method"], row["digest"]) == (method, key) for row in rows):
            return []
        if (findings := look()) is None:  # The next run tries again.
            return []
        place = f"{method} on {dataset}" if method else dataset
        # What was confirmed under fewer checks still holds.
        earlier = {digest(n, self._row["digest"], content) for n in range(1, AUDIT_VERSION)}
        confirmed = {r["finding"] for r in rows if r["method"] == method and r["digest"] in earlier}
        confirmed |= {name for named, name in self._confirmed if named == subject}
        if unconfirmed := [name for name in findings if name not in confirmed]:
            flag = "--method-option" if method else "--data-option"
            return [_sentence(place, subject, flag, name, findings[name]) for name in unconfirmed]
        for finding in findings.values():
            say(f"Confirmed as meant: in {place}, {finding.cause}.")
        outcome: list[Row] = [
            {"finding": name, "cause": finding.cause} for name, finding in findings.items()
        ]
        outcome = [{"method": method, "digest": key} | row for row in outcome or [{}]]
        store.replace(
            "audits", [r for r in rows if r["method"] != method] + outcome, dataset=dataset
        )
        return []


def _sentence(place: str, subject: str, flag: str, name: str, finding: Finding) -> str:
    options = (f"{flag} {_word(f'{subject}.{k}={v}')}" for k, v in finding.options.items())
    remedies = [f"add {' '.join(options)}" if finding.options else "", finding.advice]
    word = f"{subject}.{name}"
    return (
        f"In {place}, {finding.cause}; {', or '.join(filter(None, remedies))}, or, if that is "
        f"meant, add --confirm {_word(word)} (to dbcli.run, confirm=[{word!r}])."
    )


def _word(text: str) -> str:
    """Double quotes keep a word whole in the shells of Windows too."""
    return text if re.fullmatch(r"[\w.=@-]+", text) else f'"{text}"'


def _stop(sentences: Sequence[str]) -> None:
    if sentences:
        raise UserError("\n".join(sentences))


def _parsed(registry: Registry, confirm: Sequence[str]) -> set[tuple[str, str]]:
    subjects = {*registry.datasets(), *registry.store.column("select method from study_methods")}
    parsed = set()
    for word in [confirm] if isinstance(confirm, str) else confirm:
        subject, _, name = word.rpartition(".")
        if not subject:
            raise UserError(f"--confirm takes NAME.FINDING, as a finding gives it, not '{word}'.")
        if name not in finding_names():
            raise UserError(f"There is no finding '{name}'; {suggestion(name, finding_names())}")
        if subject not in subjects:
            hint = suggestion(subject, subjects)
            raise UserError(f"--confirm names '{subject}', which is no data set or method; {hint}")
        parsed.add((subject, name))
    return parsed
