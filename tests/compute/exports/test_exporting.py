import shutil
from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dbcli.compute.exports.exporting import file_name
from tests.helpers.sequences import compute, compute_sequences, odometry_study, write_sequences
from tests.helpers.support import cli, query


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A warehouse whose method `=1+1` is the folder of exported frames, unchanged."""
    home = tmp_path_factory.mktemp("export")
    data = write_sequences(home / "data", ("arc", "slide"), frames=3)
    study = odometry_study(home, ("blur", "random_l5"))
    assert compute_sequences(home / "w", study, data, name="../x").exit_code == 0
    assert export(home, "frames", home / "frames").exit_code == 0
    assert compute(home / "w", "--study", study, f"--method==1+1={home / 'frames'}").exit_code == 0
    return home


def export(home, what, out, *more):
    return cli("export", what, "--warehouse", home / "w", "--out", out, *more)


def test_exported_frames_are_exactly_what_the_methods_see(home):
    effects = query(home / "w", "from effects where method = '=1+1' and metric not like '%_ms'")
    assert {"psnr", "orb_inliers", "orb_ate_rmse_m"} <= {row["metric"] for row in effects}
    assert {(row["mean"], row["n_items"]) for row in effects} == {(0, 2)}
    assert query(home / "w", "from paper_table_14")[-1]["label"] == "=1+1"


@pytest.mark.parametrize("exposure_ms", [0, 30])
def test_outputs_of_another_exposure_are_never_taken_as_current(home, tmp_path, exposure_ms):
    warehouse = shutil.copytree(home / "w", tmp_path / "w")
    option = f"--data-option=../x.exposure_ms={exposure_ms}"
    result = compute(warehouse, "--study", home / "quick.toml", option)
    assert result.exit_code == 0
    assert "dbcli export frames" in result.stderr
    own = "from measurements where method = '=1+1'"
    assert query(home / "w", own)
    assert not query(warehouse, own)


def test_the_recorded_frames_are_no_output_for_a_rendered_exposure(home):
    result = compute(home / "w", "--study", home / "quick.toml", f"--method=raw={home / 'data'}")
    assert result.exit_code == 2
    assert "dbcli export frames" in result.stderr


def test_names_become_file_names_within_the_folder(home, tmp_path):
    result = export(home, "trajectory", tmp_path / "out", "--sequence", "arc")
    names = ["groundtruth", "orb_%3D1%2B1", "orb_blur", "orb_random_l5@1", "orb_random_l5@2"]
    expected = [tmp_path / "out" / "%2E%2E%2Fx" / "arc" / f"{name}.txt" for name in names]
    assert sorted(tmp_path.rglob("*.txt")) == expected
    assert result.stdout.splitlines() == list(map(str, expected))


@given(st.text(min_size=1) | st.sampled_from(["..", "CON", "nul", "a.", "com1"]))
def test_any_name_is_one_file_name_that_tells_the_name(name):
    encoded = file_name(name)
    assert unquote(encoded) == name
    assert not set(encoded) & set('/\\:*?"<>|. @')
    assert encoded.lower() not in ("con", "nul", "com1")


def test_no_file_is_replaced(home, tmp_path):
    only = ("--method", "random_l5", "--seed", 2, "--sequence", "arc")
    assert [export(home, "trajectory", tmp_path, *only).exit_code for _ in range(2)] == [0, 0]
    [file] = tmp_path.rglob("orb_*")
    file.write_text("mine")
    result = export(home, "trajectory", tmp_path, *only)
    assert (result.exit_code, file.read_text()) == (2, "mine")
    assert str(file) in result.stderr


def test_a_misspelt_name_gets_a_suggestion(home, tmp_path):
    result = export(home, "trajectory", tmp_path, "--method", "blurr")
    assert result.exit_code == 2
    assert "did you mean 'blur'?" in result.stderr
