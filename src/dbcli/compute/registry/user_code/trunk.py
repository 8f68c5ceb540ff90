"""Finding the AlexNet weights that LPIPS needs, and registering them in `resources`."""

import os
import shutil
from collections.abc import Collection
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from dbcli.atomic import replacing
from dbcli.compute.engine.scopes import Scope
from dbcli.compute.measures.lpips import TRUNK
from dbcli.compute.methods.models.extras import lacks
from dbcli.compute.registry.state import Registry
from dbcli.errors import UserError
from dbcli.filedigests import file_digest
from dbcli.messages import how_to_install, say

#: torchvision's file. Its name ends with the start of its SHA-256.
URL = "https://download.pytorch.org/models/alexnet-owt-7be5be79.pth"
_TIMEOUT_S = 10
_OFF = "it is switched off"


def register_trunk(
    registry: Registry, asked: Collection[Scope], choice: str | Path | None, dry_run: bool
) -> None:
    """`choice` is a file or `off`. Without a trunk, stored results stay and none is added."""
    studies = {name: registry.study(name) for name in {s.study for s in registry.scopes}}
    users = {s for s in registry.scopes if "lpips" in studies[s.study].stage(s.stage).measures}
    datasets = registry.datasets()
    wanting = [datasets.get(scope.dataset, {}) for scope in users.intersection(asked)]
    if not wanting and not choice:
        return
    store = registry.store
    old = next(iter(store.rows("from resources where resource = $name", name=TRUNK)), {})
    download = not dry_run and not all(row.get("simulated", True) for row in wanting)
    trunk = find_trunk(str(choice or os.environ.get("DBCLI_LPIPS_WEIGHTS", "")), old, download)
    if isinstance(trunk, str):
        if trunk != _OFF:
            say(f"LPIPS is left out, since {trunk}.")
        if old:
            store.replace("resources", [old | {"problem": trunk}], resource=TRUNK)
        return
    path, digest = trunk
    if digest != old.get("digest"):
        from dbcli.compute.methods.models.trunk import load_network

        load_network(path, digest)
        registry.changed_studies |= {scope.study for scope in users}
        if old:
            say(f"The LPIPS trunk {path} replaces {old['path']}, so LPIPS is computed again.")
    store.replace("resources", [{"path": str(path), "digest": digest}], resource=TRUNK)


def cached_trunk() -> Path:
    """Where torchvision keeps its download, worked out without importing torch."""
    caches = Path(os.environ.get("XDG_CACHE_HOME", "~/.cache"))
    home = Path(os.environ.get("TORCH_HOME", caches / "torch")).expanduser().absolute()
    return home / "hub" / "checkpoints" / URL.rpartition("/")[2]


def find_trunk(choice: str, old: dict, download: bool) -> tuple[Path, str] | str:
    """The file and its digest, or the reason why there is none."""
    if choice.lower() == "off":
        return _OFF
    if lacks("torch", "lpips", "safetensors"):
        return f"it needs the `learned` extra; {how_to_install('learned')}"
    if choice:
        if not (path := Path(choice).expanduser().absolute()).is_file():
            raise UserError(f"The LPIPS trunk {path} is no file; name AlexNet's weights, or off.")
        return path, file_digest(path)
    remedy = "name AlexNet's weights with --lpips-weights FILE"
    if old:  # Another trunk would replace every stored value, so the user must name it.
        for path in (Path(old["path"]), cached_trunk()):
            if path.is_file() and file_digest(path) == old["digest"]:
                return path, old["digest"]
        if not (download and _is_torchvisions(old["digest"])):
            return f"{old['path']} has changed or gone; {remedy}"
    path = cached_trunk()
    if path.is_file():
        if _is_torchvisions(digest := file_digest(path)):
            return path, digest
        return f"{path} is damaged; delete it, or {remedy}"
    if not download:
        return f"its trunk is not on this machine; {remedy}"
    try:
        return path, _download(path)
    except (OSError, HTTPException) as error:
        return f"its trunk could not be downloaded ({error}); {remedy}"


def _is_torchvisions(digest: str) -> bool:
    return digest.startswith(URL.removesuffix(".pth").rpartition("-")[2])


def _download(path: Path) -> str:
    """torch.hub's own download has no timeout, and would hang a run behind a firewall."""
    with urlopen(URL, timeout=_TIMEOUT_S) as response:
        say(f"Downloading AlexNet's weights for LPIPS (233 MB) to {path}.")
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as staged:
            with staged.open("wb") as file:
                shutil.copyfileobj(response, file)
            if not _is_torchvisions(digest := file_digest(staged)):
                raise OSError("another file came")
    return digest
