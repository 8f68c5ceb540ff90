import json

import pytest

from tests.helpers.support import compute, query, view_rows, write_pairs, write_study

SIZES = {"gopro": (1111, 11), "realblur_j": (980, 50), "realblur_r": (980, 50), "tum": (10, 10)}
CAMERA = {"fx": 525, "fy": 525, "cx": 319.5, "cy": 239.5, "depth_scale": 5000}
TUM = CAMERA | {"exposure_ms": 20.0, "exposure_samples": 9}
OTHER_DATA = ("not comparable", "not the complete official data", None)
SAMPLE = ("different sample", "the paper's sample is unknown", None)


def judge(figure=None, changes=None, finished=True, sets=SIZES, **inputs):
    """One figure on these sets, which are complete but for `changes` to each."""
    figure = {
        "study": "s",
        "stage": "restoration",
        "dataset": "gopro",
        "paper_settings": True,
        "published": 1,
        "measured": 1.5,
        "measured_low": 0.5,
        "measured_high": 2,
    } | (figure or {})
    datasets = [
        {"dataset": name, "n_items": items, "n_groups": groups, "options": "{}"}
        | {"details": json.dumps(TUM if name == "tum" else {"split": "test"})}
        | (changes or {})
        for name, (items, groups) in sets.items()
    ]
    joined = [{"study": "s", "dataset": name} for name in sets]
    progress = [
        row | {"stage": figure["stage"], "finished": finished}
        for row in joined
        if (row["dataset"] == "tum") == (figure["stage"] == "odometry")
    ]
    [row] = view_rows(
        "published_comparison",
        published_figures=[figure],
        datasets=datasets,
        study_datasets=joined,
        progress=progress,
        **inputs,
    )
    return row["comparability"], row["reason"], row["within_interval"]


@pytest.mark.parametrize(
    ("figure", "expected"),
    [
        ({}, ("comparable", None, True)),
        ({"published": 3}, ("comparable", None, False)),
        ({"measured_low": None, "measured_high": None}, ("comparable", None, None)),
        ({"dataset": None}, ("comparable", None, True)),
        ({"stage": "features"}, SAMPLE),
        ({"stage": "calibration", "dataset": None}, SAMPLE),
        ({"stage": "odometry", "dataset": "tum"}, SAMPLE),
        ({"measured": None}, ("not comparable", "not measured", None)),
        ({"paper_settings": False}, ("not comparable", "changed settings", None)),
    ],
)
def test_on_the_complete_sets(figure, expected):
    assert judge(figure) == expected


@pytest.mark.parametrize(
    "changes",
    [
        {"n_items": 1110},
        {"n_groups": 1111},
        {"details": '{"split": "train"}'},
        {"options": '{"blur_folder": "blur_gamma"}'},
    ],
)
def test_other_data_under_an_official_name(changes):
    assert judge(changes=changes) == OTHER_DATA


@pytest.mark.parametrize(
    "changes",
    [
        {"n_items": 3},
        {"details": json.dumps(TUM | {"exposure_ms": 40})},
        {"details": json.dumps(TUM | {"rendering": "dense"})},
    ],
)
def test_other_sequences_under_the_name_tum(changes):
    assert judge({"stage": "odometry", "dataset": "tum"}, changes) == OTHER_DATA


def test_a_pooled_figure_needs_the_three_sets_and_no_other():
    assert judge({"dataset": None}, sets={"gopro": SIZES["gopro"]}) == OTHER_DATA
    assert (
        judge({"dataset": None}, sets=SIZES | {"own": (9, 3)})[1] == "pooled with further data sets"
    )


def test_unfinished_results_and_unverified_weights_are_not_comparable():
    assert judge(finished=False) == ("not comparable", "results incomplete", None)
    model = {"study": "s", "dataset": "gopro", "method": "NAFNet"}
    supplied = [model | {"note": "other weights"}]
    assert judge(model, supplied_methods=supplied) == ("not comparable", "other weights", None)


def test_a_study_whose_data_has_left_shows_no_figures():
    assert (
        view_rows("published_comparison", published_figures=[{"study": "s", "measured": 1}]) == []
    )


@pytest.mark.usefixtures("unpublished")
def test_a_run_on_a_partial_set_shows_our_figures_and_compares_none(tmp_path):
    text = 'only_stages = ["restoration"]\n'
    text += 'stages.restoration.methods = ["blur", "tensor_printed_l13", "radon_printed_l13"]'
    data = f"gopro={write_pairs(tmp_path / 'pairs')}"
    assert (
        compute(tmp_path / "w", "--study", write_study(tmp_path, text), "--data", data).exit_code
        == 0
    )
    rows = query(tmp_path / "w", "from published_comparison")
    assert {(row["comparability"], row["within_interval"]) for row in rows} == {
        ("not comparable", None)
    }
    cells = {
        (row["paper_table"], row["column_label"]): row
        for row in rows
        if row["measured"] is not None
    }
    assert {row["dataset"] for row in cells.values()} == {"gopro"}
    assert ("Table 4", "Fixed T = 5") not in cells
    effects = query(
        tmp_path / "w",
        "from bootstrap_effects where method = 'radon_printed_l13' and metric = 'psnr'",
    )
    ours = {row["baseline"]: row for row in effects}
    cell = cells["Table 4", "Fourier–Radon"]
    assert cell["published"] == -4.027
    assert [cell[f"measured{end}"] for end in ("", "_low", "_high")] == [
        ours["blur"][name] for name in ("mean", "ci_low", "ci_high")
    ]
    share = ours["tensor_printed_l13"]["improved_items"]
    assert cells["Table 5", "Better images (%)"]["measured"] == pytest.approx(100 * share)
