"""The literature's pixel metrics against BasicSR's and pyiqa's own code.

    pip install --no-deps basicsr==1.4.2 pyiqa==0.1.16
    python -m benchmarks.conventions               # How far the values differ.
    python -m benchmarks.speed conventions score   # How long they take.

Neither has MATLAB's SSIM. So the baselines' times leave it out, while ours include it.
"""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from pathlib import Path

import click
import cv2
import numpy as np

import dbcli
from benchmarks.samples import real_pairs, samples_option
from benchmarks.timing import Comparison, in_turn, seconds
from dbcli.ingest.images import to_unit_range
from dbcli.vision.conventions import conventional_scores, rounded_planes
from tests.helpers.plain_conventions import matlab_ssim

Calls = dict[str, Callable[[], float]]
#: Each metric's kind, and whether it is of the luma.
_SHARED = {
    "psnr_8bit": ("psnr", False),
    "psnr_y": ("psnr", True),
    "ssim_gaussian": ("ssim", False),
    "ssim_y": ("ssim", True),
}


def conventions(samples: Path) -> Iterator[Comparison]:
    pair = [_read(file) for file in real_pairs(samples)[0]]
    images = [to_unit_range(each) for each in pair]
    times = in_turn(_fastest(*pair), lambda: conventional_scores(*map(rounded_planes, images)))
    yield Comparison("PSNR and the Gaussian, Y and MATLAB SSIMs, 1280×720", *times, "5×")


def score(samples: Path) -> Iterator[Comparison]:
    pair = [_read(file)[:256, :256].copy() for file in real_pairs(samples)[0]]
    tensors = list(map(_tensor, pair))
    times = in_turn(_fastest(*pair), lambda: dbcli.score(*tensors))
    yield Comparison("`dbcli.score`, 256² tensors", *times, "3×")


def _fastest(output: np.ndarray, reference: np.ndarray) -> Callable[[], object]:
    """Each metric by whichever library is quicker at it, on arrays that are ready in its form."""
    libraries = _basicsr(output, reference), _pyiqa(output, reference)
    calls = [
        min((own[metric] for own in libraries), key=lambda call: min(map(seconds, [call] * 2)))
        for metric in _SHARED
    ]
    return lambda: [call() for call in calls]


def _basicsr(output: np.ndarray, reference: np.ndarray, border: int = 0) -> Calls:
    module = _module("basicsr.metrics.psnr_ssim", "basicsr", "basicsr.metrics")
    bgr = [np.ascontiguousarray(each[..., ::-1]) for each in (output, reference)]
    return {
        metric: partial(getattr(module, f"calculate_{kind}"), *bgr, border, test_y_channel=luma)
        for metric, (kind, luma) in _SHARED.items()
    }


def _pyiqa(output: np.ndarray, reference: np.ndarray) -> Calls:
    import torch

    torch.set_num_threads(1)
    pair = _tensor(output), _tensor(reference)
    calls: Calls = {}
    for metric, (kind, luma) in _SHARED.items():
        module = _module(f"pyiqa.archs.{kind}_arch", "pyiqa", "pyiqa.utils", "pyiqa.archs")
        model = getattr(module, kind.upper())(test_y_channel=luma, color_space="ycbcr")
        calls[metric] = partial(model, *pair)
    return calls


def _lpips(trunk: Path) -> Callable[..., float]:
    import lpips
    import torch
    from safetensors.torch import load_file

    package, weights = lpips.LPIPS(pnet_rand=True, verbose=False), load_file(trunk)
    names = package.net.state_dict()
    package.net.load_state_dict({n: weights[f"features.{n.partition('.')[2]}"] for n in names})
    return torch.no_grad()(lambda *pair: float(package(*map(_tensor, pair), normalize=True)))


def _tensor(pixels: np.ndarray):
    import torch

    return torch.from_numpy(pixels).permute(2, 0, 1).contiguous()[None] / 255


def _module(name: str, *packages: str):
    """Without running these packages' own `__init__`, which import their whole model zoos."""
    for package in (each for each in packages if each not in sys.modules):
        if not (spec := find_spec(package)):
            raise click.ClickException("Run: pip install --no-deps basicsr==1.4.2 pyiqa==0.1.16")
        sys.modules[package] = module_from_spec(spec)
    return import_module(name)


def _read(file: Path) -> np.ndarray:
    pixels = cv2.imdecode(np.fromfile(file, np.uint8), cv2.IMREAD_COLOR)
    return cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB)


@click.command()
@samples_option
def main(samples: Path) -> None:
    """Print each metric's largest difference from its origin on the DMPHN and Restormer outputs."""
    references = {f"{file.parents[1].name}-{file.name}": file for _, file in real_pairs(samples)}
    outputs = sorted(samples.glob("*_outputs/**/*.png"))
    trunk = samples / "lpips" / "alexnet-features.safetensors"
    distance = _lpips(trunk)
    worst: dict[str, float] = {}
    for place, file in enumerate(outputs):
        pair, border = (_read(file), _read(references[file.name])), 4 * (place % 2)
        ours = dbcli.score(*pair, crop_border_px=border, lpips=trunk)
        cropped = (each[border : -border or None, border : -border or None] for each in pair)
        origins = _basicsr(*pair, border) | {"ssim_matlab": partial(matlab_ssim, *cropped)}
        origins["lpips_rgb"] = partial(distance, *pair)
        for metric, origin in origins.items():
            worst[metric] = max(worst.get(metric, 0), abs(ours[metric] - origin()))
    click.echo(f"| Metric | Largest difference on {len(outputs)} outputs |\n|---|--:|")
    for metric, difference in worst.items():
        click.echo(f"| `{metric}` | {difference:.1e} |")
    sys.exit(int(max(worst.values()) > 1e-4))


if __name__ == "__main__":
    main()
