"""Study files and subset lists as users write them."""

import json
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dbcli.errors import UserError
from dbcli.manifests.loading import load_study
from dbcli.manifests.subsets import choose_subset
from tests.helpers.support import QUICK, write_study

PAPER = load_study("paper").study
GROUP_OF = {f"{group}/{frame}": group for group in "abc" for frame in "12"}


def load(folder, content):
    (path := folder / "study.toml").write_bytes(
        content.encode() if isinstance(content, str) else content
    )
    return load_study(path).study


def loads_or_explains(folder, content):
    try:
        return bool(load(folder, content).stages)
    except UserError as error:
        return str(folder) in str(error) and str(error).endswith((".", "?"))


def keys(table, above=""):
    for name, value in table.items():
        yield above + name
        yield from keys(value, f"{above}{name}.") if isinstance(value, dict) else ()


KEYS = [
    *keys(PAPER.model_dump()),
    "extends",
    "only_stages",
    "data",
    "data.x",
    "methods.x",
    "stages.x",
]
VALUES = st.recursive(
    st.sampled_from(["nan", "inf", "true", "2026-07-01", "{}", "{ a = 1 }", '"blur"', '"tv_l5"'])
    | (st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text()).map(
        json.dumps
    ),
    lambda inner: st.lists(inner, max_size=3).map(lambda own: f"[{', '.join(own)}]"),
    max_leaves=4,
)


def test_a_study_means_the_same_however_it_was_saved(tmp_path):
    saved = "\ufeff" + QUICK.replace("\n", "  \r\n\r\n").rstrip()
    assert load(tmp_path, saved) == load(tmp_path, QUICK)


@given(st.binary() | st.text())
def test_any_file_gives_a_study_or_our_own_error(tmp_path_factory, content):
    assert loads_or_explains(tmp_path_factory.getbasetemp(), content)


@settings(max_examples=200)
@given(st.dictionaries(st.sampled_from(KEYS), VALUES, min_size=1, max_size=2))
def test_any_value_of_any_key_gives_a_study_or_our_own_error(tmp_path_factory, values):
    text = "".join(f"{key} = {value}\n" for key, value in values.items())
    assert loads_or_explains(tmp_path_factory.getbasetemp(), text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("pixels.crop_pix = 64", "'pixels.crop_pix' is unknown; did you mean 'crop_px'"),
        ("[stages.featurs]\nmethods = ['blur']\nmeasures = ['psnr']", "cannot be 'featurs'"),
        ("only_stages = ['orbcap']", "cannot be 'orbcap'"),
        ("only_stages = []", "only_stages cannot be"),
        ("stages.rgb.methods = ['blur', 'raddon_l13']", "did you mean 'radon_l13'"),
        ("stages.rgb.methods = ['blur', 'fixed_l4']", "has an even length"),
        ("stages.rgb.methods = ['blur', 'fixed_l23']", "longer than deconvolution.support_px"),
        ("deconvolution.support_px = 103", "less than or equal to 101"),
        (f"seeds.random = {list(range(201))}", "at most 200 items"),
        ("stages.rgb.bootstrap.replicates = 100001", "less than or equal to 100000"),
        ("pixels.crop_px = '512'", "should be a valid integer"),
        ('data.gopro = "C:\\Users\\me"', "write Windows paths in 'single quotes'"),
        ("a" + ".a" * 3000 + " = 1", "is not valid TOML"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_is_named(text, cause, tmp_path):
    with pytest.raises(UserError, match=cause):
        load(tmp_path, text)


def subset(folder, rows, dataset="mine"):
    (folder / "members.csv").write_text(f"dataset;item_id;split\n{rows}", encoding="utf-8")
    study = load_study(write_study(folder, "subset.members = 'members.csv'")).study
    return choose_subset(study.subset, dataset, GROUP_OF)


def test_a_list_of_members_replaces_the_rule(tmp_path):
    rows = "mine;b\\2;Validation\nmine;a/1;calibration\nmine;a/1;calibration"
    assert subset(tmp_path, rows) == {"a/1": "calibration", "b/2": "validation"}
    assert sorted(subset(tmp_path, "mine;a/1;\nmine;b/1;").values()) == [
        "calibration",
        "validation",
    ]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("mien;a/1;", "lists images of mien but none of mine"),
        ("mine;a/1;\nMine.;b/1;", "spells mine as 'Mine.'"),
        ("mine;a/1.png;", r"names images that mine lacks \(a/1.png\)"),
        ("mine;a/1;calibration\nmine;a/2;validation", "on both sides of the split"),
        ("mine;a/1;calibration\nmine;a/1;validation", "two splits"),
        ("mine;a/1;calibration\nmine;b/1;", "gives no split for b/1"),
        ("mine;a/1;train", "split cannot be 'train'"),
        ("", "lists no image"),
    ],
)
def test_a_doubtful_list_of_members_is_refused(rows, cause, tmp_path):
    with pytest.raises(UserError, match=cause):
        subset(tmp_path, rows)


def test_the_rule_gives_155_images_and_their_35_to_120_split():
    sides = Counter()
    for dataset, groups in (("gopro", 11), ("realblur_j", 50), ("realblur_r", 50)):
        group_of = {f"{g}/{frame}": str(g) for g in range(groups) for frame in range(19)}
        chosen = choose_subset(PAPER.subset, dataset, group_of)
        assert chosen == choose_subset(PAPER.subset, dataset, dict(reversed(group_of.items())))
        sides.update(chosen.values())
    assert sides == {"calibration": 35, "validation": 120}
