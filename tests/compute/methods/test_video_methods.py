"""Generator functions as methods, held against their own outputs as a plain loop saves them."""

import runpy
import shutil
from pathlib import Path

import numpy as np
import pytest

import dbcli
from dbcli.compute.engine.restored import Restored
from dbcli.compute.methods.models.calling import as_model
from dbcli.compute.methods.models.examining import examine
from dbcli.compute.methods.models.feeding import Feed, Wanted
from dbcli.compute.methods.models.outputs import unpack
from dbcli.compute.methods.models.probes import Excerpt
from dbcli.compute.methods.models.video import Drops, Group, Input
from dbcli.errors import UserError
from tests.compute.methods.plugins import LIVE, InMemory, frame
from tests.compute.methods.videos import (
    KINDS,
    STUDY,
    assert_like_saved_outputs,
    panning,
    write_data,
    write_video,
)
from tests.helpers.small import scores, write
from tests.helpers.support import cli, query, write_study

pytestmark = pytest.mark.usefixtures("small")


@pytest.mark.parametrize("workers", [1, 2])
def test_each_kind_scores_as_its_saved_outputs_on_pairs_and_on_a_video(workers):
    assert_like_saved_outputs(Path.cwd(), workers=workers)


def test_a_generator_in_memory_that_is_interrupted_starts_its_group_again():
    request = write_data(Path.cwd()) | {"warehouse": "w", "workers": 0}
    request["study"] = write_study(Path(), STUDY)
    recurrent, seen = runpy.run_path(str(KINDS))["recurrent"], {"calls": 0, "stop_at": 45}

    def interrupted(frames):
        for output in recurrent(frames):
            seen["calls"] += 1
            if seen["calls"] == seen["stop_at"]:
                raise KeyboardInterrupt
            yield output

    request["data"].pop("clip")
    request["data_options"].pop("clip")
    with pytest.raises(KeyboardInterrupt):
        dbcli.run(**request, methods={"ours": interrupted})
    shutil.rmtree("w/restored")
    assert not dbcli.run(**request, methods={"ours": interrupted, "plain": recurrent}).failures
    assert scores()["ours", "pairs"] == scores()["plain", "pairs"]


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("yield from list(frames)[1:]", "gave 1 output fewer than frames"),
        ("for x in frames: yield x; yield x", "too many outputs"),
        ("while True: yield 0", "too many outputs"),
        ("yield 1 / 0", "ZeroDivisionError"),
        ("for x in frames: yield x[1:]", "returned the shape"),
    ],
)
def test_a_generator_that_is_always_wrong_is_refused_and_loses_nothing(small, body, said):
    write("m.py", "def f(x): return x * 0.9")
    small("--data a=a --method ours=m.py:f")
    before = scores()
    write("m.py", f"def f(frames):\n    {body}")
    done = small("--method ours=m.py:f")
    errors = [line for line in done.stderr.splitlines() if line.startswith("Error")]
    assert (done.exit_code, len(errors), scores()) == (2, 1, before), done.stderr
    assert ("method ours" in errors[0], said in errors[0]) == (True, True), errors


@pytest.mark.parametrize(
    ("deed", "said"),
    [
        ("return", "too few outputs for the 12 frames"),
        ("yield x", "too many outputs for the 12 frames"),
        ("1 / 0", "ZeroDivisionError"),
        ("time.sleep(600)", "ours hung on"),
    ],
)
def test_one_that_goes_wrong_late_is_named_and_the_rest_is_stored(monkeypatch, deed, said):
    monkeypatch.setattr("dbcli.compute.usercode.hosts._LATER_LIMIT_S", 2)
    code = f"""
        import time
        def f(frames):
            for n, x in enumerate(frames):
                yield x
                if n == 9:
                    {deed}
    """
    write("m.py", code)
    request = write_data(Path.cwd())
    data, study = {"pairs": request["data"]["pairs"]}, write_study(Path(), STUDY)
    done = dbcli.run(warehouse="w", study=study, data=data, methods={"ours": "m.py:f"}, workers=0)
    assert all(said in each["message"] for each in done.failures), done.failures
    sql = "select distinct method from pending where not follow_up"
    assert query("w", sql) == [{"method": "ours"}]
    stored = query("w", "from measurements where method = 'ours' and metric = 'psnr_rgb'")
    assert 10 <= len(stored) < 24


def test_a_skipped_output_is_noticed_where_only_a_share_is_scored_and_trim_changes_no_method():
    write_video(Path("long.mkv"), [frame for top in range(40, 60, 2) for frame in panning(top)[0]])
    request = {"warehouse": "w", "study": write_study(Path(), STUDY), "workers": 0}
    request |= {"data": {"long": "long.mkv"}, "data_options": {"long": {"share": 0.3}}}
    methods = {
        "skips": lambda frames: (yield from (x for n, x in enumerate(frames) if n != 12)),
        "ours": f"{KINDS}:whole",
    }
    failures = dbcli.run(**request, methods=methods).failures
    assert {each["message"][:37] for each in failures} == {"The method skips gave too few outputs"}
    sql = "select digest from methods where method = 'ours'"
    before, request["data_options"]["long"]["trim"] = query("w", sql), 6
    dbcli.run(**request, methods={"ours": methods["ours"]})
    assert query("w", sql) == before


def test_frames_are_read_only_as_far_as_outputs_are_asked_for_and_in_any_order(tmp_path):
    images, calls = [frame() * np.float32(1 - n / 400) for n in range(300)], []

    def running_sum(frames):
        calls.append(0)
        total = 0
        for image in frames:
            calls[-1] += 1
            total = total + image
            yield total / calls[-1]

    group = Group("g", [Input(InMemory(each), "name") for each in images], Drops())
    feed = Feed(LIVE, "cpu", Restored(tmp_path), as_model("ours", running_sum, {}))
    for index in (200, 150, 3, 4):
        done = feed.restore(Wanted(group.key(index), group.inputs[index], index), group)
        while feed.step():
            pass
        assert group.key(index) in done.result()
        found = unpack(Restored(tmp_path).read(group.key(index))).pixels / 65535
        np.testing.assert_allclose(found, np.mean(images[: index + 1], axis=0), atol=2e-5)
    assert (calls, len(feed._call._waiting)) == ([201, 5], 0)


def test_trimmed_frames_are_scored_for_no_method_and_a_lack_of_trim_is_named():
    request = write_data(Path.cwd()) | {"warehouse": "w", "workers": 0}
    request |= {"study": write_study(Path(), STUDY), "methods": {"ours": f"{KINDS}:window"}}
    with pytest.raises(UserError, match=r"--data-option (clip|pairs)\.trim=2"):
        dbcli.run(**request | {"data_options": {}})
    with pytest.raises(UserError, match="leaves none of the 12 frames"):
        dbcli.run(**request | {"data_options": {"pairs": {"trim": 6}}, "methods": {}})


def remembering(share, resets=False):
    state = {}

    def restore(image):
        last = state.get("last", image)
        if resets and np.abs(last - image).mean() > 0.1:
            last = image
        state["last"] = (1 - share) * image + share * last
        return state["last"]

    return restore


def seen_of(function):
    frames = [frame() * np.float32(gain) for gain in (0.95, 1, 0.2)]
    frames = [
        type("Frame", (), {"input": type("In", (), {"digest": n}), "input_name": n, "image": each})
        for n, each in enumerate(frames)
    ]

    def restore(excerpt):
        return np.rint(function(excerpt.frame.image).clip(0, 1) * 65535).astype(np.uint16)

    return examine("ours", {}, [Excerpt(frames[:2], 1), Excerpt(frames[2:], 0)], restore)


@pytest.mark.parametrize("share", [0.05, 0.3, 0.6])
@pytest.mark.parametrize("resets", [False, True], ids=["always", "until a cut"])
def test_a_plain_function_that_remembers_is_told_from_one_that_is_random(share, resets):
    assert "write it as a generator" in seen_of(remembering(share, resets)).refusal
    for seed in range(40):
        rng = np.random.default_rng([seed, resets, int(100 * share)])
        for random in (lambda x: x * rng.random(), lambda x: x + rng.normal(0, 0.01, x.shape)):  # noqa: B023
            seen = seen_of(random)
            assert (seen.varies, seen.refusal) == (True, None)


def test_a_function_from_a_file_that_remembers_its_last_frame_is_refused(small):
    code = """
        last = None
        def f(x):
            global last
            y, last = x if last is None else 0.7 * x + 0.3 * last, x
            return y
    """
    write("m.py", code)
    done = small("--data a=a --method ours=m.py:f")
    assert (done.exit_code, "write it as a generator" in done.stderr) == (2, True)
    assert cli("status", "--warehouse=w").exit_code == 2  # Nothing was stored.
