"""Importing the library loads nothing heavy, and does not start CUDA."""

from tests.conformance.harness import run_python

PROGRAM = """
import sys, torch
before = set(sys.modules)
import linalg_dispatch
assert not torch.cuda.is_initialized()
print(*set(sys.modules) - before)
"""
HEAVY = ("yaml", "cupy", "cuda.", "scipy", "matplotlib", "sympy", "torch._dynamo", "torch.distributed.tensor")
HEAVY += ("linalg_dispatch.recording", "linalg_dispatch.fusion")


def test_the_import_is_light():
    loaded = run_python("-c", PROGRAM).split()
    assert "linalg_dispatch" in loaded
    assert [name for name in loaded if name.startswith(HEAVY)] == []
