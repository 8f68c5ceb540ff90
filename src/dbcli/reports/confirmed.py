"""Which differences from a baseline the rule confirms, as marks in a table of mean scores."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from dbcli.reports.source import Source
from dbcli.warehouse.reader import Row

MARKS = {"helps": "†", "hurts": "‡"}
#: Customary scores get no verdict. Each takes that of the same score on unrounded RGB frames.
_TESTED_AS = {"psnr_8bit": "psnr_rgb", "ssim_gaussian": "ssim_rgb", "ssim_matlab": "ssim_rgb"}
_SQL = """select stage, dataset, method, metric, verdict, scope from endpoint_evidence
where study = $study and baseline = $baseline and verdict is not null order by all"""


@dataclass(frozen=True)
class Confirmed:
    source: Source
    #: The rows of `compared_scores` in each column, by data set and metric.
    columns: Mapping[tuple[str, str], Sequence[Row]]

    def marks(self) -> dict[tuple[str, str, str], str]:
        """By data set, metric and method. The printed means must differ as the verdict says."""
        marks = {}
        for (dataset, metric), rows in self.columns.items():
            means = {row["method"]: row["mean"] for row in rows}
            for test in self._tests(dataset, metric) if self.source.baseline in means else ():
                change = means[test["method"]] - means[self.source.baseline]
                gain = change * self.source.metrics[metric]["direction"]
                if gain and test["verdict"] == ("helps" if gain > 0 else "hurts"):
                    marks[dataset, metric, test["method"]] = MARKS[test["verdict"]]
        return marks

    def footnotes(self, baseline_name: str) -> Iterator[str]:
        source, tests = self.source, {column: self._tests(*column) for column in self.columns}
        level = f"{source.settings.statistics.alpha * 100:g}%"
        yield (
            f"† better and ‡ worse than {baseline_name}, beyond noise and by a paired test at "
            f"{level}, with no correction for the number of columns."
        )
        marks = self.marks()
        few = dict.fromkeys(
            source.dataset_label(dataset)
            for (dataset, metric), rows in tests.items()
            for row in rows
            if row["scope"] != "scenes" and (dataset, metric, row["method"]) in marks
        )
        if few:
            yield (
                f"Where a column of {', '.join(few)} has under six scenes, its marks hold for "
                "those recordings only."
            )
        tested = dict.fromkeys(metric for (_, metric), rows in tests.items() if rows)
        for metric in (metric for metric in tested if metric in _TESTED_AS):
            yield f"{self._label(metric)} is tested as {self._label(_TESTED_AS[metric])}."
        if untested := dict.fromkeys(self._label(m) for _, m in tests if m not in tested):
            yield f"Not tested: {', '.join(untested)}."

    def _tests(self, dataset: str, metric: str) -> list[Row]:
        rows = self.columns[dataset, metric]
        wanted = {(row["stage"], row["method"], _TESTED_AS.get(metric, metric)) for row in rows}
        tests = self.source.query(_SQL).by("dataset").get(dataset, ())
        return [test for test in tests if (test["stage"], test["method"], test["metric"]) in wanted]

    def _label(self, metric: str) -> str:
        return self.source.metrics[metric]["label"]
