"""The global random generators, which a stochastic model draws from unless it has its own."""

import random
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import cv2
import numpy as np

from dbcli.seeds import stable_seed

# ruff: noqa: NPY002


@contextmanager
def generators_kept() -> Iterator[None]:
    with ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state(legacy=False))
        if torch := sys.modules.get("torch"):
            stack.callback(torch.set_rng_state, torch.get_rng_state())
            if torch.cuda.is_initialized():
                stack.callback(torch.cuda.set_rng_state_all, torch.cuda.get_rng_state_all())
        yield


@contextmanager
def seeded(name: str, opencv: bool = True) -> Iterator[None]:
    """OpenCV's generator cannot be put back as it was, so it is seeded only if asked."""
    seed = stable_seed(0, name) % 2**31
    with generators_kept():
        random.seed(seed)
        np.random.seed(seed)
        if opencv:
            cv2.setRNGSeed(seed)
        if torch := sys.modules.get("torch"):
            torch.default_generator.manual_seed(seed)
            if torch.cuda.is_initialized():
                torch.cuda.manual_seed_all(seed)
        yield
