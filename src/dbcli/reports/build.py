"""A report from end to end: check the warehouse, gather the sections, write every form."""

import codecs
import io
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from dbcli.manifests.study import QUESTION_STAGES
from dbcli.quality import run_checks
from dbcli.reports import folder
from dbcli.reports.content import Figure, Fold, Remarks, Report, Section, Table, unfolded
from dbcli.reports.diagnosis import diagnosed
from dbcli.reports.forms.latex import latex_document, latex_table
from dbcli.reports.forms.markdown import markdown_table
from dbcli.reports.forms.page import page
from dbcli.reports.questions import all_answers
from dbcli.reports.sections import (
    answers,
    checks,
    exposure,
    leaderboard,
    provenance,
    ranks,
    series,
    supplement,
    timeline,
    times,
    trackers,
    verdicts,
)
from dbcli.reports.sections.methods import method_sections
from dbcli.reports.sections.paper import figures, published
from dbcli.reports.sections.paper import tables as paper_tables
from dbcli.reports.source import Source
from dbcli.reports.summary import details, summary
from dbcli.warehouse.export import write_csv

#: Each gives `section(source)`, against `source.baseline`. One without blocks is left out.
_FURTHER = trackers, exposure, times, verdicts, ranks, leaderboard
_PAPERS_STUDY = Section(
    "paper",
    "The paper's study",
    [],
    "The experiments of the paper that dbcli implements, on this study's data. They keep the "
    "paper's measures and baselines, and no answer above rests on them.",
)


def write_report(
    warehouse: str | Path | None,
    out: Path,
    study: str | None = None,
    *,
    baseline: str = "blur",
    methods: Sequence[str] = (),
    pictures: bool = True,
    full: bool = False,
) -> Report:
    """What `dbcli report` does. `study` defaults to the one last computed."""
    folder.refuse_unusable(out)
    if not pictures:
        folder.refuse_foreign_pictures(out)
    with closing(Source.open(warehouse, study)) as source:
        source.set_baseline(baseline)
        source.with_pictures = pictures and not source.received
        source.singled_out = source.known(methods, source.methods, "method")
        report = gather(source)
        # A study without the answers' stages has only its verdicts to show.
        if full or not any(dataset.answered for dataset in all_answers(source)):
            report = replace(report, details=details(source, report.sections))
    folder.write_files(out, files(report))
    return report


def gather(source: Source) -> Report:
    results = run_checks(source, source.study, quickly=True)
    standing = checks.standing(source, results)
    source.standing = standing
    sections = [
        *_opening(source),
        *method_sections(source),
        *(module.section(source) for module in _FURTHER),
        _with_folds(checks.section(source, results), [provenance.section(source)]),
        _papers_study(source),
    ]
    sizes = {row["named_as"]: source.size(n) for n, row in source.datasets.items()}
    sets = "; ".join(f"{source.dataset_name(name)}, {size}" for name, size in sizes.items())
    return Report(
        source.study,
        f"Study {source.study}: {sets}.",
        standing,
        [section for section in sections if section.blocks],
        summary(source),
    )


def _opening(source: Source) -> list[Section]:
    """Without a method of the user's, the timeline is the main result, and comes first."""
    sections = [answers.section(source), series.section(source)]
    if diagnosed(source):
        has_method = any(row["own"] for row in source.methods.values())
        sections.insert(2 if has_method else 0, timeline.section(source))
    return sections


def _papers_study(source: Source) -> Section:
    """Where none of the paper's stages has run, only the supplementary views are left of it."""
    if set(source.stages_run) <= set(QUESTION_STAGES):
        return supplement.section(source)
    parts = [module.section(source) for module in (paper_tables, figures, published, supplement)]
    return _with_folds(_PAPERS_STUDY, parts)


def _with_folds(section: Section, parts: Sequence[Section]) -> Section:
    folds = (
        Fold(part.title, [Remarks([part.intro]), *part.blocks] if part.intro else part.blocks)
        for part in parts
        if part.blocks
    )
    return replace(section, blocks=[*section.blocks, *folds])


def files(report: Report) -> dict[str, bytes]:
    """Every file of the report, by its path from the report's folder."""
    blocks = unfolded([block for section in report.sections for block in section.blocks])
    tables = [block for block in blocks if isinstance(block, Table)]
    made = {"tables/all.tex": latex_document(tables).encode()}
    for table in tables:
        csv, caveat = io.BytesIO(), report.standing.caveat(table.data)
        write_csv(table.data, csv)
        # Without the mark, Excel reads UTF-8 in the system's code page.
        made[f"tables/{table.name}.csv"] = codecs.BOM_UTF8 + csv.getvalue()
        made[f"tables/{table.name}.md"] = markdown_table(table, caveat).encode()
        made[f"tables/{table.name}.tex"] = latex_table(table, caveat).encode()
    for figure in (block for block in blocks if isinstance(block, Figure)):
        made[f"figures/{figure.name}.pdf"] = figure.pdf
        for stem, svg in zip(figure.stems, figure.svgs, strict=True):
            made[f"figures/{stem}.svg"] = svg
    return made | {folder.PAGE: page(report, made).encode()}
