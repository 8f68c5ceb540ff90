"""The views of an exposure sweep, on a few rows each."""

from tests.sql.rows import given, near, primary, rows

STORED = {10: "d", 20: "d_20ms", 40: "d_40ms"}
EXPOSURES = [{"dataset": name, "named_as": "d", "exposure_ms": ms} for ms, name in STORED.items()]


def test_the_least_exposure_comes_with_all_that_speaks_against_it():
    verdicts = {
        "always": ("helps", "helps", "helps"),
        "early": ("helps", "inconclusive", "hurts"),
        "late": ("hurts", "helps", "helps"),
        "never": ("inconclusive", "inconclusive", None),
        "pending": ("incomplete", "helps", "incomplete"),
        "unanswered": (None, None, None),
    }
    answers = [
        {"study": "s", "dataset": "d", "method": method, "exposure_ms": ms}
        | {"stored_dataset": STORED[ms], "complete": verdict != "incomplete"}
        | {"verdict": "inconclusive" if verdict == "incomplete" else verdict}
        for method, own in verdicts.items()
        for ms, verdict in zip(STORED, own, strict=True)
    ]
    found = given(
        "least_exposures",
        "least_exposure_ms blur_px holds_beyond finding",
        answers=[*answers, answers[0] | {"dataset": "one", "stored_dataset": "one"}],
        exposures=[*EXPOSURES, {"dataset": "one", "named_as": "one", "exposure_ms": 10}],
        study_datasets=[{"study": "s", "dataset": name} for name in (*STORED.values(), "one")],
        frame_motion=primary(
            "dataset length_px", ("d", 2), *(("d_20ms", px) for px in (3, 4, 9)), axis="blur_px"
        ),
    )
    assert found == [
        (10, 2, True, "helps at every exposure tried, from 10 ms on"),
        (10, 2, False, "helps at 10 ms, but is not shown to at 20, 40 ms; hurts at 40 ms"),
        (20, 4, True, "helps from 20 ms on; hurts at 10 ms"),
        (None, None, None, "is not shown to help at any exposure tried; has no answer at 40 ms"),
        (20, 4, False, "helps at 20 ms, but is not shown to at 40 ms; has no answer at 10, 40 ms"),
        (None, None, None, "has no answer at 10, 20, 40 ms"),
    ]


def test_a_curve_weights_frames_alike_and_has_no_value_where_a_tracker_is_lost():
    found = given(
        "exposure_curves",
        "tracker method value",
        question_values=[
            {"study": "s", "dataset": "d", "item_id": item, "value": value}
            | {"method": "blur", "question": "matches"}
            for item, value in (("a", 1), ("a", 3), ("b", 8))
        ],
        tracker_recordings=primary(
            "method score n_lost",
            ("blur", 0.1, 3),
            ("blur", 0.2, 0),
            ("ours", 0.1, 2),
            ("ours", 0.2, 0),
            tracker="slam",
            n_runs=5,
            n_pending=0,
        ),
        exposures=EXPOSURES,
        answers=[],
    )
    assert found == near((None, "blur", 4), ("slam", "blur", None), ("slam", "ours", 0.15))


def test_frames_are_banded_by_the_last_motion_that_is_known_of_them():
    def values(method, parts, gain):
        own = {"study": "s", "dataset": "d", "item_id": "a", "metric": "m", "method": method}
        return [own | {"part": part, "value": part + gain} for part in parts]

    motion = rows("part length_px", (0, 9), (2, None), (4, 1), study="s", dataset="d")
    found = given(
        "motion_curves",
        "method band length_px value change n_frames",
        question_values=[
            *values("blur", range(6), 0),
            *values("ours", range(6), 0.25),
            *values("short", range(5), 1),
        ],
        frame_motion=[row | {"item_id": "a", "axis": "motion_px"} for row in motion],
        exposures=EXPOSURES,
    )
    assert found == near(
        ("blur", 1, 1, 4.5, 0, 2),
        ("blur", 2, 9, 0.5, 0, 2),
        ("ours", 1, 1, 4.75, 0.25, 2),
        ("ours", 2, 9, 0.75, 0.25, 2),
        ("short", 2, 9, 1.5, 1, 2),
    )
