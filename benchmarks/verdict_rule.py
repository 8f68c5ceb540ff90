"""False verdicts and power of the verdict rule and its rivals, on simulated group means.

    python benchmarks/verdict_rule.py [--methods 4000]

Prints the Markdown tables of docs/verdicts.md. A simulated method has 11 independent cells,
which is harder on a rule than real, correlated ones. The placebo's jitter, which only removes
verdicts, is left out.
"""

from collections.abc import Callable
from functools import partial

import click
import numpy as np
from scipy import stats
from threadpoolctl import threadpool_limits

from dbcli.arrays import Array
from dbcli.stats import verdict
from dbcli.stats.bootstrap import draw_counts
from dbcli.stats.signflip import sign_flip_p

CELLS, ALPHA, SEED = 11, 0.05, 20260901
LEVEL = ALPHA / CELLS

Draw = Callable[[np.random.Generator, tuple[int, int]], Array]

#: Each has a mean of exactly zero.
NULLS: dict[str, Draw] = {
    "normal": lambda rng, shape: rng.standard_normal(shape),
    "heavy tails (t, 3 df)": lambda rng, shape: rng.standard_t(3, shape),
    "zero variance": lambda rng, shape: np.zeros(shape),
    "sparse ±1 (10% each)": lambda rng, shape: rng.choice([-1.0, 0, 1], shape, p=[0.1, 0.8, 0.1]),
    "skewness 1 (gamma)": lambda rng, shape: rng.gamma(4, size=shape) - 4,
    "skewness 2 (exponential)": lambda rng, shape: rng.exponential(size=shape) - 1,
    "skewness 6 (lognormal)": lambda rng, shape: rng.lognormal(size=shape) - np.exp(0.5),
    "rare disaster (1 in 10)": lambda rng, shape: (
        np.where(rng.random(shape) < 0.1, -9, 1) + rng.normal(0, 0.3, shape)
    ),
}

EFFECTS: dict[str, Draw] = {
    "normal, mean 0.5 SD": lambda rng, shape: rng.normal(0.5, 1, shape),
    "normal, mean 1 SD": lambda rng, shape: rng.normal(1, 1, shape),
    "normal, mean 2 SD": lambda rng, shape: rng.normal(2, 1, shape),
    "normal, mean 3 SD": lambda rng, shape: rng.normal(3, 1, shape),
    "near a ceiling, mean 4 SD": lambda rng, shape: 5 - rng.exponential(size=shape),
    # Errors that differ severalfold between sequences, each cut by about half.
    "ATE halved": lambda rng, shape: rng.lognormal(0, 0.8, shape) * rng.normal(0.5, 0.15, shape),
}


def simulate(draw: Draw, contrasts: int, groups: int, *, unequal: bool, seed: int = SEED) -> Array:
    """(contrasts, groups) group means.

    Unequal groups hold 1 to 100 items, and a tenth of an item's variance is its group's.
    """
    rng = np.random.default_rng([seed, groups, unequal])
    means = draw(rng, (contrasts, groups))
    return means * np.sqrt(0.1 + 0.9 / np.geomspace(1, 100, groups).round()) if unequal else means


def any_verdict(rejected: Array) -> float:
    """The share of methods with a verdict in any of their cells."""
    return float(rejected.reshape(-1, CELLS).any(axis=1).mean())


def chosen_rule(means: Array) -> Array:
    return verdict.p_values(verdict.GroupMeans.of(means)) <= LEVEL


def all_rules(means: Array) -> dict[str, Array]:
    """Which contrasts each rule gives a verdict."""
    sample, groups = verdict.GroupMeans.of(means), means.shape[1]
    with np.errstate(divide="ignore", invalid="ignore"):
        t = sample.mean / sample.spread * np.sqrt(groups)
        # Hall's (1992) monotone form of the skewness correction.
        a = sample.skewness / (3 * np.sqrt(groups))
        corrected = t + a * t**2 + a**2 * t**3 / 3 + a / 2
    critical = stats.t.isf(LEVEL / 2, groups - 1)
    student, hall = np.abs(t) > critical, np.abs(corrected) > critical
    flips = _screened(lambda rows, n: sign_flip_p(rows, seed=SEED, resamples=n), means)
    percentile = _screened(partial(_bootstrap_p, studentised=False), means) <= LEVEL
    bootstrap_t = _screened(partial(_bootstrap_p, studentised=True), means) <= LEVEL
    return {
        "**Chosen**": chosen_rule(means),
        "Percentile bootstrap": percentile,
        "t": student,
        "Sign flip": flips <= LEVEL,
        "Hall's t": hall,
        "Bootstrap-t": bootstrap_t,
        "t and sign flip": student & (flips <= LEVEL),
        "t and bootstrap-t": student & bootstrap_t,
    }


def _screened(test: Callable[[Array, int], Array], means: Array) -> Array:
    """P-values. Only those that a rough pass finds small get the full number of resamples."""
    p = test(means, 100)
    small = np.flatnonzero(p < 0.08)
    for block in np.array_split(small, len(small) // 500 + 1):
        p[block] = test(means[block], 4000)
    return p


def _bootstrap_p(means: Array, resamples: int, *, studentised: bool) -> Array:
    """Twice the smaller tail. A resample without spread counts against a verdict."""
    groups, mean = means.shape[1], means.mean(axis=1, keepdims=True)
    weights, centred = draw_counts(SEED, resamples, groups).T / groups, means - mean
    shift = centred @ weights
    if studentised:
        spread = np.sqrt(np.maximum(centred**2 @ weights - shift**2, 0))
        excess = shift * means.std(axis=1, keepdims=True) - mean * spread
    else:
        excess = shift + mean
    return 2 * np.minimum((excess >= 0).mean(axis=1), (excess <= 0).mean(axis=1))


def _print_table(title: str, rows: dict[tuple[str, int], dict[str, float]], digits: int) -> None:
    names = list(next(iter(rows.values())))
    print(f"| {title} | Groups | {' | '.join(names)} |\n|---|{'--:|' * (len(names) + 1)}")
    for (name, groups), rates in rows.items():
        cells = " | ".join(f"{100 * rate:.{digits}f}" for rate in rates.values())
        print(f"| {name} | {groups} | {cells} |")
    print()


@click.command()
@click.option("--methods", default=4000, help="Simulated methods for each row.")
def main(methods: int) -> None:
    false, power = {}, {}
    for name, draw in NULLS.items():
        for groups in (3, 5, 7, 11, 50):
            equal, unequal = (
                all_rules(simulate(draw, methods * CELLS, groups, unequal=each))
                for each in (False, True)
            )
            false[name, groups] = {
                r: max(any_verdict(equal[r]), any_verdict(unequal[r])) for r in equal
            }
    print("Methods with any false verdict, in %: the worse of equal and unequal groups.\n")
    _print_table("No true effect", false, 1)
    for name, draw in EFFECTS.items():
        for groups in (7, 10, 50):
            rules = all_rules(simulate(draw, methods, groups, unequal=False))
            power[name, groups] = {rule: rejected.mean() for rule, rejected in rules.items()}
    print("Cells with a verdict, in %.\n")
    _print_table("True effect", power, 0)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
