"""Sees each PyTorch function that a model calls, and lets it run as it would have."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from typing import Any

import torch
import torch.nn.functional as F
from torch.nn.modules.module import register_module_forward_hook, register_module_forward_pre_hook
from torch.overrides import TorchFunctionMode, has_torch_function

from . import eager, fused
from .call import Call


class Watcher(TorchFunctionMode):
    def __init__(self, model: Any, example: int) -> None:
        super().__init__()
        if not isinstance(model, torch.nn.Module) and not callable(model):
            raise TypeError(f"capture needs a PyTorch model, not {type(model).__name__}")
        modules = model.named_modules() if isinstance(model, torch.nn.Module) else []
        self.names = {id(module): name for name, module in modules}
        self.example = example
        self.calls: list[Call] = []
        # The modules that are running, the innermost last.
        self.running: list[tuple[str, eager.EagerReader | None]] = [("", None)]
        self.padded_length = 0

    @contextmanager
    def watching(self) -> Iterator[list[Call]]:
        with ExitStack() as undo:
            # PyTorch leaves its fast path if a layer has a hook, or if it notices a mode, and then outputs change.
            undo.enter_context(register_module_forward_pre_hook(self.enter_module))
            undo.enter_context(register_module_forward_hook(self.leave_module, always_call=True))
            undo.callback(setattr, torch.overrides, "has_torch_function", torch.overrides.has_torch_function)
            torch.overrides.has_torch_function = has_tensor_subclass
            undo.enter_context(self)
            yield self.calls

    def enter_module(self, module: Any, _: Any) -> None:
        name, reader = self.running[-1]
        if eager.is_attention(module):
            reader = eager.EagerReader(module, self.example)
        elif not isinstance(module, torch.nn.Softmax):
            reader = None
        self.running.append((self.names.get(id(module), name), reader))

    def leave_module(self, *_: Any) -> None:
        if len(self.running) > 1:
            self.running.pop()

    def __torch_function__(self, function: Any, _: Any, arguments: Any = (), named: Any = None) -> Any:
        named = named or {}
        result = function(*arguments, **named)
        name, reader = self.running[-1]
        if function is torch._nested_tensor_from_mask:
            self.padded_length = arguments[0].shape[1]
        elif reader is not None and function in eager.PRODUCTS:
            with self.reading():
                reader.see_product(arguments, named)
        elif reader is not None and function in eager.SOFTMAXES:
            with self.reading():
                self.keep(reader.see_softmax(arguments[0], result), name)
        elif function in fused.READERS:
            with self.reading():
                call = fused.READERS[function](self.example, *arguments, **named)
                is_unpadded = len(arguments) > 0 and arguments[0].is_nested
                self.keep(with_padding(call, self.padded_length) if is_unpadded else call, name)
        return result

    @contextmanager
    def reading(self) -> Iterator[None]:
        try:
            in_full = torch.autocast("cpu", enabled=False) if torch.is_autocast_enabled("cpu") else nullcontext()
            with torch.no_grad(), in_full:
                yield
        except IndexError as error:
            raise IndexError(f"the batch has no example {self.example}: {error}") from None

    def keep(self, call: Call | None, name: str) -> None:
        if call is not None:
            call.name = name or "attention"
            self.calls.append(call)


def has_tensor_subclass(tensors: Any) -> bool:
    plain = (torch.Tensor, torch.nn.Parameter, type(None))
    return any(type(tensor) not in plain and has_torch_function((tensor,)) for tensor in tensors)


def with_padding(call: Call, length: int) -> Call:
    """nn.TransformerEncoder may drop the padding before its layers run. Here it is put back, hidden."""
    real = call.weights.shape[-1]
    missing = max(length - real, 0)
    queries, keys, values = (F.pad(one, (0, 0, 0, missing)) for one in (call.queries, call.keys, call.values))
    bias = F.pad(torch.zeros_like(call.weights[:1]), (0, missing, 0, missing), value=-torch.inf)
    return Call(F.pad(call.weights, (0, missing, 0, missing)), queries, keys, values, call.scale, bias)
