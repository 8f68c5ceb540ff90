"""Registered files that have changed since their results were computed.

A file that is gone is no fault, and neither is any file of a frozen method.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from dbcli.filedigests import changed_files, content_digest, differs, file_stamp
from dbcli.messages import telling_names
from dbcli.warehouse.reader import Row, Snapshot


@dataclass(frozen=True)
class Stale:
    #: None for a matcher, a measure or a tracker.
    dataset: str | None
    #: None for the data set's own files.
    method: str | None
    files: list[Path]
    matcher: str | None = None
    measure: str | None = None
    tracker: str | None = None
    #: For a further exposure, the user's data set, which is the one to name again.
    derived_from: str | None = None

    def __str__(self) -> str:
        return self._said(str(self.files[0]))

    @property
    def without_folders(self) -> str:
        """For reports, which are passed on."""
        return self._said(telling_names(self.files[:1])[0])

    def _said(self, file: str) -> str:
        others = f" and {len(self.files) - 1:,} more" if len(self.files) > 1 else ""
        subject = self.dataset
        remedy = f"name it again with --data {self.derived_from or self.dataset}=PATH"
        if self.method:
            subject = f"{self.method} on {self.dataset}"
            remedy = (
                f"name it again with --method, or keep them with `dbcli freeze --method "
                f"{self.method}`"
            )
        elif self.matcher:
            subject, remedy = f"the matcher {self.matcher}", "name it again with --matcher"
        elif self.measure:
            subject, remedy = f"the measure {self.measure}", "name it again with --measure"
        elif self.tracker:
            subject = f"the tracker {self.tracker}"
            remedy = "name it again with --tracker or --trajectories"
        return (
            f"The results of {subject} are stale, since {file}{others} changed after "
            f"they were registered; {remedy}."
        )


def stale(warehouse: Snapshot, study: str | None = None, data: bool = True) -> list[Stale]:
    """Lists what is outdated in one study or all. Without `data`, checks only methods' files."""
    if warehouse.received:
        return []
    changed: dict[tuple[str, str | None], list[Path]] = defaultdict(list)
    for row, path in _changed_images(warehouse, data):
        changed[row["dataset"], row["method"]].append(path)
    by_model: dict[tuple, list[Path]] = {}
    sql = "select * exclude (probes) from methods where kind != 'folder' and frozen is not true"
    for row in warehouse.rows(sql):
        if (files := (row["source"], row["digest"], row["files"])) not in by_model:
            by_model[files] = changed_model_files(row)
        changed[row["dataset"], row["method"]] += by_model[files]
    sql = "select {0} from study_{0}s where study = $study"
    used = {n: warehouse.column(sql.format(n), study=study) for n in ("dataset", "method") if study}
    sources = {row["dataset"]: row["derived_from"] for row in warehouse.rows("from datasets")}
    outdated = [
        Stale(dataset, method, sorted(files), derived_from=sources.get(dataset))
        for (dataset, method), files in sorted(changed.items(), key=lambda item: str(item[0]))
        if files
        and (not used or (dataset in used["dataset"] and method in (None, *used["method"])))
    ]
    return [*outdated, *(_stale_parts(warehouse, study) if data else ())]


def _stale_parts(warehouse: Snapshot, study: str | None) -> Iterator[Stale]:
    columns = {"matcher": "matcher", "measure": "user_measure", "tracker": "tracker"}
    for part, column in columns.items():
        for row in warehouse.rows(f"from {column}s order by study, {column}"):
            known = json.loads(row["details"] or "{}").get("files", {})
            if study in (None, row["study"]) and (files := changed_files(known)):
                yield Stale(
                    None, None, files, **{part: f"{row[column]} in the study {row['study']}"}
                )


def changed_model_files(row: Row) -> list[Path]:
    """`row` is a function's, checkpoint's or ONNX file's in the table `methods`."""
    if row["files"]:
        return changed_files(json.loads(row["files"]))
    # A model without a list of files has one digest for all of them.
    files = [*map(Path, [row["source"], *json.loads(row["details"]).get("companions", ())])]
    if all(map(Path.is_file, files)) and content_digest(files) != row["digest"]:
        return [max(files, key=lambda file: file.stat().st_mtime_ns)]
    return []


def _changed_images(warehouse: Snapshot, data: bool) -> Iterator[tuple[Row, Path]]:
    roots = {r["dataset"]: warehouse.root / r["root"] for r in warehouse.rows("from datasets")}
    known = warehouse.stream("select path, digest, stamp from file_digests")
    stamps = {(row["path"], row["digest"]): row["stamp"] for row in known}
    suspects = []
    for row in warehouse.stream(
        "select distinct * from registered_files anti join (from methods where frozen) "
        "using (method, dataset) where digest is not null and ($data or method is not null)",
        data=data,
    ):
        path = roots[row["dataset"]] / row["path"]
        if file_stamp(path) not in ("", stamps.get((str(path), row["digest"]))):
            suspects.append((row, path))
    with ThreadPoolExecutor() as pool:
        differ = pool.map(lambda suspect: differs(suspect[1], suspect[0]["digest"]), suspects)
        yield from (suspect for suspect, changed in zip(suspects, differ, strict=True) if changed)
