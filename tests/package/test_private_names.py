"""A torch that lacks a private name costs speed or a feature, with one warning, and all results stay right.

One process imports torch. For each name a fork of it imports the package while that name is gone. torch itself gets
the name back, as it would if the name had only moved.
"""

import ast
import contextlib
import functools
import json
import re
import sys
from pathlib import Path
from unittest import mock

import pytest
import torch

import linalg_dispatch as ld
from linalg_dispatch import errors
from linalg_dispatch.core import lookup, torch_private, torch_public, torch_recording
from linalg_dispatch.core.op import OPS
from linalg_dispatch.dispatch import cache
from linalg_dispatch.frontend import acceleration
from tests.conformance.harness import run_python

PACKAGE = Path(ld.__file__).parent

# Each name, and whether a plain call still reaches our kernels without it.
NAMES = {
    "_C._are_functorch_transforms_active": False,
    "_C._len_torch_dispatch_stack": False,
    "_C._current_graph_task_id": True,
    "_C._functorch.get_interpreter_stack": True,
    "_C._functorch.TransformType": True,
    "_C._functorch.unwrap_if_dead": True,
    "_C._functorch.is_legacy_batchedtensor": True,
    "autograd.forward_ad._set_fwd_grad_enabled": True,
    "autograd.forward_ad._current_level": True,
    "_subclasses.functional_tensor.FunctionalTensorMode": True,
    "_C._get_fp32_precision_getter": True,
    "autograd.function._SingleLevelFunction": True,
    "_C._dispatch_tls_is_dispatch_key_excluded": True,
    "_C._dispatch_keys": True,
    "_C.DispatchKey": True,
    "_C.DispatchKeySet.raw_repr": True,
    "Tensor._is_view": True,
    "_C._dynamo": True,
    "_C._dynamo.guards.TensorGuards": True,
    "_C._dynamo.eval_frame.set_code_exec_strategy": True,
    "_linalg_solve_ex": True,
    "ops.aten._linalg_check_errors": True,
    **({"jit._builtins._find_builtin": True} if hasattr(torch.jit, "script") else {}),
}


@pytest.fixture(scope="module")
def outcomes():
    """It runs on the emulator, in forks, which could not use a GPU that the compiler has touched."""
    return json.loads(run_python("-m", "tests.package.without_a_name", *NAMES, CUDA_VISIBLE_DEVICES=""))


@pytest.mark.parametrize("name", NAMES)
def test_results_are_right_and_there_is_one_warning(name, outcomes):
    outcome = outcomes[name]
    assert "error" not in outcome, outcome["error"]
    (warning,) = outcome["warnings"]
    assert name.rpartition(".")[2] in warning
    assert outcome["is_ours"] == NAMES[name]


def test_the_installed_torch_lacks_nothing():
    assert lookup.missing == {}


def test_no_other_file_uses_a_private_name_of_torch():
    private = re.compile(r"^(torch|forward_ad)\b[\w.]*\._(?!_)")
    for path in set(PACKAGE.rglob("*.py")) - {Path(torch_private.__file__), Path(torch_recording.__file__)}:
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom):
                assert not any(private.match(f"{node.module}.{alias.name}") for alias in node.names), path
            elif isinstance(node, ast.Attribute):
                assert not private.match(ast.unparse(node)), path


@pytest.fixture
def nothing_said(monkeypatch):
    monkeypatch.setattr(lookup, "missing", {})
    monkeypatch.setattr(lookup, "_unmentioned", [])
    monkeypatch.setattr(errors, "_already_said", set())


def test_accelerate_passes_over_an_operator_that_is_gone(nothing_said, monkeypatch):
    monkeypatch.setattr(OPS["det"], "aten", OPS["det"].aten._replace(name="_linalg_gone"))
    # A second set of overrides on top of the first would outlast its removal: under a dispatch mode, torch always calls
    # the Python kernel that was registered last.
    (switch := acceleration.SWITCHES["cpu"]).uninstall()
    with pytest.warns(errors.DispatchWarning, match="_linalg_gone"):
        switch.acquire()
    try:
        with ld.trace() as calls:
            assert torch.linalg.det(torch.linalg.inv(torch.eye(2) / 2)) == 4
    finally:
        switch.release()
        switch.uninstall()
    assert [call.op for call in calls] == ["inv"]


@pytest.fixture
def nothing_found(nothing_said, monkeypatch):
    monkeypatch.setattr(torch_private, "find", lambda name, cost=lookup.SPEED: lookup.lacks(name, cost))


def test_a_compiled_call_follows_a_numeric_option_that_cannot_be_specialised(nothing_found):
    compiled, a = torch.compile(lambda a, rtol: ld.pinv(a, rtol=rtol), backend="eager"), torch.tensor([1, 0.25]).diag()
    cache.entries.clear()
    with pytest.warns(errors.DispatchWarning, match="guard_scalar"):
        assert [compiled(a, rtol)[1, 1] for rtol in (0.01, 0.5, 0.02)] == [4, 0, 4]


def test_cuda_graphs_are_assumed_where_the_setting_cannot_be_read(nothing_found, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch._inductor.config", mock.Mock())
    assert torch_private.inductor_uses_cuda_graphs()


def test_the_stream_is_found_by_the_public_call(monkeypatch):
    monkeypatch.setattr(torch_private, "_raw_stream", None)
    monkeypatch.setattr(torch.cuda, "current_stream", lambda index: mock.Mock(cuda_stream=100 + index))
    assert torch_private.raw_stream_getter()(1) == 101


@pytest.mark.parametrize("op", ["inv", "solve", "cholesky", "lstsq", "lu_factor", "eigh", "svd"])
def test_a_failure_is_worded_as_by_torch(op):
    def words(check):
        with pytest.raises(RuntimeError) as raised:
            check(torch.tensor([0, 3, 1], dtype=torch.int32), f"torch.linalg.{op}", is_matrix=False)
        return str(raised.value)

    ours, theirs = words(torch_public.check_info), words(torch.ops.aten._linalg_check_errors)
    if op == "lu_factor":  # torch names no batch element there
        assert ours.partition("1): ")[2] in theirs
    else:
        assert theirs.startswith(ours.partition(" (error code")[0])


CHANGES = [
    lambda t: t.conj(),
    lambda t: torch._neg_view(t),
    lambda t: t.mT,
    lambda t: t[:2],
    lambda t: t[:, :2],
    lambda t: t.to(torch.complex128),
    lambda t: t.clone().requires_grad_(),
    lambda t: t.to("meta"),
    lambda t: t.to_sparse(),
    lambda t: torch.nn.Parameter(t, requires_grad=False),
    lambda t: torch._efficientzerotensor(t.shape, dtype=t.dtype),
    lambda t: t.clone(),
]
SCOPES = [contextlib.nullcontext, torch.inference_mode, functools.partial(torch.autocast, "cpu")]


@pytest.mark.parametrize("any_batch", [(), (0,)])
def test_the_guard_in_python_agrees_with_torchs(any_batch):
    a = torch.ones(4, 3, 3, dtype=torch.complex64)
    ours = torch_public.guard_for((a,), any_batch, torch_private.ambient_state)
    theirs = torch_private.guard_for((a,), any_batch)
    for other in [change(a) for change in CHANGES]:
        assert torch_public.is_dense(other) == torch_private.is_dense(other)
        for scope in SCOPES:
            with scope():
                assert ours(other) == theirs(other)
    assert ours(a)
    assert not ours(None)
