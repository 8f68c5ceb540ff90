"""The views behind the report's figures and leaderboard."""

from tests.helpers.support import key, view_rows

SCOPE = {"study": "s", "dataset": "d"}


def error_examples(psnr, members):
    cells = [(item, method, value) for method, own in psnr.items() for item, value in own.items()]
    stage = SCOPE | {"stage": "restoration", "setting": "primary"}
    rows = view_rows(
        "error_examples",
        plan=[
            stage | {"item_id": c[0], "method": c[1], "key": key(i)} for i, c in enumerate(cells)
        ],
        facts=[{"key": key(i), "metric": "psnr", "value": c[2]} for i, c in enumerate(cells)],
        subset_members=[SCOPE | {"item_id": item} for item in members],
    )
    return [(row["item_id"], row["method"], row["choice"]) for row in rows]


def test_figure_6_shows_the_tensors_worst_pair_of_the_subset_or_else_a_typical_one():
    psnr = {"blur": {"a": 30, "b": 20, "c": 25, "d": 40}, "wiener_l5": {"a": 1, "c": 9}}
    assert error_examples(psnr, "abc") == [("c", "blur", "typical"), ("c", "wiener_l5", "typical")]
    psnr["tensor_printed_l13"] = {"a": 25, "b": 19, "c": 26, "d": 10}
    assert error_examples(psnr, "abc") == [
        ("a", "blur", "failure"),
        ("a", "tensor_printed_l13", "failure"),
    ]


def test_neither_the_ceiling_nor_a_score_from_fewer_items_is_the_best():
    stage = SCOPE | {"stage": "odometry", "metric": "orb_ate_rmse_m"}
    scores = {"blur": (0.5, 9), "good": (0.4, 9), "partial": (0.1, 3), "sharp": (0.2, 9)}
    rows = view_rows(
        "leaderboard",
        scores=[stage | {"method": m, "mean": v, "n_frames": n} for m, (v, n) in scores.items()],
        report_methods=[
            {"study": "s", "method": m, "reference_assisted": m == "sharp"} for m in scores
        ],
    )
    assert [row["method"] for row in rows if row["best"]] == ["good"]
    assert [row["method"] for row in rows if not row["all_items"]] == ["partial"]


def test_as_many_items_are_not_enough_where_they_are_other_items():
    def competing(items):
        stage = SCOPE | {"stage": "rgb", "metric": "psnr_rgb", "setting": "primary"}
        rows = view_rows(
            "leaderboard",
            item_values=[
                stage | {"method": method, "item_id": item, "value": 30, "n_frames": 1}
                for method, own in items.items()
                for item in own
            ],
            report_methods=[
                {"study": "s", "method": method, "reference_assisted": False} for method in items
            ],
        )
        return [row["method"] for row in rows if row["all_items"] and row["competes"]]

    assert competing({"m": "ab", "n": "baa", "o": "c"}) == ["m", "n"]
    assert competing({"m": "ab", "n": "ac", "o": "c"}) == []


def test_a_data_set_gets_the_convention_of_its_papers():
    cases = {
        ("GoPro", "", "/x"): ("GoPro", "psnr_8bit", "ssim_matlab"),
        ("a", "", r"C:\GOPRO_Large\test"): ("GoPro", "psnr_8bit", "ssim_matlab"),
        ("gopro_2", "HIDE", "/x"): ("HIDE", "psnr_8bit", "ssim_matlab"),
        ("realblur_j", "", "/x"): ("RealBlur", "psnr_aligned", "ssim_aligned"),
        ("b", "RSBlur", "/x"): ("RSBlur", "psnr_aligned", "ssim_aligned"),
        ("c", "REDS", "/x"): ("REDS", "psnr_8bit", "ssim_gaussian"),
        ("d", "DPDD", "/x"): ("DPDD", "psnr_rgb", "ssim_rgb"),
        ("LOLv2", "", "/x"): ("LOL", "psnr_rgb", "ssim_gaussian"),
        ("hideout", "", "/gopro/lollipops"): (None, "psnr_8bit", "ssim_gaussian"),
        ("shifted", "", "/x"): (None, "psnr_aligned", "ssim_aligned"),
    }
    rows = view_rows(
        "dataset_conventions",
        datasets=[{"dataset": d, "layout": y, "root": r, "kind": "pairs"} for d, y, r in cases],
        study_datasets=[{"study": "s", "dataset": name} for name, _, _ in cases],
        plan=[{"study": "s", "dataset": "shifted", "stage": "pixels", "measure": "aligned"}],
    )
    found = {row["dataset"]: tuple(row.values())[2:] for row in rows}
    assert found == {name: expected for (name, _, _), expected in cases.items()}
