"""`matmul`, directly and in the place of torch's `bmm` and `baddbmm`. Entries are small integers, so all is exact."""

import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

import linalg_dispatch as ld
from linalg_dispatch.frontend.acceleration import OPTIONAL_SWITCHES, Acceleration
from tests.conformance.test_properties import quick, seeds
from tests.oracle import DTYPES, assert_same_layout


def integers(*shape, device, dtype=torch.float32, seed=0):
    parts = torch.randint(-4, 5, (*shape, 2), generator=torch.Generator().manual_seed(seed + math.prod(shape))).double()
    return (torch.view_as_complex(parts) if dtype.is_complex else parts[..., 0]).to(device, dtype).contiguous()


def backends_of(calls):
    return [call.backend for call in calls if call.op in ("matmul", "product")]


def assert_ours_is_torchs(a, b, backend="custom"):
    with ld.use_backend(backend), ld.trace() as calls:
        found = ld.matmul(a, b)
    assert backends_of(calls) == ["custom"]
    assert_same_layout((found,), (a @ b,))
    assert torch.equal(found, a @ b)


@pytest.mark.parametrize("backend", ["custom:packed", "custom:streamed"])
def test_any_layout_and_broadcast(backend, device):
    a, b = (integers(2, 5, *shape, device=device, dtype=torch.complex64) for shape in ((3, 4), (4, 2)))
    wider = integers(2, 10, 6, 9, device=device, dtype=torch.complex64)
    cases = [
        (a, b),
        (b.mH, a.mT),
        (torch._neg_view(a), b.conj()),
        (wider[:, ::2, ::2, 1::2], b),
        (a[0, 0], b),
        (a, b[:, :1]),
        (a[:1, :1].expand_as(a), b),
        (a, b[0, 0, :, 0]),
        (a[0, 0, 0], b),
    ]
    for operands in cases:
        assert_ours_is_torchs(*operands, backend)


@quick
@given(
    sides=st.tuples(st.integers(1, 64), st.integers(1, 64), st.integers(1, 1500)).flatmap(st.permutations),
    turned=st.tuples(st.booleans(), st.booleans()),
    dtype=st.sampled_from(DTYPES),
    seed=seeds,
)
def test_any_one_side_may_be_long(device, sides, turned, dtype, seed):
    a, b = (integers(2, *sides[at : at + 2], device=device, dtype=dtype, seed=seed) for at in (0, 1))
    a, b = (each.mH.contiguous().mH if is_turned else each for each, is_turned in zip((a, b), turned, strict=True))
    assert_ours_is_torchs(a, b, "custom:streamed")


@pytest.mark.parametrize(
    ("shapes", "dtype"),
    [
        (((3, 4), (4, 2)), torch.float32),
        (((4,), (4,)), torch.float32),
        (((2, 70, 70), (2, 70, 3)), torch.float32),
        (((0, 3, 4), (0, 4, 2)), torch.float32),
        (((2, 3, 0), (2, 0, 2)), torch.float32),
        (((2, 3, 4), (2, 4, 2)), torch.bfloat16),
    ],
    ids=str,
)
def test_everything_else_is_torchs(shapes, dtype, device):
    a, b = (integers(*shape, device=device, dtype=dtype) for shape in shapes)
    with ld.trace() as calls:
        assert torch.equal(ld.matmul(a, b), a @ b)
    assert backends_of(calls) == ["torch"]
    with ld.use_backend("custom"):
        assert torch.equal(ld.matmul(a, b), a @ b)


def test_autocast_and_a_pin_without_products_leave_it_to_torch(device):
    a = integers(2, 3, 3, device=device)
    for _ in range(2):  # neither call may be taken for a repeat of the other
        with torch.autocast(device.type, torch.bfloat16):
            assert ld.matmul(a, a).dtype == torch.bfloat16
        with ld.trace() as calls:
            assert ld.matmul(a, a).dtype == torch.float32
        assert [call.backend for call in calls] == ["custom"]
    with ld.use_backend("cublas_batched"):
        assert torch.equal(ld.matmul(a, a), a @ a)


def test_out(device):
    a = integers(2, 3, 3, device=device)
    for out in (a.new_empty(0), torch.empty_like(a).mT):
        assert ld.matmul(a, a, out=out) is out
        assert torch.equal(out, a @ a)


@pytest.mark.parametrize(("batch", "backends"), [(2, ["torch"]), (8192, ["custom"] * 3)])
def test_the_derivative_is_ours_where_that_pays(batch, backends, device):
    a, b = (integers(batch, 2, 2, device=device, seed=seed).requires_grad_() for seed in (0, 1))
    with ld.trace() as calls:
        found = torch.autograd.grad(ld.matmul(a, b), (a, b), a.detach())
    assert backends_of(calls) == backends
    assert_close(found, torch.autograd.grad(a @ b, (a, b), a.detach()), rtol=0, atol=0)


@pytest.fixture
def with_products(device):
    """The overrides are taken off afterwards, so that no other test meets them."""
    yield Acceleration(device.type, optional=True)
    OPTIONAL_SWITCHES[device.type].uninstall()


@pytest.mark.parametrize(
    "function",
    [
        lambda a, b: a @ b,
        lambda a, b: torch.einsum("bij,bkj->bik", a, b),
        lambda a, b: torch.baddbmm(a, a, b),
        lambda a, b: torch.baddbmm(a[0, 0], a, b, beta=2, alpha=-0.5),
        lambda a, b: torch.baddbmm(a, a, b, beta=-1),
        lambda a, b: torch.baddbmm(torch.full_like(a, torch.nan), a, b, beta=0, alpha=3),
    ],
)
def test_accelerate_reaches_every_spelling_and_its_backward_pass(function, with_products, device):
    operands = [integers(5, 3, 3, device=device, seed=seed).requires_grad_() for seed in (0, 1)]

    def results():
        found = function(*operands)
        return found, torch.autograd.grad(found, operands, operands[1].detach())

    with with_products, ld.trace() as calls:
        ours = results()
    assert backends_of(calls) == ["custom"] * 3
    assert_close(ours, results(), rtol=0, atol=0)


def test_it_reaches_the_forms_with_out_that_compiled_programs_call(with_products, device):
    a = integers(5, 3, 3, device=device)
    out, summed = torch.empty_like(a), a.clone()
    with with_products, ld.trace() as calls:
        assert torch.bmm(a, a, out=out) is out
        assert torch.baddbmm(summed, a, a, beta=2, out=summed) is summed
    assert backends_of(calls) == ["custom"] * 2
    assert_close((out, summed), (a @ a, 2 * a + a @ a), rtol=0, atol=0)


@pytest.mark.gpu
@pytest.mark.parametrize("mode", [None, "reduce-overhead"])
def test_it_reaches_a_compiled_program(mode, with_products, device):
    a = integers(5000, 3, 3, device=device)
    compiled, expected = torch.compile(lambda a: (a @ a.mT + 1) @ a, fullgraph=True, mode=mode), (a @ a.mT + 1) @ a
    with with_products, ld.trace() as calls:
        for _ in range(3):
            assert torch.equal(compiled(a), expected)
    assert set(backends_of(calls)) == {"custom"}


@pytest.mark.parametrize(
    "call",
    [
        lambda a: torch.bmm(a, a[:1]),
        lambda a: torch.bmm(a[0], a[0]),
        lambda a: torch.bmm(a, a[:, :2]),
        lambda a: torch.bmm(a, a.double()),
        lambda a: torch.bmm(a, a, out=a.double()),
        lambda a: torch.baddbmm(a[:2], a, a),
        lambda a: torch.baddbmm(a[None], a, a),
        lambda a: torch.baddbmm(a.double(), a, a),
    ],
)
def test_invalid_calls_still_raise(call, with_products, device):
    with with_products, pytest.raises(RuntimeError):
        call(integers(5, 3, 3, device=device))


def test_it_is_off_by_default_and_then_stands_in_for_nothing(device):
    a = integers(5, 3, 3, device=device)
    before = torch._C._dispatch_dump("aten::bmm")
    with ld.accelerate(), Acceleration(device.type), ld.trace() as calls:
        a @ a
        assert torch._C._dispatch_dump("aten::bmm") == before
    assert not calls
