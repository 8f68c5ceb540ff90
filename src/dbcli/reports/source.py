"""One study of one state of a warehouse, as the report's sections read it."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa

from dbcli.errors import UserError
from dbcli.manifests.study import QUESTION_STAGES, Study
from dbcli.messages import count, listing, suggestion
from dbcli.reports.content import Standing, visible
from dbcli.reports.privacy import public
from dbcli.warehouse.catalog import literal
from dbcli.warehouse.export import plain_table
from dbcli.warehouse.reader import Row, Snapshot

_OFFICIAL = {"gopro": "GoPro", "realblur_j": "RealBlur-J", "realblur_r": "RealBlur-R", "tum": "TUM"}
_DENSE = ", rendered by dbcli's dense method and not by the paper's"
_PARAMETER = re.compile(r"\$(\w+)")


@dataclass(frozen=True)
class QueryResult:
    #: As it was run, so that it pastes into `dbcli sql`.
    sql: str
    data: pa.Table

    @cached_property
    def rows(self) -> list[Row]:
        return list(self.data.to_pylist())

    def distinct(self, column: str) -> list[Any]:
        return list(dict.fromkeys(self.data[column].to_pylist()))

    def by(self, column: str) -> dict[Any, list[Row]]:
        split = defaultdict(list)
        for row in self.rows:
            split[row[column]].append(row)
        return dict(split)


def _spelt(value: str | list[str]) -> str:
    return literal(value) if isinstance(value, str) else f"[{', '.join(map(literal, value))}]"


class Source(Snapshot):
    study: str
    #: What methods are set against: `blur`, or one of the user's. Queries name it `$baseline`.
    baseline = "blur"
    #: The checks decide it.
    standing = Standing(True, "")
    #: Members of a series that are shown as any other method is, besides its last.
    singled_out: Collection[str] = ()
    #: Whether the report may show the user's images.
    with_pictures = True
    _KEPT = Snapshot._KEPT | {
        "answers", "compared_frames", "scene_gains", "unit_changes", "judged_values",
        "judged_contrasts", "item_values", "item_effects", "group_effects", "bootstrap_effects",
        "scores", "progress", "pending", "method_labels", "stages", "endpoint_evidence", "verdicts",
        "method_times", "study_facts", "report_methods", "leaderboard", "example_pictures",
        "error_examples", "confidence_scores", "trajectory_scores", "published_comparison",
        "grid_cells", "question_values", "frame_motion", "timeline", "stretch_timeline",
        "moving_stretches", "checked_frames", "pictured_frames", "gain_by_blur",
    }  # fmt: skip

    @classmethod
    def open(cls, warehouse: str | Path | None, study: str | None) -> "Source":
        latest = Snapshot.of(warehouse)
        latest.close()
        source = cls(latest.root, latest.parts)
        known = source.column(
            "select study from studies left join runs using (study) "
            "order by run_id desc nulls last, study"
        )
        if not known:
            raise UserError(f"{source.root} holds no study; run `dbcli compute` first.")
        if study is not None and study not in known:
            raise UserError(f"No study '{study}' is registered; {suggestion(study, set(known))}")
        source.study = study or known[0]
        return source

    def query(self, sql: str, **parameters: str | list[str]) -> QueryResult:
        """Run a query in which `$study` stands for the report's, and `$name` for a parameter."""
        values = {"baseline": self.baseline} | parameters | {"study": self.study}
        spelt = _PARAMETER.sub(lambda match: _spelt(values[match[1]]), sql)
        if spelt not in self._results:
            data = public(plain_table(self._prepared(sql).sql(spelt)))
            self._results[spelt] = QueryResult(spelt, data)
        return self._results[spelt]

    @cached_property
    def _results(self) -> dict[str, QueryResult]:
        return {}

    def set_baseline(self, baseline: str) -> None:
        if baseline != "blur":
            sql = "select distinct baseline from answers where study = $study"
            if baseline not in (known := {"blur", *self.query(sql).distinct("baseline")}):
                raise UserError(
                    f"No method of the study {self.study} is set against '{visible(baseline)}'; "
                    f"choose --baseline from {listing(known, 100)}."
                )
        self.baseline = baseline

    def known(self, typed: Sequence[str], names: Collection[str], noun: str) -> list[str]:
        """An option's values. One may list several with commas, unless it is a name itself."""
        split = ([value] if value in names else value.split(",") for value in typed)
        chosen = list(
            dict.fromkeys(name.strip() for part in split for name in part if name.strip())
        )
        for name in (name for name in chosen if name not in names):
            raise UserError(
                f"The study {self.study} has no {noun} '{visible(name)}'; {suggestion(name, names)}"
            )
        return chosen

    def caveat(self, result: QueryResult) -> str:
        """What a figure of these rows has to say of itself."""
        return self.standing.caveat(result.data)

    @property
    def series(self) -> dict[str, list[Row]]:
        """The rows of `method_series`, by series and in order."""
        sql = "from method_series where study = $study order by series, step"
        return self.query(sql).by("series")

    def shown(self, methods: Iterable[str]) -> list[str]:
        """Without the earlier members of a series, for which its curve stands."""
        earlier = {r["method"] for rows in self.series.values() for r in rows if not r["is_last"]}
        hidden = earlier - {self.baseline, *self.singled_out}
        return [method for method in methods if method not in hidden]

    @property
    def baseline_name(self) -> str:
        return "the blurred input" if self.baseline == "blur" else self.label(self.baseline)

    def pictures(self, stage: str, dataset: str) -> dict[tuple, Row]:
        """The rows of `example_pictures` by item, part, method and setting."""
        if not self.with_pictures:
            return {}
        sql = "from example_pictures where study = $study and stage = $stage and dataset = $dataset"
        rows = self.query(sql, stage=stage, dataset=dataset).rows
        return {(r["item_id"], r["part"], r["method"], r["setting"]): r for r in rows}

    @cached_property
    def settings(self) -> Study:
        [row] = self.query("select config from studies where study = $study").rows
        return Study.model_validate_json(row["config"])

    @cached_property
    def datasets(self) -> dict[str, Row]:
        """Each exposure is one. `swept` says that the user's name for it stands for several."""
        sql = (
            "select * exclude (root, details, options),\n"
            "    named_as in (select derived_from from datasets join study_datasets\n"
            "    using (dataset) where study = $study and derived_from is not null) as swept\n"
            "from datasets join study_datasets using (dataset) join exposures using (dataset)\n"
            "where study = $study order by kind, named_as, exposure_ms"
        )
        return {row["dataset"]: row for row in self.query(sql).rows}

    @cached_property
    def methods(self) -> dict[str, Row]:
        """The rows of `report_methods`, in their order."""
        sql = "from report_methods where study = $study order by method_order"
        return {row["method"]: row for row in self.query(sql).rows}

    @cached_property
    def metrics(self) -> dict[str, Row]:
        """In the leaderboard's order."""
        sql = "from metrics order by question_order(question), leaderboard_place, metric"
        return {row["metric"]: row for row in self.query(sql).rows}

    def metric_label(self, metric: str) -> str:
        row = self.metrics[metric]
        return visible(row["label"] + (f" ({row['unit']})" if row["unit"] else ""))

    @cached_property
    def stages_run(self) -> list[str]:
        sql = "from stages semi join enrolments using (study, stage) where study = $study"
        return self.query(f"{sql} order by stage_order").distinct("stage")

    @cached_property
    def absent(self) -> set[tuple[str, str]]:
        """Each data set and user's method that has no outputs for it."""
        rows = self.query("from supplied_methods where study = $study and kind = 'absent'").rows
        return {(row["dataset"], row["method"]) for row in rows}

    def in_order(self, methods: Iterable[str]) -> list[str]:
        wanted = set(methods)
        return [method for method in self.methods if method in wanted]

    def is_users(self, method: str) -> bool:
        """Whether it is the user's. One that is known only by its trajectories is, too."""
        return method not in self.methods or self.methods[method]["own"]

    def order(self, method: str) -> tuple[int, str]:
        return self.methods[method]["method_order"] if method in self.methods else 0, method

    def twins(self, methods: Collection[str]) -> list[str]:
        """The as-printed ones among these methods whose corrected form is among them too."""
        printed = (method for method in methods if self.methods[method]["printed"])
        return [method for method in printed if method.replace("_printed", "") in methods]

    def labels(self, methods: Iterable[str]) -> dict[str, str]:
        return {method: self.label(method) for method in self.in_order(methods)}

    def label(self, method: str) -> str:
        return visible(self.methods[method]["label"] if method in self.methods else method)

    def label_parts(self, method: str) -> tuple[str, ...]:
        """A method's name, and its settings where the label has any."""
        label = self.label(method)
        return (label,) if self.methods[method]["own"] else tuple(label.split(", ", 1))

    def dataset_name(self, named_as: str) -> str:
        """The printed form of a name that the user gave, which covers all its exposures."""
        official = _OFFICIAL.get(named_as)
        return official if official and official not in self.datasets else visible(named_as)

    def dataset_label(self, dataset: str) -> str:
        """A stored data set's printed name, with its exposure where there are several."""
        row = self.datasets.get(dataset)
        if row and row["swept"]:
            return f"{self.dataset_name(row['named_as'])} at {row['exposure_ms']:g} ms"
        return self.dataset_name(dataset)

    def with_labels(self, rows: Iterable[Row]) -> list[Row]:
        """The rows, with data sets and detectors under their printed names."""
        printed: Row = {"dataset": self.dataset_label, "detector": str.upper}
        return [row | {k: f(row[k]) for k, f in printed.items() if row.get(k)} for row in rows]

    def size(self, dataset: str) -> str:
        row = self.datasets[dataset]
        if row["kind"] != "pairs":
            return count(row["n_items"], "RGB-D sequence" if row["kind"] == "rgbd" else "recording")
        return f"{count(row['n_items'], 'pair')} in {count(row['n_groups'], 'scene')}"

    def protocol(
        self, name: str, dataset: str | None = None, methods: Iterable[str] | None = None
    ) -> str:
        """What a stage measured, in words. `methods` defaults to all of the stage's."""
        settings, stage = self.settings, self.settings.stage(name)
        side = settings.pixels.crop_px
        view = {
            "crop": f"grey centre crops of at most {side} × {side} px",
            "frame": "whole grey frames",
            "rgb": "whole RGB frames",
        }[stage.view]
        every = settings.odometry.score_every
        if name == "odometry":
            view += f" (one in {every} for pixels and features)"
        pairs = "all pairs" if stage.sample == "all" else "the fixed subset"
        kinds = {
            self.datasets[key]["kind"] == "pairs"
            for key in ([dataset] if dataset else self.datasets)
        }
        recorded = "every sequence" if name == "odometry" else self._scored_frames(dataset)
        sample = " or ".join(
            pairs if paired else recorded for paired in sorted(kinds, reverse=True)
        )
        if name in ("odometry", "tracking"):
            sample = recorded
        elif name not in QUESTION_STAGES:
            sample = "known blurs" if name == "calibration" else pairs
        shown = stage.methods if methods is None else methods
        if all(
            m in ("blur", "sharp", "placebo", "sharpen") or m not in stage.methods for m in shown
        ):
            return f"{view} of {sample}"
        boundary = "reflection" if stage.boundary == "reflect" else stage.boundary
        return (
            f"{view} of {sample}, with T = {settings.deconvolution.iterations} and a {boundary} "
            "boundary for Richardson–Lucy"
        )

    def _scored_frames(self, dataset: str | None) -> str:
        """Which frames of recordings the three questions have scored."""
        parts = self.query("from stretch_counts where study = $study and n_scored < n_stretches")
        sampled = self.query("from partly_scored_methods where study = $study order by all").rows
        partial = [name for name in parts.distinct("dataset") if dataset in (None, name)]
        words = "an even share of each recording" if partial else "each whole recording"
        methods = {row["method"] for row in sampled if dataset in (None, row["dataset"])}
        return f"{words} (a sample for {listing(map(self.label, methods))})" if methods else words

    def exposure(self, datasets: Collection[str] | None = None) -> str:
        """Says where the blur of RGB-D frames is rendered, and not the camera's."""
        rendered = defaultdict(list)
        for dataset, row in self.datasets.items():
            if row["rendering"] and (datasets is None or dataset in datasets):
                rendered[row["named_as"], row["rendering"]].append(f"{row['exposure_ms']:g}")
        return " ".join(
            f"{self.dataset_name(name)} has a synthetic exposure of {' or '.join(lengths)} ms"
            f"{_DENSE if rendering == 'dense' else ''}."
            for (name, rendering), lengths in rendered.items()
        )

    @property
    def matching(self) -> str:
        features = self.settings.features
        return (
            f"{features.cap} features, ratio {features.ratio:g}, {features.model}, "
            f"{features.threshold_px:g} px"
        )
