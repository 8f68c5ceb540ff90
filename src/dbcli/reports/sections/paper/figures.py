"""The content of the paper's Figures 2 to 8, its parameter heat map, and the trajectories."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from dbcli.reports.cells import number
from dbcli.reports.content import Block, Figure, Fold, Section, file_stem, visible
from dbcli.reports.drawing.charts import boxes
from dbcli.reports.drawing.curves import Paths, confidence, paths
from dbcli.reports.drawing.frames import with_errors
from dbcli.reports.drawing.gains import Tile, tile_panels
from dbcli.reports.drawing.plates import plate
from dbcli.reports.marks import Panel, Strip
from dbcli.reports.sections.paper.contrasts import boundaries, direct_contrasts, feature_contrasts
from dbcli.reports.source import Source
from dbcli.warehouse.reader import Row

_MOST_PATHS = 4
_CHOICES = {
    "failure": "on which the paper's structure-tensor branch loses most PSNR",
    "typical": "whose blurred input has the median PSNR",
}


def section(source: Source) -> Section:
    makers: Sequence[tuple[str, Callable[[Source], Iterator[Block]]]] = (
        ("restoration", _spread),
        ("restoration", direct_contrasts),
        ("restoration", _confidence),
        ("boundary", boundaries),
        ("restoration", _errors),
        ("features", feature_contrasts),
        ("odometry", _ate_changes),
        ("odometry", _trajectories),
        ("features", _parameter_grid),
    )
    blocks = [
        block for stage, make in makers if stage in source.stages_run for block in make(source)
    ]
    intro = "Numbered as in the paper. A figure whose stage or methods did not run is left out."
    return Section("figures", "Figures", blocks, intro)


def _spread(source: Source) -> Iterator[Figure]:
    result = source.query("from psnr_spread where study = $study order by dataset, method")
    if result.rows:
        caption = (
            f"Change in PSNR of single images, on {source.protocol('restoration')}. A bar spans "
            "the quartiles and a line the 5th to 95th percentile; the tick is the median and the "
            "diamond the mean."
        )
        sizes = {name: row["n_items"] for name, row in source.datasets.items()}
        if fewer := {r["method"] for r in result.rows if r["n_items"] < sizes.get(r["dataset"], 0)}:
            caption += f" Not on every pair: {'; '.join(source.labels(fewer).values())}."
        labels = source.labels(result.distinct("method"))
        panels = [
            boxes(source.dataset_label(dataset), rows, labels)
            for dataset, rows in result.by("dataset").items()
        ]
        title, strips = "Figure 2. Spread over images", [Strip(panels, separate=True)]
        yield plate("figure_02", title, caption, result.sql, source.caveat(result), strips)


def _confidence(source: Source) -> Iterator[Figure]:
    """Draws the corrected branch if it was run. The printed one has the same confidence."""
    where = "where study = $study and stage = 'restoration' and metric = 'psnr'"
    methods = source.query(f"select distinct method from confidence_scores {where}")
    for method in source.in_order(methods.distinct("method"))[:1]:
        where += " and method = $method order by all"
        scores = source.query(f"from confidence_scores {where}", method=method)
        curves = source.query(f"from confidence_curves {where}", method=method)
        threshold = source.settings.deconvolution.confidence_threshold
        panels = [
            confidence(
                source.dataset_label(dataset), rows, curves.by("dataset")[dataset], threshold
            )
            for dataset, rows in scores.by("dataset").items()
        ]
        caption = (
            f"Top: each image's change in grey PSNR under the ungated branch {method}, by its "
            "confidence. Below: what a threshold would accept, its mistakes, and the mean change "
            f"when rejected images stay as they are. The dashed line is c = {threshold:g}. The "
            "curves are diagnostic, and no threshold was chosen from them."
        )
        title, sql = "Figure 4. Confidence and thresholds", f"{scores.sql};\n{curves.sql}"
        strips = [Strip(panels, separate=True)]
        yield plate("figure_04", title, caption, sql, source.caveat(scores), strips)


def _errors(source: Source) -> Iterator[Figure]:
    for dataset in source.datasets:
        sql = "from error_examples where study = $study and dataset = $dataset order by method"
        result = source.query(sql, dataset=dataset)
        stored = {(k[0], k[2]): row for k, row in source.pictures("restoration", dataset).items()}
        rows = {r["method"]: r for r in result.rows if (r["item_id"], r["method"]) in stored}
        if "blur" not in rows:
            continue
        item, choice = rows["blur"]["item_id"], _CHOICES[rows["blur"]["choice"]]
        blurred = stored[item, "blur"]
        sharp = {"image": blurred["reference"], "detail": blurred["reference_detail"]}
        columns = [("Reference", "", blurred | sharp | {"error_map": None})]
        for method in sorted(source.in_order(rows), key=lambda method: method != "blur"):
            label, *notes = source.label_parts(method)
            if rows[method]["seed"] is not None:
                label = label.replace("mean", "(first seed)")
            notes.append(number(rows[method]["psnr"], ".2f") + " dB")
            columns.append((label, "; ".join(notes), stored[item, method]))
        yield plate(
            file_stem("figure_06", dataset),
            f"Figure 6. Outputs and their errors on {source.dataset_label(dataset)}",
            f"{item}, the pair of the subset {choice}, at its own intensities. The second row "
            "enlarges the boxed centre, and the third is the absolute error, from black for 0 to "
            f"pale yellow for 0.25 or more. Scored on {source.protocol('restoration')}.",
            result.sql,
            source.caveat(result),
            [Strip([with_errors(picture, name, note) for name, note, picture in columns])],
        )


def _ate_changes(source: Source) -> Iterator[Figure]:
    sql = (
        "select dataset, metric, method, item_id, 1000 * difference as change_mm\n"
        "from item_effects "
        "where study = $study and dataset = $dataset and baseline = 'blur'\n"
        "    and setting = 'primary'\n"
        "    and metric in (select metric from metrics where quantity = 'ate_rmse_m')\norder by all"
    )
    for dataset in _sequence_sets(source):
        result = source.query(sql, dataset=dataset)
        if not result.rows:
            continue
        labels = source.labels(result.distinct("method"))
        sequences = {name: _sequence_label(name) for name in sorted(result.distinct("item_id"))}
        most, panels = max(map(abs, result.distinct("change_mm"))) or 1, list[Panel]()
        for metric, rows in result.by("metric").items():
            tiles = [
                Tile(row["method"], row["item_id"], number(mm, "+.1f"), -mm / most)
                for row in rows
                for mm in [row["change_mm"]]
            ]
            title = f"{source.metrics[metric]['detector'].upper()}: ΔATE (mm)"
            panels += tile_panels(tiles, labels, sequences, title)
        yield plate(
            file_stem("figure_08", dataset),
            f"Figure 8. Change in trajectory error on {source.dataset_label(dataset)}",
            "ATE RMSE minus the blurred input's, in millimetres, for each sequence. Negative "
            f"(blue) is better. Seeds are averaged. {source.exposure([dataset])}".strip(),
            result.sql,
            source.caveat(result),
            [Strip(panels)],
        )


def _trajectories(source: Source) -> Iterator[Figure]:
    detector = source.settings.features.detectors[0]
    sql = (
        "from trajectory_paths\nwhere study = $study and dataset = $dataset "
        "and detector = $detector order by item_id, method"
    )
    for dataset in _sequence_sets(source):
        result = source.query(sql, dataset=dataset, detector=detector)
        if not result.rows:
            continue
        others = source.in_order(set(result.distinct("method")) - {"blur"})
        shown = ([m for m in others if source.methods[m]["own"]] or others[:1])[:_MOST_PATHS]
        methods = {method: source.label(method) for method in ("blur", *shown)}
        panels = []
        for item, rows in result.by("item_id").items():
            estimates = {row["method"]: np.array(row["estimate"]) for row in rows}
            recording = Paths(np.array(rows[0]["truth"]), estimates)
            panels.append(paths(_sequence_label(item), recording, methods))
        yield plate(
            file_stem("trajectories", dataset),
            f"Trajectories on {source.dataset_label(dataset)}",
            f"{detector.upper()} odometry after rigid alignment, in the plane in which the camera "
            "moves most. A dot marks the start. The view trajectories holds every method's.",
            result.sql,
            source.caveat(result),
            [Strip(panels)],
        )


def _parameter_grid(source: Source) -> Iterator[Block]:
    sql = (
        "select dataset, method, detector, model, ratio, threshold_px, 1000 * mean as change\n"
        "from grid_cells where study = $study and dataset = $dataset\n"
        "order by detector, model desc, ratio, threshold_px, method"
    )
    for dataset in source.datasets:
        result = source.query(sql, dataset=dataset)
        if not result.rows:
            continue
        methods = result.distinct("method")
        labels = source.labels(set(methods) - set(source.twins(methods)))
        points = {point: point for point in map(_point, result.rows)}
        most, panels = max(map(abs, result.distinct("change"))) or 1, list[Panel]()
        for detector, rows in result.by("detector").items():
            tiles = [
                Tile(r["method"], _point(r), number(r["change"], "+.0f"), r["change"] / most)
                for r in rows
            ]
            panels += tile_panels(tiles, labels, points, f"{detector.upper()}: Δq_norm × 1000")
        title = f"Parameter heat map on {source.dataset_label(dataset)}"
        caption = (
            "Mean change in q_norm, in thousandths, by model (H for homography, A for "
            "affine), ratio and RANSAC threshold in px. Positive (blue) is better. The settings "
            "share their images, so they are no replications."
        )
        name = file_stem("parameter_grid", dataset)
        figure = plate(name, title, caption, result.sql, source.caveat(result), [Strip(panels)])
        yield Fold(title, [figure])


def _sequence_sets(source: Source) -> list[str]:
    return [name for name, row in source.datasets.items() if row["kind"] != "pairs"]


def _sequence_label(name: str) -> str:
    return visible(name.replace("rgbd_dataset_freiburg", "fr"))


def _point(row: Row) -> str:
    return f"{row['model'][0].upper()}\n{row['ratio']:g}\n{row['threshold_px']:g}"
