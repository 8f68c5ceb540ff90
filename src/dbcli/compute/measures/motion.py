"""How much the picture moves. It describes the input, so stages measure it for `blur` alone."""

from collections.abc import Iterator

from dbcli.compute.matchers import Matcher
from dbcli.compute.matchers.registered import study_matchers
from dbcli.compute.measures import Context, Measure, Metric, Result, Sample
from dbcli.compute.measures.frame_pairs import LEAST_SHARE, MatchedPair, PairMeasure
from dbcli.digests import keyed
from dbcli.ingest.exposure import Exposed

#: A frame without a partner has no flow.
LEAST_VALUES = 0
METRICS = (
    Metric("blur_px", "Blur length", None,
           "How far the median pixel travels during the synthetic exposure.", (0, None), "px", 1),
    Metric("motion_px", "Motion", None,
           "How far the median pixel moves from one frame to the next, by the true flow.",
           (0, None), "px", 1),
)  # fmt: skip


@keyed("BlurLength")
class BlurLength(Measure):
    def score(self, sample: Sample) -> Result:
        exposed = sample.scene.frame.input
        assert isinstance(exposed, Exposed)
        return {"blur_px": exposed.length_px(sample.scene.read)}


@keyed("FrameMotion", "matcher")
class FrameMotion(PairMeasure):
    """It has the pairs, the truth and the keypoints of `net_matches`, so it costs little."""

    matcher: Matcher
    #: Zero also gives the motion of a pair that moves too little for its matches to count.
    least_moving: float = LEAST_SHARE

    @property
    def cost_ms(self) -> float:
        return 1.0

    def of_pair(self, pair: MatchedPair) -> Result:
        frames_apart = pair.second.scene.frame.place - pair.first_frame.place
        return {"motion_px": pair.truth.median_px() / frames_apart}


def motion_measures(context: Context, sampled: bool) -> Iterator[Measure]:
    """Those of a set of recordings. `sampled` is for an input that is among `sampled_methods`."""
    stage = context.scope.stage
    exposed = any(isinstance(f.input, Exposed) for c in context.clips() for f in c.frames[:1])
    if exposed and stage != "pixels":
        yield BlurLength()
    if stage == "two_view" and not (sampled and exposed):
        matcher = next(iter(study_matchers(context).values()))
        yield FrameMotion(matcher) if sampled else FrameMotion(matcher, least_moving=0)
