"""A training loop that scores each epoch, for `waiting.epoch`. It runs with earlier releases too.

python -m benchmarks.epochs DATA WAREHOUSE EPOCHS TIMES.json
"""

import json
import sys
from functools import partial
from pathlib import Path

import dbcli
from benchmarks.timing import seconds


def main(data: str, warehouse: str, epochs: str, times: str) -> None:
    def score(epoch: int) -> None:
        methods = {f"e{epoch}": lambda image: image * (1 - epoch / 200)}
        named = {"warehouse": warehouse, "data": {"own": data}, "methods": methods}
        dbcli.run(study="screen", workers=0, lpips_weights="off", **named)  # type: ignore[arg-type]

    taken = [seconds(partial(score, epoch)) for epoch in range(1, int(epochs) + 1)]
    Path(times).write_text(json.dumps(taken), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
