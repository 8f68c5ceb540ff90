"""Keys are stored, so their spelling is released and must never change."""

from dataclasses import dataclass, field
from pathlib import Path

import pytest

from dbcli.compute.engine.samples import View
from dbcli.compute.matchers.orb import Orb
from dbcli.compute.measures.aligned import Aligned
from dbcli.compute.measures.estimates import Estimates
from dbcli.compute.measures.lpips import Lpips
from dbcli.compute.measures.paper.distortion import Distortion
from dbcli.compute.measures.paper.edges import Edges
from dbcli.compute.measures.paper.interior import Interior
from dbcli.compute.measures.paper.match_grid import GridMatches
from dbcli.compute.measures.psnr import Psnr
from dbcli.compute.measures.ssim import Ssim
from dbcli.compute.methods.controls import Placebo, Reference, Unchanged
from dbcli.compute.methods.directional import Directional, Solver
from dbcli.compute.methods.directions import Fixed, RadonDirection, RandomDirection, TensorDirection
from dbcli.compute.methods.paper import Adaptive, Local, Stopped, Wiener
from dbcli.compute.stages.paper.calibration import Condition, Texture
from dbcli.compute.stages.pictures import ErrorPicture
from dbcli.compute.trackers.pnp import Pnp
from dbcli.digests import digest, keyed, result_key
from dbcli.ingest.recordings.setup import Recording
from dbcli.manifests.loading import load_study
from dbcli.manifests.study import Radon

PAPER = load_study("paper").study
SOLVER, TENSOR = Solver(21, 5, "reflect", "blurred"), TensorDirection(PAPER.tensor, True)
ORB = Orb(2000, 0.75)
#: The start of each digest, as the release of format 1 gives it.
RELEASED = [
    (View(False, 512), "67d6f3eeb2616d62"),
    (Unchanged(), "47ca8f4e112da56f"),
    (Reference(), "a827e85673e93dd1"),
    (Placebo(3), "8a81d923f9289277"),
    (Directional(RandomDirection(7), 13, SOLVER), "db51345eee1d2b0a"),
    (Adaptive(TENSOR, SOLVER, 0.08), "9e15721835d54605"),
    (Local(TENSOR, SOLVER, 64), "78f1125c0891386f"),
    (Wiener(Fixed(0.0), 13, 21, 0.015), "c1af3af4988e701c"),
    (
        Stopped(RadonDirection(PAPER.radon, False), 5, SOLVER, 2, 0.001, 1.0, (2.0,)),
        "bdf1873858b37ee6",
    ),
    (Psnr(), "3e55084a32ec3661"),
    (Ssim(7), "86c54ff579b15168"),
    (Aligned(), "4dcba59aaad9ea6c"),
    (Lpips("abc", Path("alexnet")), "6f266432f5c406f7"),
    (Estimates(), "7f87f3d32a311ba1"),
    (Interior(10), "bc576b83528f8619"),
    (Edges((50.0, 150.0), 2), "56cebbc45236bcc2"),
    (Distortion(PAPER.distortion, 10), "13328f52e6f224f6"),
    (GridMatches("orb", 2000, "affine", 0.7, 2.0, ORB), "de37cbc59cb2743b"),
    (ErrorPicture(), "02c286ee321b89cc"),
    (Pnp("orb", 2000, 0.75, 3.0, 100, 0.999, 15, ORB), "ec96fdedc92680ee"),
    (Condition(Texture("gopro", "abc", 512, 1, "a file"), 7, 15.0, 0.01, 21), "12c229e12c2929cc"),
    (Recording(525.0, 525.0, 319.5, 239.5, 5000.0, 20.0), "f23d2281e79ea250"),
]


@pytest.mark.parametrize(("settings", "released"), RELEASED, ids=[each[1] for each in RELEASED])
def test_released_settings_keep_their_digests(settings, released):
    assert digest(settings)[:16] == released


def test_a_key_is_the_start_of_a_sha256():
    assert result_key("a", "b") == "6783a31eabf68ccc0660f935c0826282"


def test_renaming_a_class_or_a_field_changes_no_key():
    @keyed("Ssim", window_px="side")
    class Similarity:
        side: int

    assert digest(Similarity(7)) == digest(Ssim(7)) != digest(Similarity(9))


def test_a_new_setting_changes_a_key_only_away_from_its_default():
    @keyed("Ssim", "window_px")
    class Later:
        window_px: int
        border_px: int = 0
        hint: str = field(default="", compare=False)

    class LaterRadon(Radon):
        steps: int = 180

    assert digest(Later(7)) == digest(Later(7, hint="x")) == digest(Ssim(7)) != digest(Later(7, 4))
    usual = PAPER.radon.model_dump()
    assert (
        digest(LaterRadon(**usual)) == digest(PAPER.radon) != digest(LaterRadon(**usual, steps=9))
    )


def test_a_class_never_borrows_the_name_of_its_base():
    @dataclass(frozen=True)
    class Other(Psnr):
        pass

    with pytest.raises(TypeError, match="Other is part of a key"):
        digest(Other())
