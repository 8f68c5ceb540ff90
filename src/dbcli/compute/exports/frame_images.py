"""One frame's input, outputs and reference at full size, for `dbcli report --figure`."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from dbcli.arrays import Array, Box
from dbcli.compute.engine.context import Context
from dbcli.compute.engine.restored import Restored
from dbcli.compute.engine.samples import Memo, Scene, View
from dbcli.compute.engine.scopes import Scope, Versions
from dbcli.compute.methods.on_demand import outputs_on_demand
from dbcli.compute.methods.registered import all_variants
from dbcli.compute.stages.close_ups import most_different
from dbcli.errors import UserError
from dbcli.ingest.clips import Reader
from dbcli.ingest.stored import named_as
from dbcli.manifests.study import Study
from dbcli.messages import listing
from dbcli.vision.conversion import to_bytes
from dbcli.warehouse.reader import Snapshot


def frame_images(
    warehouse: Snapshot, study: str, dataset: str, frame_id: str, methods: Sequence[str]
) -> tuple[dict[str, Array], Box]:
    """8-bit RGB images by method, with `blur` and `sharp`, and where `methods` differ most.

    They are read from the user's files. A model restores the frame again.
    """
    context = _context(warehouse, study, dataset)
    name = f"{named_as(warehouse, dataset)}/{frame_id}"
    [frame] = (f for clip in context.clips() for f in clip.frames if f.input_name == name)
    if frame.problem:
        raise UserError(frame.problem)
    variants = {variant.label: variant for variant in reversed(all_variants(context))}
    if lacking := set(methods) - {"blur", *variants}:
        raise UserError(f"The stage pixels has no outputs of {listing(lacking)}; set --method.")
    images = {}
    with outputs_on_demand(warehouse, context.device, product([dataset], methods)) as output_of:
        for label in set(methods) - {"blur"}:
            _, images[label] = output_of(frame, variants[label].on(frame)[0])
    scene = Scene(frame, View(colour=True), Reader(), Restored())
    images["blur"] = scene.input
    if frame.reference:
        images["sharp"] = scene.reference
    compared = np.stack([images[label] for label in methods])
    box = most_different(compared.max(axis=0), compared.min(axis=0))
    return {label: to_bytes(image) for label, image in images.items()}, box


def _context(warehouse: Snapshot, study: str, dataset: str) -> Context:
    [config] = warehouse.column("select config from studies where study = $study", study=study)
    settings = Study.model_validate_json(config)
    if "pixels" not in settings.stages:
        raise UserError(f"--figure needs the stage pixels, which the study {study} lacks.")
    stored = warehouse.rows("select dataset, root from datasets where root is not null")
    roots = {row["dataset"]: warehouse.root / row["root"] for row in stored}
    if dataset not in roots:
        raise UserError(
            f"--figure needs the images of {dataset}, and this file holds only results."
        )
    scope = Scope(study, "pixels", dataset)
    return Context(
        warehouse, settings, scope, Versions.installed(), "auto", roots, Memo(), lambda _: True
    )
