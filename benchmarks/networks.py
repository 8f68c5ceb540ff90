"""The whole command that adds a model, on all cores and without LPIPS.

python -m benchmarks.speed stand_in checkpoint
"""

import os
import shutil
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.timing import Comparison, at_most, command, seconds
from benchmarks.waiting import screen_line, write_scenes
from dbcli.ingest.images import decode_rgb

#: Two cores measure frames of this height faster than the stand-in gives them.
_STAND_IN_HEIGHT, _SLEEP_S = 180, 0.15
_STAND_IN = f"""
import time

def restore(image):
    time.sleep({_SLEEP_S})
    return image
"""


def _with_model(root: Path, method: str, *options: str) -> float:
    """The seconds of the command that adds the model to a warehouse with the controls."""
    line = screen_line(root, "w", "own", os.cpu_count() or 1)
    command(*line)
    taken = command(*line, f"--method=net={method}", *options).seconds
    shutil.rmtree(root / "w")
    return taken


def stand_in(samples: Path) -> Iterator[Comparison]:
    with TemporaryDirectory() as folder:
        root = Path(folder)
        frames = len(write_scenes(samples, root, 30, _STAND_IN_HEIGHT))
        (root / "sleep.py").write_text(_STAND_IN, encoding="utf-8")
        taken = _with_model(root, f"{root / 'sleep.py'}:restore")
        work = f"A model that only sleeps, on {frames} frames of 320×180, against its sleep"
        yield at_most(work, frames * _SLEEP_S, taken, 1.1, 4)


def checkpoint(samples: Path) -> Iterator[Comparison]:
    """The paper's NAFNet with random weights. A CPU gets a small one, to show that this runs."""
    if find_spec("spandrel") is None:
        return
    import torch
    from spandrel.architectures.NAFNet import NAFNet

    on_gpu = torch.cuda.is_available()
    frames, height, width, depth = (45, 720, 64, 28) if on_gpu else (6, 180, 16, 4)
    if not on_gpu:
        click.echo("There is no GPU, so the checkpoint shares the workers' cores.", err=True)
    torch.manual_seed(0)
    network = NAFNet(width=width, enc_blk_nums=[1, 1, 1, depth], dec_blk_nums=[1, 1, 1, 1])
    for weights in network.ending.parameters():  # Outputs stay near the inputs, as real ones do.
        weights.data /= 100
    with TemporaryDirectory() as folder:
        root = Path(folder)
        write_scenes(samples, root, frames, height)
        torch.save({"params": network.state_dict()}, path := root / "nafnet.pth")
        device = torch.device("cuda" if on_gpu else "cpu")
        name = torch.cuda.get_device_name() if on_gpu else "the CPU"
        for precision in ("float32", "float16") if on_gpu else ("float32",):
            taken = _with_model(root, str(path), f"--method-option=net.precision={precision}")
            bare = _bare_loop(path, sorted(root.glob("data/*/blur/*.png")), precision, device)
            torch.cuda.empty_cache()
            work = f"NAFNet-{width}, {height}p, {precision}, on {name}, against a bare loop"
            yield at_most(work, bare, taken, 1.25, 8)


def _bare_loop(path: Path, files: list[Path], precision: str, device) -> float:
    """Seconds from decoded tensors in memory to outputs in memory, after a warm-up."""
    import torch

    from dbcli.compute.engine import devices
    from dbcli.compute.methods.models import networks

    model = networks.build(path).to(device).model
    images = (torch.from_numpy(decode_rgb(file.read_bytes(), file)) for file in files)
    batches = [image.permute(2, 0, 1)[None].contiguous() for image in images]

    def loop(some: list) -> None:
        for batch in some:
            model(batch.to(device)).cpu()  # The copy waits for the device.

    with torch.inference_mode(), devices.arithmetic(precision, device):
        loop(batches[:3])
        return seconds(lambda: loop(batches))
