"""The coordinate calibration: known blurs of four textures (section 3.3, Table 1)."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import product

from dbcli.arrays import Image
from dbcli.compute.directions import Direction, Fixed, RadonDirection, TensorDirection
from dbcli.compute.measure.conversion import centre_crop, to_grey
from dbcli.compute.measure.synthetic import known_blur, procedural_texture
from dbcli.compute.planning.context import Context
from dbcli.compute.planning.pairs import read_pairs
from dbcli.compute.planning.plan import Plan, Planned, Planner, Work
from dbcli.compute.planning.recipes import Stream, recipes, solver, stage_measures
from dbcli.compute.restore.kernel import line_kernel
from dbcli.compute.restorers import Directional, Unchanged
from dbcli.compute.running.tasks import Restored
from dbcli.compute.scene import Frames
from dbcli.compute.scoring import ImageTask
from dbcli.digests import digest
from dbcli.ingest.files import file_digest
from dbcli.ingest.images import ImageFile
from dbcli.ingest.photographs import photograph, photograph_path
from dbcli.manifests.labels import parse_label
from dbcli.seeds import stable_seed

_STAND_INS = {"gopro": "astronaut.png", "realblur_j": "coffee.png", "realblur_r": "camera.png"}


@dataclass(frozen=True)
class Texture:
    name: str
    digest: str
    side_px: int
    seed: int
    source: str = field(compare=False)
    reference: ImageFile | None = field(default=None, compare=False)

    @property
    def stand_in(self) -> bool:
        return self.name in _STAND_INS and self.reference is None

    def load(self) -> Image:
        if self.name not in _STAND_INS:
            return procedural_texture(self.side_px, self.seed)
        rgb = self.reference.read_rgb() if self.reference else photograph(_STAND_INS[self.name])
        return to_grey(centre_crop(rgb, self.side_px))


@dataclass(frozen=True)
class Condition:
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

    def read_rgb(self) -> Image:
        return self.load({}).blurred

    def load(self, restored: Restored) -> Frames:
        sharp = self.texture.load()
        kernel = line_kernel(self.length_px, self.angle_deg, self.support_px)
        seed = stable_seed(self.texture.seed, self.item_id)
        return Frames(self.item_id, known_blur(sharp, kernel, self.noise_sigma, seed), sharp)


class CalibrationStage(Planner):
    kind = None

    def first_round(self, context: Context) -> Plan:
        context.needs_grey("the calibration")
        levels, textures = context.study.calibration, list(_textures(context))
        conditions = [
            Condition(*each, context.study.deconvolution.support_px)
            for each in product(textures, levels.lengths_px, levels.angles_deg, levels.noise_sigmas)
        ]
        works = [
            Work(
                condition.item_id,
                condition.texture.name,
                condition.item_id,
                condition.texture.side_px**2,
                partial(_planned, context, condition),
                partial(ImageTask, condition),
            )
            for condition in conditions
        ]
        rows = [{"texture": t.name, "source": t.source, "stand_in": t.stand_in} for t in textures]
        return Plan(works, {"calibration_textures": rows})


def _textures(context: Context) -> Iterator[Texture]:
    """Each official set's first usable reference, or a photograph where the study lacks the set."""
    side, seed = context.study.pixels.crop_px, context.study.calibration.seed
    present = {row["dataset"] for row in context.rows("from study_datasets where study = $study")}
    for name, file_name in _STAND_INS.items():
        pairs = read_pairs(context, name) if name in present else []
        if pair := next((pair for pair in pairs if not pair.problem), None):
            yield Texture(name, pair.sharp.digest, side, seed, pair.item_id, pair.sharp)
        else:
            content = file_digest(photograph_path(file_name))
            yield Texture(name, content, side, seed, f"scikit-image's {file_name}")
    yield Texture("procedural", "", side, seed, "multiscale noise")


def _planned(context: Context, condition: Condition) -> Iterator[Planned]:
    streams = [_stream(context, label, condition) for label in context.stage.methods]
    inputs, pixels = condition.digest, condition.texture.side_px**2
    for each in recipes(context, streams, stage_measures(context)):
        yield from each.on(condition.item_id, condition, inputs, pixels)


def _stream(context: Context, text: str, condition: Condition) -> Stream:
    label, study = parse_label(text, "calibration"), context.study
    if label.family == "blur":
        return Stream(text, None, Unchanged())
    directions: dict[str, Direction] = {
        "true": Fixed(condition.angle_deg),
        "tensor": TensorDirection(study.tensor, label.printed),
        "radon": RadonDirection(study.radon, label.printed),
        "radon_plus90": RadonDirection(study.radon, False, 90.0),
    }
    restorer = Directional(directions[label.family], condition.length_px, solver(context))
    return Stream(text, None, restorer)
