"""Each kind of op but linear algebra. A case has many ops, since it takes a compile."""

import math

import pytest
import torch
from torch import linalg
from torch.nn import functional

from tests.fusion.harness import BATCH, COMPLEX, DTYPES, check, looped, randn, schedules

SPECIAL = torch.tensor([0.0, -0.0, 1.0, -1.0, 0.5, -2.5, 3.0, 1e-30, -1e30, math.inf, -math.inf, math.nan]).double()


def each(*names):
    return lambda *given: [getattr(torch, name)(*given) for name in names]


SMOOTH = each("sin", "cos", "tan", "sinh", "cosh", "tanh", "atan", "asinh", "exp", "exp2", "expm1", "erf", "erfc")
OF_A_FRACTION = each("asin", "acos", "atanh", "log", "log2", "log10", "log1p", "sqrt", "rsqrt", "reciprocal", "logit")
STEPPED = each("floor", "ceil", "trunc", "round", "sign", "abs", "neg", "frac", "relu", "sigmoid", "square", "angle")
OF_TWO = each("add", "sub", "mul", "div", "maximum", "minimum", "fmax", "fmin", "atan2", "hypot", "copysign")
QUOTIENTS = each("fmod", "remainder", "floor_divide")
COMPARISONS = each("lt", "le", "gt", "ge", "eq", "ne", "logical_and", "logical_or", "logical_xor")
CLASSES = each("isnan", "isinf", "isfinite", "signbit", "logical_not", "nan_to_num")


def writes(x, y):
    z = x.clone()
    z[0] = y[1]
    z[:, 1].mul_(2).add_(y[:, 0], alpha=3)
    z.diagonal().zero_()
    z[1:, 2:] += y[:2, :2].sin()
    before = z * 1
    z.masked_fill_(y > 1, 7.0).clamp_(max=5.0)
    return z, before, x.new_zeros(4).copy_(y[2]), torch.full_like(x, 2.0).sub_(y)


def from_constants(x, y):
    state, kept = torch.zeros(3, dtype=x.dtype, device=x.device), []
    state[1] = 2
    for column in x.T:
        kept.append(torch.stack([state[1], -state[0], state[2] + 1]).cumsum(0))
        state += kept[-1] * column
    return state, *kept, y.cumprod(1)


def by_its_values(x, y):
    order = x[0].argsort()
    return (
        y[:, order],
        y.gather(1, x.argmax(1, keepdim=True)),
        y.index_select(1, order[:2]),
        y[x[:, 0].argmin().view(1)],
        y.scatter(1, order.expand(3, 4), x),
        y.scatter_add(0, (x > 0).long(), x),
        y.index_add(1, order // 2, x),
        y.take_along_dim(order[None], 1),
    )


REAL_CASES = {
    "smooth": lambda x, y: SMOOTH(x[0].tanh()),
    "of a fraction": lambda x, y: OF_A_FRACTION(0.1 + 0.8 * x[0].sigmoid()),
    "stepped": lambda x, y: STEPPED(3 * x[0]),
    "of two": lambda x, y: OF_TWO(x[0], y[0].abs() + 0.5) + COMPARISONS(x[0], y[:2]),
    "powers": lambda x, y: [(x[0].abs() + 1) ** p for p in (0, 1, 2, 3, 0.5, -0.5, -1, -2, 1.7, y[0])] + [2 ** x[0]],
    "choices": lambda x, y: (
        torch.where(x > y, x, 0.5),
        x.clamp(-0.5, 0.5),
        x.clamp(min=y),
        torch.lerp(x, y, 0.3),
        torch.addcmul(x, x, y, value=2),
        torch.logaddexp(x, y),
        1 - x,
    ),
    "activations": lambda x, y: [
        getattr(functional, name)(x[0]) for name in ("gelu", "silu", "softplus", "elu", "leaky_relu", "logsigmoid")
    ],
    "losses": lambda x, y: (
        functional.mse_loss(x, y),
        functional.huber_loss(x, y),
        functional.cosine_similarity(x, y),
        functional.normalize(x),
        functional.layer_norm(x, (4,)),
    ),
    "extremes": lambda x, y: (x.max(), x.amin(0), *x.max(1), *x.min(0, keepdim=True), x.argmax(), x.argmin(1)),
    "statistics": lambda x, y: (x.softmax(1), x.log_softmax(0), x.logsumexp(1), (x > 0).any(0), (x > -1).all()),
    "order": lambda x, y: (*x.sort(), *x.sort(0, descending=True), *x.topk(2), *x.kthvalue(3)),
    "lookups": lambda x, y: y.take(torch.searchsorted(x[0].sort().values, y)),
    "integers": lambda x, y: ((k := (9 * x).long()) // 4, k % 3, k & 5, ~k, k.abs() ** 2, k.sum(1), k.int() * y, k / 2),
    "writes": writes,
    "writes to constants": from_constants,
    "indices from values": by_its_values,
    "casts": lambda x, y: (x.to(COMPLEX) * 1j, torch.complex(x, y).abs(), torch.polar(x.abs(), y), x.bool() + y),
}

CASES = {
    "arithmetic": lambda x, y: (x + y, x - 2 * y, x * y[0], x / (y.abs() + 1), 1 / (y + 9), -x, x**2, x.conj() * y),
    "functions": lambda x, y: each("exp", "log", "sqrt", "rsqrt", "sin", "cos", "sgn", "abs")(x[0] / 4 + 2),
    "sums": lambda x, y: (x.sum(), x.sum(0), x.mean(1, keepdim=True), x.prod(0), x.var(1), x.std(), x.cumsum(1)),
    "norms": lambda x, y: [linalg.vector_norm(x, p, 1) for p in (2, 1, 3, math.inf)] + [x.norm(), linalg.norm(x, 1)],
    "views": lambda x, y: (x.T, x.reshape(2, 6)[1], x[::2, 1:], x.diagonal(1), x.T.flatten(), x[None].expand(2, 3, 4)),
    "joins": lambda x, y: (torch.cat([x, y], 1), torch.stack([x[0], y[1]], -1), *x.split(3, 1), *y.unbind()),
    "patterns": lambda x, y: (x.tril(), x.triu(1), x.flip(1), x.roll(1, 0), x[0].repeat(2, 2), x[0].diag_embed()),
    "indices": lambda x, y: (x[[2, 0]], x[:, [1, 1, 3]], x[[0, 1], [3, -1]], functional.pad(x, (1, 0, 0, 2))),
    "products": lambda x, y: (x @ y.mH, x @ y[0], x[0] @ y[1], torch.outer(x[0], y[0]), torch.vdot(x[1], y[1])),
    "contractions": lambda x, y: (
        torch.einsum("ij,kj,kl->il", x, y, x),
        linalg.cross(x[:, 0], y[:, 1]),
        x[:, :3].trace(),
        torch.kron(x[:2, :2], y[:2, :2]),
        x.view(3, 2, 2) @ y[:2, :2],
        functional.linear(x, y, y[:, 0]),
    ),
}


@pytest.mark.parametrize("name", REAL_CASES)
def test_ops_of_real_numbers(name, device):
    function = REAL_CASES[name]
    check(function, (randn(BATCH, 3, 4), randn(BATCH, 3, 4)), device, reference=looped(function))


@pytest.mark.parametrize(("name", "dtype"), [(n, DTYPES[(at + k) % 4]) for at, n in enumerate(CASES) for k in (0, 2)])
def test_ops_of_any_dtype(name, dtype, device):
    check(CASES[name], (randn(BATCH, 3, 4, dtype=dtype), randn(BATCH, 3, 4, dtype=dtype)), device)


def test_the_parts_of_complex_numbers(device):
    def parts(x):
        z = x.clone()
        z.imag.mul_(2)
        pairs = torch.view_as_real(x)
        return z, x.real * x.conj().imag, x.angle(), pairs.sum(-1), torch.view_as_complex(pairs.flip(-1))

    check(parts, (randn(BATCH, 3, dtype=COMPLEX),), device, reference=looped(parts))


@pytest.mark.parametrize("dtype", DTYPES[:2], ids=str)
def test_nan_and_infinities_go_as_in_torch(dtype, device):
    def function(x, y):
        both = torch.stack([x, y])
        return (
            *OF_TWO(x, y),
            *COMPARISONS(x, y),
            *STEPPED(x),
            *CLASSES(x),
            *(x * 0, x - x, x / x, x + 0, x**0, 1 / (-x), x.sqrt(), x.log(), x.clamp(-1, 1), x**0.5),
            *(both.amax(), both.argmin(), both.sum(), *both.sort(), both @ both.new_zeros(2)),
            torch.eye(2, dtype=x.dtype, device=x.device) @ both,
        )

    arguments = torch.cartesian_prod(SPECIAL, SPECIAL).to(dtype).unbind(1)
    same_dtype = lambda *given: torch.vmap(function)(*[each.to(dtype) for each in given])  # noqa: E731
    check(function, arguments, device, gradients=False, reference=same_dtype)


def test_quotients(device):
    values = torch.tensor([-7, -2.5, -1, -0.1, 0, 0.1, 1, 2, 7.5]).double()
    function = lambda x, y: [*QUOTIENTS(x, y), x.div(y, rounding_mode="trunc")]  # noqa: E731
    check(function, torch.cartesian_prod(values, values).unbind(1), device, gradients=False)


def test_a_team_shares_out_large_tensors(device):
    def function(x, y):
        weights = (x @ y.T).softmax(1)
        return weights @ y, x.var(0), (x * y).sum(), x.cumsum(1)[:, -1], x[x[:, 0].argmax().view(1)], x.flip(0)

    assert schedules(check(function, (randn(5, 24, 20), randn(5, 24, 20)), device))[0].team > 1


def test_torch_func_inside(device):
    def model(p, t):
        return p[0] * (-p[1] * t).exp() + p[2].sin()

    def function(p, t):
        loss = lambda p: model(p, t).square().sum()  # noqa: E731
        jacobians = torch.func.jacrev(model)(p, t), torch.func.jacfwd(model)(p, t)
        return *jacobians, torch.func.grad(loss)(p), torch.func.hessian(loss)(p), torch.vmap(model, (None, 0))(p, t)

    check(function, (randn(BATCH, 3), randn(4)), device, in_dims=(0, None))
