"""The fixed subset (section 3.5) and its calibration and validation sides (section 3.14)."""

import math
from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from dbcli.errors import UserError
from dbcli.manifests.study import Subset
from dbcli.messages import listing
from dbcli.seeds import stable_seed
from dbcli.textfiles import loosely


def choose_subset(rule: Subset, dataset: str, group_of: Mapping[str, str]) -> dict[str, str]:
    """Each member's item ID and side. Depends on IDs alone, never on pixels or results."""
    listed = {member.item_id: member.split for member in rule.members if member.dataset == dataset}
    others = {member.dataset for member in rule.members} - {dataset}
    if misspelt := [name for name in others if loosely(name) == loosely(dataset)]:
        raise UserError(f"subset.members spells {dataset} as '{min(misspelt)}'; correct that.")
    if others and not listed:
        raise UserError(
            f"subset.members lists images of {listing(others)} but "
            f"none of {dataset}; add its rows, or correct the name."
        )
    if unknown := listed.keys() - group_of.keys():
        raise UserError(
            f"subset.members names images that {dataset} lacks ({listing(unknown)}); "
            "write each ID as <group>/<frame>, without the extension."
        )
    members = sorted(listed) or _sample(rule, dataset, group_of)
    if not any(listed.values()):
        calibration = _calibration_groups(rule, dataset, {group_of[item] for item in members})
    elif unsplit := [item for item in members if not listed[item]]:
        raise UserError(
            f"subset.members gives no split for {listing(unsplit)} of {dataset}; give every image "
            "one, or none."
        )
    else:
        calibration = {group_of[item] for item in members if listed[item] == "calibration"}
        if mixed := calibration & {group_of[i] for i in members if listed[i] != "calibration"}:
            raise UserError(
                f"subset.members puts {listing(mixed)} of {dataset} on both sides of the split; "
                "give all images of a group the same side."
            )
    return {i: "calibration" if group_of[i] in calibration else "validation" for i in members}


def _sample(rule: Subset, dataset: str, group_of: Mapping[str, str]) -> list[str]:
    groups = defaultdict(list)
    for item_id in sorted(group_of):
        groups[group_of[item_id]].append(item_id)
    wanted = rule.per_group_in.get(dataset, rule.per_group)
    members: list[str] = []
    for group_id, items in groups.items():
        rng = np.random.default_rng(stable_seed(rule.seed, f"{dataset}:{group_id}"))
        drawn = rng.choice(len(items), size=min(wanted, len(items)), replace=False)
        members += [items[index] for index in sorted(drawn)]
    return members


def _calibration_groups(rule: Subset, dataset: str, groups: set[str]) -> set[str]:
    """A fifth, rounded up, gives the paper's 3 of 11 and 10 of 50. One is left to validate."""
    wanted = math.ceil(round(rule.calibration_share * len(groups), 9))
    ordered = sorted(groups, key=lambda group: stable_seed(rule.seed, f"split:{dataset}:{group}"))
    return set(ordered[: min(wanted, len(groups) - 1)])
