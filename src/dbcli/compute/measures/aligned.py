"""RealBlur's official PSNR and SSIM, taken after aligning the candidate to the reference."""

import json
from functools import cache, partial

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
from dbcli.ingest import realblur
from dbcli.manifests.loading import load_study
from dbcli.vision.aligned import aligned_psnr_and_ssim

_HOW = "after RealBlur's gain and homography alignment"
_listed = partial(Metric, direction=HIGHER, question="pixels")
METRICS = (
    _listed("psnr_aligned", "Aligned PSNR", description=f"RGB PSNR {_HOW}, in dB.", bounds=(0, 100),
            unit="dB", decimals=2, verdict=6, leaderboard=50),
    _listed("ssim_aligned", "Aligned SSIM", description=f"RGB SSIM {_HOW}.", bounds=(-1, 1),
            leaderboard=60),
    Metric("alignment_success", "Alignment success", HIGHER,
           "1 where that alignment converged. Elsewhere its two are missing.", (0, 1), decimals=2),
)  # fmt: skip


@keyed("Aligned")
class Aligned(Measure):
    clipped: bool = False

    @property
    def cost_ms(self) -> float:
        return 200.0

    def score(self, sample: Sample) -> Result:
        scores = sample.memo(
            self, lambda: aligned_psnr_and_ssim(sample.image, sample.scene.reference, self.clipped)
        )
        psnr, ssim = scores or (None, None)
        return {"psnr_aligned": psnr, "ssim_aligned": ssim, "alignment_success": bool(scores)}


def is_unaligned(context: Context) -> bool:
    rows = context.rows("from datasets where dataset = $dataset")
    return any(map(realblur.is_unaligned, rows))


def aligned_for(context: Context) -> Aligned:
    return Aligned(clipped=_is_rsblur(context))


def _is_rsblur(context: Context) -> bool:
    return bool(context.rows("from public_sets where dataset = $dataset and public_set = 'RSBlur'"))


@cache
def _measures_of_screen() -> set[str]:
    return {*load_study("screen").study.stage("pixels").measures}


def _wanted(context: Context) -> bool:
    """Alignment is slow and changes little on aligned pairs, so `screen` skips it for them."""
    asked = {*context.stage.measures, "estimates"} != _measures_of_screen()
    for row in context.rows("from datasets where dataset = $dataset and kind = 'pairs'"):
        usual = context.scope.dataset not in context.study.pixels.aligned_except and (
            asked or row["aligned_in_screen"] or is_unaligned(context) or _is_rsblur(context)
        )
        return bool(json.loads(row["options"]).get("aligned_metrics", usual))
    return False


def measures(context: Context) -> Measures:
    context.needs_colour("the measure 'aligned'")
    if _wanted(context):
        yield PRIMARY, aligned_for(context)
