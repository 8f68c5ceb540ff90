"""The record of a run."""

import json
import platform
from datetime import UTC, datetime
from importlib.metadata import PackageNotFoundError, version

import cv2

from dbcli.warehouse.store import Store

_PACKAGES = ("dbcli", "numpy", "scipy", "scikit-image", "numba", "duckdb", "torch", "onnxruntime")


def record_run(store: Store, study: str, device: str, workers: int | None, news: bool) -> int:
    """Add a row to `runs`, unless there is no news and the study is still the latest."""
    latest = store.rows("from runs order by run_id desc limit 1")
    if latest and not news and latest[0]["study"] == study:
        return int(latest[0]["run_id"])
    versions = {"python": platform.python_version(), "opencv": cv2.__version__}
    versions |= {name: version for name in _PACKAGES if (version := _version(name))}
    run_id = latest[0]["run_id"] + 1 if latest else 1
    row = {
        "run_id": run_id,
        "started_at": datetime.now(UTC).replace(tzinfo=None),
        "study": study,
        "device": device,
        "workers": workers,
        "platform": f"{platform.system()} {platform.processor() or platform.machine()}",
        "versions": json.dumps(versions),
    }
    store.append("runs", [row])
    return run_id


def _version(package: str) -> str | None:
    try:
        return version(package)
    except PackageNotFoundError:
        return None
