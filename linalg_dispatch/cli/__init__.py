"""Internal. The `linalg-dispatch` command: one module a subcommand, each with `add_arguments` and `run`."""

from __future__ import annotations

import argparse
import importlib
import sys
from collections.abc import Sequence

from ..cuda import compile_mode
from ..errors import NoBackendError, SettingError
from ..tables.schema import TableError
from ..version import VERSION
from .streams import print_in_any_locale

COMMANDS = ("demo", "explain", "doctor", "sweep", "report", "run")


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="linalg-dispatch", description="Fast batched torch.linalg for NVIDIA GPUs.")
    parser.add_argument("--version", action="version", version=f"%(prog)s {VERSION}")
    subparsers = parser.add_subparsers(dest="command", required=True)
    commands = {name: importlib.import_module(f".{name}", __name__) for name in COMMANDS}
    for name, command in commands.items():
        command.add_arguments(subparsers.add_parser(name, help=command.__doc__, description=command.__doc__))
    args = parser.parse_args(arguments)
    try:
        compile_mode.waits()
    except SettingError as error:
        print(f"{args.command}: {error}", file=sys.stderr)
        return 2

    if args.command == "run":  # the script's streams and errors are its own, tracebacks and all
        return commands["run"].run(args)
    print_in_any_locale()
    try:
        return commands[args.command].run(args)
    except (TableError, NoBackendError, OSError) as error:
        print(f"{args.command}: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
