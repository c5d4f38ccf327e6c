"""Whatever changes, a call through `fuse` gives what vmap would."""

import gc
import itertools
import random

import pytest
import torch

import linalg_dispatch as ld
from linalg_dispatch.recording.patience import FIRST_AUDIT
from tests.fusion.harness import assert_near, kernel_calls, randn, said
from tests.recording.changes import CHANGES


def both(program):
    """`program(wrap)` is a generator."""
    runs = []
    for wrap in (ld.fuse, torch.vmap):
        torch.manual_seed(0)
        random.seed(0)
        runs.append([each.detach().clone() for each in program(wrap)])
    assert_near(*runs)


@pytest.mark.parametrize("name", CHANGES)
def test_a_change_in_the_surroundings(name, device, recwarn):
    def program(wrap):
        function, changes = CHANGES[name](device)
        mapped = wrap(function)
        for change in (lambda: None, *changes):
            change()
            for _ in range(3):
                yield mapped(randn(5, 3, 3).to(device))
        assert wrap is torch.vmap or mapped._own.by_vmap_calls == 0, mapped.explain()

    both(program)
    assert not said(recwarn)


def counting(device):
    state = {"calls": 0}

    def function(x):
        state["calls"] += 1
        return x * state["calls"]

    return function


def keeping_a_tensor(device):
    state = [torch.ones(3, device=device)]

    def function(x):
        state[0] = state[0] * 2
        return x * state[0]

    return function


def writing_outside(device):
    total = torch.ones(3, device=device)
    return lambda x: x * total.add_(1)


def drawing_in_python(device):
    return lambda x: x * random.random()


def taking_from_an_iterator(device):
    numbers = itertools.count(1)
    return lambda x: x * next(numbers)


@pytest.mark.parametrize("setup", [counting, keeping_a_tensor, writing_outside])
def test_a_function_that_changes_its_surroundings_runs_once_a_call(setup, device, recwarn):
    def program(wrap):
        mapped = wrap(setup(device))
        for _ in range(4):
            yield mapped(randn(5, 3).to(device))

    both(program)
    assert len(said(recwarn)) == 1


@pytest.mark.parametrize("setup", [drawing_in_python, taking_from_an_iterator])
def test_a_number_from_out_of_sight_is_not_frozen(setup, device, recwarn):
    fast, x = ld.fuse(setup(device)), torch.ones(2, 1, device=device)
    assert len({fast(x)[0].item() for _ in range(5)}) == 5
    assert len(said(recwarn)) == 1


def test_a_cache_that_it_fills_holds_true_values(device):
    a, cache = torch.tensor([[4.0, 0], [0, 2]], device=device), {}

    def function(x):
        if "inverse" not in cache:
            cache["inverse"] = torch.linalg.inv(a) * 2
        return cache["inverse"] @ x

    fast, x = ld.fuse(function), torch.ones(5, 2, device=device)
    assert [fast(x)[0].tolist() for _ in range(3)] == [[0.5, 1]] * 3


def test_a_number_that_keeps_changing_stops_taking_kernels(device, recwarn):
    fast, x = ld.fuse(lambda x, rate: x * rate, (0, None)), randn(5, 3).to(device)
    for at in range(40):
        assert_near(fast(x, at + 0.5), x * (at + 0.5))
    assert kernel_calls(fast) < 12
    (warning,) = said(recwarn)
    assert "make a number a tensor" in warning


def test_the_function_is_looked_at_again_from_time_to_time(device):
    runs = []
    fast, x = ld.fuse(lambda x: (runs.append(0), x + 1)[1]), randn(2).to(device)
    fast(x)
    hidden = len(runs)
    for _ in range(FIRST_AUDIT + 2):
        assert_near(fast(x), x + 1)
    assert len(runs) > hidden


def test_the_garbage_collectors_callbacks_are_not_the_functions(device, recwarn):
    counts = {"start": 0, "stop": 0}

    def count(phase, _):
        counts[phase] += 1

    gc.callbacks.append(count)
    try:
        ld.fuse(lambda x: x * len([[] for _ in range(5000)]))(randn(2).to(device))
    finally:
        gc.callbacks.remove(count)
    assert not said(recwarn)
    assert gc.isenabled()


def test_other_settings(device):
    fast, x = ld.fuse(lambda x: x.float() * torch.ones(3, device=x.device)), randn(5, 3).to(device)
    assert fast(x).dtype == torch.float32
    torch.set_default_dtype(torch.float64)
    try:
        assert fast(x).dtype == torch.float64
    finally:
        torch.set_default_dtype(torch.float32)
