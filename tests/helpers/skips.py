"""A few lines that say which tests were skipped, and how to run them."""

from collections import Counter

NO_SAMPLES = "no real samples. Set DBCLI_TEST_DATA to their folder"
NO_EXTRAS = "an extra is missing. Run `make test EXTRAS=dev,cluster,learned,restormer`"


def summary(reports):
    """One line for each reason. pytest counts a file that is skipped whole as one skip."""
    tests, files = Counter(), Counter()
    for report in reports:
        counts = tests if "::" in report.nodeid else files
        counts[_reason(report)] += 1
    return [
        f"Skipped {_amount(tests[reason], files[reason])}: {reason}."
        for reason, _ in (tests + files).most_common()
    ]


def _reason(report):
    _, _, reason = report.longrepr
    reason = reason.removeprefix("Skipped: ")
    return NO_EXTRAS if reason.startswith("could not import") else reason


def _amount(n_tests, n_files):
    counts = {"test": n_tests, "whole file": n_files}
    return " and ".join(
        f"{count} {noun}" if count == 1 else f"{count} {noun}s"
        for noun, count in counts.items()
        if count
    )
