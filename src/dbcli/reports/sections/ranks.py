"""Each method's rank at each endpoint, which shows where the endpoints disagree."""

from dbcli.reports.content import Block, Fold, Section, file_stem
from dbcli.reports.conventions import defined
from dbcli.reports.drawing.gains import Tile, tile_panels
from dbcli.reports.drawing.plates import plate
from dbcli.reports.marks import Strip
from dbcli.reports.source import Source

_SQL = """from ranks_against($baseline)
where study = $study and dataset = $dataset and n_methods > 1
order by endpoint_order, rank, method"""


def section(source: Source) -> Section:
    blocks: list[Block] = []
    for dataset in source.datasets:
        result = source.query(_SQL, dataset=dataset)
        if not result.rows:
            continue
        methods = result.distinct("method")
        tiles = [
            Tile(row["method"], row["metric"], str(row["rank"]), 1 - row["relative_rank"])
            for row in result.rows
        ]
        heads = {row["metric"]: f"{row['endpoint']}\nof {row['n_methods']}" for row in result.rows}
        panels = list(tile_panels(tiles, {m: source.label(m) for m in methods}, heads))
        caption = (
            "Rank by the mean score, as the leaderboard has it, in the order of the "
            "first column; 1 and strong blue are the best, and ties share a rank. An empty tile "
            "has no score on the same frames in that column's stage."
        )
        for stage, rows in result.by("stage").items():
            endpoints = ", ".join(dict.fromkeys(row["endpoint"] for row in rows))
            subject = "All endpoints" if len(rows) == len(result.rows) else endpoints
            caption += f" {subject}: {source.protocol(stage, dataset, methods)}."
        caption = f"{caption} {defined(source, result.distinct('metric'))}".strip()
        name, title = file_stem("ranks", dataset), f"Ranks on {source.dataset_label(dataset)}"
        figure = plate(name, title, caption, result.sql, source.caveat(result), [Strip(panels)])
        blocks.append(Fold(title, [figure]))
    intro = (
        "If the endpoints agreed, every column would run from strong to pale. Ranks describe this "
        "sample and test nothing: neighbours may differ by no more than noise."
    )
    return Section("ranks", "Ranks", blocks, intro)
