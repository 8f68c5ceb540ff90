"""The rows of `answers` as a table for the terminal and the page: methods by questions."""

from dataclasses import dataclass, replace
from string import ascii_letters
from typing import NamedTuple

from dbcli.reports.source import QueryResult, Source
from dbcli.warehouse.reader import Row

QUESTIONS = ("pixels", "matches", "trajectory")
MARKS = {"helps": "▲ helps", "hurts": "▼ hurts", "inconclusive": "○ inconclusive"}
RECORDINGS = "on these recordings"
#: What the quantities that answer a question mean, in a few words.
MEANINGS = {
    "psnr_rgb": "closeness to the sharp frame",
    "psnr_aligned": "closeness to the sharp frame, once aligned",
    "net_matches": "correct minus wrong matches between two frames",
    "net_anchored": "correct minus wrong matches with the sharp frame",
    "step_accuracy": "1 for the camera's true motion, 0 if lost",
    "ate_rmse_m": "distance from the true path, so less is better",
    "flow_agreement": "1 if the poses explain the motion in the input's frames, 0 if not",
}
#: The quantities by which a user's tracker is judged.
TRACKER_SCORES = {"ate_rmse_m": "ATE (m)", "flow_agreement": "Flow agreement"}
_SQL = """select answers.*, label, unit, decimals, quantity
from answers left join metrics using (metric)
where study = $study and stored_dataset = $dataset and baseline = $baseline
order by natural_key(method), method, question_order(answers.question), tracker nulls first"""

#: A question, and the user's tracker that answers it.
Key = tuple[str, str | None]


class QuestionColumn(NamedTuple):
    title: str
    #: The metric's label and unit. Empty where the question has no answer.
    metric: str
    explanation: str

    @property
    def heading(self) -> str:
        return ": ".join(filter(None, (self.title, self.metric)))


@dataclass(frozen=True)
class Answers:
    """The answers for one data set, at one exposure."""

    dataset: str
    #: The data set's printed name, and the exposure where it has several.
    name: str
    exposure_ms: float | None
    #: Whether the data set has answers at a longer exposure, which then stands for it.
    further: bool
    level: str
    result: QueryResult
    columns: dict[Key, QuestionColumn]
    #: The user's methods, or else the built-in ones, and then the sharp frames.
    rows: dict[str, dict[Key, Row]]

    @property
    def place(self) -> str:
        return self.name + ("" if self.exposure_ms is None else f" at {self.exposure_ms:g} ms")

    @property
    def cells(self) -> list[Row]:
        return [cells[key] for cells in self.rows.values() for key in self.columns if key in cells]

    @property
    def answered(self) -> bool:
        return any(row["verdict"] for row in self.cells)

    @property
    def on_scenes(self) -> bool:
        return any(row["scope"] == "scenes" for row in self.cells)

    def letters(self) -> dict[str, str]:
        """A letter for each reason why a cell is inconclusive or has no answer."""
        return lettered(self.cells)


def unanswered(tables: list[Answers]) -> list[str]:
    """Why data sets have no answer at all. Those with the same reasons share a sentence."""
    places: dict[str, list[str]] = {}
    for answers in (table for table in tables if not table.answered):
        rows = answers.result.rows
        why = reasons_of(rows) if rows else "pixels, two_view and tracking have run no method there"
        places.setdefault(why, []).append(answers.place)
    return [f"No answers on {', '.join(names)}: {why}." for why, names in places.items()]


def reasons_of(rows: list[Row]) -> str:
    """A remedy that several reasons end with is said once, after them all."""
    causes, _, remedies = zip(*(row["reason"].partition("; ") for row in rows), strict=True)
    return "; ".join(filter(None, dict.fromkeys([*causes, *remedies])))


def lettered(rows: list[Row]) -> dict[str, str]:
    reasons = dict.fromkeys(r["reason"] for r in rows if r["verdict"] not in ("helps", "hurts"))
    return {reason: ascii_letters[i % 52] * (1 + i // 52) for i, reason in enumerate(reasons)}


def all_answers(source: Source) -> list[Answers]:
    tables = []
    for dataset, stored in source.datasets.items():
        result = source.query(_SQL, dataset=dataset)
        by_method = result.by("method")
        shown = source.shown(filter(source.is_users, by_method)) or source.in_order(by_method)
        rows = {
            method: {(row["question"], row["tracker"]): row for row in by_method[method]}
            for method in sorted({*shown, "sharp"} & by_method.keys(), key=source.order)
        }
        tables.append(
            Answers(
                dataset,
                source.dataset_name(stored["named_as"]),
                stored["exposure_ms"] if stored["swept"] else None,
                False,
                f"{100 - source.settings.statistics.alpha * 100:g}%",
                result,
                _columns([row for cells in rows.values() for row in cells.values()]),
                rows,
            )
        )
    # The data set that answers most comes first.
    tables.sort(key=lambda table: -sum(bool(column.metric) for column in table.columns.values()))
    names = list(dict.fromkeys(table.name for table in tables))
    tables.sort(key=lambda table: (names.index(table.name), table.exposure_ms or 0))
    longest = {table.name: table for table in tables if table.answered}
    return [replace(table, further=longest.get(table.name, table) is not table) for table in tables]


def _columns(rows: list[Row]) -> dict[Key, QuestionColumn]:
    """A user's tracker takes the place of the built-in one where that has no answer."""
    columns: dict[Key, QuestionColumn] = {
        (q, None): QuestionColumn(q.capitalize(), "", "") for q in QUESTIONS
    }
    for row in sorted(rows, key=lambda row: row["tracker"] or ""):
        key = row["question"], row["tracker"]
        if row["tracker"]:
            title = f"Trajectory by {row['tracker']}"
            quantity = row["quantity"]
            columns[key] = QuestionColumn(title, TRACKER_SCORES[quantity], MEANINGS[quantity])
        elif row["verdict"]:
            metric = row["label"] + (f" ({row['unit']})" if row["unit"] else "")
            columns[key] = QuestionColumn(
                columns[key].title, metric, MEANINGS.get(row["quantity"], "")
            )
    if len(columns) > len(QUESTIONS) and not columns["trajectory", None].metric:
        del columns["trajectory", None]
    return columns


def stated(row: Row) -> str:
    """A verdict as it is printed, with its scope where that is only the recordings."""
    mark = MARKS[row["verdict"]]
    return f"{mark} {RECORDINGS}" if row["scope"] == "recordings" else mark
