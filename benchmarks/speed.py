"""dbcli against plain implementations on the real samples, in turn and on one thread each.

python -m benchmarks.speed [NAME ...]
"""

from contextlib import nullcontext
from pathlib import Path

import click

from benchmarks import conventions, networks, stages, steps, videos, waiting
from benchmarks.samples import samples_option
from benchmarks.timing import one_core
from dbcli.vision.warm_up import prepare_measuring

BENCHMARKS = {
    benchmark.__name__: benchmark
    for benchmark in (
        steps.deconvolution,
        steps.pixels,
        conventions.conventions,
        conventions.score,
        steps.matching,
        steps.exposure,
        steps.bootstrap,
        stages.restoration,
        stages.oracle,
        stages.features,
        stages.odometry,
        stages.workers,
        steps.perceptual,
        steps.aligned,
        waiting.screen,
        waiting.recording,
        videos.video,
        waiting.epoch,
        waiting.one_more,
        waiting.again,
        waiting.screen_workers,
        networks.stand_in,
        networks.checkpoint,
    )
}
_ON_ALL_CORES = ("workers", "one_more", "stand_in", "checkpoint")


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(BENCHMARKS)))
@samples_option
def main(names: tuple[str, ...], samples: Path) -> None:
    """Print a Markdown table of ratios. Run it while the machine is idle."""
    prepare_measuring()  # The baselines get the same thread limits and allocator settings.
    click.echo("| Work | Baseline | dbcli | Ratio | Target |\n|---|--:|--:|--:|--:|")
    for name in names or BENCHMARKS:
        with nullcontext() if name.endswith(_ON_ALL_CORES) else one_core():
            for work, baseline_s, dbcli_s, target in BENCHMARKS[name](samples):
                ratio = baseline_s / dbcli_s
                times = f"{_time(baseline_s)} | {_time(dbcli_s)}"
                click.echo(f"| {work} | {times} | {ratio:.{1 if ratio > 3 else 2}f}× | {target} |")


def _time(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


if __name__ == "__main__":
    main()
