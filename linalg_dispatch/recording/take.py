"""One recorded run of a function: what it did, what it left behind, and whether a later call would do the same."""

from __future__ import annotations

import dataclasses
from collections.abc import Hashable, Sequence
from typing import Any

import torch
from torch import Tensor

from ..core import torch_private, torch_recording
from ..dispatch.scopes import pinned
from .backward import Backward
from .memory import has_memory
from .refusal import Refusal
from .surroundings import Surroundings
from .tape import Origin, Pseudo, Ref, Slot, Step, first_difference
from .trees import Outline, Parts, build, outline_or_refuse


def settings() -> Hashable:
    """All that changes what torch's functions do, and is no Python value."""
    autocast = torch.is_autocast_enabled("cuda"), torch.is_autocast_enabled("cpu")
    return (
        torch.is_grad_enabled(),
        torch.is_inference_mode_enabled(),
        True in autocast and (*autocast, torch.get_autocast_dtype("cuda"), torch.get_autocast_dtype("cpu")),
        torch.get_default_dtype(),
        torch_recording.kernel_settings(),
        torch_recording.function_modes(),
        torch.cuda.is_initialized() and torch_private.current_device_getter()(),
        pinned.get(),
    )


class Inputs:
    """The tensors that a call is given: its arguments, those in the moving places, and the leaves' gradients."""

    def __init__(self, surroundings: Surroundings, with_gradients: bool) -> None:
        self.surroundings, self.with_gradients = surroundings, with_gradients
        self._watched_leaves = _leaves(surroundings.tensors) if with_gradients else []

    def gather(self, arguments: list[Tensor]) -> tuple[list[Tensor], Outline, list[Any], list[Tensor]]:
        """The tensors, an outline of the rest, the values of the moving places and the gradients, and the leaves."""
        moving = self.surroundings.moving
        leaves = _leaves(arguments) if self.with_gradients else []
        if not (moving or leaves or self._watched_leaves):
            return arguments, [tensor.is_leaf for tensor in arguments], [], []
        parts = Parts(arguments, self.surroundings.lasting)
        values = [place.get(place.holder, place.key) for place in moving]
        outline = outline_or_refuse(parts, tuple(values))
        leaves = _leaves(parts.tensors) if self.with_gradients else []
        hooks = parts.outline(tuple([getattr(leaf, name) for leaf in leaves for name in torch_recording.HOOKS]))
        leaves += self._watched_leaves
        gradients = [leaf.grad for leaf in leaves]
        outline = outline, hooks, parts.outline(tuple(gradients)), [tensor.is_leaf for tensor in parts.tensors]
        return parts.tensors, outline, values + gradients, leaves


def _leaves(tensors: Sequence[Tensor]) -> list[Tensor]:
    return [tensor for tensor in tensors if tensor.requires_grad and tensor.is_leaf]


@dataclasses.dataclass(eq=False)
class Take:
    inputs: Inputs
    outline: Outline  # of the inputs
    are_alike: Any  # a test of the inputs' sizes, strides and so on
    count: int  # of the inputs
    shapes: list[torch.Size]  # of the arguments
    watched_inputs: list[int]  # the ids of the inputs that are watched tensors too
    steps: list[Step] = dataclasses.field(default_factory=list)
    slots: list[Slot] = dataclasses.field(default_factory=list)
    # What it gives: an outline of its result and of what it stores, and for each tensor beyond the inputs either its
    # place on the tape or the watched tensor that it is.
    effects: Outline = None
    tensors: list[Ref | Tensor] = dataclasses.field(default_factory=list)
    stores: list[int] = dataclasses.field(default_factory=list)  # among the moving places, then the leaves
    result: Any = None  # the outline and the tensors of the result alone, to compare takes by
    new_leaves: list[int] = dataclasses.field(default_factory=list)  # among `tensors`
    differentiable: list[int] = dataclasses.field(default_factory=list)  # likewise
    sources: list[int] = dataclasses.field(default_factory=list)  # of gradients: among the inputs, then the watched
    backward: dict[tuple[int, ...], Backward] = dataclasses.field(default_factory=dict)
    overwritten: list[int] = dataclasses.field(default_factory=list)  # whose versions moved; numbered like `sources`
    kept: list[Tensor] = dataclasses.field(default_factory=list)  # strangers that the run itself may have let go of
    has_seen_a_failure: bool = False  # an op raised, and the function went on
    change: str = ""  # in words: something in its surroundings that it has changed
    moves: str = ""  # in words: a number that it changes, so that the next call may not fit
    doubt: str = ""  # why it can vouch for a later take, but cannot be replayed itself

    @classmethod
    def starting(cls, inputs: Inputs, arguments: int, tensors: list[Tensor], outline: Outline) -> Take:
        if not all(map(has_memory, tensors)):
            raise Refusal("it takes a sparse, nested or quantised tensor")
        are_alike = torch_private.guard_for(tensors) if tensors else lambda: True
        shapes = [tensor.shape for tensor in tensors[:arguments]]
        return cls(inputs, outline, are_alike, len(tensors), shapes, _watched_among(tensors, inputs.surroundings))

    @property
    def surroundings(self) -> Surroundings:
        return self.inputs.surroundings

    def fits(self, arguments: list[Tensor]) -> tuple[list[Tensor], list[Tensor]] | None:
        """The inputs and leaves of a call with those tensors, if it would do what this one did. Turn overrides off."""
        try:
            tensors, outline, _, leaves = self.inputs.gather(arguments)
        except (LookupError, AttributeError, ValueError, Refusal):  # a moving place is gone
            return None
        is_alike = outline == self.outline and len(tensors) == self.count and self.are_alike(*tensors)
        if not is_alike or _watched_among(tensors, self.surroundings) != self.watched_inputs:
            return None
        return (tensors, leaves) if self.surroundings.holds() else None

    def finish(self, inputs: list[Tensor], leaves: list[Tensor], made: Sequence[Tensor]) -> Any:
        """The function's result, given a tensor for each of `tensors`. What the function stores is stored again."""
        result, stored = build(self.effects, [*inputs, *made], len(inputs))
        moving = self.surroundings.moving
        for at, value in zip(self.stores, stored, strict=True):
            if at < len(moving):
                moving[at].put(value)
            else:
                leaves[at - len(moving)].grad = value
        return result

    def contradicts(self, recorded: Take) -> str:
        """`differs_from`, unless they part where the host read another value, which a guard would have caught."""
        tapes = [(self.steps, recorded.steps)]
        tapes += [
            (each.steps, recorded.backward[key].steps)
            for key, each in self.backward.items()
            if key in recorded.backward
        ]
        parting = self.parts_from(recorded)
        twins = [theirs for pair in tapes for ours, theirs in zip(*pair, strict=False) if ours is parting]
        is_a_branch = bool(twins) and twins[0].op is Pseudo.READ and twins[0].does_the_same_as(parting)  # type: ignore[arg-type]
        return "" if is_a_branch or self.has_seen_a_failure else self.differs_from(recorded)

    def differs_from(self, other: Take) -> str:
        """In words that say what to change, or "" if the two did the same."""
        if (step := self.parts_from(other)) is not None:
            return _DIFFERENCES.get(step.op, _OTHER_OPS) + (step.line and f" ({step.line})")
        for ours, theirs in zip(self.slots, other.slots, strict=False):
            if ours.origin is Origin.STRANGER and not is_same_memory(ours, theirs):
                return f"it uses a tensor that is another at each call, and that no recorded op makes ({ours.line})"
        return "" if self.result == other.result else "it returns a Python value that differs from call to call"

    def parts_from(self, other: Take) -> Step | None:
        tapes = [(self.steps, other.steps)]
        tapes += [
            (each.steps, other.backward[key].steps) for key, each in self.backward.items() if key in other.backward
        ]
        return next(filter(None, (first_difference(*pair) for pair in tapes)), None)


_OTHER_OPS = "its ops differ from call to call, as with a step count or a rate that is a Python number: use a tensor"
_DIFFERENCES = {
    Pseudo.READ: "the host reads a value that differs from call to call: return the tensor and read it outside, "
    "and give an optimiser `capturable=True`",
    Pseudo.CONSTANT: "it makes a tensor from Python data that differ from call to call: pass the tensor in",
}


def _watched_among(tensors: list[Tensor], surroundings: Surroundings) -> list[int]:
    lasting = surroundings.lasting
    return [] if lasting.keys().isdisjoint(map(id, tensors)) else [id(t) * (id(t) in lasting) for t in tensors]


def is_same_memory(ours: Slot, theirs: Slot) -> bool:
    if ours.storage is None or theirs.storage is None:
        return False
    return ours.storage() is theirs.storage() is not None and ours.address == theirs.address
