"""Image files as users bring them."""

import io
import struct
import subprocess
import sys
import zlib

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from dbcli.errors import UserError
from dbcli.ingest.decoders.levels import TooLargeError
from dbcli.ingest.files import FileIndex
from dbcli.ingest.images import decode_rgb, read_header
from tests.helpers.support import make_pair, write_pairs

#: It peaks well below white, so that scaling by its maximum would show.
PIXELS = make_pair(0, (40, 56))[1] // 2
EXPECTED = PIXELS.astype(np.float32) / 255
FORMATS = ("PNG", "BMP", "TIFF", "WEBP", "JPEG", "PPM")


def encoded(image, form, **options):
    out = io.BytesIO()
    image.save(out, form, lossless=True, **options)
    return out.getvalue()


def read(tmp_path, content):
    """As a run does: the scan accepts the file, then a worker decodes it."""
    path = tmp_path / "frame.png"
    path.write_bytes(content)
    size, pixels = read_header(path)[:2], decode_rgb(content, path)
    assert size == pixels.shape[1::-1]
    return pixels


@pytest.mark.parametrize("form", ["PNG", "BMP", "TIFF", "WEBP", "PPM"])
def test_lossless_formats_give_the_same_pixels(form, tmp_path):
    assert np.array_equal(read(tmp_path, encoded(Image.fromarray(PIXELS), form)), EXPECTED)


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("kind", ["16-bit", "RGBA", "16-bit RGBA", "grey", "16-bit grey"])
def test_values_are_scaled_by_the_range_of_their_type(kind, suffix, tmp_path):
    stored, expected = PIXELS[..., ::-1], EXPECTED
    if "grey" in kind:
        stored, expected = PIXELS[..., 0], EXPECTED[..., [0, 0, 0]]
    if "RGBA" in kind:
        stored = np.dstack([stored, np.full(stored.shape[:2], 255, np.uint8)])
    if "16-bit" in kind:
        stored = stored.astype(np.uint16) * 257
    assert np.array_equal(read(tmp_path, cv2.imencode(suffix, stored)[1].tobytes()), expected)


def test_sixteen_bits_keep_their_precision(tmp_path):
    levels = np.arange(1024, dtype=np.uint16).reshape(32, 32)
    pixels = read(tmp_path, cv2.imencode(".png", levels)[1].tobytes())
    assert np.array_equal(np.rint(pixels[..., 0] * 65535), levels)


@pytest.mark.parametrize("form", ["PNG", "BMP", "TIFF"])
def test_a_palette_gives_its_colours(form, tmp_path):
    image = Image.fromarray(PIXELS).quantize(64)
    colours = np.array(image.convert("RGB"), np.float32) / 255
    assert np.array_equal(read(tmp_path, encoded(image, form)), colours)


@pytest.mark.parametrize(
    ("mode", "options"),
    [("1", {}), ("LA", {}), ("L", {"transparency": 255}), ("RGB", {"transparency": (255, 0, 255)})]
    + [("P", {"bits": bits}) for bits in (1, 2, 4)]
    + [("RGB", {"save_all": True, "append_images": [Image.fromarray(PIXELS[::-1])]})],
)
def test_the_rarer_kinds_of_png_give_opencvs_pixels(mode, options, tmp_path):
    image = Image.fromarray(PIXELS)
    image = image.quantize(2 ** options["bits"]) if mode == "P" else image.convert(mode)
    content = encoded(image, "PNG", **options)
    expected = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR)[..., ::-1]
    assert np.array_equal(read(tmp_path, content), expected.astype(np.float32) / 255)


@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP", "TIFF"])
def test_every_exif_orientation_is_turned_upright(form, tmp_path):
    for orientation in range(1, 9):
        exif = Image.Exif()
        exif[0x0112] = orientation
        content = encoded(Image.fromarray(PIXELS), form, exif=exif, quality=100, subsampling=0)
        upright = np.array(ImageOps.exif_transpose(Image.open(io.BytesIO(content))))
        assert upright.shape[:2] == ((56, 40) if orientation > 4 else (40, 56))
        np.testing.assert_allclose(read(tmp_path, content) * 255, upright, atol=2)


@pytest.mark.filterwarnings("ignore:Truncated File Read")
@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("share", [0, 0.01, 0.7])
def test_a_cut_off_file_is_named_before_any_work(form, share, tmp_path):
    content, path = encoded(Image.fromarray(PIXELS), form), tmp_path / "cut.png"
    path.write_bytes(content[: int(len(content) * share)])
    [info] = FileIndex().inspect([path])
    assert info.problem.startswith(f"{path} is empty, truncated or not an image")


@pytest.mark.parametrize(
    ("mode", "form"), [("RGBA", "PNG"), ("LA", "PNG"), ("RGBA", "WEBP"), ("RGBA", "TIFF")]
)
def test_one_transparent_pixel_is_named_before_any_work(mode, form, tmp_path):
    image = Image.fromarray(PIXELS).convert(mode)
    image.putpixel((3, 3), (9,) * len(mode))
    (path := tmp_path / "a.png").write_bytes(encoded(image, form))
    with pytest.raises(UserError, match=r"a\.png has transparent pixels"):
        read_header(path)


def test_a_transparent_palette_entry_counts_only_where_it_is_used(tmp_path):
    image = Image.fromarray(PIXELS).quantize(8)
    image.putpalette([*image.getpalette()[:24], 0, 0, 0])
    assert read(tmp_path, encoded(image, "PNG", transparency=8)).shape == PIXELS.shape
    with pytest.raises(UserError, match="transparent"):
        read(tmp_path, encoded(image, "PNG", transparency=0))


def test_a_tiny_image_is_named(tmp_path):
    with pytest.raises(UserError, match="is 56x31, too small for the measures"):
        read(tmp_path, encoded(Image.fromarray(PIXELS[:31]), "PNG"))


@given(
    st.sampled_from(FORMATS), st.dictionaries(st.integers(0, 200), st.integers(0, 255), max_size=4)
)
def test_a_damaged_header_gives_pixels_or_our_own_error(tmp_path_factory, form, changes):
    content = bytearray(encoded(Image.fromarray(PIXELS), form))
    for place, byte in changes.items():
        content[place] = byte
    try:
        outcome = read(tmp_path_factory.getbasetemp(), bytes(content)).dtype == np.float32
    except UserError as error:
        outcome = "frame.png" in str(error)
    assert outcome


def claiming(form, width, height):
    """A small file whose header claims this size."""
    content = bytearray(
        encoded(
            Image.fromarray(PIXELS),
            form,
            exif=b"Exif\0\0II*\0\x08\0\0\0\0\0" if form == "WEBP" else b"",
        )
    )
    if form == "PNG":
        struct.pack_into(">II", content, 16, width, height)
        struct.pack_into(">I", content, 29, zlib.crc32(content[12:29]))
    elif form == "JPEG":
        struct.pack_into(">HH", content, content.index(b"\xff\xc0") + 5, height, width)
    elif form == "BMP":
        struct.pack_into("<ii", content, 18, width, height)
    elif form == "TIFF":
        for tag, side in ((256, width), (257, height)):
            struct.pack_into("<I", content, content.index(struct.pack("<HH", tag, 4)) + 8, side)
    elif form == "WEBP":
        content[24:30] = b"".join((side - 1).to_bytes(3, "little") for side in (width, height))
    else:
        content = content.replace(b"56 40", f"{width} {height}".encode(), 1)
    return bytes(content)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize(
    ("form", "size"), [*((form, (60_000, 60_000)) for form in FORMATS), ("PNG", (10_001, 10_000))]
)
def test_an_image_past_the_limit_stops_the_scan_from_its_header(form, size, tmp_path):
    (path := tmp_path / "huge.png").write_bytes(claiming(form, *size))
    with pytest.raises(TooLargeError, match="limit of 100,000,000 pixels"):
        FileIndex().inspect([path])


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces RLIMIT_AS")
def test_the_command_refuses_huge_headers_within_2_gb_of_address_space(tmp_path):
    for form in FORMATS:
        data = write_pairs(tmp_path / form, groups=1, frames=2)
        (data / "g0/blur/1.png").write_bytes(claiming(form, 60_000, 60_000))
    script = f"""
import os, resource
os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])  # Each core's threads take space.
resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9,) * 2)
from dbcli.cli import main
for form in {FORMATS}:
    print(main(["compute", "--data", f"mine={{form}}"], standalone_mode=False))
"""
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stdout.split() == ["2"] * len(FORMATS), done.stderr
    assert done.stderr.count("1.png has more than the limit") == len(FORMATS)
