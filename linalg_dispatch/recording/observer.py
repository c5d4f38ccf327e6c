"""Follow the Python that runs during a recording: which code it is, and what it does behind the recorder's back.

The code tells which globals, cells and attributes matter, in the user's libraries too. Python's profiling hook shows
it, and also the calls into C by which values or memory get out of torch.
"""

from __future__ import annotations

import contextlib
import functools
import gc
import mmap
import random
import sys
import weakref
from collections.abc import Iterator
from types import CodeType, FrameType
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from .memory import is_on_host
from .names import Mentions, Names, names_in
from .recorder import Recorder
from .refusal import Owner, owner_of, owner_of_frame

# Their state moves whenever they write, and never reaches a tensor.
_OUTPUT = ("logging", "warnings", "_py_warnings", "tqdm", "importlib", "_frozen_importlib", "torch._tensor_str")
_LAUNCH_KERNELS = ("triton", "cupy", "warp", "taichi", "numba", "jax", "pykeops")
_HAND_OUT_MEMORY = ("data_ptr", "const_data_ptr", "_to_dlpack", "_to_dlpack_versioned", "apply_", "map_", "map2_")
_UNSEEN_KERNELS = "and what is done with the memory there cannot be recorded: wrap that in a `torch.library.custom_op`"
_SET_A_GENERATOR = ("manual_seed", "seed", "set_offset", "graphsafe_set_state")
_TAKE_LISTS = ("tensor", "as_tensor", "asarray", "new_tensor", "new", "__getitem__", "__setitem__")
_READ_LENGTHS = ("tensor_split", "_pad_packed_sequence", "lstm", "gru", "rnn_tanh", "rnn_relu", "ctc_loss")
_PYTHONS_BACKWARD = torch.autograd.function.BackwardCFunction.apply.__code__
_TELL_NO_SIZE = ("dim", "ndimension")
_MOST_OPENED = 4096


class Knowledge:
    """All that the function's runs have shown of its code. It only grows."""

    def __init__(self) -> None:
        self.code: dict[int, tuple[CodeType, dict[str, Any], Owner]] = {}  # by id, with its globals
        self.attributes: Mentions = {}
        self.cells: Mentions = {}
        self.opened: weakref.WeakSet[type] = weakref.WeakSet()  # whose objects' attributes are read by computed names
        self.computing: set[int] = set()  # the code that reads them so
        self.size = 0  # it changes whenever something is learnt

    def learn(self, code: CodeType, namespace: dict[str, Any], owner: Owner) -> None:
        self.code[id(code)] = code, namespace, owner
        if owner is Owner.OURS:
            return
        names: Names = names_in(code)
        for ours, found in ((self.attributes, names.of_attributes), (self.cells, names.of_cells)):
            for name, is_read in found.items():
                ours[name] = is_read or ours.get(name, False)
        if names.computes_names and owner not in (Owner.TORCH, Owner.TORCH_MODELS):
            self.computing.add(id(code))
        self.size += 1

    def absorb(self, other: Knowledge) -> None:
        for code, namespace, owner in [*other.code.values()]:
            if id(code) not in self.code:
                self.learn(code, namespace, owner)
        self.opened |= other.opened

    def open(self, frame: FrameType) -> None:
        """The objects that such code had at hand."""
        named = [frame.f_globals.get(name) for name in names_in(frame.f_code).of_globals]
        for value in (*frame.f_locals.values(), *named):
            for each in (value, *_attributes_named_in(frame.f_code, value)):
                if (
                    type(each) not in self.opened
                    and len(self.opened) < _MOST_OPENED
                    and hasattr(type(each), "__dict__")
                ):
                    self.opened.add(type(each))
                    self.size += 1


def _attributes_named_in(code: CodeType, value: Any) -> list[Any]:
    own = getattr(value, "__dict__", None) if type(value).__dictoffset__ and not isinstance(value, type) else None
    return [own[name] for name in names_in(code).of_attributes if name in own] if type(own) is dict else []


class Observer(TorchFunctionMode):
    changes_nothing = True  # see torch_recording.function_modes

    def __init__(self, knowledge: Knowledge, recorder: Recorder) -> None:
        super().__init__()
        self._knowledge, self._recorder = knowledge, recorder
        self._muted_by: Any = None  # the frame or the builtin within which nothing counts
        self.has_set_a_generator = False
        self.shared_with_numpy: list[Tensor] = []

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        """The garbage collector waits: the code that it calls is not the function's."""
        earlier, was_collecting = sys.getprofile(), gc.isenabled()
        gc.disable()
        sys.setprofile(self._on_event)
        try:
            with self:
                yield
        finally:
            if (now := sys.getprofile()) is None or now == self._on_event:  # Python drops a hook that has raised
                sys.setprofile(earlier)
            if was_collecting:
                gc.enable()
            if now != self._on_event:
                self._recorder.refuse("a profiler was started or stopped inside it")

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        """A few of torch's functions read tensors without an operator, as `torch.tensor([a, b])` does."""
        name, values = getattr(function, "__name__", ""), (*args, *(kwargs or {}).values())
        if name in _TAKE_LISTS:
            is_index = name.startswith("__") and type(args[1]) is tuple
            for value in (*args[1], *args[2:]) if is_index else values:
                for tensor in _tensors_within(value) if isinstance(value, (list, tuple)) else ():
                    if tensor.numel() == 1:
                        self._recorder.read(tensor)
        elif name in _READ_LENGTHS:
            for value in values[1:]:
                if isinstance(value, Tensor) and value.is_cpu and not value.is_floating_point():
                    self._recorder.read(value)
        result = function(*args, **(kwargs or {}))
        if self._recorder.selections and name not in _TELL_NO_SIZE and _may_tell_a_size(result):
            self._recorder.settle([*_tensors_within(values)])
        return result

    def _on_event(self, frame: FrameType, event: str, called: Any) -> None:
        if self._recorder.is_busy:
            return
        if self._muted_by is not None:
            if self._muted_by is (frame if event == "return" else called if event != "c_call" else None):
                self._muted_by = None
        elif event == "call":
            self._on_call(frame)
        elif event == "c_call":
            self._on_builtin(frame, called)
        elif event == "return" and id(frame.f_code) in self._knowledge.computing:
            self._knowledge.open(frame)

    def _on_call(self, frame: FrameType) -> None:
        if frame.f_code is _PYTHONS_BACKWARD:  # no function mode is on in there
            self._recorder.settle()
        if id(frame.f_code) in self._knowledge.code:
            return
        module = str(frame.f_globals.get("__name__"))
        top = module.partition(".")[0]
        if top in _OUTPUT or module in _OUTPUT:
            self._muted_by = frame
        elif top in _LAUNCH_KERNELS:
            self._recorder.refuse(f"it calls {top}, {_UNSEEN_KERNELS}")
        elif module == "threading" and frame.f_code.co_name in ("start", "wait", "join"):
            self._recorder.refuse("it works with another thread, whose ops cannot be recorded")
        else:
            self._knowledge.learn(frame.f_code, frame.f_globals, owner_of_frame(frame))

    def _on_builtin(self, frame: FrameType, called: Any) -> None:
        name, subject, refuse = called.__name__, getattr(called, "__self__", None), self._recorder.refuse
        if called is print:
            self._muted_by = called
        elif name in _HAND_OUT_MEMORY:
            if not _only_compares_addresses(frame):
                refuse(f"it calls `{name}`, {_UNSEEN_KERNELS}")
        elif name in ("tolist", "numpy") and isinstance(subject, Tensor):
            if is_on_host(subject) or not subject.is_cuda:  # from a GPU they come by a copy, which is an operator
                self._recorder.read(subject)
                self.shared_with_numpy += [subject] * (name == "numpy")
        elif isinstance(subject, torch.Generator):
            self.has_set_a_generator |= name == "set_state"
            if name in _SET_A_GENERATOR:
                refuse("it seeds a generator: do that outside it")
        elif isinstance(subject, random.Random):
            refuse("it draws from Python's `random`: draw with torch instead")
        elif name == "replay" and "Graph" in type(getattr(frame, "f_locals", {}).get("self")).__name__:
            refuse("it replays a CUDA graph of its own")
        elif type(module := getattr(called, "__module__", None)) is str and _is_torch_extension(module):
            refuse(f"it calls the extension {module}, {_UNSEEN_KERNELS}")


def _tensors_within(values: list[Any] | tuple[Any, ...]) -> Iterator[Tensor]:
    for value in values:
        if isinstance(value, Tensor):
            yield value
        elif isinstance(value, (list, tuple)):
            yield from _tensors_within(value)


def _may_tell_a_size(result: Any) -> bool:
    return not isinstance(result, (Tensor, bool, type(None), torch.dtype, torch.device, torch.layout))


def _only_compares_addresses(frame: FrameType) -> bool:
    """torch's own code asks for addresses to find aliases, but for where it hands a tensor to another library."""
    is_torchs = owner_of_frame(frame) in (Owner.TORCH, Owner.TORCH_MODELS, Owner.OURS)
    return is_torchs and not frame.f_code.co_name.startswith(("__dl", "__cuda"))


@functools.cache
def _is_torch_extension(module: str) -> bool:
    """Only code that links to torch can find a tensor's memory without asking Python."""
    file = getattr(sys.modules.get(module), "__file__", None)
    if not file or not file.endswith(".so") or owner_of(module, file) in (Owner.TORCH, Owner.PYTHON):
        return False
    with open(file, "rb") as opened, mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.find(b"libc10.so") >= 0
