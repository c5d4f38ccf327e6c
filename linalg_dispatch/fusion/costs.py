"""Whether a kernel would clearly lose to vmap.

Fusion saves launches and traffic. It loses where a problem is so large that a warp is too little for it, where vmap
would make one large product of a shared matrix, and where every problem repeats work that vmap does once.
The rates are rough, and were fitted on an H200, so a verdict needs a margin.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..core.problem import Gpu
from .primitives import Sizes
from .program import Array, Kind, Op, Role
from .scheduling import LARGEST_FOR_A_TEAM

_MARGIN = 1.5
_VMAP_US, _LAUNCH_US = 80, 10
_GAIN_OF_TUNED_KERNELS = 2  # over a generated team, in a factorisation or a solve that does not iterate
# A microsecond, on one multiprocessor.
_BYTES, _WORK_OF_CUBLAS = 22_000, 190_000
_WORK_ALONE, _WORK_OF_TEAMS, _WORK_WITHOUT_REUSE = 100_000, 35_000, 10_000
_WORK_OF_A_THREAD = 300


class Costs:
    """Of each op, in microseconds: the least that it takes, and what each problem adds; fused, and then by vmap."""

    def __init__(self, ops: Sequence[Op], team: int, gpu: Gpu) -> None:
        varying: set[Array] = set()
        rows, common = [], []
        for op in ops:
            own = [view for view in op.views if view.array.role is Role.MAPPED or view.array in varying]
            varying.update(view.array for view in op.results if own)
            work = op.work * max(1, op.views[0].dtype.to_real().itemsize // 4)
            is_product = op.kind is Kind.CALL and op.detail[0].name == "multiply"
            has_reuse = op.kind is Kind.CALL and (not is_product or min(Sizes.of(op)[:3]) > 1)
            rate = _WORK_ALONE if team == 1 else _WORK_OF_TEAMS if has_reuse else _WORK_WITHOUT_REUSE
            moved = sum(view.size * view.dtype.itemsize for view in {*own, *op.results}) / _BYTES
            is_off_chip = any(view.size * view.dtype.itemsize > LARGEST_FOR_A_TEAM for view in op.views)
            least, each = work / team / _WORK_OF_A_THREAD, max(work / rate, 2 * moved * is_off_chip)
            if op.results and op.results[0].array.role in (Role.RESULT, Role.SUM):
                by_vmap = 0.0, 0.0
            elif op.kind is Kind.CALL and not is_product:
                gain = _GAIN_OF_TUNED_KERNELS if team > 1 and not op.detail[0].vectors else 1
                by_vmap = max(_LAUNCH_US, least), max(moved, each / gain)
            else:
                by_vmap = _LAUNCH_US, max(moved, work / _WORK_OF_CUBLAS)
            rows.append((least, each, by_vmap[0], by_vmap[1] * bool(own)))
            common.append(not own)
        self._rows, self._common = np.array(rows).reshape(-1, 4), np.array(common, dtype=bool)
        self._multiprocessors = gpu.multiprocessors

    def times(self, batch: int) -> tuple[float, float, float]:
        """Fused, by vmap, and the part of the first that is the same for all problems."""
        least, each, least_by_vmap, each_by_vmap = self._rows.T
        share = batch / self._multiprocessors
        fused = max(least.sum(), each.sum() * share)
        by_vmap = _VMAP_US + np.maximum(least_by_vmap, each_by_vmap * share).sum()
        return fused, by_vmap, each[self._common].sum() * share


def why_slower(passes: Sequence[Costs], batch: int) -> str:
    """In words, or ""."""
    fused, by_vmap, repeated = np.sum([costs.times(batch) for costs in passes], axis=0)
    if fused <= _MARGIN * by_vmap:
        return ""
    if 2 * repeated > fused:
        return "every problem would repeat work on shared tensors alone: do that outside, and pass the result in"
    return "one kernel would be slower: it has few steps on large tensors, or mostly products with shared matrices"
