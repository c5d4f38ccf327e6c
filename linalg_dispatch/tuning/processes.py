"""The processes in which a sweep compiles its kernels and fits its tables."""

from __future__ import annotations

import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor

import torch


def process_pool(count: int) -> ProcessPoolExecutor:
    """They share no lock, and keep to a core each. They start on demand, from one import of torch."""
    context = multiprocessing.get_context("spawn" if sys.platform == "win32" else "forkserver")
    context.set_forkserver_preload([__name__])
    return ProcessPoolExecutor(count, context, initializer=torch.set_num_threads, initargs=(1,))
