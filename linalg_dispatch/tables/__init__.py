"""Internal. Tuning tables: load, validate, look up, write. YAML is imported with the first table."""

from __future__ import annotations

import contextlib
import functools
import itertools
import sys
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from ..core.op import OPS
from ..core.problem import Gpu, Problem
from ..errors import warn_once
from ..version import VERSION
from . import folders
from .matching import Boxes, Ranking, Source
from .schema import Table, TableError


class _Rules:
    """The rules for one GPU, op, dtype and so on. A further table is read only if no earlier one has an answer."""

    def __init__(self, gpu: Gpu, problem: Problem) -> None:
        self._gpu, self._problem = gpu, problem
        self._boxes: dict[Path, Boxes] = {}

    def first(self, n: int, rows: int, nrhs: int, batch: int) -> Ranking:
        for boxes in itertools.chain([*self._boxes.values()], self._unread()):
            if ranking := boxes.first(n, rows, nrhs, batch):
                return ranking
        return _UNRANKED

    def _unread(self) -> Iterator[Boxes]:
        for source in sources(self._gpu, self._problem.op):
            if source.path not in self._boxes:
                self._boxes[source.path] = Boxes(source, self._problem)
            yield self._boxes[source.path]


# The GPU and what tables rank by, but for the sizes -> the rules that may hold, best first, as far as they were read.
_rules: dict[tuple[Any, ...], _Rules] = {}
_callbacks: list[Callable[[], None]] = []
_asking_only = ContextVar("linalg_dispatch_asking_only", default=False)
_UNRANKED = Ranking(())


def lookup(gpu: Gpu, problem: Problem) -> Ranking:
    """The first rule that holds, in the first table that has one. An internal op has no table."""
    op, batch, n, rows, dtype, nrhs, adjoint, mode, shared = problem[:9]
    if (rules := _rules.get(key := (gpu, op, dtype, adjoint, mode, shared))) is None:
        if op not in OPS:
            return _UNRANKED
        rules = _Rules(gpu, problem)
        if not _asking_only.get():
            _rules[key] = rules
            _advise(gpu, op)
    return rules.first(n, rows, nrhs or 1, batch)


@contextlib.contextmanager
def asking_only() -> Iterator[None]:
    """Look-ups in here keep the once-only advice for the first real call."""
    token = _asking_only.set(True)
    try:
        yield
    finally:
        _asking_only.reset(token)


def on_reload(callback: Callable[[], None]) -> None:
    _callbacks.append(callback)


def reload() -> None:
    """Forget every table, and every decision made from one."""
    _files.cache_clear()
    _table.cache_clear()
    _rules.clear()
    for callback in _callbacks:
        callback()


def sources(gpu: Gpu, op: str) -> Iterator[Source]:
    """The op's tables for a GPU, best first. Each is read when it is first reached."""
    for match, files in _files(gpu):
        if op in files and (table := _table(files[op], op)):
            yield Source(table, files[op], match)


def advice(gpu: Gpu, op: str) -> str | None:
    """Why a sweep on this machine would pay: the GPU has no tables, or they were measured with other software."""
    if missing := advice_on_the_gpu(gpu):
        return missing
    if source := next(sources(gpu, op), None):
        made_with = source.table.provenance
        changes = [
            f"{name} {made_with[name]} (now {version})"
            for name, version in software_versions().items()
            if name in made_with and made_with[name].split(".")[:2] != version.split(".")[:2]
        ]
        if changes:
            return (
                f"the tables in {source.path.parent} were measured with {' and '.join(changes)}. "
                "They stay in use; `linalg-dispatch sweep --quick` measures again."
            )
    return None


def advice_on_the_gpu(gpu: Gpu) -> str | None:
    if _has_own_tables(gpu):
        return None
    same_kind = any(files for match, files in _files(gpu) if match == "architecture")
    stand_in = "those of its architecture stand in" if same_kind else "a cautious default stands in"
    return f"there are no tuning tables for {gpu.name}, so {stand_in}. `linalg-dispatch sweep --quick` makes them."


def software_versions() -> dict[str, str]:
    """Of what moves the timings. Empty unless a CUDA build of torch is loaded, since nothing can be timed then."""
    torch = sys.modules.get("torch")
    if torch is None or torch.version.cuda is None:
        return {}
    return {"cuda": torch.version.cuda, "torch": str(torch.__version__), "linalg_dispatch": VERSION}


def _advise(gpu: Gpu, op: str) -> None:
    """Few users have the very software that the shipped tables were measured with, so that earns no warning."""
    if not software_versions():
        return
    source = next(sources(gpu, op), None)
    if source and _has_own_tables(gpu) and source.path.is_relative_to(folders.shipped_root()):
        return
    if message := advice(gpu, op):
        warn_once(message, f"tables for {gpu.name}")


def _has_own_tables(gpu: Gpu) -> bool:
    return any(files for match, files in _files(gpu) if match == "name")


@functools.cache
def _files(gpu: Gpu) -> list[tuple[str, dict[str, Path]]]:
    return [(folder.match, folders.table_files(folder.path)) for folder in folders.folders_for(gpu)]


@functools.cache
def _table(path: Path, op: str) -> Table | None:
    """A faulty one is left out, with a warning."""
    from .reading import read_table

    try:
        return read_table(path, op)
    except TableError as error:
        warn_once(f"{error}. This table is not used.")
        return None
