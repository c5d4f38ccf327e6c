"""A reference kernel gives the bits of the tuned kernel that it stands in for.

The shapes are those of other test files, since each new one is a compile. The values are the awkward ones.
"""

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import linalg_dispatch as ld
from linalg_dispatch.frontend.calling import apply
from tests.conformance.harness import sample
from tests.conformance.test_inputs import LAYOUTS
from tests.kernels import test_product, test_sizes
from tests.kernels.references import assert_references_match
from tests.kernels.test_sizes import CASE, OPS, SUBSTITUTIONS, rotating
from tests.oracle import DTYPES, inputs, run
from tests.records import BROADCASTING_OPS, ON_OUR_KERNELS, OPS_WITH_RHS

KINDS = 9


def awkward(tensor, seed=0):
    """Each of the `KINDS` matrices but the first is spoilt in its own way."""
    if tensor.dtype == torch.int32:
        return tensor
    generator, spoilt = torch.Generator().manual_seed(seed), tensor.cpu().clone()
    parts = torch.view_as_real(spoilt) if spoilt.is_complex() else spoilt[..., None]
    limits, shape = torch.finfo(parts.dtype), parts.shape[1:]
    off_diagonal = 1 - torch.eye(*shape[:2])[..., None]

    def anywhere():
        return tuple(int(torch.randint(size, (), generator=generator)) for size in shape)

    parts[1] *= 1 - off_diagonal * (torch.rand(shape, generator=generator) < 0.9)  # zeros of both signs
    parts[2] *= 1 - off_diagonal
    parts[3] = torch.randint(-1, 2, shape, generator=generator)  # ties, and exact cancellation
    parts[4] *= 0
    parts[5][anywhere()] = torch.inf
    parts[6][anywhere()] = torch.nan
    parts[7] *= limits.tiny
    parts[8] *= limits.max / 16
    return spoilt.to(tensor.device)


def match(op, operands, variant, **options):
    with ld.use_backend(f"custom:{variant}" if variant else "custom"):
        if op == "lstsq":  # it has no public form that returns `info`
            assert_references_match(lambda: apply(op, tuple(operands), ()))
        else:
            assert_references_match(lambda: run(op, operands, **options))


def match_on_awkward_values(op, rows, n, dtype, variant, options, device, nrhs, seed=0):
    operands = inputs(op, KINDS, n, dtype, device, rows=rows, nrhs=nrhs, poison=True, seed=seed, **options)
    match(op, [awkward(operand, seed + at) for at, operand in enumerate(operands)], variant, **options)
    if op in OPS_WITH_RHS and max(rows, n) <= 65:
        match(op, [*operands[:-1], awkward(operands[-1], seed)], variant, **options)
        match(op, [awkward(operands[0], seed), *operands[1:]], variant, **options)


def half_only_on_a_gpu(cases):
    """The emulator takes each op at every other size, and each size with half of the ops. All would cost minutes."""
    for case in cases:
        op, n = case.values[:2]
        is_left_out = (OPS.index(op) // 2 + test_sizes.SIZES.index(n)) % 2
        yield pytest.param(*case.values, id=case.id, marks=[pytest.mark.gpu] * is_left_out)


@pytest.mark.parametrize(CASE, list(half_only_on_a_gpu(rotating(OPS, test_sizes.SIZES, ("packed", "spread")))))
def test_square_matrices(op, shape, dtype, variant, options, device):
    dtype = torch.complex64 if dtype == torch.complex128 and shape > 65 else dtype
    match_on_awkward_values(op, shape, shape, dtype, variant, options, device, (1, shape, 3)[shape % 3])


@pytest.mark.parametrize(CASE, rotating(("lu_factor", "qr", "lstsq"), test_sizes.RECTANGLES, ("packed", "spread")))
def test_rectangular_matrices(op, shape, dtype, variant, options, device):
    match_on_awkward_values(op, *shape, dtype, variant, options, device, 3)


@pytest.mark.parametrize(("rows", "n"), [(101, 101), (131, 131), (60, 110), (110, 60)])
def test_lu_whose_columns_share_code(rows, n, device):
    match_on_awkward_values("lu_factor", rows, n, torch.float32, "packed", {}, device, 1)


@pytest.mark.parametrize(("op", "n", "dtype"), test_sizes.LARGEST)
def test_the_largest_matrices_that_take_one_launch(op, n, dtype, device):
    test_sizes.needs_the_shared_memory_of_an_h100(device)
    match(op, inputs(op, 2, n, dtype, device), "packed")


@pytest.mark.parametrize(CASE, rotating(SUBSTITUTIONS, (1, 31, 32, 33, 100, 256, 257), ("streamed",)))
def test_streamed_solves(op, shape, dtype, variant, options, device):
    match_on_awkward_values(op, shape, shape, dtype, variant, options, device, 1 + shape % 2 * 10)


def with_a_reference(cases):
    """Blocked LU has one only in the solves beside its panels. test_blocked.py holds the panels to the bit."""

    def is_one_panel(op, shape, *_):
        return op in ("lu_factor", "det", "slogdet") and shape in (33, (150, 70), (500, 9))

    return [case for case in cases if not is_one_panel(*case.values)]


@pytest.mark.parametrize(CASE, with_a_reference(rotating(test_sizes.FACTORISATIONS, (33, 129), ("blocked",))))
def test_blocked_factorisations(op, shape, dtype, variant, options, device):
    match_on_awkward_values(op, shape, shape, dtype, variant, options, device, 3)


@pytest.mark.parametrize(
    CASE, with_a_reference(rotating(("lu_factor", "qr", "lstsq"), test_sizes.BLOCKED_RECTANGLES, ("blocked",)))
)
def test_blocked_rectangles(op, shape, dtype, variant, options, device):
    match_on_awkward_values(op, *shape, dtype, variant, options, device, 3)


@pytest.mark.parametrize(("op", "rows", "dtype"), test_sizes.TALLEST_PANELS[1:])
def test_the_tallest_panels(op, rows, dtype, device):
    match(op, inputs(op, 2, 40, dtype, device, rows=rows), "blocked")


@pytest.mark.parametrize("at", [at for at, case in enumerate(test_product.CASES) if max(case[:3]) <= 64])
def test_products(at, device):
    (m, inner, n, *options), dtype = test_product.CASES[at], DTYPES[(at + 2) % 4]
    generator = torch.Generator().manual_seed(at)
    a, b = (awkward(torch.randn(KINDS, *shape, dtype=dtype, generator=generator)) for shape in [(m, inner), (inner, n)])
    operands = (a.mH if options[0] else a).to(device), (b.mH.contiguous() if options[1] else b).to(device)
    with ld.use_backend("custom"):
        assert_references_match(lambda: apply("product", operands, (*options, at % 3 == 0)))


@pytest.mark.parametrize("op", OPS)
def test_any_layout(op, device):
    for layout in LAYOUTS:
        match(op, tuple(map(layout, sample(op, device))), "")
    unmerged = [t.transpose(0, 2).contiguous().transpose(0, 2) for t in sample(op, device, (2, 3, 2))]
    match(op, unmerged, "")


@pytest.mark.parametrize("op", [op for op in BROADCASTING_OPS if op in ON_OUR_KERNELS])
def test_a_shared_matrix_with_more_columns_than_fit_at_once(op, device):
    match(op, sample(op, device, 700, shared=True), "")


@pytest.mark.parametrize("op", ["solve", "det", "slogdet"])
def test_the_factors_that_are_kept_for_the_gradient(op, device):
    operands = [operand.requires_grad_() for operand in sample(op, device)]

    def with_gradients():
        result = run(op, operands)[-1 if op == "slogdet" else 0]
        return result, *torch.autograd.grad(result, operands, torch.ones_like(result))

    with ld.use_backend("custom"):
        assert_references_match(with_gradients)


@pytest.mark.parametrize("op", OPS)
def test_random_awkward_values(op, device):
    @settings(max_examples=5, deadline=None, derandomize=True, database=None)
    @given(st.integers(1, 2**20))
    def check(seed):
        match_on_awkward_values(op, 5, 5, torch.complex64, "spread", {}, device, 2, seed)

    check()
