"""Any callable or `torch.nn.Module`, as a model that takes and gives an RGB array.

PyTorch is never imported here: a model that uses it has done so.
"""

import gc
import inspect
import sys
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

from dbcli.arrays import Image
from dbcli.compute.methods.models import Model
from dbcli.compute.methods.models.adapting import adapted
from dbcli.errors import UserError
from dbcli.manifests.methods import FULL_PRECISION, ImageOptions, image_options, precision_of


def as_model(label: str, function: Any, options: Mapping[str, Any]) -> Model:
    """dbcli applies image options and `precision` itself, unless the function takes them."""
    is_module = "torch" in sys.modules and isinstance(function, sys.modules["torch"].nn.Module)
    ours = options.keys() & {*ImageOptions.model_fields, *(["precision"] if is_module else [])}
    if ours:
        with suppress(ValueError, TypeError):
            ours -= inspect.signature(getattr(function, "forward", function)).parameters.keys()
    settings = {key: options[key] for key in ours}
    arguments = {key: value for key, value in options.items() if key not in ours}
    _refuse_other_arguments(label, function.forward if is_module else function, arguments)
    if is_module:
        model = _of_module(label, function, arguments, precision_of(label, settings))
    else:
        model = Model(partial(_call, function, arguments), "chosen by the function")
        if any(
            map(
                inspect.isgeneratorfunction, (function, inspect.unwrap(function), function.__call__)
            )
        ):
            video = partial(_call_on_video, function, arguments)
            model = replace(model, details={"video": True}, restore_video=video)
    return adapted(model, image_options(label, settings))


def _of_module(label: str, module: Any, options: Mapping[str, Any], precision: str) -> Model:
    from dbcli.compute.engine.devices import arithmetic, require_precision

    weights = chain(module.parameters(), module.buffers())
    floats = (tensor for tensor in weights if tensor.is_floating_point())
    like = next(floats, sys.modules["torch"].zeros(()))
    require_precision(label, precision, like.device)
    held_as = str(like.dtype).removeprefix("torch.")
    return Model(
        partial(_forward, module, like, options),
        str(like.device),
        {"precision": precision if precision != FULL_PRECISION else held_as},
        setting=partial(arithmetic, precision, like.device),
        takes_batches=True,
    )


def _call(function: Callable, options: Mapping[str, Any], images: Sequence[Image]) -> list[Any]:
    """Hands the function a copy of each frame, since it may change its argument."""
    return [_array(function(image.copy(), **options)) for image in images]


def _call_on_video(
    function: Callable, options: Mapping[str, Any], images: Iterator[Image]
) -> Generator:
    with closing(function(images, **options)) as outputs:
        yield from map(_array, outputs)


@contextmanager
def modes_kept(modules: Iterable[Any] | None = None) -> Iterator[None]:
    """Put modules back in training or evaluation mode: all that exist, unless some are given."""
    if modules is None:
        base = sys.modules["torch"].nn.Module if "torch" in sys.modules else None
        modules = [obj for obj in gc.get_objects() if base in type(obj).__mro__] if base else []
    before = [(module, module.training) for module in modules if hasattr(module, "training")]
    try:
        yield
    finally:
        for module, training in before:
            if module.training != training:
                module.training = training


def _forward(
    module: Any, like: Any, options: Mapping[str, Any], images: Sequence[Image]
) -> list[Any]:
    from dbcli.compute.methods.models.tensors import as_batch, as_images

    torch = sys.modules["torch"]
    batch = as_batch(images, like.device).to(like.dtype)
    with modes_kept(module.modules()), torch.no_grad():
        module.eval()
        output = module(batch, **options)
    if not isinstance(output, torch.Tensor):
        raise UserError(
            f"it returned a {type(output).__name__}, not one tensor; give a function that picks "
            "the restored image."
        )
    return as_images(output) if output.ndim == 4 else [_array(output)]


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
