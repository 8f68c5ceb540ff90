"""Clean data and honest methods in many forms, made from the real samples. None is a slip."""

import itertools
from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np

from dbcli.ingest.audit import audit_data, audit_outputs
from dbcli.ingest.audit.evidence import Data, Outputs
from dbcli.ingest.clips import Clip, Frame
from dbcli.ingest.decoders.levels import Levels
from dbcli.ingest.images import ImageFile, decode_rgb
from dbcli.manifests.data import DataOptions

_NUMBERS = itertools.count()


@dataclass(frozen=True, eq=False)
class Held(ImageFile):
    """An image file that exists only in memory."""

    values: np.ndarray = None

    def levels(self):
        return as_levels(self.values)


def as_levels(values):
    return Levels(values, 1.0 if values.dtype.kind == "f" else float(np.iinfo(values.dtype).max))


def held(values):
    return Held(None, str(next(_NUMBERS)), values=values)


def stored(image, kind=np.uint8):
    return np.rint(np.clip(image, 0, 1) * np.iinfo(kind).max).astype(kind)


def data_of(pairs, per_group=1):
    """From each pair's blurred and sharp levels."""
    groups = {}
    for index, (blurred, sharp) in enumerate(pairs):
        group, place = divmod(index, per_group)
        name = f"set/g{group}/{place}"
        frame = Frame(name, name, f"g{group}", name, place, 0, name, held(blurred), held(sharp))
        groups.setdefault(frame.group_id, []).append(frame)
    return Data([Clip(*each) for each in groups.items()], DataOptions())


def output_findings(data, images):
    by_frame = dict(zip(data.frames, map(as_levels, images), strict=True))
    return audit_outputs(Outputs(data, data.sample(), by_frame.get, {}))


def read(path):
    return decode_rgb(path.read_bytes(), path)


@cache
def real_triples(samples):
    """Each GoPro pair's blurred and sharp image, and DMPHN's output, as bytes."""
    files = sorted((samples / "GOPRO_Large").glob("*/*/blur/*.png"))
    outputs = {path.name: path for path in (samples / "dmphn_outputs").rglob("*.png")}
    return [
        [
            stored(read(path))
            for path in (f, f.parents[1] / "sharp" / f.name, outputs[f"{f.parts[-3]}-{f.name}"])
        ]
        for f in files
    ]


def crops(samples, rng, number=8, side=128):
    triples, cut = real_triples(samples), []
    for index in rng.permutation(len(triples))[:number]:
        top, left = rng.integers(720 - side), rng.integers(1280 - side)
        cut.append(
            [im[top : top + side, left : left + side] / np.float32(255) for im in triples[index]]
        )
    return cut


def gaussian(image, sigma):
    return cv2.GaussianBlur(image, (0, 0), sigma)


def grey(image):
    return np.repeat(image.mean(axis=2, keepdims=True), 3, axis=2)


def turned(image, degrees, zoom=1.0, shift=0):
    size = image.shape[1::-1]
    motion = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), degrees, zoom)
    motion[0, 2] += shift
    return cv2.warpAffine(image, motion, size, borderMode=cv2.BORDER_REFLECT)


def jpeg(image, quality):
    content = cv2.imencode(".jpg", stored(image), [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    return cv2.imdecode(content, cv2.IMREAD_COLOR) / np.float32(255)


def noise(image, rng, sigma):
    return rng.normal(0, sigma, image.shape).astype(np.float32)


#: From the blurred image, the sharp one, a trained network's output and a generator.
METHODS = {
    "trained": lambda b, s, t, rng: t,
    "nothing": lambda b, s, t, rng: b,
    "nearly the reference": lambda b, s, t, rng: 0.9 * s + 0.1 * b + noise(b, rng, 0.002),
    "black": lambda b, s, t, rng: b * 0,
    "white": lambda b, s, t, rng: b * 0 + 1,
    "noise": lambda b, s, t, rng: rng.random(b.shape, np.float32),
    "noisy": lambda b, s, t, rng: b + noise(b, rng, 0.15 * b.mean()),
    "stamp": lambda b, s, t, rng: (
        b + gaussian(noise(b, np.random.default_rng(0), 0.3 * b.mean()), 1)
    ),
    "blurring": lambda b, s, t, rng: gaussian(b, 5),
    "over-sharpened": lambda b, s, t, rng: b + 8 * (b - gaussian(b, 2)),
    "warm": lambda b, s, t, rng: t * np.float32([1.25, 1, 0.75]),
    "cold": lambda b, s, t, rng: t + np.float32([-0.2, 0, 0.2]) * t.mean(),
    "grey": lambda b, s, t, rng: grey(t),
    "dim": lambda b, s, t, rng: t * 0.25,
    "gamma": lambda b, s, t, rng: np.clip(t, 0, 1) ** 0.45,
    "negative": lambda b, s, t, rng: 1 - b,
    "turned": lambda b, s, t, rng: turned(t, 5, 1.08),
    "shifted": lambda b, s, t, rng: turned(t, 0, shift=5),
    "jpeg": lambda b, s, t, rng: jpeg(t, 30),
}

#: From the same, to those three images again.
SCENES = {
    "plain": lambda b, s, t, rng: (b, s, t),
    "grey": lambda b, s, t, rng: (grey(b), grey(s), grey(t)),
    "noisy": lambda b, s, t, rng: (b + noise(b, rng, 0.05), s, t),
    "noise for blur": lambda b, s, t, rng: (s + noise(b, rng, 0.1), s, gaussian(s, 0.8)),
    "blotchy noise": lambda b, s, t, rng: (s + gaussian(noise(b, rng, 0.15), 1), s, t),
    "nearly sharp": lambda b, s, t, rng: (gaussian(s, 0.4), s, gaussian(s, 0.33)),
    "heavily blurred": lambda b, s, t, rng: (cv2.blur(b, (31, 5)), s, b),
    "dark input": lambda b, s, t, rng: (0.3 * b**1.5 + noise(b, rng, 0.004), s, t),
    "sharpened jpeg": lambda b, s, t, rng: (jpeg(b + 0.5 * (b - gaussian(b, 1)), 70), s, t),
}


def pair_variation(samples, seed):
    """What it is, and the findings for its data and for three methods."""
    rng = np.random.default_rng(seed)
    scene, kind = list(SCENES)[seed % len(SCENES)], rng.choice([np.uint8, np.uint8, np.uint16])
    side, exposure = (
        rng.choice([64, 96, 128, 128, 256]),
        rng.choice([1, 1, 1.5, 0.5, 0.2, 0.1, 0.05]),
    )
    cut = [SCENES[scene](*each, rng) for each in crops(samples, rng, rng.integers(3, 9), side)]
    cut = [[np.clip(image * np.float32(exposure), 0, 1) for image in each] for each in cut]
    repeats = 2 if seed % 7 == 0 else 1  # A camera that stands still.
    cut = [each for each in cut for _ in range(repeats)]
    data = data_of([(stored(b, kind), stored(s, kind)) for b, s, _ in cut], repeats)
    findings = dict(audit_data(data))
    for name in rng.choice([*METHODS, "frozen"], 3, replace=False):
        images = [METHODS[name](*each, rng) if name in METHODS else cut[0][2] for each in cut]
        found = output_findings(data, [stored(image, kind) for image in images])
        findings |= {f"{name}: {key}": each for key, each in found.items()}
    return f"{scene}, {side} px, exposure {exposure}, {kind.__name__}", findings


def sequence_variation(clips, seed):
    """A stretch of a recorded clip, with other pixels and the same geometry."""
    rng = np.random.default_rng(seed)
    clip = clips[seed % len(clips)]
    length, every = rng.integers(3, 25), rng.choice([1, 1, 2, 3])
    first = rng.integers(max(len(clip.frames) - length * every, 1))
    frames = clip.frames[first::every][:length]
    name = rng.choice(["nothing", "noisy", "blurring", "grey", "dim", "jpeg", "still"])
    if name == "still":
        frames = [replace(frames[0], time_s=frame.time_s) for frame in frames]
    change = METHODS.get(name, METHODS["nothing"])
    frames = [replace(frame, input=_Changed(frame.input, change, seed)) for frame in frames]
    data = Data([replace(clip, frames=frames)], DataOptions())
    return f"{clip.group_id}, {len(frames)} frames from {first}, {name}", audit_data(data)


@dataclass(frozen=True)
class _Changed:
    source: object
    change: object
    seed: int

    @property
    def digest(self):
        return self.source.digest

    def read(self, reader):
        image = reader(self.source)
        return np.clip(self.change(image, image, image, np.random.default_rng(self.seed)), 0, 1)
