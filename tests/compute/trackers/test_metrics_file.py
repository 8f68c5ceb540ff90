"""`{metrics}`: a command's own figures."""

import json
import sys

import pytest

import dbcli
from dbcli.compute.trackers.metrics_file import read_metrics
from tests.helpers.recordings import take, write_tum
from tests.helpers.support import cli, query
from tests.helpers.trackers.given import tracking_study
from tests.helpers.trackers.quick import SLAM

WRITING = """
run = int(sys.argv[4])
texts = ['{"points": 10, "coverage": 7}', '{"points": 40}', '{"points": 20}', "points: 3"]
open(sys.argv[3], "w").write(texts[run - 1])
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_numbers_are_kept_and_what_is_not_finite_is_missing(tmp_path, encoding):
    text = '{"a": 3,\r\n"b": 0.5, "ok": true, "c": null, "d": NaN, "e": 1' + "0" * 400 + "}"
    (tmp_path / "m").write_text(text, encoding=encoding)
    row = read_metrics(tmp_path / "m")
    assert (json.loads(row["metrics"]), row["metrics_fault"]) == ({"a": 3, "b": 0.5, "ok": 1}, None)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("", "no JSON object"),
        ("[1]", "no JSON object"),
        ('{"a": "3"}', "no number"),
        ('{"a": {"b": 3}}', "no number"),
        ('{"$.a": 3}', "has a key"),
        (json.dumps({f"k{n}": n for n in range(101)}), "over 100 keys"),
    ],
)
def test_a_faulty_file_gives_its_cause(tmp_path, text, fault):
    (tmp_path / "m").write_text(text)
    row = read_metrics(tmp_path / "m")
    assert row["metrics"] is None
    assert fault in row["metrics_fault"]


def test_they_become_measurements_and_lose_no_run(tmp_path, unpublished, capsys):
    (script := tmp_path / "slam.py").write_text(SLAM + WRITING)
    words = ["{sequence}", "{trajectory}", "{metrics}", "{run}"]
    dbcli.run(
        warehouse=tmp_path / "w",
        study=tracking_study(tmp_path, runs=4),
        data={"walk": write_tum(tmp_path / "data", take(), depth=False)},
        trackers={"slam": [sys.executable, "-S", script, *words]},
        tracker_options={"slam": {"max_frames": 3}},
        workers=0,
    )
    said = " ".join(capsys.readouterr().err.split())
    assert "In 1 of 4 runs of slam, the file {metrics} is left out, since it is no JSON" in said
    assert "coverage is left out of measurements, since its name is taken" in said
    values = {row["metric"]: row["value"] for row in query(tmp_path / "w", "from measurements")}
    assert (values["slam_points"], values["slam_coverage"]) == (20, 1)
    runs = query(tmp_path / "w", "from tracker_runs")
    assert [(run["lost"], run["n_poses"]) for run in runs] == [(False, 3)] * 4
    assert cli("check", "--warehouse", tmp_path / "w").exit_code == 0
