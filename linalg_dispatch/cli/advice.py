"""The end of `run --summary`: what to try next, from what the program was seen to do."""

from __future__ import annotations

import shlex
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch

from .. import tables
from ..core import torch_private
from ..core.problem import TORCH, Gpu, Problem, is_small_product
from ..core.request import DTYPE_NAMES
from ..dispatch.scopes import Call
from ..frontend.displaced import Displaced
from .savings import Savings
from .wording import duration, plural

_CALLS_A_GLANCE, _FEWEST_GLANCES, _MOSTLY = 3, 20, 0.5
_MOST_KINDS, _NAMED = 1000, 3
_HANDING_BACK_US = 4.0  # what `--matmul` adds to a product that stays torch's
_WORTH_US = 1000.0


class Signs:
    """What the trace does not show: whether the GPU waits for the host, and the products that torch makes."""

    def __init__(self) -> None:
        self.calls = self.glances = self.idle = self.other_products = 0
        self.products: Counter[Problem] = Counter()
        self._library: torch.library.Library | None = None

    def append(self, call: Call) -> None:
        """As a trace. A stream that has run dry by the time of the next call was waiting for it."""
        self.calls += 1
        is_time = self.calls % _CALLS_A_GLANCE == 0 and not call.nested
        if is_time and torch.cuda.is_initialized() and not torch.cuda.is_current_stream_capturing():
            self.glances += 1
            self.idle += torch.cuda.current_stream().query()

    def count_products(self, dispatch_key: str = "CUDA") -> None:
        torchs = Displaced("bmm", dispatch_key)

        @torch_private.hide_from_dynamo
        def kernel(keys: Any, a: torch.Tensor, b: torch.Tensor) -> Any:
            result = torchs.call(keys, (a, b), {})
            (batch, rows, n), columns = a.shape, b.shape[2]
            if a.dtype in DTYPE_NAMES and result.numel() and n and is_small_product(rows, n, columns):
                problem = Problem("matmul", batch, n, rows, DTYPE_NAMES[a.dtype], columns)
                if problem in self.products or len(self.products) < _MOST_KINDS:
                    self.products[problem] += 1
            else:
                self.other_products += 1
            return result

        self._library = torch.library.Library("aten", "IMPL")
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "(?s).*Overriding a previously registered kernel")
            self._library.impl("bmm", kernel, dispatch_key, with_keyset=True, allow_override=True)


def advice(counts: Counter[Call], signs: Signs, gpu: Gpu | None, unmeasured: int, trace_file: Path | None) -> list[str]:
    lines = [*_on_replay(signs), *_on_products(counts, signs, gpu), *_on_sweeping(gpu, unmeasured, trace_file)]
    lines += _on_torch(counts)
    return ["What to try next:", *[f"- {line}" for line in lines]] if lines else []


def _on_replay(signs: Signs) -> Iterator[str]:
    if signs.glances >= _FEWEST_GLANCES and signs.idle > _MOSTLY * signs.glances:
        yield (
            f"The host bounds this program: the GPU was idle at {signs.idle / signs.glances:.0%} of its calls, so no "
            "faster kernel helps. Wrap the step that it repeats in `ld.replay`, which runs it as one CUDA graph."
        )


def _on_products(counts: Counter[Call], signs: Signs, gpu: Gpu | None) -> Iterator[str]:
    if gpu is None or any(call.op == "matmul" for call in counts):  # the program has seen to it
        return
    savings, gain, served = Savings(gpu), -_HANDING_BACK_US * signs.other_products, 0
    for problem, count in signs.products.items():
        with tables.asking_only():
            best = next(iter(tables.lookup(gpu, problem).candidates), TORCH)
        estimate = None if best == TORCH else savings.of_a_call(problem, best)
        gain += count * (estimate.us if estimate else -_HANDING_BACK_US)
        served += count * bool(estimate)
    if gain >= _WORTH_US:
        yield f"`run --matmul` would save about {duration(gain)} on {plural(served, 'small batched product')}."


def _on_sweeping(gpu: Gpu | None, unmeasured: int, trace_file: Path | None) -> Iterator[str]:
    if gpu and (missing := tables.advice_on_the_gpu(gpu)):
        yield missing[0].upper() + missing[1:]
    elif unmeasured:
        first = "" if trace_file else "run with `--save-trace FILE`, then "
        sweep = f"`linalg-dispatch sweep --trace {shlex.quote(str(trace_file or 'FILE'))}`"
        yield f"No measurement is near {plural(unmeasured, 'call')}. To tune for them: {first}{sweep}"


def _on_torch(counts: Counter[Call]) -> Iterator[str]:
    reasons: Counter[tuple[str, str]] = Counter()
    for call, count in counts.items():
        if call.backend == "torch" and not call.nested:
            reasons[call.op, call.note] += count
    if most := reasons.most_common(_NAMED):
        named = [f"{op} {plural(count, 'time')}" + (note and f" ({note})") for (op, note), count in most]
        yield f"These went to torch most: {'; '.join(named)}."
