"""What the tests of users' trackers share."""

import json
import shutil
import sys
from pathlib import Path

from tests.helpers.support import write_study

HERE = Path(__file__).parent


def tracking_study(folder, methods=("blur",), runs=5, more=""):
    text = f"""
only_stages = ["tracking"]
seeds.placebo = {list(range(1, runs + 1))}
features.detectors = ["orb"]
{more}
[stages.tracking]
methods = {list(methods)}
repeat = false
bootstrap = {{ seed = 1, replicates = 100 }}
"""
    return write_study(folder, text)


def scripted(folder, *deeds):
    """The command line of a copy of scripted.py, which keeps its diary in `folder`."""
    (folder / "diary").mkdir(exist_ok=True)
    if not (script := folder / "my slam.py").exists():
        shutil.copy(HERE / "scripted.py", script)
    start = f'"{sys.executable}" -S "{script}"'
    return f'{start} {{sequence}} {{trajectory}} "{folder / "diary"}" {{run}} {" ".join(deeds)}'


def diary(folder):
    return [json.loads(file.read_text()) for file in (folder / "diary").glob("*.json")]
