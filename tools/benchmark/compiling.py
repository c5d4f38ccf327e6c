"""Fill the kernel cache on all cores before anything is timed."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import torch

from linalg_dispatch.cuda import background, cache
from linalg_dispatch.tuning.processes import process_pool

PATIENCE_SECONDS = 1800.0  # for all the kernels of a run, on a machine with few cores
_THREADS_A_CORE = 3  # calls share kernels, so most threads are waiting for one that another has asked for


class Job(NamedTuple):
    run: Callable[[], object]
    bytes_needed: int = 0


def side_by_side(jobs: Iterable[Job], device: torch.device) -> None:
    """Run each job once. As in the sweep, threads ask for kernels and processes compile them."""
    torch.linalg.inv_ex(torch.eye(2, device=device))  # torch loads its solvers lazily, and threads would race to
    budget = room = torch.cuda.mem_get_info(device)[0] // 3 if device.type == "cuda" else 2**31
    change = threading.Condition()

    def run(job: Job) -> None:
        nonlocal room
        share = min(job.bytes_needed, budget)
        with change:
            change.wait_for(lambda: share <= room)
            room -= share
        # The timed run meets the same error, and reports it. Autograd's one thread would compile one kernel at a time.
        with contextlib.suppress(Exception), torch.autograd.set_multithreading_enabled(False):
            job.run()
        with change:
            room += share
            change.notify_all()

    cores = background.cores()
    with process_pool(cores) as pool, cache.compiling_in(pool), ThreadPoolExecutor(_THREADS_A_CORE * cores) as threads:
        list(threads.map(run, jobs))
    if device.type == "cuda":
        torch.cuda.synchronize(device)
        torch.cuda.empty_cache()
