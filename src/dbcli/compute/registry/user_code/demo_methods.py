"""The demo's methods join its study as folders of outputs, like a user's."""

from collections.abc import Collection

from dbcli.compute.methods.models.pool import Models
from dbcli.compute.registry.state import DEMO_FOLDER, Registry
from dbcli.compute.registry.user_code.methods import register_methods
from dbcli.compute.registry.user_code.specs import Binding
from dbcli.ingest.demo import EXPOSURE_MS
from dbcli.ingest.demo_methods import METHODS, write_outputs
from dbcli.manifests.study import QUESTION_STAGES, Study


def register_demo_methods(
    registry: Registry, study: Study, taken: Collection[str], models: Models | None
) -> None:
    """`taken` are the labels of the user's methods. The paper's tables omit the demo methods."""
    if not study.stages.keys() & QUESTION_STAGES:
        return
    datasets, folder = registry.datasets_of(study.name), registry.store.workspace / DEMO_FOLDER
    for dataset in datasets:
        write_outputs(dataset, registry.clips(dataset), folder, EXPOSURE_MS)
    labels = [label for label in METHODS if label not in taken]
    bindings = [Binding(label, None, "folder", folder / label) for label in labels]
    register_methods(registry, study.name, bindings, datasets, models)
    if study.name == "paper":
        for label in labels:
            joined = [{"answers_only": True}]
            registry.store.replace("study_methods", joined, study=study.name, method=label)
