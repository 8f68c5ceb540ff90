"""Registering users' trackers: commands, and folders of runs that were made elsewhere."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from dbcli.compute.engine.scopes import Scope
from dbcli.compute.matchers import matcher_labels
from dbcli.compute.registry.data.found_cameras import find_cameras
from dbcli.compute.registry.data.ground_truths import NOTHING_TO_JUDGE, TRACKED_IN, store_truths
from dbcli.compute.registry.removal import result_tables
from dbcli.compute.registry.state import Registry
from dbcli.compute.registry.user_code.commands import CommandSpec, command_row, command_words
from dbcli.compute.registry.user_code.trajectory_folders import folder_rows
from dbcli.compute.trackers import tracker_labels
from dbcli.compute.trackers.colmap import COLMAP, colmap_row, is_colmap
from dbcli.compute.usercode import trust
from dbcli.compute.usercode.code import UserCode
from dbcli.errors import UserError
from dbcli.manifests.study import Study
from dbcli.manifests.trackers import tracker_options
from dbcli.messages import count, say, suggestion
from dbcli.warehouse.catalog import literal
from dbcli.warehouse.reader import Row

_WRITTEN = (
    "select distinct unnest(written::json::varchar[]) from tracker_plan "
    "join tracker_outputs using (key) where tracker = $tracker"
)


#: Commands by their labels, or the names of built-in ones.
Trackers = Mapping[str, CommandSpec] | Sequence[str]


def tracker_commands(given: Trackers) -> dict[str, CommandSpec]:
    if isinstance(given, Mapping):
        return dict(given)
    names = [given] if isinstance(given, str) else given
    for name in (name for name in names if name != COLMAP):
        raise UserError(f"--tracker takes {COLMAP} or LABEL=COMMAND, not '{name}'.")
    return dict.fromkeys(names, COLMAP)


@dataclass(frozen=True)
class Named:
    """The trackers that a study file or a run names. Relative paths start from `folder`."""

    commands: Mapping[str, CommandSpec] = field(default_factory=dict)
    trajectories: Mapping[str, str | Path] = field(default_factory=dict)
    options: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    folder: Path = field(default_factory=Path.cwd)

    @property
    def mentioned(self) -> list[str]:
        return [*self.labels, *self.options]

    @property
    def labels(self) -> list[str]:
        return [*self.commands, *self.trajectories]


def register_trackers(
    registry: Registry, study: Study, stated: Named, given: Named, replace: bool, dry_run: bool
) -> bool:
    """Returns whether any was named. Those `given` to the run override those `stated` in a file.

    Options keep their values from earlier runs, except those of a tracker that the file states.
    """
    labels = [*stated.mentioned, *given.mentioned]
    if not labels:
        find_cameras(registry, dry_run)  # Recordings may have been added or changed.
        return False
    if "tracking" not in study.stages:
        raise UserError(f"The study {study.name} has no stage tracking, which trackers are for.")
    store = registry.store
    store_truths(registry, study=study.name)
    rows = store.rows("from trackers where study = $study", study=study.name)
    known = {row["tracker"]: row for row in rows}
    folders = {*stated.trajectories, *given.trajectories}
    # Folders come last, since their recordings may need the camera that COLMAP finds.
    for label in sorted(dict.fromkeys(labels), key=folders.__contains__):
        named, old = given if label in given.labels else stated, known.get(label, {})
        if not old and label not in named.labels:
            others = {*known, *stated.labels, *given.labels}
            hint = suggestion(label, others) if others else "name it, or its study with --study."
            raise UserError(f"The study {study.name} has no tracker '{label}' to set; {hint}")
        earlier = json.loads(old["options"]) if old and label not in stated.labels else {}
        values = {**earlier, **stated.options.get(label, {}), **given.options.get(label, {})}
        _register(registry, study.name, label, named, old, values, replace)
        find_cameras(registry, dry_run)
    _refuse_unless_judged(registry, study.name)
    return True


def _refuse_unless_judged(registry: Registry, study: str) -> None:
    if not registry.store.rows(TRACKED_IN, study=study):
        raise UserError(NOTHING_TO_JUDGE.format(study=study))


def _register(
    registry: Registry, study: str, label: str, named: Named, old: Row, values: Row, replace: bool
) -> None:
    store, where = registry.store, {"study": study, "tracker": label}
    options = tracker_options(label, values).model_dump(exclude_defaults=True)
    kind = "command" if label in named.commands else "files"
    if old and label in named.labels and kind != old["kind"] and not replace:
        was = "a folder of trajectories" if kind == "command" else "a command"
        raise UserError(f"The tracker {label} is {was}; choose another label, or add --replace.")
    row = old
    files: list[Row] | None = None
    if named.commands.get(label) == COLMAP:
        row, files = colmap_row(), []
    elif label in named.commands:
        written = store.column(_WRITTEN, tracker=label)
        row, files = command_row(label, named.commands[label], named.folder, written), []
        trust.allow([UserCode.stored("tracker", row | where).signature])
    elif label in named.trajectories:
        folder = (named.folder / Path(named.trajectories[label]).expanduser()).absolute()
        row, files = folder_rows(registry, study, label, folder)
    if is_colmap(row) and "layout" in options:
        raise UserError(f"COLMAP uses one camera and no IMU; leave out {label}.layout.")
    if old and options.get("time_limit_s") != json.loads(old["options"]).get("time_limit_s"):
        of_tracker = f"study = {literal(study)} and tracker = {literal(label)}"
        _drop_runs(registry, f"{of_tracker} and timed_out")
    if files is not None and store.replace("tracker_files", files, **where):
        registry.changed_studies.add(study)
    if store.replace("trackers", [row | {"options": json.dumps(options)}], **where):
        registry.changed_studies.add(study)
    if old and old["digest"] != row["digest"] and row["kind"] == "command":
        say(f"The tracker {label} has changed, so it is run again.")


def check_trackers(named: Named) -> None:
    """Refuse labels and commands that cannot be meant."""
    built_in = matcher_labels() | tracker_labels()
    for label in named.labels:
        if label in named.commands and label in named.trajectories:
            raise UserError(f"{label} is both a command and a folder; give each its own label.")
        if label.casefold() in {name.casefold() for name in (*built_in, *built_in.values())}:
            raise UserError(f"'{label}' is the label of a built-in tracker; give yours another.")
    for label, command in named.commands.items():
        if command != COLMAP:
            command_words(label, command)


def retry_lost(registry: Registry, asked: Collection[Scope]) -> None:
    """Forget the runs in which a command gave no trajectory, so that they are made again."""
    pairs = [f"({literal(s.study)}, {literal(s.dataset)})" for s in asked if s.stage == "tracking"]
    if pairs:
        _drop_runs(registry, f"(study, dataset) in ({', '.join(pairs)}) and fault is not null")


def say_how_runs_went(registry: Registry, study: str) -> None:
    rows = partial(registry.store.rows, study=study)
    trackers = {row["tracker"]: row for row in rows("from trackers where study = $study")}
    if not trackers:
        return
    for row in rows("from orphaned_runs where study = $study order by all"):
        say(
            f"Left out: {count(row['n_runs'], 'run')} of {row['tracker']} on {row['dataset']}, "
            "whose recording has gone or has another exposure now; make them again, and name them "
            "with --trajectories."
        )
    for row in rows("from tracker_totals where study = $study order by all"):
        label, runs = row["tracker"], count(row["n_runs"], "run")
        is_command = row["kind"] != "files"
        if row["n_lost"]:
            logs = ', and `dbcli sql "from tracker_logs"` has the logs' if is_command else ""
            say(
                f"{label} lost {row['n_lost']} of {runs}, most often since {row['why']}. The view "
                f"tracker_runs lists them{logs}."
            )
        all_lost = 0 < row["n_lost"] == row["n_runs"] and "time limit" not in row["why"]
        if is_command and all_lost and not is_colmap(trackers[label]):
            say("A command starts in an empty folder, so give it its files as arguments.")
        if row["n_frozen"]:
            frozen = count(row["n_frozen"], "pose")
            say(f"Left out of {label}'s runs: {frozen} that stand still while the camera moves.")
        sql = "from tracker_misfits where study = $study and tracker = $label order by misfit"
        for cause in rows(sql, label=label):
            say(f"In {cause['n_misfits']} of {runs} of {label}, {cause['misfit']}.")
        sql = "from tracker_notices where study = $study and tracker = $label order by notice"
        for notice in rows(sql, label=label) if is_command else ():
            say(f"In {notice['n_runs']} of {runs} of {label}, {notice['notice']}.")


def _drop_runs(registry: Registry, condition: str) -> None:
    sql = "select distinct key::varchar from tracker_plan join tracker_outputs using (key)"
    if keys := registry.store.column(f"{sql} where {condition}"):
        for table in result_tables():
            registry.store.delete_where(table, f"key in ({', '.join(map(literal, keys))})")
        say(f"Trying {count(len(keys), 'lost run')} again.")
