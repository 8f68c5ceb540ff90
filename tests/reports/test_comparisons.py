"""Which frames `compute` pictures for the methods' sections, and at what cost."""

import io
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import dbcli
from dbcli.compute.engine.schedule import Schedule
from dbcli.compute.stages.close_ups import most_different
from tests.helpers.small import save_outputs
from tests.helpers.support import cli, query, write_pairs, write_study

STUDY = 'only_stages = ["pixels"]\nstages.pixels = { sample = "all", methods = ["blur"] }\n'
SHOWN = """select c.*, p.* from compared_frames as c join example_pictures as p
using (stage, item_id, method) where p.setting = {} and question = $question"""


def test_a_close_up_shows_in_colour_where_the_method_went_wrong(two):
    rows = query(two.warehouse, SHOWN.format("zoom"), question="pixels")
    [row] = (
        r
        for r in rows
        if (r["method"], r["baseline"], r["choice"]) == (two.labels[0], "blur", "worst")
    )
    blurred, sharp = (each.astype(float) for each in two.pairs["gravel/1"])
    loss = 10 * np.log10(np.mean((two.spoilt - sharp) ** 2) / np.mean((blurred - sharp) ** 2))
    assert (row["item_id"], row["gain"]) == ("gravel/1", pytest.approx(-loss, abs=1e-3))
    left, top, width, height = map(int, row["detail_box"])
    shown = np.asarray(Image.open(io.BytesIO(row["detail"]))).astype(float)
    assert np.abs(shown - two.spoilt[top : top + height, left : left + width]).mean() < 2
    assert (np.abs(shown - (255, 0, 0)).max(axis=2) < 30).sum() == 30 * 40


def test_the_matches_that_are_drawn_are_those_that_were_counted(two):
    rows = query(two.warehouse, SHOWN.format("'primary'"), question="matches")
    assert len(rows) == 2 * 2 * 2
    for row in rows:
        assert row["n_correct"] - row["n_wrong"] == row["value"]
        ends = np.reshape(row["inlier_points"], (-1, 4))
        assert len(ends) == row["n_correct"]
        assert (np.linalg.norm(ends[:, :2] - ends[:, 2:] - (21, 6), axis=1) < 4.5).all()


@given(st.integers(8, 40), st.integers(8, 60), st.integers(0, 99))
def test_no_window_differs_more_than_the_chosen_one(rows, columns, seed):
    first, second = np.random.default_rng(seed).random((2, rows, columns, 3), np.float32)
    left, top, width, height = most_different(first, second)
    squares = ((first - second) ** 2).sum(axis=2)
    sums = np.lib.stride_tricks.sliding_window_view(squares, (height, width)).sum(axis=(2, 3))
    assert sums[top, left] == pytest.approx(sums.max(), rel=1e-5)


@pytest.fixture
def run(tmp_path, monkeypatch, unpublished):
    monkeypatch.chdir(tmp_path)
    write_pairs(tmp_path / "a", groups=6, frames=1, size=(48, 64))

    def compute(**options):
        study = write_study(tmp_path, STUDY)
        summary = dbcli.run(warehouse="w", study=study, data={"a": "a"}, workers=0, **options)
        assert not summary.failures
        assert all(row["finished"] for row in summary.progress)
        sql = """select distinct method, baseline from compared_frames as c
            semi join example_pictures as p on c.zoom = p.setting where method > baseline"""
        return {(row["method"], row["baseline"]) for row in query("w", sql)}

    return compute


def test_a_method_that_is_no_longer_at_hand_keeps_its_pictures_and_holds_nothing_up(run):
    for label, gain in (("gone", 0.9), ("new", 0.8)):
        save_outputs("a", label, gain)
    run(methods={"live": lambda image: image * 0.7, "gone": "gone"})
    shutil.rmtree("gone")
    against_input = {(label, "blur") for label in ("gone", "live", "new")}
    assert run(methods={"new": "new"}) == against_input | {("live", "gone")}
    assert cli("report", "--warehouse", "w", "--baseline", "live").exit_code == 0
    assert (
        Path("reports/index.html").read_text("utf-8").count("No pictures are stored for pixels")
        == 1
    )


def test_among_many_methods_only_named_pairs_are_pictured_and_no_frame_is_restored_again(
    run, monkeypatch
):
    monkeypatch.setattr("dbcli.compute.stages.comparisons.MOST_METHODS", 2)
    seen = []
    methods = {"m1": lambda image: seen.append(1) or image * 0.7, "m2": "m2", "m3": "m3"}
    for label, gain in (("m2", 0.9), ("m3", 0.8)):
        save_outputs("a", label, gain)

    plan = Schedule.plan_follow_ups
    monkeypatch.setattr(
        Schedule, "plan_follow_ups", lambda *given, **named: seen.append(0) or plan(*given, **named)
    )
    pictured = run(methods=methods, contrasts=[("m1", "m3")])
    assert pictured == {(label, "blur") for label in methods} | {("m3", "m1")}
    assert seen == sorted(seen, reverse=True), "the model ran for a picture"
