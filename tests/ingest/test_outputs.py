from pathlib import PurePosixPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dbcli.ingest.outputs import InputFrame, match_outputs


def frame(group, stem, path=None):
    path = PurePosixPath(path or f"{group}/blur/{stem}.png")
    return InputFrame(group, f"{group}/{stem}", path, 64, 48)


def match(files, frames, dataset="mine", others=()):
    found = match_outputs([PurePosixPath(file) for file in files], dataset, frames, others)
    return {frame_id: sorted(map(str, paths)) for frame_id, paths in found.items()}


FRAMES = [frame("a", "1"), frame("a", "10"), frame("b", "1")]
LAYOUTS = [
    "{g}/{f}.png",
    "test/{g}/blur/{f}.JPG",
    "{g}-{f}.png",
    "{g}_{f}.webp",
    "visualization/any/{g}-{f}_NAFNet-GoPro_width64.png",
    "{g}/{f}_deblurred.png",
]


@given(
    st.sets(st.tuples(st.sampled_from(["s1", "s10", "s1_x"]), st.integers(0, 12)), min_size=1),
    st.sampled_from(LAYOUTS),
    st.data(),
)
def test_each_file_goes_to_its_own_frame_whatever_is_missing(ids, layout, data):
    saved = data.draw(st.lists(st.sampled_from(sorted(ids)), unique=True))
    expected = {f"{g}/{f}": [layout.format(g=g, f=f)] for g, f in saved}
    frames = [frame(g, str(f)) for g, f in ids]
    assert match([file for [file] in expected.values()], frames) == expected


@pytest.mark.parametrize("name", ["scene002-10", "scene002_blur_10", "scene002/blur/blur_10"])
def test_realblurs_names(name):
    frames = [frame("scene002", n, f"J/scene002/blur/blur_{n}.png") for n in ("1", "10")]
    assert match([f"{name}.png"], frames, "realblur_j") == {"scene002/10": [f"{name}.png"]}


def test_saved_references_are_no_outputs():
    files = ["a-1.png", "a-1_gt.png", "a/sharp/10.png", "target/b-1.png"]
    assert match(files, FRAMES) == {"a/1": ["a-1.png"]}


@pytest.mark.parametrize(
    "files",
    [
        ["a-1_input.png", "a-1_output.png"],
        ["a-1.png", "a-1_restored.png"],
        ["input/a-1.png", "output/a-1_x.png"],
        ["a-1.jpg", "a-1.png"],
        ["a-1.png", "a/1.png"],
    ],
)
def test_no_choice_is_made_between_two_files(files):
    assert match(files, FRAMES) == {"a/1": files}


def test_two_methods_outputs_do_not_fill_each_others_gaps():
    assert set(match(["a-1_x.png", "a-10_x.png", "b-1_y.png"], FRAMES)) == {"a/1", "a/10"}


def test_a_bare_name_stands_for_a_frame_only_where_it_cannot_be_anothers():
    one_group = FRAMES[:2]
    assert match(["1.png"], one_group) == {"a/1": ["1.png"]}
    assert match(["b/1.png"], one_group) == {}
    assert match(["a/1.png", "b/1.png"], one_group) == {"a/1": ["a/1.png"]}
    assert match(["1.png"], FRAMES) == {}


def test_a_subfolder_belongs_to_the_set_that_it_is_called_after():
    files = ["RealBlur_J/a-1.png", "RealBlur_R/a-1.png", "RealBlur_R/b-1.png", "old/b-1.png"]
    assert match(files, FRAMES, "realblur_j") == {"a/1": ["RealBlur_J/a-1.png"]}
