"""What the examples share: run a program both ways, and print the times and the difference in results."""

import argparse
import os

import torch
from torch.utils import benchmark


def seconds(program):
    """torch's timer warms up, and waits for the GPU."""
    timer = benchmark.Timer("program()", globals={"program": program}, num_threads=torch.get_num_threads())
    return timer.blocked_autorange().median


def difference(results, references):
    """The largest relative difference, in norm, between corresponding tensors."""
    pairs = zip(results, references, strict=True)
    return max(((result - reference).norm() / reference.norm()).item() for result, reference in pairs)


def compare(build, batch):
    """`build(batch, device)` returns the program on stock torch and on linalg_dispatch. Each returns tensors."""
    has_gpu = torch.cuda.is_available()
    parser = argparse.ArgumentParser()
    parser.add_argument("--batch", type=int, default=batch if has_gpu else 64, help="independent problems")
    batch = parser.parse_args().batch

    os.environ["LINALG_DISPATCH_COMPILE"] = "wait"  # time the tuned kernels, and not those that stand in at first
    torch.manual_seed(0)
    stock, dispatched = build(batch, "cuda" if has_gpu else "cpu")
    references = stock()
    stock_time = seconds(stock)
    results = dispatched()  # the first call compiles kernels
    our_time = seconds(dispatched)

    where = torch.cuda.get_device_name() if has_gpu else "the CPU, where both ways run torch's own routines"
    print(f"batch {batch} on {where}")
    print(f"stock torch      {stock_time * 1e3:9.2f} ms")
    print(f"linalg_dispatch  {our_time * 1e3:9.2f} ms   {stock_time / our_time:.2f}x")
    print(f"relative difference in results: {difference(results, references):.1e}")
