"""The recordings that a reader has found, as one data set."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from types import ModuleType

from dbcli.errors import UserError
from dbcli.ingest.clips import RGBD, VIDEO
from dbcli.ingest.decoders.levels import TooLargeError
from dbcli.ingest.pose_conventions import Convention
from dbcli.ingest.recordings.footage import Footage, Place, Query
from dbcli.ingest.recordings.rows import Written, settings_row, write
from dbcli.ingest.recordings.setup import NONE, given_settings, recording_of, set_up
from dbcli.ingest.recordings.truth import stored_path
from dbcli.ingest.scan import Scan
from dbcli.manifests.data import RECORDING_OPTIONS, refuse_other_options
from dbcli.messages import count, listing, say
from dbcli.textfiles import refuse_unspellable
from dbcli.warehouse.reader import Row

#: These options enter keys through the poses and pixels that they give.
_READING = {"bit_depth", "truth_run", *Convention._fields}

#: Describes a recording of another set, by its name.
Others = Mapping[str, Callable[[], Footage]]


def scan_recordings(
    reader: ModuleType, places: list[Place], path: Path, query: Query, sharp: Others
) -> Scan:
    """`sharp` are the recordings that the option `reference` names."""
    _refuse_mistakes(reader, places, path, query)
    query = replace(query, homes=getattr(reader, "HOMES", {}))
    root = path if path.is_dir() else path.parent
    defaults = reader.defaults(query.dataset) if hasattr(reader, "defaults") else {}
    settings = settings_row(recording_of(defaults | given_settings(query), query))
    places, files = sorted(places), list[Row]()
    done: dict[str, Written] = {}
    for place in places:
        try:
            footage = reader.describe(place, query)
            if sharp:
                footage = _with_reference(place, footage, sharp, len(places))
            footage, recording = set_up(footage, query, defaults)
            done[place.name] = write(place, footage, recording, query)
            files += _file_rows(place, footage, query)
        except TooLargeError:
            raise
        except UserError as error:
            done[place.name] = _unusable(settings, str(error))
    done |= _unlike_the_rest(places, done, settings, query)
    referenced = any(
        "reference_path" in written.frames[0] for written in done.values() if written.frames
    )
    sequences = [
        {"item_id": place.name, "folder": place.folder.relative_to(root).as_posix()}
        | done[place.name].sequence
        | {"has_reference": referenced or None}
        for place in places
    ]
    usable = [written for written in done.values() if written.frames]
    for row in (row for row in sequences if "problem" not in row):
        _report(query.dataset, row)
    scored = any(_parts(written) >= {"depth", "poses", "intrinsics"} for written in usable)
    tables = {
        "sequences": sequences,
        "sequence_frames": [row for written in usable for row in written.frames],
        "recording_files": files,
    }
    return Scan(
        RGBD if scored else VIDEO,
        root,
        reader.NAME if scored else getattr(reader, "PLAIN_NAME", reader.NAME),
        settings | query.options.model_dump(include=_READING, exclude_none=True),
        tables,
        {name: (name, written.digest) for name, written in done.items()},
        [written.sequence["problem"] for written in done.values() if "problem" in written.sequence],
    )


def _refuse_mistakes(reader: ModuleType, places: list[Place], path: Path, query: Query) -> None:
    allowed = [*RECORDING_OPTIONS, *getattr(reader, "OPTIONS", ())]
    refuse_other_options(query.dataset, query.options, allowed, f"{path} is read as {reader.NAME}")
    for place in places:
        refuse_unspellable(str(place.path))
    if twins := [name for name, uses in Counter(p.name for p in places).items() if uses > 1]:
        raise UserError(f"In {path}, two sequences are called {listing(twins)}; rename one.")
    if query.options.poses not in (None, NONE) and len(places) > 1:
        raise UserError(
            f"{path} holds {len(places):,} recordings, and the option {query.dataset}.poses gives "
            "the ground truth of one; name one recording."
        )


def _with_reference(place: Place, footage: Footage, sharp: Others, n_places: int) -> Footage:
    name = next(iter(sharp)) if n_places == len(sharp) == 1 else place.name
    if name not in sharp:
        raise UserError(
            f"The reference has no recording called {name}, only {listing(sharp, 8)}; add it."
        )
    other = sharp[name]()
    frames = other.frames._replace(label="the reference")
    return replace(footage, reference=frames, containers=footage.containers | other.containers)


def _file_rows(place: Place, footage: Footage, query: Query) -> list[Row]:
    texts = {file: query.index.digest(file) for file in sorted(footage.descriptions)}
    return [
        {"item_id": place.name, "path": stored_path(file, place.folder), "digest": sha256}
        | {"is_container": file not in texts}
        for file, sha256 in (footage.containers | texts).items()
    ]


def _unusable(settings: Row, problem: str) -> Written:
    return Written(settings | {"problem": problem}, [], "unusable")


def _parts(written: Written) -> set[str]:
    has = {
        "depth": "depth_path" in written.frames[0],
        "poses": written.sequence["n_posed"],
        "intrinsics": "fx" in written.sequence,
        "reference": "reference_path" in written.frames[0],
    }
    return {name for name, present in has.items() if present}


def _unlike_the_rest(
    places: list[Place], done: dict[str, Written], settings: Row, query: Query
) -> dict[str, Written]:
    """Marks sequences unusable that lack a part which others have, since an answer covers all."""
    parts = {name: _parts(written) for name, written in done.items() if written.frames}
    tracked = {"depth", "poses", "intrinsics"}
    needed = tracked if any(present >= tracked for present in parts.values()) else set()
    needed |= {"reference"} & set[str]().union(*parts.values())
    return {
        place.name: _unusable(
            settings,
            f"{place.path} has no {query.parts(sorted(lacks))}, which other sequences of "
            f"{query.dataset} have; add that, or register it under a name of its own.",
        )
        for place in places
        if (lacks := needed - parts.get(place.name, needed))
    }


def _report(dataset: str, row: Row) -> None:
    subject = f"{dataset}: {row['item_id']}"
    if row["n_frames"] < row["listed_frames"]:
        say(
            f"{subject} keeps {row['n_frames']:,} of {row['listed_frames']:,} frames "
            f"({row['dropped_without_depth']:,} without depth, "
            f"{row['dropped_without_truth']:,} without ground truth)."
        )
    if row["n_gaps"]:
        tracked = row["n_posed"] < row["n_frames"]
        effect = "is tracked there all the same" if tracked else "is split there"
        say(f"{subject} has {count(row['n_gaps'], 'gap')} in its ground truth, and {effect}.")
