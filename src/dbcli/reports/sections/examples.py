"""Each method's best and worst pair by the paper's inliers."""

from collections.abc import Iterator

from dbcli.messages import count
from dbcli.reports.content import Block, Figure, Fold, Section, file_stem
from dbcli.reports.drawing.frames import with_inliers
from dbcli.reports.drawing.plates import plate
from dbcli.reports.marks import Strip
from dbcli.reports.source import Source
from dbcli.warehouse.reader import Row

_SQL = """from match_examples
where study = $study and dataset = $dataset and method = $method
order by choice"""


def section(source: Source) -> Section:
    blocks: list[Block] = []
    for dataset in source.datasets if "features" in source.stages_run else ():
        if figures := list(_figures(source, dataset)):
            title = f"{source.dataset_label(dataset)}: {count(len(figures), 'method')}"
            blocks.append(Fold(title, figures))
    intro = (
        "The pairs on which a method gains and loses most inliers against the blurred input. Each "
        "image stands left of the reference. Dots mark up to 400 inliers, and lines join some."
    )
    return Section("examples", "Inliers on the best and worst pairs", blocks, intro)


def _figures(source: Source, dataset: str) -> Iterator[Figure]:
    pictures = {(key[0], key[2]): row for key, row in source.pictures("features", dataset).items()}
    for method, label in source.labels({method for _, method in pictures} - {"blur"}).items():
        result = source.query(_SQL, dataset=dataset, method=method)
        sides = ("blur", "Blurred input", "blur_inliers"), (method, label, "inliers")
        strips = [
            Strip(
                [
                    with_inliers(pictures[row["item_id"], each], name, count(row[column], "inlier"))
                    for each, name, column in sides
                ],
                f"{_choice(row)}: {row['item_id']}",
            )
            for row in result.rows
            if {(row["item_id"], "blur"), (row["item_id"], method)} <= pictures.keys()
        ]
        if strips:
            first = result.rows[0]
            seed = "" if first["seed"] is None else f" Seed {first['seed']} only."
            yield plate(
                file_stem("matches", dataset, method),
                f"{label} on {source.dataset_label(dataset)}",
                f"{first['detector'].upper()} with {source.matching}.{seed}",
                result.sql,
                source.caveat,
                strips,
            )


def _choice(row: Row) -> str:
    change = row["inliers"] - row["blur_inliers"]
    if row["choice"] == "best":
        return "Best" if change > 0 else "No pair gains. At best"
    return "Worst" if change < 0 else "No pair loses. At worst"
