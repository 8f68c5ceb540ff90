"""A recording's camera and ground truth: what its files say, unless an option replaces that."""

from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from dbcli.digests import keyed
from dbcli.errors import UserError
from dbcli.ingest.recordings.calibration import (
    Calibration,
    UnknownModelError,
    lens_of,
    read_calibration,
)
from dbcli.ingest.recordings.footage import Footage, Query
from dbcli.ingest.recordings.truth import Truth
from dbcli.manifests.study import DENSE
from dbcli.vision.geometry import Camera
from dbcli.vision.lenses import Lens

#: The value of an option that names a file or a topic, where there is to be none.
NONE = "none"


@keyed(
    "Recording",
    "fx fy cx cy depth_scale exposure_ms exposure_samples max_pairing_gap_s max_truth_gap_s",
)
class Recording:
    """The settings of a recording, with their defaults."""

    fx: float | None = None
    fy: float | None = None
    cx: float | None = None
    cy: float | None = None
    depth_scale: float | None = None
    exposure_ms: float = 0.0
    exposure_samples: int = 9
    max_pairing_gap_s: float = 0.02
    max_truth_gap_s: float = 0.1
    lens: Lens | None = None
    #: None for the paper's, and where nothing is rendered.
    rendering: str | None = None


def given_settings(query: Query) -> dict[str, Any]:
    names = {field.name for field in fields(Recording)}
    return query.options.model_dump(include=names - {"rendering"}, exclude_none=True)


def recording_of(settings: dict[str, Any], query: Query) -> Recording:
    dense = settings.get("exposure_ms") and query.rendering == DENSE
    return Recording(**settings, rendering=DENSE if dense else None)


def states_camera(query: Query) -> bool:
    return given_settings(query).keys() >= set(Camera._fields)


def set_up(footage: Footage, query: Query, defaults: dict[str, Any]) -> tuple[Footage, Recording]:
    """`defaults` are settings that hold where neither the files nor the options say."""
    options, calibration = query.options, footage.calibration
    if options.calibration == NONE:
        calibration = Calibration(mount=calibration.mount)
        defaults = {key: value for key, value in defaults.items() if key not in Camera._fields}
    elif options.calibration:
        calibration = read_calibration(Path(options.calibration), options.camera, footage.topic)
    truth = None if options.poses == NONE else footage.truth
    if options.poses not in (None, NONE):
        file, recorded = Path(options.poses or ""), footage.calibration
        truth = Truth((file,), "text", mount=recorded.mount, shift_s=recorded.shift_s)
    if truth and options.calibration not in (None, NONE) and calibration.mount is not None:
        truth = replace(truth, mount=calibration.mount, shift_s=calibration.shift_s)
    settings = defaults | (calibration.camera._asdict() if calibration.camera else {})
    settings |= {"depth_scale": footage.depth_scale} if footage.depth_scale else {}
    settings |= given_settings(query) | {"lens": _lens(calibration, query)}
    needed = [*Camera._fields, "depth_scale"] if footage.depth else Camera._fields
    missing = [key for key in needed if key not in settings]
    if missing and (settings["lens"] or settings.keys() & Camera._fields):
        raise UserError(
            f"{query.dataset} must state all of its camera; add {query.flag('KEY=VALUE')} for "
            f"{', '.join(missing)}."
        )
    if states_camera(query):
        calibration = replace(calibration, size=None)
    footage = replace(footage, calibration=calibration, truth=truth)
    if not footage.depth:
        settings.pop("depth_scale", None)
    return footage, recording_of(settings, query)


def _lens(calibration: Calibration, query: Query) -> Lens | None:
    options = query.options
    stated = bool(options.distortion_model or options.distortion)
    if calibration.problem and not (stated and (calibration.camera or states_camera(query))):
        raise UserError(
            f"{calibration.problem}; give a pinhole calibration with "
            f"{query.flag('calibration=FILE')}, or do without one with "
            f"{query.flag('calibration=none')}."
        )
    if not stated:
        return calibration.lens
    model = options.distortion_model or (calibration.lens.model if calibration.lens else "radtan")
    if model == NONE:
        return None
    if not options.distortion:
        raise UserError(f"The model {model} needs {query.flag('distortion=K1,K2,...')}.")
    try:
        return lens_of(model, [float(word) for word in options.distortion.split(",")])
    except UnknownModelError as error:
        raise UserError(f"The options of {query.dataset} give {error}; correct them.") from None


def check_size(
    where: Path, size: tuple[int, int], footage: Footage, recording: Recording, query: Query
) -> None:
    """Intrinsics hold for one size of frame."""
    if recording.cx is None or recording.cy is None:
        return
    (width, height), made_for = size, footage.calibration.size
    if not footage.calibration.camera and not (query.options.cx and query.options.cy):
        made_for = round(2 * recording.cx + 1), round(2 * recording.cy + 1)  # A default's centre.
    central = 0.3 < recording.cx / width < 0.7 and 0.3 < recording.cy / height < 0.7
    if not (size == made_for if made_for else central):
        other = f", which are for {made_for[0]}x{made_for[1]}" if made_for else ""
        raise UserError(
            f"The {width}x{height} frames of {where} do not fit intrinsics with the principal "
            f"point ({recording.cx:g}, {recording.cy:g}){other}; state fx, fy, cx and cy for this "
            f"size, as in {query.flag('cx=VALUE')}."
        )
