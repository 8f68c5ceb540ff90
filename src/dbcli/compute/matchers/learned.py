"""ALIKED (Zhao et al., 2023) and LightGlue (Lindenberger, Sarlin and Pollefeys, 2023)."""

import hashlib
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from dbcli.arrays import Array, Image
from dbcli.compute.matchers import Matcher, ratio_matches
from dbcli.compute.methods.models.extras import lacks
from dbcli.compute.methods.models.sharing import Job, Place
from dbcli.digests import keyed
from dbcli.errors import UserError
from dbcli.messages import how_to_install
from dbcli.vision.features import Keypoints

LABELS = {"aliked": "ALIKED", "aliked_lightglue": "ALIKED + LightGlue"}
_MODELS = ("aliked-n16", "aliked-t16", "aliked-n32")
_WEIGHTS = "download aliked-n16.pth from github.com/Shiaoming/ALIKED and give --matcher {}=FILE"
#: ALIKED keeps 128 channels of every pixel, so its batches are small.
_BATCH_PIXELS = 1280 * 720

#: An image's keypoints, and its width and height.
ImageFeatures = tuple[Keypoints, tuple[int, ...]]


@keyed("Learned", "name digest cap ratio")
class Learned(Matcher):
    name: str
    #: The digest of all its weights.
    digest: str
    cap: int
    ratio: float
    #: ALIKED's weights, or None for those that kornia fetches.
    weights: Path | None = field(compare=False)
    place: Place = field(compare=False)
    cost_ms = 4000.0

    @property
    def can_be_rehearsed(self) -> bool:
        """A dry run must download nothing, so it needs weights that the user gave."""
        return self.name == "aliked" and self.weights is not None and self.device() == "cpu"

    def device(self) -> str:
        return self.place.device

    def extract(self, image: Image) -> ImageFeatures:
        job = Job(LABELS[self.name], self, "keypoints", _BATCH_PIXELS)
        return self.place.run(job, [image], image.shape)[0], image.shape[1::-1]

    def match(self, first: ImageFeatures, second: ImageFeatures) -> tuple[Array, Array]:
        if self.name == "aliked" or not (len(first[0]) and len(second[0])):
            return ratio_matches(first[0], second[0], self.ratio)
        job = Job(LABELS[self.name], self, "partners")
        [(query, train)] = self.place.run(job, [(first, second)])
        return first[0].points[query], second[0].points[train]

    def keypoints(self, images: Sequence[Image]) -> list[Keypoints]:
        """Runs ALIKED on one batch of images, which all have the same shape."""
        extractor, _ = self._networks()
        from dbcli.compute.methods.models.tensors import as_batch

        with _running():
            batch = extractor(as_batch([np.atleast_3d(image) for image in images], self.device()))
        return [Keypoints(f.keypoints.cpu().numpy(), f.descriptors.cpu().numpy()) for f in batch]

    def partners(self, pairs: Sequence[tuple[ImageFeatures, ImageFeatures]]) -> list[Array]:
        """LightGlue's matches as two rows of indices. Pairs differ in size, so each goes alone."""
        _, glue = self._networks()
        matches = []
        for pair in pairs:
            with _running() as torch:
                given = {
                    f"image{index}": {
                        name: torch.as_tensor(value, device=self.device())[None]
                        for name, value in (
                            ("keypoints", keypoints.points),
                            ("descriptors", keypoints.descriptors),
                            ("image_size", size),
                        )
                    }
                    for index, (keypoints, size) in enumerate(pair)
                }
                matches.append(glue(given)["matches"][0].cpu().numpy().T)
        return matches

    def _networks(self) -> tuple[Any, Any]:
        return _checked(self.name, self.weights, self.cap, self.digest, self.device())


def weights_digest(name: str, weights: Path | None) -> str:
    """Loads the networks, so that missing weights are refused before any work starts."""
    return _digest(_load(name, weights, 1))


@cache
def _checked(name: str, weights: Path | None, cap: int, digest: str, device: str) -> Any:
    networks = _load(name, weights, cap)
    if _digest(networks) != digest:
        raise UserError(f"The weights of {name} have changed; name it again with --matcher.")
    from dbcli.compute.engine.devices import choose_device

    chosen = choose_device(device)
    return tuple(network and network.to(chosen).eval() for network in networks)


def _load(name: str, weights: Path | None, cap: int) -> tuple[Any, Any]:
    if lacks("torch", "kornia", "safetensors"):
        raise UserError(
            f"The matcher {name} needs the `learned` extra; {how_to_install('learned')}."
        )
    from kornia.feature import ALIKED, LightGlue

    with _fetching(f"ALIKED's weights could not be fetched; {_WEIGHTS.format(name)}."):
        extractor = _from_file(weights, cap) if weights else ALIKED.from_pretrained(_MODELS[0], cap)
    if name == "aliked":
        return extractor, None
    if extractor.model_name != _MODELS[0]:
        raise UserError(f"LightGlue was trained for {_MODELS[0]}; {_WEIGHTS.format(name)}.")
    with _fetching(
        "LightGlue's weights could not be fetched; download aliked_lightglue.pth from the releases "
        "of github.com/cvg/LightGlue and save it in PyTorch's hub/checkpoints folder as "
        "aliked_lightglue_v0-1_arxiv-pth."
    ):
        glue = LightGlue("aliked", flash=False)  # On CUDA, that attention is in float16.
    # It prunes points at any count on a CPU, but by default only above 1024 on a GPU.
    glue.pruning_keypoint_thresholds = dict.fromkeys(("cpu", "cuda", "mps", "xpu"), -1)
    return extractor, glue


def _from_file(path: Path, cap: int) -> Any:
    from kornia.feature import ALIKED

    from dbcli.compute.methods.models.weights import read_weights

    if not path.is_file():
        raise UserError(f"{path}, given as ALIKED's weights, is no file; check the path.")
    weights = read_weights(path)
    for model in _MODELS:
        with suppress(RuntimeError):  # The shapes tell the models apart.
            (network := ALIKED(model, cap)).load_state_dict(dict(weights))
            return network
    raise UserError(f"{path} is not ALIKED's weights; {_WEIGHTS.format('aliked')}.")


def _digest(networks: tuple[Any, Any]) -> str:
    content = hashlib.sha256()
    for network in filter(None, networks):
        for _, values in sorted(network.named_parameters(), key=lambda item: item[0]):
            content.update(values.detach().numpy().tobytes())
    return content.hexdigest()


@contextmanager
def _fetching(refusal: str) -> Iterator[None]:
    try:
        with redirect_stdout(sys.stderr), warnings.catch_warnings(action="ignore"):
            yield
    except (OSError, RuntimeError):
        raise UserError(refusal) from None


@contextmanager
def _running() -> Iterator[Any]:
    import torch

    from dbcli.compute.engine.devices import full_precision, one_thread

    with one_thread(), full_precision(), torch.no_grad():
        yield torch
