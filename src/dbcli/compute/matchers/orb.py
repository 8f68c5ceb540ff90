"""ORB (Rublee, Rabaud, Konolige and Bradski, 2011), with OpenCV's defaults."""

import cv2

from dbcli.arrays import Array
from dbcli.compute.engine.context import Context
from dbcli.compute.matchers import Detector
from dbcli.digests import keyed
from dbcli.vision.features import Keypoints, detect

LABEL = "ORB"


@keyed("orb", "cap ratio")
class Orb(Detector):
    cost_ms = 25.0

    def detect(self, grey8: Array) -> Keypoints:
        return detect(cv2.ORB.create(nfeatures=self.cap), grey8)


def matcher(context: Context) -> Orb:
    return Orb(context.study.features.cap, context.study.features.ratio)
