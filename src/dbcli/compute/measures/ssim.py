"""Structural similarity."""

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
from dbcli.vision.pixels import ssim

_ssim = partial(Metric, bounds=(-1, 1), question="pixels")
METRICS = (
    _ssim("ssim", "SSIM", HIGHER, "SSIM of grey intensities.", verdict=20, leaderboard=20),
    _ssim("ssim_rgb", "RGB SSIM", HIGHER,
          "SSIM of the whole frame, averaged over the three channels.", verdict=7, leaderboard=40),
)  # fmt: skip


@keyed("Ssim", "window_px")
class Ssim(Measure):
    window_px: int

    @property
    def cost_ms(self) -> float:
        return 4.0

    def score(self, sample: Sample) -> Result:
        value = sample.memo(
            self, lambda: ssim(sample.image, sample.scene.reference, self.window_px)
        )
        return {"ssim_rgb" if sample.scene.view.colour else "ssim": value}


def measures(context: Context) -> Measures:
    yield PRIMARY, Ssim(context.study.pixels.ssim_window_px)
