"""Poses that disagree with the motion in the images, and the convention or unit that would fit."""

from collections.abc import Iterator

import numpy as np

from dbcli.arrays import Array
from dbcli.ingest.audit import two_runs
from dbcli.ingest.audit.evidence import Data, Finding, spread
from dbcli.ingest.audit.steps import Steps, estimate_steps
from dbcli.ingest.pose_conventions import Convention, conventions
from dbcli.messages import listing

_MOST_CLIPS = 24
#: In radians, as `Steps.errors`. Real estimates are this far from motion capture.
_NOISE = 0.02
#: How much a convention must lower the error to be named.
_GAIN = 2.5
_POSITION_UNITS = (1, 100, 1000)
_DEPTH_UNITS = (1, 100, 256, 1000, 5000, 10000)
_BODY_FRAMES = ("forward,left,up", "right,up,back", "forward,right,down")
_MEANINGS = {
    "pose_direction": "inverted",
    "quaternion_order": "with qw at the other end",
    "pose_axes": "with other axes",
    "position_scale": "with positions in another unit",
    "depth_scale": "with depth in another unit",
}


def check_data(data: Data) -> Finding | None:
    doubtful = {
        clip.group_id: steps
        for clip in spread(data.clips, _MOST_CLIPS)
        if (steps := estimate_steps(clip))
        and (_doubtful(steps) or _out_of_scale(steps))
        and not two_runs.in_clip(clip)
    }
    if not doubtful:
        return None
    steps = Steps(*map(np.concatenate, zip(*doubtful.values(), strict=True)))
    if options := _mending(steps, Convention.of(data.options), data.depth_scale):
        cause = (
            f"the poses of {listing(doubtful, 8)} disagree with the motion in the images, and fit "
            f"it {' and '.join(_MEANINGS[key] for key in options)}"
        )
        some = len(doubtful) < min(len(data.clips), _MOST_CLIPS)
        return Finding(cause, options, "convert the files, if other sequences are right" * some)
    if hopeless := [name for name, own in doubtful.items() if _hopeless(own)]:
        cause = f"the poses of {listing(hopeless, 8)} disagree with the images in every convention"
        return Finding(cause, advice="check that they are this camera's, and on its clock")
    return None


def _mending(steps: Steps, now: Convention, depth_scale: float | None) -> dict:
    """The options that make the poses fit, or none."""
    fits, given = list(_fits(steps, now, depth_scale)), steps.given(steps.poses)
    best = min(error for error, _ in fits)
    if best * _GAIN < np.median(steps.errors(given)) and best < 0.5 * np.median(steps.sizes):
        # Among those that fit about as well, the plainest.
        return min((each for error, each in fits if error < 1.3 * best + _NOISE / 10), key=_rarity)
    if _out_of_scale(steps):
        return list(_units(steps, given, now.position_scale, depth_scale))[-1][1]
    return {}


def _out_of_scale(steps: Steps) -> bool:
    """Steps in the right direction and of the wrong length, which a fast turn would drown."""
    seen, given = (each[:, :3, 3] for each in (steps.seen, steps.given(steps.poses)))
    shorter, longer = np.sort(np.linalg.norm([seen, given], axis=2), axis=0)
    along = np.sum(seen * given, axis=1) > 0.7 * shorter * longer
    wrong = along & (longer > 2.5 * shorter) & (longer > 2 * _NOISE * steps.depth_m)
    return wrong.sum() > 2 and wrong.mean() > 0.6


def _doubtful(steps: Steps) -> bool:
    errors = steps.errors(steps.given(steps.poses))
    return bool(np.median(errors - 0.3 * steps.sizes) > 0 and np.median(errors) > _NOISE)


def _hopeless(steps: Steps) -> bool:
    """Things that move in the scene can spoil some estimates, but hardly all."""
    wrong = steps.errors(steps.given(steps.poses)) > 0.7 * steps.sizes + _NOISE
    return len(wrong) > 2 and wrong.mean() > 0.8


def _fits(steps: Steps, now: Convention, depth_scale: float | None) -> Iterator[tuple[float, dict]]:
    """Each convention's median error, with the options that change to it."""
    in_file = now.to_file(steps.poses)
    for convention in conventions():
        convention = convention._replace(position_scale=now.position_scale)
        given = steps.given(convention.to_camera(in_file))
        changes = {k: v for k, v in convention._asdict().items() if v != getattr(now, k)}
        for factor, unit in _units(steps, given, now.position_scale, depth_scale):
            scaled = given.copy()
            scaled[:, :3, 3] /= factor
            yield float(np.median(steps.errors(scaled))), changes | unit


def _units(
    steps: Steps, given: Array, position_scale: float, depth_scale: float | None
) -> Iterator[tuple[float, dict]]:
    """How many times too long the given steps may be, with the option that would say so.

    Images cannot tell long steps from a near scene, so a usual unit decides which to name.
    """
    yield 1, {}
    if np.isnan(steps.depth_m).any():
        return
    seen, length = (np.linalg.norm(each[:, :3, 3], axis=1).sum() for each in (steps.seen, given))
    if not (seen and length) or 1 / 1.5 < (ratio := length / seen) < 1.5:
        return
    usual: list[tuple[float, dict]] = [
        (unit / position_scale, {"position_scale": unit}) for unit in _POSITION_UNITS
    ]
    for unit in _DEPTH_UNITS if depth_scale else ():
        if 0.2 < np.median(steps.depth_m) * (factor := (depth_scale or 0) / unit) < 50:
            usual.append((factor, {"depth_scale": unit}))
    factor, option = min(usual, key=lambda each: abs(np.log(each[0] / ratio)))
    if factor != 1 and abs(np.log(factor / ratio)) < min(np.log(2.2), abs(np.log(factor)) / 2.5):
        yield factor, option
    elif 1e-4 < ratio < 1e5:
        yield ratio, {"position_scale": float(f"{ratio * position_scale:.2g}")}


def _rarity(options: dict) -> float:
    axes = options.get("pose_axes")
    odd_unit = options.get("position_scale", 1) not in _POSITION_UNITS
    return len(options) + odd_unit + (0 if axes is None else 0.1 if axes in _BODY_FRAMES else 0.5)
