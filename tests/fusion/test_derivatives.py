"""Autograd through a fused function. The other files check first derivatives op by op."""

import pytest
import torch
from torch.autograd import forward_ad
from torch.utils.checkpoint import checkpoint

import linalg_dispatch as ld
from tests.fusion.harness import BATCH, assert_near, kernel_calls, randn, spd


def energy(x, a):
    return x.sin() @ torch.linalg.solve_ex(a + a.T, x).result, a @ x


@pytest.fixture
def operands(device):
    return randn(BATCH, 3).to(device).requires_grad_(), spd(3, 3).to(device).requires_grad_()


def both(use, *operands):
    found, expected = (use(wrap(energy, (0, None)), *operands) for wrap in (ld.fuse, torch.vmap))
    assert_near(found, expected, factor=2000)


def of_one_result(mapped, x, a):
    return [torch.autograd.grad(mapped(x, a)[at].square().sum(), (x, a)) for at in (0, 1)]


def of_one_operand(mapped, x, a):
    return torch.autograd.grad(mapped(x.detach(), a)[0].sum(), a), torch.autograd.grad(mapped(x, a.detach())[0][3], x)


def twice_from_one_graph(mapped, x, a):
    total = mapped(x * 2, a.exp() + a)[1].sum()
    return [torch.autograd.grad(total, (x, a), retain_graph=True) for _ in range(2)]


def second_order(mapped, x, a):
    first = torch.autograd.grad(mapped(x * 2, a)[0].square().sum(), (x, a), create_graph=True)
    return torch.autograd.grad(sum(each.square().sum() for each in first), (x, a))


def forward_mode(mapped, x, a):
    with forward_ad.dual_level():
        return forward_ad.unpack_dual(mapped(forward_ad.make_dual(x, x.cos()), a)[1]).tangent


def under_torch_func(mapped, x, a):
    return torch.func.grad(lambda a: mapped(x, a)[0].sum())(a), torch.func.jacfwd(lambda x: mapped(x, a)[1])(x[:2])


def batched_gradients(mapped, x, a):
    return torch.autograd.functional.jacobian(lambda a: mapped(x[:4], a)[0], a, vectorize=True)


def checkpointed(mapped, x, a):
    return torch.autograd.grad(checkpoint(mapped, x, a, use_reentrant=False)[0].sum(), (x, a))


def with_anomaly_detection(mapped, x, a):
    with torch.autograd.set_detect_anomaly(True):
        return torch.autograd.grad(mapped(x, a)[0].sum(), (x, a))


def after_a_write_to_the_result(mapped, x, a):
    return torch.autograd.grad(mapped(x, a)[1].mul_(3).sum(), (x, a))


def without_gradients_in_between(mapped, x, a):
    with torch.no_grad():
        plain = mapped(x, a)
    with torch.inference_mode():
        assert plain[0].requires_grad is mapped(x, a)[0].requires_grad is False
    return plain, of_one_result(mapped, x, a)


USES = [of_one_result, of_one_operand, twice_from_one_graph, second_order, forward_mode, under_torch_func]
USES += [batched_gradients, checkpointed, with_anomaly_detection, after_a_write_to_the_result]
USES += [without_gradients_in_between]


@pytest.mark.parametrize("use", USES)
def test_a_use_of_autograd(use, operands):
    both(use, *operands)


def test_an_operand_that_is_overwritten_before_the_backward_pass_raises(operands):
    x, a = operands
    total = ld.fuse(energy, (0, None))(own := x * 1, a)[0].sum()
    own.add_(1)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        total.backward()


def test_a_module_is_trained(device):
    def trained(wrap):
        torch.manual_seed(0)
        model = torch.nn.Sequential(torch.nn.Linear(3, 5), torch.nn.Tanh(), torch.nn.Linear(5, 1)).double().to(device)
        mapped, optimiser = wrap(model), torch.optim.Adam(model.parameters(), 0.05)
        for _ in range(5):
            optimiser.zero_grad()
            mapped(randn(BATCH, 3).to(device)).square().mean().backward()
            optimiser.step()
        return mapped, [*model.parameters()]

    fast, found = trained(ld.fuse)
    assert_near(found, trained(torch.vmap)[1], factor=1e4)
    assert kernel_calls(fast) == 5


def test_an_outside_tensor_that_is_computed_anew(operands):
    def use(wrap):
        x, a = operands
        mapped, found = wrap(lambda x: scaled @ x), []
        for rate in range(1, 6):
            scaled = a * rate
            found.append(torch.autograd.grad(mapped(x).square().sum(), (x, a)))
        assert wrap is torch.vmap or kernel_calls(mapped) == 5
        return found

    assert_near(use(ld.fuse), use(torch.vmap))


def test_a_function_with_a_backward_of_its_own(operands):
    class Rounded(torch.autograd.Function):
        generate_vmap_rule = True
        forward = staticmethod(lambda x: x.round())
        setup_context = staticmethod(lambda ctx, inputs, output: None)
        backward = staticmethod(lambda ctx, gradient: 3 * gradient)

    x, fast = operands[0], ld.fuse(lambda x: Rounded.apply(x) * x.detach())
    assert_near(torch.autograd.grad(fast(x).sum(), x), (3 * x,))
    assert kernel_calls(fast) == 1


def test_a_shared_gradient_has_the_same_bits_each_time(device):
    x, a = torch.randn(200_000 if device.type == "cuda" else 700, 3).to(device), spd(3, 3).float().to(device)
    fast, a = ld.fuse(energy, (0, None)), a.requires_grad_()
    first, *others = [torch.autograd.grad(fast(x, a)[0].sum(), a)[0] for _ in range(4)]
    assert all(torch.equal(first, other) for other in others)
    assert_near(first, torch.autograd.grad(torch.vmap(energy, (0, None))(x.double(), a.double())[0].sum(), a)[0], 20)


@pytest.mark.gpu
def test_a_shared_gradient_never_has_the_size_of_the_batch():
    fast, a = ld.fuse(lambda x, a: (a * x).sin().sum(), (0, None)), torch.randn(16, 16, device="cuda").requires_grad_()
    peaks = []
    for batch in (2_000_000, 8_000_000):
        total = fast(torch.randn(batch, 1, device="cuda"), a).sum()
        torch.cuda.reset_peak_memory_stats()
        before = torch.cuda.memory_allocated()
        torch.autograd.grad(total, a)
        peaks.append(torch.cuda.max_memory_allocated() - before)
    assert abs(peaks[1] - peaks[0]) < 2**21  # the allocator rounds
    assert peaks[0] < 2_000_000 * a.nbytes / 16
