"""Small pictures of an output, which let the report draw without the user's files."""

import cv2
import numpy as np

from dbcli.arrays import Array, Image
from dbcli.compute.engine.outcomes import Result, Rows
from dbcli.compute.engine.protocols import Measure
from dbcli.compute.engine.samples import Sample
from dbcli.compute.matchers import Matcher
from dbcli.compute.measures.frame_pairs import MatchedPair, PairMeasure
from dbcli.compute.measures.net_anchored import NetAnchored
from dbcli.compute.measures.net_matches import judged
from dbcli.digests import keyed
from dbcli.vision.conversion import centre_crop, to_bytes, to_grey

_SIDE_PX = 320
_DETAIL_PX = 96
_ERROR_RANGE = 0.25
_MOST_MATCHES = 2000


@keyed("ErrorPicture")
class ErrorPicture(Measure):
    def score(self, sample: Sample) -> Result:
        output, sharp = (
            to_grey(image) if sample.scene.view.colour else image
            for image in (sample.image, sample.scene.reference)
        )
        # The error is taken before scaling down, which would average the ringing away.
        details = {
            "detail": jpeg(centre_crop(output, _DETAIL_PX), quality=95),
            "reference_detail": jpeg(centre_crop(sharp, _DETAIL_PX), quality=95),
            "error_map": jpeg(np.minimum(np.abs(output - sharp) / _ERROR_RANGE, 1), quality=90),
        }
        return Rows("pictures", [_thumbnails(output, sharp) | details])


@keyed("PairMatches", "matcher")
class PairMatches(PairMeasure):
    matcher: Matcher

    def of_pair(self, pair: MatchedPair) -> Result:
        return _judged_matches(pair.points, judged(pair))


@keyed("AnchoredMatches", "anchored")
class AnchoredMatches(Measure):
    anchored: NetAnchored

    @property
    def sees_colour(self) -> bool:
        return self.anchored.sees_colour

    def score(self, sample: Sample) -> Result:
        return _judged_matches(*self.anchored.judged(sample))


def _judged_matches(points: tuple[Array, Array], verdicts: tuple[Array, Array]) -> Result:
    """Correct and wrong matches are thinned out alike, so that their proportion shows."""
    ends = np.hstack(points).astype(float).round(1)
    counts = [int(mask.sum()) for mask in verdicts]
    every = max(1, -(-sum(counts) // _MOST_MATCHES))
    drawn = [ends[mask][::every].ravel().tolist() for mask in verdicts]
    columns = "n_correct", "n_wrong", "inlier_points", "wrong_points"
    return Rows("pictures", [dict(zip(columns, [*counts, *drawn], strict=True))])


def _thumbnails(output: Image, sharp: Image) -> dict[str, object]:
    height, width = output.shape
    return {"width": width, "height": height, "image": jpeg(output), "reference": jpeg(sharp)}


def jpeg(image: Image, quality: int = 70, side_px: int = _SIDE_PX) -> bytes:
    """Of a grey or an RGB image, scaled down to at most `side_px`."""
    scale = min(1, side_px / max(image.shape[:2]))
    size = [max(1, round(side * scale)) for side in image.shape[1::-1]]
    small = to_bytes(cv2.resize(image, size, interpolation=cv2.INTER_AREA))
    options = [cv2.IMWRITE_JPEG_QUALITY, quality, cv2.IMWRITE_JPEG_OPTIMIZE, 1]
    if small.ndim == 3:
        small = cv2.cvtColor(small, cv2.COLOR_RGB2BGR)
        if quality > 90:  # Halving the colours' resolution would hide fringes in a close-up.
            options += [cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]
    return cv2.imencode(".jpg", small, options)[1].tobytes()
