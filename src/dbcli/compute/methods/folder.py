"""A user's method as a folder of restored images, or as one video."""

from dataclasses import dataclass, field
from pathlib import Path

from dbcli.compute.engine.context import Context
from dbcli.compute.engine.protocols import Method, Output
from dbcli.compute.engine.samples import Scene
from dbcli.compute.methods.variants import ForFrame
from dbcli.errors import UserError
from dbcli.ingest.containers import Contained, image_at
from dbcli.ingest.images import ImageFile, Reading
from dbcli.ingest.stored import named_as
from dbcli.warehouse.reader import Row


@dataclass(frozen=True)
class FromFile(Method):
    digest: str
    file: ImageFile | Contained = field(compare=False)
    problem: str | None = field(compare=False)
    from_user = True

    def output(self, scene: Scene) -> Output:
        if self.problem:
            raise UserError(self.problem)
        return Output(self, lambda: scene.see(scene.read(self.file)), spent_ms=None)


def folder_method(context: Context, method: Row) -> ForFrame:
    """`method` is a row of the table `methods`."""
    key = "folder", method["method"], method["dataset"]
    outputs = context.shared(key, lambda: _outputs(context, method))
    return lambda frame: (outputs[frame.input_name], outputs[frame.input_name].digest)


def output_image(method: Row, file: Row) -> ImageFile | Contained:
    """`file` is a row of the table `method_files`."""
    path = Path(method["source"] or "", file["path"] or "")
    return image_at(path, file["digest"], file["locator"], Reading.of(file["reading"]))


def _outputs(context: Context, method: Row) -> dict[str, FromFile]:
    label, folder = method["method"], Path(method["source"] or "")  # An imported one has none.
    files = context.warehouse.stream(
        "select frame_id, f.path, f.digest, f.reading, f.problem, f.locator, "
        "f.input_digest = i.digest as fits "
        "from input_frames as i left join (from method_files where method = $method) as f "
        "using (dataset, frame_id) where dataset = $dataset",
        method=label,
        dataset=method["dataset"],
    )
    outputs, dataset = {}, named_as(context.warehouse, method["dataset"])
    for row in files:
        name = f"{dataset}/{row['frame_id']}"
        outdated = (
            f"{name} is new or has changed since {label} was registered; put its output in "
            f"{folder} and name that again with --method."
        )
        problem = row["problem"] if row["fits"] else outdated
        # A file with a problem gets a key of its own, so that each one is reported.
        file = output_image(method, row)
        outputs[name] = FromFile(problem or file.digest, file, problem)
    return outputs
