"""One made-up recording: its stretches, broken frames, timeline and report."""

import re

import numpy as np
import pytest
from scipy import stats
from skimage.measure import blur_effect
from skimage.metrics import peak_signal_noise_ratio

import dbcli
from dbcli.vision.conversion import to_grey
from tests.helpers import cheats
from tests.helpers.cheats import write_outputs
from tests.helpers.clips import QUICK, answered, by_name, on_each, pan, sets, write_clip
from tests.helpers.support import cli, query

#: Eight stretches of six frames at 15 a second. The third and the sixth are the most blurred.
BLURS_PX = np.repeat([7, 5, 15, 4, 2, 13, 9, 3], 6).tolist()
GARBAGE = (7, 40)


def garbage(pairs, frames):
    rng, spoilt = np.random.default_rng(0), [id(pairs[frame][0]) for frame in frames]

    def method(blurred, sharp):
        noise = rng.integers(0, 256, sharp.shape, np.uint8)
        return noise if id(blurred) in spoilt else cheats.good(blurred, sharp)

    return method


@pytest.fixture(scope="module")
def flight(run, tmp_path_factory):
    """The set `with` has sharp frames, and `without` has none."""
    folder, pairs = tmp_path_factory.mktemp("flight"), pan(BLURS_PX)
    methods = {"good": cheats.good, "flaky": garbage(pairs, GARBAGE)}
    methods |= {"flaky too": garbage(pairs, GARBAGE[:1])}
    clips = {"with": write_clip(folder, pairs, fps=15)}
    clips["without"] = write_clip(folder, pairs, reference=False, fps=15)
    outputs = write_outputs(folder, by_name(pairs), **methods)
    return run(folder, QUICK, **sets(**clips), methods=on_each(clips, outputs))


def test_every_frame_is_scored_once_and_the_values_are_the_librarys(flight):
    pairs, rows = (
        pan(BLURS_PX),
        query(flight, "from timeline where dataset = 'with' order by frame"),
    )
    blur, good = ([row for row in rows if row["method"] == name] for name in ("blur", "good"))
    assert [row["stretch"] for row in good] == np.repeat(range(1, 9), 6).tolist()
    assert [row["time_s"] for row in good] == pytest.approx(np.arange(48) / 15)
    psnrs = [peak_signal_noise_ratio(sharp, cheats.good(b, sharp)) for b, sharp in pairs]
    assert [row["psnr"] for row in good] == pytest.approx(psnrs, abs=1e-4)
    blurs = [blur_effect(to_grey(blurred.astype(np.float32) / 255)) for blurred, _ in pairs]
    assert [row["blur_effect"] for row in blur] == pytest.approx(blurs, abs=1e-4)
    assert [row["motion_px"] for row in blur] == pytest.approx([4] * 48, abs=0.1)
    answer = answered(flight)["with", "good", "matches"]
    assert (answer["n_frames"], answer["n_units"]) == (24, 8)
    assert answer["better_units"] >= 7
    assert answer["baseline_value"] == pytest.approx(np.mean([r["net_matches"] for r in blur]))
    assert not query(flight, "from plan where starts_with(setting, 'run=') or seed > 1")
    assert cli("check", "--warehouse", flight).exit_code == 0


@pytest.mark.parametrize("dataset", ["with", "without"])
def test_two_garbage_frames_among_48_withhold_the_gain_and_fail_the_gate(flight, dataset):
    found = answered(flight)
    good, flaky = (found[dataset, method, "matches"] for method in ("good", "flaky"))
    assert (good["verdict"], good["n_broken"]) == ("helps", 0)
    assert (flaky["verdict"], flaky["reason_code"]) == ("inconclusive", "broken_frames")
    assert flaky["n_broken"] == 2

    def gate(method, *more):
        done = cli("gate", "--warehouse", flight, "--data", dataset, "--method", method, *more)
        return done.exit_code, [line for line in done.stdout.splitlines() if "FAIL" in line]

    named = f"FAIL  broken frames on {dataset}: 2 frames: take/0007, take/0040"
    assert gate("flaky") == gate("flaky", "--tolerance", "matches=999") == (1, [named])
    assert gate("good") == gate("flaky too", "--baseline", "flaky") == (0, [])
    status, lines = gate("flaky", "--baseline", "flaky too")
    assert (status, lines[-1].endswith("1 frame: take/0040")) == (1, True)


def test_terminal_page_table_and_ranks_give_the_same_figures(flight, tmp_path):
    printed = cli("report", "--warehouse", flight, "--out", tmp_path).stdout
    cli("report", "--warehouse", flight, "--table", tmp_path / "t.tex", "--data", "with")
    page, table = ((tmp_path / name).read_text("utf-8") for name in ("index.html", "t.tex"))
    row = answered(flight)["with", "good", "matches"]
    before, after = row["baseline_value"], row["value"]
    change = f"{before:.1f} → {after:.1f} matches (+{after / before - 1:.0%})"
    assert f"helps: {change}, in {row['better_units']} of 8 stretches" in printed
    assert change in page
    assert f"{before:.1f}" in table
    assert re.search(rf"textbf{{{after:.1f}}}", table)
    sql = "from endpoint_ranks where dataset = 'with' and metric = 'sift_net_matches' and rank = 1"
    [winner] = query(flight, sql)
    assert (winner["method"], winner["effect"]) == ("good", pytest.approx(row["effect"]))
    assert "Broken frames of flaky on with (2): take/0007 at 0.47 s" in " ".join(printed.split())
    for name in ("broken-with-flaky", "broken-without-flaky", "timeline-with-take"):
        assert (tmp_path / f"figures/{name}.pdf").exists()
    assert "Gain in" in (tmp_path / "figures/timeline-with-take.svg").read_text("utf-8")


def test_a_bare_recording_is_diagnosed_with_no_method(tmp_path, unpublished):
    clip = write_clip(tmp_path, pan(BLURS_PX), reference=False, fps=15)
    dbcli.run(warehouse=tmp_path / "w", study="screen", workers=0, **sets(drone=clip))
    stages = {row["stage"] for row in query(tmp_path / "w", "from stages")}
    assert stages == {"pixels", "two_view", "tracking"}
    printed = cli("report", "--warehouse", tmp_path / "w", "--out", tmp_path / "r").stdout
    printed, page = " ".join(printed.split()), (tmp_path / "r/index.html").read_text("utf-8")
    assert "On drone, matches fall where blur rises" in printed
    assert re.search(r"worst stretches on drone: .*0\.8 to 1\.1 s \(\d+ matches\)", printed)
    assert "1.6 to 1.9 s" not in printed
    assert page.index('id="timeline-section"') < page.index('id="answers-section"')
    assert (tmp_path / "r/figures/stretches-drone.svg").read_text("utf-8").count("<image") == 8
    moving = query(tmp_path / "w", "from moving_stretches")
    rho = stats.spearmanr(
        *zip(*((r["blur_effect"], r["net_matches"]) for r in moving), strict=True)
    )
    assert query(tmp_path / "w", "from blur_diagnosis")[0]["rho"] == pytest.approx(rho.statistic)
    hidden = cli("report", "--warehouse", tmp_path / "w", "--out", tmp_path / "h", "--no-pictures")
    assert hidden.exit_code == 0
    assert "image/jpeg" not in (tmp_path / "h/index.html").read_text("utf-8")


@pytest.mark.parametrize(("speed_px", "gap"), [(4, 3), (2, 6), (0.9, 12), (0, 12)])
def test_the_gap_grows_where_little_moves_and_a_still_camera_is_anchored(
    run, tmp_path, speed_px, gap
):
    pairs = pan([7] * 144, speed_px)
    clip = write_clip(tmp_path, pairs, fps=15)
    clip[1]["share"] = 0.01
    methods = write_outputs(tmp_path, by_name(pairs), good=cheats.good)
    warehouse = run(tmp_path, QUICK, **sets(slow=clip), methods=methods)
    sql = "select distinct partner - part as gap from stretches where partner is not null"
    assert query(warehouse, sql) == [{"gap": gap}]
    row = answered(warehouse)["slow", "good", "matches"]
    assert row["metric"] == ("sift_net_matches" if speed_px else "sift_net_anchored")
    assert (row["effect"] > 0, "raise the option share" in row["reason"]) == (True, True)


def test_a_share_is_whole_stretches_and_the_rest_can_be_added_later(run, tmp_path):
    restored = []

    def counting(image):
        restored.append(1)
        return image

    clip = write_clip(tmp_path, pan([7] * 72), fps=15)
    clip[1]["share"] = 0.5
    warehouse = run(tmp_path, QUICK, **sets(long=clip), methods={"copy": counting})
    sql = (
        "select stretch, count(*) as n from timeline where method = 'copy' group by all order by 1"
    )
    assert query(warehouse, sql) == [{"stretch": n, "n": 6} for n in (2, 4, 6, 8, 10, 12)]
    assert len(restored) < 72
    assert cli("check", "--warehouse", warehouse).exit_code == 0
    before = query(warehouse, "from results")
    run(tmp_path, QUICK, data_options={"long": {"share": 1}}, methods={"copy": counting})
    assert len(query(warehouse, sql)) == 12
    assert {row["key"] for row in before} < {r["key"] for r in query(warehouse, "from results")}
    refused = cli("compute", "--warehouse", warehouse, "--data-option", "long.share=10")
    assert (refused.exit_code, "share" in refused.stderr) == (2, True)


def test_a_users_own_sharpen_takes_the_controls_place(tmp_path, unpublished):
    pairs = pan([7] * 6)
    named = {"warehouse": tmp_path / "w", "study": "screen", "workers": 0}
    dbcli.run(**named, **sets(clip=write_clip(tmp_path, pairs)))
    assert answered(tmp_path / "w")["clip", "sharpen", "pixels"]["effect"] < 5
    dbcli.run(**named, methods=write_outputs(tmp_path, by_name(pairs), sharpen=cheats.good))
    assert answered(tmp_path / "w")["clip", "sharpen", "pixels"]["effect"] > 10
    assert cli("check", "--warehouse", tmp_path / "w").exit_code == 0
    printed = cli("report", "--warehouse", tmp_path / "w", "--out", tmp_path / "r").stdout
    assert "sharpen is inconclusive" in printed


def test_screen_runs_the_papers_stages_and_methods_once_they_are_named(tmp_path, unpublished):
    def held(*more):
        cli("compute", "--warehouse", tmp_path / "w", "--workers=0", "--study=screen", *more)
        rows = query(tmp_path / "w", "select distinct stage, method from scores")
        return {row["stage"] for row in rows}, {row["method"] for row in rows} - {"sharp"}

    write_clip(tmp_path / "set/g", pan([7] * 2))
    for old, new in (("blurred", "blur"), ("sharp", "gt")):
        (tmp_path / "set/g" / old / "take").rename(tmp_path / "set/g" / new)
        (tmp_path / "set/g" / old).rmdir()
    usual = {"pixels", "two_view"}, {"blur", "placebo", "sharpen"}
    assert held(f"--data=set={tmp_path / 'set'}") == usual
    grown = usual[0] | {"features"}, usual[1] | {"radon_l5"}
    assert held("--stage=features") == held() == grown
    assert held("--contrast", "fixed_l5", "sharpen") == (grown[0], grown[1] | {"fixed_l5"})
    assert query(tmp_path / "w", "from effects where (method, baseline) = ('fixed_l5', 'sharpen')")
