"""Matchers that a user adds: their own function, and the learned ones."""

import pytest

from tests.end_to_end.test_pairs import SHIFT, panned, write_set
from tests.helpers.cheats import STUDY
from tests.helpers.support import compute, query, write_study

pytestmark = pytest.mark.usefixtures("unanalysed")
QUICK = 'two_view.matchers = ["orb"]\nseeds.placebo = [1]\n' + STUDY + "two_view.repeat = false"
#: Knows no keypoints. So many of its matches follow the shift, and three stand still.
GRID = f"""
import numpy as np
from helper import FOLLOWING

def match(first, second):
    assert first.dtype == np.float32 and first.shape == second.shape and first.shape[2] == 3
    points = np.array([[60 + 9 * n, 100] for n in range(FOLLOWING + 3)], float)
    moved = points.copy()
    moved[:FOLLOWING] -= {SHIFT.tolist()}
    return points, moved
"""


@pytest.fixture
def small(tmp_path):
    write_set(tmp_path / "a", {f"g/{n}": panned("gravel", n) for n in range(2)})
    study = "--study", write_study(tmp_path, QUICK), "--data", f"a={tmp_path / 'a'}"
    return lambda *more: compute(tmp_path / "w", *study, "--stage", "two_view", *more)


def net(folder, name, method="sharp"):
    sql = "select value from measurements where metric = $metric and method = $method"
    [row] = query(folder / "w", sql, metric=f"{name}_net_matches", method=method)
    return row["value"]


def write_matcher(folder, following, code=GRID):
    folder.mkdir(exist_ok=True)
    (folder / "helper.py").write_text(f"FOLLOWING = {following}")
    (folder / "match.py").write_text(code)
    return f"{folder / 'match.py'}:match"


def test_two_functions_with_helpers_of_one_name_each_get_their_own_counts(small, tmp_path):
    one, other = write_matcher(tmp_path / "one", 5), write_matcher(tmp_path / "other", 9)
    assert small(f"--matcher=o'<b>={one}", f"--matcher=other={other}").exit_code == 0
    assert (net(tmp_path, "o'<b>"), net(tmp_path, "other")) == (5 - 3, 9 - 3)
    assert not query(tmp_path / "w", "from check_metrics_declared")
    assert "Nothing to compute" in small(f"--matcher=other={other}").stdout


def test_a_matcher_that_behaves_otherwise_is_never_mixed_with_its_old_results(small, tmp_path):
    spec = write_matcher(tmp_path / "m", 5)
    small(f"--matcher=mine={spec}")
    write_matcher(tmp_path / "m", 11)
    write_set(tmp_path / "a", {f"h/{n}": panned("brick", n) for n in range(2)})
    refused = small()
    assert (refused.exit_code, "mine has changed since it was registered" in refused.stderr) == (
        2,
        True,
    )
    assert net(tmp_path, "mine") == 2
    assert "computed again" in small("--matcher=mine").stderr
    sql = "select distinct value from measurements where metric = 'mine_net_matches'"
    assert query(tmp_path / "w", sql) == [{"value": 8}]


def test_an_upgrade_keeps_the_results_of_a_matcher_that_is_gone(small, tmp_path, monkeypatch):
    small(f"--matcher=mine={write_matcher(tmp_path / 'm', 5)}")
    (tmp_path / "m/match.py").unlink()
    monkeypatch.setattr("dbcli.compute.engine.scopes.ALGORITHM_VERSION", 99)
    assert "the matcher mine cannot be run" in compute(tmp_path / "w").stderr
    assert net(tmp_path, "mine") == 2


@pytest.mark.parametrize(
    ("option", "code", "words"),
    [
        ("alike", GRID, "did you mean 'aliked'?"),
        ("SIFT={}", GRID, "is a built-in matcher"),
        ("mine=absent.py:match", GRID, "was not found"),
        ("mine={}", "def other(a, b): ...", "has no function 'match'"),
        ("mine={}", "import absent", "No module named 'absent'"),
        ("mine={}", "def match(a, b): return 1 / 0", "test photograph: ZeroDivisionError"),
        (
            "mine={}",
            "def match(a, b): return [[1, 2]], [[1, 2], [3, 4]]",
            "two arrays of shape (n, 2)",
        ),
        ("mine={}", "def match(a, b): return None", "two arrays of shape (n, 2)"),
    ],
)
def test_a_mistake_gets_one_sentence_before_any_work(small, tmp_path, option, code, words):
    done = small("--matcher", option.format(write_matcher(tmp_path / "m", 1, code)))
    [line] = done.stderr.splitlines()
    assert (done.exit_code, words in line) == (2, True), line


def test_without_the_extra_one_sentence_says_how_to_get_it(small, monkeypatch):
    monkeypatch.setattr("dbcli.compute.matchers.learned.lacks", lambda *_: True)
    [line] = small("--matcher", "aliked").stderr.splitlines()
    assert 'pip install ".[learned]"' in line


@pytest.fixture
def offline(monkeypatch):
    """Kornia finds no weights, unless a test gives it some."""
    pytest.importorskip("kornia")

    def refuse(*args, **kwargs):
        raise RuntimeError("no network")

    for module in ("aliked.aliked", "lightglue"):
        monkeypatch.setattr(f"kornia.feature.{module}.load_state_dict_from_url", refuse)


@pytest.mark.usefixtures("offline")
def test_without_weights_one_sentence_says_how_to_get_them(small, samples):
    [line] = small("--matcher", "aliked").stderr.splitlines()
    assert "download aliked-n16.pth" in line
    [line] = small(
        f"--matcher=aliked_lightglue={samples}/aliked/aliked-n16.pth"
    ).stderr.splitlines()
    assert "download aliked_lightglue.pth" in line
    [line] = small(
        f"--matcher=aliked={samples}/lpips/alexnet-features.safetensors"
    ).stderr.splitlines()
    assert "is not ALIKED's weights" in line


@pytest.mark.usefixtures("offline")
@pytest.mark.parametrize("model", ["aliked-t16", "aliked-n16"])
def test_aliked_with_its_real_weights_gives_kornias_matches(small, samples, tmp_path, model):
    import torch
    from kornia.feature import ALIKED, match_snn

    weights = samples / "aliked" / f"{model}.pth"
    assert small(f"--matcher=aliked={weights}").exit_code == 0
    network = ALIKED(model, 2000).eval()
    network.load_state_dict(torch.load(weights, map_location="cpu"))
    images = (torch.tensor(panned("gravel", n)[1] / 255).float() for n in range(2))
    with torch.no_grad():
        first, second = (network(image.permute(2, 0, 1)[None])[0] for image in images)
    query_at, train_at = match_snn(first.descriptors, second.descriptors, 0.75)[1].T
    starts, ends = first.keypoints[query_at], second.keypoints[train_at]
    errors = (ends - starts + torch.tensor(SHIFT)).norm(dim=1)[
        (starts >= torch.tensor(SHIFT)).all(1)
    ]
    assert net(tmp_path, "aliked") == pytest.approx(
        int((errors <= 3).sum() - (errors > 8).sum()), abs=2
    )
    assert net(tmp_path, "aliked") > 1.2 * net(tmp_path, "aliked", "blur") > 0


@pytest.mark.usefixtures("offline")
def test_lightglue_with_seeded_weights_is_given_each_images_own_points(samples, monkeypatch):
    import torch
    from kornia.feature import LightGlue

    from dbcli.compute.matchers.learned import Learned, weights_digest
    from dbcli.compute.methods.models.sharing import Place

    torch.manual_seed(0)
    weights = LightGlue(None, input_dim=128).state_dict()
    monkeypatch.setattr(
        "kornia.feature.lightglue.load_state_dict_from_url", lambda *_, **__: weights
    )
    monkeypatch.setitem(LightGlue.default_conf, "filter_threshold", 0.0)
    file, name = samples / "aliked/aliked-n16.pth", "aliked_lightglue"
    matcher = Learned(name, weights_digest(name, file), 64, 0.75, file, Place())
    first, second = (matcher.extract((panned("gravel", n)[1] / 255).astype("f")) for n in range(2))
    given = {
        f"image{index}": {
            "keypoints": torch.tensor(own.points)[None],
            "descriptors": torch.tensor(own.descriptors)[None],
            "image": torch.zeros(1, 3, 200, 256),
        }
        for index, (own, _) in enumerate((first, second))
    }
    glue = matcher._networks()[1]  # On a GPU it has the same arithmetic, and prunes alike.
    assert not any(getattr(each, "allow_flash", False) for each in glue.modules())
    assert glue.pruning_min_kpts(torch.device("cuda")) == glue.pruning_min_kpts(torch.device("cpu"))
    partners = LightGlue("aliked").eval()(given)["matches0"][0].numpy()
    starts, ends = matcher.match(first, second)
    assert starts.tolist() == first[0].points[partners >= 0].tolist() != []
    assert ends.tolist() == second[0].points[partners[partners >= 0]].tolist()
