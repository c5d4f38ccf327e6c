"""What cannot be fused runs as vmap with one warning, and what vmap refuses gets a clear error."""

import re

import pytest
import torch

import linalg_dispatch as ld
from linalg_dispatch.fusion.tracing import Tracer
from tests.fusion.harness import assert_near, kernel_calls, randn, said, spd


def without_a_pattern(x):
    for at in range(1700):
        x = (torch.sin, torch.cos, torch.tanh)[pow(at, 5, 1009) % 3](x)
    return x


UNFUSED = {
    "an op": (lambda x: torch.special.i0(x), (3,), r"`i0` is not among the ops .*test_falling_back.py:\d+"),
    "a matrix": (lambda a: torch.linalg.inv(a), (40, 40), r"40 x 40 matrix, and the limit is 32.*test_falling_back"),
    "a tensor": (lambda x: x.repeat(200, 200).sum(), (2,), "over 32768 elements"),
    "a dtype": (lambda x: x.half().float(), (3,), "float16"),
    "a program": (without_a_pattern, (3,), "the limit is 1500"),
}


@pytest.mark.parametrize("name", UNFUSED)
def test_it_runs_as_vmap_with_one_warning(name, device, recwarn):
    function, shape, reason = UNFUSED[name]
    fast, x = ld.fuse(function), (spd if len(shape) == 2 else randn)(4, *shape).to(device)
    for _ in range(2):
        assert_near(fast(x), torch.vmap(function)(x))
    (warning,) = said(recwarn)
    assert re.search(reason, warning), warning
    assert kernel_calls(fast) == 0
    assert "runs as vmap, because" in fast.explain()


@pytest.mark.parametrize(
    ("function", "shape", "reason"),
    [
        (lambda x, a: torch.linalg.inv_ex(a).inverse @ x, (32,), "repeat work on shared tensors"),
        (lambda x, a: x.repeat(2) @ a[0, 0].expand(64, 256), (32,), "one kernel would be slower"),
    ],
    ids=["repeated", "product"],
)
def test_what_would_be_slower_runs_as_vmap(function, shape, reason, device, recwarn):
    fast, a, x = ld.fuse(function, (0, None)), spd(32, 32).to(device), randn(100_000, *shape).to(device)
    with ld.use_backend("torch"):  # the emulator would take minutes
        assert_near(fast(x, a), torch.vmap(function, (0, None))(x, a))
    (warning,) = said(recwarn)
    assert reason in warning
    fast(x[:5], a)
    assert kernel_calls(fast) == 1


def test_recording_stops_at_the_limit(device, monkeypatch, recwarn):
    monkeypatch.setattr(Tracer, "most_steps", 50)
    turns = []

    def long(x):
        for at in range(500):
            x = x + 1
            turns.append(at)
        return x

    assert ld.fuse(long)(torch.zeros(2, device=device)).tolist() == [500, 500]
    assert len(turns) < 560
    assert len(said(recwarn)) == 1


def test_a_write_to_an_argument_lands(device, recwarn):
    x = torch.zeros(4, 3, device=device)
    assert ld.fuse(lambda x: x.add_(1) * 2)(x).eq(2).all()
    assert x.eq(1).all()
    assert len(said(recwarn)) == 1


REFUSED = {
    "a branch": (lambda x: x if x.sum() > 0 else -x, r"as an `if` or a mask does.*test_falling_back.py:\d+"),
    "a number": (lambda x: x * x[0].item(), "the host reads one of its values"),
    "a mask": (lambda x: x[x > 0], "cannot be mapped over a batch"),
    "random numbers": (lambda x: x + torch.randn_like(x), "draws random numbers"),
    "a mistake": (lambda x: x @ x[:2], "size|shape"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_vmap_refuses_raises(name, device):
    function, reason = REFUSED[name]
    with pytest.raises(RuntimeError, match=reason):
        ld.fuse(function)(randn(4, 3).to(device))


@pytest.mark.parametrize(
    ("in_dims", "out_dims", "batches"), [((0,), 0, (4, 4)), (0, 0, (4, 5)), (None, 0, (4, 4)), (3, 0, (4, 4))]
)
def test_dimensions_that_do_not_fit_raise_as_in_vmap(in_dims, out_dims, batches, device):
    with pytest.raises(ValueError, match="vmap"):
        ld.fuse(torch.add, in_dims, out_dims)(*[randn(batch, 3).to(device) for batch in batches])


def test_it_takes_only_a_function():
    with pytest.raises(TypeError, match="function or a module"):
        ld.fuse(3)
