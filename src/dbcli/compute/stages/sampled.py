"""The sample of a recording's frames on which the table `sampled_methods` has its methods.

A method that cannot be run again has results for these frames only. So it stays planned on them,
and is compared on the frames and pairs that both sides have.
"""

from collections.abc import Sequence

from dbcli.compute.engine.context import Context
from dbcli.compute.stages.batches import Batches, Scored, chained, following
from dbcli.ingest.clips import Clip, Frame


def sampled_methods(context: Context) -> list[str]:
    sql = "from sampled_methods where study = $study and stage = $stage and dataset = $dataset"
    return sorted(row["method"] for row in context.rows(sql))


def sampled_batches(context: Context) -> Batches:
    return {
        f"{clip.group_id}/{batch[0].frame.place:06d}/sample": batch
        for clip in context.clips()
        for batch in _of_recording(context, clip)
    }


def _of_recording(context: Context, clip: Clip) -> list[list[Scored]]:
    if context.scope.stage == "two_view":
        gap_s = context.study.two_view.gap_s
        return [batch for piece in clip.pieces for batch in chained(_spaced(piece, gap_s))]
    if context.scope.stage == "pixels":
        return [[Scored(frame)] for frame in clip.frames[:: context.study.odometry.score_every]]
    steps = (Scored(frame, following=following(clip, frame)) for frame in clip.frames)
    return [[step] for step in steps if step.following]


def _spaced(frames: Sequence[Frame], gap_s: float) -> list[Frame]:
    """Frames about `gap_s` apart. A shorter sequence gives its two ends."""
    chosen = list(frames[:1])
    for frame in frames[1:]:
        if (frame.time_s or 0) - (chosen[-1].time_s or 0) >= 0.85 * gap_s:
            chosen.append(frame)
    return chosen + list(frames[1:][-1:]) if len(chosen) == 1 else chosen
