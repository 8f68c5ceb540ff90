"""A method's worst and best frame at each question, beside the input, baseline and reference."""

from collections.abc import Iterator

from dbcli.reports.cells import decimals, number
from dbcli.reports.changes import unit
from dbcli.reports.content import Block, Remarks, file_stem
from dbcli.reports.drawing.frames import close_up, matched, whole_frame
from dbcli.reports.drawing.plates import plate
from dbcli.reports.marks import Panel, Strip
from dbcli.reports.questions import Answers
from dbcli.reports.source import Source
from dbcli.warehouse.reader import Row

_SQL = """from compared_frames
where study = $study and dataset = $dataset and method = $method and baseline = $baseline
order by question_order(question), choice desc"""
_CAPTIONS = {
    "net_matches": "Each image was matched with its own version of a later frame. Blue dots are "
    "correct matches and orange crosses wrong ones; where there are many, a share is drawn.",
    "net_anchored": "Each image was matched with the sharp frame. Blue dots are correct matches "
    "and orange crosses wrong ones; where there are many, a share is drawn.",
    "step_accuracy": "Each is the first frame of the step that was scored.",
}


def comparisons(source: Source, answers: Answers, method: str) -> Iterator[Block]:
    if not source.with_pictures:
        return
    result = source.query(_SQL, dataset=answers.dataset, method=method)
    label, lacking = source.label(method), []
    for question, rows in result.by("question").items():
        metric = source.metrics[rows[0]["metric"]]
        frames = {(row["item_id"], row["part"]): row for row in reversed(rows)}
        strips = [_strip(source, row, metric) for row in rows if row in frames.values()]
        if not all(strips):
            lacking.append(question)
            continue
        yield plate(
            file_stem(f"frames_{question}", answers.dataset, method),
            f"{label} on {answers.place}: worst and best at {question}",
            f"The yellow box, enlarged, is where {label} and {source.baseline_name} differ most. "
            "Scores and counts are the whole frame's. " + _CAPTIONS.get(metric["quantity"], ""),
            result.sql,
            source.caveat(result),
            list(filter(None, strips)),
        )
    if lacking:
        option = "" if source.baseline == "blur" else f" --contrast {method} {source.baseline}"
        line = (
            f"No pictures are stored for {', '.join(lacking)}. The command dbcli compute{option} "
            "makes them while the images and the methods are at hand."
        )
        yield Remarks([line])


def _strip(source: Source, row: Row, metric: Row) -> Strip | None:
    """None where a picture is not stored."""
    stored = source.pictures(row["stage"], row["dataset"])
    frame, method, baseline = (row["item_id"], row["part"]), row["method"], row["baseline"]
    names = {baseline: f"{source.label(baseline)} (baseline)", method: source.label(method)}
    names = {"blur": "Input"} | {m: name for m, name in names.items() if m != "blur"}
    if any((*frame, side, row["zoom"]) not in stored for side in names):
        return None
    pictures = {side: stored[*frame, side, row["zoom"]] for side in names}
    if (first := pictures["blur"])["reference"]:
        names["sharp"] = "Sharp reference"
        pictures["sharp"] = first | {
            "image": first["reference"],
            "detail": first["reference_detail"],
        }
    panels: list[Panel]
    if row["question"] == "matches":
        matches = {side: stored.get((*frame, side, "primary")) for side in names}
        most = max((m["n_correct"] + m["n_wrong"] for m in matches.values() if m), default=0)
        panels = [
            matched(pictures[m], matches[m], most, names[m], _counts(matches[m])) for m in names
        ]
    else:
        values = {method: row["value"], baseline: row["baseline_value"]}
        spec = f".{metric['decimals']}f"
        notes = {
            m: f"{number(value, spec)} {metric['unit'] or metric['label']}"
            for m, value in values.items()
        }
        panels = [close_up(pictures[m], names[m], notes.get(m, "")) for m in names]
        panels.insert(0, whole_frame(pictures[method], "Whole frame", names[method]))
    return Strip(panels, _heading(row, metric))


def _counts(matches: Row | None) -> str:
    return f"{matches['n_correct']:,} correct, {matches['n_wrong']:,} wrong" if matches else ""


def _heading(row: Row, metric: Row) -> str:
    frame = ("" if row["part"] is None else f"frame {row['part']} of ") + row["item_id"]
    places = 0 if row["question"] == "matches" else decimals(metric["decimals"], row["gain"])
    size = number(abs(row["gain"]), f",.{places}f")
    change = f"{'gains' if row['gain'] > 0 else 'loses'} {size} {unit(metric)}"
    said = f"{frame} {change if row['gain'] else 'does not change'}"
    if row["n_frames"] == 1:
        return f"The only frame: {said}."
    if row["choice"] == "best":
        return f"Best: {said}." if row["gain"] > 0 else f"No frame gains. At best, {said}."
    if row["gain"] < 0:
        return f"Worst: {said}. Frames that lose: {row['n_losing']:,} of {row['n_frames']:,}."
    return f"None of the {row['n_frames']:,} frames loses. At worst, {said}."
