"""Plain text as LaTeX source, and the room that it takes there."""

import re
import string
import unicodedata
from functools import cache, lru_cache

from dbcli.reports.content import visible

_MARKS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327"
_ACCENTS = dict(zip(_MARKS, "`'^~=u.\"rHvc", strict=True))
_MATHS = {
    "−": "-", "<": "<", ">": ">", "|": "|", "×": r"\times", "±": r"\pm",
    "·": r"\cdot", "≈": r"\approx", "≥": r"\geq", "≤": r"\leq", "→": r"\rightarrow", "²": "^2",
    "↑": r"\uparrow", "↓": r"\downarrow", "▲": r"\bigtriangleup", "▼": r"\bigtriangledown",
    "○": r"\circ", "†": r"\dagger", "‡": r"\ddagger", "Δ": r"\Delta", "α": r"\alpha",
    "ρ": r"\rho", "σ": r"\sigma", "τ": r"\tau", "θ": r"\theta", "\\": r"\backslash",
    "λ": r"\lambda", "{": r"\{", "}": r"\}", "$": r"\$",
}  # fmt: skip
_SPELT = {
    **{c: f"\\{c}" for c in "&%#_"},
    **{c: f"{{{c}}}" for c in "[]*"},  # After `\\`, these would be read as its arguments.
    **{c: f"${name}$" for c, name in _MATHS.items()},
    "~": r"\~{}", "^": r"\^{}", "`": r"\`{}", '"': r"\texttt{\char34}", "–": "--{}", "—": "---{}",
    "ß": r"\ss{}", "ø": r"\o{}", "Ø": r"\O{}", "ł": r"\l{}", "Ł": r"\L{}", "æ": r"\ae{}",
    "’": "'", "‘": "`{}", "“": "``", "”": "''", "…": r"\dots{}", "°": r"\r{}",
}  # fmt: skip
#: Widths in ems, rounded up from Computer Modern's. Times and most other fonts are narrower.
_EMS = {
    character: ems
    for ems, characters in {
        0.28: "il.,:;'!|[]’‘·", 0.34: " fj-", 0.4: "rst()I", 0.45: "cez",
        0.5: "0123456789ago°²/*$?–↑↓†‡{}\\_", 0.56: "bdhknpquvxySJ", 0.73: "wBCEFLPTZ",
        0.79: "ADGHKNOQRUVXY+−=<>±×≈≥≤&@", 0.84: "m%#Δ", 1.03: "MW",
    }.items()
    for character in characters
}  # fmt: skip
_CODE_POINT_EMS = 5.5
#: Computer Modern's small sizes are drawn wider, and so is its bold.
_STRETCH, _BOLD = {8: 1.065, 9: 1.03, 10: 1.0}, 1.16


def escape(text: str) -> str:
    # Pairs of these would join into a dash or a quotation mark.
    parts = re.split(r"(?<=-)(?=-)|(?<=')(?=')", unicodedata.normalize("NFC", visible(text)))
    return r"\kern0pt{}".join("".join(map(_character, part)) for part in parts)


@lru_cache(maxsize=4096)
def width_pt(text: str, size_pt: int, bold: bool = False) -> float:
    return sum(map(_ems, visible(text))) * size_pt * _STRETCH[size_pt] * (_BOLD if bold else 1)


def words(text: str) -> list[str]:
    """An arrow stays with the name before it, and an equals sign with both of its sides."""
    return re.split(r"(?<!=) (?![↑↓=])", text)


def wrapped(text: str, room_pt: float, size_pt: int, bold: bool = False) -> list[str]:
    """In lines that fit the room. A word that is wider, such as a digest, is broken."""
    if width_pt(text, size_pt, bold) <= room_pt:
        return [text]
    lines: list[str] = []
    for word in words(text):
        if lines and width_pt(f"{lines[-1]} {word}", size_pt, bold) <= room_pt:
            lines[-1] += f" {word}"
            continue
        lines.append("")
        for character in word:
            if lines[-1] and width_pt(lines[-1] + character, size_pt, bold) > room_pt:
                lines.append("")
            lines[-1] += character
    return lines


@cache
def _ems(character: str) -> float:
    if "U+" in _character(character):
        return _CODE_POINT_EMS
    return _EMS.get(unicodedata.normalize("NFD", character)[0], 1.03)


def _character(character: str) -> str:
    if character in _SPELT or character.isascii():
        return _SPELT.get(character, character)
    parts = unicodedata.normalize("NFD", character)
    if parts[0] in string.ascii_letters and parts[1:] in _ACCENTS:
        return f"\\{_ACCENTS[parts[1]]}{{{parts[0]}}}"
    # pdflatex stops at a character that it has no font for, so it is given the code point.
    return rf"\ifdefined\Umathchar {character}\else{{[U+{ord(character):04X}]}}\fi{{}}"
