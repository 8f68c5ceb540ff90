"""Figures 3, 5 and 7: rows of `bootstrap_effects` as means with their intervals."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping

from dbcli.reports.content import Figure
from dbcli.reports.drawing.charts import Estimate, forest
from dbcli.reports.drawing.plates import plate
from dbcli.reports.marks import Strip
from dbcli.reports.source import Source
from dbcli.warehouse.reader import Row

_INTERVALS = "with 95% cluster-bootstrap intervals"
#: A row's axis label and its series.
Placing = Callable[[Row], tuple[str, str]]


def direct_contrasts(source: Source) -> Iterator[Figure]:
    axes = {"psnr": "Difference in PSNR (dB)", "lpips": "Difference in LPIPS"}
    yield from _forest(
        source,
        "figure_03",
        "Figure 3. Paired contrasts between methods",
        f"Mean differences on the same images, {_INTERVALS}. Grey ticks are the groups' means. "
        f"Scored on {source.protocol('restoration')}.",
        "from direct_contrasts where study = $study\n"
        "order by metric desc, dataset, method, baseline",
        lambda row: (axes[row["metric"]], ""),
    )


def boundaries(source: Source) -> Iterator[Figure]:
    axes = {
        "psnr": "ΔPSNR, whole frame (dB)",
        "psnr_interior": "ΔPSNR, interior (dB)",
        "border_rmse": "ΔRMSE on the border",
    }

    def placing(row: Row) -> tuple[str, str]:
        boundary = row["setting"].partition("=")[2] or source.settings.stage("boundary").boundary
        return axes[row["metric"]], "Zero padding" if boundary == "zero" else "Reflection"

    yield from _forest(
        source,
        "figure_05",
        "Figure 5. The convolution's boundary",
        f"Mean changes from the blurred input, {_INTERVALS}. PSNR is of grey intensities. The "
        f"interior leaves out a border of {source.settings.pixels.border_px} px.",
        "from bootstrap_effects\n"
        "where study = $study and stage = 'boundary' and baseline = 'blur'\n"
        "    and metric in ('psnr', 'psnr_interior', 'border_rmse')\n"
        "order by dataset, metric = 'border_rmse', metric, method, setting",
        placing,
    )


def feature_contrasts(source: Source) -> Iterator[Figure]:
    yield from _forest(
        source,
        "figure_07",
        "Figure 7. Feature contrasts",
        f"Mean changes in q_norm, {_INTERVALS} ({source.matching}). A row is against the blurred "
        "input unless it names another method.",
        "from bootstrap_effects\n"
        "where study = $study and stage = 'features' and setting = 'primary'\n"
        "    and metric in (select metric from metrics where quantity = 'q_norm')\n"
        "order by dataset, metric, method, baseline",
        lambda row: ("Δq_norm", source.metrics[row["metric"]]["detector"].upper()),
    )


def _forest(
    source: Source, name: str, title: str, caption: str, sql: str, placing: Placing
) -> Iterator[Figure]:
    result = source.query(sql)
    by_panel: dict[tuple[str, str], list[Estimate]] = defaultdict(list)
    for row in result.rows:
        axis, series = placing(row)
        ends = row["mean"], row["ci_low"], row["ci_high"]
        estimate = Estimate(_key(row), series, *ends, row.get("group_means", ()))
        by_panel[source.dataset_label(row["dataset"]), axis].append(estimate)
    if by_panel:
        rows, names = _labels(source, result.rows), sorted({placing(r)[1] for r in result.rows})
        panels = [forest(*headings, shown, rows, names) for headings, shown in by_panel.items()]
        strips = [Strip(panels, separate=True)]
        yield plate(name, title, caption, result.sql, source.caveat(result), strips)


def _key(row: Row) -> str:
    return repr((row["method"], row["baseline"]))


def _labels(source: Source, rows: list[Row]) -> Mapping[str, str]:
    def order(row: Row) -> tuple[bool, int, int]:
        places = (source.methods[row[side]]["method_order"] for side in ("method", "baseline"))
        return row["baseline"] != "blur", next(places), next(places)

    return {
        _key(row): source.label(row["method"])
        + ("" if row["baseline"] == "blur" else f"\nminus {source.label(row['baseline'])}")
        for row in sorted(rows, key=order)
    }
