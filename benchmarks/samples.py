"""The real samples, and larger data sets made from them."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import click
import cv2
import numpy as np

from dbcli.arrays import Array
from dbcli.manifests.study import STAGES

samples_option = click.option(
    "--samples",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    envvar="DBCLI_TEST_DATA",
    required=True,
    help="The folder of real samples. Default: DBCLI_TEST_DATA.",
)

#: The paper's own stages on still images.
PAPER_STAGES = list(STAGES[: STAGES.index("odometry")])
#: Each official set's list, and its usual frame as (height, width).
OFFICIAL = {
    "gopro": ("GoPro_test_list.txt", (720, 1280)),
    "realblur_j": ("RealBlur_J_test_list.txt", (761, 669)),
    "realblur_r": ("RealBlur_R_test_list.txt", (761, 669)),
}


def real_pairs(samples: Path) -> list[tuple[Path, Path]]:
    """Every GoPro sample's blurred and sharp file."""
    blurred = sorted((samples / "GOPRO_Large").glob("*/*/blur/*.png"))
    return [(path, path.parents[1] / "sharp" / path.name) for path in blurred]


def listed_pairs(samples: Path, dataset: str) -> list[tuple[Path, Path]]:
    """The blurred and sharp paths of an official test list."""
    lines = (samples / "lists" / OFFICIAL[dataset][0]).read_text(encoding="utf-8").splitlines()
    return [(Path(blurred), Path(sharp)) for sharp, blurred in map(str.split, lines)]


def write_variants(
    samples: Path, targets: list[tuple[Path, Path]], shape: tuple[int, int], first: int = 0
) -> None:
    """Fill the target pairs with samples, each shifted round by its own amount so none repeats."""
    sources = real_pairs(samples)

    def write(number: int, pair: tuple[Path, Path]) -> None:
        turn, source = divmod(number, len(sources))
        for origin, target in zip(sources[source], pair, strict=True):
            image = np.roll(_decoded(origin), (turn, 3 * turn), axis=(0, 1))
            if shape[0] > shape[1]:
                image = np.rot90(image)
            target.parent.mkdir(parents=True, exist_ok=True)
            cv2.imencode(".png", image[: shape[0], : shape[1]])[1].tofile(target)

    with ThreadPoolExecutor() as pool:
        list(pool.map(write, range(first, first + len(targets)), targets))


def gopro_like(samples: Path, root: Path, pairs: int) -> list[tuple[Path, Path]]:
    """So many distinct 720p pairs in seven groups."""
    folders = [root / f"g{number % 7}" for number in range(pairs)]
    targets = [(f / "blur" / f"{n}.png", f / "sharp" / f"{n}.png") for n, f in enumerate(folders)]
    write_variants(samples, targets, OFFICIAL["gopro"][1])
    return targets


@cache
def _decoded(path: Path) -> Array:
    return cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR)
