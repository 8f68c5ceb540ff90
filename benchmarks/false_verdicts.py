"""How often the test of stretches rejects a mean change of zero, for several kinds of change.

`python -m benchmarks.false_verdicts` prints the table of docs/verdicts.md. It runs the test
alone: the floor and the other conditions can only lower these rates.
"""

import numpy as np
import scipy.signal

from dbcli.stats.signflip import sign_flip_p

TRIALS, SIZES = 20_000, (6, 20, 200, 2000)


def alike(correlation):
    def changes(rng, size):
        noise = rng.normal(size=(size[0], size[1] + 100))
        return scipy.signal.lfilter([1], [1, -correlation], noise)[:, 100:]

    return changes


KINDS = {
    "Independent and symmetric": lambda rng, size: rng.normal(size=size),
    "Skewed: exponential": lambda rng, size: rng.exponential(size=size) - 1,
    "Strongly skewed: log-normal": lambda rng, size: rng.lognormal(size=size) - np.exp(0.5),
    "Neighbours correlate by 0.3": alike(0.3),
    "Neighbours correlate by 0.6": alike(0.6),
}


def main():
    rng = np.random.default_rng(0)
    print(f"| Changes | {' | '.join(f'{size:,} stretches' for size in SIZES)} |")
    print("|---|" + "--:|" * len(SIZES))
    for name, changes in KINDS.items():
        p_values = (sign_flip_p(changes(rng, (TRIALS, n)), seed=1, resamples=1999) for n in SIZES)
        print(f"| {name} | {' | '.join(f'{np.mean(p <= 0.05):.1%}' for p in p_values)} |")


if __name__ == "__main__":
    main()
