"""SIFT (Lowe, 2004), with OpenCV's defaults."""

import cv2

from dbcli.arrays import Array
from dbcli.compute.engine.context import Context
from dbcli.compute.matchers import Detector
from dbcli.digests import keyed
from dbcli.vision.features import Keypoints, detect

LABEL = "SIFT"


@keyed("sift", "cap ratio")
class Sift(Detector):
    cost_ms = 130.0

    def detect(self, grey8: Array) -> Keypoints:
        return detect(cv2.SIFT.create(nfeatures=self.cap), grey8)


def matcher(context: Context) -> Sift:
    return Sift(context.study.features.cap, context.study.features.ratio)
