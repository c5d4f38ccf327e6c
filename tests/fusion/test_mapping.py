"""`fuse` takes and returns what `vmap` does, and one kernel serves every batch."""

import collections
import copy
import pickle
from unittest import mock

import pytest
import torch

import linalg_dispatch as ld
from linalg_dispatch.cuda import launch
from tests.fusion.harness import BATCH, COMPLEX, assert_near, check, kernel_calls, randn, schedules, spd

Pair = collections.namedtuple("Pair", "left right")


def affine(a, x):
    return a @ x + a[0]


LAYOUTS = {
    "transposed": lambda a: a.mT.contiguous().mT,
    "batch last": lambda a: a.movedim(0, -1).contiguous().movedim(-1, 0),
    "sliced": lambda a: torch.cat([a, a], 2).repeat_interleave(2, 0)[::2, :, :3],
    "gaps between problems": lambda a: a.repeat_interleave(2, 0)[1::2],
    "expanded": lambda a: a[:1, :1].expand_as(a),
    "conjugated": lambda a: a.conj(),
    "negated": lambda a: a.conj().imag,
}


@pytest.mark.parametrize("name", LAYOUTS)
@pytest.mark.parametrize("dim", [0, None], ids=["mapped", "shared"])
def test_any_strides(name, dim, device):
    def function(a, x):
        return a.real * x, a.sum(0)

    a, x = LAYOUTS[name](randn(BATCH, 3, 3, dtype=COMPLEX).to(device)), randn(BATCH, 3).to(device)
    a = a if dim == 0 else a[1]
    fast = ld.fuse(function, (dim, 0))
    assert_near(fast(a, x), torch.vmap(function, (dim, 0))(a.resolve_conj().resolve_neg(), x))
    assert kernel_calls(fast) == 1


def test_dimensions_for_the_batch(device):
    arguments = randn(3, BATCH, 3), randn(3, BATCH)
    check(lambda a, x: (affine(a, x), a * 2, x.sum()), arguments, device, in_dims=(1, -1), out_dims=(1, -2, 0))


def test_containers_and_python_values(device):
    def function(given, scale, shared):
        x, a = given["x"], given["pair"].left
        return {"sum": [x * scale + shared], "pair": Pair(a @ x, given["pair"].right * x)}

    arguments = {"x": randn(BATCH, 3), "pair": Pair(randn(BATCH, 3, 3), randn(3))}, 2.5, randn(3)
    check(function, arguments, device, in_dims=({"x": 0, "pair": Pair(0, None)}, None, None))


def test_keywords_are_shared(device):
    fast, x = ld.fuse(lambda x, *, by, shift: x * by + shift), randn(BATCH, 3).to(device)
    for by in (2, 3):
        assert_near(fast(x, by=by, shift=x[0]), x * by + x[0])
    assert kernel_calls(fast) == 2


def test_results_that_are_arguments_or_constants(device):
    check(lambda x, w: (x, w, x, torch.ones(2, device=x.device), x[:0]), (randn(BATCH, 3), randn(2)), device, (0, None))


def test_one_tensor_in_several_places(device):
    fast, a, b = ld.fuse(lambda x, y, z: x * y @ z, (0, 1, None)), *randn(2, 4, 4).to(device)
    for arguments in ((a, a, a), (a, b, a), (b, a, b.T), (b, b, b)):
        assert_near(fast(*arguments), arguments[0] * arguments[1].T @ arguments[2])
    assert kernel_calls(fast) == 4


def test_masks_and_indices(device):
    def function(x, mask, index, table):
        return torch.where(mask, x, 0), ~mask, table[index], table.index_select(1, index[:1] % 3)

    arguments = randn(BATCH, 3), randn(BATCH, 3) > 0, torch.randint(-9, 9, (BATCH, 2)), randn(9, 3)
    check(function, arguments, device, in_dims=(0, 0, 0, None))


@pytest.mark.parametrize("n", [3, 16])
def test_any_batch_takes_the_same_kernels(n, device):
    fast, shared = ld.fuse(lambda a, b: a @ b, (0, None)), randn(n, n).to(device).requires_grad_()
    with mock.patch.object(launch, "load", wraps=launch.load) as load:
        for batch in (5, 1, 32, 33, 129, 300, 5):
            a = randn(batch, n, n).to(device)
            found, seed = fast(a, shared), torch.randn_like(a)
            assert_near((found, *torch.autograd.grad(found, shared, seed)), (a @ shared, (a.mT @ seed).sum(0)))
    assert len({call.args[0] for call in load.call_args_list}) == 2


def test_an_empty_batch(device):
    assert ld.fuse(affine)(randn(0, 3, 3).to(device), randn(0, 3).to(device)).shape == (0, 3)


def test_operands_too_large_to_stage(device):
    def function(series, table):
        return series[::7].sum(0) @ table[:3, :3], series * table[-1, -1]

    check(function, (randn(5, 700, 3), randn(50, 50)), device, in_dims=(0, None))


def test_results_are_the_callers_own(device):
    fast, x = ld.fuse(lambda x: x + 1), randn(BATCH, 3).to(device)
    results = [fast(x + at) for at in range(4)]
    assert_near(results, [x + at + 1 for at in range(4)])


def test_a_fused_function_within_another_and_under_vmap(device):
    inner, a, x = ld.fuse(affine), randn(5, 2, 3, 3).to(device), randn(5, 2, 3).to(device)
    outer, expected = ld.fuse(lambda a, x: inner(a, x)), torch.vmap(torch.vmap(affine))(a, x)
    assert_near((outer(a, x), torch.vmap(inner)(a, x)), (expected, expected))
    assert kernel_calls(outer) == 1


def test_a_method_and_a_copy(device):
    class Scaled:
        rate = 2.0

        def times(self, x):
            return x * self.rate

        times = ld.fuse(times, (None, 0))

    a, x, fast = randn(5, 3, 3).to(device), randn(5, 3).to(device), ld.fuse(affine)
    assert_near(Scaled().times(x), 2 * x)
    for each in (fast, copy.deepcopy(fast), pickle.loads(pickle.dumps(fast))):
        assert_near(each(a, x), torch.vmap(affine)(a, x))
        assert each.__name__ == "affine"


def test_without_a_gpu_it_is_vmap(recwarn):
    a = spd(5, 3, 3)
    assert torch.equal(ld.fuse(torch.linalg.inv)(a), torch.vmap(torch.linalg.inv)(a))
    assert not recwarn


def test_it_explains_itself(device):
    def secret(x, options):
        return x * options["*/ evil(); /*"]

    fast = ld.fuse(secret, (0, None))
    assert "not fused yet" in fast.explain()
    fast(randn(BATCH, 3).to(device).requires_grad_(), {"*/ evil(); /*": 2})
    text = fast.explain()
    assert text.count("1 thread a problem") == text.count(" registers, 0 bytes of spills") == 2
    assert "48 bytes moved" in text
    assert "solve_round" in text.source
    assert not any(word in text.source for word in ("evil", "secret", "options"))
    assert schedules(fast)[0].team == 1


@pytest.mark.gpu
def test_past_two_to_the_31_elements():
    batch = 2**31 // 9 + 1000
    a = torch.zeros(batch, 3, 3, device="cuda")
    a[-500:] = last = torch.randn(500, 3, 3, device="cuda")
    fast = ld.fuse(lambda a: a.T + 1)
    for given, expected in ((a, last.mT + 1), (a.mT, last + 1)):
        found = fast(given)
        assert torch.equal(found[-500:], expected)
        assert found[:-500].amin() == found[:-500].amax() == 1
        del found
    assert ld.fuse(lambda x: x != 0)(a.view(-1))[-4600:].sum() == 4500
