"""`--measure`: a user's own score is stored, judged and gated like ours."""

import runpy
from pathlib import Path

import cv2
import numpy as np
import pytest

import dbcli
from tests.end_to_end.test_pairs import PHOTOGRAPHS, panned, write_set
from tests.helpers.cheats import copy, good, stamp, write_outputs
from tests.helpers.small import write
from tests.helpers.support import cli, compute, query, write_pairs, write_study

EXAMPLE = Path(__file__).parents[3] / "examples" / "measure.py"
STUDY = """
extends = "screen"
only_stages = ["pixels", "two_view"]
seeds.placebo = [1]
two_view.matchers = ["orb"]
stages.pixels = { methods = ["blur", "placebo"], measures = ["psnr"] }
stages.two_view = { methods = ["blur", "placebo"], measures = ["net_matches"] }
"""
MINE = """
import numpy as np

def step(output, next_output, input, next_reference, power=1):
    assert output.dtype == np.float32 and output.shape[2] == 3
    return {"moved": np.mean(np.abs(next_output - output) ** power), "none": None,
            "mixed": (input - next_reference).std()}
"""
PAIRS = {f"{name}/{n}": panned(name, n) for name in PHOTOGRAPHS for n in range(2)}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("measures")
    write(home / "mine.py", MINE)
    write_set(home / "a", PAIRS)
    done = dbcli.run(
        warehouse=home / "w",
        study=write_study(home, STUDY),
        data={"a": home / "a"},
        methods=write_outputs(home, PAIRS, good=good, copy=copy, stamp=stamp),
        measures={"edge": f"{EXAMPLE}:edge_error", "o'<b>": f"{home / 'mine.py'}:step"},
        measure_options={"edge": {"better": "lower"}, "o'<b>": {"power": 2}},
        workers=1,
    )
    assert not done.failures
    return home


def stored(home, metric):
    sql = "from measurements where method = 'good' and metric = $metric"
    return {row["item_id"]: row["value"] for row in query(home / "w", sql, metric=metric)}


def test_it_equals_numpys_value_on_frames_and_on_pairs_of_frames(home):
    edge_error = runpy.run_path(str(EXAMPLE))["edge_error"]
    blurred, sharp, outputs = (
        {name: pick(*pair).astype(np.float32) / 255 for name, pair in PAIRS.items()}
        for pick in (copy, lambda _, reference: reference, good)
    )
    assert stored(home, "edge") == pytest.approx(
        {name: edge_error(outputs[name], sharp[name]) for name in PAIRS}
    )
    steps = {name: name[:-1] + "1" for name in PAIRS if name.endswith("/0")}
    assert stored(home, "o'<b>_moved") == pytest.approx(
        {a: np.mean((outputs[b] - outputs[a]) ** 2) for a, b in steps.items()}
    )
    assert stored(home, "o'<b>_mixed") == pytest.approx(
        {a: (blurred[a] - sharp[b]).std() for a, b in steps.items()}
    )
    assert not stored(home, "o'<b>_none")


def test_with_a_direction_it_gets_a_verdict_a_column_and_a_line_in_the_gate(home):
    sql = "from verdicts where starts_with(metric, 'edge') or starts_with(metric, 'o''')"
    verdicts = {(r["metric"], r["method"]): r["verdict"] for r in query(home / "w", sql)}
    assert {metric for metric, _ in verdicts} == {"edge"}
    assert (verdicts["edge", "good"], verdicts["edge", "copy"]) == ("helps", "inconclusive")
    done = cli("gate", "--method=copy", "--baseline=good", "--warehouse", home / "w")
    [line] = [line for line in done.stdout.splitlines() if "edge on a" in line]
    assert (done.exit_code, "hurts" in line, "not been checked" in done.stdout) == (1, True, False)
    table = home / "table.tex"
    assert cli("report", "--warehouse", home / "w", "--table", table).exit_code == 0
    assert "edge" in table.read_text(encoding="utf-8")
    done = cli("report", "--warehouse", home / "w", "--out", home / "page")
    assert (done.exit_code, "Every check passed" in done.stdout) == (0, True), done.output


@pytest.fixture
def run(tmp_path, monkeypatch, unanalysed):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("dbcli.compute.changes.forgetting.publish", lambda root: None)
    write_pairs(Path("a"), 2, 2, (48, 64))
    study = write_study(tmp_path, STUDY.replace(', "two_view"]', "]").replace(', "placebo"', ""))
    return lambda *more: compute("w", "--study", study, "--data=a=a", *more)


@pytest.mark.parametrize(
    ("code", "more", "said"),
    [
        ("def f(output): return 1 / 0", "", "m failed on a/"),
        ("def f(output): return float('nan')", "", "m returned nan on a/"),
        ("def f(output): return output", "", "must return a number or a dict"),
        ("def f(image): return 1", "", "has the parameter 'image'"),
        ("def f(input): return 1", "", "needs a parameter 'output'"),
        ("def f(output, next_output): return 1", "", "no stage two_view"),
        ("import os\ndef f(output): os._exit(3)", "", "measure m crashed"),
        ("", "--measure-option=m.better=more", "higher or lower"),
        ("", "--measure=psnr=m.py:f", "name of a metric already"),
        ("", "--measure=m_x=m.py:f", "could have the same names"),
    ],
)
def test_a_mistake_gets_one_message_before_the_run(run, code, more, said):
    write("m.py", code)
    done = run("--measure=m=m.py:f", *more.split())
    assert sum(line.startswith("Error") for line in done.stderr.splitlines()) == 1
    assert (done.exit_code, said in done.stderr, "Computing" in done.stderr) == (2, True, False)


@pytest.mark.parametrize(
    ("deed", "said"), [("1 / 0", "failed on a/g0/0"), ("np.nan", "returned nan")]
)
def test_a_frame_on_which_it_fails_is_named_and_stays_missing(run, deed, said):
    level = cv2.imread("a/g0/blur/0.png").mean() / 255
    body = f"return {deed} if abs(output.mean() - {level}) < 1e-5 else 1"
    write("m.py", f"import numpy as np\ndef f(output): {body}")
    done = run("--measure=m=m.py:f")
    assert (done.exit_code, said in done.stderr) == (2, True)
    assert [row["item_id"] for row in query("w", "from pending")] == ["g0/0"]
    assert query("w", "select methods from stage_gaps") == [{"methods": []}]


def test_it_may_draw_random_numbers_and_a_metric_that_it_no_longer_gives_goes(run):
    write("m.py", "import cv2\ndef f(output): return {'old': cv2.randu(output, 0, 1)[0, 0, 0]}")
    assert run("--measure=m=m.py:f").exit_code == 0
    write(
        "m.py", "import os, cv2\ndef f(output): return cv2.getNumThreads() + os.urandom(1)[0] * 9"
    )
    assert run("--measure=m=m.py:f").exit_code == 0
    assert query("w", "select metric from metrics where measure = 'user:m'") == [{"metric": "m"}]
    assert {row["value"] % 9 for row in query("w", "from measurements where metric = 'm'")} == {1}


def test_its_life_with_weights_that_an_option_names_and_c_code_reads(run):
    def values():
        return {row["value"] for row in query("w", "from measurements where metric = 'm'")}

    write("m.py", "import cv2\ndef f(output, weights): return cv2.imread(weights)[0, 0, 0]")
    named = "--measure=m=m.py:f", "--measure-option=m.weights=w.png"
    cv2.imwrite("w.png", np.full((1, 1), 5, np.uint8))
    assert (run(*named).exit_code, values()) == (0, {5})
    assert "Nothing to compute" in run(*named).stdout
    cv2.imwrite("w.png", np.full((1, 1), 7, np.uint8))
    assert "measure m in the study quick are stale" in cli("status", "--warehouse=w").stdout
    assert ("`dbcli undo` takes" in run(*named).stderr, values()) == (True, {7})
    assert "with 4 results" in cli("forget", "--measure=m", "--warehouse=w").stdout
    assert not values()
    assert (cli("undo", "--warehouse=w").exit_code, values()) == (0, {7})
