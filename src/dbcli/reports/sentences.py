"""The answers in plain words."""

from collections.abc import Iterable, Iterator, Sequence

from dbcli.messages import count
from dbcli.reports.changes import median, reading
from dbcli.reports.content import MethodSentence, visible
from dbcli.reports.questions import RECORDINGS, Answers, Key, reasons_of
from dbcli.reports.source import Source
from dbcli.warehouse.reader import Row

_VERBS = {"helps": "helps", "hurts": "hurts", "inconclusive": "is inconclusive"}
_DEMO_METHODS = {
    "known_blur": "deconvolves the true blur",
    "oversharpened": "a strong unsharp mask",
    "phantom_detail": "invented texture",
}

_TRIPLES = "from tracker_triples where study = $study and dataset = $dataset and tracker = $tracker"


def findings(source: Source, tables: Sequence[Answers]) -> Iterator[MethodSentence]:
    """One sentence for each of the user's methods, over all data sets."""
    methods = {method for table in tables for method in table.rows if source.is_users(method)}
    against = "" if source.baseline == "blur" else f", against {source.baseline_name},"
    is_demo = all(row["simulated"] for row in source.datasets.values())
    for method in sorted(methods, key=source.order):
        cells = [(table, row) for table in tables for row in table.rows.get(method, {}).values()]
        clauses = [
            f"{verb} {_clause(matching, tables)}"
            for verdict, verb in _VERBS.items()
            if (matching := [cell for cell in cells if cell[1]["verdict"] == verdict])
        ]
        rest = "; it ".join(clauses) or f"has no answer: {reasons_of([row for _, row in cells])}"
        about = f" ({_DEMO_METHODS[method]})" if is_demo and method in _DEMO_METHODS else ""
        yield MethodSentence(method, f"{about}{against} {rest}.")


def series_notes(source: Source) -> Iterator[str]:
    for rows in source.series.values():
        first, last = (source.label(row["method"]) for row in (rows[0], rows[-1]))
        yield (
            f"{first} to {last} are a series of {len(rows)}, which the page draws as a curve. "
            f"Here {last} stands for them all; add --method LABEL to see another."
        )


def flow_notes(source: Source, tables: Sequence[Answers]) -> Iterator[str]:
    """What an answer without ground truth rests on, and what it cannot see."""
    for answers in tables:
        by_flow = (row for row in answers.cells if row["quantity"] == "flow_agreement")
        for tracker in sorted({row["tracker"] for row in by_flow if row["verdict"]}):
            [basis] = source.query(_TRIPLES, dataset=answers.dataset, tracker=tracker).rows
            rests_on = " ".join(_basis(basis))
            yield (
                f"{answers.place} has no ground truth, so {visible(tracker)} is judged by flow "
                f"agreement, which cannot see slow drift or a missed loop. {rests_on}"
            )


def _basis(row: Row) -> Iterator[str]:
    """`row` is of the view `tracker_triples`."""
    yield f"It rests on {count(row['n_triples'] or 0, 'triple')} of frames."
    if row["n_dropped"]:
        yield f"In {row['n_dropped']:,} more, too few corners could be followed."
    if row["n_unjudged"]:
        yield f"Left out, with under six triples: {count(row['n_unjudged'], 'recording')}."
    if row["n_found"]:
        yield f"COLMAP found the camera of {count(row['n_found'], 'recording')} on the input."
    if row["n_guessed"]:
        guessed = count(row["n_guessed"], "recording")
        yield f"The camera of {guessed} is only a guess; give the data option calibration."


def rule(source: Source, tables: Sequence[Answers]) -> Iterator[str]:
    """What the verdicts that are shown mean."""
    scopes = {row["scope"] for table in tables for row in table.cells if row["verdict"]}
    level = f"{source.settings.statistics.alpha * 100:g}%"
    meanings = {
        "scenes": f"“Helps” means that most scenes get better by more than noise (sign test at "
        f"{level}).",
        "recordings": f"With under six scenes, a verdict holds only {RECORDINGS}: their mean "
        "changed by more than noise, in a test of short stretches of frames, or of your tracker's "
        "runs.",
    }
    if said := [text for scope, text in meanings.items() if scope in scopes]:
        yield " ".join([*said, "“Inconclusive” does not rule out an effect."])


def _clause(cells: Sequence[tuple[Answers, Row]], tables: Sequence[Answers]) -> str:
    """Questions that have one verdict in the same places are named together."""
    by_question: dict[Key, list[tuple[Answers, Row]]] = {}
    for answers, row in cells:
        by_question.setdefault((row["question"], row["tracker"]), []).append((answers, row))
    by_places: dict[str, list[str]] = {}
    throughout = len(tables) > 1 and all(row["scope"] == "recordings" for _, row in cells)
    for (question, tracker), asked in by_question.items():
        subject = f"{question} by {tracker}" if tracker else question
        if len(tables) == 1:
            [(_, row)] = asked
            doubt = row["reason"] if row["verdict"] == "inconclusive" else median(row)
            subject += f" ({'; '.join(filter(None, [reading(row), doubt]))})"
        by_places.setdefault(_places(asked, tables, scoped=not throughout), []).append(subject)
    parts = [f"at {_joined(subjects)}{places}" for places, subjects in by_places.items()]
    scope = f" ({RECORDINGS} only)" if throughout else ""
    if len(parts) == 1:
        return parts[0] + scope
    return f"{', '.join(parts[:-1])}, and {parts[-1]}{scope}"


def _places(cells: Sequence[tuple[Answers, Row]], tables: Sequence[Answers], scoped: bool) -> str:
    limited = {table.name for table, row in cells if scoped and row["scope"] == "recordings"}
    if len(tables) == 1:
        return f" {RECORDINGS}" if limited else ""
    if len(cells) == len(tables) and not limited and all(e.exposure_ms is None for e in tables):
        return " on every data set" if len(tables) > 2 else " on both data sets"
    exposures: dict[str, list[str]] = {}
    for answers, _ in cells:
        lengths = exposures.setdefault(answers.name, [])
        lengths += [] if answers.exposure_ms is None else [f"{answers.exposure_ms:g}"]
    return " on " + _joined(
        name
        + (f" at {_joined(in_ms)} ms" if in_ms else "")
        + (f" ({RECORDINGS})" if name in limited else "")
        for name, in_ms in exposures.items()
    )


def _joined(words: Iterable[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last
