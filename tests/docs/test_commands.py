"""Runs the commands of the README and the two paths as they are printed, on tiny stand-in data.

`.ci/run` runs the README's first commands, which install dbcli and compute the demo.
"""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import cv2
import pytest

from dbcli.compute.engine.workers import LocalWorkers
from dbcli.ingest import demo_sequences
from tests.helpers import cheats
from tests.helpers.support import cli, make_pair, query, write_image
from tests.helpers.trackers.quick import SLAM
from tests.reports.typeset import compiled

ROOT = Path(__file__).parents[2]
#: The file that a page means by a block in each language.
FILES = {"toml": "answers.toml", "csv": "methods.csv", "latex": "paper.tex"}
INFER = """
import cv2

def restore(image, weights=None):
    return (2 * image - cv2.GaussianBlur(image, (0, 0), 1)).clip(0, 1)
"""


def blocks(page):
    return re.findall(r"(?ms)^```(\w*)\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"))


def follow(found, **names):
    """Gives what each command printed."""
    printed = []
    for language, text in found:
        assert language in ("sh", "python", "text", *FILES)
        if language == "python":
            exec(text, names)
        if language in FILES:
            Path(FILES[language]).write_text(text, encoding="utf-8")
        for line in text.splitlines() if language == "sh" else ():
            program, *arguments = shlex.split(line, comments=True)
            done = cli(*arguments)
            assert (program, done.exit_code) == ("dbcli", 0), f"{line}\n{done.output}"
            printed.append(done.stdout)
    return printed


@pytest.fixture
def desk(tmp_path, monkeypatch, unpublished):
    """A folder with all the files that the pages name."""
    monkeypatch.chdir(tmp_path)
    start = LocalWorkers.__init__  # Starting workers would take most of the time.
    monkeypatch.setattr(LocalWorkers, "__init__", lambda self, _: start(self, 0))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    pairs = {
        f"GOPR000{scene}_11_00/00000{n}": [each[:, 15 * n :][:, :128] for each in pair]
        for scene in range(6)
        for pair in [make_pair(scene, (96, 160))]
        for n in (1, 2)
    }
    for name, pair in pairs.items():
        for side, pixels in zip(("blur", "sharp"), pair, strict=True):
            write_image(Path("GOPRO_Large/test", name.replace("/", f"/{side}/") + ".png"), pixels)
    cheats.write_outputs(Path("results"), pairs, ours=cheats.good, theirs=cheats.copy)
    Path("infer.py").write_text(INFER, encoding="utf-8")
    Path("run_slam.py").write_text(SLAM, encoding="utf-8")

    blurred = cv2.blur(make_pair(1, (120, 260))[1], (5, 5))
    video = cv2.VideoWriter("flight.mp4", cv2.VideoWriter.fourcc(*"mp4v"), 5, (160, 120))
    for n in range(4):
        video.write(blurred[:, 20 * n : 20 * n + 160].copy())
    video.release()

    demo_sequences.write_sequences(Path("made"), ["slide"], 5, 128)
    shutil.move("made/slide", "fr1_xyz")
    camera = [demo_sequences.options(128)[name] for name in ("fx", "fy", "cx", "cy")]
    Path("fr1_xyz/calibration.txt").write_text(" ".join(map(str, camera)), encoding="utf-8")


def test_the_readme(desk):
    _, (_, install), *rest = blocks("README.md")
    assert install.startswith("python -m venv")
    research, robotics = rest
    assert "helps" in follow([research])[1]
    assert Path("results.tex").is_file()
    shutil.rmtree("warehouse")
    assert "PASS  matches on drone" in follow([robotics])[-1]


def test_the_path_for_researchers(desk):
    output, reference = make_pair(0)
    model = lambda image: image**0.9  # noqa: E731
    printed = follow(blocks("docs/research.md"), output=output, reference=reference, model=model)
    assert re.search(r"pixels +theirs +helps", printed[-2])
    assert "textbf" in Path("results.tex").read_text(encoding="utf-8")
    assert query("warehouse", "from answers where method = 'epoch30' and verdict is not null")
    if shutil.which("pdflatex"):
        assert "Overfull" not in compiled(Path(), "paper")


def test_the_path_for_robotics(desk):
    printed = follow(blocks("docs/robotics.md"))
    assert re.search(r"ours +slam +(helps|hurts|inconclusive)", printed[5])
    exposures = query("sweep", "select distinct exposure_ms from answers order by all")
    assert [row["exposure_ms"] for row in exposures] == [10, 20, 40, 80]
    assert "PASS  trajectory on tum with slam" in printed[-1]
    assert Path("gate.xml").is_file()
