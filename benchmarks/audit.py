"""What the audit adds to `screen` with one folder of outputs, on 720p pairs in eleven groups.

python -m benchmarks.audit SCRATCH_FOLDER   # Needs about 4 GB.
"""

import time
from pathlib import Path
from unittest.mock import patch

import click
import cv2

import dbcli
from benchmarks.samples import OFFICIAL, samples_option, write_variants
from dbcli.compute import pipeline


@click.command()
@click.argument("scratch", type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
@click.option("--pairs", default=1111, help="Default: as many as GoPro's test set has.")
@samples_option
def main(scratch: Path, pairs: int, samples: Path) -> None:
    """Print the processor time of the audit and of the whole run, which is done in one process."""
    names = [(f"g{number % 11}", f"{number}.png") for number in range(pairs)]
    files = [tuple(scratch / "data" / g / side / n for side in ("blur", "sharp")) for g, n in names]
    write_variants(samples, files, OFFICIAL["gopro"][1])
    (scratch / "outputs").mkdir()
    for (group, name), both in zip(names, files, strict=True):
        blurred, sharp = (cv2.imread(str(file)) for file in both)
        cv2.imwrite(str(scratch / "outputs" / f"{group}-{name}"), blurred // 2 + sharp // 2)
    spent, audit = [], pipeline.audit

    def timed(*arguments: object) -> None:
        start = time.process_time()
        audit(*arguments)
        spent.append(time.process_time() - start)

    start = time.process_time()
    with patch.object(pipeline, "audit", timed):
        dbcli.run(
            warehouse=scratch / "warehouse",
            study="screen",
            data={"gopro": scratch / "data"},
            methods={"ours": scratch / "outputs"},
            workers=0,
            lpips_weights="off",
        )
    rest = time.process_time() - start - sum(spent)
    click.echo(f"Audit {sum(spent):.1f} s, the rest {rest:.0f} s: {sum(spent) / rest:.2%} more.")


if __name__ == "__main__":
    main()
