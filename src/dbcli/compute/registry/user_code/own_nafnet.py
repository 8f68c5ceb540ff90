"""A user's own NAFNet runs as it was trained, and only the official one with TLC.

A NAFNet's row of `methods` means TLC unless it has the option `tlc=false`. The option is added
here, and gives the method other keys.
"""

import json
import re
from collections.abc import Iterable
from dataclasses import replace

from dbcli.compute.registry.user_code.specs import Binding
from dbcli.filedigests import file_digest
from dbcli.manifests.study import Study
from dbcli.warehouse.reader import Row

_OFFICIAL_NAME = re.compile(r"(?i)NAFNet-GoPro-width(32|64)")


def as_trained(binding: Binding, study: Study, examined: Iterable[Row]) -> Binding:
    """`examined` are rows of `methods`, of which one may say what these weights are."""
    is_control = binding.label.lower() in study.subset.only_methods
    if "tlc" in binding.options or is_control or _OFFICIAL_NAME.fullmatch(binding.path.stem):
        return binding
    for row in examined:
        details = json.loads(row["details"])
        unofficial = details.get("architecture") == "NAFNet" and not details.get("official_weights")
        if (
            unofficial
            and binding.kind == "checkpoint"
            and row["digest"] == file_digest(binding.path)
        ):
            return replace(binding, options={**binding.options, "tlc": "false"})
    return binding
