"""Each recording over time, and pictures of the input's worst stretches."""

from collections.abc import Iterator

from dbcli.reports import diagnosis
from dbcli.reports.cells import number
from dbcli.reports.content import Block, Figure, Fold, Remarks, Section, file_stem
from dbcli.reports.drawing.frames import with_close_up
from dbcli.reports.drawing.plates import plate
from dbcli.reports.drawing.timeline import timeline
from dbcli.reports.marks import SERIES, Strip
from dbcli.reports.source import Source

_SQL = """from stretch_timeline
where study = $study and dataset = $dataset and item_id = $item
order by method, stretch"""
_LAPSES = """from tracker_lapses
where study = $study and dataset = $dataset and item_id = $item
order by tracker, method, run"""
_PICTURED = """from pictured_frames
where study = $study and dataset = $dataset and method = 'blur'
order by item_id, part"""


def section(source: Source) -> Section:
    blocks: list[Block] = []
    for dataset in diagnosis.diagnosed(source):
        sentences = list(diagnosis.sentences(source, dataset))
        plots = list(_timelines(source, dataset))
        if sentences:
            blocks.append(Remarks(sentences))
        if plots:
            blocks += [plots[0], *_worst(source, dataset)]
            blocks += [Fold(plot.title, [plot]) for plot in plots[1:]]
    intro = (
        "Where in a recording the blur lies, and what the matches do there. Texture and speed "
        "change both as well, so this describes the recording and proves no cause."
    )
    return Section("timeline", "Where is the trouble?", blocks, intro)


def _timelines(source: Source, dataset: str) -> Iterator[Figure]:
    worst = source.query(diagnosis.WORST, dataset=dataset).rows
    recordings = source.query(diagnosis.DIAGNOSES, dataset=dataset).rows
    for recording in recordings[: diagnosis.MOST_RECORDINGS]:
        item = recording["item_id"]
        result = source.query(_SQL, dataset=dataset, item=item)
        if len(result.distinct("stretch")) < 2:
            continue
        by_method = result.by("method")
        lapses = source.query(_LAPSES, dataset=dataset, item=item)
        methods = sorted({*by_method, *lapses.distinct("method")}, key=source.order)
        users = [method for method in source.shown(methods) if source.is_users(method)]
        shown = {method: source.label(method) for method in users[: len(SERIES)]}
        marked = [row for row in worst if (row["choice"], row["item_id"]) == ("worst", item)]
        caption = (
            "Each value is the mean over one stretch. The shaded stretches are the input's worst. "
            "Blur is scikit-image's blur_effect. Matches are correct minus wrong ones, and are "
            "missing where the view hardly moves or the two frames cannot be related. A step is "
            "lost where the built-in tracker scores 0. Without that tracker, a step is a matched "
            "pair of frames, and is lost with no flow or under "
            f"{source.settings.odometry.min_inliers} correct matches."
        )
        if lapses.rows:
            caption += (
                " Your tracker has a line for each run, which is thick in the seconds without a "
                "pose, and throughout if the run gave no usable trajectory."
            )
        if len(users) > len(shown):
            caption += f" The view timeline also has your other {len(users) - len(shown)} methods."
        yield plate(
            file_stem("timeline", dataset, item),
            f"Timeline of {diagnosis.place(source, recording)}",
            caption,
            f"{result.sql};\n{lapses.sql}" if lapses.rows else result.sql,
            source.caveat(result),
            [Strip([timeline(by_method, lapses.by("tracker"), shown, marked)])],
        )


def _worst(source: Source, dataset: str) -> Iterator[Figure]:
    result = source.query(diagnosis.WORST, dataset=dataset)
    stored = source.pictures("two_view", dataset)
    zooms = source.query(_PICTURED, dataset=dataset).distinct("zoom")
    panels = [
        with_close_up(
            picture,
            f"{row['choice'].capitalize()}: {diagnosis.span(source, row)}",
            f"{diagnosis.matches(row)}, blur {number(row['blur_effect'], '.2f')}",
        )
        for row in result.rows
        for zoom in zooms
        if (picture := stored.get((row["item_id"], row["part"], "blur", zoom)))
    ]
    if panels:
        yield plate(
            file_stem("stretches", dataset),
            f"The input's worst stretches on {source.dataset_label(dataset)}, and its best",
            "The moving stretches with the fewest matches, and the one with the most. Each shows "
            "its most blurred frame, with the part that has the strongest edges enlarged.",
            result.sql,
            source.caveat(result),
            [Strip(panels)],
        )
