"""What a file declares of itself decides how it is read."""

import io
from pathlib import Path

import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from dbcli.errors import UserError
from dbcli.ingest import files
from dbcli.ingest.files import FileIndex
from dbcli.ingest.images import decode_rgb, read_header
from dbcli.warehouse.store import open_store
from tests.helpers.support import compute, make_pair
from tests.ingest.audit.runs import mean_psnr, plain_psnr, score, write_set, write_side
from tests.ingest.recorded import read_trajectory
from tests.warehouse.format_sample import label_as_format

RGB = make_pair(0, (40, 56))[1]
DEEP = RGB.astype(np.uint16) * 257


def netpbm(levels, top, plain=False):
    kind = 2 + (levels.ndim == 3) + (0 if plain else 3)
    header = f"P{kind}\n# a comment\n{levels.shape[1]} {levels.shape[0]}\n{top}\n".encode()
    text = " ".join(map(str, levels.ravel())).encode()
    return header + (text if plain else levels.astype(">u2" if top > 255 else "u1").tobytes())


def tiff(values, **options):
    tifffile.imwrite(out := io.BytesIO(), values, **options)
    return out.getvalue()


def read(folder, content):
    (path := folder / "frame").write_bytes(content)
    header, image = read_header(path), decode_rgb(content, path)
    assert header[:2] == image.shape[1::-1]
    return image, header.revised


@given(st.sampled_from([1, 100, 255, 256, 1023, 4095, 65535]), st.booleans(), st.booleans())
def test_netpbm_is_scaled_by_its_maximum(tmp_path_factory, top, grey, plain):
    levels = np.rint((RGB[..., 0] if grey else RGB) / 255 * top).astype(int)
    image, revised = read(tmp_path_factory.getbasetemp(), netpbm(levels, top, plain))
    np.testing.assert_allclose(image, np.atleast_3d(levels / top) * np.ones(3), atol=1e-7)
    assert revised == (top not in (255, 65535))


@pytest.mark.parametrize("values", [RGB, DEEP], ids=["8", "16"])
@pytest.mark.parametrize(
    "how", [{}, {"compression": "lzw"}, {"byteorder": ">"}, {"tile": (16, 16)}, {"bigtiff": True}]
)
def test_tiff_follows_its_planes_and_polarity(values, how, tmp_path):
    expected, deep = RGB / np.float32(255), values is DEEP
    planes = tiff(np.moveaxis(values, 2, 0), photometric="rgb", planarconfig="separate", **how)
    for content, right, revised in [
        (tiff(values, photometric="rgb", **how), expected, False),
        (planes, expected, deep),
        (tiff(~values[..., 0], photometric="miniswhite", **how), expected[..., [0] * 3], deep),
    ]:
        image, found = read(tmp_path, content)
        assert (np.array_equal(image, right), found) == (True, revised)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_deep_tiff_is_turned_upright(orientation, tmp_path):
    image = Image.fromarray(RGB)
    image.getexif()[0x0112] = orientation
    content = tiff(DEEP, photometric="rgb", extratags=[(274, "H", 1, orientation)])
    assert np.array_equal(
        read(tmp_path, content)[0], ImageOps.exif_transpose(image) / np.float32(255)
    )


def npy(values):
    np.save(out := io.BytesIO(), values)
    return out.getvalue()


def test_floats_are_clipped_as_a_functions_are(tmp_path):
    values = RGB / np.float32(200) - 0.1
    for content in (npy(values), npy(values.astype(">f8")), tiff(values, photometric="rgb")):
        np.testing.assert_allclose(read(tmp_path, content)[0], values.clip(0, 1), atol=1e-5)
    assert "floating-point" in FileIndex().inspect([tmp_path / "frame"])[0].problem_as_data


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (npy(RGB * np.nan), "NaN"),
        (npy(np.zeros((2, 40, 56, 3))), r"of the shape \(2, 40, 56, 3\)"),
        (npy(np.full((40, 56), Path())), "holds object"),
        (npy(RGB.astype(np.int64)), "holds int64"),
        (npy(RGB)[:-9], "truncated"),
        (npy(RGB).replace(b"(40, 56, 3), }      ", b"(60000, 60000, 3), }"), "limit"),
        (tiff(DEEP, photometric="rgb")[:-999], "truncated"),
        (tiff(np.dstack([DEEP, DEEP[..., 0]]), photometric="rgb"), "transparent"),
        (tiff(np.dstack([DEEP, DEEP[..., 0]]), photometric="separated"), "neither grey nor RGB"),
        (netpbm(DEEP, 1023), "not an image"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_what_cannot_be_read_is_named(content, cause, tmp_path):
    with pytest.raises(UserError, match=cause):
        read(tmp_path, content)


def test_only_the_results_of_misread_files_are_computed_again(unanalysed, tmp_path, monkeypatch):
    def write(path, image):
        top = 1023 if path.stem.startswith("g0") else 255
        path.write_bytes(netpbm(np.rint(image / 255 * top), top))

    blurred, sharp = zip(*(make_pair(seed) for seed in range(4)), strict=True)
    data = write_set(tmp_path / "data", blurred, sharp, write=write, suffix=".ppm")
    outputs = write_side(tmp_path / "out", blurred[:2], suffix=".png")
    for index in (2, 3):
        levels = np.rint(blurred[index] / 255 * 4095)
        (outputs / f"g1-{index % 2}.ppm").write_bytes(netpbm(levels, 4095))
    with monkeypatch.context() as earlier:  # It knew of no such files, and had no audit.
        earlier.setattr(files, "read_header", lambda p: read_header(p)._replace(revised=None))
        assert score(tmp_path, data, "--method", f"ours={outputs}").exit_code == 0
    with open_store(tmp_path / "w") as store:
        store.delete("audits", {})
        store.commit()
    label_as_format(tmp_path / "w", 1)
    done = compute(tmp_path / "w")
    assert "misread 6 files" in done.stderr
    assert "Computed 6 results" in done.stdout  # All but the input's on the two pairs of g1.
    for method in ("blur", "ours"):
        assert mean_psnr(tmp_path, method) == pytest.approx(plain_psnr(blurred, sharp), abs=0.01)
    assert "Nothing to compute" in score(tmp_path, data, "--method", f"ours={outputs}").stdout


POSE = {"t": 5, "x": 1, "y": 2, "z": 3, "qx": 0.1, "qy": 0.3, "qz": 0.3, "qw": 0.9, "v": 7}


@pytest.mark.parametrize(
    ("header", "order"),
    [
        ("# timestamp tx ty tz qw qx qy qz", "t x y z qw qx qy qz"),
        ("t,px,py,pz,q_w,q_x,q_y,q_z", "t x y z qw qx qy qz"),
        ("# format: time(s) x y z w x y z (Hamilton)\n# run 2", "t x y z qw qx qy qz"),
        ("QW;QX;QY;QZ;X;Y;Z;Stamp", "qw qx qy qz x y z t"),
        ("# idx tx ty tz rw rx ry rz", "t x y z qw qx qy qz"),
        (
            "#timestamp [s], p_RS_R_x [m], p_RS_R_y [m], p_RS_R_z [m], q_RS_w [], q_RS_x [], "
            "q_RS_y [], q_RS_z [], v_RS_R_x [m s^-1]",
            "t x y z qw qx qy qz v",
        ),
        (
            "%time,seq,position.x,position.y,position.z,orientation.x,orientation.y,orientation.z,"
            "orientation.w",
            "t v x y z qx qy qz qw",
        ),
        ("# ground truth of a run with x and y swapped back", "t x y z qx qy qz qw"),
    ],
)
def test_a_header_says_which_column_is_which(header, order, tmp_path):
    (file := tmp_path / "truth.txt").write_text(
        f"{header}\n{' '.join(str(POSE[k]) for k in order.split())}"
    )
    times, poses = read_trajectory(file)
    assert [*times, *poses[0]] == list(POSE.values())[:8]
