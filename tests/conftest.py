"""Fixtures and hooks that every test file shares."""

import gc
import math
import os

import pytest
import torch

from linalg_dispatch.cuda import cache, compile_mode
from tests import oracle
from tests.emulator import emulated_gpu

pytest.register_assert_rewrite("tests.conformance.harness")


def pytest_configure(config):
    # Tests are of the tuned kernels unless they say otherwise, and none may depend on how long a compile takes.
    compile_mode.always_wait()
    cache.LONG_WAIT_SECONDS = math.inf
    if getattr(config.option, "numprocesses", None):  # the workers, which inherit this, already fill the cores
        os.environ.setdefault("OMP_NUM_THREADS", "1")


def pytest_collection_finish():
    gc.freeze()  # or each full collection would walk torch's objects and all the tests


def pytest_runtest_setup():
    oracle.latest_route.clear()


def pytest_collection_modifyitems(items):
    if not torch.cuda.is_available():
        for item in items:
            if item.get_closest_marker("gpu"):
                item.add_marker(pytest.mark.skip(reason="needs an NVIDIA GPU"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown(item):
    """After an illegal access or a broken capture every CUDA call fails, so do not let later tests take the blame."""
    try:
        return (yield)
    finally:
        if torch.cuda.is_initialized() and not (_cuda_works() or _cuda_works()):  # a passing error shows only once
            if "PYTEST_XDIST_WORKER" in os.environ:
                os._exit(1)  # xdist reports this test as crashed, and starts a new worker
            item.session.shouldfail = f"{item.nodeid} left CUDA unusable"


def _cuda_works():
    try:
        torch.empty(1, device="cuda").uniform_()  # a failed capture can leave the generator in capture mode
        torch.cuda.synchronize()
    except RuntimeError:
        return False
    return True


@pytest.fixture
def device():
    """Where the real kernels run: the GPU if there is one, else the CPU with the emulator standing in for an H100."""
    if torch.cuda.is_available():
        yield torch.device("cuda", torch.cuda.current_device())
    else:
        with emulated_gpu():
            yield torch.device("cpu")


@pytest.fixture
def no_garbage_collection():
    """A collection in mid-test would free other tests' tensors, and hide a call that leaves its own in a cycle."""
    gc.disable()
    yield
    gc.enable()
