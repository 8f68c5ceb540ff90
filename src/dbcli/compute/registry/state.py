"""The registry as a run sees it: what is registered, and what the run has changed."""

from collections.abc import Sequence
from pathlib import Path

from dbcli.compute.engine.scopes import CALIBRATION, Scope, ScopeState, read_states, write_states
from dbcli.compute.stages import planners
from dbcli.ingest.clips import Clip
from dbcli.ingest.files import FileIndex, FileInfo
from dbcli.ingest.stored import read_clips
from dbcli.manifests.study import Study
from dbcli.warehouse.reader import Row
from dbcli.warehouse.stale import Stale, stale
from dbcli.warehouse.store import Store

DEMO_FOLDER = "demo"


class Registry:
    def __init__(self, store: Store):
        self.store = store
        #: Every scope that a run has asked for.
        self.scopes = read_states(store)
        #: Whose plans may be out of date, because their inputs changed in this run.
        self.changed_datasets: set[str] = set()
        self.changed_studies: set[str] = set()
        #: The labels of the methods that this run has named.
        self.named_methods: set[str] = set()
        self.demo_retired = False
        self._index: FileIndex | None = None

    @property
    def files(self) -> FileIndex:
        if self._index is None:
            known = self.store.arrow("from file_digests").to_batches(1000)
            self._index = FileIndex(FileInfo(**row) for part in known for row in part.to_pylist())
        return self._index

    def study(self, name: str) -> Study:
        [config] = self.store.column("select config from studies where study = $name", name=name)
        return Study.model_validate_json(config)

    def datasets(self) -> dict[str, Row]:
        return {row["dataset"]: row for row in self.store.rows("from datasets order by dataset")}

    def datasets_of(self, study: str) -> list[str]:
        sql = "select dataset from study_datasets where study = $study order by dataset"
        return self.store.column(sql, study=study)

    def roots(self) -> dict[str, Path]:
        # A demo's root is relative, so that it moves with the warehouse.
        places = (self.store.workspace, self.store.root)
        home = next((place for place in places if (place / DEMO_FOLDER).is_dir()), places[0])
        return {name: home / row["root"] for name, row in self.datasets().items()}

    def clips(self, dataset: str) -> list[Clip]:
        return read_clips(self.store, dataset, self.roots()[dataset])

    def add_scopes(self, study: str, datasets: Sequence[str], stages: Sequence[str]) -> set[Scope]:
        """The scope of each stage on each data set that it fits, registered from now on."""
        kinds = {name: row["kind"] for name, row in self.datasets().items() if name in datasets}
        # Unlike the built-in tracker, a user's needs no depth.
        sql = "select dataset from tracked_recordings join trackers using (study) "
        sql += "where study = $study"
        tracked = set(self.store.column(sql, study=study))
        scopes = {
            Scope(study, stage, dataset)
            for stage in stages
            for dataset, kind in (kinds | {CALIBRATION: None}).items()
            if kind in planners()[stage].kinds or (stage == "tracking" and dataset in tracked)
        }
        for scope in scopes:
            self.scopes.setdefault(scope, ScopeState())
        return scopes

    def interdependent(self, scope: Scope) -> set[Scope]:
        return planners()[scope.stage].interdependent(scope, self.scopes)

    def touched(self) -> set[Scope]:
        """The scopes whose plans this run may have outdated."""
        changed = self.changed_datasets | ({CALIBRATION} if self.changed_datasets else set())
        return {s for s in self.scopes if s.dataset in changed or s.study in self.changed_studies}

    def stage_changes(self) -> None:
        """Let the store's own queries see the changes that were made here."""
        write_states(self.store, self.scopes)
        self._stage_files()
        self._index = None

    def changed_methods(self) -> list[Stale]:
        self._stage_files()  # Or the files that this run has just read would be read again.
        return stale(self.store, data=False)

    def _stage_files(self) -> None:
        if self._index and self._index.changed:
            self.store.delete("file_digests", {})
            self.store.append("file_digests", map(vars, self._index.known.values()))
            self._index.changed = False

    def commit(self) -> None:
        self.stage_changes()
        self.store.commit()
