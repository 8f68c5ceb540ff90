"""Each method's rank at each endpoint, which shows where the endpoints disagree."""

from functools import partial

from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize

from dbcli.reports.content import Block, Section, file_stem
from dbcli.reports.conventions import defined
from dbcli.reports.drawing.canvas import drawn
from dbcli.reports.drawing.charts import Tile, heat
from dbcli.reports.source import Source

_SQL = """from endpoint_ranks
where study = $study and dataset = $dataset and n_methods > 1
order by endpoint_order, rank, method"""


def section(source: Source) -> Section:
    blocks: list[Block] = []
    for dataset in source.datasets:
        result = source.query(_SQL, dataset=dataset)
        if not result.rows:
            continue
        tiles = [
            Tile(row["method"], row["metric"], row["relative_rank"], str(row["rank"]))
            for row in result.rows
        ]
        draw = partial(
            heat,
            by_title={"": tiles},
            rows={method: source.label(method) for method in result.distinct("method")},
            columns={
                row["metric"]: row["endpoint"].replace(" ", "\n") + f"\nof {row['n_methods']}"
                for row in result.rows
            },
            scale=ScalarMappable(Normalize(-0.15, 1.05), "Blues_r"),
        )
        caption = (
            "Rank by effect, in the order of the first column; 1 and dark blue are the best, and "
            "ties share a rank. An empty tile has no score in that column's stage."
        )
        for stage, rows in result.by("stage").items():
            endpoints = ", ".join(dict.fromkeys(row["endpoint"] for row in rows))
            subject = "All endpoints" if len(rows) == len(result.rows) else endpoints
            caption += f" {subject}: {source.protocol(stage)}."
        caption = f"{caption} {defined(source, result.distinct('metric'))}".strip()
        name, title = file_stem("ranks", dataset), f"Ranks on {source.dataset_label(dataset)}"
        blocks.append(drawn(name, title, caption, result.sql, source.caveat, draw))
    intro = (
        "If the endpoints agreed, every column would run from dark to light. Ranks describe this "
        "sample and test nothing: neighbours may differ by less than the placebo's jitter."
    )
    return Section("ranks", "Ranks", blocks, intro)
