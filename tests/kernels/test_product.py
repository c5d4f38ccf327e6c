"""The internal op `product`, alone and inside the backward passes that use it."""

import pytest
import torch
from torch.autograd import gradcheck, gradgradcheck

import linalg_dispatch as ld
from linalg_dispatch.frontend.calling import apply
from linalg_dispatch.ops.product import PARTS
from tests.oracle import DTYPES, inputs, run

# rows, inner, columns, adjoint_first, adjoint_second, scale, part
CASES = [
    (1, 1, 1, False, False, 1.0, "whole"),
    (3, 2, 5, True, False, 1.0, "whole"),
    (9, 1, 9, False, True, -1.0, "strictly_lower"),
    (32, 32, 32, True, False, 0.5, "hermitian"),
    (17, 64, 17, False, False, 1.0, "upper"),
    (64, 64, 64, True, True, 1.0, "whole"),
    (64, 5, 64, False, False, 1.0, "lower"),
    (2, 64, 2, False, False, 1.0, "strictly_upper"),
    (9, 300, 7, True, False, -0.5, "lower"),
    (200, 3, 5, False, True, 1.0, "strictly_lower"),
]


def expected_part(whole, part):
    if part == "hermitian":
        return whole.tril() + whole.mH.triu(1)
    strict = int(part.startswith("strictly"))
    return whole if part == "whole" else whole.triu(strict) if part.endswith("upper") else whole.tril(-strict)


@pytest.mark.parametrize("backend", ["custom", "torch"])
@pytest.mark.parametrize("at", range(len(CASES)))
def test_each_form(at, backend, device):
    (m, inner, n, *options), dtype, by_columns = CASES[at], DTYPES[(at + 2) % 4], at % 3 == 0
    adjoint_first, adjoint_second, scale, part = options
    generator = torch.Generator().manual_seed(at)
    first, second = (torch.randn(37, *shape, dtype=dtype, generator=generator) for shape in [(m, inner), (inner, n)])
    expected = expected_part(scale * first.to(torch.complex128) @ second.to(torch.complex128), part)

    a = (first.mH if adjoint_first else first).to(device)
    b = (second.mH.contiguous() if adjoint_second else second).to(device)
    with ld.use_backend(backend), ld.trace() as calls:
        (found,) = apply("product", (a, b), (*options, by_columns))
    assert [call.backend for call in calls] == [backend]
    assert (found.mT if by_columns else found).is_contiguous()
    assert (found.cpu() - expected).abs().max() <= 8 * inner * torch.finfo(dtype).eps


@pytest.mark.parametrize("part", PARTS)
def test_its_own_derivatives(part):
    at = PARTS.index(part)
    options = (at % 2 == 0, at % 3 == 0, -0.5, part, at > 2)
    torch.manual_seed(0)
    operands = [torch.randn(shape, dtype=torch.complex128, requires_grad=True) for shape in [(2, 3, 3), (3, 3)]]

    def function(a, b):
        return apply("product", (a, b), options)[0]

    assert gradcheck(function, operands, fast_mode=True, check_forward_ad=True)
    assert gradgradcheck(function, operands, fast_mode=True)
    torch.testing.assert_close(torch.vmap(function, (0, None))(*operands), function(*operands))


@pytest.mark.parametrize("backend", ["custom", "torch"])
@pytest.mark.parametrize(
    ("op", "options"),
    [
        ("solve", {}),
        ("solve", {"left": False}),
        ("inv", {}),
        ("cholesky", {}),
        ("cholesky", {"upper": True}),
        ("solve_triangular", {}),
        ("solve_triangular", {"upper": True, "left": False, "unitriangular": True}),
    ],
    ids=str,
)
def test_backward_passes_run_it_on_the_pinned_backend_and_agree_with_torch(op, options, backend, device):
    operands = [t.requires_grad_() for t in inputs(op, 3, 5, torch.complex128, device, nrhs=2, **options)]

    def gradients(linalg):
        result = run(op, operands, linalg=linalg, **options)[0]
        weights = torch.randn(result.shape, dtype=result.dtype, generator=torch.Generator().manual_seed(0))
        return torch.autograd.grad(result, operands, weights.to(device))

    with ld.use_backend(backend), ld.trace() as calls:
        torch.testing.assert_close(gradients(ld), gradients(torch.linalg), rtol=1e-11, atol=1e-11)
    assert {call.backend for call in calls if call.op == "product"} == {backend}
