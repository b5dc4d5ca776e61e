"""A pretend CUDA device. Its tensors are the CPU's, with a mark, and obey CUDA's rules on mixing.

It shows that code keeps its tensors on one device. It says nothing of kernels, rounding or speed.
"""

import math
import threading
from types import SimpleNamespace

import numpy as np
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from graphlabel.core.engine import fixed_matrices

CARD, HOST = torch.device("cuda", 0), torch.device("cpu")
MEMORY = 16 * 2**30
_PROPERTIES = {"device": CARD, "is_cuda": True, "is_cpu": False}
_MAY_MIX = {"copy_", "_has_compatible_shallow_copy_type", "expand_as", "view_as"}


def is_on_card(value):
    return getattr(value, "on_pretend_card", False)


def _arrays(value):
    if isinstance(value, Tensor | np.ndarray):
        yield value
    elif isinstance(value, list | tuple):
        for each in value:
            yield from _arrays(each)


def _is_card(device):
    return isinstance(device, str | torch.device) and torch.device(device).type == "cuda"


class PretendCard(TorchFunctionMode):
    def __init__(self):
        super().__init__()
        self.largest_tensor = math.inf
        """In bytes. A larger one raises `error_when_full`."""
        self.error_when_full = lambda: torch.OutOfMemoryError("CUDA out of memory.")
        self.operations = set()
        """The names of those that ran on the card."""

    def __torch_function__(self, function, types, arguments=(), options=None):
        options, name = dict(options or {}), function.__name__
        if name == "__get__" and is_on_card(arguments[0]):
            if (attribute := function.__self__.__name__) in _PROPERTIES:
                return _PROPERTIES[attribute]
        elif name == "__set__" and function.__self__.__name__ == "data":
            arguments[0].on_pretend_card = is_on_card(arguments[1])
            return function(*arguments)
        if name in ("device", "_parse_to"):
            return function(*arguments, **options)
        if name in ("to", "cpu", "cuda"):
            return self._move(name, *arguments, **options)
        if options.get("device") is not None:
            on_card = _is_card(options["device"])
            options["device"] = HOST if on_card else options["device"]
        else:
            on_card = _runs_on_card(name, arguments, options)
        result = function(*arguments, **options)
        if name == "as_tensor" and on_card != is_on_card(result):
            result = result.clone()
        return self._mark(name, result) if on_card else result

    def _move(self, name, tensor, *arguments, copy=False, **options):
        if name != "to":
            device, dtype = torch.device(name), None
        elif arguments and isinstance(arguments[0], Tensor):
            device, dtype = CARD if is_on_card(arguments[0]) else HOST, arguments[0].dtype
        else:
            device, dtype, *_ = torch._C._nn._parse_to(*arguments, **options)
        on_card = is_on_card(tensor) if device is None else _is_card(device)
        copy = copy or on_card != is_on_card(tensor)
        moved = tensor.to(HOST if on_card else device, dtype, copy=copy)
        return self._mark(name, moved) if on_card else moved

    def _mark(self, name, result):
        self.operations.add(name)
        for tensor in _arrays(result):
            tensor.on_pretend_card = True
            is_new = tensor.layout == torch.strided and tensor._base is None
            if is_new and tensor.nbytes > self.largest_tensor:
                raise self.error_when_full()
        return result

    def install(self, monkeypatch):
        """Make torch report the card, and carry the mode to where it would not reach by itself."""
        run_thread, linear = threading.Thread.run, fixed_matrices._Linear
        forward, backward = linear.forward, linear.backward

        def run_in_mode(thread):  # Each thread has its own stack of modes.
            with self:
                run_thread(thread)

        def forward_noting_device(context, values, *maps):
            context.on_pretend_card = is_on_card(values)
            return forward(context, values, *maps)

        def backward_in_mode(context, gradient):  # A mode is switched off inside `autograd.grad`.
            gradient = gradient.detach()  # The caller's own tensor must not get the mark.
            gradient.on_pretend_card = is_on_card(context)
            with self:
                result = backward(context, gradient)
            assert is_on_card(result[0]) == is_on_card(gradient), "A gradient changed its device."
            return result

        monkeypatch.setattr(threading.Thread, "run", run_in_mode)
        monkeypatch.setattr(linear, "forward", staticmethod(forward_noting_device))
        monkeypatch.setattr(linear, "backward", staticmethod(backward_in_mode))
        answers = {
            "device_count": 1,
            "get_device_properties": SimpleNamespace(name="Pretend", total_memory=MEMORY),
            "mem_get_info": (MEMORY, MEMORY),
            "memory_reserved": 0,
            "memory_allocated": 0,
            "get_rng_state": None,
            "set_rng_state": None,
        }
        for name, answer in answers.items():
            monkeypatch.setattr(torch.cuda, name, lambda *_, answer=answer, **__: answer)


def _runs_on_card(name, arguments, options):
    """Raises what CUDA would. It takes a host's scalar anywhere, and a host's index."""
    operands = list(_arrays([*arguments, *options.values()]))
    if not any(map(is_on_card, operands)):
        return False
    if name in ("numpy", "__array__"):
        raise TypeError("can't convert cuda:0 device type tensor to numpy. Use Tensor.cpu() first.")
    if name in _MAY_MIX:
        return is_on_card(arguments[0])
    if name in ("__getitem__", "__setitem__"):
        operands = list(_arrays([arguments[0], *arguments[2:]]))
    if any(each.ndim and not is_on_card(each) for each in operands):
        raise RuntimeError(f"Expected all tensors to be on the same device, in `{name}`.")
    return True
