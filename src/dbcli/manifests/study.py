"""The settings of a study. `paper.toml` gives each one its value and says what it means."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    model_validator,
)

from dbcli.manifests.labels import MAX_SUPPORT, parse_label

StageName = Literal[
    "calibration",
    "restoration",
    "boundary",
    "length",
    "wiener",
    "rgb",
    "oracle",
    "features",
    "orb_cap",
    "stopping",
    "distortion",
    "odometry",
    "pixels",
    "two_view",
    "tracking",
]
STAGES: tuple[str, ...] = get_args(StageName)
#: Those that the three questions rest on.
QUESTION_STAGES = ("pixels", "two_view", "tracking")
Boundary = Literal["zero", "reflect"]
GeometryModel = Literal["homography", "affine"]
ViewName = Literal["crop", "frame", "rgb"]
#: How a synthetic exposure is made.
Rendering = Literal["paper", "dense"]
PAPER, DENSE = get_args(Rendering)


def _odd(length: int) -> int:
    if length % 2 == 0:
        raise ValueError(f"must be odd, not {length}")
    return length


def _distinct(values: tuple) -> tuple:
    if len(set(values)) != len(values):
        raise ValueError("names a value twice")
    return values


Some = (AfterValidator(_distinct), Field(min_length=1, max_length=200))
Length = Annotated[int, Field(ge=1, le=MAX_SUPPORT), AfterValidator(_odd)]
Angle = Annotated[float, Field(ge=-90, lt=90)]
Seed = Annotated[int, Field(ge=0, lt=2**63)]
Positive = Annotated[float, Field(gt=0, le=1e6)]
Share = Annotated[float, Field(gt=0, lt=1)]
Count = Annotated[int, Field(ge=1, le=1_000_000)]
Iterations = Annotated[int, Field(ge=1, le=1000)]
Cap = Annotated[int, Field(ge=10, le=200_000)]


def added(default: Any) -> Any:
    """A setting that is left out of stored studies and digests while it has its default."""
    return Field(default, exclude_if=lambda value: value == default)


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Bootstrap(Settings):
    seed: Seed
    replicates: Annotated[int, Field(ge=100, le=100_000)]


class Deconvolution(Settings):
    support_px: Length
    iterations: Iterations
    start: Literal["blurred", "flat"]
    fixed_angle_deg: Angle
    confidence_threshold: Annotated[float, Field(ge=0, le=1)]
    tile_overlap_px: Annotated[int, Field(ge=2, le=512)]
    wiener_balance: Positive


class Tensor(Settings):
    sobel_aperture: Literal[3, 5, 7]
    laplacian_aperture: Literal[1, 3, 5, 7]
    support_quantile: Share


class Radon(Settings):
    max_side_px: Annotated[int, Field(ge=32, le=1024)]
    disk_radius_px: Annotated[int, Field(ge=0, le=64)]


class Seeds(Settings):
    random: Annotated[tuple[Seed, ...], *Some]
    placebo: Annotated[tuple[Seed, ...], *Some]


class Pixels(Settings):
    crop_px: Annotated[int, Field(ge=32, le=16384)]
    ssim_window_px: Annotated[int, Field(ge=3, le=31), AfterValidator(_odd)]
    border_px: Annotated[int, Field(ge=1, le=15)]
    aligned_except: tuple[str, ...]
    crop_border_px: Annotated[int, Field(ge=0, le=256)] = added(0)


class Member(Settings):
    dataset: str
    item_id: str
    split: Literal["calibration", "validation"] | None = None


class Subset(Settings):
    seed: Seed
    per_group: Count
    per_group_in: dict[str, Count]
    calibration_share: Share
    members: tuple[Member, ...]
    only_methods: tuple[Annotated[str, StringConstraints(to_lower=True)], ...]


class Grid(Settings):
    models: Annotated[tuple[GeometryModel, ...], *Some]
    ratios: Annotated[tuple[Share, ...], *Some]
    thresholds_px: Annotated[tuple[Positive, ...], *Some]


class Features(Settings):
    detectors: Annotated[tuple[str, ...], *Some]
    cap: Cap
    model: GeometryModel
    ratio: Share
    threshold_px: Positive
    grid: Grid
    family: tuple[tuple[str, str], ...]


class EdgeSettings(Settings):
    canny_thresholds: tuple[Positive, Positive]
    tolerances_px: Annotated[tuple[Annotated[int, Field(ge=0, le=15)], ...], *Some]


class DistortionSettings(Settings):
    edge_quantile: Share
    dilation_px: Annotated[int, Field(ge=0, le=15)]
    envelope_px: Length


class CalibrationSettings(Settings):
    lengths_px: Annotated[tuple[Length, ...], *Some]
    angles_deg: Annotated[tuple[Angle, ...], *Some]
    noise_sigmas: Annotated[tuple[Annotated[float, Field(ge=0, le=1)], ...], *Some]
    seed: Seed


class Oracle(Settings):
    lengths_px: Annotated[tuple[Length, ...], *Some]
    angle_step_deg: Annotated[int, Field(ge=1, le=90)]
    angle_only_length_px: Length


class CapSweep(Settings):
    caps: Annotated[tuple[Cap, ...], *Some]
    step: Cap
    limit: Cap
    max_saturation: Annotated[float, Field(ge=0, le=1)]
    max_change: Annotated[float, Field(ge=0, le=1)]


class Stopping(Settings):
    tv_weights: Annotated[tuple[Annotated[float, Field(gt=0, lt=0.25)], ...], *Some]
    multipliers: Annotated[tuple[Positive, ...], *Some]
    min_iterations: Iterations
    max_iterations: Iterations


class Odometry(Settings):
    threshold_px: Positive
    iterations: Count
    confidence: Share
    min_inliers: Annotated[int, Field(ge=4, le=10_000)]
    score_every: Count
    trackers: Annotated[tuple[str, ...], *Some] = added(("pnp",))


class TwoView(Settings):
    matchers: Annotated[tuple[str, ...], *Some] = ("sift", "orb")
    gap_s: Annotated[float, Field(gt=0, le=60)] = 0.2


class Statistics(Settings):
    alpha: Share
    power: Share
    sign_flip_seed: Seed
    sign_flips: Annotated[int, Field(ge=100, le=10_000_000)]
    confidence: Bootstrap
    feature_confidence: Bootstrap


class Stage(Settings):
    """One experiment: a sample of items, seen in one view, by methods and measures."""

    sample: Literal["all", "subset"] = "subset"
    view: ViewName = "frame"
    boundary: Boundary = "reflect"
    methods: Annotated[tuple[str, ...], *Some]
    user_methods: bool = False
    measures: Annotated[tuple[str, ...], *Some]
    also_boundaries: tuple[Boundary, ...] = ()
    also_balances: tuple[Positive, ...] = ()
    contrasts: tuple[tuple[str, str], ...] = ()
    bootstrap: Bootstrap | None = None
    #: Whether the placebo has only its first seed.
    repeat: bool = added(False)


class Study(Settings):
    name: Annotated[str, Field(min_length=1, max_length=100)]
    rendering: Rendering = added(PAPER)
    deconvolution: Deconvolution
    tensor: Tensor
    radon: Radon
    seeds: Seeds
    pixels: Pixels
    subset: Subset
    features: Features
    edges: EdgeSettings
    distortion: DistortionSettings
    calibration: CalibrationSettings
    oracle: Oracle
    orb_cap: CapSweep
    stopping: Stopping
    odometry: Odometry
    two_view: TwoView = added(TwoView())
    statistics: Statistics
    stages: Annotated[dict[StageName, Stage], Field(min_length=1)]

    def stage(self, name: str) -> Stage:
        return self.stages[name]  # type: ignore[index]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        lengths = {}
        if "calibration" in self.stages:
            lengths["calibration.lengths_px"] = max(self.calibration.lengths_px)
        if "oracle" in self.stages:
            lengths["oracle.lengths_px"] = max(self.oracle.lengths_px)
            if self.oracle.angle_only_length_px not in self.oracle.lengths_px:
                raise ValueError("oracle.angle_only_length_px must be one of oracle.lengths_px")
        if self.stopping.min_iterations > self.stopping.max_iterations:
            raise ValueError("stopping.min_iterations must not exceed stopping.max_iterations")
        for name, stage in self.stages.items():
            if "blur" not in stage.methods:
                raise ValueError(f"stages.{name}.methods must include the baseline, 'blur'")
            for label in stage.methods:
                lengths[f"'{label}' in stages.{name}"] = parse_label(label, name).length_px or 1
        for where, length in lengths.items():
            if length > self.deconvolution.support_px:
                raise ValueError(
                    f"{where} asks for a kernel of {length} px, longer than "
                    f"deconvolution.support_px ({self.deconvolution.support_px})"
                )
        return self
