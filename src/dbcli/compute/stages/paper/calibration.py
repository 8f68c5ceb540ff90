"""The coordinate calibration: known blurs of four textures (section 3.3, Table 1)."""

from collections.abc import Iterator
from dataclasses import field
from itertools import product

from dbcli.arrays import Image
from dbcli.compute.engine.context import Context
from dbcli.compute.engine.plan import Plan, Planner
from dbcli.compute.methods.built_in import solver
from dbcli.compute.methods.controls import Unchanged
from dbcli.compute.methods.directional import Directional
from dbcli.compute.methods.directions import Direction, Fixed, RadonDirection, TensorDirection
from dbcli.compute.methods.variants import Variant
from dbcli.compute.stages.cells import Cells, stage_measures
from dbcli.compute.stages.pairs import frame_task, pairs_of
from dbcli.digests import digest, keyed
from dbcli.filedigests import file_digest
from dbcli.ingest.clips import Frame, Reader, Source
from dbcli.ingest.photographs import photograph, photograph_path
from dbcli.manifests.labels import parse_label
from dbcli.seeds import stable_seed
from dbcli.vision.conversion import centre_crop, to_grey
from dbcli.vision.deconvolution.kernel import line_kernel
from dbcli.vision.synthetic import known_blur, procedural_texture

_STAND_INS = {"gopro": "astronaut.png", "realblur_j": "coffee.png", "realblur_r": "camera.png"}


@keyed("Texture", "name digest side_px seed")
class Texture:
    name: str
    digest: str
    side_px: int
    seed: int
    source: str = field(compare=False)
    reference: Source | None = field(default=None, compare=False)

    @property
    def stand_in(self) -> bool:
        return self.name in _STAND_INS and self.reference is None

    def read(self, reader: Reader) -> Image:
        if self.name not in _STAND_INS:
            return procedural_texture(self.side_px, self.seed)
        rgb = reader(self.reference) if self.reference else photograph(_STAND_INS[self.name])
        return to_grey(centre_crop(rgb, self.side_px))


@keyed("Condition", "texture length_px angle_deg noise_sigma support_px")
class Condition:
    """The source of a texture under one known blur."""

    texture: Texture
    length_px: int
    angle_deg: float
    noise_sigma: float
    support_px: int

    @property
    def item_id(self) -> str:
        return f"{self.texture.name}/l{self.length_px}_a{self.angle_deg}_n{self.noise_sigma}"

    @property
    def digest(self) -> str:
        return digest(self)

    def read(self, reader: Reader) -> Image:
        kernel = line_kernel(self.length_px, self.angle_deg, self.support_px)
        seed = stable_seed(self.texture.seed, self.item_id)
        return known_blur(reader(self.texture), kernel, self.noise_sigma, seed)

    def frame(self) -> Frame:
        name, texture = self.item_id, self.texture
        return Frame(
            name, name, texture.name, name, 0, texture.side_px**2, self.digest, self, texture
        )


class CalibrationStage(Planner):
    kinds = (None,)

    def first_round(self, context: Context) -> Plan:
        context.needs_grey("the calibration")
        levels, textures = context.study.calibration, list(_textures(context))
        conditions = [
            Condition(*values, context.study.deconvolution.support_px)
            for values in product(
                textures, levels.lengths_px, levels.angles_deg, levels.noise_sigmas
            )
        ]
        tasks = [frame_task(case.frame(), [_cells(context, case)]) for case in conditions]
        rows = [{"texture": t.name, "source": t.source, "stand_in": t.stand_in} for t in textures]
        return Plan(tasks, {"calibration_textures": rows})


def _textures(context: Context) -> Iterator[Texture]:
    """Each official set's first usable reference, or a photograph where the study lacks the set."""
    side, seed = context.study.pixels.crop_px, context.study.calibration.seed
    present = {row["dataset"] for row in context.rows("from study_datasets where study = $study")}
    for name, file_name in _STAND_INS.items():
        pairs = pairs_of(context, name) if name in present else []
        if pair := next((pair for pair in pairs if not pair.problem), None):
            assert pair.reference
            yield Texture(name, pair.reference.digest, side, seed, pair.item_id, pair.reference)
        else:
            content = file_digest(photograph_path(file_name))
            yield Texture(name, content, side, seed, f"scikit-image's {file_name}")
    yield Texture("procedural", "", side, seed, "multiscale noise")


def _cells(context: Context, condition: Condition) -> Cells:
    variants = [_variant(context, label, condition) for label in context.stage.methods]
    return Cells(context, variants, stage_measures(context))


def _variant(context: Context, text: str, condition: Condition) -> Variant:
    label, study = parse_label(text, "calibration"), context.study
    if label.family == "blur":
        return Variant(text, None, Unchanged())
    directions: dict[str, Direction] = {
        "true": Fixed(condition.angle_deg),
        "tensor": TensorDirection(study.tensor, label.printed),
        "radon": RadonDirection(study.radon, label.printed),
        "radon_plus90": RadonDirection(study.radon, False, 90.0),
    }
    method = Directional(directions[label.family], condition.length_px, solver(context))
    return Variant(text, None, method)


PLANNER = CalibrationStage()
