"""Built-in methods, whose labels spell their settings: `radon_printed_l13_t20`."""

import re
from dataclasses import dataclass

from dbcli.messages import suggestion

MAX_SUPPORT = 101

_LABEL = re.compile(
    r"(?P<family>[a-z]+(?:_plus90)?)(?P<printed>_printed)?"
    r"(?:_l(?P<length>[1-9][0-9]{0,5}))?(?:_t(?P<iterations>[1-9][0-9]{0,2}))?"
)

#: The parts that each family's label takes: a printed form, a length, an iteration count.
_FAMILIES = {
    "blur": "",
    "sharp": "",
    "placebo": "",
    "sharpen": "",
    "fixed": "lt",
    "random": "lt",
    "tensor": "plt",
    "radon": "plt",
    "adaptive": "pt",
    "fallback": "pt",
    "local": "pt",
    "wiener": "l",
    "discrepancy": "pl",
    "tv": "pl",
}

#: In the calibration the true length is known, so a label names only the direction's source.
_CALIBRATION = {"blur": "", "true": "", "tensor": "p", "radon": "p", "radon_plus90": ""}

_ORACLE_LABELS = ("oracle_candidate", "oracle_joint", "oracle_angle")


@dataclass(frozen=True)
class Label:
    family: str
    printed: bool
    length_px: int | None
    iterations: int | None


def parse_label(label: str, stage: str) -> Label:
    """Raises ValueError, with the remedy, for a label that the stage cannot run."""
    families = _CALIBRATION if stage == "calibration" else _FAMILIES
    match = _LABEL.fullmatch(label)
    if match and (takes := families.get(match["family"])) is not None:
        given = dict(zip("plt", match.group("printed", "length", "iterations"), strict=True))
        if all(part in takes for part in given if given[part]) and (given["l"] or "l" not in takes):
            length, iterations = (int(given[part]) if given[part] else None for part in "lt")
            if length and length % 2 == 0:
                raise ValueError(f"'{label}' in stages.{stage} has an even length; use an odd one")
            if match["family"] in ("discrepancy", "tv") and stage != "stopping":
                raise ValueError(f"'{label}' needs locked settings; list it in stages.stopping")
            return Label(match["family"], bool(given["p"]), length, iterations)
    examples = [name + ("_l13" if "l" in takes else "") for name, takes in families.items()]
    raise ValueError(
        f"'{label}' in stages.{stage} is no built-in method; {suggestion(label, examples)}"
    )


def is_valid_name(name: str) -> bool:
    """Whether a study, a data set or a piece of a user's code may have this name."""
    return bool(name.strip()) and len(name) <= 100 and name.isprintable()


def is_built_in(label: str) -> bool:
    """Whether a label is taken by the product, in any letter case.

    `sharpen` is not: a user's method of that name takes the control's place in its study.
    """
    family = re.sub(r"(_printed)?(_l\d+)?(_t\d+)?$", "", label.lower())  # As `method_labels` does.
    return family in {*_FAMILIES, *_CALIBRATION, *_ORACLE_LABELS} - {"sharpen"}


def is_papers_method(label: str, most_length_px: int) -> bool:
    """Whether it names one of the paper's methods that the three questions' stages can run."""
    try:
        parsed = parse_label(label, "pixels")
    except ValueError:
        return False
    controls = ("blur", "sharp", "placebo", "sharpen")
    return parsed.family not in controls and (parsed.length_px or 1) <= most_length_px
