"""A registered method of the user's, on one data set."""

import json
from dataclasses import dataclass
from pathlib import Path

from dbcli.compute.models import ModelSource
from dbcli.compute.models.restoration import BlurredFrame, Restoration
from dbcli.compute.planning.context import ALGORITHM_VERSION, Context
from dbcli.compute.supplied import FromFile, FromModel
from dbcli.digests import work_key
from dbcli.ingest.images import ImageFile
from dbcli.warehouse.reader import Row


@dataclass(frozen=True)
class Folder:
    #: Each output by `dataset/group/frame`.
    outputs: dict[str, FromFile]

    def on(self, name: str, frame: BlurredFrame) -> FromFile:
        return self.outputs[name]


@dataclass(frozen=True)
class Runnable:
    source: ModelSource
    device: str

    def on(self, name: str, frame: BlurredFrame) -> FromModel:
        key = work_key(frame.digest, f"{ALGORITHM_VERSION}:{self.source.identity}")
        return FromModel(key, Restoration(key, self.source, self.device, frame, name))


UserMethod = Folder | Runnable


def user_methods(context: Context) -> dict[str, UserMethod]:
    """The study's methods that are bound to the data set, if the stage takes them."""
    if not context.stage.user_methods:
        return {}
    rows = context.rows(
        "select * from methods semi join (from study_methods where study = $study) using (method) "
        "where dataset = $dataset order by method"
    )
    return {
        row["method"]: _folder(context, row)
        if row["kind"] == "folder"
        else Runnable(model_source(row), context.device)
        for row in rows
    }


def model_source(row: Row) -> ModelSource:
    details = json.loads(row["details"])
    return ModelSource(
        row["method"],
        row["kind"],
        Path(row["source"]),
        row["digest"],
        details.get("function"),
        details.get("module"),
        tuple(map(Path, details.get("companions", ()))),
    )


def _folder(context: Context, method: Row) -> Folder:
    label, folder = method["method"], Path(method["source"])
    files = context.warehouse.stream(
        "select dataset, frame_id, f.path, f.digest, f.problem, f.input_digest = i.digest as fits "
        "from input_frames as i left join (from method_files where method = $method) as f "
        "using (dataset, frame_id) where dataset = $dataset",
        method=label,
        dataset=method["dataset"],
    )
    outputs = {}
    for row in files:
        name = f"{row['dataset']}/{row['frame_id']}"
        outdated = (
            f"{name} is new or has changed since {label} was registered; put its output in "
            f"{folder} and name that again with --method."
        )
        problem = row["problem"] if row["fits"] else outdated
        # A file with a problem gets a key of its own, so that each one is reported.
        file = ImageFile(folder / (row["path"] or ""), row["digest"])
        outputs[name] = FromFile(problem or row["digest"], file, problem)
    return Folder(outputs)
