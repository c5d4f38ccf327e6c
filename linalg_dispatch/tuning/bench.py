"""What all measuring shares: the device, its candidates, compiling in parallel, and surviving a failure."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

import torch

from ..backends.base import Target
from ..core.op import OPS
from ..core.problem import BACKENDS, ONE_LAUNCH, Candidate, Problem
from ..core.request import layout_of
from ..cuda import background, cache, compile_mode, devices
from ..dispatch import planning
from ..dispatch.scopes import use_backend
from ..dispatch.selection import veto
from ..measure import inputs
from ..measure.timing import Timer, Timing, Trial
from ..tables.measurements import STOCK
from ..tables.schema import OURS
from .grid import Line
from .prediction import Predictor
from .processes import process_pool
from .supervision import Watch

_PLANNERS_A_CORE = 3  # plans share kernels, so most planners are waiting for one that another has asked for


class Bench:
    def __init__(self, device: torch.device, watch: Watch, timer: Callable[[Trial], Timing] | None = None) -> None:
        compile_mode.always_wait()
        self.target = Target(device, devices.gpu_of(device))
        self.predictor = Predictor()
        self.watch = watch
        self.device = device
        self.timer = timer or Timer(device)
        self._memory = _reserve_memory(device)
        self._cores = background.cores()
        self._large_operands = threading.Lock()
        self._reported: set[tuple[str, Candidate]] = set()

    def candidates(self, problem: Problem) -> list[Candidate]:
        """Each variant that is not vetoed. A bare name would only repeat one of its variants."""
        found = []
        for backend, variants in BACKENDS.items():
            allowed = [c for variant in variants if self.allows(c := Candidate(backend, variant), problem)]
            found += allowed or ([Candidate(backend)] if self.allows(Candidate(backend), problem) else [])
        return found

    def allows(self, candidate: Candidate, problem: Problem) -> bool:
        """A decomposition is timed where only a pin would run it too: the fit interpolates from there to its shapes."""
        try:
            return veto(candidate, problem, self.target, candidate.backend == "composite") is None
        except Exception as error:
            self._report(problem, candidate, repr(error))
            return False

    def compile(self, lines: Iterable[Line]) -> int:
        """Plan our kernels on all cores, which leaves them in the cache. Returns how many plans that was."""
        jobs = [job for line in lines for job in self._jobs(line)]
        jobs.sort(key=lambda job: -min(job[0].rows * job[0].n, 2**15))  # the slowest first, so that all end together
        with process_pool(self._cores) as workers, cache.compiling_in(workers):
            planners = ThreadPoolExecutor(_PLANNERS_A_CORE * self._cores)
            try:
                return sum(planners.map(lambda job: self._plan(*job), jobs))
            finally:
                planners.shutdown(cancel_futures=True)

    def fits(self, problem: Problem) -> bool:
        return inputs.bytes_needed(problem) <= self._memory

    def _jobs(self, line: Line) -> Iterator[tuple[Problem, Candidate]]:
        """One launch has the same kernel at any batch. A blocked route and a decomposition pick theirs by it."""
        for batch in {2, line.batches[0], line.batches[-1]}:
            problem = line.problem.at_batch(batch)
            for candidate in self.candidates(problem) if self.fits(problem) else ():
                batches = line.batches if candidate.variant in ("blocked", "") else (2,)
                if candidate.backend in OURS and batch in batches:
                    yield problem, candidate

    def _plan(self, problem: Problem, candidate: Candidate) -> bool:
        """Only a plan of several kernels runs, as it must to compile. Any other that crashes can be named later."""
        if self.watch.out_of_time():
            return False
        is_large = inputs.bytes_needed(problem) * _PLANNERS_A_CORE * self._cores > self._memory
        with (
            self._large_operands if is_large else contextlib.nullcontext(),
            contextlib.suppress(Exception),  # the check meets the same error, and reports it
        ):
            record = OPS[problem.op]
            operands = inputs.operands(problem, self.device)
            request = record.request([layout_of(operand) for operand in operands], record.options_of(problem))
            assert not isinstance(request, str)
            plan = planning.make_plan(request, self.device, candidate, "")
            if candidate.variant not in ONE_LAUNCH:
                plan(tuple(operands), None)
            return True
        return False

    @contextlib.contextmanager
    def trying(self, problem: Problem, candidate: Candidate) -> Iterator[None]:
        """Pin a candidate, and survive its exceptions. One that has broken the CUDA context ends the process."""
        self.watch.begin(problem, candidate)
        try:
            with contextlib.nullcontext() if candidate == STOCK else use_backend(str(candidate)):
                yield
        except Exception as error:
            self._report(problem, candidate, str(error) or repr(error))
        if self.device.type == "cuda":
            torch.cuda.synchronize(self.device)
        self.watch.end()

    def _report(self, problem: Problem, candidate: Candidate, cause: str) -> None:
        if (problem.op, candidate) not in self._reported:
            self._reported.add((problem.op, candidate))
            self.watch.say(f"{candidate} is left out of {problem}: {' '.join(cause.split())[:300]}")


def _reserve_memory(device: torch.device) -> int:
    """The bytes that a line may use. A large block left with torch's allocator keeps cudaMalloc out of the timings."""
    if device.type != "cuda":
        return 2**31
    free = torch.cuda.mem_get_info(device)[0]
    with contextlib.suppress(torch.OutOfMemoryError):
        torch.empty(min(free // 2, 2**34), dtype=torch.uint8, device=device)
    return int(0.9 * free)
