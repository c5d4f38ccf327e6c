"""No gradient is dropped, what our backends cannot take goes to torch, and a broken backend says so."""

import warnings
from unittest import mock

import pytest
import torch
from torch.autograd import forward_ad

import linalg_dispatch as ld
from linalg_dispatch import errors
from linalg_dispatch.cuda import launch
from linalg_dispatch.dispatch import cache
from tests.conformance.harness import assert_same_bits, sample
from tests.drop_in.cases import as_tuple
from tests.oracle import check, run
from tests.records import IN_TORCH, ON_OUR_KERNELS, OPS, TESTS

each_op = pytest.mark.parametrize("op", OPS)


def ours_and_torchs(op, device, measure):
    """`measure(f, x)` for each floating operand x. A plain call comes first, to leave a plan that could be misused."""
    record, operands = TESTS[op], sample(op, device, dtype=torch.float64)
    run(op, operands)
    for at in {0, len(operands) - 1}:

        def function(linalg, at=at):
            def apply(x):
                given = (*operands[:at], x if at else record.differentiated(x), *operands[at + 1 :])
                if linalg is torch.linalg and record.reference:
                    result = as_tuple(record.reference(*given, **record.keywords))
                else:
                    result = run(op, given, linalg=linalg)
                return record.unique(result) if record.unique else result[record.telling_output]

            return apply

        yield measure(function(ld), operands[at]), measure(function(torch.linalg), operands[at])


@each_op
def test_requires_grad(op, device):
    def gradient(function, x):
        x = x.clone().requires_grad_()
        return torch.autograd.grad(function(x).sin().real.sum(), x)

    for ours, torchs in ours_and_torchs(op, device, gradient):
        torch.testing.assert_close(ours, torchs)


@each_op
def test_dual_tensors(op, device):
    def tangent(function, x):
        with forward_ad.dual_level():
            return forward_ad.unpack_dual(function(forward_ad.make_dual(x, x * x))).tangent

    for ours, torchs in ours_and_torchs(op, device, tangent):
        assert ours is not None
        torch.testing.assert_close(ours, torchs)


@pytest.mark.filterwarnings("ignore:There is a performance drop")
@each_op
def test_vmap(op, device):
    def mapped(function, x):
        return torch.vmap(function)(torch.stack([x, 2 * x]))

    for ours, torchs in ours_and_torchs(op, device, mapped):
        torch.testing.assert_close(ours, torchs)


def assert_is_torchs(op, operands, result):
    if op in IN_TORCH:
        assert_same_bits(result, run(op, operands, linalg=torch.linalg))
    else:
        check(op, operands, result)


@each_op
def test_cpu_tensors_go_to_torch(op):
    operands = sample(op, "cpu")
    with ld.trace() as calls:
        result = run(op, operands)
    assert [call.backend for call in calls] == ["torch"]
    assert_is_torchs(op, operands, result)


class Tagged(torch.Tensor):
    pass


class Silent(torch.Tensor):
    __torch_function__ = torch.nn.Parameter.__torch_function__


class Overriding(torch.Tensor):
    @classmethod
    def __torch_function__(cls, function, types, args=(), kwargs=None):
        return super().__torch_function__(function, types, args, kwargs)


@each_op
@pytest.mark.parametrize(("kind", "returned"), [(Tagged, Tagged), (Silent, torch.Tensor)])
def test_subclasses_with_plain_storage_are_served(op, kind, returned, device):
    operands = sample(op, device)
    with ld.trace() as usual:
        expected = run(op, operands)
    for _ in range(2):
        with ld.trace() as calls:
            result = run(op, [operand.as_subclass(kind) for operand in operands])
        assert calls == usual
        assert type(result[0]) is returned
        assert_same_bits([each.as_subclass(torch.Tensor) for each in result], expected)


@each_op
def test_a_subclass_that_overrides_torchs_functions_gets_them(op, device):
    operands = sample(op, device)
    run(op, operands)
    with ld.trace() as calls:
        result = run(op, [operand.as_subclass(Overriding) for operand in operands])
    assert [call.backend for call in calls] == ["torch"]
    assert type(result[0]) is Overriding
    assert_is_torchs(op, operands, result)


@pytest.mark.parametrize("op", ON_OUR_KERNELS)
def test_a_backend_that_fails_to_compile_warns_once_and_torch_runs(op, device, monkeypatch):
    def fail(*_):
        raise errors.BackendUnavailable("the compiler is on holiday")

    monkeypatch.setattr(errors, "_already_said", set())
    cache.entries.clear()
    try:
        with (
            mock.patch.object(launch, "load", fail),
            warnings.catch_warnings(record=True) as caught,
            ld.trace() as calls,
        ):
            warnings.simplefilter("always")
            for batch in (70, 71):
                operands = sample(op, device, batch, dtype=torch.float32)
                check(op, operands, run(op, operands))
    finally:
        cache.entries.clear()
    assert sum("on holiday" in str(warning.message) for warning in caught) == 1
    assert {(call.backend, "on holiday" in call.note) for call in calls} == {("torch", True)}
