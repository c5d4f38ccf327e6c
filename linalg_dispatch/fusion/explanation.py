"""What `explain` says of a fused function."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..cuda import nvrtc
from .emitting import Layout
from .fuser import Fuser
from .kernel import Kernel
from .program import Loop


class Explanation(str):
    """The text, and as `source` the CUDA of each kernel that has been generated."""

    source: str


def explanation(fuser: Fuser | None, name: str, has_a_gpu: bool) -> Explanation:
    lines, sources = [], []
    entries = [*fuser.entries] if fuser else []
    reason = fuser and (fuser.reason or next((entry.reason for entry in entries if entry.reason), ""))
    if not has_a_gpu:
        lines.append(f"`{name}` runs as vmap: there is no NVIDIA GPU.")
    elif any(entry.fusion and entry.calls for entry in entries):
        lines.append(f"`{name}` is fused.")
    else:
        lines.append(f"`{name}` runs as vmap, because {reason}." if reason else f"`{name}` is not fused yet.")
    if fuser:
        calls, because = sum(entry.calls for entry in entries), f", because {reason}" * bool(reason)
        lines.append(f"{calls} calls ran as one kernel, and {fuser.by_vmap_calls} as vmap{because * bool(calls)}")
    for entry in entries:
        for at, stage in enumerate(entry.fusion.stages if entry.fusion else ()):
            shapes = ", ".join(str([*each[2]]) for each in entry.key[1])  # type: ignore[index]
            lines.append(
                f"{'  its backward pass' if at else f'problems of {shapes}'}: {', '.join(_facts(stage.kernel))}"
            )
            sources += [program.generated for program in stage.kernel.sources.values()]
    found = Explanation("\n".join(lines))
    found.source = "\n".join(sources)
    return found


def _facts(kernel: Kernel) -> Iterator[str]:
    """A cached kernel has no report, so this compiles it again."""
    schedule, loops = kernel.schedule, [item.turns for item in kernel.program.items if isinstance(item, Loop)]
    yield f"{schedule.team} thread{'s' * (schedule.team > 1)} a problem"
    yield f"{sum(1 for _ in kernel.program.ops())} ops" + (
        f" with loops of {', '.join(map(str, loops))} turns" if loops else ""
    )
    program = next(iter(kernel.sources.values()), None) or kernel.source((Layout(),) * len(kernel.program.operands))
    report = nvrtc.compile_program(program, kernel.gpu.capability).report
    for pattern, unit in ((r"(\d+) registers", "registers"), (r"(\d+) bytes spill stores", "bytes of spills")):
        yield f"{found[1] if (found := re.search(pattern, report)) else '?'} {unit}"
    yield f"{kernel.bytes_moved} bytes moved a problem"
    if schedule.workspace_bytes:
        yield f"{schedule.workspace_bytes // schedule.seats} bytes of work space a problem in flight"
