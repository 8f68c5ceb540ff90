"""Any callable or `torch.nn.Module`, as a model that takes and gives an RGB array.

PyTorch is never imported here: a model that uses it has done so.
"""

import gc
import inspect
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain
from typing import Any

from dbcli.arrays import Image
from dbcli.compute.methods.models import Model
from dbcli.compute.methods.models.adapting import adapted
from dbcli.errors import UserError
from dbcli.manifests.methods import ImageOptions, image_options


def as_model(label: str, function: Any, options: Mapping[str, Any]) -> Model:
    """An image option is ours to apply, unless the function has an argument of that name."""
    ours = options.keys() & ImageOptions.model_fields.keys()
    if ours:
        with suppress(ValueError, TypeError):
            ours -= inspect.signature(getattr(function, "forward", function)).parameters.keys()
    model = _called(label, function, {k: v for k, v in options.items() if k not in ours})
    return adapted(model, image_options(label, {key: options[key] for key in ours}))


def _called(label: str, function: Any, options: Mapping[str, Any]) -> Model:
    torch = sys.modules.get("torch")
    if torch and isinstance(function, torch.nn.Module):
        _refuse_other_arguments(label, function.forward, options)
        weights = chain(function.parameters(), function.buffers())
        like = next((each for each in weights if each.is_floating_point()), torch.zeros(()))
        return Model(partial(_forward, function, like, options), str(like.device))
    _refuse_other_arguments(label, function, options)
    return Model(lambda image: _array(function(image, **options)), "chosen by the function")


@contextmanager
def modes_kept(modules: Iterable[Any] | None = None) -> Iterator[None]:
    """Put modules back in training or evaluation mode: all that exist, unless some are given."""
    if modules is None:
        base = sys.modules["torch"].nn.Module if "torch" in sys.modules else None
        modules = [each for each in gc.get_objects() if base in type(each).__mro__] if base else []
    before = [(module, module.training) for module in modules if hasattr(module, "training")]
    try:
        yield
    finally:
        for module, training in before:
            if module.training != training:
                module.training = training


def _forward(module: Any, like: Any, options: Mapping[str, Any], image: Image) -> Any:
    torch = sys.modules["torch"]
    batch = torch.from_numpy(image).permute(2, 0, 1)[None].contiguous().to(like.device, like.dtype)
    with modes_kept(module.modules()), torch.no_grad():
        module.eval()
        output = module(batch, **options)
    if not isinstance(output, torch.Tensor):
        raise UserError(
            f"it returned a {type(output).__name__}, not one tensor; give a function that picks "
            "the restored image."
        )
    return _array(output[0].permute(1, 2, 0) if output.ndim == 4 else output)


def _array(output: Any) -> Any:
    if "torch" not in sys.modules or not isinstance(output, sys.modules["torch"].Tensor):
        return output
    return (output.float() if output.is_floating_point() else output).numpy(force=True)


def _refuse_other_arguments(label: str, function: Callable, options: Mapping[str, Any]) -> None:
    try:
        signature = inspect.signature(function, follow_wrapped=False)
    except (ValueError, TypeError):  # Compiled functions need not tell.
        return
    try:
        signature.bind(None, **options)
    except TypeError as error:
        raise UserError(
            f"The method {label} cannot be called with an image and its options ({error}); "
            f"give arguments as --method-option {label}.KEY=VALUE."
        ) from None
