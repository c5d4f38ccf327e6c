"""A loop stands once in the code, however long it is."""

import array

import pytest
import torch

from linalg_dispatch.fusion.program import Array, Loop
from tests.fusion.harness import check, programs, randn, schedules


def recurrence(x, a, inputs):
    for u in inputs:
        x = (a @ x + u).tanh()
    return x


def with_its_history(x, a, inputs):
    states = []
    for u in inputs:
        x = (a @ x + u).tanh()
        states.append(x)
    return torch.stack(states)


def with_numbers_of_the_turn(x, a, inputs):
    for at in range(len(inputs)):
        x = x + (a @ x).sin() / (at + 1) + inputs[-1 - at]
    return x


def in_place(x, a, inputs):
    history = x.new_zeros(len(inputs), len(x))
    for at, u in enumerate(inputs):
        history[at] = (a @ (history[at - 1].clone() if at else x) + u).tanh()
    return history


def with_two_states(x, a, inputs):
    last = x * 0.5
    for u in inputs:
        x, last = (a @ x - 0.5 * last + u).tanh(), x
    return x, last


def there_and_back(x, a, inputs):
    states = [*with_its_history(x, a, inputs)]
    for state in reversed(states):
        x = (a.T @ x).sin() + state
    return x


def nested(x, a, inputs):
    for u in inputs:
        for k in range(3):
            x = (x + a[k] * u[k]).tanh()
        x = a @ x
    return x


LOOPS = [recurrence, with_its_history, with_numbers_of_the_turn, in_place, with_two_states, there_and_back, nested]


def operands(n, turns):
    return randn(5, n), randn(n, n) / n, randn(5, turns, n)


@pytest.mark.parametrize("function", LOOPS)
def test_a_long_loop_and_its_gradient_are_rolled(function, device):
    fast = check(function, operands(3, 150), device, in_dims=(0, None, 0))
    for program in programs(fast):
        assert max(item.turns for item in program.items if isinstance(item, Loop)) > 140
        shifts = [view.shift for op, _ in program.ops() for view in op.views]
        tables = [array.array("i", each.data) if isinstance(each, Array) else [each] for each in shifts]
        assert min(map(min, tables)) >= 0  # see rolling._stepping
        assert sum(1 for _ in program.ops()) < (400 if function is nested else 150)


@pytest.mark.parametrize("function", [with_its_history, there_and_back])
def test_a_teams_loop(function, device):
    fast = check(function, operands(32, 40), device, in_dims=(0, None, 0))
    assert schedules(fast)[1].team > 1
    assert all(sum(1 for _ in program.ops()) < 150 for program in programs(fast))
