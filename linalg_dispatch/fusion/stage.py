"""One pass of a fused function: its kernel, and which of a call's tensors that takes."""

from __future__ import annotations

import itertools
import weakref
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..core import torch_private
from .kernel import Kernel, Run, Spread

_MOST_PREPARED = 64
_numbers = itertools.count()
_stages: weakref.WeakValueDictionary[int, Stage] = weakref.WeakValueDictionary()
_data_ptr = Tensor.data_ptr


class _Latest(NamedTuple):
    batch: int
    matches: Callable[..., bool]
    run: Run


class Stage:
    def __init__(self, kernel: Kernel, picks: list[int], dims: list[int | None]) -> None:
        """For each of the kernel's operands: its place among the tensors that `run` takes, and its batch dimension."""
        self.kernel, self._picks, self._dims, self._number = kernel, picks, dims, next(_numbers)
        self._prepared: dict[Any, Run] = {}
        self._latest: _Latest | None = None
        self._index = kernel.device.index if kernel.device.type == "cuda" else -1
        self._current = torch_private.current_device_getter() if self._index >= 0 else lambda: -1
        _stages[self._number] = self

    def run(self, batch: int, tensors: Sequence[Tensor]) -> list[Tensor]:
        """The results, with the batch in front."""
        operands = [tensors[at] for at in self._picks]
        if torch_private.count_dispatch_modes() and torch_private.is_recording():  # by `replay`
            with torch.no_grad(), torch_private.beneath_autograd():
                return torch.ops.linalg_dispatch.fused(operands, self._number, batch)
        return self.launch(batch, operands)

    def launch(self, batch: int, operands: Sequence[Tensor]) -> list[Tensor]:
        latest = self._latest
        if latest and latest.batch == batch and latest.matches(*operands) and self._current() == self._index:
            return latest.run([*map(_data_ptr, operands)])
        with torch.cuda.device(self._index):
            spreads = [*map(_spread, operands, self._dims)]
            if (run := self._prepared.get(key := (batch, *spreads))) is None:
                if len(self._prepared) >= _MOST_PREPARED:
                    self._prepared.clear()
                run = self._prepared[key] = self.kernel.prepare(batch, spreads)
            if operands and (matches := torch_private.guard_for(operands)):
                self._latest = _Latest(batch, matches, run)
            return run([*map(_data_ptr, operands)])


def _spread(tensor: Tensor, dim: int | None) -> Spread:
    """An operand that is not mapped is read as it was recorded."""
    if dim is None:
        return Spread((0, 1))
    strides = tensor.stride()
    return Spread((strides[dim], *strides[:dim], *strides[dim + 1 :]), tensor.is_conj(), tensor.is_neg())


_library = torch.library.Library("linalg_dispatch", "FRAGMENT")
_library.define("fused(Tensor[] operands, int stage, int batch) -> Tensor[]")
_library.impl(
    "fused", lambda operands, stage, batch: _stages[stage].launch(batch, operands), "CompositeExplicitAutograd"
)
for _lazy_bit in ("Conjugate", "Negative"):
    _library.impl("fused", torch.library.fallthrough_kernel, _lazy_bit)
