"""What the host reads is a guard. If one fails, all is undone and the step runs for real."""

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import linalg_dispatch as ld
from tests.emulator import emulated_gpu
from tests.replaying.harness import compare, randn, replayed, replays, spd


def with_jitter(a):
    factor, info = torch.linalg.cholesky_ex(a)
    return torch.linalg.cholesky(a + 10 * torch.eye(3, device=a.device)) if info.any() else factor


def with_a_retry(cholesky):
    def factor(a):
        try:
            return cholesky(a)
        except torch.linalg.LinAlgError:
            return cholesky(a + 10 * torch.eye(3, device=a.device))

    return factor


FACTORS = {
    "info": with_jitter,
    "torch": with_a_retry(torch.linalg.cholesky),
    "ours": with_a_retry(ld.cholesky),
    "check_errors": with_a_retry(lambda a: ld.cholesky_ex(a, check_errors=True).L),
    "torchs check_errors": with_a_retry(lambda a: torch.linalg.cholesky_ex(a, check_errors=True).L),
}


@pytest.mark.parametrize("name", FACTORS)
def test_a_failure_undoes_every_write_and_draw(name, device):
    def program(wrap):
        total, norm = randn(device, 3), torch.nn.BatchNorm1d(3, affine=False).double().to(device)

        @wrap
        def step(a, given):
            total.add_(torch.randn_like(total))
            given.mul_(2)
            norm(a[0])
            factor = FACTORS[name](a)
            total.add_(factor.sum((0, 1)))
            return factor, torch.rand(2, device=device)

        for turn in range(12):
            a, given = spd(device, 4, 3, 3), randn(device, 2)
            a[2, 1, 1] -= 5 * (turn in (6, 9))
            yield step(a, given), total, given, norm.state_dict()

    assert "a guard failed (" + __file__ in replayed(program, least=7).explain()


@pytest.mark.parametrize("function", [torch.linalg.inv, ld.inv, torch.linalg.eigvalsh, ld.eigh, torch.linalg.eigvals])
def test_an_exception_is_the_steps_own(function, device):
    fast, bad = ld.replay(function), spd(device, 4, 3, 3)
    bad[1] = 0 if "inv" in function.__name__ else torch.nan
    for _ in range(5):
        fast(spd(device, 4, 3, 3))
    assert replays(fast) == 3
    with pytest.raises(RuntimeError, match=r"Batch element 1|infs or NaNs"):
        fast(bad)


READS = {
    "bool": lambda x: x + 1 if x.sum() > 0 else x * 2,
    "item": lambda x: x * (x > 0).sum().item(),
    "equal": lambda x: x + 1 if torch.equal(x, x.abs()) else x * 2,
    "allclose": lambda x: x + 1 if torch.allclose(x, x.abs()) else x * 2,
    "tolist": lambda x: x * sum(x.sign().tolist()),
    "numpy": lambda x: x * float(x.sign().cpu().numpy().sum()),
    "nonzero": lambda x: (x > 0).nonzero(),
    "mask": lambda x: x[x > 0],
    "mask's mean": lambda x: x[x > 0].mean(),
    "mask's size": lambda x: x / len(x[x > 0]),
    "mask on columns": lambda x: x.expand(2, -1)[:, x > 0],
    "masked_select": lambda x: x.masked_select(x > 0),
    "unique": lambda x: x.sign().unique() * x[0],
    "repeats": lambda x: x.repeat_interleave((x > 0).long() + 1),
    "index": lambda x: x[(x > 0).sum() - 1] * x,
    "size": lambda x: x.new_ones((x > 0).sum()),
}


@pytest.mark.parametrize("name", READS)
def test_a_branch_that_recurs_gets_its_own_recording(name, device):
    def program(wrap):
        step = wrap(READS[name])
        for turn in range(20):
            x = randn(device, 5).abs() + 0.1
            yield step(x * x.new_tensor([1, -9, 1, -90, 1]) if turn > 5 and turn % 2 else x)

    replayed(program, least=14)


def flip(x):
    y, mask = x.clone(), x[:, 0] > 0
    y[mask] = -x[mask] * x[mask].exp()
    y[~mask] += 1
    y[y > 2] = 0.5
    return y


def test_assignment_under_a_mask_holds_for_any_count(device):
    def program(wrap):
        step = wrap(lambda x: ((y := flip(x)).detach(), torch.autograd.grad(y.square().sum(), x)))
        for shift in (0, 0, 0, 0.5, -0.5, 1, 9, -9):
            yield step((randn(device, 30, 2) + shift).requires_grad_())

    replayed(program, least=5)


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from(["square", "scale", "mix", "sum", "view", "size", "again"]), max_size=4))
def test_whatever_is_done_with_a_selection(actions):
    def step(x):
        mask = x[:, 0] > 0
        chosen, y = x[mask], x.clone()
        for action in actions:
            if action == "again":
                x, mask = x + 1, x[:, 0] > 0
            chosen = {
                "square": lambda c: c * c,
                "scale": lambda c, x=x: c * x[0],
                "mix": lambda c, x=x, mask=mask: c + x[mask],
                "sum": lambda c: c + c.sum(0),
                "view": lambda c: c[:, :1] * c,
                "size": lambda c: c / (1 + c.shape[0]),
                "again": lambda c, x=x, mask=mask: x[mask],
            }[action](chosen)
        y[mask] = chosen
        return y

    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    with emulated_gpu() if device.type == "cpu" else torch.enable_grad():
        fast = ld.replay(step)
        for count in (4, 4, 4, 4, 6, 1, 0, 8):
            x = randn(device, 8, 2).abs() + 2
            x[count:, 0] *= -1
            torch.testing.assert_close(fast(x), step(x))
        assert replays(fast) >= 2


def test_ops_that_assert_are_defused_once_a_guard_has_failed(device):
    def step(table, at, weights):
        if at.max() >= len(table) or not weights.isfinite().all():
            return table[:2] * 0, at
        drawn = torch.multinomial(weights, 2, replacement=True)
        return table[at] + table.gather(0, at) + table.index_select(0, at) + torch.bernoulli(weights[:2]), drawn

    def program(wrap):
        fast = wrap(step)
        for turn in range(8):
            weights = torch.rand(3).to(device) + (torch.nan if turn == 6 else 0)
            yield fast(randn(device, 4), torch.tensor([1, 10**6 if turn == 5 else 3], device=device), weights)

    replayed(program, least=4)


def test_guards_that_keep_failing_end_in_one_warning(device):
    def program(wrap):
        step, x = wrap(lambda x: x / x.max().item()), randn(device, 3)
        for turn in range(30):
            yield step(x if turn < 5 else randn(device, 3))

    fast = compare(program, warns=r"test_guards.py:\d+")
    assert fast.explain().startswith("`<lambda>` is not replayed")
