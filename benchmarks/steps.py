"""Single numerical steps against the plain library calls."""

from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np
from scipy import stats
from scipy.spatial.transform import Rotation
from skimage import restoration
from skimage.metrics import structural_similarity

from benchmarks import plain_stages
from benchmarks.samples import real_pairs
from benchmarks.timing import Comparison, in_turn
from dbcli.compute.engine.samples import timed
from dbcli.ingest.files import file_digest
from dbcli.ingest.images import decode_rgb
from dbcli.stats.bootstrap import cluster_intervals, draw_counts
from dbcli.vision.aligned import aligned_psnr_and_ssim
from dbcli.vision.deconvolution.radon import radon_angle
from dbcli.vision.deconvolution.richardson_lucy import richardson_lucy
from dbcli.vision.dense_exposure import along, fill_depth, mean_of_views
from dbcli.vision.exposure import expose
from dbcli.vision.geometry import Camera
from dbcli.vision.matching import two_nearest
from dbcli.vision.pixels import ssim
from tests.helpers import plain, plain_exposure, plain_odometry


def _crops(samples: Path) -> list[np.ndarray]:
    return [plain.crop(plain.read_grey(path)) for path in real_pairs(samples)[0]]


def deconvolution(samples: Path) -> Iterator[Comparison]:
    blurred, angles = _crops(samples)[0], range(-90, 90, 15)

    def compare(baseline, length):
        kernels = [plain.kernel(length, angle) for angle in angles]
        times = in_turn(
            lambda: [baseline(blurred, kernel, 5).max() for kernel in kernels],
            lambda: [richardson_lucy(blurred, k, 5, boundary="reflect").max() for k in kernels],
        )
        return (time / len(angles) for time in times)

    for length, target in ((5, ""), (13, "15×"), (21, "10×")):
        yield Comparison(
            f"RL, 512², T = 5, L = {length}", *compare(plain.richardson_lucy, length), target
        )
    yield Comparison("RL, L = 13, against scikit-image", *compare(restoration.richardson_lucy, 13))


def pixels(samples: Path) -> Iterator[Comparison]:
    blurred, sharp = _crops(samples)
    theirs = partial(structural_similarity, blurred, sharp, data_range=1)
    yield Comparison("SSIM, 512²", *in_turn(theirs, partial(ssim, blurred, sharp)))
    times = in_turn(partial(plain.radon_angle, blurred), partial(radon_angle, blurred))
    yield Comparison("Fourier–Radon angle", *times)


def matching(samples: Path) -> Iterator[Comparison]:
    frames = [plain.read_grey(path) for path in real_pairs(samples)[0]]
    for detector, cap, target in (("orb", 2000, "6×"), ("orb", 24000, "6×"), ("sift", 2000, "4×")):
        query, train = (plain.detect(frame, detector, cap)[1] for frame in frames)
        times = in_turn(partial(plain.neighbours, query, train), partial(two_nearest, query, train))
        work = f"{detector.upper()} matching, cap {cap:,} ({len(query):,} × {len(train):,})"
        yield Comparison(work, *times, target)


def exposure(samples: Path) -> Iterator[Comparison]:
    sequence = min((samples / "tum").iterdir())
    rgb = cv2.imread(str(min((sequence / "rgb").iterdir())))
    depth = cv2.imread(str(min((sequence / "depth").iterdir())), cv2.IMREAD_UNCHANGED) / 5000
    path = np.linspace(-1, 1, 9)[:, None]
    motions = np.tile(np.eye(4), (9, 1, 1))
    motions[:, :3, :3] = Rotation.from_rotvec(path * [0.004, 0.006, 0.002]).as_matrix()
    motions[:, :3, 3] = path * [0.004, 0.001, 0.002]
    scene = rgb, depth, Camera(525, 525, 319.5, 239.5), motions
    times = in_turn(partial(plain_odometry.expose, *scene), partial(expose, *scene))
    yield Comparison("Exposure rendering, 640×480", *times, "10×")
    filled = fill_depth(depth)
    scene = rgb, filled, scene[2], along(motions, np.linspace(0, 1, 13))
    times = in_turn(partial(plain_exposure.mean_of_views, *scene), partial(mean_of_views, *scene))
    yield Comparison("Dense rendering, 640×480, 13 views", *times, "10×")


def bootstrap(samples: Path) -> Iterator[Comparison]:
    rng = np.random.default_rng(0)
    totals, sizes = rng.normal(size=(100, 50)), rng.integers(10, 20, (100, 50)).astype(float)

    def ratio(total, size, axis):
        return total.sum(axis) / size.sum(axis)

    def theirs():
        for contrast in zip(totals, sizes, strict=True):
            stats.bootstrap(contrast, ratio, paired=True, n_resamples=10_000, method="percentile")

    def ours():
        draw_counts.cache_clear()
        cluster_intervals(totals, sizes, seed=1, replicates=10_000)

    yield Comparison("100 cluster intervals, against SciPy", *in_turn(theirs, ours))


def perceptual(samples: Path) -> Iterator[Comparison]:
    if find_spec("lpips") is None:
        return
    import lpips
    import torch
    from safetensors.torch import load_file

    from dbcli.compute.methods.models.trunk import load_network

    torch.set_num_threads(1)
    trunk = samples / "lpips" / "alexnet-features.safetensors"
    package = lpips.LPIPS(pnet_rand=True, verbose=False)
    weights = load_file(trunk)
    for name, tensor in package.net.state_dict().items():
        tensor.copy_(weights[f"features.{name.partition('.')[2]}"])
    network = load_network(trunk, file_digest(trunk))
    blurred, sharp = _crops(samples)
    outputs = [plain.richardson_lucy(blurred, plain.kernel(13, a)) for a in range(0, 180, 9)]

    @torch.inference_mode()
    def theirs():
        reference = torch.tensor(sharp).expand(1, 3, -1, -1)
        for output in outputs:
            package(torch.tensor(output).expand(1, 3, -1, -1), reference, normalize=True)

    def ours():
        reference = network.features(sharp)
        for output in outputs:
            network.distances([output], reference)

    yield Comparison("LPIPS of one image's 20 outputs", *in_turn(theirs, ours), "1.8×")


def aligned(samples: Path) -> Iterator[Comparison]:
    """On frames of RealBlur's size, with the input dimmed and shifted against its reference."""
    baseline_s = dbcli_s = worst_db = worst_ssim = 0.0
    for files in real_pairs(samples)[::2]:
        blurred, sharp = (decode_rgb(file.read_bytes(), file) for file in files)
        pair = 0.9 * blurred[2:671, 303:1064], sharp[:669, 300:1061].copy()
        (theirs, their_ms), (ours, our_ms) = (
            timed(partial(each, *pair)) for each in (plain_stages.aligned, aligned_psnr_and_ssim)
        )
        baseline_s, dbcli_s = baseline_s + their_ms / 1000, dbcli_s + our_ms / 1000
        worst_db, worst_ssim = np.maximum((worst_db, worst_ssim), np.abs(np.subtract(theirs, ours)))
    work = f"Aligned PSNR and SSIM of 7 pairs, within {worst_db:.0e} dB and {worst_ssim:.0e}"
    yield Comparison(work, baseline_s, dbcli_s, "8×")
