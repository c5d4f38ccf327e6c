"""Check and time the library beside torch, and beside CuPy and JAX where they are installed. Prints Markdown."""

from __future__ import annotations

import argparse
import functools
import sys
from collections.abc import Callable, Sequence

import torch

import linalg_dispatch as ld
from linalg_dispatch.core.op import OPS
from linalg_dispatch.cuda import compile_mode
from linalg_dispatch.tables.folders import expanded

from .benchmark import comparing, fusing, host, pictures, report, results, training, warm_up, whole_programs
from .benchmark.cases import COMPARISONS, PEERS, WARM_UP_CASES, Comparison, Shape
from .benchmark.programs import CATALOGUE, TIMED_COLD
from .benchmark.programs.mapped import MAPPED
from .benchmark.results import EXAMPLES, FIRST_RUNS, FUSED, HOST, PROGRAMS, TRAINING, WARM_UP, Log, Row

_OF_PROGRAMS = (PROGRAMS, FIRST_RUNS)
_NAMES = (HOST, *COMPARISONS, *_OF_PROGRAMS, WARM_UP, TRAINING, EXAMPLES, FUSED)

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
    except (ImportError, OSError, ValueError) as error:
        print(f"bench: {error}", file=sys.stderr)
        return 2
    return int(any(row.time_us is None and row.contender not in PEERS for row in rows))


def _parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m tools.bench", description=__doc__)
    add = parser.add_argument
    add("--only", nargs="+", choices=_NAMES, metavar="PART", help=f"to run or to show: {', '.join(_NAMES)}")
    add("--ops", nargs="+", choices=OPS, metavar="OP", help="only these ops")
    add("--n", nargs="+", type=int, help="only matrices of these orders")
    add("--batch", nargs="+", type=int, help="only batches of these sizes")
    add("--programs", nargs="+", choices=CATALOGUE, metavar="NAME", help=f"only these: {', '.join(CATALOGUE)}")
    add("--peers", nargs="*", choices=PEERS[1:], default=PEERS[1:], help="beside torch (default: all)")
    add("--csv", type=expanded, metavar="FILE", help="save every measurement")
    add("--show", nargs="+", type=expanded, metavar="FILE", help="print saved CSVs, and measure nothing")
    add("--brief", action="store_true", help="print summaries in place of single cases")
    add("--pictures", type=expanded, metavar="FOLDER", help="draw the programs' gains and the suites' speed-ups there")
    args = parser.parse_args(arguments)
    if args.only is None:  # a filter also picks the parts that it applies to
        of_calls = (HOST, *COMPARISONS) if args.ops or args.n or args.batch else ()
        args.only = (*of_calls, *(_OF_PROGRAMS if args.programs else ())) or _NAMES
    return args


def _measure(args: argparse.Namespace) -> tuple[str, list[Row]]:
    if not (parts := _parts(args)):
        raise ValueError("the filters leave no case to run")
    if torch.cuda.is_available():
        device, where = torch.device("cuda", torch.cuda.current_device()), torch.cuda.get_device_name()
    else:
        device, where = torch.device("cpu"), "No GPU (a dry run at tiny sizes: the times mean nothing)"
    log = Log(args.csv, f"{where}, linalg_dispatch {ld.__version__}, torch {torch.__version__}")
    for part in parts:
        part(device, log)
    return log.machine, log.rows


def _parts(args: argparse.Namespace) -> list[Part]:
    parts: list[Part] = [host.run] * (HOST in args.only)
    filtered = {name: _filter(COMPARISONS[name], args) for name in args.only if name in COMPARISONS}
    if comparisons := {name: comparison for name, comparison in filtered.items() if comparison.cases}:
        parts.append(functools.partial(comparing.run, comparisons))
    others: dict[str, tuple[Callable[..., None], Sequence[object]]] = {
        PROGRAMS: (whole_programs.warm, args.programs or list(CATALOGUE)),
        FIRST_RUNS: (whole_programs.cold, args.programs or TIMED_COLD),
        WARM_UP: (warm_up.run, [case for case in WARM_UP_CASES if _passes(str(case), args)]),
        TRAINING: (functools.partial(training.run, TRAINING), [op for op in training.SINGLE_OPS if _has_op(op, args)]),
        EXAMPLES: (functools.partial(training.run, EXAMPLES), [*training.EXAMPLES, *training.SMALL_MODELS]),
        FUSED: (fusing.run, [*MAPPED]),
    }
    return parts + [functools.partial(run, what) for name, (run, what) in others.items() if name in args.only and what]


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
        return row.comparison in args.only and row.case in [CATALOGUE[name].label for name in args.programs]
    return row.comparison in args.only and _passes(row.case, args)


if __name__ == "__main__":
    sys.exit(main())
