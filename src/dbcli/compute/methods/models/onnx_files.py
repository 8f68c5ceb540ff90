"""The files that an ONNX model consists of."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dbcli.compute.methods.models.extras import require
from dbcli.errors import UserError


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
