"""The gate, on six scenes whose outputs are mixed from the input and the reference."""

import shutil
from xml.etree import ElementTree

import cv2
import pytest

import dbcli
from dbcli.warehouse.store import open_store
from tests.helpers import cheats
from tests.helpers.support import (
    cli,
    compute,
    make_pair,
    view_rows,
    write_image,
    write_pairs,
    write_study,
)

STUDY = """
extends = "screen"
only_stages = ["pixels"]
stages.pixels.methods = ["blur", "placebo"]
stages.pixels.measures = ["psnr"]
"""
#: The reference's share in each scene's output. An error of (1 - share) is 20 log10 of that in dB.
SHARES = {
    "old": [0.5] * 6,
    "better": [0.6] * 6,
    "worse": [0.4] * 6,  # 1.58 dB below old.
    "one_ruined": [0.5] * 5 + [-1],  # 12 dB below old, which is 2 dB on average.
    "mostly_better": [0.55] * 5 + [-1],
    "copy": [0] * 6,
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gate")
    write_pairs(folder / "a", groups=6, frames=1)
    for label, shares in SHARES.items():
        for group, share in enumerate(shares):
            blurred, sharp = make_pair([0, group, 0])
            mixed = cv2.addWeighted(sharp, share, blurred, 1 - share, 0)
            write_image(folder / label / f"g{group}/0.png", mixed)
    methods = [f"--method={label}={folder / label}" for label in SHARES]
    study = write_study(folder, STUDY)
    assert (
        compute(folder / "w", "--study", study, f"--data=a={folder / 'a'}", *methods).exit_code == 0
    )
    return folder


def gate(folder, line):
    done = cli("gate", "--warehouse", folder / "w", *line.split())
    return done.exit_code, done.stdout.splitlines() or [done.stderr]


@pytest.mark.parametrize(
    ("line", "status", "start", "text"),
    [
        ("--method better --baseline old", 0, "PASS", "helps"),
        ("--method copy", 0, "PASS", "inconclusive"),
        ("--method worse --baseline old", 1, "FAIL", "hurts"),
        ("--method worse --baseline old --tolerance pixels=1.4", 1, "FAIL", "6 of 6 scenes"),
        ("--method worse --baseline old --tolerance pixels=1.7", 0, "PASS", "within the tolerance"),
        ("--method worse --baseline old --tolerance matches=9", 1, "FAIL", "hurts"),
        ("--method one_ruined --baseline old", 1, "FAIL", "outweigh the gains, most on g5"),
        ("--method one_ruined --baseline old --tolerance psnr_rgb=1", 1, "FAIL", "+0.00 dB (mean"),
        ("--method mostly_better --baseline old", 1, "FAIL", "outweigh the gains"),
    ],
)
def test_one_line_a_question_and_the_status(folder, line, status, start, text):
    found, lines = gate(folder, line)
    assert found == status
    assert [each.split()[:2] for each in lines] == [
        [start, "pixels"],
        ["SKIP", "matches"],
        ["SKIP", "trajectory"],
    ]
    assert text in lines[0]


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("--method beter", "did you mean 'better'"),
        ("--method better --baseline olde", "did you mean 'old'"),
        ("--method old --baseline old", "give two methods"),
        ("--method old --data b", "no data set 'b'"),
        ("--method old --tolerance pixel=1", "did you mean 'pixels'"),
        ("--method old --tolerance pixels=0,1", "such as 0.1"),
        ("--method old --tolerance pixels=nan", "such as 0.1"),
        ("--method old --max-ms 0", "above 0"),
        ("--method old --max-ms nan", "above 0"),
        ("--method old --tolerance pixels=-1", "from 0 up"),
    ],
)
def test_a_mistake_is_status_2(folder, line, text):
    status, [message] = gate(folder, line)
    assert status == 2
    assert text in message


def test_junit_has_a_case_for_each_line_and_replaces_only_its_own(folder, tmp_path):
    for _ in range(2):
        assert gate(folder, f"--method worse --baseline old --junit {tmp_path}/g.xml")[0] == 1
    suite = ElementTree.parse(tmp_path / "g.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("3", "1")
    assert [case[0].tag for case in suite] == ["failure", "skipped", "skipped"]
    (tmp_path / "theirs.xml").write_text("<testsuites/>")
    assert gate(folder, f"--method old --junit {tmp_path}/theirs.xml")[0] == 2
    assert (tmp_path / "theirs.xml").read_text() == "<testsuites/>"


def test_what_it_cannot_see_fails_whatever_the_tolerance(folder, tmp_path, unpublished):
    shutil.copytree(folder / "w", tmp_path / "w")
    shutil.copytree(folder / "better", tmp_path / "new")
    study = f"--study={folder / 'quick.toml'}"
    compute(tmp_path / "w", study, f"--method=new={tmp_path / 'new'}")

    def first_line(more=""):
        status, lines = gate(tmp_path, f"--method new --baseline old --tolerance pixels=99 {more}")
        assert status == any(line.startswith("BLIND") for line in lines)
        return next((line for line in lines if line.startswith("BLIND")), "sees")

    assert first_line() == "sees"
    write_pairs(tmp_path / "b", groups=6, frames=1, seed=1)
    compute(tmp_path / "w", study, f"--data=b={tmp_path / 'b'}")
    assert "on b: the method or its baseline has no results" in first_line()
    assert first_line("--data a") == "sees"
    write_image(tmp_path / "new/g0/0.png", cheats.black(*make_pair(0)))
    assert "are stale" in first_line("--data a")
    (tmp_path / "new/g0/0.png").write_bytes(b"")
    compute(tmp_path / "w", study, f"--method=new@a={tmp_path / 'new'}")
    assert first_line("--data a") != "sees"


def test_a_stage_that_has_not_run_is_blind_and_one_frame_still_shows_a_loss(tmp_path, unpublished):
    write_pairs(tmp_path / "a", groups=1, frames=1)
    study = write_study(tmp_path, STUDY.replace('["pixels"]', '["pixels", "two_view"]'))
    cheats.write_outputs(tmp_path, {"g0/0": make_pair([0, 0, 0])}, new=cheats.good, old=cheats.copy)
    given = [f"--method={label}={tmp_path / label}" for label in ("new", "old")]
    compute(
        tmp_path / "w", "--study", study, "--stage=pixels", f"--data=a={tmp_path / 'a'}", *given
    )
    status, lines = gate(tmp_path, "--method new")
    assert (status, lines[0][:4], lines[1][:5]) == (1, "PASS", "BLIND")
    assert ("six stretches" in lines[0], "two_view has not run" in lines[1]) == (True, True)
    assert gate(tmp_path, "--method old --baseline new")[1][0].startswith("FAIL  pixels")


def test_a_budget_is_held_against_the_95th_percentile_and_a_folder_has_no_time(folder, tmp_path):
    shutil.copytree(folder / "w", tmp_path / "w")
    methods = {"net": lambda image: image}
    dbcli.run(warehouse=tmp_path / "w", study=folder / "quick.toml", methods=methods, workers=0)
    with open_store(tmp_path / "w") as store:
        times = [1.0, 1.0, 1.0, 1.0, 41.0]  # The median is 1 ms, and the 95th percentile 33 ms.
        rows = store.rows("from timings order by sample")
        assert [row["sample"] for row in rows] == [1, 2, 3, 4, 5]  # The first was a warm-up.
        store.replace("timings", [r | {"restore_ms": t} for r, t in zip(rows, times, strict=True)])
        store.commit()

    def time_line(line):
        status, lines = gate(tmp_path, line)
        return status, *lines[-1].split()[:2]

    assert time_line("--method net --max-ms 33.5") == (0, "PASS", "time")
    assert time_line("--method net --max-ms 32.5 --tolerance pixels=99") == (1, "FAIL", "time")
    assert time_line("--method old --max-ms 1000") == (1, "BLIND", "time")


def test_noise_grows_with_the_baselines_matches_and_an_unfinished_stage_is_blind():
    """The placebo moves the input's count by 1. Eight frames of 800 matches vary by 10."""
    counts = {"noise": (800, -9), "loss": (800, -11), "few": (8, -3), "stopped": (), "still": ()}
    given = {name: [] for name in ("answers", "question_metrics", "pending")}
    given["endpoint_evidence"] = []
    for name, own in counts.items():
        scope = {"study": "s", "dataset": name}
        metric = {"metric": "net" if own else None}
        asked, stage = scope | metric | {"question": "matches"}, {"stage": "two_view"}
        contrast = {"method": "new", "baseline": "old"}
        answer = asked | contrast | {"stored_dataset": name, "reason_code": "no_overlap"}
        if own:
            answer |= {
                "verdict": "inconclusive",
                "complete": True,
                "scope": "scenes",
                "mean": own[1],
            }
            noise = {"noise_floor": 1, "count_noise": (own[0] / 8) ** 0.5}
            given["endpoint_evidence"] += [scope | stage | metric | contrast | noise]
        given["answers"] += [answer]
        given["question_metrics"] += [asked | stage]
        waiting = {"method": "blur" if name == "stopped" else "other", "setting": "primary"}
        given["pending"] += [scope | stage | waiting]
    found = view_rows("regressions", **given, metrics=[{"metric": "net", "direction": 1}])
    assert {row["dataset"]: row["outcome"] for row in found} == {
        "noise": "passed",
        "loss": "regression",
        "few": "regression",
        "stopped": "blind",
        "still": "skipped",
    }
