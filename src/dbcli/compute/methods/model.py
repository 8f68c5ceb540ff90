"""A user's method as code or weights. It restores whole frames before any crop or measure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial

from dbcli.compute.engine.context import Context
from dbcli.compute.engine.protocols import Method, Output
from dbcli.compute.engine.samples import Scene
from dbcli.compute.methods.models.feeding import Wanted
from dbcli.compute.methods.models.outputs import unpack
from dbcli.compute.methods.models.running import Registered, Restoration
from dbcli.compute.methods.models.video import Drops, Group, Input
from dbcli.compute.methods.records import registered
from dbcli.compute.methods.variants import ForFrame
from dbcli.digests import digest, result_key
from dbcli.errors import UserError
from dbcli.ingest.clips import Clip, Frame
from dbcli.ingest.images import to_unit_range
from dbcli.messages import count
from dbcli.warehouse.reader import Row

_LAST_SCORED = (
    "select distinct on (item_id) item_id, part from stretches "
    "where study = $study and dataset = $dataset and scored order by item_id, part desc"
)


@dataclass(frozen=True)
class FromModel(Method):
    digest: str
    restoration: Restoration | None = field(compare=False, default=None)
    from_user = True

    def __reduce__(self) -> tuple:
        """Pickles only the digest, since a worker needs no list of a whole video's frames."""
        return FromModel, (self.digest,)

    def restorations(self) -> list[Restoration]:
        return [self.restoration] if self.restoration else []

    def output(self, scene: Scene) -> Output:
        made = unpack(scene.restored.read(self.digest))
        return Output(
            self,
            lambda: scene.see(to_unit_range(made.pixels)),
            {"restore_ms": made.restore_ms, "overshoot": made.overshoot},
            spent_ms=None,
            device=made.device,
        )


class Restorations:
    """Makes the `Restoration` that asks a model for any one frame of these clips."""

    def __init__(
        self,
        model: Registered,
        clips: Sequence[Clip],
        algorithms: int,
        ends: Mapping[str, int],
    ):
        """`ends` has the place of each recording's last frame that the option `share` leaves."""
        self._ends = ends
        self._model, self._computation = model, f"{algorithms}:{model.identity}"
        seconds = [clip.rig.second for clip in clips if clip.rig and clip.rig.second]
        self._clips = {clip.group_id: clip for clip in (*clips, *seconds)}
        self._group = cache(self._whole_group)

    def __call__(self, frame: Frame) -> Restoration:
        given = Input(frame.input, frame.input_name)
        if self._model.drops is None or frame.problem:
            key = result_key(frame.input.digest, self._computation)
            return Restoration(self._model, Wanted(key, given))
        group, indices, last = self._group(frame.group_id, self._model.drops)
        index = indices[frame.place]
        is_last = frame.place in (last, self._ends.get(frame.group_id))
        return Restoration(self._model, Wanted(group.key(index), given, index, is_last), group)

    def _whole_group(self, group_id: str, drops: Drops) -> tuple[Group, dict[int, int], int]:
        """The group, each frame's index in it by the frame's place, and the last scored place."""
        frames = [frame for frame in self._clips[group_id].frames if not frame.problem]
        scored = [index for index, frame in enumerate(frames) if not frame.trimmed]
        if scored[0] < drops.first or scored[-1] >= len(frames) - drops.last:
            dataset = frames[0].name.partition("/")[0]
            raise UserError(
                f"The {self._model.source} gave {count(sum(drops), 'output')} fewer than frames; "
                "it must yield one for each, or if it drops a group's first or last frames, add "
                f"--data-option {dataset}.trim={max(drops)}."
            )
        content = digest([frame.input.digest for frame in frames], self._computation)
        inputs = [Input(frame.input, frame.input_name) for frame in frames]
        indices = {frame.place: index for index, frame in enumerate(frames)}
        return Group(content, inputs, drops), indices, frames[scored[-1]].place


def model_method(context: Context, method: Row) -> ForFrame:
    """`method` is a row of the table `methods`."""
    algorithms = context.versions.algorithms

    def restorations() -> Restorations:
        model = context.shared(
            ("model", method["method"], method["dataset"]),
            partial(registered, method, context.warehouse, context.clips, context.roots),
        )
        rows = context.rows(_LAST_SCORED) if model.drops else []
        ends = {row["item_id"]: row["part"] for row in rows}
        return Restorations(model, context.clips(), algorithms, ends)

    key = "restorations", method["method"], method["dataset"], context.scope.study, algorithms
    restoration_of = context.shared(key, restorations)

    def for_frame(frame: Frame) -> tuple[Method, str]:
        restoration = restoration_of(frame)
        return FromModel(restoration.key, restoration), restoration.key

    return for_frame
