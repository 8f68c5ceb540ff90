"""Every kind of method through all four stages of one run."""

import numpy as np
import pytest

from dbcli.compute.methods.models.extras import lacks
from dbcli.ingest.images import decode_rgb
from tests.compute.methods.plugins import tiny_network, write_checkpoint
from tests.helpers.sequences import OPTIONS, write_sequences
from tests.helpers.support import cli, compute, query, write_image, write_pairs, write_study

STUDY = """
only_stages = ["restoration", "rgb", "features", "odometry"]
subset.per_group = 1
pixels.crop_px = 80
[stages]
restoration = { methods = ["blur"] }
rgb = { methods = ["blur"], measures = ["psnr", "ssim", "aligned"] }
features = { methods = ["blur", "fixed_l5"], measures = ["psnr", "matches", "edges", "estimates"] }
odometry = { methods = ["blur"] }
"""
FUNCTIONS = """
import numpy as np
def same(x): return x
def flat(x): return np.clip(x + 0.5 * (x - x.mean()), 0, 1)
def rounded(x): return np.rint(flat(x) * 255).astype(np.uint8)
"""
STAGES = {"restoration", "rgb", "features", "odometry"}


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    home = tmp_path_factory.mktemp("every_stage")
    write_pairs(home / "pairs", groups=2, frames=2, size=(91, 117))
    write_sequences(home / "walk", frames=3)
    named = ["--study", write_study(home, STUDY), f"--data=pairs={home / 'pairs'}"]
    named += [f"--data=walk={home / 'walk'}"]
    named += [f"--data-option=walk.{key}={value}" for key, value in OPTIONS.items()]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("dbcli.compute.pipeline.publish", lambda root: None)
        compute(home / "w", *named, "--stage", "odometry")
        cli("export", "frames", "--warehouse", home / "w", "--out", home / "copy")
        methods = [f"--method={label}={spec}" for label, spec in write_methods(home).items()]
        if not lacks("torch", "lpips"):
            from tests.compute.registry.user_code.test_trunk import write_trunk

            methods += ["--lpips-weights", write_trunk(home / "alexnet.pth", 0)]
        done = compute(home / "w", *named, *methods)
    assert done.exit_code == 0, done.stderr
    return home / "w"


def write_methods(home):
    (home / "m.py").write_text(FUNCTIONS, encoding="utf-8")
    exec(FUNCTIONS, functions := {})
    for file in (home / "pairs").glob("*/blur/*.png"):
        (home / "copy" / f"{file.parents[1].name}-{file.name}").write_bytes(file.read_bytes())
    for file in (home / "copy").rglob("*.png"):
        output = functions["rounded"](decode_rgb(file.read_bytes(), file))
        write_image(home / "saved" / file.relative_to(home / "copy"), output)
    methods = {name: f"{home / 'm.py'}:{name}" for name in ("same", "flat", "rounded")}
    methods |= {name: home / name for name in ("copy", "saved")}
    for label, package in [("NAFNet", "spandrel"), ("restormer", "spandrel_extra_arches")]:
        if not lacks(package):
            methods[label] = write_checkpoint(home / f"{label}.pth", tiny_network(label.lower()))
    return methods


def facts(warehouse, method):
    rows = query(warehouse, "from measurements where method = $m", m=method)
    return {
        (row["stage"], row["item_id"], row["setting"], row["metric"]): row["value"]
        for row in rows
        if not row["metric"].endswith(("_ms", "overshoot"))
    }


@pytest.mark.parametrize("method", ["same", "copy"])
def test_an_identity_has_exactly_no_effect(warehouse, method):
    own = facts(warehouse, method)
    assert own == facts(warehouse, "blur")
    assert {stage for stage, *_ in own} == STAGES
    assert {"psnr_aligned", "sift_q_norm", "orb_ate_rmse_m"} <= {metric for *_, metric in own}


def test_a_function_and_its_saved_outputs_agree(warehouse):
    saved, unrounded = facts(warehouse, "saved"), facts(warehouse, "flat")
    assert facts(warehouse, "rounded") == saved != facts(warehouse, "blur")
    for key, value in saved.items():
        if key[-1].startswith("psnr"):  # Rounding moves an RMS error by half a level at most.
            assert abs(10 ** (-value / 20) - 10 ** (-unrounded[key] / 20)) < 0.5 / 255
        elif key[-1].startswith(("ssim", "lpips")):
            assert value == pytest.approx(unrounded[key], abs=0.005)


@pytest.mark.parametrize("method", ["NAFNet", "restormer"])
def test_the_controls_run_through_every_stage_on_the_subset(warehouse, method):
    pytest.importorskip("spandrel" if method == "NAFNet" else "spandrel_extra_arches")
    own, blur = facts(warehouse, method), facts(warehouse, "blur")
    members = {row["item_id"] for row in query(warehouse, "from subset_members")}
    assert len(members) == 2
    assert own.keys() == {key for key in blur if key[1] in members or key[0] == "odometry"}
    assert {key[0] for key in own if key[-1] == "lpips"} == {"restoration", "odometry"}

    [row] = query(warehouse, "from paper_table_12 where method = $m", m=method)
    gains = [own[k] - blur[k] for k in own if (k[0], k[-1]) == ("features", "psnr")]
    assert row["psnr_y"] == pytest.approx(np.mean(gains))
    assert [row["psnr_y_low"], row["psnr_y_high"]] == pytest.approx(sorted(gains))
    assert row["row_order"] <= 2
    assert row["note"] == "other weights than the official ones"

    sql = "select distinct baseline from learned_contrasts where method = $m"
    assert query(warehouse, sql, m=method) == [{"baseline": "fixed_l5"}]
    for row in query(warehouse, "from user_methods where method = $m", m=method):
        assert row["architecture"].lower() == method.lower()
        assert row["device"].startswith(("cpu", "cuda"))
        assert row["restore_ms"] > 0


def test_the_warehouse_is_sound(warehouse):
    done = cli("check", "--warehouse", warehouse)
    assert done.exit_code == 0, done.output
