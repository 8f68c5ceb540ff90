"""Which outputs count as broken, by their cells and by the view that judges them."""

import cv2
import numpy as np
import pytest

from dbcli.ingest.photographs import photograph
from dbcli.vision.broken import changed_cells
from dbcli.vision.controls import sharpen
from dbcli.vision.pixels import psnr
from tests.helpers.small import read
from tests.helpers.support import key, view_rows

SOUND = {
    "copy": lambda image: image,
    "sharpened": sharpen,
    "blurred": lambda image: cv2.GaussianBlur(image, (0, 0), 3),
    "gamma": lambda image: image**0.4,
}
BROKEN = {
    "black": np.zeros_like,
    "white": np.ones_like,
    "noise": lambda image: np.random.default_rng(0).random(image.shape, np.float32),
    "another scene": lambda image: cv2.resize(photograph("coffee.png"), image.shape[1::-1]),
}


@pytest.mark.parametrize("brightness", [1, 0.1])
@pytest.mark.parametrize("kind", [*SOUND, *BROKEN])
def test_a_change_of_tone_or_sharpness_is_sound_and_other_content_is_not(kind, brightness):
    image = photograph("astronaut.png") * np.float32(brightness)
    share = changed_cells((SOUND | BROKEN)[kind](image), image)
    assert share < 0.02 if kind in SOUND else share > 0.45


def test_black_is_found_on_a_white_wall_and_a_bare_wall_is_not_judged():
    wall = np.full((90, 160, 3), 0.9, np.float32)
    assert changed_cells(wall * 0, wall) is None
    wall[:20, :20] = 0.1
    assert changed_cells(wall * 0, wall) == 1


def test_sharpen_is_the_unsharp_mask_of_scikit_image():
    from skimage.filters import unsharp_mask

    image = photograph("camera.png")[..., 0]
    assert sharpen(image) == pytest.approx(unsharp_mask(image, radius=2, amount=1), abs=1e-4)


def test_a_psnr_is_broken_only_where_it_is_low_and_far_below_the_methods_own():
    psnrs = {"flaky": [30, 30, 30, 14.9, 15.1], "gamma": [12, 12, 12, 12, 4.1], "torn": [30, 30]}
    plan, facts = [], []
    for method, values in psnrs.items():
        for part, value in enumerate(values):
            cell = {"key": key(len(plan))}
            plan.append(cell | {"method": method, "part": part, "measure": "likeness"})
            cells = 0.45 + 0.01 * part if method == "torn" else 0
            facts.append(cell | {"metric": "input_psnr", "value": value})
            facts.append(cell | {"metric": "changed_cells", "value": cells})
    rows = view_rows("checked_frames", plan=plan, facts=facts)
    assert {(r["method"], r["part"]) for r in rows if r["broken"]} == {("flaky", 3), ("torn", 1)}


def test_no_real_output_is_broken(samples):
    inputs = {
        f"{path.parents[1].name}-{path.stem}": path
        for path in (samples / "GOPRO_Large").glob("*/*/blur/*.png")
    }
    outputs = sorted(samples.glob("*_outputs/**/*.png"))
    pairs = [(path, inputs[path.stem]) for path in outputs]
    pairs += [(path.parents[1] / "sharp" / path.name, path) for path in inputs.values()]
    clip = sorted((samples / "reds_clip/blur").iterdir())
    pairs += [(samples / "reds_clip/sharp" / path.name, path) for path in clip]
    assert (len(outputs), len(pairs)) == (16, 16 + 14 + 72)
    for output, blurred in ([read(path) for path in pair] for pair in pairs):
        assert changed_cells(output, blurred) < 0.05
        assert psnr(output, blurred) > 15
