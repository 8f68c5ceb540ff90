"""What the stages of the three questions share: every method, on every frame that is scored."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from dbcli.compute.engine.context import Context
from dbcli.compute.engine.plan import Cell, Plan, Task
from dbcli.compute.engine.samples import View
from dbcli.compute.measures import PRIMARY
from dbcli.compute.measures.blur_effect import BlurEffect
from dbcli.compute.measures.function import user_measures
from dbcli.compute.measures.likeness import Likeness
from dbcli.compute.measures.motion import motion_measures
from dbcli.compute.methods.registered import all_variants
from dbcli.compute.methods.variants import Variant
from dbcli.compute.stages.batches import Batches, Scored, batches, task_name
from dbcli.compute.stages.cells import Cells, NamedMeasure, unmet_needs
from dbcli.compute.stages.pairs import choose_pairs
from dbcli.compute.stages.sampled import sampled_batches, sampled_methods
from dbcli.compute.stages.sequences import holds_sequences
from dbcli.ingest.clips import Frame

#: Gives the frames that a stage's measures of several frames get after this one.
Later = Callable[[Scored], Sequence[Frame]]


def question_plan(
    context: Context, measures: Sequence[NamedMeasure], later: Later = lambda _: ()
) -> Plan:
    variants = all_variants(context)
    measures = [*measures, *(NamedMeasure(name, PRIMARY, m) for name, m in user_measures(context))]
    labels = {variant.label for variant in variants}
    # A method leaves this list in the first run that can score all of its frames.
    sampled = [m for m in sampled_methods(context) if not (m in labels and context.can_restore(m))]
    current = [variant for variant in variants if variant.label not in sampled]
    kept = [variant for variant in variants if variant.label in sampled]
    wanted = [Cells(context, current, measures), _likeness(context, current)]
    wanted_of_kept = [Cells(context, kept, measures)]
    tables = {"sampled_methods": [{"method": method} for method in sampled]}
    if holds_sequences(context):
        wanted.append(_of_input(context, current, sampled=False))
        wanted_of_kept.append(_of_input(context, kept, sampled=True))
        tasks = [
            *_recording_tasks(batches(context), wanted, later),
            *_recording_tasks(sampled_batches(context) if kept else {}, wanted_of_kept, later),
        ]
    else:
        chosen = choose_pairs(context)
        tables |= chosen.tables
        tasks = []
        for name, scored in scored_pairs(context):
            in_subset = scored.frame.item_id in chosen.splits
            without = () if in_subset else context.study.subset.only_methods
            tasks.append(_task(name, [scored], [*wanted, *wanted_of_kept], later, without))
    return Plan(tasks, tables, unmet_needs(measures, context.clips()))


def scored_pairs(context: Context) -> Iterator[tuple[str, Scored]]:
    """Each pair of the stage's sample, with the name of its task."""
    every = (scored for batch in batches(context).values() for scored in batch)
    if context.stage.sample == "all":
        return ((task_name(context, scored.frame), scored) for scored in every)
    members = choose_pairs(context).splits
    return (
        (task_name(context, scored.frame), scored._replace(partners=scored.partners[:1]))
        for scored in every
        if scored.frame.item_id in members
    )


def _likeness(context: Context, variants: Sequence[Variant]) -> Cells:
    outputs = [variant for variant in variants if variant.label not in ("blur", "sharp", "placebo")]
    named = NamedMeasure("likeness", PRIMARY, Likeness())
    return Cells(context, outputs, [named], view=View(colour=True))


def _of_input(context: Context, variants: Sequence[Variant], sampled: bool) -> Cells:
    """How blurred the input is and how much it moves, which the questions are plotted against."""
    measures = [NamedMeasure("motion", PRIMARY, m) for m in motion_measures(context, sampled)]
    if context.scope.stage == "two_view" and not sampled:
        measures.append(NamedMeasure("blur_effect", PRIMARY, BlurEffect()))
    return Cells(context, [variant for variant in variants if variant.label == "blur"], measures)


def _recording_tasks(named: Batches, wanted: Sequence[Cells], later: Later) -> Iterator[Task]:
    return (_task(name, batch, wanted, later) for name, batch in named.items())


def _task(
    name: str,
    batch: Sequence[Scored],
    wanted: Sequence[Cells],
    later: Later,
    without: Sequence[str] = (),
) -> Task:
    first, cells = batch[0].frame, partial(_cells, batch, wanted, later, without)
    return Task(name, first.group_id, first.item_id, first.pixels, cells, first.problem)


def _cells(
    batch: Sequence[Scored], wanted: Sequence[Cells], later: Later, without: Sequence[str]
) -> Iterator[Cell]:
    for scored in batch:
        for cells in wanted:
            yield from cells.on(scored.frame, scored.part, without, later(scored))
