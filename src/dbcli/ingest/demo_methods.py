"""The demo's three methods. Each becomes a folder of outputs, as a user's method would."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import cv2
import numpy as np

from dbcli.arrays import Array, Image
from dbcli.ingest import demo_pairs, demo_sequences
from dbcli.ingest.clips import Clip, Frame, Reader
from dbcli.ingest.files import write_if_different
from dbcli.ingest.images import encode_png
from dbcli.seeds import stable_seed
from dbcli.vision.conversion import to_bytes

METHODS = ("known_blur", "oversharpened", "phantom_detail")
#: Deconvolution raises noise with each step, so it stops earlier in low light.
_STEPS, _STEPS_IN_LOW_LIGHT = 10, 5

#: Blurs an image as a frame was blurred or, with a direction of -1, along the reversed path.
Blur = Callable[[Image, int], Image]


def write_outputs(dataset: str, clips: Iterable[Clip], folder: Path, exposure_ms: float) -> None:
    """Write `<folder>/<method>/<data set>/<frame>.png`, with the same bytes every time."""
    steps = _STEPS_IN_LOW_LIGHT if dataset == "demo_lowlight" else _STEPS
    for frame in (frame for clip in clips for frame in clip.frames):
        read = Reader()
        blurred = read(frame.input)
        outputs = (
            deconvolved(blurred, _known_blur(dataset, frame, read, exposure_ms), steps),
            oversharpened(blurred),
            phantom_detail(blurred, np.random.default_rng(stable_seed(0, frame.input_name))),
        )
        for method, output in zip(METHODS, outputs, strict=True):
            path = folder / method / f"{frame.input_name}.png"
            content = encode_png(to_bytes(np.clip(output, 0, 1)))
            write_if_different(path, content)


def deconvolved(blurred: Image, blur: Blur, steps: int) -> Image:
    """Accelerated gradient descent towards the image that, once blurred, is the input."""
    estimate = earlier = blurred
    for step in range(steps):
        ahead = np.clip(estimate + step / (step + 3) * (estimate - earlier), 0, 1)
        estimate, earlier = ahead + blur(blurred - blur(ahead, 1), -1), estimate
    return estimate


def oversharpened(blurred: Image) -> Image:
    """A wide unsharp mask. It makes faint blobs strong enough to detect, and adds halos."""
    denoised = cv2.GaussianBlur(blurred, (0, 0), 1)
    return denoised + 1.2 * (denoised - cv2.GaussianBlur(blurred, (0, 0), 10))


def phantom_detail(blurred: Image, rng: np.random.Generator) -> Image:
    """Adds texture that is not in the scene, and differs from frame to frame."""
    texture = cv2.GaussianBlur(rng.standard_normal(blurred.shape[:2], np.float32), (0, 0), 2)
    return blurred * (1 + 1.3 * texture[..., None])


def _known_blur(dataset: str, frame: Frame, read: Reader, exposure_ms: float) -> Blur:
    if dataset in demo_pairs.SETS:
        kernel = demo_pairs.kernel(dataset, frame.group_id, frame.place + 1)
        return lambda image, way: cv2.filter2D(image, -1, kernel[::-way, ::-way].copy())
    assert frame.depth
    streaks = demo_sequences.streaks(frame.group_id, frame.place, read(frame.depth), exposure_ms)
    pixels = np.indices(streaks.shape[1:])[::-1]
    places = [(pixels + share * streaks).astype(np.float32) for share in np.linspace(-0.5, 0.5, 7)]
    return lambda image, _: _mean_over(image, places)


def _mean_over(image: Image, places: Sequence[Array]) -> Image:
    total = np.zeros_like(image)
    for across, down in places:
        total += cv2.remap(image, across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    return total / len(places)
