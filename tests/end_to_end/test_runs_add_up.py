"""A warehouse grows over many runs, and holds what one large run would have stored."""

import shutil

import pytest

import dbcli
from dbcli.compute.measures import matches
from dbcli.ingest import images
from tests.helpers.support import QUICK, cli, compute, query, values, write_pairs, write_study

ROUNDS = """
only_stages = ["restoration", "orb_cap", "stopping"]
seeds.random = [1, 2]
orb_cap = { caps = [20, 40], step = 40, limit = 200 }
stopping = { tv_weights = [0.001, 0.01], multipliers = [1, 8], max_iterations = 6 }
stages.restoration = { methods = ["blur", "tensor_l5", "random_l5"], measures = ["psnr", "ssim"] }
stages.orb_cap.methods = ["blur", "fixed_l5"]
stages.stopping.methods = ["blur", "discrepancy_l5", "tv_l5"]
"""


@pytest.fixture(scope="module")
def large_run(tmp_path_factory):
    """A study with result-dependent rounds on two sets: its warehouse, study and data options."""
    folder = tmp_path_factory.mktemp("large")
    study = ("--study", write_study(folder, ROUNDS))
    a, b = (
        ("--data", f"{name}={write_pairs(folder / name, size=(128, 160), seed=seed)}")
        for seed, name in enumerate("ab")
    )
    assert compute(folder / "w", *study, *a, *b).exit_code == 0
    return folder / "w", study, a, b


@pytest.fixture
def quick(tmp_path, unpublished):
    """The arguments of a small run."""
    return "--study", write_study(tmp_path), "--data", f"a={write_pairs(tmp_path / 'a')}"


def files_of(warehouse):
    return {
        path: path.stat().st_mtime_ns for path in warehouse.rglob("*.*") if path.suffix != ".lock"
    }


def test_running_again_decodes_and_writes_nothing(large_run, monkeypatch):
    warehouse, study, a, b = large_run
    before = files_of(warehouse)
    monkeypatch.delattr(images, "decode_levels")
    for arguments in ((*study, *a, *b), ()):
        assert "Nothing to compute" in compute(warehouse, *arguments).stdout
    assert files_of(warehouse) == before


@pytest.mark.usefixtures("unpublished")
def test_two_workers_store_the_same_values_as_one(large_run, tmp_path):
    warehouse, study, a, b = large_run
    for workers in (1, 2):
        other = tmp_path / str(workers)
        result = cli("compute", "--warehouse", other, "--workers", workers, *study, *a, *b)
        assert result.exit_code == 0
        assert values(other) == values(warehouse)


@pytest.mark.usefixtures("unpublished")
def test_small_runs_give_the_views_of_one_large_run(large_run, tmp_path):
    warehouse, study, a, b = large_run
    for arguments in ((*b, "--stage", "stopping"), a, b):
        assert compute(tmp_path, *study, *arguments).exit_code == 0
    assert values(tmp_path) == values(warehouse)
    for view in ("locks", "cap_rule", "subset_members", "draw_sizes"):
        assert query(tmp_path, f"from {view} order by all") == query(
            warehouse, f"from {view} order by all"
        )


@pytest.mark.usefixtures("unpublished")
def test_forgetting_a_set_leaves_what_a_run_without_it_stores(large_run, tmp_path):
    warehouse, study, a, _ = large_run
    grown = shutil.copytree(warehouse, tmp_path / "grown")
    assert cli("forget", "--warehouse", grown, "--data", "b").exit_code == 0
    assert compute(grown).exit_code == compute(tmp_path / "a", *study, *a).exit_code == 0
    assert values(grown) == values(tmp_path / "a")
    assert not query(grown, "from pairs where dataset = 'b'")


def test_real_data_takes_the_place_of_the_demo(quick, tmp_path):
    demo = compute(tmp_path / "w", *quick[:2])
    assert "simulated" in demo.stderr
    assert all(row["dataset"].startswith("demo_") for row in values(tmp_path / "w")[1])
    assert (
        compute(tmp_path / "w", *quick).exit_code == compute(tmp_path / "v", *quick).exit_code == 0
    )
    assert values(tmp_path / "w") == values(tmp_path / "v")
    for table in ("datasets", "facts", "results"):
        sql = f"select count(*) from {table}"
        assert query(tmp_path / "w", sql) == query(tmp_path / "v", sql)


def test_a_set_whose_files_are_gone_keeps_its_results(quick, tmp_path):
    compute(tmp_path / "w", *quick)
    before = values(tmp_path / "w")
    shutil.rmtree(tmp_path / "a")
    resumed = compute(tmp_path / "w")
    assert (resumed.exit_code, "no longer at" in resumed.stderr) == (0, True)
    assert compute(tmp_path / "w", *quick).exit_code == 2
    assert values(tmp_path / "w") == before


def test_changed_settings_need_a_new_name_or_replace(quick, tmp_path):
    compute(tmp_path / "w", *quick)
    before = values(tmp_path / "w")
    write_study(tmp_path, QUICK.replace("random = [1, 2]", "random = [1, 3]"))
    refused = compute(tmp_path / "w", *quick)
    assert (refused.exit_code, "seeds.random" in refused.stderr) == (2, True)
    assert values(tmp_path / "w") == before
    # Only the new seed is computed: six pairs by three measures.
    assert "Computed 18 results" in compute(tmp_path / "w", *quick, "--replace").stdout
    compute(tmp_path / "fresh", *quick)
    assert values(tmp_path / "w") == values(tmp_path / "fresh")


def test_two_studies_share_work_and_are_never_pooled(quick, tmp_path):
    compute(tmp_path / "w", *quick)
    before = values(tmp_path / "w")[1]
    second = compute(tmp_path / "w", "--study", write_study(tmp_path, name="second"))
    assert "Nothing to compute" in second.stdout
    assert values(tmp_path / "w")[1] == before + [row | {"study": "second"} for row in before]
    assert cli("forget", "--warehouse", tmp_path / "w", "--study", "second").exit_code == 0
    assert values(tmp_path / "w")[1] == before


@pytest.mark.usefixtures("unanalysed")
def test_a_study_file_states_all_options_of_a_set_whose_path_it_gives(tmp_path):
    write_pairs(tmp_path / "a")
    for option, groups in (('groups = "independent"', 6), ("", 3)):
        study = write_study(tmp_path, f'{QUICK}\n[data.a]\npath = "a"\n{option}')
        assert compute(tmp_path / "w", "--study", study).exit_code == 0
        assert query(tmp_path / "w", "select n_groups from datasets") == [{"n_groups": groups}]


@pytest.mark.usefixtures("unpublished")
def test_little_memory_and_reading_by_setting_change_no_value(tmp_path, monkeypatch):
    study = write_study(tmp_path, 'only_stages = ["wiener"]')
    arguments = ("--study", study, "--data", f"a={write_pairs(tmp_path / 'a')}")
    compute(tmp_path / "usual", *arguments)
    monkeypatch.setattr("dbcli.warehouse.store._MEMORY_BYTES", 10**6)
    monkeypatch.setattr("dbcli.compute.analyses.intervals._CELLS_AT_ONCE", 40)
    assert compute(tmp_path / "tight", *arguments).exit_code == 0
    assert values(tmp_path / "tight") == values(tmp_path / "usual")


def test_a_dry_run_counts_what_is_pending_and_changes_nothing(quick, tmp_path):
    fresh = compute(tmp_path / "w", *quick, "--dry-run")
    assert fresh.stdout.splitlines()[2].split()[:5] == ["quick", "restoration", "a", "0", "72"]
    assert not (tmp_path / "w").exists()
    compute(tmp_path / "w", *quick)
    before = files_of(tmp_path / "w")
    write_pairs(tmp_path / "a", groups=4)
    more = compute(tmp_path / "w", *quick, "--dry-run")
    assert more.stdout.splitlines()[2].split()[3:5] == ["72", "24"]
    assert "About" in more.stdout
    assert files_of(tmp_path / "w") == before


def test_status_lists_what_is_registered(large_run):
    lines = [
        line.split() for line in cli("status", "--warehouse", large_run[0]).stdout.splitlines()
    ]
    # Six pairs by four streams by two measures, and three example pictures.
    assert ["quick", "restoration", "b", "51", "0", "finished"] in lines
    assert any(line[:3] == ["a", "6", "3"] for line in lines)


def test_a_crash_in_our_code_is_an_error_and_no_failed_fit(large_run, tmp_path, monkeypatch):
    _, study, a, _ = large_run
    monkeypatch.setattr(matches, "fit_model", lambda *_: 1 / 0)
    crashed = compute(tmp_path, *study, *a, "--stage", "orb_cap")
    assert (crashed.exit_code, "ZeroDivisionError" in crashed.stderr) == (1, True)
    assert not query(tmp_path, "from feature_fits")
    monkeypatch.undo()
    assert compute(tmp_path).exit_code == 0
    assert not query(tmp_path, "from failures")


def test_python_callers_get_a_summary_and_polars_frames(tmp_path):
    summary = dbcli.run(
        warehouse=tmp_path / "w",
        study=write_study(tmp_path),
        data={"a": write_pairs(tmp_path / "a")},
        workers=0,
    )
    assert (summary.computed, summary.failures) == (75, [])  # 72 scores and 3 example pictures.
    with dbcli.connect(tmp_path / "w") as db:
        frame = db.sql("from effects where metric = 'psnr'").pl()
    assert frame["n_items"].to_list() == [6, 6, 6]
    assert (frame["ci_low"] <= frame["mean"]).all()
