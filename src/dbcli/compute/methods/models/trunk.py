"""LPIPS's network, from the AlexNet file that is registered."""

from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

from dbcli.compute.engine.devices import choose_device
from dbcli.compute.methods.models.weights import read_weights
from dbcli.errors import UserError
from dbcli.filedigests import file_digest
from dbcli.vision.lpips import Network, is_trunk


@lru_cache(maxsize=1)
def load_network(path: Path, digest: str, device: str = "cpu") -> Network:
    if not path.is_file() or file_digest(path) != digest:
        raise UserError(f"{path} has changed or gone; name the LPIPS trunk with --lpips-weights.")
    if not is_trunk(trunk := read_weights(path)):
        raise UserError(f"{path} is not AlexNet's weights; give LPIPS torchvision's file of them.")
    package = find_spec("lpips")  # Importing it would cost each worker seconds, for torchvision.
    if package is None or package.origin is None:
        raise UserError("LPIPS needs the `learned` extra on every worker; install it there.")
    heads = Path(package.origin).parent / "weights" / "v0.1" / "alex.pth"
    return Network(trunk, read_weights(heads), str(choose_device(device)))
