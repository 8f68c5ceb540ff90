"""PSNR and SSIM as restoration papers compute them: on 8-bit levels, with a Gaussian window.

With s = a + b and d = a − b, the SSIM of Wang, Bovik, Sheikh and Simoncelli (2004) is

    (1 − 2 μd² / (μs² + μd² + 2 C1)) · (1 − 2 σd² / (σs² + σd² + 2 C2)).

That form needs four local means, not five, and keeps its digits in float32. The means of the three
channels serve both colour SSIMs, since MATLAB's window is the same one with a third axis.
"""

import cv2
import numpy as np

from dbcli.arrays import Array, Image
from dbcli.errors import UserError
from dbcli.vision.compiling import njit
from dbcli.vision.conversion import to_bytes
from dbcli.vision.pixels import psnr_of

WINDOW_PX = 11
_REACH = WINDOW_PX // 2
_BELL = np.exp(-(np.arange(-_REACH, _REACH + 1) ** 2) / (2 * 1.5**2))
_BELL /= _BELL.sum()
#: From the window's centre outwards.
_TAPS = tuple(_BELL[_REACH:].astype(np.float32))
#: The window along the colour axis, whose ends MATLAB repeats: the weights of R, G and B at each.
_MIXES = np.array(
    [np.bincount(np.clip(np.arange(WINDOW_PX) - _REACH + at, 0, 2), _BELL) for at in range(3)],
    np.float32,
)
#: ITU-R BT.601 luma, from 16 to 235.
_LUMA = tuple(np.float32(weight / 255) for weight in (65.481, 128.553, 24.966))
#: Twice the value of mid-grey. It is subtracted from the sums to keep their squares small.
_MIDDLE, _MIDDLE_Y = np.float32(255), np.float32(16 + 235)
_TWO_C1, _TWO_C2 = (np.float32(2 * (k * 255) ** 2) for k in (0.01, 0.03))

_compiled = njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})


def rounded_planes(image: Image, border_px: int = 0) -> Array:
    """An RGB image as a PNG file would hold it, less a border: uint8 (3, height, width)."""
    height, width = (side - 2 * border_px for side in image.shape[:2])
    if min(height, width) < WINDOW_PX:
        cropped = f" after a border of {border_px} px is cropped" if border_px else ""
        raise UserError(
            f"An image of {image.shape[1]}x{image.shape[0]} is too small for SSIM, which needs "
            f"{WINDOW_PX} pixels a side{cropped}."
        )
    planes = np.empty((3, height, width), np.uint8)
    levels = to_bytes(image[border_px : border_px + height, border_px : border_px + width])
    cv2.split(levels, list(planes))
    return planes


def conventional_scores(candidate: Array, reference: Array) -> dict[str, float]:
    """The five conventional PSNRs and SSIMs. Both arguments come from `rounded_planes`."""
    _, height, width = reference.shape
    columns = _column_sums(candidate, reference)
    inner = columns[:2, _REACH:-_REACH].sum(axis=1) / ((height - 2 * _REACH) * (width - 2 * _REACH))
    volume, luma_error = columns[2:].sum(axis=1) / (height * width)
    flat = (planes.reshape(-1, width) for planes in (candidate, reference))
    return {
        "psnr_8bit": psnr_of(cv2.norm(*flat, cv2.NORM_L2SQR) / reference.size / 255**2),  # type: ignore[call-overload]
        "psnr_y": psnr_of(luma_error / 255**2),
        "ssim_gaussian": float(inner[0] / 3),
        "ssim_y": float(inner[1]),
        "ssim_matlab": float(volume / 3),
    }


@_compiled
def _column_sums(first: Array, second: Array) -> Array:
    """One pass down the image, whose edges are repeated. Gives four sums for each column.

    They are of the channels' SSIMs and of the luma's SSIM, both over the rows that the whole window
    fits, and of the volume's SSIMs and the luma's squared error, both over all rows.
    """
    _, height, width = first.shape
    # The last rows of s and d for R, G, B and Y, and the local means of each and of its square.
    recent = np.empty((8, WINDOW_PX, width), np.float32)
    tall = np.empty((2, width + 2 * _REACH), np.float32)
    means = np.empty((4, 4, width), np.float32)
    mixed = np.empty((4, width), np.float32)
    sums = np.zeros((4, width))
    for y in range(-_REACH, height):
        if y + _REACH < height:
            _read_row(first, second, y + _REACH, recent, sums[3])
        if y < 0:
            continue
        inside = _REACH <= y < height - _REACH
        for plane in range(8 if inside else 6):
            _down(recent[plane], y, height, tall[0, _REACH:], tall[1, _REACH:])
            for power in range(2):
                _across(tall[power], means[plane // 2, 2 * (plane % 2) + power])
        if inside:
            for channel in range(3):
                _add_ssim(means[channel], _MIDDLE, sums[0])
            _add_ssim(means[3], _MIDDLE_Y, sums[1])
        for channel in range(3):
            _mix(means, _MIXES[channel], mixed)
            _add_ssim(mixed, _MIDDLE, sums[2])
    return sums


@_compiled
def _read_row(first: Array, second: Array, y: int, recent: Array, luma_errors: Array) -> None:
    slot = y % WINDOW_PX
    for channel in range(3):
        a, b = first[channel, y], second[channel, y]
        s, d = recent[2 * channel, slot], recent[2 * channel + 1, slot]
        for x in range(len(a)):
            one, other = np.float32(a[x]), np.float32(b[x])
            s[x], d[x] = one + other - _MIDDLE, one - other
    for kind in range(2):
        red, green, blue = recent[kind, slot], recent[2 + kind, slot], recent[4 + kind, slot]
        luma = recent[6 + kind, slot]
        for x in range(len(luma)):
            luma[x] = _LUMA[0] * red[x] + _LUMA[1] * green[x] + _LUMA[2] * blue[x]
    for x in range(len(luma_errors)):
        luma_errors[x] += luma[x] * luma[x]


@_compiled
def _down(rows: Array, y: int, height: int, mean: Array, mean_square: Array) -> None:
    """The window's vertical pass, over a row's values and their squares."""

    def row(offset: int) -> Array:
        return rows[min(max(y + offset, 0), height - 1) % WINDOW_PX]

    centre = row(0)
    up1, up2, up3, up4, up5 = row(-1), row(-2), row(-3), row(-4), row(-5)
    down1, down2, down3, down4, down5 = row(1), row(2), row(3), row(4), row(5)
    for x in range(len(centre)):
        mid = centre[x]
        a, b, c, d, e = up1[x], up2[x], up3[x], up4[x], up5[x]
        f, g, h, i, j = down1[x], down2[x], down3[x], down4[x], down5[x]
        mean[x] = _weighted(mid, a + f, b + g, c + h, d + i, e + j)
        mean_square[x] = _weighted(
            mid * mid, a * a + f * f, b * b + g * g, c * c + h * h, d * d + i * i, e * e + j * j
        )


@_compiled
def _across(row: Array, out: Array) -> None:
    """The horizontal pass. `row` has room at both ends, into which its edges are repeated."""
    for x in range(_REACH):
        row[x], row[-1 - x] = row[_REACH], row[-1 - _REACH]
    for x in range(len(out)):
        out[x] = _weighted(
            row[x + 5],
            row[x + 4] + row[x + 6],
            row[x + 3] + row[x + 7],
            row[x + 2] + row[x + 8],
            row[x + 1] + row[x + 9],
            row[x] + row[x + 10],
        )


@_compiled
def _weighted(mid: float, a: float, b: float, c: float, d: float, e: float) -> float:
    """The centre, then the sum of the two values at each distance from it."""
    return _TAPS[5] * e + _TAPS[4] * d + _TAPS[3] * c + _TAPS[2] * b + _TAPS[1] * a + _TAPS[0] * mid


@_compiled
def _mix(means: Array, weights: Array, out: Array) -> None:
    of_red, of_green, of_blue = weights[0], weights[1], weights[2]
    for moment in range(4):
        red, green, blue, mixed = means[0, moment], means[1, moment], means[2, moment], out[moment]
        for x in range(len(mixed)):
            mixed[x] = of_red * red[x] + of_green * green[x] + of_blue * blue[x]


@_compiled
def _add_ssim(means: Array, middle: float, sums: Array) -> None:
    mean_s, square_s, mean_d, square_d = means[0], means[1], means[2], means[3]
    for x in range(len(sums)):
        s, d = mean_s[x], mean_d[x]
        light, shift = (s + middle) * (s + middle) + _TWO_C1, d * d
        spread, error = square_s[x] - s * s + _TWO_C2, square_d[x] - shift
        sums[x] += (light - shift) * (spread - error) / ((light + shift) * (spread + error))
