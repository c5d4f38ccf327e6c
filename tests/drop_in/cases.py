"""One small, well-conditioned call for every op and flag, written once for any namespace with torch's signatures."""

import itertools
from collections.abc import Callable
from types import SimpleNamespace
from typing import NamedTuple

import pytest
import torch

TORCH = SimpleNamespace(
    **{name: getattr(torch.linalg, name) for name in dir(torch.linalg) if not name.startswith("_")},
    cholesky_solve=torch.cholesky_solve,
    cholesky_inverse=torch.cholesky_inverse,
)
N = 3


class Case(NamedTuple):
    name: str
    function: Callable  # (namespace, *tensors) -> a differentiable tensor, or a tuple of them
    shapes: tuple

    @property
    def op(self):
        return self.name.split("-")[0].removesuffix("_ex")

    def inputs(self, dtype=torch.float64, device="cpu", batch=(), requires_grad=False):
        generator = torch.Generator().manual_seed(0)
        tensors = [torch.randn((*batch, *shape), dtype=dtype, generator=generator) for shape in self.shapes]
        tensors[0] = tensors[0] / 2 + 3 * torch.eye(*self.shapes[0][-2:])
        if self.op in ("solve", "inv", "det", "slogdet", "lu_factor"):
            tensors[0] = tensors[0].roll(1, -2)  # so that rows are swapped
        return tuple(tensor.to(device).requires_grad_(requires_grad) for tensor in tensors)


def _pivots(lu):
    return torch.tensor([3, 3, 3], dtype=torch.int32, device=lu.device).expand(lu.shape[:-1]).contiguous()


def _triangle(a, upper):
    """torch's gradient for a Cholesky factor is right only in its own triangle."""
    return a.triu() if upper else a.tril()


def _real_diagonal(a):
    return a - torch.eye(N, device=a.device) * (a - a.conj_physical()) / 2


def _hermitian(a):
    return a + a.conj_physical().mT  # `mH` trips torch's own check of batched tangents


def _cases():
    a, both = (2, N, N), (False, True)

    def rhs(left, batch=(2,)):
        return (*batch, N, 2) if left else (*batch, 2, N)

    yield Case("inv", lambda la, a: la.inv(a), (a,))
    yield Case("inv_ex", lambda la, a: la.inv_ex(a.mT).inverse, (a,))
    yield Case("det", lambda la, a: la.det(a), (a,))
    yield Case("det-columns", lambda la, a: la.det(a.mT), ((N, N),))
    yield Case("det-1x1", lambda la, a: la.det(a), ((2, 1, 1),))
    yield Case("slogdet", lambda la, a: tuple(la.slogdet(a)), (a,))
    yield Case("slogdet-columns", lambda la, a: la.slogdet(a.mT).logabsdet, ((N, N),))
    yield Case("solve", lambda la, a, b: la.solve(a, b), (a, rhs(True)))
    yield Case("solve-right", lambda la, a, b: la.solve(a, b, left=False), ((N, N), rhs(False)))
    yield Case("solve-vectors", lambda la, a, b: la.solve(a.mT, b), (a, (2, N)))
    yield Case("solve-vector", lambda la, a, b: la.solve(a, b), (a, (N,)))
    yield Case("solve-broadcast", lambda la, a, b: la.solve(a, b), ((2, 1, N, N), (2, N, 1)))
    yield Case("solve_ex", lambda la, a, b: la.solve_ex(a, b, check_errors=True).result, (a, (N, 1)))
    for rows, columns in ((N, N), (N + 1, 2), (2, N + 1)):
        shape = (2, rows, columns)
        yield Case(f"lu_factor-{rows}x{columns}", lambda la, a: la.lu_factor(a).LU, (shape,))
        yield Case(f"qr-{rows}x{columns}", lambda la, a: tuple(la.qr(a)), (shape,))
    yield Case("lu_factor_ex", lambda la, a: la.lu_factor_ex(a.mT).LU, ((N, N),))
    yield Case("qr-complete", lambda la, a: la.qr(a, "complete").Q, ((2, N),))
    yield Case("qr-only-r", lambda la, a: la.qr(a).R, ((N, 2),))
    yield Case("lstsq", lambda la, a, b: la.lstsq(a, b, driver="gels").solution, ((2, N, 2), (2, N, 1)))
    for left, adjoint in itertools.product(both, both):
        yield Case(
            f"lu_solve-left{left:d}-adjoint{adjoint:d}",
            lambda la, lu, b, left=left, adjoint=adjoint: la.lu_solve(lu, _pivots(lu), b, left=left, adjoint=adjoint),
            (a if left == adjoint else (N, N), rhs(left)),
        )
    for upper, left, unit in itertools.product(both, both, both):
        flags = {"upper": upper, "left": left, "unitriangular": unit}
        yield Case(
            f"solve_triangular-upper{upper:d}-left{left:d}-unit{unit:d}",
            lambda la, a, b, flags=flags, flip=unit == left: la.solve_triangular(a.mT if flip else a, b, **flags),
            ((1, N, N) if upper else a, rhs(left)),
        )
    yield Case("solve_triangular-column", lambda la, a, b: la.solve_triangular(a, b, upper=False), (a, (2, N, 1)))
    yield Case("cholesky", lambda la, a: la.cholesky(_hermitian(a)), (a,))
    yield Case("cholesky_ex-upper", lambda la, a: la.cholesky_ex(_hermitian(a).contiguous().mT, upper=True).L, (a,))
    for upper in both:
        yield Case(
            f"cholesky_solve-upper{upper:d}",
            lambda la, a, b, upper=upper: la.cholesky_solve(b, _triangle(_real_diagonal(a), upper), upper),
            ((N, N) if upper else a, rhs(True)),
        )
        yield Case(
            f"cholesky_inverse-upper{upper:d}",
            lambda la, a, upper=upper: la.cholesky_inverse(_triangle(_real_diagonal(a), upper), upper),
            (a,),
        )


CASES = {case.name: case for case in _cases()}

# One call an op. Each kernel takes a second to compile, so these are the ones that run on real kernels.
ONE_AN_OP = (
    "inv",
    "det",
    "slogdet",
    "solve",
    "lu_factor-3x3",
    "lu_solve-left1-adjoint1",
    "solve_triangular-column",
    "cholesky",
    "cholesky_solve-upper0",
    "cholesky_inverse-upper0",
    "qr-3x3",
    "lstsq",
)


def each_case(names=CASES):
    return pytest.mark.parametrize("case", [CASES[name] for name in names], ids=list(names))


def as_tuple(outputs):
    return outputs if isinstance(outputs, tuple) else (outputs,)


def loss_of(outputs):
    """A real number that weighs every entry differently."""
    total = 0
    for output in as_tuple(outputs):
        weights = torch.arange(1, output.numel() + 1, device=output.device).reshape(output.shape)
        total = total + (output * output * weights + output).real.sum()
        if output.is_complex():
            total = total + (output.imag * weights).sum()
    return total


def values_and_gradients(function, inputs):
    outputs = function(*inputs)
    return as_tuple(outputs), torch.autograd.grad(loss_of(outputs), inputs)
