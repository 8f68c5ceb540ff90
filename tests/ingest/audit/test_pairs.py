"""Slips in pairs, through the command. The clean value is PSNR worked out with NumPy."""

import cv2
import numpy as np
import pytest

import dbcli
from dbcli.warehouse.store import open_store
from tests.helpers.support import cli, compute, query, write_image
from tests.ingest.audit.runs import mean_psnr, offered, plain_psnr, score, write_set


def in_bits(images, bits):
    return [np.rint(each / 255 * (2**bits - 1)).astype(np.uint16) for each in images]


def test_exchanged_sides_stop_the_run_and_the_option_gives_the_clean_set(sides, pairs, tmp_path):
    data = write_set(tmp_path / "data", sides[1], sides[0])
    option = offered(score(tmp_path, data), "the blurred image is sharper than its reference")
    assert option == ["--data-option", "set.sides=exchanged"]
    assert score(tmp_path, data, *option).exit_code == 0
    for more in (
        ["--data-option=set.blur_folder=sharp", "--data-option=set.sharp_folder=blur"],
        [],
    ):
        reset = [f"--data-option=set.{key}=" for key in ("blur_folder", "sharp_folder")]
        done = score(
            tmp_path, data if more else pairs, "--data-option=set.sides=", *(more or reset)
        )
        assert "Nothing to compute" in done.stdout, done.stderr


@pytest.mark.parametrize(("blur", "sharp"), [(8, 8), (10, 10), (12, 12), (12, 16), (None, 10)])
def test_few_bits_in_a_wide_type(blur, sharp, sides, tmp_path):
    blurred = in_bits(sides[0], blur) if blur else sides[0]
    data = write_set(tmp_path / "data", blurred, in_bits(sides[1], sharp))
    option = offered(score(tmp_path, data), "16-bit images hold no value above")
    assert score(tmp_path, data, *option).exit_code == 0
    assert mean_psnr(tmp_path) == pytest.approx(plain_psnr(*sides[:2]), abs=0.01)


def test_a_bit_depth_changes_keys_unless_it_is_the_default(sides, tmp_path):
    data = write_set(tmp_path / "data", *(in_bits(side, 10) for side in sides[:2]))
    assert score(tmp_path, data, "--confirm", "set.few_bits").exit_code == 0
    assert mean_psnr(tmp_path) > 50
    assert "Nothing to compute" in score(tmp_path, data, "--data-option=set.bit_depth=16").stdout
    assert score(tmp_path, data, "--data-option=set.bit_depth=10").exit_code == 0
    assert mean_psnr(tmp_path) == pytest.approx(plain_psnr(*sides[:2]), abs=0.01)
    assert "more than 8 bits hold" in score(tmp_path, data, "--data-option=set.bit_depth=8").stderr


def test_zeros_and_ones_have_no_option(sides, tmp_path):
    data = write_set(tmp_path / "data", sides[0], [each // 128 for each in sides[1]])
    assert offered(score(tmp_path, data), "hold only 0 and 1") == []


def test_two_pairs_in_eight_groups_are_two_groups(sides, tmp_path):
    for group in range(8):
        for side, images in zip(("blur", "sharp"), sides, strict=False):
            write_image(tmp_path / f"data/g{group}/{side}/0.png", images[group % 2])
    option = offered(score(tmp_path, tmp_path / "data"), "the frames of 8 groups")
    assert "8 pairs in 2 groups" in score(tmp_path, tmp_path / "data", *option).stderr
    assert mean_psnr(tmp_path) == pytest.approx(plain_psnr(sides[0][:2], sides[1][:2]), abs=1e-3)


def test_kernels_on_the_same_sharp_images_are_no_groups(sides, tmp_path):
    rows = ["blurred,sharp"]
    for image, sharp in enumerate(sides[1][:2]):
        write_image(tmp_path / f"data/truth/{image}.png", sharp)
        for kernel in range(3, 9):
            file = f"blurred/k{kernel}/{image}.png"
            write_image(tmp_path / "data" / file, cv2.blur(sharp, (kernel, 3)))
            rows.append(f"{file},truth/{image}.png")
    (tmp_path / "pairs.csv").write_text("\n".join(rows))
    listed = tmp_path / "data", f"--data-option=set.pairs={tmp_path / 'pairs.csv'}"
    option = offered(score(tmp_path, *listed), "the frames of 6 groups")
    done = score(tmp_path, *listed, *option, "--data-option=set.groups=independent")
    assert "12 pairs in 2 groups" in done.stderr


def test_groups_that_differ_only_invisibly_are_refused(pairs, tmp_path):
    rows = "".join(f"g{i // 2}-{i % 2},a{chr(0x200B) * (i % 2)}\n" for i in range(8))
    (tmp_path / "g.csv").write_text(f"frame,group\n{rows}", encoding="utf-8")
    done = score(tmp_path, pairs, f"--data-option=set.groups={tmp_path / 'g.csv'}")
    assert "'a' and 'a\\u200b'; spell them alike" in done.stderr


def test_a_copy_in_another_format_is_found_and_black_frames_are_not(sides, tmp_path):
    black = [np.zeros_like(each) if i % 2 else each for i, each in enumerate(sides[0])]
    data = write_set(tmp_path / "data", black, sides[1])
    assert score(tmp_path, data).exit_code == 0
    write_image(data / "blur/g1-0.png", sides[0][0].astype(np.uint16) * 257)
    assert offered(score(tmp_path, data), "the frames of 2 groups (g0, g1)") == []


def test_a_confirmed_finding_shows_in_check_and_the_report(sides, tmp_path, monkeypatch):
    monkeypatch.undo()
    data, where = write_set(tmp_path / "data", sides[0], sides[0]), ("--warehouse", tmp_path / "w")
    cause = "the reference is a copy of the blurred image in 8 of 8 sampled frames"
    confirm = offered(score(tmp_path, data), cause, "--confirm")
    assert (
        "did you mean 'copied_inputs'" in score(tmp_path, data, "--confirm=set.copied_input").stderr
    )
    assert "did you mean 'set'" in score(tmp_path, data, "--confirm=sets.copied_inputs").stderr
    assert score(tmp_path, data, *confirm).exit_code == 0
    assert score(tmp_path, data).exit_code == 0
    checked = cli("check", *where)
    assert checked.exit_code == 0
    assert "NOTE note_confirmed_findings" in checked.stdout
    cli("report", *where, "--out", tmp_path / "report")
    assert f"in set, {cause}" in (tmp_path / "report/index.html").read_text(encoding="utf-8")
    (data / "blur/g0-0.png").unlink()
    (data / "sharp/g0-0.png").unlink()
    with pytest.raises(dbcli.UserError, match=r"confirm=\['set.copied_inputs'\]"):
        dbcli.run(warehouse=tmp_path / "w", study="quick", data={"set": data}, workers=0)


def test_data_from_before_the_audit_is_audited_and_keeps_its_results(sides, tmp_path):
    score(
        tmp_path, write_set(tmp_path / "data", sides[1], sides[0]), "--confirm=set.exchanged_sides"
    )
    with open_store(tmp_path / "w") as store:
        store.delete("audits", {})
        store.commit()
    before = query(tmp_path / "w", "from measurements order by all")
    confirm = offered(compute(tmp_path / "w"), "sharper than its reference", "--confirm")
    assert query(tmp_path / "w", "from measurements order by all") == before != []
    assert "Nothing to compute" in compute(tmp_path / "w", *confirm).stdout
