"""`dbcli report --figure`."""

import re
import shutil
import subprocess

import cv2
import numpy as np
import pytest
from PIL import Image
from skimage.metrics import peak_signal_noise_ratio

from dbcli.reports.drawing.comparison import Crop, comparison
from tests.helpers.small import read
from tests.helpers.support import cli
from tests.reports.conftest import LONG, LONG_SET

BOX = np.s_[20:44, 30:62]


def figure(crowded, file, *options):
    return cli("report", "--warehouse", crowded.warehouse, "--figure", file, *options)


def output(crowded, method, frame):
    return np.rint(read(crowded.root / method / f"{frame}.png") * 255).astype(np.uint8)


@pytest.mark.skipif(not shutil.which("pdfimages"), reason="there is no pdfimages")
def test_the_pdf_holds_the_very_pixels_and_each_ones_score(crowded, tmp_path):
    frame, (blurred, sharp) = next(iter(crowded.pairs.items()))
    (tmp_path / "about.csv").write_text("method,name\ne20,Ours", "utf-8")
    options = "--frame", frame, "--box", "30,20,32,24", "--about", tmp_path / "about.csv"
    done = figure(crowded, tmp_path / "f.pdf", "--method", "e5,e20", *options)
    assert "Chose" not in done.stdout
    subprocess.run(["pdfimages", "-png", "f.pdf", "image"], cwd=tmp_path, check=True)
    held = [np.asarray(Image.open(file).convert("RGB")) for file in sorted(tmp_path.glob("image*"))]
    images = [blurred, output(crowded, "e5", frame), output(crowded, "e20", frame), sharp]
    for found, wanted in zip(held, [blurred, *(image[BOX] for image in images)], strict=True):
        assert np.array_equal(found, wanted) or np.array_equal(found[::-1], wanted)  # Bottom up.
    text = subprocess.check_output(["pdftotext", "-layout", "f.pdf", "-"], cwd=tmp_path).decode()
    assert text.split()[:4] == ["Input", "e5", "Ours", "Reference"]
    scores = [f"{peak_signal_noise_ratio(sharp, image):.2f}" for image in images[:3]]
    assert re.findall(r"(\S+) dB", text) == scores


@pytest.mark.parametrize(("n_crops", "box"), [(4, (7, 5, 32, 24)), (5, (0, 3, 77, 13))])
def test_in_a_png_each_pixel_of_a_crop_is_a_whole_square(tmp_path, n_crops, box):
    images = np.random.default_rng(0).integers(0, 256, (n_crops, 64, 80, 3), np.uint8)
    crops = [Crop("名 $x", ["1.0 dB"], image) for image in images]
    (tmp_path / "f.png").write_bytes(comparison(crops, box, "", "png"))
    sheet, (left, top, width, height) = Image.open(tmp_path / "f.png").convert("RGB"), box
    times = round(sheet.width / (4 if n_crops == 4 else 3) / width)
    for image in images:
        crop = image[top : top + height, left : left + width].repeat(times, 0).repeat(times, 1)
        x, y = cv2.minMaxLoc(cv2.matchTemplate(np.asarray(sheet), crop, cv2.TM_SQDIFF))[2]
        assert np.array_equal(np.asarray(sheet)[y : y + len(crop), x : x + crop.shape[1]], crop)


def test_unasked_it_takes_the_frame_that_differs_most_and_replaces_only_its_own(crowded, tmp_path):
    def spread(frame):
        sharp = crowded.pairs[frame][1]
        first, last = (peak_signal_noise_ratio(sharp, output(crowded, m, frame)) for m in methods)
        return last - first

    file, methods = tmp_path / "f.png", ("e1", "e20")
    said = " ".join(figure(crowded, file, "--method", ",".join(methods)).stdout.split())
    assert f"Chose --frame {max(crowded.pairs, key=spread)}, on which" in said
    assert re.search(r"Chose --box \d+,\d+,40,30, in which they differ most", said)
    assert figure(crowded, file, "--method", "e2").exit_code == 0
    Image.open(file).rotate(90).save(file)
    edited = file.read_bytes()
    assert "was edited since" in figure(crowded, file, "--method", "e2").stderr
    assert file.read_bytes() == edited


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--method e1 --frame nothing", "has no frame 'nothing'"),
        ("--method e1 --box 70,0,11,8", "does not fit into the frame of 80 × 64 px"),
        ("--method e1 --box 1,2,0,4", "--box takes LEFT,TOP,WIDTH,HEIGHT"),
        ("--method e1 --metric sift_net_anchored", "has no sift_net_anchored of"),
        ("--method e1 --data walk", "no outputs of e1 for walk"),
        ("--method blur", "needs a method besides"),
        (f"--method {LONG}", "give --data one of"),
        (f"--method {LONG} --data {LONG_SET}", "name it again"),
    ],
)
def test_a_mistake_gets_one_sentence(crowded, tmp_path, options, words):
    result = figure(crowded, tmp_path / "f.pdf", *options.split())
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
    assert words in result.stderr
    assert list(tmp_path.iterdir()) == []


def test_without_the_images_it_names_the_file_that_is_gone(two, tmp_path):
    result = figure(two, tmp_path / "f.pdf")
    assert (result.exit_code, ".png" in result.stderr) == (2, True)
