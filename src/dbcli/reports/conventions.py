"""Which PSNR and which SSIM: in words for a caption, and as each data set's papers have them."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from dbcli.reports.source import Source

_GAUSSIAN = "a Gaussian window of σ = 1.5"
_ALIGNED = "after RealBlur's gain and homography alignment"
#: Each completes "PSNR is ...".
VARIANTS = {
    "psnr": "of unrounded grey intensities",
    "psnr_rgb": "over the three channels, unrounded",
    "psnr_8bit": "over the three channels, rounded to 8 bits{crop}",
    "psnr_y": "BasicSR's, on the luma of 8-bit RGB{crop}",
    "psnr_aligned": f"over the three channels, {_ALIGNED}",
    "ssim": "scikit-image's, with a uniform {side} × {side} window, on grey intensities",
    "ssim_rgb": "scikit-image's, with a uniform {side} × {side} window, on each channel",
    "ssim_gaussian": f"BasicSR's, with {_GAUSSIAN} on each channel of 8-bit RGB{{crop}}",
    "ssim_y": f"BasicSR's, with {_GAUSSIAN} on the luma of 8-bit RGB{{crop}}",
    "ssim_matlab": f"MATLAB's, with {_GAUSSIAN} on 8-bit RGB as one 3-D volume{{crop}}",
    "ssim_aligned": f"with {_GAUSSIAN} on each channel, {_ALIGNED}",
}
_STAND_INS = (("psnr_rgb", "psnr"), ("ssim_gaussian", "ssim_rgb", "ssim"))


def defined(source: Source, metrics: Iterable[str], *, by_name: bool = False) -> str:
    """A sentence for each PSNR and SSIM among these. `by_name` is for tables that show no label."""
    pixels, wanted = source.settings.pixels, set(metrics)
    crop = f", less a border of {pixels.crop_border_px} px" if pixels.crop_border_px else ""
    return " ".join(
        f"{metric if by_name else source.metrics[metric]['label']} is "
        f"{phrase.format(side=pixels.ssim_window_px, crop=crop)}."
        for metric, phrase in VARIANTS.items()
        if metric in wanted
    )


@dataclass(frozen=True)
class CustomaryMetrics:
    #: The PSNR and the SSIM to show, as far as there are any.
    metrics: list[str]
    #: For the caption: whose convention that is, or that it is not the customary one.
    remark: str


def convention(source: Source, dataset: str, measured: Collection[str]) -> CustomaryMetrics:
    """The data set's customary pair. For one that was not measured, the nearest stands in."""
    sql = "from dataset_conventions where study = $study and dataset = $dataset"
    [row] = source.query(sql, dataset=dataset).rows
    customary = [row["psnr_metric"], row["ssim_metric"]]
    nearest = (
        next((metric for metric in (usual, *others) if metric in measured), None)
        for usual, others in zip(customary, _STAND_INS, strict=True)
    )
    shown, public = list(filter(None, nearest)), row["public_set"]
    if not public or not shown:
        return CustomaryMetrics(shown, "")
    label = source.dataset_label(dataset)
    if not set(shown) <= set(customary):
        remark = f"Papers on {public} report {' and '.join(customary)}, which are not here"
    elif source.settings.pixels.crop_border_px and any("{crop}" in VARIANTS[m] for m in shown):
        remark = f"Papers on {public} crop no border"
    else:
        remark = f"On {label}, PSNR and SSIM are as papers on {public} have them"
        sql = "from note_official_counts where dataset = $dataset"
        for size in source.query(sql, dataset=dataset).rows:
            pairs = f"{size['n_items']:,} pairs for their {size['official_items']:,}"
            remark += f", but of a {size['extent']} set ({pairs})"
        return CustomaryMetrics(shown, f"{remark}.")
    return CustomaryMetrics(shown, f"{remark}, so do not set {label}'s figures beside theirs.")
