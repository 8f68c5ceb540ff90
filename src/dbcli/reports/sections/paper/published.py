"""The paper's figures beside ours, wherever the two can be compared."""

from dbcli.manifests.paper.published import CITATION
from dbcli.reports.cells import Column, laid_out
from dbcli.reports.content import Block, Fold, Remarks, Section, Table
from dbcli.reports.conventions import defined
from dbcli.reports.source import Source

_SQL = """from published_comparison
where study = $study and comparability = $kind
order by row_order"""
_COLUMNS = [
    Column("In the paper", ["{paper_table}"]),
    Column("Data set", ["{dataset}"]),
    Column("Row", ["{row_label}"]),
    Column("Column", ["{column_label}"]),
    Column("Published", ["{published}"]),
    Column("Measured", ["{measured}"]),
]
_KINDS = {
    "comparable": (
        "All pairs of the complete official test sets, with the paper's settings and its "
        "estimators as printed. The paper leaves open the intensity scale behind its confidence, "
        "so rows that depend on that score may differ for that reason alone.",
        Column("Published lies in our interval", ["{within_interval}"]),
    ),
    "different sample": (
        "The paper's subset, calibration images and TUM sequences cannot be recovered, so these "
        "figures come from different samples and need not agree.",
        Column("Comparability", ["{comparability}"]),
    ),
}


def section(source: Source) -> Section:
    blocks: list[Block] = []
    for kind, (caption, last) in _KINDS.items():
        if (result := source.query(_SQL, kind=kind)).rows:
            name, title = f"published_{kind.split()[0]}", f"Published against measured: {kind}"
            header, rows = laid_out([*_COLUMNS, last], source.with_labels(result.rows))
            caption += (
                f" Published figures are from {CITATION}. {defined(source, ['psnr', 'ssim'])}"
            )
            table = Table(name, title, caption, result.sql, result.data, header, rows)
            blocks.append(table if kind == "comparable" else Fold(title, [table]))
    others = source.query(_SQL, kind="not comparable")
    if others.rows or not blocks:
        subject = "The other results" if blocks else "These results"
        reasons = "; ".join(sorted(filter(None, others.distinct("reason")))) or "not measured"
        line = (
            f"{subject} are not comparable with the published ones ({reasons}), so only "
            "Tables 4 and 14 quote those. A comparison needs the study paper on the complete "
            "official test sets of GoPro and RealBlur."
        )
        blocks.append(Remarks([line]))
    return Section("published", "Published", blocks)
