"""The other files that a model's outputs depend on. They are part of its identity."""

import ast
import re
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from dbcli.compute.methods.models.extras import require
from dbcli.digests import digest
from dbcli.errors import UserError
from dbcli.ingest.files import file_digest

#: What a function may read and does not write: weights, and the options of BasicSR and its kin.
_READ = re.compile(
    r"(?i)(\.(pth?|ckpt|safetensors|onnx|h5|keras|pb|tflite|np[yz]|mat|pkl|pickle|tar|bin|ya?ml)"
    r"|config\w*\.json)$"
)


def content_digest(path: Path, companions: Sequence[Path]) -> str:
    """For a file by itself, its SHA-256."""
    own = file_digest(path)
    return digest(own, *map(file_digest, companions)) if companions else own


def import_root(path: Path, module: str | None) -> Path:
    """The folder from which a function's file and its neighbours are imported."""
    return path.parents[module.count(".") + (path.stem == "__init__") if module else 0]


def is_installed(root: Path) -> bool:
    standard = root.is_relative_to(sysconfig.get_path("stdlib"))
    return standard or not {"site-packages", "dist-packages"}.isdisjoint(root.parts)


def function_companions(path: Path, module: str | None) -> list[Path]:
    """The user's own modules that it imports, and the weights that any of them names.

    The code is read and not run, so a name that is only put together at run time is not seen.
    """
    root, module = import_root(path, module), module or ""
    roots = [root, *(Path(entry).absolute() for entry in sys.path)]
    found, unread = {path}, [(path, root)]
    while unread:
        file, home = unread.pop()
        nodes = _parse(file)
        starts = {file.parent, file.parent.parent, home, Path.cwd()}
        weights, folders = _named(_strings(nodes), starts)
        roots += sorted(folders - set(roots))  # It may put one of them on the import path.
        found |= weights | {each for named in weights for each in _leads_to(named, starts)}
        own = [each for each in roots if not is_installed(each)]
        for name in sorted({*_imports(nodes, file.relative_to(home).parts[:-1]), module}):
            in_its_package = name.partition(".")[0] == module.partition(".")[0]
            for each in _module_files(name, [root] if in_its_package else own):
                if each[0] not in found:
                    found.add(each[0])
                    unread.append(each)
    return sorted(found - {path})


def onnx_companions(path: Path) -> list[Path]:
    """The files of external data that hold its weights."""
    require(path, "onnx", "onnxruntime")
    import onnx

    try:
        model = onnx.load(path, format="protobuf", load_external_data=False)
    except Exception:
        raise UserError(f"{path} is damaged or is no ONNX file; export it again.") from None
    files = sorted({path.parent / location for location in _locations(model)})
    for file in files:
        if not file.is_file():
            raise UserError(f"{path} keeps weights in {file}, which is missing; put it there.")
    return files


def _locations(message: Any) -> Iterator[str]:
    """Tensors may lie in subgraphs and attributes too, so every part is searched."""
    for field, value in message.ListFields():
        if field.name == "external_data":
            yield from (entry.value for entry in value if entry.key == "location")
        elif field.message_type:
            for part in [value] if hasattr(value, "ListFields") else value:
                yield from _locations(part)


def _imports(nodes: Sequence[ast.AST], package: Sequence[str]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            above = package[: len(package) + 1 - node.level] if node.level else ()
            for alias in node.names:
                yield ".".join(filter(None, [*above, node.module, alias.name]))


def _parse(file: Path) -> list[ast.AST]:
    try:
        return list(ast.walk(ast.parse(file.read_bytes()))) if file.suffix == ".py" else []
    except (SyntaxError, ValueError):  # Importing it will say so, if it is imported at all.
        return []


def _module_files(name: str, roots: Sequence[Path]) -> Iterator[tuple[Path, Path]]:
    """The files that importing a dotted name may run, each with the root that holds it."""
    if name.partition(".")[0] in {*sys.builtin_module_names, "dbcli", ""}:
        return
    for root in roots:
        folder = root
        for part in name.split("."):
            if (spec := PathFinder.find_spec(part, [str(folder)])) is None:
                break
            if spec.origin:
                yield Path(spec.origin), root
            folder /= part


def _leads_to(file: Path, starts: set[Path]) -> set[Path]:
    """The weights that a file of options names, and the external data beside an ONNX file."""
    if file.suffix.lower() in (".yml", ".yaml"):
        values = re.findall(rb"""(?m)^[^#\n]*?: +["']?([^"'#\r\n]+)""", file.read_bytes())
        return _named(
            [value.strip().decode(errors="replace") for value in values], {*starts, file.parent}
        )[0]
    return set(filter(Path.is_file, (Path(f"{file}{end}") for end in (".data", "_data"))))


def _strings(nodes: Sequence[ast.AST]) -> list[str]:
    placed = sorted(
        (node.lineno, node.col_offset, node.value)
        for node in nodes
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    )
    return [text for *_, text in placed]


def _named(strings: Sequence[str], starts: set[Path]) -> tuple[set[Path], set[Path]]:
    """Weights and folders. Strings are tried as paths, and as parts of `HERE / "a" / "b.pth"`."""
    files: set[Path] = set()
    folders: set[Path] = set()
    for text in strings:
        try:
            part = Path(text).expanduser()
            places = {(folder / part).resolve() for folder in starts | folders}
            files |= {p for p in places if _READ.search(part.name) and p.is_file()}
            if part.name and len(folders) < 100:
                folders |= set(filter(Path.is_dir, places))
        except (OSError, ValueError, RuntimeError):  # Most strings are no paths.
            continue
    return files, folders
