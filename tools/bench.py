"""Check and time the library beside torch, and beside its other peers where they are installed. Prints Markdown."""

from __future__ import annotations

import argparse
import functools
import sys
from collections.abc import Callable, Sequence
from typing import Any

import torch

import linalg_dispatch as ld
from linalg_dispatch.core.op import OPS
from linalg_dispatch.cuda import compile_mode
from linalg_dispatch.tables.folders import expanded

from .benchmark import comparing, deadline, fusing, host, page, pictures, report, results, training, warm_up
from .benchmark import whole_programs as programs
from .benchmark.cases import COMPARISONS, PEERS, WARM_UP_CASES, Comparison, Shape
from .benchmark.cusolverdx.store import USUAL_FOLDER
from .benchmark.programs import CATALOGUE, STEPS, TIMED_COLD, program_named
from .benchmark.programs.mapped import MAPPED
from .benchmark.results import EXAMPLES, FIRST_RUNS, FUSED, HOST, LIBRARIES, PROGRAMS, TRAINING, WARM_UP, Log, Row

_OF_PROGRAMS = (LIBRARIES, PROGRAMS, FIRST_RUNS)
_NAMES = (LIBRARIES, PROGRAMS, FUSED, *COMPARISONS, HOST, FIRST_RUNS, WARM_UP, TRAINING, EXAMPLES)
_FAILED, _MISTAKE, _UNFINISHED = 1, 2, 3  # exit statuses

Part = Callable[[torch.device, Log], None]


def main(arguments: Sequence[str] | None = None) -> int:
    args = _parse(arguments)
    try:
        compile_mode.always_wait()
        machine, rows = results.load(*args.show) if args.show else _measure(args)
        shown = [row for row in rows if _is_shown(row, args)]
        print(*report.markdown(machine, shown, args.brief), sep="\n")
        for path in pictures.draw(machine, shown, args.pictures) if args.pictures else ():
            print(f"drew {path}", file=sys.stderr)
        if args.page:
            args.page.write_text(page.rewritten(args.page, args.show or [args.csv]))
    except (ImportError, OSError, ValueError) as error:
        print(f"bench: {error}", file=sys.stderr)
        return _MISTAKE
    except deadline.OutOfTime:
        print("bench: the time is up. Run it again with --resume for the rest", file=sys.stderr)
        return _UNFINISHED
    return _FAILED * any(row.time_us is None and row.contender not in PEERS for row in rows)


def _parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m tools.bench", description=__doc__)
    add, named = parser.add_argument, [*STEPS, *CATALOGUE]
    add("--only", nargs="+", choices=_NAMES, metavar="PART", help=f"to run or to show: {', '.join(_NAMES)}")
    add("--ops", nargs="+", choices=OPS, metavar="OP", help="only these ops")
    add("--n", nargs="+", type=int, help="only matrices of these orders")
    add("--batch", nargs="+", type=int, help="only batches of these sizes")
    add("--programs", nargs="+", choices=named, metavar="NAME", help=f"only these: {', '.join(named)}")
    add("--peers", nargs="*", choices=PEERS[1:], default=PEERS[1:], help="of single calls, beside torch (default: all)")
    add("--cusolverdx", type=expanded, default=USUAL_FOLDER, metavar="FOLDER", help="of that peer's built kernels")
    add("--csv", type=expanded, metavar="FILE", help="save every measurement")
    add("--resume", action="store_true", help="keep the cases that the CSV has, failed ones too, and measure the rest")
    add("--minutes", type=float, help=f"stop after so many, with status {_UNFINISHED}")
    add("--show", nargs="+", type=expanded, metavar="FILE", help="print saved CSVs, and measure nothing; the last wins")
    add("--brief", action="store_true", help="print summaries in place of single cases")
    add("--pictures", type=expanded, metavar="FOLDER", help="draw the programs' gains and the suites' speed-ups there")
    add("--page", type=expanded, metavar="FILE", help="rewrite the figures of that page of the manual")
    args = parser.parse_args(arguments)
    if not args.csv and (args.resume or args.minutes is not None or (args.page and not args.show)):
        parser.error("--resume and --minutes need --csv, and --page needs that or --show")
    if args.minutes is not None and not 0 < args.minutes < 1e6:
        parser.error("--minutes takes a positive number, below a million")
    if args.only is None:  # a filter also picks the parts that it applies to
        of_calls = (HOST, *COMPARISONS) if args.ops or args.n or args.batch else ()
        args.only = (*of_calls, *(_OF_PROGRAMS if args.programs else ())) or _NAMES
    return args


def _measure(args: argparse.Namespace) -> tuple[str, list[Row]]:
    if not _parts(args, []):
        raise ValueError("the filters leave no case to run")
    if torch.cuda.is_available():
        device, where = torch.device("cuda", torch.cuda.current_device()), torch.cuda.get_device_name()
    else:
        device, where = torch.device("cpu"), "No GPU (a dry run at tiny sizes: the times mean nothing)"
    log = Log(args.csv, f"{where}, linalg_dispatch {ld.__version__}, torch {torch.__version__}", args.resume)
    try:
        with deadline.within(args.minutes):
            for part in _parts(args, log.rows):
                part(device, log)
    except deadline.OutOfTime:
        log.finish("stopped")
        raise
    return log.machine, log.rows


def _parts(args: argparse.Namespace, saved: Sequence[Row]) -> list[Part]:
    """In the order of `_NAMES`, with what they have left to measure."""
    done = {(row.comparison, row.case) for row in saved}

    def left(part: str, cases: Sequence[Any], label: Callable[[Any], str] = str) -> list[Any]:
        return [case for case in cases if part in args.only and (part, label(case)) not in done]

    def of_programs(part: str, known: Sequence[str], usual: Sequence[str]) -> list[str]:
        chosen = [name for name in known if name in (args.programs or usual)]
        return left(part, chosen, lambda name: program_named(name).label)

    filtered = {name: _filter(comparison, args) for name, comparison in COMPARISONS.items()}
    comparisons = {
        name: found._replace(cases=cases) for name, found in filtered.items() if (cases := left(name, found.cases))
    }
    single_ops = [op for op in training.SINGLE_OPS if _has_op(op, args)]
    needs_host = HOST in args.only and all(row.comparison != HOST for row in saved)
    parts: list[tuple[Callable[..., None], object]] = [
        (programs.of_libraries, of_programs(LIBRARIES, [*STEPS], [*STEPS])),
        (programs.warm, of_programs(PROGRAMS, [*CATALOGUE], [*CATALOGUE])),
        (fusing.run, left(FUSED, [*MAPPED])),
        (functools.partial(comparing.run, args.cusolverdx), comparisons),
        (lambda _, device, log: host.run(device, log), needs_host),
        (programs.cold, of_programs(FIRST_RUNS, [*CATALOGUE], TIMED_COLD)),
        (warm_up.run, left(WARM_UP, [case for case in WARM_UP_CASES if _passes(str(case), args)])),
        (functools.partial(training.run, TRAINING), left(TRAINING, single_ops)),
        (functools.partial(training.run, EXAMPLES), left(EXAMPLES, [*training.EXAMPLES, *training.SMALL_MODELS])),
    ]
    return [functools.partial(run, what) for run, what in parts if what]


def _filter(comparison: Comparison, args: argparse.Namespace) -> Comparison:
    cases = [case for case in comparison.cases if _passes(str(case), args)]
    contenders = tuple(name for name in comparison.contenders if name not in PEERS[1:] or name in args.peers)
    return comparison._replace(cases=cases, contenders=contenders)


def _has_op(op: str, args: argparse.Namespace) -> bool:
    return not args.ops or op in args.ops


def _passes(case: str, args: argparse.Namespace) -> bool:
    """A case that is not one call of one shape passes."""
    if (shape := Shape.of(case)) is None:
        return True
    return _has_op(shape.op, args) and shape.n in (args.n or [shape.n]) and shape.batch in (args.batch or [shape.batch])


def _is_shown(row: Row, args: argparse.Namespace) -> bool:
    if row.comparison in _OF_PROGRAMS and args.programs:
        return row.comparison in args.only and row.case in [program_named(name).label for name in args.programs]
    return row.comparison in args.only and _passes(row.case, args)


if __name__ == "__main__":
    sys.exit(main())
