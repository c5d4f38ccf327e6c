"""Our kernels at the sizes where their shapes change, on the GPU or the emulator."""

import itertools

import pytest
import torch

import linalg_dispatch as ld
from linalg_dispatch.errors import NoBackendError
from tests.oracle import DTYPES, check, check_values, inputs, run

# The order decides which dtype and variant each op meets at each size.
OPS = ("lu_factor", "lu_solve", "solve", "inv", "det", "slogdet", "cholesky", "cholesky_solve", "cholesky_inverse")
OPS += ("solve_triangular", "qr", "lstsq")
SUBSTITUTIONS = ("lu_solve", "cholesky_solve", "solve_triangular")
SIZES = (1, 2, 3, 4, 7, 8, 9, 16, 17, 24, 32, 33, 48, 64, 65, 96, 127, 128)

OPTIONS = {
    "lu_factor": [{}, {}, {"pivot": False}],
    "lu_solve": [{"left": left, "adjoint": adjoint} for left in (True, False) for adjoint in (False, True)],
    "solve": [{}, {"left": False}],
    "cholesky": [{}, {"upper": True}],
    "cholesky_solve": [{}, {"upper": True}],
    "cholesky_inverse": [{}, {"upper": True}],
    "solve_triangular": [
        dict(zip(("upper", "left", "unitriangular"), flags, strict=True))
        for flags in itertools.product((False, True), repeat=3)
    ],
    "qr": [{"mode": mode} for mode in ("reduced", "complete", "r")],
}


def rotating(ops, shapes, variants):
    """Each op at each shape. Dtypes, variants and options take turns, since each combination is a compile."""
    cases = []
    for (i, op), (j, shape) in itertools.product(enumerate(ops), enumerate(shapes)):
        dtype, variant = DTYPES[(i + j) % 4], variants[(i // 4 + j + j // 4) % len(variants)]
        choices = OPTIONS.get(op, [{}])
        options = choices[(j + j // 8) % len(choices)]
        cases.append(pytest.param(op, shape, dtype, variant, options, id=f"{op}-{shape}-{str(dtype)[6:]}-{variant}"))
    return cases


def agrees_with_lapack(op, rows, n, dtype, variant, options, device, batch, nrhs=1):
    operands = inputs(op, batch, n, dtype, device, rows=rows, nrhs=nrhs, poison=True, **options)
    with ld.use_backend(f"custom:{variant}"):
        result = run(op, operands, **options)
    # On the CPU, torch has no LU without pivoting to compare the layout with.
    (check if options.get("pivot", True) else check_values)(op, operands, result, **options)


CASE = ("op", "shape", "dtype", "variant", "options")


@pytest.mark.parametrize(CASE, rotating(OPS, SIZES, ("packed", "spread")))
def test_square_matrices(op, shape, dtype, variant, options, device):
    dtype = torch.complex64 if dtype == torch.complex128 and shape > 65 else dtype
    # An odd batch leaves the last warp with seats to spare.
    batch, nrhs = 133 if shape <= 9 else 11 if shape <= 33 else 2, (1, shape, 3)[shape % 3]
    agrees_with_lapack(op, shape, shape, dtype, variant, options, device, batch, nrhs)


@pytest.mark.parametrize("op", ["lu_factor", "inv"])
@pytest.mark.parametrize(("rows", "n"), [(49, 49), (61, 61), (101, 101), (128, 128), (131, 131), (60, 110), (110, 60)])
def test_columns_that_rotate_through_the_registers_end_in_place(op, rows, n, device):
    agrees_with_lapack(op, n if op == "inv" else rows, n, torch.float32, "packed", {}, device, batch=2)


LARGEST = [
    ("solve", 216, torch.float32),
    ("inv", 144, torch.float64),
    ("lu_factor", 104, torch.complex128),
    ("cholesky", 240, torch.float32),
    ("cholesky_inverse", 200, torch.float32),
    ("qr", 192, torch.float32),
]


def needs_the_shared_memory_of_an_h100(device):
    if device.type == "cuda" and torch.cuda.get_device_capability(device) not in [(9, 0), (10, 0)]:
        pytest.skip("this GPU has less shared memory than an H100")


@pytest.mark.parametrize(("op", "n", "dtype"), LARGEST)
def test_the_largest_matrices_that_take_one_launch(op, n, dtype, device):
    needs_the_shared_memory_of_an_h100(device)
    agrees_with_lapack(op, n, n, dtype, "packed", {}, device, batch=2)


RECTANGLES = [(1, 6), (6, 1), (5, 3), (3, 5), (70, 9), (9, 70), (40, 33), (33, 40), (200, 4)]


@pytest.mark.parametrize(CASE, rotating(("lu_factor", "qr", "lstsq"), RECTANGLES, ("packed", "spread")))
def test_rectangular_matrices(op, shape, dtype, variant, options, device):
    agrees_with_lapack(op, *shape, dtype, variant, options, device, batch=5, nrhs=3)


@pytest.mark.parametrize("op", ["qr", "lstsq"])
def test_the_tallest_promised_matrix_is_one_launch(op, device):
    agrees_with_lapack(op, 256, 128, torch.float32, "packed", {}, device, batch=2)


@pytest.mark.parametrize(CASE, rotating(SUBSTITUTIONS, (1, 31, 32, 33, 100, 256, 257, 600), ("streamed",)))
def test_streamed_solves(op, shape, dtype, variant, options, device):
    agrees_with_lapack(op, shape, shape, dtype, variant, options, device, batch=2, nrhs=1 + shape % 2 * 10)


def test_a_streamed_solve_in_a_full_gpu_has_fewer_warps_than_bands(device):
    agrees_with_lapack("lu_solve", 65, 65, torch.float32, "streamed", {}, device, batch=1500)


FACTORISATIONS = ("lu_factor", "solve", "inv", "det", "slogdet", "cholesky", "qr", "lstsq", "cholesky_inverse")


@pytest.mark.parametrize(CASE, rotating(FACTORISATIONS, (33, 129, 192, 290), ("blocked",)))
def test_blocked_factorisations(op, shape, dtype, variant, options, device):
    agrees_with_lapack(op, shape, shape, dtype, variant, options, device, batch=2, nrhs=3)


BLOCKED_RECTANGLES = [(150, 70), (70, 150), (7, 90), (500, 9)]


@pytest.mark.parametrize(CASE, rotating(("lu_factor", "qr", "lstsq"), BLOCKED_RECTANGLES, ("blocked",)))
def test_blocked_rectangles(op, shape, dtype, variant, options, device):
    agrees_with_lapack(op, *shape, dtype, variant, options, device, batch=2, nrhs=3)


TALLEST_PANELS = [
    ("lu_factor", 2049, torch.float32),
    ("qr", 1025, torch.float32),
    ("lu_factor", 1024, torch.complex128),
    ("qr", 1000, torch.float64),
]


@pytest.mark.parametrize(("op", "rows", "dtype"), TALLEST_PANELS)
def test_the_tallest_panels(op, rows, dtype, device):
    agrees_with_lapack(op, rows, 40, dtype, "blocked", {}, device, batch=2)


@pytest.mark.parametrize(("op", "zeros"), [("lu_factor", (40, 150)), ("cholesky", (140, 180))])
def test_a_blocked_factorisation_reports_its_first_failure(op, zeros, device):
    (a,) = inputs(op, 3, 192, torch.float32, device)
    a[1, :, zeros] = 0
    with ld.use_backend("custom:blocked"):
        assert run(op, (a,))[-1].tolist() == [0, zeros[0] + 1, 0]


@pytest.mark.parametrize(("variant", "n"), [("packed", 8), ("spread", 8), ("packed", 64), ("blocked", 192)])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_among_equal_entries_the_pivot_is_the_first_after_earlier_swaps(variant, n, dtype, device):
    # Two entries of size 1 a column: elimination stays exact, and nearly every choice is a tie.
    generator = torch.Generator().manual_seed(0)
    chain = torch.eye(n, dtype=dtype) - torch.eye(n, dtype=dtype).roll(1, 0).tril()
    a = torch.stack([chain[torch.randperm(n, generator=generator)] for _ in range(4)])
    with ld.use_backend(f"custom:{variant}"):
        assert torch.equal(ld.lu_factor(a.to(device)).pivots.cpu(), torch.linalg.lu_factor(a).pivots)


def test_doubles_that_differ_in_the_last_bit_are_told_apart(device):
    a = torch.eye(8, dtype=torch.float64)
    a[:, 0] = 1
    a[5, 0] = -(1 + 2**-52)
    with ld.use_backend("custom"):
        assert ld.lu_factor(a.to(device)).pivots[0] == 6


def test_a_matrix_that_does_not_fit_is_declined_with_the_reason(device):
    with ld.use_backend("custom:packed"), pytest.raises(NoBackendError, match="does not fit in the registers"):
        ld.inv(torch.eye(400, device=device))
