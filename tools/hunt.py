"""Hunt for matrices on which our kernels that iterate fail, or are wrong and do not say so.

    python -m tools.hunt [--seconds S] [--seed K] [--save FILE] [--families NAME ...] [--variants NAME ...]

Hard matrices are drawn on the GPU, up to millions at a time, in every dtype and at sizes on the chip and past it, and
graded there in double precision. An error counts in eps times the longer side, relative to the largest value, and for
`pinv` to the condition number too. A matrix fails if an error passes 10, if its `info` is set, or if its values are out
of order. The exit status is 1 if any does.

`eig` is graded by the traces of A and its square, and by its vectors' lengths. Its residual is not, since balancing
makes that large for a few of these matrices, in LAPACK too.
"""

from __future__ import annotations

import argparse
import itertools
import math
import random
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

import linalg_dispatch as ld
from linalg_dispatch.core.op import OPS
from linalg_dispatch.cuda import background
from linalg_dispatch.errors import NoBackendError
from linalg_dispatch.kernels.serial_spectral.shapes import CAPACITIES, CAPACITIES_FOR_VALUES

from . import general_matrices, hard_matrices
from .hunt_grading import RTOL, Grader

LIMIT = 10
FAMILIES = {  # the form with vectors first
    "eigh": ("eigh", "eigvalsh"),
    "svd": ("svd", "svdvals", "pinv"),
    "eig": ("eig", "eigvals"),
    "matrix_sqrth": ("matrix_sqrth",),
    "polar": ("polar",),
}
DTYPES = (torch.float32, torch.float64, torch.complex64, torch.complex128)
VARIANTS = {  # with sizes that reach all their kernels
    "packed": (4, 6, 7),
    "spread": (4, 33),
    "serial": (*CAPACITIES, CAPACITIES_FOR_VALUES[-1]),
    "blocked": (65,),
}
LONGEST = 256  # a side is drawn up to this, and then cut until the kernel takes it
LONGEST_IN_A_THREAD = 6
SHORTEST_IN_BLOCKS = 33
MEASURES = ("values", "residual", "orthogonality")
MOST_SAVED = 4  # of a row of the table

Route = tuple[str, str]  # a family and a variant


def run(op: str, variant: str, a: Tensor, full: bool = False) -> Any:
    """The results of our kernel, with any `info`, or None if it does not take the shape."""
    options: Any = {"svd": {"full_matrices": full}, "pinv": {"rtol": RTOL}}.get(op, {})
    try:
        with ld.use_backend(f"custom:{variant}"):
            return getattr(ld, f"{op}_ex" if f"{op}_ex" in ld.__all__ else op)(a, **options)
    except NoBackendError:
        return None


def routes_of(families: Sequence[str], variants: Sequence[str]) -> list[Route]:
    pairs = itertools.product(variants, families)
    return [
        (family, variant) for variant, family in pairs if variant in ("packed", "spread") or family in ("eigh", "svd")
    ]


def compile_all(device: torch.device, routes: Sequence[Route]) -> None:
    """Side by side."""
    calls = [
        (op, variant, torch.zeros(1, n, n, dtype=dtype, device=device))
        for family, variant in routes
        for op, n, dtype in itertools.product(FAMILIES[family], VARIANTS[variant], DTYPES)
    ]
    run(*calls[0])  # what a first call imports and sets up
    with ThreadPoolExecutor(background.cores()) as threads:
        list(threads.map(lambda call: run(*call), calls))


def grade(family: str, variant: str, a: Tensor, full: bool = False) -> Iterator[tuple[str, Tensor, dict[str, Tensor]]]:
    """For each op of the family that takes the batch: its name, which matrices fail, and their errors."""
    grader = Grader(a)
    for op in FAMILIES[family]:
        if (results := run(op, variant, a, full)) is None:
            continue
        failed, errors = grader.judge(op, results)
        unit = max(a.shape[1:]) * torch.finfo(a.dtype).eps
        errors = {name: (error / unit).nan_to_num(math.inf, math.inf) for name, error in errors.items()}
        for error in errors.values():
            failed |= error > LIMIT
        yield op, failed, errors


def draw_shape(rng: random.Random, family: str, variant: str, nothing: Tensor, longest: int) -> tuple[int, int]:
    """Small sizes come most often, since a rare fault takes many matrices to find."""
    if variant == "blocked":
        n = round(SHORTEST_IN_BLOCKS * max(longest / SHORTEST_IN_BLOCKS, 1) ** rng.random())
        return n, n
    op = rng.choice(FAMILIES[family][:2])
    rows, n = (round(2 * (longest / 2) ** rng.random() ** 1.5) for _ in range(2))
    if not OPS[op].takes(rows, n) or rng.random() < 0.6:
        rows = n
    while run(op, variant, nothing.new_zeros(1, rows, n)) is None:
        if max(rows, n) == 1:
            raise NoBackendError(f"no {variant} kernel runs {op} here")
        rows, n = max(rows - 1, 1), max(n - 1, 1)
    return rows, n


class Findings:
    """Counts and worst errors for each op, variant and dtype, and the first few matrices that fail."""

    def __init__(self) -> None:
        self.matrices: Counter[str] = Counter()
        self.failures: Counter[str] = Counter()
        self.worst: dict[str, dict[str, float]] = {}
        self.examples: list[dict[str, Any]] = []

    def add(self, family: str, variant: str, a: Tensor, full: bool) -> None:
        for op, failed, errors in grade(family, variant, a, full):
            row = f"{op:13}{variant:8}{str(a.dtype).removeprefix('torch.'):11}"
            self.matrices[row] += len(a)
            self.failures[row] += int(failed.sum())
            worst = self.worst.setdefault(row, {})
            for name, error in {**errors, "side": torch.tensor(min(a.shape[1:]))}.items():
                worst[name] = max(worst.get(name, 0), error.max().item())
            room = MOST_SAVED - sum(example["row"] == row for example in self.examples)
            for i in failed.nonzero()[: min(2, room), 0].tolist():
                found = {name: round(error[i].item(), 1) for name, error in errors.items()}
                kind = kinds_of(family)[i * len(kinds_of(family)) // len(a)].__name__
                about = {"op": op, "variant": variant, "full": full, "kind": kind, "errors": found}
                print("fails:", a.dtype, tuple(a.shape[1:]), about, flush=True)
                self.examples.append(about | {"row": row, "matrix": a[i].cpu().clone()})

    def table(self) -> str:
        lines = [f"{'':32}{'matrices':>12}{'fail':>8}{'to n':>6}" + "".join(f"{name:>15}" for name in MEASURES)]
        for row, worst in sorted(self.worst.items()):
            errors = "".join(f"{worst[name]:15.3g}" if name in worst else " " * 15 for name in MEASURES)
            lines.append(f"{row}{self.matrices[row]:12}{self.failures[row]:8}{worst['side']:6}{errors}")
        return "\n".join([*lines, f"{self.failures.total()} of {self.matrices.total()} fail"])


def kinds_of(family: str) -> Sequence[Callable[[hard_matrices.Draw], Tensor]]:
    return general_matrices.KINDS if family == "eig" else hard_matrices.KINDS


def draw(generator: torch.Generator, family: str, each: int, rows: int, n: int, dtype: torch.dtype) -> Tensor:
    general = kinds_of(family) if family == "eig" else ()
    a = hard_matrices.draw_batch(generator, each, rows, n, dtype, family == "eigh", general)
    return hard_matrices.semidefinite(a) if family == "matrix_sqrth" else a


def longest_side(family: str, variant: str, nothing: Tensor) -> int:
    if variant == "blocked":
        return 3 * LONGEST
    if variant == "serial":
        return CAPACITIES_FOR_VALUES[-1]
    is_in_a_thread = run(family, variant, nothing.new_zeros(1, *[LONGEST_IN_A_THREAD + 1] * 2)) is None
    return LONGEST_IN_A_THREAD if is_in_a_thread else LONGEST


def batches(
    seed: int, device: torch.device, routes: Sequence[Route], entries: int, longest: int
) -> Iterator[tuple[str, str, Tensor, bool]]:
    """Without end, each family, variant and dtype in turn. A batch has about that many entries."""
    rng, generator = random.Random(seed), torch.Generator(device).manual_seed(seed)
    for dtype, (family, variant) in itertools.cycle(itertools.product(DTYPES, routes)):
        nothing = torch.empty(0, dtype=dtype, device=device)
        rows, n = draw_shape(rng, family, variant, nothing, min(longest, longest_side(family, variant, nothing)))
        each = max(1, entries // (len(kinds_of(family)) * max(rows, n) ** 2))
        yield family, variant, draw(generator, family, each, rows, n, dtype), rng.random() < 0.5


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m tools.hunt", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--seconds", type=float, default=120, help="no batch starts later; compiling counts too")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--save", type=Path, help="for torch.load: a list of the first few failures, as dicts")
    parser.add_argument("--entries", type=int, default=2**24, help="of a batch")
    parser.add_argument("--longest", type=int, default=3 * LONGEST, help="side of a matrix")
    parser.add_argument("--families", nargs="+", choices=FAMILIES, default=list(FAMILIES))
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=list(VARIANTS))
    options = parser.parse_args(arguments)
    if not (routes := routes_of(options.families, options.variants)):
        parser.error("only eigh and svd have those variants")
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    findings, end = Findings(), time.monotonic() + options.seconds
    compile_all(device, routes)
    try:
        for batch in batches(options.seed, device, routes, options.entries, options.longest):
            findings.add(*batch)
            if time.monotonic() >= end:
                break
    finally:  # what was found outlives an error or Ctrl-C
        print(findings.table())
        if options.save and findings.examples:
            torch.save(findings.examples, options.save)
    return int(findings.failures.total() > 0)


if __name__ == "__main__":
    sys.exit(main())
