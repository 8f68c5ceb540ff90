"""Each method's best and worst pair, with its matches drawn."""

from collections.abc import Iterator
from itertools import product

from dbcli.messages import count
from dbcli.reports.cells import number
from dbcli.reports.content import Block, Figure, Fold, Section, file_stem
from dbcli.reports.drawing.plates import judged_plate, match_plate
from dbcli.reports.source import Source
from dbcli.warehouse.reader import Row

_SQL = """from match_examples
where study = $study and dataset = $dataset and method = $method
order by choice"""


def stored_pictures(source: Source, stage: str, dataset: str) -> dict[tuple[str, str], Row]:
    """By item and method."""
    sql = "from example_pictures where study = $study and stage = $stage and dataset = $dataset"
    rows = source.query(sql, stage=stage, dataset=dataset).rows
    return {(row["item_id"], row["method"]): row for row in rows}


def section(source: Source) -> Section:
    blocks: list[Block] = []
    for dataset, (subject, make) in product(source.datasets, _KINDS.items()):
        figures = dict(make(source, dataset))
        shown = [m for m in figures if source.methods[m]["own"]] or list(figures)[:1]
        blocks += [figures.pop(method) for method in shown]
        if figures:
            more = count(len(figures), "more method")
            blocks.append(
                Fold(f"{source.dataset_label(dataset)}, {subject}: {more}", [*figures.values()])
            )
    intro = (
        "The frames on which a method gains and loses most. Dots mark up to 400 matches, and lines "
        "join some of them."
    )
    return Section("examples", "Best and worst", blocks, intro)


def _judged(source: Source, dataset: str) -> Iterator[tuple[str, Figure]]:
    sql = "from example_pictures where study = $study and stage = 'two_view' and dataset = $dataset"
    rows = source.query(sql, dataset=dataset).rows
    pictures = {(row["item_id"], row["part"], row["method"]): row for row in rows}
    for method, label in source.labels({row["method"] for row in rows} - {"blur"}).items():
        sql = _SQL.replace("match_examples", "two_view_examples")
        result = source.query(sql, dataset=dataset, method=method)
        strips = []
        for row in result.rows:
            keys = [(row["item_id"], row["part"], each) for each in ("blur", method)]
            if all(key in pictures for key in keys):
                frame = "" if row["part"] is None else f", frame {row['part']}"
                notes = (
                    f"{name}: {number(row[column], '.0f')} net"
                    for name, column in (("Blur input", "blur_value"), (label, "value"))
                )
                sides = [(note, pictures[key]) for note, key in zip(notes, keys, strict=True)]
                strips.append((f"{row['choice'].capitalize()}: {row['item_id']}{frame}", sides))
        if strips:
            first, plate = result.rows[0], judged_plate(strips)
            other = "a later frame's" if first["quantity"] == "net_matches" else "its reference"
            yield (
                method,
                Figure(
                    file_stem("two_view", dataset, method),
                    f"{label} on {source.dataset_label(dataset)}: correct and wrong matches",
                    f"{source.metrics[first['metric']]['label']}, between an output and {other}. "
                    "Correct matches are blue, and wrong ones orange.",
                    result.sql,
                    {"svg": plate.svg(source.caveat)},
                    plate.width,
                ),
            )


def _figures(source: Source, dataset: str) -> Iterator[tuple[str, Figure]]:
    pictures = stored_pictures(source, "features", dataset)
    for method, label in source.labels({method for _, method in pictures} - {"blur"}).items():
        result = source.query(_SQL, dataset=dataset, method=method)
        strips = [
            (
                f"{row['choice'].capitalize()}: {row['item_id']}",
                [
                    f"Blur input: {count(row['blur_inliers'], 'inlier')}",
                    "Reference",
                    f"{label}: {count(row['inliers'], 'inlier')}",
                ],
                pictures[row["item_id"], "blur"],
                pictures[row["item_id"], method],
            )
            for row in result.rows
            if {(row["item_id"], "blur"), (row["item_id"], method)} <= pictures.keys()
        ]
        if strips:
            first, plate = result.rows[0], match_plate(strips)
            seed = "" if first["seed"] is None else f" Seed {first['seed']} only."
            yield (
                method,
                Figure(
                    file_stem("matches", dataset, method),
                    f"{label} on {source.dataset_label(dataset)}",
                    f"{first['detector'].upper()} with {source.matching}.{seed}",
                    result.sql,
                    {"svg": plate.svg(source.caveat)},
                    plate.width,
                ),
            )


_KINDS = {"correct and wrong matches": _judged, "inliers": _figures}
