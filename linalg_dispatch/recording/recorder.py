"""The dispatch mode that writes a tape while the function runs for real.

A function that cannot be recorded still runs to its end, as if nothing looked on. The reason is kept in `refusal`.

On the tape, values cross between the host and the GPU in two ways only: a `_to_copy` to the GPU, and a READ.
"""

from __future__ import annotations

import contextlib
import functools
import weakref
from collections.abc import Iterable, Iterator
from typing import Any

import torch
from torch import Tensor

from ..core import torch_private, torch_recording
from ..dispatch.scopes import pinned
from . import quiet
from .memory import Memory, has_memory, is_on_host, is_wrapper
from .operators import Traits, traits_of, written_by
from .refusal import Refusal, users_line
from .rewrites import REWRITES
from .selections import Selections
from .tape import Pseudo, Ref, Step, bytes_of, replaced, tensors_in

aten = torch.ops.aten

MOST_STEPS = 200_000
_MOST_BYTES_READ = 2**20
_READS = ("_local_scalar_dense", "_linalg_check_errors")  # their first argument
_FRESH = (aten.lift_fresh.default, aten.lift_fresh_copy.default)  # of a tensor that was just made from Python's data
_ONLY_ASK: tuple[str, ...] = ("is_pinned", "is_same_size", "is_set_to", "record_stream", "_assert_tensor_metadata")
_ONLY_ASK += ("_has_compatible_shallow_copy_type", "_has_same_storage_numel", "_fused_sdp_choice")
_TAKE_HOST_OPERANDS = ("copy_", "index", "index_put", "index_put_", "_index_put_impl_", "where")
_PLAIN = (type(None), bool, int, float, complex, str, torch.dtype, torch.device, torch.layout, torch.memory_format)


class Recorder:
    takes_our_ops = True  # see torch_private.is_recording
    most_steps = MOST_STEPS

    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.steps: list[Step] = []
        self.refusal: Refusal | None = None
        self.is_busy = False  # the Python that runs now is ours or torch's, and not the function's
        self.may_write_outside = True
        self.has_seen_a_failure = False  # an op raised, and whether it would again is more than a READ can tell
        self.selections = Selections(memory, functools.partial(_recorded_by, weakref.ref(self)))
        self._settings = torch_recording.kernel_settings()

    def refuse(self, reason: str) -> None:
        self.refusal = self.refusal or Refusal(reason, users_line())

    def seeded(self, slot: int) -> None:
        """No step makes that slot: it is a gradient that a backward pass is given."""

    def read(self, tensor: Tensor) -> None:
        """For a read that no operator shows."""
        if self.refusal is None and not self.is_busy and has_memory(tensor):
            with self.busy(), torch_recording.beneath_dispatch_mode(), torch_recording.without_overrides():
                self.selections.settle([tensor])
                self._read(tensor)

    def settle(self, tensors: Iterable[Tensor] | None = None) -> None:
        """Python has learnt the sizes of those tensors, or may learn those of any."""
        if self.selections and self.refusal is None and not self.is_busy:
            with self.busy(), torch_recording.beneath_dispatch_mode(), torch_recording.without_overrides():
                self.selections.settle(tensors and [*filter(has_memory, tensors)])

    def __torch_dispatch__(self, operator: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return quiet.call(False, self._dispatch, operator, types, args, kwargs or {})

    def _dispatch(self, operator: Any, types: Any, args: Any, kwargs: Any) -> Any:
        if any(kind.__torch_dispatch__ is not Tensor.__torch_dispatch__ for kind in types):
            return NotImplemented  # the class comes back with the tensors that it wraps
        with self.busy(), torch_recording.without_overrides():
            if self.refusal is None and operator.namespace != "profiler":
                return torch_private.with_lazy_bits(self._record, operator, args, kwargs)
            return torch_private.with_lazy_bits(operator, *args, **kwargs)

    @contextlib.contextmanager
    def busy(self, is_busy: bool = True) -> Iterator[None]:
        was_busy, self.is_busy = self.is_busy, is_busy
        try:
            yield
        finally:
            self.is_busy = was_busy

    def _record(self, operator: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        traits = traits_of(operator)
        operands = [tensor for tensor in tensors_in((*args, *kwargs.values())) if tensor is not None]
        if traits.name in _ONLY_ASK or (operands and all(map(has_no_values, operands)) and not traits.decomposition):
            return self._without_values(operator, args, kwargs)
        if not all(has_memory(tensor) or tensor.is_meta for tensor in operands):
            self.refuse("it uses a sparse, nested or quantised tensor")
            return operator(*args, **kwargs)
        if operator in _FRESH and not self.memory.is_made(args[0]):
            self._constant(args[0])
        if not traits.decomposition and not any(map(has_no_values, operands)):
            result = self.selections.serve(operator, traits, args, kwargs, operands)
            if result is not NotImplemented:
                return result
        if (result := self._rewritten(operator, traits, args, kwargs, operands)) is not NotImplemented:
            return result
        if traits.name in _READS:
            self._read(args[0])
            return operator(*args, **kwargs)
        if traits.only_reshapes:
            return self._reshape(operator, traits, args, kwargs)
        return self._run(operator, traits, args, kwargs, operands)

    def _without_values(self, operator: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        result = operator(*args, **kwargs)
        for tensor in tensors_in([result]):
            if tensor is not None and not has_no_values(tensor):
                self._constant(tensor)
        return result

    def _rewritten(
        self, operator: Any, traits: Traits, args: tuple[Any, ...], kwargs: dict[str, Any], operands: list[Tensor]
    ) -> Any:
        """The result by way of other operators, which are recorded in its place, or NotImplemented."""
        rewrite = traits.decomposition or REWRITES.get(operator)
        on_host = [self._is_hosts(tensor) for tensor in operands if not has_no_values(tensor)]
        is_mixed = any(on_host) and not all(on_host) and (traits.is_pointwise or traits.name in _TAKE_HOST_OPERANDS)
        has_zeros = any(map(torch_recording.is_all_zeros, operands))
        if not (rewrite or is_mixed or has_zeros):
            return NotImplemented
        with torch_recording.dispatch_mode(self):
            if rewrite and (result := rewrite(*args, **kwargs)) is not NotImplemented:
                return result
            if not (is_mixed or has_zeros):
                return NotImplemented
            moved = _with_zeros_in_memory(args, kwargs) if has_zeros else _on_one_device(traits, args, kwargs, operands)
            return operator(*moved[0], **moved[1]) if moved else NotImplemented

    def _is_hosts(self, tensor: Tensor) -> bool:
        """Attention returns its seed on the host, but in a graph on the GPU."""
        return is_on_host(tensor) and self.memory.slots[self.memory.slot_of(tensor)].on_host

    def _run(
        self, operator: Any, traits: Traits, args: tuple[Any, ...], kwargs: dict[str, Any], operands: list[Tensor]
    ) -> Any:
        written = [tensor for tensor in tensors_in(written_by(operator, args, kwargs)) if tensor is not None]
        if not self.may_write_outside and not all(map(self.memory.is_made, written)):
            raise Refusal(
                "a mapped function or a backward pass writes to an argument or an outside tensor", users_line()
            )
        try:
            if traits.is_foreign:  # such an operator may be the user's Python
                with self.busy(False):
                    result = quiet.call(True, lambda: operator(*args, **kwargs))
            else:
                result = operator(*args, **kwargs)
        except Exception:
            self.has_seen_a_failure = True
            raise
        returned = tensors_in([result])
        bases = {id(tensor.untyped_storage()): tensor for tensor in reversed(operands) if not has_no_values(tensor)}
        new: list[Tensor | None] = []
        for tensor in returned:
            if tensor is not None and not has_no_values(tensor) and not has_memory(tensor):
                self.refuse("it makes a sparse, nested or quantised tensor")
                return result
            is_nothing = tensor is None or has_no_values(tensor)
            base = None if is_nothing else bases.get(id(tensor.untyped_storage()))
            if base is not None and not written:
                self.memory.descends(tensor, base)
            new.append(None if is_nothing or base is not None else tensor)
        if written or not returned or any(tensor is not None for tensor in new):  # else it only made views
            self._write_down(operator, traits, args, kwargs, operands, written, new, result)
        return result

    def _write_down(
        self,
        operator: Any,
        traits: Traits,
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        operands: list[Tensor],
        written: list[Tensor],
        new: list[Tensor | None],
        result: Any,
    ) -> None:
        uses_gpu = not all(is_on_host(tensor) for tensor in (*operands, *new) if tensor is not None)
        if operator is aten._to_copy.default and uses_gpu and is_on_host(result):
            if result.is_pinned() and kwargs.get("non_blocking"):
                torch.cuda.current_stream(args[0].device).synchronize()
            self._read(args[0])
            self._constant(result)
            return
        is_dynamic = traits.depends_on_values and traits.name not in ("index", "linalg_lstsq")
        if is_dynamic or not all(each is None or isinstance(each, Tensor) for each in _flat(result)):
            for tensor in operands:  # the host has looked at them, so they must be the same each time
                self._read(tensor)
            if written or traits.is_random or traits.is_foreign:
                self.refuse(f"the host reads a result of `{traits.name}`")
            for found in new:
                if found is not None:
                    self._constant(found)
            return
        keeps_host_operands = uses_gpu and operator is not aten._to_copy.default
        if keeps_host_operands and any(map(self._is_hosts, written)):
            self.refuse(f"`{traits.name}` writes a tensor on the host from the GPU")
        refs, keywords = replaced(args, kwargs, lambda value: self._argument(value, keeps_host_operands, traits))
        made = [tensor if tensor is None else self.memory.make(tensor, not uses_gpu) for tensor in new]
        slots = tuple(dict.fromkeys(map(self.memory.slot_of, written)))
        self.memory.writes.update(slots)
        if torch_recording.kernel_settings() != self._settings:
            self.refuse("it changes a setting such as TF32 as it runs: set that outside it")
        self._add(Step(operator, refs, keywords, tuple(made), slots, pinned.get()))

    def _argument(self, value: Any, keeps_host_operands: bool, traits: Traits) -> Any:
        if not isinstance(value, Tensor):
            if not isinstance(value, (*_PLAIN, torch.Generator)):
                self.refuse(f"it passes a {type(value).__name__} to `{traits.name}`, as collectives do")
            return value
        if value.is_meta:
            return value
        if keeps_host_operands and self._is_hosts(value):  # a launch takes its values along, so they must not change
            self._read(value)
            return self._constant(value.clone())
        return self.memory.ref(value)

    def _reshape(self, operator: Any, traits: Traits, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """Later steps show the new shape by themselves. Whether an input has one is checked at the end."""
        tensor, storage = args[0], args[0].untyped_storage()
        is_made, size = self.memory.is_made(tensor), storage.nbytes()
        self.memory.slot_of(tensor)
        result = operator(*args, **kwargs)
        if traits.name == "set_" and len(args) > 1 and isinstance(args[1], Tensor):
            self.memory.descends(tensor, args[1])
        elif not is_made and storage.nbytes() != size:
            self.refuse("it resizes a tensor that it did not make")
        return result

    def _read(self, tensor: Tensor) -> None:
        if tensor.numel() * tensor.itemsize > _MOST_BYTES_READ:
            self.refuse("the host reads a whole large tensor: keep it on the GPU, and return it")
        elif not has_no_values(tensor):
            self._add(Step(Pseudo.READ, (self.memory.ref(tensor),), {}, data=bytes_of(tensor)))

    def _constant(self, tensor: Tensor) -> Ref:
        """Its whole storage, so that the tape has it with its strides."""
        storage = tensor.untyped_storage()
        whole = torch_recording.view_of(storage, 0, (storage.nbytes(),), (1,), torch.uint8)
        ref = self.memory.make(tensor, is_on_host(tensor))
        self._add(Step(Pseudo.CONSTANT, (), {}, (ref,), data=bytes_of(whole)))
        return ref

    def _add(self, step: Step) -> None:
        if len(self.steps) >= self.most_steps:
            self.refuse(f"it runs more than {self.most_steps} ops")
        self.steps.append(step._replace(line=users_line()))


def _recorded_by(recorder: weakref.ref[Recorder]) -> Any:
    """The reference is weak so that a recording's tensors need not wait for the collector."""
    return torch_recording.dispatch_mode(recorder())


def has_no_values(tensor: Tensor) -> bool:
    return tensor.is_meta or (not is_wrapper(tensor) and torch_recording.is_all_zeros(tensor))


def _flat(result: Any) -> list[Any]:
    return [each for part in result for each in _flat(part)] if isinstance(result, (list, tuple)) else [result]


def _with_zeros_in_memory(args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    def filled(value: Any) -> Any:
        if isinstance(value, Tensor) and torch_recording.is_all_zeros(value):
            return torch.zeros(value.shape, dtype=value.dtype, device=value.device)
        return value

    return replaced(args, kwargs, filled)


def _on_one_device(
    traits: Traits, args: tuple[Any, ...], kwargs: dict[str, Any], operands: list[Tensor]
) -> tuple[Any, dict[str, Any]] | None:
    """The arguments of a call that mixes devices as torch allows, or None."""
    takes_any = traits.name in _TAKE_HOST_OPERANDS and traits.name != "where"
    if takes_any and (traits.name == "copy_" or not is_on_host(args[0])):
        device = args[0].device
    elif not takes_any and all(tensor.ndim == 0 for tensor in operands if is_on_host(tensor)):
        device = next((tensor.device for tensor in operands if not is_on_host(tensor)), operands[0].device)
    else:
        return None
    written = tensors_in([args[at] if at < len(args) else kwargs.get(name) for at, name in traits.written])
    if all(t.device == device for t in operands) or any(t is not None and t.device != device for t in written):
        return None
    return replaced(args, kwargs, lambda value: value.to(device) if isinstance(value, Tensor) else value)
