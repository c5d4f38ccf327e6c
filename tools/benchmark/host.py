"""What a call costs the host: repeated, with a new batch size, and as the first of a process."""

from __future__ import annotations

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

import torch

import linalg_dispatch as ld
from linalg_dispatch.core.op import OPS
from linalg_dispatch.measure import inputs
from linalg_dispatch.measure.timing import Timer

from .cases import OURS
from .measuring import EFFORT
from .results import HOST, Log, Row
from .workers import ROOT, cause_of

# Prints the seconds that the import and the first call take, once torch is loaded and the device has started.
_NEW_PROCESS = """
import sys, time, torch
start = time.perf_counter()
import linalg_dispatch as ld
print(time.perf_counter() - start)
lu, b = torch.eye(32).repeat(64, 1, 1).to(sys.argv[1]).mT, torch.ones(64, 32, 1).to(sys.argv[1])
pivots = torch.arange(1, 33).int().repeat(64, 1).to(sys.argv[1])
start = time.perf_counter()
x = ld.lu_solve(lu, pivots, b).cpu()
print(time.perf_counter() - start)
assert (x == 1).all()
"""


def run(device: torch.device, log: Log) -> None:
    rows: list[Row] = []
    try:
        rows.extend(_measure(device))
    except Exception as error:
        rows.append(Row.failed(HOST, "the remaining cases", OURS, cause_of(error)))
    log.add(*rows)
    log.finish(HOST)


def _measure(device: torch.device) -> Iterator[Row]:
    timer = Timer(device, EFFORT)
    pool = inputs.operands(OPS["lu_solve"].problem(300, 8, 8, "float32", nrhs=1), device)
    sizes = [tuple(operand[:batch] for operand in pool) for batch in range(8, 300)]
    for case, contender, call, arguments in [
        ("a trivial op: neg of 64 numbers", "torch", torch.neg, sizes[0][2:]),
        ("lu_solve 8x8x8, repeated", "torch", torch.linalg.lu_solve, sizes[0]),
        ("lu_solve 8x8x8, repeated", OURS, ld.lu_solve, sizes[0]),
    ]:
        call(*arguments)
        yield Row(HOST, case, contender, statistics.median(timer.wall_us(call, [arguments]) for _ in range(9)))

    times = []
    for arguments in sizes[1:]:
        start = time.perf_counter()
        ld.lu_solve(*arguments)
        times.append(time.perf_counter() - start)
    timer.wait()
    yield Row(HOST, "lu_solve of order 8, with a new batch size", OURS, 1e6 * statistics.median(times))

    with tempfile.TemporaryDirectory() as cache:
        (_, cold), (imported, warm) = (_in_new_process(device, cache) for _ in range(2))
    yield Row(HOST, "first lu_solve 64x32x32, empty kernel cache", OURS, cold)
    yield Row(HOST, "first lu_solve 64x32x32, from the kernel cache", OURS, warm)
    yield Row(HOST, "import, after torch", OURS, imported)


def _in_new_process(device: torch.device, cache: str) -> list[float]:
    printed = subprocess.check_output(
        [sys.executable, "-c", _NEW_PROCESS, str(device)],
        cwd=ROOT,
        env={**os.environ, "LINALG_DISPATCH_CACHE": cache},
    )
    return [1e6 * float(seconds) for seconds in printed.split()]
