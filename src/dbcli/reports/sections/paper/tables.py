"""The paper's 16 tables, each straight from its view. `tables.toml` says how they print."""

import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.resources import files
from typing import Any

from dbcli.manifests.study import QUESTION_STAGES
from dbcli.reports.cells import MISSING, Column, laid_out
from dbcli.reports.content import Block, Cell, Heading, Remarks, Section, Table
from dbcli.reports.conventions import defined
from dbcli.reports.sections.paper import beside
from dbcli.reports.sections.verdicts import NO_LPIPS
from dbcli.reports.source import QueryResult, Source
from dbcli.warehouse.reader import Row

_ESTIMATORS = (
    "Rows “as printed” use the paper's estimators, whose angles are mirrored (structure tensor) or "
    "skewed on oblong frames (Fourier–Radon); the corrected ones stand beside them."
)


def section(source: Source) -> Section:
    text = (files(__package__) / "tables.toml").read_text(encoding="utf-8")
    blocks: list[Block] = []
    gaps: list[str] = []
    waiting: dict[str, list[str]] = {}
    for number, spec in tomllib.loads(text).items():
        sql = f"from paper_table_{number:0>2} where study = $study order by row_order"
        unrun = [stage for stage in spec.get("stages", ()) if stage not in source.stages_run]
        none_ran = unrun and unrun == spec["stages"]
        if not none_ran and (result := source.query(sql)).rows:
            blocks.append(_table(source, int(number), spec, result))
        elif unrun:
            waiting.setdefault(unrun[0], []).append(number)
        else:
            gaps.append(f"Table {number}, {spec['title']}: it needs {_needs(source, spec)}.")
    if gaps := [*_stages_not_run(source, waiting), *gaps]:
        blocks.append(Remarks(gaps, "Tables without data"))
    intro = (
        "Numbered as in the paper, and measured on this study's data. The bootstrap intervals are "
        "the paper's, and are too narrow with few groups: decide from the verdicts."
    )
    return Section("tables", "The paper's tables", blocks, intro)


def _needs(source: Source, spec: dict[str, Any]) -> str:
    if "needs_with_methods" in spec and any(row["own"] for row in source.methods.values()):
        return spec["needs_with_methods"]
    return spec.get("needs", "results")


def _stages_not_run(source: Source, waiting: dict[str, list[str]]) -> Iterator[str]:
    """`waiting` gives the empty tables that wait for each stage."""
    named = {
        stage: f"{stage} ({'Tables' if len(numbers) > 1 else 'Table'} {', '.join(numbers)})"
        for stage, numbers in waiting.items()
    }
    unrun = [stage for stage in source.settings.stages if stage not in source.stages_run]
    kinds = {row["kind"] for row in source.datasets.values()}
    lacks = {
        stage: "RGB-D sequences" if stage == "odometry" else "a data set of pairs"
        for stage in unrun
        if stage not in (*QUESTION_STAGES, "calibration")
        and ("rgbd" if stage == "odometry" else "pairs") not in kinds
    }
    for lack in dict.fromkeys(lacks.values()):
        stages = (named.get(stage, stage) for stage in lacks if lacks[stage] == lack)
        yield f"Not run for lack of {lack}: {', '.join(stages)}."
    if others := [named.get(stage, stage) for stage in unrun if stage not in lacks]:
        yield f"Stages not run: {', '.join(others)}. dbcli compute --stage NAME runs one."


def _table(source: Source, number: int, spec: dict[str, Any], result: QueryResult) -> Table:
    columns = [Column(heading, templates) for heading, *templates in spec["columns"]]
    if "note" in result.data.column_names and any(result.distinct("note")):
        columns.append(Column("Note", ["{note}"], otherwise=Cell()))
    header, rows = laid_out(columns, source.with_labels(result.rows))
    notes = list(_footnotes(source, number, result, rows))
    caption = spec["caption"].format(**_phrases(source, spec.get("stages"), rows))
    data = result.data
    if place := spec.get("source_column"):
        both = beside.interleaved(source, f"Table {number}", result)
        header.insert(place, Heading("Source"))
        rows = [_with_source(source, columns, row, place) for row in both]
        notes += beside.footnotes(f"Table {number}", both)
        data = beside.as_table(both, result.data)
    return Table(
        f"table_{number:02}",
        f"Table {number}. {spec['title']}",
        " ".join(f"{caption} {defined(source, spec.get('pixel_metrics', ()))}".split()),
        result.sql,
        data,
        header,
        rows,
        notes,
        spec.get("stacked", False),
    )


def _with_source(
    source: Source, columns: Sequence[Column], row: Row | beside.Published, place: int
) -> list[Cell]:
    origin = Cell("measured")
    if isinstance(row, beside.Published):
        # The paper prints three decimals, and a fourth would be ours.
        columns = [
            replace(column, templates=[text.replace(".4f", ".3f") for text in column.templates])
            for column in columns
        ]
        # Its exposure is the paper's, whichever ours is.
        origin, row = row.origin, row.row | {"dataset": source.dataset_name(row.row["dataset"])}
    [cells] = laid_out(columns, source.with_labels([row]))[1]
    return [*cells[:place], origin, *cells[place:]]


def _phrases(
    source: Source, stages: Sequence[str] | None, rows: Sequence[Sequence[Cell]]
) -> dict[str, object]:
    settings, texts = source.settings, " ".join(cell.text for row in rows for cell in row)
    seeds = f"Random directions are means of {len(settings.seeds.random)} seeds."
    phrases = {
        "s": settings,
        "matching": source.matching,
        "level": f"{100 - settings.statistics.alpha * 100:g}%",
        "estimators": _ESTIMATORS if "as printed" in texts else "",
        "seeds": seeds if "andom" in texts or "corrected" in texts else "",
        "exposure": source.exposure(),
    }
    if stages and stages[0] in settings.stages:
        bootstrap = settings.stage(stages[0]).bootstrap
        phrases["protocol"] = source.protocol(stages[0])
        phrases["bootstrap"] = (
            f"[95% cluster-bootstrap interval, {bootstrap.replicates:,} replicates]"
            if bootstrap
            else ""
        )
    return phrases


def _footnotes(
    source: Source, number: int, result: QueryResult, rows: Sequence[Sequence[Cell]]
) -> Iterator[str]:
    if number == 1 and (stand_ins := result.rows[0]["stand_ins"]):
        yield f"Bundled photographs stand in for the textures of {stand_ins}."
    if number == 5 and "lpips" not in result.distinct("metric"):
        yield NO_LPIPS
    if any(MISSING in row for row in rows):
        yield "n/a: not computed in this study, or not defined."
    if any(column.endswith("_low") for column in result.data.column_names):
        for name, row in source.datasets.items():
            if row["n_groups"] < 2 and name in result.distinct("dataset"):
                yield f"The data set {name} has one group, and an interval needs two."
