"""Fixtures that every test file can use."""

import pytest
import torch

from tests.emulator import emulated_gpu


def pytest_collection_modifyitems(items):
    if not torch.cuda.is_available():
        for item in items:
            if item.get_closest_marker("gpu"):
                item.add_marker(pytest.mark.skip(reason="needs an NVIDIA GPU"))


@pytest.fixture
def device():
    """Where the real kernels run: the GPU if there is one, else the CPU with the emulator standing in for an H100."""
    if torch.cuda.is_available():
        yield torch.device("cuda", torch.cuda.current_device())
    else:
        with emulated_gpu():
            yield torch.device("cpu")
