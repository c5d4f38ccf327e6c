"""Record a function on one problem, in the few operators that `lowering` knows."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor

from ..core import torch_recording
from ..recording.memory import Memory
from ..recording.operators import Traits
from ..recording.recorder import Recorder, has_no_values
from ..recording.refusal import Refusal, users_line
from ..recording.tape import Origin, Pseudo, Step, tensors_in
from . import primitives
from .linear_algebra import TORCHS
from .rules import LOOPS, REWRITES

MOST_OPS = 60_000


def rule_name(name: str) -> str:
    """That of the form that does not work in place."""
    return name.removesuffix("_") if not name.endswith("__") else name


class Tracer(Recorder):
    """It stops the function at the first thing that cannot be fused: the values that it runs on are placeholders."""

    most_steps = MOST_OPS

    def __init__(self, memory: Memory, mapped: frozenset[int]) -> None:
        """`mapped` has the places of the inputs that differ between problems."""
        super().__init__(memory)
        self.may_write_outside = self.selections.is_on = False
        self._mapped = mapped
        self._varying: set[int] = set()  # the slots that are not constant
        self._per_problem: set[int] = set()
        self._spelling: list[Any] = []  # the operators whose rewrites are running

    def refuse(self, reason: str) -> None:
        super().refuse(reason)
        assert self.refusal is not None
        raise self.refusal

    def _varies(self, slot: int) -> bool:
        return slot in self._varying or self.memory.slots[slot].origin is not Origin.MADE

    def _is_per_problem(self, at: int) -> bool:
        slot = self.memory.slots[at]
        return at in self._per_problem or (slot.origin is Origin.INPUT and slot.place in self._mapped)

    def seeded(self, slot: int) -> None:
        self._varying.add(slot)
        self._per_problem.add(slot)

    def _add(self, step: Step) -> None:
        read, changed = [ref.slot for ref in step.refs()], [*step.made_slots(), *step.written]
        if step.op is primitives.operator or any(map(self._varies, read)):
            self._varying.update(changed)
            if step.op is Pseudo.READ:
                self.refuse("the host reads one of its values, as an `if` or a mask does: use `torch.where`")
        if any(map(self._is_per_problem, read)):
            self._per_problem.update(changed)
        super()._add(step)

    def _rewritten(
        self, operator: Any, traits: Traits, args: tuple[Any, ...], kwargs: dict[str, Any], operands: list[Tensor]
    ) -> Any:
        slots = [self.memory.slot_of(tensor) for tensor in operands if not has_no_values(tensor)]
        if traits.is_random:
            self.refuse("it draws random numbers")
        if (
            traits.decomposition
            or len(slots) < len(operands)
            or not any(map(self._varies, slots))
            or _is_a_view(operator, traits)
        ):
            return super()._rewritten(operator, traits, args, kwargs, operands)
        if traits.is_foreign:
            self.refuse(f"it calls the operator `{operator.name()}`")
        name = rule_name(traits.name)
        if operator.namespace != "prims" and name in REWRITES:
            result = self._spelt(operator, traits, REWRITES[name], args, kwargs)
            if result is not NotImplemented:
                if name in TORCHS and not any(map(self._is_per_problem, slots)) and not traits.written:
                    _give_true_values(result, operator, args, kwargs)
                return result
        result = super()._rewritten(operator, traits, args, kwargs, operands)
        if result is not NotImplemented or operator is primitives.operator or name == "_local_scalar_dense":
            return result
        if operator.namespace == "aten" and name in LOOPS:
            return NotImplemented
        if operator not in self._spelling and (torchs := torch_recording.spelling(operator)):
            result = self._spelt(operator, traits, torchs, args, kwargs, as_it_is=True)
        if result is NotImplemented:
            self.refuse(f"`{[*map(_name, self._spelling), traits.name][0]}` is not among the ops that are fused")
        return result

    def _spelt(
        self,
        operator: Any,
        traits: Traits,
        rewrite: Any,
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        as_it_is: bool = False,
    ) -> Any:
        """A form with `out`, or one that works in place, is the plain form and a copy."""
        names = [] if as_it_is else [name for _, name in traits.written]
        targets = [args[0] if name == "self" else kwargs[name] for name in names]
        self._spelling.append(operator)
        try:
            with torch_recording.dispatch_mode(self):
                result = rewrite(*args, **{name: value for name, value in kwargs.items() if name not in names})
                if result is NotImplemented or not targets:
                    return result
                for target, value in zip(targets, tensors_in([result]), strict=True):
                    (target if target.shape == value.shape else target.resize_(value.shape)).copy_(value)
                return targets[0] if len(targets) == 1 else tuple(targets)
        except Refusal as refusal:
            self.refusal = self.refusal or refusal
            raise
        finally:
            self._spelling.pop()


def _name(operator: Any) -> str:
    return str(operator.name()).partition("::")[2].partition(".")[0]


def _is_a_view(operator: Any, traits: Traits) -> bool:
    return operator.is_view or traits.only_reshapes or traits.name in ("_unsafe_view", "unsafe_split", "_reshape_alias")


def _give_true_values(result: Any, operator: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
    """The function may keep what is the same for all problems, as a library caches a factor."""
    try:
        true = operator(*args, **kwargs)
    except torch.linalg.LinAlgError as error:
        raise Refusal(f"a matrix that all its problems share fails: {error}", users_line()) from None
    for placeholder, values in zip(tensors_in([result]), tensors_in([true]), strict=True):
        if placeholder is not None and placeholder.shape == values.shape and 0 not in placeholder.stride():
            placeholder.copy_(values)
