"""Compiles LaTeX tables in a two-column paper, and measures what came out."""

import re
import shutil
import subprocess

import pytest

needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="there is no pdflatex")


def compiled(folder, name):
    """Gives what pdflatex printed."""
    line = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", name]
    done = subprocess.run(line, cwd=folder, capture_output=True, check=False)
    log = done.stdout.decode(errors="replace")
    assert done.returncode == 0, log[-2000:]
    return log


def assert_legible(folder, names, columns="twocolumn"):
    """On A4, whose columns are the narrowest in use. Gives the sizes of type, in TeX's points."""
    inputs = "".join(rf"\input{{{name}}}\clearpage " for name in names)
    (folder / "paper.tex").write_text(
        rf"\pdfcompresslevel=0 \documentclass[{columns},a4paper]{{article}}\usepackage{{booktabs}}"
        rf"\begin{{document}}{inputs}\end{{document}}"
    )
    log = compiled(folder, "paper")
    assert re.findall(r"(?:\(\./\S+\s+)?(?:Overfull|LaTeX Warning: Float too large).*", log) == []
    pdf = (folder / "paper.pdf").read_bytes()
    assert set(re.findall(rb"(\S+) 0 0 \S+ \S+ \S+ cm\n", pdf)) <= {b"1"}, "nothing is scaled"
    sizes = {round(float(size) * 72.27 / 72, 1) for size in re.findall(rb"/F\d+ (\S+) Tf", pdf)}
    assert min(sizes) >= 8
    return sizes
