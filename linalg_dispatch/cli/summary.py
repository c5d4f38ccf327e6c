"""What `run --summary` prints: which calls ran where, and whether that helped."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..core.op import OPS
from ..core.problem import Candidate, Gpu
from ..dispatch.scopes import Call
from ..tables.schema import printable
from .advice import Signs, advice
from .savings import Estimate, Savings
from .wording import duration, plural

_MOST_ROWS = 40


def summary(
    counts: Counter[Call],
    gpu: Gpu | None,
    compile_seconds: Sequence[float],
    trace_file: Path | None,
    reference_launches: int = 0,
    signs: Signs | None = None,
) -> str:
    if not counts:
        return "linalg_dispatch: no linear algebra ran on an NVIDIA GPU"
    savings = Savings(gpu)
    # The time of a nested call is part of the composite call that made it.
    outer = {call: count for call, count in counts.items() if not call.nested}
    tunable = {call: problem for call in outer if (problem := call.problem) and call.op in OPS}
    each = {
        call: savings.of_a_call(problem, Candidate(call.backend, call.variant)) for call, problem in tunable.items()
    }
    saved = {call: one._replace(us=one.us * counts[call]) for call, one in each.items() if one}

    lines = ["linalg_dispatch: what ran", *_table(counts, saved)]
    if saved:
        total, covered = sum(estimate.us for estimate in saved.values()), sum(counts[call] for call in saved)
        outcome, or_better = ("Lost", " or less") if total < 0 else ("Saved", " or more")
        amount = duration(abs(total)) + or_better * any(estimate.is_floor for estimate in saved.values())
        lines.append(
            f"{outcome} about {amount} on {covered} of {plural(sum(outer.values()), 'call')}, "
            f"going by measurements on {' and '.join(savings.measured_on)}."
        )
    else:
        lines.append("The tables give no estimate of the time saved.")
    if compile_seconds:
        kernels, took = plural(len(compile_seconds), "kernel"), duration(1e6 * sum(compile_seconds))
        lines.append(f"Compiling {kernels} took {took}, which a run that finds them in the cache does not pay.")
    else:
        lines.append("No call waited for the compiler.")
    if reference_launches:
        lines.append(
            f"Reference kernels stood in {plural(reference_launches, 'time')} for tuned ones that were not compiled. "
            "They are slower than the estimates allow for."
        )
    unmeasured = sum(counts[call] for call in tunable if call not in saved)
    lines += advice(counts, signs or Signs(), gpu, unmeasured, trace_file)
    return "\n".join(map(printable, lines))


def _table(counts: Counter[Call], saved: dict[Call, Estimate]) -> Iterator[str]:
    ranked = counts.most_common()
    rows = [("calls", "call", "saved", "backend")]
    for call, count in ranked[:_MOST_ROWS]:
        figure = "nested" if call.nested else "?"
        if call in saved:
            figure = "> " * saved[call].is_floor + duration(saved[call].us)
        where = f"{call.backend}: {call.note}" if call.backend == "torch" and call.note else call.backend
        rows.append((str(count), str(call.problem or call.op), figure, where))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for times, name, figure, where in rows:
        yield f"{times:>{widths[0]}}  {name:{widths[1]}}  {figure:>{widths[2]}}  {where}"
    if rest := ranked[_MOST_ROWS:]:
        yield f"and {plural(sum(count for _, count in rest), 'call')} of {plural(len(rest), 'rarer kind')}"
