"""Check and time the library beside torch, and beside CuPy and JAX where they are installed. Prints Markdown."""

from __future__ import annotations

import argparse
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import torch

import linalg_dispatch as ld
from linalg_dispatch.core.op import OPS
from linalg_dispatch.cuda import compile_mode

from .benchmark import host, measuring, results
from .benchmark.cases import COMPARISONS, PEERS, Comparison
from .benchmark.results import HOST, Row


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.bench", description=__doc__)
    names = [*COMPARISONS, HOST]
    parser.add_argument("--only", nargs="+", choices=names, default=names, help="comparisons to run or to show")
    parser.add_argument("--ops", nargs="+", choices=OPS, default=OPS, metavar="OP", help="only these ops")
    parser.add_argument("--n", nargs="+", type=int, help="only matrices of these orders")
    parser.add_argument("--batch", nargs="+", type=int, help="only batches of these sizes")
    parser.add_argument("--peers", nargs="*", choices=PEERS[1:], default=PEERS[1:], help="beside torch (default: all)")
    parser.add_argument("--csv", type=Path, metavar="FILE", help="save every measurement")
    parser.add_argument("--show", type=Path, metavar="FILE", help="print a saved CSV, and measure nothing")
    args = parser.parse_args(arguments)
    try:
        compile_mode.always_wait()
        machine, rows = results.load(args.show) if args.show else _measure(args)
    except (OSError, ValueError) as error:
        print(f"bench: {error}", file=sys.stderr)
        return 2
    print(*results.markdown(machine, [row for row in rows if row.comparison in args.only]), sep="\n")
    return int(any(row.time_us is None and row.contender not in PEERS for row in rows))


def _measure(args: argparse.Namespace) -> tuple[str, list[Row]]:
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    where = torch.cuda.get_device_name() if device.type == "cuda" else "No GPU (a dry run: the times mean nothing)"
    machine = f"{where}, linalg_dispatch {ld.__version__}, torch {torch.__version__}"
    filtered = {name: _filter(COMPARISONS[name], args) for name in COMPARISONS if name in args.only}
    chosen = {name: comparison for name, comparison in filtered.items() if comparison.problems}
    if not chosen and HOST not in args.only:
        raise ValueError("the filters leave no case to run")

    rows: list[Row] = []
    start = time.perf_counter()

    def checkpoint(step: str) -> str:
        print(f"{time.perf_counter() - start:5.1f} s  {step}", file=sys.stderr)
        peers = [
            f"{name} {module.__version__}" for name in ("CuPy", "JAX") if (module := sys.modules.get(name.lower()))
        ]
        described = ", ".join([machine, *peers])
        if args.csv:
            results.save(args.csv, described, rows)
        return described

    checkpoint("started")  # a path that cannot be written fails now
    if HOST in args.only:  # first, while no peer's threads are about
        rows += host.measure(device)
        checkpoint(HOST)
    measuring.compile_in_parallel(list(chosen.values()), device)
    described = checkpoint("compiled")
    for name, comparison in chosen.items():
        rows += measuring.measure(name, comparison, device)
        described = checkpoint(name)
    return described, rows


def _filter(comparison: Comparison, args: argparse.Namespace) -> Comparison:
    problems = [
        problem
        for problem in comparison.problems
        if problem.op in args.ops
        and (not args.n or problem.n in args.n)
        and (not args.batch or problem.batch in args.batch)
    ]
    contenders = tuple(name for name in comparison.contenders if name not in PEERS[1:] or name in args.peers)
    return comparison._replace(problems=problems, contenders=contenders)


if __name__ == "__main__":
    sys.exit(main())
