"""Compares an output with its input. The view `broken_frames` judges these values.

No study lists it: the three questions' stages measure it on every output.
"""

from dbcli.compute.measures import Measure, Metric, Result, Sample
from dbcli.digests import keyed
from dbcli.vision.broken import changed_cells
from dbcli.vision.pixels import psnr

METRICS = (
    Metric("input_psnr", "PSNR against the input", None,
           "RGB PSNR of the output against its own input, in dB.", (0, 100), "dB", 2),
    Metric("changed_cells", "Changed cells", None,
           "The share of a thumbnail in which the output shows something else than its input.",
           (0, 1), decimals=2),
)  # fmt: skip


@keyed("Likeness")
class Likeness(Measure):
    needs = frozenset()

    def score(self, sample: Sample) -> Result:
        images = sample.image, sample.scene.input
        return {"input_psnr": psnr(*images), "changed_cells": changed_cells(*images)}
