"""torch.func: vmap, and derivatives nested in every order."""

import itertools
from functools import partial

import pytest
import torch
from torch.func import functionalize, jacfwd, jacrev, jvp, vjp, vmap
from torch.testing import assert_close

import linalg_dispatch as ld

from .cases import CASES, ONE_AN_OP, TORCH, as_tuple, each_case, loss_of, with_our_derivative


def looped(function, inputs, in_dims):
    size = next(tensor.shape[dim] for tensor, dim in zip(inputs, in_dims, strict=True) if dim is not None)
    results = [
        as_tuple(function(*[t if dim is None else t.select(dim, at) for t, dim in zip(inputs, in_dims, strict=True)]))
        for at in range(size)
    ]
    return tuple(map(torch.stack, zip(*results, strict=True)))


@each_case(with_our_derivative(CASES))
def test_vmap_over_any_operands(case):
    function, stacked = partial(case.function, ld), case.inputs(batch=(3,))
    for in_dims in itertools.product((0, -1, None), repeat=len(stacked)):
        if set(in_dims) != {None}:
            inputs = [t[0] if dim is None else t.movedim(0, dim) for t, dim in zip(stacked, in_dims, strict=True)]
            assert_close(as_tuple(vmap(function, in_dims)(*inputs)), looped(function, inputs, in_dims))


@pytest.mark.parametrize(
    ("function", "shapes", "in_dims"),
    [
        (ld.solve, [(3, 3, 3), (3, 3)], (0, None)),  # once mapped, B has the shape of a batch of vectors
        (ld.solve, [(3, 3), (3, 3)], (None, 0)),  # and here of a matrix
        (ld.solve_ex, [(3, 3), (4, 2, 3, 1)], (None, 0)),
        (ld.solve_ex, [(4, 3, 3), (2, 3, 1)], (0, None)),
        (ld.lu_factor_ex, [(4, 2, 3, 3)], (1,)),
        (lambda a: ld.qr(a, "r"), [(4, 3, 2)], (0,)),
    ],
)
def test_vmap_keeps_the_meaning_of_shapes(function, shapes, in_dims):
    torch.manual_seed(0)
    inputs = [torch.randn(shape, dtype=torch.float64) for shape in shapes]
    assert_close(tuple(as_tuple(vmap(function, in_dims)(*inputs))), looped(function, inputs, in_dims))


def test_vmap_over_pivots_alone():
    lu, b = CASES["solve"].inputs()
    inputs = lu[0], torch.tensor([[1, 2, 3], [3, 3, 3]], dtype=torch.int32), b[0]
    assert_close((vmap(ld.lu_solve, (None, 0, None))(*inputs),), looped(ld.lu_solve, inputs, (None, 0, None)))


def test_vmap_raises_for_a_singular_matrix():
    with pytest.raises(torch.linalg.LinAlgError, match="singular"):
        vmap(ld.inv)(torch.zeros(2, 3, 3))


@each_case()
def test_jacobians(case):
    function, inputs = partial(case.function, ld), case.inputs()
    expected = torch.autograd.functional.jacobian(partial(case.function, TORCH), inputs)
    argnums = tuple(range(len(inputs)))
    assert_close(jacrev(function, argnums)(*inputs), expected)
    assert_close(jacfwd(function, argnums)(*inputs), expected)
    assert_close(torch.autograd.functional.jacobian(function, inputs, vectorize=True), expected)


@each_case(with_our_derivative(ONE_AN_OP))
def test_second_derivatives_in_every_order(case):
    a, *rest = case.inputs()

    def loss(la, a):
        return loss_of(case.function(la, a, *rest))

    expected = torch.autograd.functional.hessian(partial(loss, TORCH), a)
    for outer, inner in itertools.product((jacrev, jacfwd), repeat=2):
        assert_close(outer(inner(partial(loss, ld)))(a), expected, msg=f"{outer.__name__} of {inner.__name__}")


def test_backward_through_vmap():
    a, b = CASES["solve"].inputs(requires_grad=True)
    gradients = torch.autograd.grad(vmap(ld.solve)(a, b).sum(), (a, b))
    assert_close(gradients, torch.autograd.grad(torch.linalg.solve(a, b).sum(), (a, b)))


def test_functionalize():
    (a,) = CASES["inv"].inputs()
    assert_close(functionalize(ld.inv)(a), torch.linalg.inv(a))


def test_transforms_run_on_real_kernels(device):
    a, b = CASES["solve_triangular-column"].inputs(torch.complex128, device)

    def results(la):
        solve = partial(la.solve_triangular, upper=False)
        return vmap(solve)(a, b), jvp(solve, (a, b), (a, b * b)), vjp(solve, a, b)[1](b)

    with ld.trace() as calls, ld.use_backend("custom"):
        ours = results(ld)
    assert [call.backend for call in calls] == ["custom"] * 7  # five solves and two products
    assert_close(ours, results(TORCH))
