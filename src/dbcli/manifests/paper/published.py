"""The paper's figures, from `published.toml`, and where ours are to be found."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from dbcli.manifests.loading import load_study
from dbcli.manifests.study import Study

CITATION = (
    "“Feature-Level Reliability of Directional-Kernel Richardson–Lucy Deblurring Under "
    "Kernel-Length and Direction Controls”"
)

#: The sections of a study that bear on every figure, and those that bear on a stage's own.
_SHARED_SECTIONS = ("deconvolution", "tensor", "radon", "statistics")
_STAGE_SECTIONS = {
    "calibration": ("calibration",),
    "oracle": ("oracle",),
    "features": ("features",),
    "orb_cap": ("features", "orb_cap"),
    "stopping": ("features", "stopping"),
    "distortion": ("features", "distortion"),
    "odometry": ("features", "odometry"),
}


@dataclass(frozen=True)
class Figure:
    source: str
    row_label: str
    column_label: str
    #: The estimate, and the two ends of its interval where the paper gives one.
    numbers: tuple[float, ...]
    stage: str
    view: str
    #: The values that pick our row of the view.
    where: dict[str, Any]
    column: str

    @property
    def columns(self) -> tuple[str, str, str]:
        """The view's columns for the estimate and, if it has them, for the interval's ends."""
        stem = "ci" if self.column == "mean" else self.column
        return self.column, f"{stem}_low", f"{stem}_high"

    @property
    def scale(self) -> int:
        """From the view's proportions to the paper's percentages."""
        return 100 if self.column_label.endswith("(%)") else 1


@cache
def published_figures() -> tuple[Figure, ...]:
    """Every published figure, in the paper's order."""
    text = (files("dbcli.manifests.paper") / "published.toml").read_text(encoding="utf-8")
    return tuple(figure for block in tomllib.loads(text)["blocks"] for figure in _figures(block))


def has_paper_settings(study: Study, stage: str) -> bool:
    """Whether the stage computes what the paper's does. It may run other methods and measures."""
    return stage in study.stages and _settings(study, stage) == _settings(_paper(), stage)


@cache
def _paper() -> Study:
    return load_study("paper").study


def _settings(study: Study, stage: str) -> list[Any]:
    section = study.stage(stage)
    return [
        *(getattr(study, name) for name in (*_SHARED_SECTIONS, *_STAGE_SECTIONS.get(stage, ()))),
        study.seeds.random,
        study.pixels.crop_px,
        study.pixels.ssim_window_px,
        study.pixels.border_px,
        section.sample,
        set(section.methods) & set(study.subset.only_methods),
        section.view,
        section.boundary,
        section.bootstrap,
    ]


def _figures(block: dict[str, Any]) -> Iterator[Figure]:
    keys = block.get("keys", [])
    for label, *values in block["rows"]:
        where = block.get("where", {}) | dict(zip(keys, values, strict=False))
        for (heading, column), cell in zip(
            block["columns"].items(), values[len(keys) :], strict=True
        ):
            numbers = tuple(cell) if isinstance(cell, list) else (cell,)
            if numbers:
                yield Figure(
                    block["source"],
                    label,
                    heading,
                    numbers,
                    block.get("stage_of", {}).get(heading, block["stage"]),
                    block["view"],
                    where,
                    column,
                )
