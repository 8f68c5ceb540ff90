"""A false alarm is a fault too. `DBCLI_TEST_VARIATIONS` sets how many variations are tried."""

import os

import pytest

from tests.helpers.support import compute
from tests.helpers.variations import (
    data_of,
    output_findings,
    pair_variation,
    read,
    sequence_variation,
    stored,
)
from tests.ingest.recorded import recorded_clips

VARIATIONS = int(os.environ.get("DBCLI_TEST_VARIATIONS", 200))
OF_SEQUENCES = VARIATIONS // 8


@pytest.mark.parametrize("split", ["test", "train"])
def test_the_real_samples_raise_no_finding(split, samples, tmp_path, monkeypatch):
    named = [f"--data=gopro={samples / 'GOPRO_Large'}", f"--data-option=gopro.split={split}"]
    named.append(f"--method=dmphn@gopro={samples / 'dmphn_outputs'}")
    if split == "test":
        named.append(f"--data=tum={samples / 'tum'}")
    else:
        named.append(f"--data=tum={samples / 'tum_long'}")
    monkeypatch.setattr("dbcli.compute.rehearsal.LEAST_SECONDS", float("inf"))
    done = compute(tmp_path, "--study=screen", "--dry-run", *named)
    assert done.exit_code == 0, done.stderr


def test_clean_variations_of_pairs_and_methods_raise_no_finding(samples):
    tried = (pair_variation(samples, seed) for seed in range(VARIATIONS - OF_SEQUENCES))
    assert [each for each in tried if each[1]] == []


def test_clean_variations_of_sequences_raise_no_finding(samples):
    clips = recorded_clips(samples / "tum") + recorded_clips(samples / "tum_long")
    tried = (sequence_variation(clips, seed) for seed in range(OF_SEQUENCES))
    assert [each for each in tried if each[1]] == []


def test_the_restormer_samples_raise_no_finding(samples):
    files = sorted((samples / "restormer_outputs").rglob("*.png"))
    places = [(samples / "GOPRO_Large/train", *file.name.split("-")) for file in files]
    pairs = [
        [stored(read(root / group / side / name)) for side in ("blur", "sharp")]
        for root, group, name in places
    ]
    assert len(pairs) == 2
    assert not output_findings(data_of(pairs, 2), [stored(read(file)) for file in files])
