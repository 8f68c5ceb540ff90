"""The follow-up that pictures worst and best frames, broken frames, and an input's worst stretches.

A picture is no result that anyone asked for. So one that is missing is planned only where this run
can make it, and it never leaves a study unfinished because a method is no longer at hand.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from dbcli.compute.engine.context import Context
from dbcli.compute.engine.plan import Cell, Plan, Task
from dbcli.compute.engine.protocols import Measure
from dbcli.compute.measures import PRIMARY
from dbcli.compute.methods.registered import all_variants
from dbcli.compute.methods.variants import Variant
from dbcli.compute.stages.cells import Cells, NamedMeasure, stored_keys
from dbcli.compute.stages.close_ups import CloseUp, both
from dbcli.ingest.clips import Frame
from dbcli.warehouse.reader import Row

#: Pairs of methods grow as the square. With more methods than this, two of them are pictured
#: against each other only where `--contrast` names them.
MOST_METHODS = 5

#: From a row of `compared_frames`, the measure that draws its matches and the frames it may match.
Matching = Callable[[Row], tuple[Measure, Sequence[Frame]]]


def comparison_plan(context: Context, matching: Matching | None = None) -> Plan:
    variants = {variant.label: variant for variant in all_variants(context) if variant.seed is None}
    users_methods = [label for label, variant in variants.items() if variant.settings is None]
    shown = [(row, matching) for row in _compared(context, users_methods)]
    others = _frames(context, "pictured_frames")
    shown += [(row, None) for row in others if row["method"] in variants]
    frames = {
        (frame.item_id, None if frame.time_s is None else frame.place): frame
        for clip in context.clips()
        for frame in clip.frames
    }
    comparisons = []
    for row, matches in shown:
        frame = frames[row["item_id"], row["part"]]
        comparisons.append((row, frame, list(_cells(context, variants, row, frame, matches))))
    stored = stored_keys(context, [cell.key for _, _, cells in comparisons for cell in cells])
    by_frame: dict[Frame, dict[tuple, Cell]] = {}
    for row, frame, cells in comparisons:
        labels = {row["method"], row["baseline"]} - {"blur"}
        is_stored = all(cell.key in stored for cell in cells)
        if is_stored or all(map(context.can_restore, sorted(labels or {"blur"}))):
            by_frame.setdefault(frame, {}).update({(c.method, c.setting): c for c in cells})
    return Plan([_task(frame, list(cells.values())) for frame, cells in by_frame.items()])


def _compared(context: Context, labels: Sequence[str]) -> list[Row]:
    """The frames that show each of the user's methods against the input, and each pair once."""
    if not labels:
        return []
    if len(labels) <= MOST_METHODS:
        pairs = list(combinations(labels, 2))
    else:
        named = context.rows("from user_contrasts where study = $study")
        pairs = [(row["method"], row["baseline"]) for row in named]
    wanted = "baseline = 'blur' or list_contains($pairs::varchar[][], [method, baseline])"
    return _frames(context, "compared_frames", wanted, pairs=list(map(sorted, pairs)))


def _frames(context: Context, view: str, wanted: str = "true", **values: object) -> list[Row]:
    """The stage's rows of a view. All stages ask the same query, so it is answered only once."""
    study, stage, dataset = context.scope
    sql = f"from {view} where study = $study and dataset = $dataset and ({wanted}) order by all"
    rows = context.warehouse.rows(sql, study=study, dataset=dataset, **values)
    return [row for row in rows if row["stage"] == stage]


def _cells(
    context: Context,
    variants: dict[str, Variant],
    row: Row,
    frame: Frame,
    matching: Matching | None,
) -> Iterator[Cell]:
    """A close-up of the input and of each side, and at `matches` the matches of each."""
    pair = [row["method"], row["baseline"]]
    outputs, colour = both([variants[label] for label in pair]), replace(context.view, colour=True)
    sides = {label: side for side, label in enumerate(pair)} | {"blur": None}
    for label, side in sides.items():
        named = NamedMeasure("pictures", row["zoom"], CloseUp(side, row["method"] == "blur"))
        cells = Cells(context, [Variant(label, None, outputs)], [named], view=colour)
        yield from cells.on(frame, row["part"])
    if matching:
        measure, later = matching(row)
        # Matched with itself, the reference would show nothing.
        ceiling = ["sharp"] if "sharp" in variants and measure.across_frames else []
        shown = [variants[label] for label in (*sides, *ceiling)]
        cells = Cells(context, shown, [NamedMeasure("pictures", PRIMARY, measure)])
        yield from cells.on(frame, row["part"], later=later)


def _task(frame: Frame, cells: list[Cell]) -> Task:
    """Its name is that of all stages' pictures of the frame, so that they share its outputs."""
    name = frame.item_id if frame.time_s is None else f"{frame.item_id}/{frame.place:06d}/pictures"
    return Task(name, frame.group_id, frame.item_id, frame.pixels, cells.copy)
