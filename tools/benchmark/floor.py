"""The least time that the hardware allows for a problem."""

from __future__ import annotations

import ctypes
import math
import statistics
from typing import NamedTuple

import torch

from linalg_dispatch.core.problem import Problem
from linalg_dispatch.cuda import driver
from linalg_dispatch.measure import work
from linalg_dispatch.measure.timing import Timer

_CLOCK_KHZ, _SINGLE_TO_DOUBLE_RATIO = 13, 87  # of CUdevice_attribute


class Hardware(NamedTuple):
    call_us: float  # of an op that allocates, launches and does next to nothing
    bytes_per_us: float  # read or written
    single_flops_per_us: float = math.inf  # without tensor cores
    double_flops_per_us: float = math.inf

    def floor_us(self, problem: Problem) -> float:
        is_double = problem.dtype in ("float64", "complex128")
        arithmetic = work.flops(problem) / (self.double_flops_per_us if is_double else self.single_flops_per_us)
        return max(self.call_us, work.bytes_moved(problem) / self.bytes_per_us, arithmetic)

    def __str__(self) -> str:
        text = f"floor from {self.call_us:.1f} us a call, {self.bytes_per_us / 1e6:.2f} TB/s"
        if math.isfinite(self.single_flops_per_us):
            text += f", {self.single_flops_per_us / 1e6:.3g} and {self.double_flops_per_us / 1e6:.3g} TFLOP/s"
        return text


def measure(device: torch.device) -> Hardware:
    timer, on_gpu = Timer(device, effort=5), device.type == "cuda"
    source = torch.ones(2**28 if on_gpu else 2**16, device=device)
    target = torch.empty_like(source)
    copy_us = min(timer.wall_us(target.copy_, [(source,)]) for _ in range(2))
    call_us = statistics.median(timer.wall_us(torch.neg, [(source[:64],)]) for _ in range(3))
    return Hardware(call_us, 2 * source.nbytes / copy_us, *(_peak_rates(device) if on_gpu else ()))


def _peak_rates(device: torch.device) -> tuple[float, float]:
    """Every lane does one multiply-add a cycle, at the highest clock."""

    def attribute(code: int) -> int:
        value = ctypes.c_int()
        driver.call("cuDeviceGetAttribute", ctypes.byref(value), code, driver.device(device.index))
        return value.value

    gpu = torch.cuda.get_device_properties(device)
    lanes = gpu.multi_processor_count * (64 if (gpu.major, gpu.minor) <= (8, 0) else 128)
    single = 2 * lanes * attribute(_CLOCK_KHZ) / 1e3
    return single, single / attribute(_SINGLE_TO_DOUBLE_RATIO)
