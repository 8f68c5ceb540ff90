"""A measure: how far an output's edges are from those of its reference.

dbcli compute --study screen --measure edge=examples/measure.py:edge_error \
    --measure-option edge.better=lower
"""

import cv2
import numpy as np


def edge_error(output, reference):
    """The parameters' names say which images it gets, as float32 RGB in [0, 1]."""
    return np.abs(_edges(output) - _edges(reference)).mean()


def _edges(image):
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    return np.hypot(cv2.Sobel(grey, cv2.CV_32F, 1, 0), cv2.Sobel(grey, cv2.CV_32F, 0, 1))
