"""A list of exposures, and the two renderings, from the registry to the report."""

import shutil
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dbcli
from dbcli.compute.registry.data.datasets import join_dataset, register_dataset
from dbcli.compute.registry.data.exposures import drop_unused_twins
from dbcli.compute.registry.removal import drop_rows
from dbcli.compute.registry.state import Registry
from dbcli.compute.registry.studies import register_study
from dbcli.errors import UserError
from dbcli.ingest import files
from dbcli.ingest.clips import Reader
from dbcli.ingest.photographs import photograph
from dbcli.manifests.data import exposure_list
from dbcli.manifests.loading import load_study
from dbcli.reports.sections import exposure
from dbcli.reports.source import Source
from dbcli.warehouse.store import open_store
from tests.helpers.sequences import OPTIONS, write_sequences
from tests.helpers.support import cli, compute, query, write_image, write_study

STUDY = """
extends = "screen"
only_stages = ["pixels", "tracking"]
features.detectors = ["orb"]
odometry.score_every = 2
stages.pixels = { methods = ["blur"], measures = ["psnr"], repeat = false }
stages.tracking = { methods = ["blur", "sharp"], repeat = false }
"""
FORMS = "select dataset, exposure_ms, rendering from exposures order by all"


@pytest.fixture(scope="module")
def walk(tmp_path_factory):
    return write_sequences(tmp_path_factory.mktemp("walk"), ["slide"], 4)


class Sets:
    """Registers `walk` with the built-in studies, and computes nothing."""

    def __init__(self, registry, root):
        self.registry, self.root = registry, root
        for study in ("paper", "screen"):
            register_study(registry, load_study(study).study, replace=False)

    def add(self, study, name="walk", replace=False, **options):
        known = name in self.registry.datasets()
        given = options if known else OPTIONS | options
        register_dataset(self.registry, study, name, self.root, given, replace)
        return join_dataset(self.registry, study, name)

    def forms(self):
        return [tuple(row.values()) for row in self.registry.store.rows(FORMS)]

    def frame(self, stored):
        return self.registry.clips(stored)[0].frames[1]


@pytest.fixture
def sets(walk, tmp_path):
    with open_store(tmp_path / "w") as store:
        yield Sets(Registry(store), walk)


@pytest.mark.parametrize(
    "value", ["40,10", "10, 40,", "[10, 40]", "10;40", [10, 40, 10.0], (40, 10), np.array([10, 40])]
)
def test_a_list_is_read_however_it_is_written(value):
    assert exposure_list("d", value) == [10, 40]


@given(st.lists(st.floats(0, 1000), min_size=1, max_size=16))
def test_a_list_as_text_equals_the_list(values):
    assert exposure_list("d", ",".join(map(repr, values))) == sorted(set(values))


@pytest.mark.parametrize("value", ["10,-1", "10ms", "10,nan", ",", [], range(17), [[10]], "5,2000"])
def test_a_bad_list_gets_one_sentence(value):
    with pytest.raises(UserError, match="In the options of d, exposure_ms"):
        exposure_list("d", value)


def test_each_exposure_is_stored_and_each_file_is_read_once(sets, monkeypatch):
    read, inspect = [], files._inspect
    monkeypatch.setattr(files, "_inspect", lambda *args: read.append(args) or inspect(*args))
    assert sets.add("screen", exposure_ms="0,20,2.5") == ["walk", "walk_0ms", "walk_2.5ms"]
    assert sets.forms() == [
        ("walk", 20, "dense"),
        ("walk_0ms", 0, None),
        ("walk_2.5ms", 2.5, "dense"),
    ]
    assert len(read) == len(set(read)) == 8
    assert sets.frame("walk_0ms").reference is None
    assert sets.add("screen", max_truth_gap_s=0.2) == ["walk", "walk_0ms", "walk_2.5ms"]
    assert sets.add("screen", exposure_ms=20) == ["walk"]


def test_the_papers_study_gets_its_own_rendering_of_a_dense_set(sets):
    sets.add("paper", "first")
    sets.add("screen", exposure_ms=[0, 20])
    dense = sets.frame("walk")
    assert join_dataset(sets.registry, "paper", "walk") == ["walk_0ms", "walk_paper_20ms"]
    assert sets.frame("walk").input_name == dense.input_name
    twin, papers = sets.frame("walk_paper_20ms"), sets.frame("first")
    assert twin.digest == papers.digest != dense.digest
    assert np.array_equal(Reader()(twin.input), Reader()(papers.input))
    assert not np.array_equal(Reader()(dense.input), Reader()(papers.input))

    with pytest.raises(UserError, match="The study paper uses walk with other options"):
        sets.add("screen", exposure_ms="20,40")
    assert sets.add("screen", exposure_ms="20,40", replace=True) == ["walk", "walk_40ms"]
    assert sets.registry.datasets_of("paper") == ["first", "walk_paper_20ms", "walk_paper_40ms"]
    drop_rows(sets.registry, study="paper")
    drop_unused_twins(sets.registry)
    assert list(sets.registry.datasets()) == ["first", "walk", "walk_40ms"]


def test_a_set_keeps_its_rendering_until_an_option_changes_it(sets):
    sets.add("paper")
    before = sets.frame("walk").digest
    assert sets.add("screen", exposure_ms="20,40", replace=True) == ["walk", "walk_40ms"]
    assert sets.forms() == [("walk", 20, "paper"), ("walk_40ms", 40, "paper")]
    assert sets.frame("walk").digest == before
    sets.add("screen", rendering="dense", replace=True)
    assert sets.forms() == [("walk", 20, "dense"), ("walk_40ms", 40, "dense")]
    assert sets.registry.datasets_of("paper") == ["walk", "walk_40ms"]


def test_no_name_is_taken_twice(sets):
    sets.add("screen", exposure_ms="20,40")
    with pytest.raises(UserError, match="walk_40ms is an exposure of walk"):
        sets.add("screen", "walk_40ms")
    sets.add("screen", "walk_60ms")
    with pytest.raises(UserError, match="stored as walk_60ms, which is another data set's name"):
        sets.add("screen", exposure_ms="20,60")


@pytest.fixture(scope="module")
def swept(walk, tmp_path_factory):
    """At 10 and 40 ms, with a folder of copies and a function that is named for the set."""
    home = tmp_path_factory.mktemp("swept")
    options = "\n".join(f"{k} = {v}" for k, v in (OPTIONS | {"exposure_ms": [10, 40]}).items())
    study = write_study(home, f"{STUDY}[data.walk]\npath = '{walk}'\n{options}")
    (home / "dim.py").write_text("def f(image):\n    return image * 0.9\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("dbcli.compute.pipeline.publish", lambda root: None)
        dbcli.run(warehouse=home / "w", study=study, workers=0)
        assert (
            cli(
                "export",
                "frames",
                "--data",
                "walk",
                "--warehouse",
                home / "w",
                "--out",
                home / "out",
            ).exit_code
            == 0
        )
        methods = {"copy": home / "out", "dim@walk": f"{home / 'dim.py'}:f"}
        assert not dbcli.run(
            warehouse=home / "w", study="quick", methods=methods, workers=0
        ).failures
    return home / "w"


@pytest.fixture
def copy(swept, tmp_path, unanalysed, monkeypatch):
    monkeypatch.setattr("dbcli.compute.changes.forgetting.publish", lambda root: None)
    return shutil.copytree(swept, tmp_path / "w")


def keys(warehouse, where="true"):
    return {row["key"] for row in query(warehouse, f"select key from plan where {where}")}


def test_answers_tell_exposures_apart_and_every_method_is_at_each(swept):
    rows = query(swept, "from answers where question = 'pixels' and baseline = 'blur'")
    assert {(r["dataset"], r["exposure_ms"], r["stored_dataset"], r["n_groups"]) for r in rows} == {
        ("walk", 10, "walk", 1),
        ("walk", 40, "walk_40ms", 1),
    }
    assert [row["effect"] for row in rows if row["method"] == "copy"] == [0, 0]
    assert len([row for row in rows if row["method"] == "dim" and row["effect"] < 0]) == 2
    assert {row["n_items"] for row in query(swept, "from stage_samples")} == {1}
    assert len(query(swept, "select distinct model, pixels from timings")) == 1
    assert "40 ms, dense" in cli("status", "--warehouse", swept).stdout


def test_sharp_frames_are_measured_once_for_all_exposures(swept):
    short, long = (
        keys(swept, f"method = 'sharp' and dataset = '{d}'") for d in ("walk", "walk_40ms")
    )
    assert short == long != set()
    assert not keys(swept, "method = 'blur' and dataset = 'walk'") & keys(
        swept, "dataset != 'walk'"
    )


def test_the_blur_grows_with_the_exposure(swept):
    short, long = query(
        swept,
        "from exposure_curves where method = 'blur' and metric = 'psnr_rgb' order by exposure_ms",
    )
    assert long["blur_px"] == pytest.approx(4 * short["blur_px"], rel=0.02)
    assert long["value"] < short["value"]


def test_the_report_plots_the_sweep_and_the_checks_pass(swept, tmp_path):
    done = cli("report", "--warehouse", swept, "--out", tmp_path)
    assert "Every check passed" in done.stdout
    assert (tmp_path / "figures/exposure-walk.pdf").is_file()
    table = (tmp_path / "tables/least-exposure-walk.md").read_text("utf-8")
    assert "is not shown to help at any exposure tried" in table
    assert "60.0 ms" in (tmp_path / "tables/times.md").read_text("utf-8")
    scores = (tmp_path / "tables/scores.md").read_text("utf-8")
    assert "walk has a synthetic exposure of 10 or 40 ms" in scores
    assert scores.index("| walk at 10 ms: ") < scores.index("| walk at 40 ms: ")
    assert "Verdicts on walk at 10 ms" in (tmp_path / "tables/verdicts-walk.md").read_text("utf-8")
    for name in ("scores", "verdicts-walk_40ms", "answers-walk_40ms"):
        text = (tmp_path / f"tables/{name}.md").read_text("utf-8")
        assert not any(each in text for each in ("walk_40ms", "its interval", "q_distinct"))
    assert "of 1 stretch" in text


def test_the_curves_follow_the_baseline(swept, monkeypatch):
    drawn, curves = [], exposure.curves

    def recording(sweep, labels, x, baseline):
        drawn.append((sweep, x.label, baseline))
        return curves(sweep, labels, x, baseline)

    monkeypatch.setattr(exposure, "curves", recording)
    with closing(Source.open(swept, None)) as source:
        source.set_baseline("copy")
        exposure.section(source)
    assert {(label, baseline) for _, label, baseline in drawn} == {
        ("Exposure (ms), over blur length (px)", "copy"),
        ("Blur length (px)", "copy"),
    }
    for sweep, _, _ in drawn:
        copied = {point.x: point.value for point in sweep.points if point.method == "copy"}
        for point in (point for point in sweep.points if point.method == "dim"):
            assert point.change == pytest.approx(point.value - copied[point.x], abs=1e-6)
    assert all(point.change is None for point in drawn[0][0].points if point.method == "copy")


def test_a_further_exposure_computes_only_itself(copy):
    before = keys(copy)
    done = dbcli.run(
        warehouse=copy,
        study="quick",
        data_options={"walk": {"exposure_ms": [5, 10, 40]}},
        workers=0,
    )
    assert keys(copy, "dataset != 'walk_5ms'") == before
    assert done.computed == len(keys(copy) - before) > 0
    methods = query(copy, "select method from methods where dataset = 'walk_5ms'")
    assert methods == [{"method": "dim"}]


def test_dropping_an_exposure_computes_nothing_and_can_be_undone(copy):
    before, long = keys(copy), keys(copy, "dataset = 'walk_40ms'")
    done = compute(copy, "--study", "quick", "--data-option", "walk.exposure_ms=40")
    assert "Nothing to compute" in done.stdout
    assert "`dbcli undo` takes that back" in done.stderr
    assert keys(copy) == keys(copy, "dataset = 'walk'") == long
    assert cli("undo", "--warehouse", copy).exit_code == 0
    assert keys(copy) == before
    assert not query(copy, "from pending")


def test_forget_takes_one_exposure_or_all(copy):
    cli("forget", "--warehouse", copy, "--data", "walk_40ms")
    assert [row["dataset"] for row in query(copy, FORMS)] == ["walk"]
    cli("undo", "--warehouse", copy)
    assert len(query(copy, FORMS)) == 2
    assert not query(copy, "from pending")
    cli("forget", "--warehouse", copy, "--data", "walk")
    assert not query(copy, FORMS)


def test_a_video_is_plotted_against_its_own_motion(tmp_path, unpublished):
    """A photograph that slides by 3 px a frame, and then by 6."""
    photo = np.rint(photograph("astronaut.png") * 255).astype(np.uint8)
    for frame, left in enumerate([*range(0, 54, 3), *range(54, 162, 6)]):
        write_image(tmp_path / "pan" / f"{frame:02d}.png", photo[20:150, 130 + left :][:, :160])
    text = """
extends = "screen"
only_stages = ["two_view"]
two_view = { matchers = ["sift"], gap_s = 0.3 }
stages.two_view = { methods = ["blur"], repeat = false }
data.pan = { path = "pan", fps = 10 }
"""
    dbcli.run(warehouse=tmp_path / "w", study=write_study(tmp_path, text), workers=0)
    with closing(Source.open(tmp_path / "w", None)) as source:
        bands = source.query("from motion_curves order by band").rows
        [figure] = exposure.section(source).blocks
    assert [row["length_px"] for row in bands] == pytest.approx([3, 3, 3, 6, 6, 6], abs=0.05)
    assert b"Motion (px per frame)" in figure.svgs[0]
