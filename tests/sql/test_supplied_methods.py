import json

import pytest

from tests.helpers.support import study_row, view_rows


@pytest.mark.parametrize(
    ("label", "kind", "official", "note"),
    [
        ("NAFNET", "checkpoint", "NAFNet-GoPro-width64", None),
        ("restormer", "checkpoint", "Restormer-GoPro", None),
        ("nafnet", "checkpoint", "Restormer-GoPro", "other weights than the official ones"),
        ("nafnet", "onnx", None, "not run from the official checkpoint: weights unverified"),
        ("ours", "checkpoint", None, None),
    ],
)
def test_a_control_says_when_its_weights_are_not_the_official_ones(label, kind, official, note):
    details = json.dumps({"official_weights": official})
    bound, absent = view_rows(
        "supplied_methods",
        studies=[study_row()],
        study_methods=[{"study": "s", "method": label}],
        study_datasets=[{"study": "s", "dataset": name} for name in "ab"],
        methods=[{"method": label, "dataset": "a", "kind": kind, "details": details}],
    )
    assert (bound["note"], bound["is_control"]) == (note, label != "ours")
    assert (absent["kind"], absent["note"]) == ("absent", "absent from this data set")
