"""Small data sets, studies and warehouses for tests."""

import json
import uuid
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path

import cv2
import duckdb
import numpy as np
from click.testing import CliRunner

from dbcli.cli import main
from dbcli.ingest.images import encode_png
from dbcli.ingest.photographs import photograph
from dbcli.manifests.loading import load_study
from dbcli.warehouse import catalog
from dbcli.warehouse.reader import Snapshot
from dbcli.warehouse.relations import in_creation_order, relations, table_columns

#: Few methods and replicates: a run takes about a second. Further tables may follow it.
QUICK = """
only_stages = ["restoration"]
seeds = { random = [1, 2], placebo = [1, 2] }
[stages.restoration]
methods = ["blur", "fixed_l5", "random_l5"]
measures = ["psnr", "ssim", "estimates"]
contrasts = [["fixed_l5", "random_l5"]]
"""
_FIRST_METRICS = files("dbcli.warehouse.migrations") / "1_to_2/add_metric_declarations.sql"


def cli(*args):
    """Run the command in this process. A traceback fails the test."""
    return CliRunner().invoke(main, [str(arg) for arg in args], catch_exceptions=False)


def compute(warehouse, *args):
    return cli("compute", "--warehouse", warehouse, "--workers", 0, *args)


def query(warehouse, sql, **parameters):
    """Rows as dictionaries."""
    snapshot = Snapshot.of(warehouse)
    try:
        return snapshot.rows(sql, **parameters)
    finally:
        snapshot.close()


def values(warehouse):
    """Every measurement and effect but timings, to compare two warehouses."""
    return [
        query(warehouse, f"from {view} where not ends_with(metric, '_ms') order by all")
        for view in ("measurements", "bootstrap_effects")
    ]


def write_study(folder, text=QUICK, name="quick"):
    path = Path(folder) / f"{name}.toml"
    path.write_text(text, encoding="utf-8")
    return path


def write_image(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(encode_png(pixels))


def make_pair(seed, size=(96, 128)):
    """Blurred and sharp uint8 RGB, cut from a photograph."""
    rng = np.random.default_rng(seed)
    photo = np.rint(photograph("astronaut.png") * 255).astype(np.uint8)
    top, left = (rng.integers(0, 512 - side) for side in size)
    sharp = photo[top : top + size[0], left : left + size[1]].copy()
    return cv2.blur(sharp, (5, 3)), sharp


def write_pairs(root, groups=3, frames=2, size=(96, 128), seed=0):
    """`<root>/g0/blur/0.png` and so on."""
    for group in range(groups):
        for frame in range(frames):
            pair = make_pair([seed, group, frame], size)
            for side, pixels in zip(("blur", "sharp"), pair, strict=True):
                write_image(root / f"g{group}" / side / f"{frame}.png", pixels)
    return root


def study_row(name="s", **changes):
    """A row of `studies` with the paper's settings. Each change updates one section."""
    config = load_study("paper").study.model_dump(mode="json")
    config |= {section: config[section] | own for section, own in changes.items()}
    return {"study": name, "config": json.dumps(config)}


def key(number):
    return str(uuid.UUID(int=number))


@contextmanager
def with_inputs(view, *other_views, **inputs):
    """A connection in which `view` reads the given rows in place of the tables or views so named.

    Columns that the rows leave out are null, and other stored tables are empty. Without given
    declarations, the metrics are those of the first release.
    """
    with duckdb.connect() as db:
        for relation in in_creation_order([view, *other_views, *inputs]):
            name = relation.name
            if relation.folder in ("tables", "macros"):
                db.execute(relation.sql)
            elif name in inputs:
                db.execute(f"create table {name} as from (\n{relation.sql}\n) limit 0")
            else:
                catalog.create(db, relation, {}, checked=False)
            for row in inputs.get(name, ()):
                names = ", ".join(f'"{column}"' for column in row)
                marks = ", ".join("?" * len(row))
                db.execute(f"insert into {name} ({names}) values ({marks})", list(row.values()))
            if name == "metric_declarations":
                db.execute(f"insert into {name} by name\n{_FIRST_METRICS.read_text('utf-8')}")
        yield db


def view_rows(view, **inputs):
    """A few rows in, the view's rows out, as dictionaries in a fixed order."""
    assert view in relations()
    assert view not in table_columns()
    with with_inputs(view, **inputs) as db:
        return db.sql(f"from {view} order by all").to_arrow_table().to_pylist()
