"""Small pictures of an output, which let the report draw without the user's files."""

import cv2
import numpy as np

from dbcli.arrays import Array, Image
from dbcli.compute.engine.outcomes import Result, Rows
from dbcli.compute.engine.protocols import Measure
from dbcli.compute.engine.samples import Sample
from dbcli.compute.matchers import Matcher
from dbcli.compute.measures.frame_pairs import MatchedPair, PairMeasure
from dbcli.compute.measures.matches import Matches
from dbcli.compute.measures.net_anchored import NetAnchored
from dbcli.compute.measures.net_matches import judged
from dbcli.digests import keyed
from dbcli.vision.conversion import centre_crop, to_bytes, to_grey

_SIDE_PX = 320
_DETAIL_PX = 96
_ERROR_RANGE = 0.25
_MOST_INLIERS = 400


@keyed("ErrorPicture")
class ErrorPicture(Measure):
    def score(self, sample: Sample) -> Result:
        output, sharp = (
            to_grey(image) if sample.scene.view.colour else image
            for image in (sample.image, sample.scene.reference)
        )
        # The error is taken before scaling down, which would average the ringing away.
        own = {
            "detail": _jpeg(centre_crop(output, _DETAIL_PX), quality=95),
            "reference_detail": _jpeg(centre_crop(sharp, _DETAIL_PX), quality=95),
            "error_map": _jpeg(np.minimum(np.abs(output - sharp) / _ERROR_RANGE, 1), quality=90),
        }
        return Rows("pictures", [_thumbnails(output, sharp) | own])


@keyed("MatchPicture", "matches")
class MatchPicture(Measure):
    matches: Matches

    @property
    def cost_ms(self) -> float:
        return self.matches.cost_ms

    def score(self, sample: Sample) -> Result:
        fit = self.matches.fit(sample)
        kept = np.flatnonzero([] if fit.inliers is None else fit.inliers)
        kept = kept[np.linspace(0, len(kept) - 1, min(len(kept), _MOST_INLIERS), dtype=int)]
        ends = fit.candidate.points[fit.query[kept]], fit.reference.points[fit.train[kept]]
        points = np.hstack(ends).astype(float).round(1).ravel().tolist()
        row = _thumbnails(sample.image, sample.scene.reference) | {"inlier_points": points}
        return Rows("pictures", [row])


@keyed("TwoViewPicture", "matcher")
class TwoViewPicture(PairMeasure):
    matcher: Matcher

    def keep(self, first: Sample) -> Image:
        return first.image

    def of_pair(self, pair: MatchedPair) -> Result:
        return _judged_picture((pair.kept, pair.second.image), pair.points, judged(pair))


@keyed("AnchoredPicture", "anchored")
class AnchoredPicture(Measure):
    anchored: NetAnchored

    def score(self, sample: Sample) -> Result:
        return _judged_picture(
            (sample.image, sample.scene.reference), *self.anchored.judged(sample)
        )


def _judged_picture(
    images: tuple[Image, Image], points: tuple[Array, Array], verdicts: tuple[Array, Array]
) -> Result:
    """Correct and wrong matches are thinned out alike, so that their proportion shows."""
    ends = np.hstack(points).astype(float).round(1)
    every = int(sum(each.sum() for each in verdicts)) // _MOST_INLIERS + 1
    correct, wrong = (ends[each][::every].ravel().tolist() for each in verdicts)
    row = _thumbnails(*(to_grey(image) if image.ndim == 3 else image for image in images))
    return Rows("pictures", [row | {"inlier_points": correct, "wrong_points": wrong}])


def _thumbnails(output: Image, sharp: Image) -> dict[str, object]:
    height, width = output.shape
    return {"width": width, "height": height, "image": _jpeg(output), "reference": _jpeg(sharp)}


def _jpeg(grey: Image, quality: int = 70) -> bytes:
    scale = min(1, _SIDE_PX / max(grey.shape))
    size = [max(1, round(side * scale)) for side in grey.shape[::-1]]
    small = to_bytes(cv2.resize(grey, size, interpolation=cv2.INTER_AREA))
    options = [cv2.IMWRITE_JPEG_QUALITY, quality, cv2.IMWRITE_JPEG_OPTIMIZE, 1]
    return cv2.imencode(".jpg", small, options)[1].tobytes()
