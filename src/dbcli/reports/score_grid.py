"""Rows of `compared_scores` as a grid of methods by data sets and metrics, the best in bold."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from dbcli.messages import count
from dbcli.reports.about import About
from dbcli.reports.cells import MISSING, number
from dbcli.reports.content import Cell, Heading
from dbcli.reports.source import Source
from dbcli.warehouse.reader import Row

ABSENT = Cell("absent", tone="missing")
_ARROWS = {1: " ↑", -1: " ↓", None: ""}


@dataclass(frozen=True)
class ScoreGrid:
    source: Source
    methods: Sequence[str]
    #: The rows of each column, by data set and metric. All rows of a column are of one stage.
    columns: Mapping[tuple[str, str], Sequence[Row]]
    about: About | None = None
    #: What follows a score, by data set, metric and method.
    marks: Mapping[tuple[str, str, str], str] = field(default_factory=dict)

    def header(self) -> list[Heading]:
        scores = (self._heading(*column) for column in self.columns)
        return [Heading("Method"), *self._about.columns(self.methods), *scores]

    def rows(self) -> list[list[Cell]]:
        sql = "from note_lossy_outputs where study = $study"
        lossy = self.source.query(sql).distinct("method")
        names = [
            replace(self._about.name(method), notes=("(lossy files)",) if method in lossy else ())
            for method in self.methods
        ]
        further = self._about.columns(self.methods).values()
        scores = (self._cells(*column) for column in self.columns)
        return [list(row) for row in zip(names, *further, *scores, strict=True)]

    def sizes(self) -> str:
        """The items behind the means. Some metrics have fewer than their data set's others."""
        by_dataset: dict[str, dict[int, list[str]]] = {}
        for (dataset, metric), rows in self.columns.items():
            by_size = by_dataset.setdefault(dataset, {})
            by_size.setdefault(max(row["n_items"] for row in rows), []).append(self._label(metric))
        parts = []
        for dataset, by_size in by_dataset.items():
            most, *fewer = sorted(by_size, reverse=True)
            noun = "pair" if self.source.datasets[dataset]["kind"] == "pairs" else "recording"
            others = "; ".join(f"{size:,} for {', '.join(by_size[size])}" for size in fewer)
            label = self.source.dataset_label(dataset)
            parts.append(f"{count(most, noun)} of {label}" + (f" ({others})" if others else ""))
        return f"Scored: {', '.join(parts)}."

    def footnotes(self, rows: Sequence[Sequence[Cell]]) -> Iterator[str]:
        yield "Bold marks the best mean as printed, and is no test."
        if any(map(_rests_on_one, self.columns.values())):
            yield "A column that rests on one pair or one trajectory has no best."
        if not all(row["all_items"] for column in self.columns.values() for row in column):
            yield "A score with an n is from other items than its neighbours, and does not compete."
        if bounds := [m for m in self.methods if self.source.methods[m]["reference_assisted"]]:
            labels = ", ".join(self._about.name(method).text for method in bounds)
            yield f"What sees the reference does not compete: {labels}."
        if any(MISSING in row for row in rows):
            yield "n/a: no score under that column's protocol."
        if any(ABSENT in row for row in rows):
            yield "An absent method has no outputs for that data set."

    @property
    def _about(self) -> About:
        return self.about or About(self.source)

    def _label(self, metric: str) -> str:
        return self.source.metrics[metric]["label"]

    def _heading(self, dataset: str, metric: str) -> Heading:
        row = self.source.metrics[metric]
        unit = f" ({row['unit']})" if row["unit"] else ""
        text = row["label"] + _ARROWS[row["direction"]] + unit
        return Heading(text, True, self.source.dataset_label(dataset), row["description"])

    def _cells(self, dataset: str, metric: str) -> list[Cell]:
        declared, rows = self.source.metrics[metric], self.columns[dataset, metric]
        spec, direction = f".{declared['decimals']}f", declared["direction"]
        rows = [row for row in rows if row["method"] in self.methods]
        contest = direction and not _rests_on_one(rows)
        rivals = [row["mean"] for row in rows if row["competes"] and contest]
        best = number(max(rivals, key=lambda x: direction * x), spec) if len(rivals) > 1 else None
        cells = {
            row["method"]: Cell(
                text := number(row["mean"], spec),
                tuple(filter(None, [self.marks.get((dataset, metric, row["method"])), _n(row)])),
                "best" if row["competes"] and text == best else "",
            )
            for row in rows
        }
        return [
            cells.get(method, ABSENT if (dataset, method) in self.source.absent else MISSING)
            for method in self.methods
        ]


def _rests_on_one(rows: Sequence[Row]) -> bool:
    return all(row["n_frames"] == 1 for row in rows)


def _n(row: Row) -> str:
    return "" if row["all_items"] else f"(n = {row['n_frames']:,})"
