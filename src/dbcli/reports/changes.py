"""A row of `answers` as words: "143 → 262 matches (+83%), in 11 of 11 stretches"."""

from dbcli.messages import count
from dbcli.reports.cells import decimals, interval, number
from dbcli.warehouse.reader import Row

_UNITS = {
    "net_matches": "matches",
    "net_anchored": "matches",
    "step_accuracy": "accuracy",
}


def change(row: Row) -> str:
    """The baseline's and the method's mean, and the change in percent where that makes sense."""
    before, after = row["baseline_value"], row["value"]
    if before is None or after is None:
        return ""
    counts = row["quantity"] in ("net_matches", "net_anchored")
    usual = 0 if counts and abs(before) >= 100 else _usual_decimals(row)
    spec = f".{decimals(usual, after - before)}f"
    text = f"{number(before, spec)} → {number(after, spec)} {unit(row)}".rstrip()
    # Decibels are a ratio already, and a share of next to nothing would be huge and mean nothing.
    if row["unit"] == "dB" or before < 10 ** (1 - _usual_decimals(row)):
        return text
    share = (after - before) / before
    return f"{text} ({number(share, '+.0%' if abs(share) >= 0.01 else '+.1%')})"


def tally(row: Row) -> str:
    """How many scenes, stretches or recordings changed. After `helps`, they got better."""
    if row["scope"] == "scenes":
        units = count(row["n_units"], "scene")
    elif row["tracker"]:
        units = count(row["n_units"], "recording")
    else:
        units = f"{row['n_units']:,} {'stretch' if row['n_units'] == 1 else 'stretches'}"
    # A verdict on scenes weighs them alike, and the two means weigh their frames.
    decided = row["verdict"] != "inconclusive" and row["mean"] is not None
    if decided and (row["value"] - row["baseline_value"]) * row["mean"] < -1e-12:
        units += ", but the larger scenes go the other way"
    if row["verdict"] == "hurts":
        return f"worse in {row['worse_units']:,} of {units}"
    side = "" if row["verdict"] == "helps" else "better "
    return f"{side}in {row['better_units']:,} of {units}"


def reading(row: Row) -> str:
    return ", ".join(filter(None, [change(row), tally(row)]))


def median(row: Row) -> str:
    """What the test of scenes is about. Empty with fewer than six."""
    if row["scope"] != "scenes" or row["effect"] is None:
        return ""
    size, ends = effect(row)
    return " ".join(["median", size, *ends])


def surprise(row: Row) -> str:
    """Why an answer is inconclusive although its interval excludes zero. Else empty."""
    low, high = row["ci_low"], row["ci_high"]
    if row["verdict"] != "inconclusive" or low is None or high is None or low <= 0 <= high:
        return ""
    if row["reason_code"] in ("no_change", "scenes_disagree"):
        return "the interval excludes zero, but too few changes exceed noise"
    return f"the interval excludes zero, but {row['reason']}"


def effect(row: Row) -> tuple[str, tuple[str, ...]]:
    """A row's effect and interval, to decimals that show the signs on which a verdict rests."""
    ends = () if row["verdict"] == "inconclusive" else (row["ci_low"], row["ci_high"])
    usual = _usual_decimals(row) if abs(row["effect"] or 0) < 100 else 0
    spec = f"+.{max(decimals(usual, value) for value in (row['effect'], *ends))}f"
    return number(row["effect"], spec), interval(row["ci_low"], row["ci_high"], spec)


def unit(row: Row) -> str:
    """What follows a number of this row's metric in a sentence."""
    if row.get("tracker"):
        return "m of ATE" if row["quantity"] == "ate_rmse_m" else "flow agreement"
    return row["unit"] or _UNITS.get(row["quantity"], "")


def _usual_decimals(row: Row) -> int:
    return 3 if row["decimals"] is None else row["decimals"]
