"""A fitted ranking without the variants that cannot run anywhere in its rule.

To the fit they are harmless, since a vetoed candidate is passed over. They would only puzzle a reader.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from ..backends import get_backend
from ..backends.base import Target
from ..core.op import Op
from ..core.problem import Candidate, Problem
from ..cuda import devices
from ..tables.measurements import Measurement
from ..tables.schema import Range, Rule, choices_of
from .cells import COLUMNS, SIZES


def without_idle_variants(rule: Rule, op: Op, found: list[Measurement]) -> Rule:
    """A GPU's name need not tell its shared memory, so a variant stays if it was timed or would run on an H100."""
    timed = {m.candidate for m in found if rule.holds_at_some_batch(m.problem)}
    target = Target(None, devices.gpu_named("H100"))

    def may_run(candidate: Candidate) -> bool:
        declines = get_backend(candidate.backend).declines
        return any(declines(problem, target, candidate.variant) is None for problem in _samples(rule, op))

    return rule._replace(use=tuple(c for c in rule.use if not c.variant or c in timed or may_run(c)) or rule.use)


def _samples(rule: Rule, op: Op) -> Iterator[Problem]:
    """A variant may need a least size as well as a greatest, or a square, so the corners alone would not do."""
    choices = {key: getattr(rule, key) or values for key, values in choices_of(op).items()}
    columns = (rule.nrhs.low, min(rule.nrhs.high, COLUMNS[-1].span.high)) if op.has_rhs else (0,)
    for n, nrhs, *chosen in itertools.product(_sizes(rule.n), columns, *choices.values()):
        for rows in _sizes(rule.rows) if op.rectangular else (n,):
            options = dict(zip(choices, chosen, strict=True))
            if op.takes(rows, n):
                yield op.problem(min(rule.batch.high, 2**20), n, rows, options.pop("dtype"), nrhs, **options)


def _sizes(within: Range) -> list[int]:
    return [end for cell in SIZES for end in cell.span if within.holds(end)] or [within.low]
