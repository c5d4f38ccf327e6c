"""Compiled kernels on disk. An entry is its own SHA-256 followed by the cubin, so damage shows and is mended.

An entry's modification time is that of its last use. Access times would not do: most file systems keep them loosely.

The key has NVRTC's full version. That is read from the name of its wheel or file, and the compiler confirms it before
it compiles anything, so a run with a warm cache never starts the compiler.

Each process trims the folder only now and then, so each further one that writes at the same time can add 16 MiB to the
limit. Beside the entries lie promotion.py's `met-before.txt` and background.py's `workers.lock`. A user who cannot
write another's gets a file of their own, and then takes turns only with their own programs.
"""

from __future__ import annotations

import contextlib
import functools
import hashlib
import os
import re
import threading
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import Executor
from pathlib import Path
from typing import NamedTuple

from ..errors import warn_once
from . import nvrtc, nvrtc_choice
from .nvrtc_library import Version
from .program import Program

LIMIT_BYTES = 2**29  # several full sweeps
LONG_WAIT_SECONDS = 1.0
_TRIMS_A_LIMIT = 32  # listing a full folder takes about as long as a small compile, so most writes skip it
_OUR_NAMES = re.compile(r"\w+-[0-9a-f]{32}\.(cubin|[0-9a-f]{32}\.part)")  # the user's folder may hold other files
_DIGEST_BYTES = hashlib.sha256().digest_size
_compiling: dict[str, threading.Lock] = {}
_workers: list[Executor] = []
_room: dict[Path, int] = {}  # for each folder, the bytes that this process may write before it trims again
compile_seconds: list[float] = []  # of each kernel that this process has waited for
in_memory: dict[Path, bytes] = {}  # what background workers have handed over, which the folder may have refused


class Entry(NamedTuple):
    last_use: float
    size: int
    path: Path


def folder() -> Path:
    if chosen := os.environ.get("LINALG_DISPATCH_CACHE"):
        return _path(os.path.expanduser(chosen))
    return _path(os.path.expanduser(os.environ.get("XDG_CACHE_HOME") or "~/.cache"), "linalg_dispatch", "kernels")


_path = functools.cache(Path)


def side_files(place: Path, name: str) -> tuple[Path, Path]:
    """A file that all who share the folder write to, and this user's own, for when another user's umask forbids it."""
    return place / name, place / f"user-{os.getuid()}-{name}"


def open_side_file(place: Path, name: str) -> int:
    """A descriptor for appending to the first of those that allows it."""
    (shared, own), flags = side_files(place, name), os.O_WRONLY | os.O_APPEND | os.O_CREAT
    try:
        return os.open(shared, flags, 0o666)
    except OSError:
        return os.open(own, flags, 0o666)


def path_of(program: Program, capability: tuple[int, int]) -> Path:
    return folder() / name_of(program, capability)


def name_of(program: Program, capability: tuple[int, int]) -> str:
    """It raises without an NVRTC that is fit for the GPU, so what an unfit one compiled is never read either."""
    recipe = program.digest() + _recipe(capability, nvrtc_choice.for_gpu(capability).version)
    return f"{program.name}-{hashlib.sha256(recipe.encode()).hexdigest()[:32]}.cubin"


def cubin_of(program: Program, capability: tuple[int, int]) -> bytes:
    """From the cache, or else compiled while the caller waits."""
    path = path_of(program, capability)
    with _compiling.setdefault(path.name, threading.Lock()):
        cubin = in_memory.get(path) or read(path)
        if cubin is not None:
            return cubin
        start = time.perf_counter()
        cubin = _compile(program, capability)
        compile_seconds.append(seconds := time.perf_counter() - start)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            write(path, cubin)
        except OSError as error:
            warn_unwritable(path.parent, error)
    mention_wait(seconds)
    return cubin


def mention_wait(seconds: float) -> None:
    if seconds > LONG_WAIT_SECONDS and not _workers:  # the sweep reports its own progress
        warn_once(
            f"a call waited {seconds:.1f} s for its kernels to compile; later runs load them from {folder()}",
            topic="compiler wait",
        )


def warn_unwritable(place: Path, error: OSError) -> None:
    warn_once(
        f"cannot keep compiled kernels in {place} ({error.strerror}), so every run compiles them again; "
        "set LINALG_DISPATCH_CACHE to a folder that can be written",
        topic="kernel cache",
    )


def entries(place: Path) -> list[Entry]:
    """The most recently used first. The drafts of killed processes count, so that they are dropped in their turn."""
    found = []
    with contextlib.suppress(OSError):
        for path in place.iterdir():
            if _OUR_NAMES.fullmatch(path.name):
                with contextlib.suppress(OSError):  # another process has just dropped it
                    status = path.stat()
                    found.append(Entry(status.st_mtime, status.st_size, path))
    return sorted(found, reverse=True)


@contextlib.contextmanager
def compiling_in(workers: Executor) -> Iterator[None]:
    """Inside, whichever thread needs a kernel waits for one of the workers to compile it."""
    _workers.append(workers)
    try:
        yield
    finally:
        _workers.remove(workers)


def _compile(program: Program, capability: tuple[int, int]) -> bytes:
    if _workers:
        return _workers[-1].submit(nvrtc.compile_program, program, capability).result().cubin
    return nvrtc.compile_program(program, capability).cubin


@functools.cache
def _recipe(capability: tuple[int, int], compiler: Version) -> str:
    return repr((nvrtc.OPTIONS, capability, f"NVRTC {compiler}"))


def sealed(cubin: bytes) -> bytes:
    return hashlib.sha256(cubin).digest() + cubin


def unsealed(entry: bytes) -> bytes | None:
    cubin = entry[_DIGEST_BYTES:]
    return cubin if entry == sealed(cubin) else None


def read(path: Path) -> bytes | None:
    try:
        entry = path.read_bytes()
    except OSError:
        return None
    with contextlib.suppress(OSError):  # a read-only cache still serves
        os.utime(path)
    return unsealed(entry)


def write(path: Path, cubin: bytes) -> None:
    """A rename is atomic, so other processes see a whole entry or none."""
    draft = path.with_suffix(f".{uuid.uuid4().hex}.part")
    _make_room(path.parent, _DIGEST_BYTES + len(cubin))
    try:
        draft.write_bytes(sealed(cubin))
        draft.replace(path)
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def _make_room(place: Path, size: int) -> None:
    """Drop the entries used least recently, until this one and some more fit within the limit."""
    if _room.get(place, 0) < size:
        _room[place] = held = size + LIMIT_BYTES // _TRIMS_A_LIMIT
        for entry in entries(place):
            held += entry.size
            if held > LIMIT_BYTES:
                with contextlib.suppress(OSError):
                    entry.path.unlink()
    _room[place] -= size


if hasattr(os, "register_at_fork"):  # the thread that holds a lock does not exist in the child
    os.register_at_fork(after_in_child=_compiling.clear)
