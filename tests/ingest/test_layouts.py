"""Folders of pairs as users bring them. The official trees are built from the official lists."""

import os
import shutil
import sys
import zlib
from pathlib import PurePosixPath

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from dbcli.errors import UserError
from dbcli.ingest import realblur
from dbcli.ingest.files import FileIndex
from dbcli.ingest.naming import Name
from dbcli.ingest.readers import scan_dataset
from dbcli.manifests.data import DataOptions
from tests.helpers.support import compute, write_image

J, R = (f"RealBlur-{v}_ECC_IMCORR_centroid_itensity_ref" for v in ("J", "R_BM3D"))
OFFICIAL = {
    "gopro": ("GoPro_test_list.txt", 1111, 11),
    "realblur_j": ("RealBlur_J_test_list.txt", 980, 50),
    "realblur_r": ("RealBlur_R_test_list.txt", 980, 50),
}


def put(path, content=None):
    """A tiny image whose pixels depend on `content` alone."""
    pixels = np.zeros((32, 32), np.uint8)
    pixels[0, :4] = list(zlib.crc32(str(content or path).encode()).to_bytes(4))
    write_image(path, pixels)


def tree(root, names, sides=("blur", "sharp"), form="{group}/{side}/{frame}.png"):
    for name in names:
        group, _, frame = name.rpartition("/")
        for index, side in enumerate(sides):
            put(root / form.format(group=group or ".", side=side, frame=frame), (name, index))
    return root


def scan(path, dataset="mine", **options):
    return scan_dataset(dataset, path, DataOptions(**options), FileIndex())


NAMES = ["a/2", "a/10", "b/2"]


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    """Each item's group and content."""
    items = scan(tree(tmp_path_factory.mktemp("clean"), NAMES)).items
    assert {item: group for item, (group, _) in items.items()} == {n: n[0] for n in NAMES}
    return items


@pytest.mark.parametrize("dataset", OFFICIAL)
def test_official_and_flattened_trees_give_the_official_set(dataset, samples, tmp_path):
    list_name, n_items, n_groups = OFFICIAL[dataset]
    official, flat = tmp_path / "official", tmp_path / "flat" / "test"
    for line in (samples / "lists" / list_name).read_text().splitlines():
        for file, side in zip(map(PurePosixPath, line.split()), ("target", "input"), strict=True):
            name = f"{file.parts[1]}-{file.stem.split('_')[-1]}.png"
            put(official / file, file)
            (flat / side).mkdir(parents=True, exist_ok=True)
            os.link(official / file, flat / side / name)
    if dataset == "gopro":
        tree(official / "train", ["GOPR0372_07_00/000047"])
    else:
        tree(official, [f"{J}/scene001/1", f"{R}/scene001/1"], ("blur", "gt"))
    items = scan(official, dataset).items
    assert (len(items), len({group for group, _ in items.values()})) == (n_items, n_groups)
    assert ("GOPR0384_11_00/000001" if dataset == "gopro" else "scene230/7") in items
    listed = {"list_file": str(samples / "lists" / list_name)}
    assert scan(flat.parent, dataset, **listed).items == items


@pytest.mark.parametrize(
    "sides", [("blur", "gt"), ("input", "target"), ("lq", "gt"), ("Blur", "SHARP"), ("LQ", "GT")]
)
@pytest.mark.parametrize(
    "form",
    ["{group}/{side}/{frame}.png", "{side}/{group}/{frame}.PNG", "{side}/{group}-{frame}.png"],
)
def test_every_layout_gives_the_same_pairs_from_its_root_or_test_folder(
    sides, form, clean, tmp_path
):
    tree(tmp_path / "Test", NAMES, sides, form)
    tree(tmp_path / "train", ["c/1"], sides, form)
    assert scan(tmp_path).items == scan(tmp_path / "Test").items == clean


def test_pairs_are_matched_by_name_whatever_their_formats(tmp_path):
    tree(tmp_path, NAMES)
    for file, suffix in (("a/blur/2", ".JPG"), ("a/sharp/10", ".jpeg"), ("b/blur/2", ".bmp")):
        Image.open(tmp_path / f"{file}.png").save(tmp_path / f"{file}{suffix}")
        (tmp_path / f"{file}.png").unlink()
    assert [(row["blur_path"], row["sharp_path"]) for row in scan(tmp_path).tables["pairs"]] == [
        ("a/blur/10.png", "a/sharp/10.jpeg"),
        ("a/blur/2.JPG", "a/sharp/2.png"),
        ("b/blur/2.bmp", "b/sharp/2.png"),
    ]


def test_litter_and_a_warehouse_among_the_data_are_passed_over(clean, tmp_path):
    tree(tmp_path, NAMES)
    for name in (".DS_Store", "a/blur/._2.png", "a/blur/Thumbs.db", "a/sharp/notes.txt"):
        (tmp_path / name).write_bytes(b"\0\5\26\7")
    for folder in ("__MACOSX", ".ipynb_checkpoints", "warehouse/demo"):
        tree(tmp_path / folder, ["x/1"])
    (tmp_path / "warehouse/dbcli-commits").mkdir()
    assert scan(tmp_path).items == clean


@pytest.mark.skipif(os.name != "posix", reason="Windows lets only administrators make links")
def test_links_are_followed_but_not_in_circles(clean, tmp_path):
    real, data = tree(tmp_path / "real", NAMES), tmp_path / "data"
    shutil.copytree(real / "b", data / "b", copy_function=os.symlink)
    (data / "a").symlink_to(real / "a")
    (data / "b/again").symlink_to(data)
    assert scan(data).items == clean
    (real / "b/blur/2.png").unlink()
    assert scan(data).problems == [f"{data}/b/blur/2.png is missing or unreadable; restore it."]


def test_accents_spelt_as_macos_does_give_the_same_id(tmp_path):
    put(tmp_path / "café/blur/é.png")
    put(tmp_path / "café/sharp/e\u0301.png")
    assert list(scan(tmp_path).items) == ["café/é"]


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems allow no such name")
def test_a_name_that_is_no_text_is_refused(tmp_path):
    with pytest.raises(UserError, match="is not UTF-8 text; rename it"):
        scan(tree(tmp_path, [os.fsdecode(b"caf\xe9/1")]))


@pytest.fixture
def gopro(tmp_path):
    """GoPro's download with 8 test pairs and 6 training pairs, one of which has `blur_gamma`."""
    root = tmp_path / "GOPRO_Large"
    for split, groups, n_frames in [
        ("test", ("GOPR0384_11_00", "GOPR0854_11_00"), 4),
        ("train", ("GOPR0372_07_00", "GOPR0868_11_02"), 3),
    ]:
        tree(root / split, [f"{group}/{n + 1:06d}" for group in groups for n in range(n_frames)])
    put(root / "train/GOPR0372_07_00/blur_gamma/000001.png")
    return root


def test_gopros_train_split_and_gamma_blur_come_on_request(gopro):
    test, train = scan(gopro, "gopro"), scan(gopro, "gopro", split="train")
    assert (len(test.items), test.details) == (8, {"blur_folder": "blur", "split": "test"})
    assert (len(train.items), train.details["split"]) == (6, "train")
    [file] = gopro.glob("*/*/blur_gamma/*.png")
    gamma = scan(gopro, "gopro", split=file.parts[-4], blur_folder="blur_gamma")
    assert [gamma.root / row["blur_path"] for row in gamma.tables["pairs"]] == [file]
    assert gamma.details["blur_folder"] == "blur_gamma"


def test_data_options_reach_the_scan_from_the_command_line(gopro, tmp_path):
    data, warehouse = f"gopro={gopro}", tmp_path / "w"
    options = ("--stage", "rgb", "--dry-run", "--data", data, "--data-option")
    assert "gopro: 6 pairs in 2 groups" in compute(warehouse, *options, "gopro.split=train").stderr
    assert "did you mean 'split'?" in compute(warehouse, *options, "gopro.spilt=train").stderr


def test_realblurs_own_list_decides_where_it_came_with_the_download(tmp_path):
    tree(tmp_path / J, ["scene002/1", "scene002/2", "scene001/1"], ("blur", "gt"))
    assert list(scan(tmp_path, "realblur_j").items) == ["scene002/1", "scene002/2"]
    line = f"{J}/scene001/gt/gt_1.png {J}/scene001/blur/blur_1.png \r\n"
    (tmp_path / "RealBlur_J_test_list.txt").write_text(f"\ufeff\r\n{line}", encoding="utf-8")
    assert list(scan(tmp_path, "realblur_j").items) == ["scene001/1"]


def test_realblur_without_scene_numbers_or_under_the_other_name_is_refused(tmp_path):
    with pytest.raises(UserError, match="test scenes cannot be told from its training scenes"):
        scan(tree(tmp_path / "renamed", NAMES), "realblur_j")
    with pytest.raises(UserError, match="holds realblur_r; give realblur_j the folder of its own"):
        scan(tree(tmp_path / R, ["scene002/1"]), "realblur_j")


def test_pairs_without_groups_are_one_group_until_the_user_says_otherwise(tmp_path, capsys):
    data = tree(tmp_path / "data", ["1", "2", "3"])

    def groups(**options):
        return [group for group, _ in scan(data, **options).items.values()]

    assert groups() == ["all"] * 3
    assert "means and no intervals" in capsys.readouterr().err
    assert groups(groups="independent") == ["1", "2", "3"]
    (file := tmp_path / "groups.csv").write_text("frame;group\n1;x\n2.png;x\nblur\\3.PNG;y")
    assert groups(groups=str(file)) == ["x", "x", "y"]
    for rows, cause in [
        ("1,x\n2,x", "gives no group for 3"),
        ("1,x\n2,x\n3,X.", "spell them alike"),
        ("1,x\n2,x\n3,y\n1,y", "in two groups"),
    ]:
        file.write_text(f"frame,group\n{rows}")
        with pytest.raises(UserError, match=cause):
            groups(groups=str(file))


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        (["a/blur/3.png", "b/sharp/4.png"], r"no partner .* \(a/blur/3.png, b/sharp/4.png\)"),
        (["a/blur/2.jpg"], r"two files stand for one frame \(a/blur/2.jpg, a/blur/2.png\)"),
        (["blur/1.png", "sharp/1.png"], "in group folders and some are not"),
        (["test/blur/1.png", "test/sharp/1.png"], "holds pairs both in test and in a"),
    ],
)
def test_no_pair_is_dropped_silently(extra, cause, tmp_path):
    tree(tmp_path, NAMES)
    for file in extra:
        put(tmp_path / file)
    with pytest.raises(UserError, match=cause):
        scan(tmp_path)


def test_hyphens_that_would_make_each_frame_a_group_are_not_guessed_at(tmp_path):
    tree(tmp_path, ["red-car", "old-town"])
    with pytest.raises(UserError, match="would make every pair a group of its own"):
        scan(tmp_path)


@pytest.mark.parametrize(
    ("size", "usable"), [((44, 40), True), ((45, 42), False), ((42, 40), False)]
)
def test_only_a_few_pixels_are_cropped_and_never_a_rotation(size, usable, tmp_path):
    write_image(tmp_path / "blur/1.png", np.zeros((40, 42), np.uint8))
    write_image(tmp_path / "sharp/1.png", np.zeros(size, np.uint8))
    problems = scan(tmp_path).problems
    assert [f"is {size[1]}x{size[0]}; give them the same" in p for p in problems] == [True] * (
        not usable
    )


def test_a_jpeg_with_an_exif_rotation_fits_its_upright_reference(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    write_image(tmp_path / "sharp/1.png", np.zeros((64, 40), np.uint8))
    (tmp_path / "blur").mkdir()
    Image.new("RGB", (64, 40)).save(tmp_path / "blur/1.jpg", exif=exif)
    [row] = scan(tmp_path).tables["pairs"]
    assert (row["width"], row["height"], row["problem"]) == (40, 64, None)


@pytest.mark.parametrize(
    "limit", ["readers.pairs.MAX_PAIRS", "readers.pairs.MAX_GROUPS", "files.MAX_FILES"]
)
def test_the_limits_on_a_sets_size_hold(limit, tmp_path, monkeypatch):
    monkeypatch.setattr(f"dbcli.ingest.{limit}", 1)
    with pytest.raises(UserError, match=r"holds more than (the limit of )?1 "):
        scan(tree(tmp_path, NAMES))


FRAMES = {Name(("scene002",), stem) for stem in "123"}
_PIECES = ["scene002", "/", "\\", "blur", "gt_1", "2", ".png", " ", "\r\n", "#", '"', ",", "\ufeff"]


@given(st.binary() | st.lists(st.sampled_from(_PIECES) | st.text()).map("".join).map(str.encode))
def test_any_list_gives_frames_or_our_own_error(tmp_path_factory, content):
    (path := tmp_path_factory.getbasetemp() / "list.txt").write_bytes(content)
    try:
        outcome = set() < realblur.listed(path, path.parent, FRAMES) <= FRAMES
    except UserError as error:
        outcome = "list.txt" in str(error)
    assert outcome


@given(
    st.sets(st.sampled_from("123"), min_size=1),
    st.sampled_from(["\n", "\r\n", " \n\n"]),
    st.sampled_from([" ", "\t", ",", ";"]),
    st.sampled_from(["", "\ufeff", "# sharp blurred\n"]),
    st.sampled_from("/\\"),
)
def test_a_list_means_the_same_however_it_was_saved(
    tmp_path_factory, stems, end, gap, start, slash
):
    lines = (
        f"{J}/scene002/gt/gt_{s}.png{gap}{J}/scene002/blur/blur_{s}.png" for s in sorted(stems)
    )
    path = tmp_path_factory.getbasetemp() / "list.txt"
    path.write_bytes((start + end.join(lines)).replace("/", slash).encode())
    assert {name.stem for name in realblur.listed(path, path.parent, FRAMES)} == stems
