"""Results that are differentiated outside the step."""

import pytest
import torch

import linalg_dispatch as ld
from tests.recording.changes import Model
from tests.replaying.harness import compare, randn, replayed, replays, spd


def test_a_module_is_trained_from_outside(device):
    def program(wrap):
        model = torch.nn.Sequential(Model(device), torch.nn.BatchNorm1d(3), torch.nn.Dropout(0.3)).double().to(device)
        fast, optimiser = wrap(model), torch.optim.Adam(model.parameters(), eps=1e-3)
        for _ in range(8):
            optimiser.zero_grad()
            (fast(randn(device, 3, 3)).sin() * fast(randn(device, 3, 3))).sum().backward()
            optimiser.step()
            yield model.state_dict()

    assert "recording 1" in replayed(program, least=12).explain()


def test_a_call_whose_argument_came_from_its_own_parameters(device):
    def program(wrap):
        cell = Model(device)
        fast = wrap(lambda h, x: cell(h + x).tanh())
        for _ in range(3):
            h = cell.layer.weight * 2
            for _ in range(4):
                h = fast(h, h.sin())
            yield torch.autograd.grad(h.sum(), [*cell.parameters()])

    replayed(program, least=9)


@pytest.mark.parametrize("chosen", [(0, 1, 2), (0,), (1,), (0, 2)])
def test_results_without_a_gradient_take_no_part(chosen, device):
    def program(wrap):
        u, v = (randn(device, 3).requires_grad_() for _ in range(2))
        step = wrap(lambda a: (ld.cholesky(a) @ u, (v * 0).sqrt(), ld.eigvalsh(a) * u, a.argmax()))
        for _ in range(6):
            a = spd(device, 2, 3, 3).requires_grad_()
            results = step(a)
            yield torch.autograd.grad(sum(results[at].sum() for at in chosen), [a, u, v], allow_unused=True)

    replayed(program)


def test_a_state_that_is_carried_with_its_graph(device):
    class Cell(Model):
        def forward(self, x):
            self.hidden = super().forward(x + self.hidden).tanh()
            return self.hidden.sum()

    def program(wrap):
        cell = Cell(device)
        fast = wrap(cell)
        for _ in range(4):
            cell.hidden = randn(device, 3, 3)
            yield torch.autograd.grad(sum(fast(randn(device, 3, 3)) for _ in range(5)), cell.layer.weight)

    replayed(program, least=8)


def test_a_backward_pass_inside_that_reaches_outside(device):
    def program(wrap):
        w = randn(device, 3).requires_grad_()
        step = wrap(lambda y: y.sin().sum().backward())
        for _ in range(6):
            yield step(w * randn(device, 3)), w.grad

    compare(program, warns="goes on into what computed its arguments")


def test_autograds_errors_are_as_they_would_be(device):
    w = randn(device, 3).requires_grad_()
    forward, both = (
        ld.replay(lambda x: (w * w * x).sum()),
        ld.replay(lambda x: ((y := (w * x).sin().sum()), y.backward())[0]),
    )
    for _ in range(5):
        loss, freed = forward(randn(device, 3)), both(randn(device, 3))
    assert min(replays(forward), replays(both)) >= 1
    with pytest.raises(RuntimeError, match="a second time"):
        freed.backward()
    loss.backward(retain_graph=True)
    with torch.no_grad():
        w.add_(1)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def second_derivative(step, x):
    (slope,) = torch.autograd.grad(step(x).sum(), x, create_graph=True)
    return torch.autograd.grad(slope.square().sum(), x)


def batched_gradient(step, x):
    return torch.autograd.grad(step(x), x, torch.eye(3, dtype=x.dtype, device=x.device), is_grads_batched=True)


@pytest.mark.parametrize("derivative", [second_derivative, batched_gradient])
@pytest.mark.parametrize("first", [0, 5])
def test_higher_derivatives_run_the_step_for_real(derivative, first, device):
    def program(wrap):
        step = wrap(lambda x: (x * (torch.rand_like(x) if derivative is second_derivative else x)).sin())
        for turn in range(14):
            x = randn(device, 3).requires_grad_()
            yield derivative(step, x) if turn >= first else torch.autograd.grad(step(x).sum(), x)

    assert bool(replays(compare(program, warns="differentiated twice"))) == bool(first)


def test_a_second_derivative_that_cannot_be_had_says_so(device):
    total = randn(device, 3)
    step = ld.replay(lambda x: (x * total.add_(1).clone()).sin())
    for _ in range(5):
        step(randn(device, 3).requires_grad_())
    with pytest.raises(RuntimeError, match="Call the step itself"):
        second_derivative(step, randn(device, 3).requires_grad_())
