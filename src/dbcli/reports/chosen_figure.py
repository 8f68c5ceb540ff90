"""`dbcli report --figure`: one frame with a box, and that box enlarged for each method."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path

from dbcli.arrays import Array, Box
from dbcli.errors import UserError
from dbcli.messages import listing, suggestion
from dbcli.quality import run_checks
from dbcli.reports.about import About
from dbcli.reports.cells import number
from dbcli.reports.chosen_table import CUSTOMARY, Choice, usual_methods
from dbcli.reports.content import visible
from dbcli.reports.conventions import VARIANTS, convention
from dbcli.reports.drawing.comparison import Crop, comparison
from dbcli.reports.sealed import refuse_to_replace, write_sealed
from dbcli.reports.sections import checks
from dbcli.reports.source import Source
from dbcli.warehouse.reader import Snapshot

#: From a warehouse, study, data set, frame and methods: each one's 8-bit RGB image, with `sharp`
#: where there is a reference, and the box in which the methods differ most.
ReadImages = Callable[[Snapshot, str, str, str, Sequence[str]], tuple[dict[str, Array], Box]]

_OF_SET = "where study = $study and dataset = $dataset"
_NAMES = {"blur": "Input", "sharp": "Reference"}


def write_figure(
    warehouse: str | Path | None,
    file: Path,
    study: str | None,
    choice: Choice,
    frame: str | None,
    box: Box | None,
    read_images: ReadImages,
) -> list[str]:
    """Returns lines for the terminal: what was chosen for the user, and what the figure shows."""
    refuse_to_replace(file, "--figure", (".pdf", ".png"))
    with closing(Source.open(warehouse, study)) as source:
        about = About.read(source, choice.about)
        chosen = source.known(choice.methods, source.methods, "method") or usual_methods(about)
        methods = [method for method in chosen if method not in _NAMES]
        if not methods:
            raise UserError("--figure needs a method besides blur and sharp; add one to --method.")
        compared = methods if len(methods) > 1 else ["blur", *methods]
        dataset, remarks = _dataset(source, choice.datasets, methods), []
        if frame is None:
            frame = _most_different_frame(source, dataset, compared)
            remarks.append(f"Chose --frame {frame}, on which the methods' PSNRs differ most.")
        _refuse_unknown_frame(source, dataset, frame)
        scores = _scores(source, dataset, frame, choice.metrics)
        images, usual_box = read_images(source, source.study, dataset, frame, compared)
        if box is None:
            box = usual_box
            remarks.append(f"Chose --box {','.join(map(str, box))}, in which they differ most.")
        if remarks:
            remarks.append(
                "That is not a typical example, so say in the caption how it was chosen."
            )
        _refuse_outside(box, images["blur"])
        names = {m: about.name(m).text for m in images} | {
            method: name for method, name in _NAMES.items() if method not in about.rows
        }
        crops = [
            Crop(names[method], list(_printed(source, scores, method)), images[method])
            for method in ("blur", *methods, "sharp")
            if method in images
        ]
        if scores:
            labels = " and ".join(source.metrics[metric]["label"] for metric in scores)
            remarks.append(f"Under each crop: {labels} of the whole frame.")
        standing = checks.standing(source, run_checks(source, source.study, quickly=True))
    caveat = "" if standing.sound else standing.headline
    write_sealed(file, comparison(crops, box, caveat, file.suffix.lower()[1:]))
    return [*remarks, *([] if standing.sound else [standing.headline, *standing.details])]


def _dataset(source: Source, typed: Sequence[str], methods: Sequence[str]) -> str:
    """The one that is named, or the only one that has these methods' outputs."""
    named = source.known(typed, source.datasets, "data set") or list(source.datasets)
    whole = [name for name in named if not any((name, m) in source.absent for m in methods)]
    if not whole:
        absent = listing({m for name, m in source.absent if name in named and m in methods})
        raise UserError(f"There are no outputs of {absent} for {listing(named)}; set --method.")
    if len(whole) > 1:
        raise UserError(f"--figure shows one data set; give --data one of {listing(whole)}.")
    return whole[0]


def _most_different_frame(source: Source, dataset: str, methods: Sequence[str]) -> str:
    sql = f"from most_different_frames($methods) {_OF_SET}"
    if not (rows := source.query(sql, dataset=dataset, methods=list(methods)).rows):
        raise UserError(
            f"No frame of {visible(dataset)} has a PSNR of all these methods; choose with --frame."
        )
    return rows[0]["frame_id"]


def _refuse_unknown_frame(source: Source, dataset: str, frame: str) -> None:
    sql = "select frame_id from input_frames where dataset = $dataset"
    if frame not in (frames := source.column(sql, dataset=dataset)):
        raise UserError(
            f"{visible(dataset)} has no frame '{visible(frame)}'; {suggestion(frame, frames)}"
        )


def _scores(
    source: Source, dataset: str, frame: str, typed: Sequence[str]
) -> dict[str, dict[str, float]]:
    """By metric and method. A frame without a reference has none by default."""
    sql = f"from frame_scores {_OF_SET} and frame_id = $frame"
    measured = source.query(sql, dataset=dataset, frame=frame).by("metric")
    chosen = source.known(typed, [*source.metrics, CUSTOMARY], "metric") or [CUSTOMARY]
    if lacking := set(chosen) - {CUSTOMARY, *measured}:
        raise UserError(f"The stage pixels has no {listing(lacking)} of {visible(frame)}.")
    customary = convention(source, dataset, measured).metrics
    return {
        metric: {row["method"]: row["value"] for row in measured[metric]}
        for name in chosen
        for metric in (customary if name == CUSTOMARY else [name])
    }


def _printed(
    source: Source, scores: Mapping[str, Mapping[str, float]], method: str
) -> Iterator[str]:
    """The reference has no scores, so the metrics' names stand in its place."""
    for metric, values in scores.items():
        declared = source.metrics[metric]
        if method == "sharp":
            yield metric[:4].upper() if metric in VARIANTS else declared["label"]
        else:
            value = number(values.get(method), f".{declared['decimals']}f")
            yield f"{value} {declared['unit'] or ''}".strip()


def _refuse_outside(box: Box, image: Array) -> None:
    (left, top, width, height), (rows, columns) = box, image.shape[:2]
    if left + width > columns or top + height > rows:
        raise UserError(
            f"--box {left},{top},{width},{height} does not fit into the frame of {columns} × "
            f"{rows} px; give LEFT,TOP,WIDTH,HEIGHT."
        )
