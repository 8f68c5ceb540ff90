"""Peak signal-to-noise ratio."""

from functools import partial

from dbcli.compute.measures import (
    HIGHER,
    PRIMARY,
    Context,
    Measure,
    Measures,
    Metric,
    Result,
    Sample,
)
from dbcli.digests import keyed
from dbcli.vision.pixels import psnr

_psnr = partial(Metric, bounds=(0, 100), unit="dB", decimals=2, question="pixels")
METRICS = (
    _psnr("psnr", "PSNR", HIGHER, "PSNR of grey intensities, in dB. An exact copy counts as 100.",
          verdict=10, leaderboard=10),
    _psnr("psnr_rgb", "RGB PSNR", HIGHER, "PSNR over the three channels of the whole frame, in dB.",
          verdict=5, leaderboard=30),
)  # fmt: skip


@keyed("Psnr")
class Psnr(Measure):
    def score(self, sample: Sample) -> Result:
        metric = "psnr_rgb" if sample.scene.view.colour else "psnr"
        return {metric: psnr(sample.image, sample.scene.reference)}


def measures(context: Context) -> Measures:
    yield PRIMARY, Psnr()
