"""Reading PyTorch weights without running any code that the file holds."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file

from dbcli.errors import UserError


def read_weights(path: Path) -> Mapping[str, Any]:
    try:
        if path.suffix.lower() == ".safetensors":
            content = load_file(path)
        else:
            content = torch.load(path, map_location="cpu", weights_only=True)
    except MemoryError:
        raise
    except Exception:  # Each kind of damage raises an error of its own.
        content = None
    if not isinstance(content, Mapping):
        raise UserError(
            f"{path} is damaged or holds more than weights, and pickled code is never run; "
            "save it with torch.save(model.state_dict(), ...)."
        )
    return content
