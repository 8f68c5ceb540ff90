"""Look-alikes of public downloads, and pairs that a user defines."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dbcli.errors import UserError
from tests.helpers.support import make_pair, write_image
from tests.ingest.audit.runs import mean_psnr, plain_psnr, score
from tests.ingest.test_layouts import NAMES, put, scan, tree


def rsblur(frame):
    return f"RSBlur/{frame}/real_blur/real_blur.png", f"RSBlur/{frame}/gt/gt_sharp.png"


def reds(split, frame):
    return tuple(f"{split}/{split}_{side}/{frame}.png" for side in ("blur", "sharp"))


#: The test pairs by ID, then the other files of the download.
SETS = {
    "REDS": (
        {f"{g}/00000007": reds("val", f"{g}/00000007") for g in ("000", "001")},
        [
            *reds("train", "000/00000001"),
            "test/test_blur/000/00000001.png",
            "val/val_blur_jpeg/000/00000007.jpg",
        ],
    ),
    "HIDE": (
        {
            "GOPR0950/1fromGOPR0950": (
                "test/test-long-shot/1fromGOPR0950.png",
                "GT/1fromGOPR0950.png",
            ),
            "GOPR1096/9fromGOPR1096": (
                "test/test-close-ups/9fromGOPR1096.MP4.png",
                "GT/9fromGOPR1096.MP4.png",
            ),
        },
        ["train/2fromGOPR0001.png", "GT/2fromGOPR0001.png"],
    ),
    "RSBlur": (
        {frame: rsblur(frame) for frame in ("0001/000022", "0002/000341")},
        [*rsblur("0001/000042"), "RSBlur/0001/000022/avg65_img/avg_blur.png"],
    ),
    "DPDD": (
        {
            f"1P0A{a}/1P0A{a}": (f"test_c/source/1P0A{a}.png", f"test_c/target/1P0A{b}.png")
            for a, b in (("0917", "0916"), ("0984", "0985"))
        },
        [
            "test_l/source/1P0A0917_L.png",
            "train_c/source/1P0A0890.png",
            "train_c/target/1P0A0891.png",
        ],
    ),
    "LOL": (
        {f"{n}/{n}": (f"eval15/low/{n}.png", f"eval15/high/{n}.png") for n in (1, 22)},
        ["our485/low/2.png", "our485/high/2.png"],
    ),
}


def download(name, root):
    pairs, others = SETS[name]
    for file in [*others, *(file for both in pairs.values() for file in both)]:
        put(root / file)
    return pairs


def found(scanned):
    rows = scanned.tables["pairs"]
    assert all(row["item_id"].startswith(f"{row['group_id']}/") for row in rows)
    return {row["item_id"]: (row["blur_path"], row["sharp_path"]) for row in rows}


@pytest.mark.parametrize("name", SETS)
def test_a_download_gives_its_test_pairs_and_their_groups(name, tmp_path):
    pairs = download(name, tmp_path / "unzipped")
    scanned = scan(tmp_path / "unzipped")
    assert (scanned.layout, found(scanned)) == (name, pairs)
    assert scan(tmp_path).items == scanned.items
    if name != "RSBlur":
        assert len(scan(tmp_path, split="train").items) == 1
    item, (blurred, sharp) = next(iter(pairs.items()))
    (tmp_path / "list.txt").write_text(f"{sharp} {blurred}\n")
    assert list(scan(tmp_path, list_file=str(tmp_path / "list.txt")).items) == [item]
    (tmp_path / "unzipped" / sharp).unlink()
    with pytest.raises(UserError, match=r"no partner|stop being consecutive"):
        scan(tmp_path, **({"split": "all"} if name == "RSBlur" else {}))


@pytest.mark.parametrize(
    ("name", "inner"),
    [("REDS", "val"), ("RSBlur", "RSBlur"), ("DPDD", "test_c"), ("LOL", "eval15")],
)
def test_the_splits_own_folder_gives_the_same(name, inner, tmp_path):
    download(name, tmp_path)
    assert scan(tmp_path / inner).items == scan(tmp_path).items


@pytest.mark.parametrize("name", SETS)
def test_outputs_are_found_under_the_blurred_files_names(name, unanalysed, tmp_path):
    images = [make_pair(seed) for seed in range(2)]
    for (item, files), pair in zip(SETS[name][0].items(), images, strict=True):
        for file, image in zip(files, pair, strict=True):
            write_image(tmp_path / "data" / file, image)
        numbered = name in ("REDS", "RSBlur")
        write_image(
            tmp_path / "out" / (f"{item}.png" if numbered else files[0].split("/")[-1]), pair[0]
        )
    done = score(tmp_path, tmp_path / "data", "--method", f"ours={tmp_path / 'out'}")
    assert done.exit_code == 0, done.stderr
    assert mean_psnr(tmp_path, "ours") == pytest.approx(
        plain_psnr(*zip(*images, strict=True)), abs=1e-3
    )


def test_other_kinds_of_blur_and_other_versions(tmp_path):
    for name, folder in (("REDS", "val_blur_jpeg"), ("RSBlur", "avg65_img")):
        download(name, tmp_path / name)
        [(blurred, _)] = found(
            scan(
                tmp_path / name,
                blur_folder=folder,
                **({} if name != "REDS" else {"list_file": listing(tmp_path)}),
            )
        ).values()
        assert folder in blurred
    for file in ("Low/low00690.png", "Normal/normal00690.png"):
        put(tmp_path / "v2/Real_captured/Test" / file)
    assert list(scan(tmp_path / "v2").items) == ["all/00690"]


def listing(folder):
    (folder / "one.txt").write_text("val_blur_jpeg/000/00000007.jpg")
    return str(folder / "one.txt")


def test_rsblurs_own_list_decides_and_its_splits_are_never_pooled(tmp_path):
    for file in rsblur("0001/000042"):
        put(tmp_path / file)
    with pytest.raises(UserError, match=r"list_file=RSBlur_real_test\.txt, or mine\.split=all"):
        scan(tmp_path)
    (tmp_path / "RSBlur_real_val.txt").write_text(" ".join(rsblur("0001/000042")[::-1]))
    assert list(scan(tmp_path / "RSBlur", split="val").items) == ["0001/000042"]


def test_an_unrecognised_folder_is_described(tmp_path):
    for file in ("a.png", "b.png", "Data/0001/NOISY_SRGB_010.PNG"):
        put(tmp_path / file)
    with pytest.raises(UserError, match=r"but 2 \.png files, Data/0001/; .*DPDD.*=FILE.*rgb\.txt"):
        scan(tmp_path)


@pytest.mark.parametrize("sides", [("noisy", "Clean"), ("in/x2", "in\\x1")])
def test_any_two_folders_can_be_the_sides(sides, tmp_path):
    clean = scan(tree(tmp_path / "clean", NAMES)).items
    folders = [side.replace("\\", "/") for side in sides]
    data = tree(tmp_path / "data", NAMES, folders, "{side}/{group}/{frame}.png")
    assert scan(data, blur_folder=sides[0], sharp_folder=sides[1]).items == clean
    with pytest.raises(UserError, match=r"folder named nope; correct mine\.sharp_folder"):
        scan(data, blur_folder=sides[0], sharp_folder="nope")


#: As in Levin's set, one sharp image serves several blurred ones.
ROWS = [(f"kernels/é {i}, k{k}.png", f"truth/é {i}.png", f"im{i}") for i in (1, 2) for k in (1, 2)]


@pytest.fixture(scope="module")
def levin(tmp_path_factory):
    root = tmp_path_factory.mktemp("levin")
    for file in {file for row in ROWS for file in row[:2]}:
        put(root / file)
    return root


@given(
    st.permutations(ROWS),
    st.permutations(range(3)),
    st.sampled_from(",;\t"),
    st.sampled_from(["\n", "\r\n", "\r", "\r\n\r\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["", "sep=;\r\n", "My pairs\n\n"]),
    st.sampled_from(["plain", "backslashes", "absolute", "dotted", "capitals"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_a_list_means_the_same_however_it_was_saved(
    levin, rows, order, gap, end, encoding, start, paths, quoting
):
    spell = {
        "plain": str,
        "backslashes": lambda file: file.replace("/", "\\"),
        "absolute": lambda file: str(levin / file),
        "dotted": lambda file: f"./{file} ",
        "capitals": str.upper,
    }[paths]
    table = [("Blurred", "sharp ", "GROUP"), *((spell(b), spell(s), g) for b, s, g in rows)]
    writer = csv.writer(out := io.StringIO(), delimiter=gap, lineterminator=end, quoting=quoting)
    writer.writerows([*(row[column] for column in order), ""] for row in table)
    (levin / "pairs.csv").write_bytes((start + out.getvalue()).encode(encoding))
    expected = {f"{group}/{b[8:-4]}": (b, s) for b, s, group in ROWS}
    assert found(scan(levin, pairs=str(levin / "pairs.csv"))) == expected


def test_other_folders_of_a_list_are_not_taken_for_groups(tmp_path):
    tree(tmp_path, ["1"], ("k1", "k2", "truth"))
    (tmp_path / "p.csv").write_text("blurred,sharp\nk1/1.png,truth/1.png\nk2/1.png,truth/1.png")
    assert list(scan(tmp_path, pairs=str(tmp_path / "p.csv")).items) == ["all/k1/1", "all/k2/1"]


def test_a_list_without_groups_gives_what_the_folders_give(tmp_path):
    data = tree(tmp_path / "data", NAMES)
    rows = "".join(f"{n[0]}/blur/{n[2:]}.png,{n[0]}/sharp/{n[2:]}.png\n" for n in NAMES)
    (tmp_path / "pairs.csv").write_text(f"blurred,sharp\n{rows}")
    assert scan(data, pairs=str(tmp_path / "pairs.csv")).items == scan(data).items


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("", "lists no pair"),
        ("a/blur/3.png,a/sharp/2.png,x", r"names 1 image not in .* \(a/blur/3.png\)"),
        ("../b.png,a/sharp/2.png,x", "does not lie inside"),
        ("a/blur/2.png,a/sharp/2.png,x\na/blur/2.png,b/sharp/2.png,x", "two different rows"),
        ("a/blur/2.png,a/sharp/2.png,x\nb/blur/2.png,b/sharp/2.png,", "gives no group for b/2"),
        ("a/blur/2.png,a/sharp/2.png,x\nb/blur/2.png,b/sharp/2.png,X", "spell them alike"),
    ],
)
def test_a_bad_list_is_named(rows, cause, tmp_path):
    (tmp_path / "pairs.csv").write_text(f"blurred,sharp,group\n{rows}")
    with pytest.raises(UserError, match=cause):
        scan(tree(tmp_path / "data", NAMES), pairs=str(tmp_path / "pairs.csv"))


def test_hide_is_grouped_by_video_also_as_input_and_target(tmp_path):
    names = "1fromGOPR0950", "2fromGOPR0950", "9fromGOPR1096.MP4"
    scanned = scan(tree(tmp_path, names, ("input", "target")))
    assert scanned.layout == "HIDE"
    assert [group for group, _ in scanned.items.values()] == ["GOPR0950", "GOPR0950", "GOPR1096"]
