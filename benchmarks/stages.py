"""Whole stages of the paper study, from files to committed facts."""

import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from unittest.mock import patch

import cv2

from benchmarks import plain_stages
from benchmarks.samples import gopro_like
from benchmarks.timing import Comparison, seconds
from dbcli.compute import pipeline


def _to_facts(data: dict[str, Path], stage: str, workers: int = 0) -> float:
    """Scanning, planning, computing and committing. The baselines have no statistics either."""
    with (
        TemporaryDirectory() as warehouse,
        patch.object(pipeline, "settle"),
        patch.object(pipeline, "publish"),
    ):
        options = {"stages": [stage], "workers": workers, "lpips_weights": "off"}
        start = time.perf_counter()
        assert not pipeline.run(warehouse=warehouse, data=data, **options).failures
        return time.perf_counter() - start


def _against_plain(samples: Path, stage: str, pairs: int, plain_pairs: int) -> tuple[float, float]:
    """Seconds a pair. The baseline has no fixed costs, so fewer pairs tell its pace."""
    with TemporaryDirectory() as folder:
        files = gopro_like(samples, Path(folder), pairs)[:plain_pairs]
        baseline = seconds(lambda: [getattr(plain_stages, stage)(*pair) for pair in files])
        return baseline / plain_pairs, _to_facts({"own": Path(folder)}, stage) / pairs


def restoration(samples: Path) -> Iterator[Comparison]:
    times = _against_plain(samples, "restoration", 112, 14)
    yield Comparison("`restoration` stage without LPIPS, a pair", *times, "10×")


def oracle(samples: Path) -> Iterator[Comparison]:
    yield Comparison("`oracle` stage, a pair", *_against_plain(samples, "oracle", 7, 1), "15×")


def _against_opencv(data: dict[str, Path], stage: str) -> Comparison:
    """The time inside OpenCV's decoding, detection and RANSAC is the floor."""
    inside = []

    def timed(function):
        def call(*args, **kwargs):
            start = time.perf_counter()
            result = function(*args, **kwargs)
            inside.append(time.perf_counter() - start)
            return result

        return call

    def timed_detector(detector):
        def create(**settings):
            finder = detector.create(**settings)
            return SimpleNamespace(detectAndCompute=timed(finder.detectAndCompute))

        return SimpleNamespace(create=create)

    with ExitStack() as stack:
        for name in ("imdecode", "findHomography", "estimateAffine2D", "solvePnPRansac"):
            stack.enter_context(patch.object(cv2, name, timed(getattr(cv2, name))))
        for name in ("ORB", "SIFT"):
            stack.enter_context(patch.object(cv2, name, timed_detector(getattr(cv2, name))))
        whole = _to_facts(data, stage)
    return Comparison(f"`{stage}` stage, against its time in OpenCV", sum(inside), whole, "0.67×")


def features(samples: Path) -> Iterator[Comparison]:
    yield _against_opencv({"gopro": samples / "GOPRO_Large"}, "features")


def odometry(samples: Path) -> Iterator[Comparison]:
    yield _against_opencv({"tum": samples / "tum" / "rgbd_dataset_freiburg1_rpy"}, "odometry")


def workers(samples: Path) -> Iterator[Comparison]:
    with TemporaryDirectory() as folder:
        gopro_like(samples, Path(folder), 224)
        times = (_to_facts({"own": Path(folder)}, "restoration", count) for count in (1, 2))
        yield Comparison("`restoration` of 224 pairs, two workers against one", *times, "1.7×")
