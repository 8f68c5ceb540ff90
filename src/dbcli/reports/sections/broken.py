"""A method's broken frames, by name and as pictures."""

from collections.abc import Iterator

from dbcli.messages import listing
from dbcli.reports.content import Block, Remarks, file_stem, visible
from dbcli.reports.drawing.frames import frame_alone
from dbcli.reports.drawing.plates import plate
from dbcli.reports.marks import Strip
from dbcli.reports.questions import Answers
from dbcli.reports.source import Source
from dbcli.warehouse.reader import Row

_SQL = """from broken_frames
where study = $study and dataset = $dataset and method = $method
order by item_id, part"""
_PICTURED = """from pictured_frames join broken_frames using (study, dataset, method, item_id)
where study = $study and dataset = $dataset and method = $method
    and pictured_frames.part is not distinct from broken_frames.part
order by item_id, time_s"""


def sentences(source: Source, answers: Answers) -> Iterator[str]:
    """A sentence for each method that has broken frames."""
    for method, cells in answers.rows.items():
        if any(row["n_broken"] for row in cells.values()):
            rows = source.query(_SQL, dataset=answers.dataset, method=method).rows
            yield (
                f"Broken frames of {source.label(method)} on {answers.place} ({len(rows):,}): "
                f"{listing(map(_name, rows), 5, as_given=True)}."
            )


def pictures(source: Source, answers: Answers, method: str) -> Iterator[Block]:
    if not any(row["n_broken"] for row in answers.rows[method].values()):
        return
    result = source.query(_SQL, dataset=answers.dataset, method=method)
    label, names = source.label(method), list(map(_name, result.rows))
    title = f"{label} on {answers.place}: broken frames"
    caption = (
        "These outputs no longer show what their input shows, and a tracker would be lost there: "
        f"{listing(names, 40, as_given=True)}."
    )
    strips = []
    for row in source.query(_PICTURED, dataset=answers.dataset, method=method).rows:
        stored = source.pictures(row["stage"], answers.dataset)
        panels = [
            frame_alone(picture, name, "")
            for side, name in (("blur", "Input"), (method, label))
            if (picture := stored.get((row["item_id"], row["part"], side, row["zoom"])))
        ]
        if panels:
            strips.append(Strip(panels, _name(row)))
    if strips:
        stem = file_stem("broken", answers.dataset, method)
        yield plate(stem, title, caption, result.sql, source.caveat(result), strips)
    else:
        yield Remarks([caption], title)


def _name(row: Row) -> str:
    return visible(row["frame_id"]) + (
        "" if row["time_s"] is None else f" at {row['time_s']:.2f} s"
    )
