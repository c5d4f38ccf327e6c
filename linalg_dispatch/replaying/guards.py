"""In a graph: compare what the host would have read with what it read while recording, and set one flag.

The graph runs to its end even if a guard has failed, on values that the step would never have gone on with. That is
harmless but for the ops that assert on the device, which would end the process's use of CUDA. Once a guard has failed
they get operands that always pass.
"""

from __future__ import annotations

import bisect
import itertools
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..recording.operators import traits_of
from ..recording.tape import Ref, Step, flat_bytes

_INDICES = ("index", "indices", "target", "offsets")  # as integers; zero is in any range
# One is a valid probability, rate and truth value.
_CHECKED = {
    "multinomial": ("self",),
    "bernoulli": ("self",),
    "bernoulli_": ("p",),
    "poisson": ("self",),
    "binary_cross_entropy": ("self", "target"),
    "_assert_async": ("self",),
}


class _Guard(NamedTuple):
    found: Tensor  # bytes
    expected: Tensor | None  # None for zeros
    line: str


class Guards:
    def __init__(self) -> None:
        self.failed: Tensor | None = None
        self.count = 0
        self._waiting: list[_Guard] = []
        self._compared: list[tuple[Tensor, list[int], list[str]]] = []

    def add(self, tensor: Tensor, expected: Tensor | None, line: str, may_change: bool = True) -> None:
        """`expected` has the bytes, on the device, or is None if all must be zero."""
        if tensor.numel():
            found = flat_bytes(tensor)
            is_shared = may_change and found.untyped_storage() is tensor.untyped_storage()
            self._waiting.append(_Guard(found.clone() if is_shared else found, expected, line))
            self.count += 1

    def compare(self) -> Tensor | None:
        """The flag so far. Guards are compared together, in three launches however many they are."""
        for are_zeros in (True, False):
            if some := [guard for guard in self._waiting if (guard.expected is None) == are_zeros]:
                found = _joined([guard.found for guard in some])
                differs = found if are_zeros else found != _joined([guard.expected for guard in some])  # type: ignore[misc]
                ends = [*itertools.accumulate(len(guard.found) for guard in some)]
                self._compared.append((differs, ends, [guard.line for guard in some]))
                self.failed = differs.any().bool() if self.failed is None else self.failed | differs.any().bool()
        self._waiting = []
        return self.failed

    def line_that_failed(self) -> str:
        for differs, ends, lines in self._compared:
            if len(places := differs.nonzero()):
                return lines[bisect.bisect_right(ends, int(places[0]))]
        return ""

    def defused(self, step: Step, arguments: tuple[Any, dict[str, Any]], constant: Any) -> tuple[Any, dict[str, Any]]:
        """The step's arguments, made safe. `constant` has the slots whose values never change."""
        if not self.count:
            return arguments
        traits, (args, kwargs) = traits_of(step.op), ([*arguments[0]], {**arguments[1]})

        def safe(ref: Any, value: Any, is_index: bool) -> Any:
            if type(ref) is list:
                return [safe(*pair, is_index) for pair in zip(ref, value, strict=True)]
            if (
                type(ref) is not Ref
                or ref.slot in constant
                or (is_index and ref.dtype not in (torch.int32, torch.int64))
            ):
                return value
            failed = self.compare()
            assert failed is not None
            return value.masked_fill(failed, 0 if is_index else 1)

        for at, name in traits.arguments:
            is_checked = name in _CHECKED.get(traits.name, ())
            if (is_checked or name in _INDICES) and (at, name) not in traits.written:
                if at < len(args):
                    args[at] = safe(step.args[at], args[at], not is_checked)
                elif name in kwargs:
                    kwargs[name] = safe(step.kwargs[name], kwargs[name], not is_checked)
        return tuple(args), kwargs


def _joined(pieces: list[Tensor]) -> Tensor:
    return pieces[0] if len(pieces) == 1 else torch.cat(pieces)
