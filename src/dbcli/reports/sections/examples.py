"""Each method's best and worst pair, with the inlier matches drawn."""

from collections.abc import Iterator

from dbcli.messages import count
from dbcli.reports.content import Block, Figure, Fold, Section, file_stem
from dbcli.reports.drawing.plates import match_plate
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
    for dataset in source.datasets:
        figures = dict(_figures(source, dataset))
        shown = [m for m in figures if source.methods[m]["own"]] or list(figures)[:1]
        blocks += [figures.pop(method) for method in shown]
        if figures:
            title = f"{source.dataset_label(dataset)}: {count(len(figures), 'more method')}"
            blocks.append(Fold(title, list(figures.values())))
    intro = (
        "The pairs on which a method gains and loses most inliers. Dots mark up to 400 inliers, "
        "and lines join some of them to their matches in the reference."
    )
    return Section("examples", "Best and worst", blocks, intro)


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
