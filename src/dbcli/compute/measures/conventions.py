"""The PSNRs and SSIMs that papers report. docs/pixel-metrics.md gives the origin of each."""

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
from dbcli.vision.conventions import conventional_scores, rounded_planes

_psnr = partial(Metric, bounds=(0, 100), unit="dB", decimals=2, question="pixels")
_ssim = partial(Metric, bounds=(-1, 1), question="pixels")
METRICS = (
    _psnr("psnr_8bit", "8-bit PSNR", HIGHER,
          "RGB PSNR after rounding to 8 bits, as in BasicSR and MATLAB, in dB.", leaderboard=31),
    _psnr("psnr_y", "Y PSNR", HIGHER,
          "BasicSR's PSNR of the luma of YCbCr, from 8-bit RGB, in dB. Not Table 12's column.",
          leaderboard=32),
    _ssim("ssim_gaussian", "Gaussian SSIM", HIGHER,
          "BasicSR's SSIM: a Gaussian window on each channel of 8-bit RGB.", leaderboard=41),
    _ssim("ssim_matlab", "MATLAB SSIM", HIGHER,
          "MATLAB's SSIM of 8-bit RGB as one volume, as GoPro's evaluation scripts call it.",
          leaderboard=42),
    _ssim("ssim_y", "Y SSIM", HIGHER, "BasicSR's SSIM of the luma of YCbCr, from 8-bit RGB.",
          leaderboard=43),
)  # fmt: skip
LEAST_VALUES = len(METRICS)


@keyed("Conventions", "crop_border_px")
class Conventions(Measure):
    crop_border_px: int

    @property
    def cost_ms(self) -> float:
        return 4.0

    def score(self, sample: Sample) -> Result:
        scene, planes = sample.scene, partial(rounded_planes, border_px=self.crop_border_px)
        reference = scene.memo(self, lambda: planes(scene.reference))
        return sample.memo(self, lambda: {**conventional_scores(planes(sample.image), reference)})


def measures(context: Context) -> Measures:
    context.needs_colour("the measure 'conventions'")
    yield PRIMARY, Conventions(context.study.pixels.crop_border_px)
