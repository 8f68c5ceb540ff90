"""Poses that disagree with the motion in the images, and the convention or unit that would fit."""

from collections.abc import Iterator

import numpy as np
import scipy

from dbcli.arrays import Array
from dbcli.ingest.audit import two_runs
from dbcli.ingest.audit.evidence import Data, Finding
from dbcli.ingest.audit.steps import EstimatedSteps, estimate_steps
from dbcli.ingest.pose_conventions import MEANINGS, Convention, conventions, rarity
from dbcli.manifests.data import AXES
from dbcli.messages import listing
from dbcli.stats.stretches import spread

_MOST_CLIPS = 24
#: In radians, as `EstimatedSteps.errors`. Real estimates are this far from motion capture.
_NOISE = 0.02
#: How much a convention must lower the error to be named.
_GAIN = 2.5
_POSITION_UNITS = (1, 100, 1000)
_DEPTH_UNITS = (1, 100, 256, 1000, 5000, 10000)
_MEANINGS = MEANINGS | {"depth_scale": "with depth in another unit"}
#: On real recordings of that length, the turn between poses and camera is found to a few degrees.
_LEAST_TURN_DEG, _LEAST_LENGTH_S = 10, 1.0


def check_data(data: Data) -> Finding | None:
    clips = [clip for clip in spread(data.clips, _MOST_CLIPS) if clip.frames]
    tracked = {clip.group_id: steps for clip in clips if (steps := estimate_steps(clip))}
    clips = [clip for clip in clips if clip.group_id in tracked and not two_runs.in_clip(clip)]
    doubtful = {
        clip.group_id: steps
        for clip in clips
        if _doubtful(steps := tracked[clip.group_id]) or _out_of_scale(steps)
    }
    now, options = Convention.of(data.options), {}
    if doubtful:
        steps = EstimatedSteps(*map(np.concatenate, zip(*doubtful.values(), strict=True)))
        options = _mending(steps, now, data.depth_scale)
    mended = now._replace(**{k: v for k, v in options.items() if k in Convention._fields})
    for clip in clips:
        steps, length_s = tracked[clip.group_id], np.ptp([f.time_s or 0 for f in clip.frames])
        poses = (mended if clip.group_id in doubtful else now).to_camera(now.to_file(steps.poses))
        if length_s >= _LEAST_LENGTH_S and (degrees := _turn_off_axes(steps, poses)):
            return Finding(
                f"the poses of {clip.group_id} are of a frame that is turned about {degrees:.0f}° "
                "off the camera's axes, as a marker's may be",
                advice="give the option calibration a file whose T_BS is the camera in that frame",
            )
    if options:
        cause = (
            f"the poses of {listing(doubtful, 8)} disagree with the motion in the images, and fit "
            f"it {' and '.join(_MEANINGS[key] for key in options)}"
        )
        some = len(doubtful) < min(len(data.clips), _MOST_CLIPS)
        advice = "convert the files, if other sequences are right" if some else ""
        return Finding(cause, options, advice)
    if hopeless := [name for name, clip_steps in doubtful.items() if _hopeless(clip_steps)]:
        cause = f"the poses of {listing(hopeless, 8)} disagree with the images in every convention"
        return Finding(cause, advice="check that they are this camera's, and on its clock")
    return None


def _mending(steps: EstimatedSteps, now: Convention, depth_scale: float | None) -> dict:
    """The options that make the poses fit, or none."""
    fits, given = list(_fits(steps, now, depth_scale)), steps.given(steps.poses)
    best = min(error for error, _ in fits)
    if best * _GAIN < np.median(steps.errors(given)) and best < 0.5 * np.median(steps.sizes):
        # Among the options that fit about as well, take the most usual.
        return min((fix for error, fix in fits if error < 1.3 * best + _NOISE / 10), key=_rarity)
    if _out_of_scale(steps):
        return list(_units(steps, given, now.position_scale, depth_scale))[-1][1]
    return {}


def _turn_off_axes(steps: EstimatedSteps, poses: Array) -> float | None:
    """In degrees, the turn that the poses clearly need and that no `pose_axes` can give them."""
    steps = steps.without_lengths()

    def error(given: Array, turn: Array) -> float:
        matrix = np.eye(4)
        matrix[:3, :3] = scipy.spatial.transform.Rotation.from_rotvec(turn).as_matrix()
        return float(steps.errors(matrix.T @ given @ matrix).mean())

    none = np.zeros(3)
    choices = (steps.given(Convention(pose_axes=axes).to_camera(poses)) for axes in AXES)
    given = min(choices, key=lambda choice: error(choice, none))
    # A turn about one axis alone fits several choices of axes about as well.
    if error(as_read := steps.given(poses), none) < 2 * error(given, none):
        given = as_read
    # A true turn takes away far more than this, and one that only fits the estimates' errors less.
    price = 0.1 * steps.sizes.mean()
    turn = scipy.optimize.minimize(
        lambda turn: error(given, turn) + price * np.linalg.norm(turn),
        none,
        method="Nelder-Mead",
        options={"initial_simplex": np.vstack([none, 0.2 * np.eye(3)]), "xatol": 0.005},
    ).x
    degrees, left = float(np.degrees(np.linalg.norm(turn))), error(given, turn)
    clear = 1.3 * left + _NOISE / 4 < error(given, none) and left < 0.35 * steps.sizes.mean()
    return degrees if clear and degrees > _LEAST_TURN_DEG else None


def _out_of_scale(steps: EstimatedSteps) -> bool:
    """Whether steps have the right direction but the wrong length. A fast turn would hide it."""
    seen, given = (moves[:, :3, 3] for moves in (steps.seen, steps.given(steps.poses)))
    shorter, longer = np.sort(np.linalg.norm([seen, given], axis=2), axis=0)
    along = np.sum(seen * given, axis=1) > 0.7 * shorter * longer
    wrong = along & (longer > 2.5 * shorter) & (longer > 2 * _NOISE * steps.depth_m)
    return wrong.sum() > 2 and wrong.mean() > 0.6


def _doubtful(steps: EstimatedSteps) -> bool:
    errors = steps.errors(steps.given(steps.poses))
    return bool(np.median(errors - 0.3 * steps.sizes) > 0 and np.median(errors) > _NOISE)


def _hopeless(steps: EstimatedSteps) -> bool:
    """Things that move in the scene can spoil some estimates, but hardly all."""
    wrong = steps.errors(steps.given(steps.poses)) > 0.7 * steps.sizes + _NOISE
    return len(wrong) > 2 and wrong.mean() > 0.8


def _fits(
    steps: EstimatedSteps, now: Convention, depth_scale: float | None
) -> Iterator[tuple[float, dict]]:
    """Each convention's median error, with the options that change to it."""
    in_file = now.to_file(steps.poses)
    for convention in conventions():
        convention = convention._replace(position_scale=now.position_scale)
        given = steps.given(convention.to_camera(in_file))
        changes = convention.changes_from(now)
        for factor, unit in _units(steps, given, now.position_scale, depth_scale):
            scaled = given.copy()
            scaled[:, :3, 3] /= factor
            yield float(np.median(steps.errors(scaled))), changes | unit


def _units(
    steps: EstimatedSteps, given: Array, position_scale: float, depth_scale: float | None
) -> Iterator[tuple[float, dict]]:
    """How many times too long the given steps may be, with the option that would say so.

    Images cannot tell long steps from a near scene, so a usual unit decides which to name.
    """
    yield 1, {}
    if np.isnan(steps.depth_m).any():
        return
    seen, length = (np.linalg.norm(moves[:, :3, 3], axis=1).sum() for moves in (steps.seen, given))
    if not (seen and length) or 1 / 1.5 < (ratio := length / seen) < 1.5:
        return
    usual: list[tuple[float, dict]] = [
        (unit / position_scale, {"position_scale": unit}) for unit in _POSITION_UNITS
    ]
    for unit in _DEPTH_UNITS if depth_scale else ():
        if 0.2 < np.median(steps.depth_m) * (factor := (depth_scale or 0) / unit) < 50:
            usual.append((factor, {"depth_scale": unit}))
    factor, option = min(usual, key=lambda choice: abs(np.log(choice[0] / ratio)))
    if factor != 1 and abs(np.log(factor / ratio)) < min(np.log(2.2), abs(np.log(factor)) / 2.5):
        yield factor, option
    elif 1e-4 < ratio < 1e5:
        yield ratio, {"position_scale": float(f"{ratio * position_scale:.2g}")}


def _rarity(options: dict) -> float:
    odd_unit = options.get("position_scale", 1) not in _POSITION_UNITS
    return rarity(options) + (1 if odd_unit else 0)
