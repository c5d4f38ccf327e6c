"""Run a Python script or module with torch's linear algebra sent through the dispatcher."""

from __future__ import annotations

import argparse
import atexit
import os
import runpy
import sys
import threading
import traceback
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch

from ..cuda import cache, devices, promotion
from ..dispatch import scopes
from ..dispatch.scopes import Call
from ..frontend.acceleration import accelerate
from ..tables.folders import expanded
from ..tuning import workload
from .advice import Signs
from .summary import summary

_MOST_KINDS = 10_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [-h] [--matmul] [--summary] [--save-trace FILE] (script.py | -m module) [arguments ...]"
    parser.add_argument("--matmul", action="store_true", help="also take batched products of small matrices")
    parser.add_argument(
        "--summary", action="store_true", help="print at exit what ran where, the time saved and what to try"
    )
    parser.add_argument(
        "--save-trace", type=expanded, metavar="FILE", help="save the shapes that ran, for a sweep to tune"
    )
    parser.add_argument("-m", dest="is_module", action="store_true", help="the program is a module, as for python -m")
    parser.add_argument("program", nargs=argparse.REMAINDER, help="a script or module, then all that it is to be given")


def run(args: argparse.Namespace) -> int:
    words = args.program[args.program[:1] == ["--"] :]
    if not words:
        return _refuse("name a script, or a module after -m")
    program, *arguments = words
    if not args.is_module and not os.path.isfile(program):
        return _refuse(f"{program} is not a file")
    trace_file = args.save_trace and args.save_trace.resolve()  # the script may change directory
    if trace_file and (trace_file.is_dir() or not trace_file.parent.is_dir()):  # better known now than hours later
        return _refuse(f"cannot save a trace as {trace_file}")

    tally, signs = Tally(), Signs()
    listeners: dict[int, Any] = scopes.traces
    if args.summary or trace_file:
        listeners[id(tally)] = tally
    if args.summary:
        listeners[id(signs)] = signs
        if not args.matmul and torch.version.cuda is not None:
            signs.count_products()

    def finish() -> None:
        scopes.traces.pop(id(tally), None)
        scopes.traces.pop(id(signs), None)
        try:
            if trace_file:
                workload.save(tally, trace_file)
        finally:
            if args.summary:
                gpu = devices.gpu_of(torch.device("cuda" if torch.cuda.is_initialized() else "cpu"))
                stand_ins = sum(tuned.launches_without for tuned in list(promotion.known.values()))
                print(
                    summary(tally.counts(), gpu, cache.compile_seconds, trace_file, stand_ins, signs), file=sys.stderr
                )

    # As with `python script.py`, the script's threads and exit handlers outlive its last line.
    atexit.register(finish)
    accelerate(matmul=args.matmul)
    if not args.is_module:
        _run_script(program, arguments)
    elif why_not := _run_module(program, arguments):
        atexit.unregister(finish)
        return _refuse(why_not)
    return 0


def _run_script(path: str, arguments: list[str]) -> None:
    sys.argv = [path, *arguments]
    sys.path.insert(0, str(Path(path).resolve().parent))
    runpy.run_path(path, run_name="__main__")


def _run_module(name: str, arguments: list[str]) -> str | None:
    """Returns Python's own words if there is no such module to run. An import that fails inside it raises."""
    sys.argv = ["-m", *arguments]  # runpy puts the module's file first, once its packages are imported
    if not getattr(sys.flags, "safe_path", False):
        sys.path.insert(0, os.getcwd())
    try:
        runpy.run_module(name, run_name="__main__", alter_sys=True)
    except ImportError as error:
        if any(frame.f_globals is not vars(runpy) for frame, _ in list(traceback.walk_tb(error.__traceback__))[1:]):
            raise
        return str(error)
    return None


def _refuse(cause: str) -> int:
    print(f"linalg-dispatch run: {cause}", file=sys.stderr)
    return 2


class Tally:
    """A trace that counts equal calls, so that a long run takes bounded memory."""

    def __init__(self, most_kinds: int = _MOST_KINDS) -> None:
        self._counts: Counter[Call] = Counter()
        self._most_kinds = most_kinds
        self._lock = threading.Lock()

    def append(self, call: Call) -> None:
        with self._lock:
            if len(self._counts) >= self._most_kinds and call not in self._counts:
                call = call._replace(problem=None, note="")
            self._counts[call] += 1

    def counts(self) -> Counter[Call]:
        with self._lock:
            return self._counts.copy()

    def __iter__(self) -> Iterator[Call]:
        return self.counts().elements()
