"""Processes that call functions for the benchmark, so that a crash or a hang costs one measurement.

They are new interpreters, and not multiprocessing's children: those import the parent's main module, and with it the
library, which a process that stands for stock torch must never load. Nothing here may import it either.
"""

from __future__ import annotations

import contextlib
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, TypeVar

import torch

T = TypeVar("T")

ROOT = Path(__file__).parents[2]
HUNG_SECONDS = 120.0


class Failure(Exception):
    """A function raised. Its worker can go on."""


class Crash(Failure):
    """The worker died, hung or lost its CUDA context. The next call starts another."""


class Worker:
    """It starts at once, so that several import torch side by side. Functions go by name, and values are pickled."""

    def __init__(self, environment: Mapping[str, str] | None = None) -> None:
        self._environment = {**os.environ, **(environment or {})}
        self._start()

    def call(self, function: Callable[..., T], *arguments: Any, patience: float = HUNG_SECONDS) -> T:
        self.send(function, *arguments)
        return self.receive(patience)

    def send(self, function: Callable[..., Any], *arguments: Any) -> None:
        if self._pipe.closed:
            self._start()
        with contextlib.suppress(OSError):  # it has died, which `receive` reports
            self._pipe.send_bytes(pickle.dumps((function, arguments)))

    def receive(self, patience: float = HUNG_SECONDS) -> Any:
        try:
            if not self._pipe.poll(patience):
                self.close()
                raise Crash(f"no answer in {patience:.0f} s")
            value, cause, is_fatal = pickle.loads(self._pipe.recv_bytes())
        except (EOFError, OSError):
            self.close()
            raise Crash(f"the process ended with status {self._process.returncode}") from None
        if is_fatal:
            self.close()
            raise Crash(cause)
        if cause:
            raise Failure(cause)
        return value

    def close(self) -> None:
        """It holds nothing worth an orderly exit, which takes a second or more with CUDA."""
        if self._process.returncode is None:
            with contextlib.suppress(PermissionError, ProcessLookupError):  # it has ended by itself
                os.killpg(self._process.pid, signal.SIGKILL)  # with its compilers, which would wait for work for ever
            self._process.wait()
        self._pipe.close()

    def _start(self) -> None:
        self._pipe, theirs = multiprocessing.Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-m", __name__, str(theirs.fileno())],
                cwd=ROOT,
                env=self._environment,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,  # MAGMA prints advice at each call on a large matrix
            )


class InProcess:
    """In place of a worker where there is no CUDA context to lose."""

    def call(self, function: Callable[..., T], *arguments: Any, patience: float = HUNG_SECONDS) -> T:
        try:
            return function(*arguments)
        except Exception as error:
            raise Failure(cause_of(error)) from error

    def close(self) -> None:
        pass


Runner = Worker | InProcess


def runner_for(device: torch.device) -> contextlib.closing[Runner]:
    return contextlib.closing(Worker() if device.type == "cuda" else InProcess())


@contextlib.contextmanager
def newcomer() -> Iterator[Worker]:
    """A worker as on a machine that has never run the library: default settings, and nothing compiled."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:  # a compile may outlive the worker
        environment = {
            "LINALG_DISPATCH_COMPILE": "background",
            "LINALG_DISPATCH_CACHE": f"{folder}/kernels",
            "CUDA_CACHE_PATH": f"{folder}/cuda",  # NVRTC keeps a cache of its own
        }
        with contextlib.closing(Worker(environment)) as worker:
            yield worker


def cause_of(error: Exception) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())[:200]


def _has_lost_cuda() -> bool:
    try:
        if torch.cuda.is_initialized():
            torch.cuda.synchronize()
    except RuntimeError:
        return True
    return False


def _serve(pipe: Connection) -> None:
    while True:
        request = pipe.recv_bytes()
        try:
            function, arguments = pickle.loads(request)
            reply = pickle.dumps((function(*arguments), "", False))
        except Exception as error:
            reply = pickle.dumps((None, cause_of(error), _has_lost_cuda()))
        pipe.send_bytes(reply)


if __name__ == "__main__":
    with contextlib.suppress(EOFError, OSError, KeyboardInterrupt):  # the benchmark has ended
        _serve(Connection(int(sys.argv[1])))
