"""Whatever changes, a call through `replay` gives what the step would."""

import contextlib
import functools
import itertools
import random

import numpy as np
import pytest
import torch

import linalg_dispatch as ld
from linalg_dispatch.recording.patience import FIRST_AUDIT
from tests.recording.changes import CHANGES, Model
from tests.replaying.harness import compare, randn, replayed, replays, spd


@pytest.mark.parametrize("name", CHANGES)
def test_a_change_in_the_surroundings(name, device):
    counts = []

    def program(wrap):
        function, changes = CHANGES[name](device)
        step = wrap(function)
        for change in (lambda: None, *changes):
            change()
            for _ in range(12):
                yield step(randn(device, 3, 3))
            counts.append(step is function or replays(step))

    compare(program)
    counts = [0, *counts[len(counts) // 2 :]]
    assert all(later > earlier for earlier, later in itertools.pairwise(counts)), counts


OPTIONS_OF_AN_OPERATOR = {"rate": 1.0}


@torch.library.custom_op("linalg_dispatch_tests::scaled", mutates_args=())
def scaled(x: torch.Tensor) -> torch.Tensor:
    return x * OPTIONS_OF_AN_OPERATOR["rate"]


def test_the_python_within_an_operator_is_watched(device):
    step, x = ld.replay(lambda x: torch.ops.linalg_dispatch_tests.scaled(x) + 1), randn(device, 3)
    for OPTIONS_OF_AN_OPERATOR["rate"] in (1.0, 2.0):
        for _ in range(6):
            torch.testing.assert_close(step(x), x * OPTIONS_OF_AN_OPERATOR["rate"] + 1)
    assert len(step._entries) == 2


ARGUMENTS = {
    "shape": lambda x: (x[:2], 2),
    "strides": lambda x: (x.mT, 2),
    "offset": lambda x: (torch.cat([x, x + 1])[3:], 2),
    "expanded": lambda x: (x[0].expand(3, 3), 2),
    "dtype": lambda x: (x.float(), 2),
    "conjugate": lambda x: ((x * 1j).conj(), 2),
    "requires_grad": lambda x: (x.requires_grad_(), 2),
    "value": lambda x: (x, 3),
    "type": lambda x: (x, 2.0),
    "tensor": lambda x: (x, x.new_tensor(5)),
}


@pytest.mark.parametrize("name", ARGUMENTS)
def test_another_kind_of_argument(name, device):
    def program(wrap):
        step = wrap(lambda x, k: (x.flatten() * k, x.long() * k if not x.is_complex() else None, x.requires_grad))
        for turn in range(18):
            x = randn(device, 3, 3)
            yield step(*ARGUMENTS[name](x)) if turn // 6 == 1 else step(x, 2)

    replayed(program, least=12, tolerance=1e-6)


@contextlib.contextmanager
def float64_by_default():
    torch.set_default_dtype(torch.float64)
    try:
        yield
    finally:
        torch.set_default_dtype(torch.float32)


@contextlib.contextmanager
def tf32():
    before, torch.backends.cuda.matmul.fp32_precision = torch.backends.cuda.matmul.fp32_precision, "tf32"
    try:
        yield
    finally:
        torch.backends.cuda.matmul.fp32_precision = before


SETTINGS = {
    "no_grad": lambda device: torch.no_grad(),
    "inference": lambda device: torch.inference_mode(),
    "autocast": lambda device: torch.autocast(device.type, torch.bfloat16),
    "default_dtype": lambda device: float64_by_default(),
    "tf32": lambda device: tf32(),
    "pin": lambda device: ld.use_backend("torch"),
}


@pytest.mark.parametrize("name", SETTINGS)
def test_another_setting(name, device):
    def program(wrap):
        w = torch.randn(64, 64).to(device).requires_grad_()
        step = wrap(lambda x: (x @ w, torch.ones(2, device=device), ld.inv(x[:3, :3].float()).detach()))
        for turn in range(18):
            with SETTINGS[name](device) if turn // 6 == 1 else contextlib.nullcontext():
                result = step(randn(device, 64, 64, dtype=torch.float32))
            yield result, result[0].requires_grad

    fast = replayed(program, least=10, tolerance=1e-5)
    assert "recording 2" in fast.explain()


def trainer(device, make_optimiser):
    model = Model(device)
    optimiser = make_optimiser(model.parameters())

    def step(x):
        optimiser.zero_grad()
        loss = model(x).square().mean()
        loss.backward()
        optimiser.step()
        return loss

    return model, optimiser, step


def test_a_scheduler_that_moves_now_and_then(device):
    def program(wrap):
        model, optimiser, step = trainer(device, functools.partial(torch.optim.SGD, lr=0.1, momentum=0.9))
        step, scheduler = wrap(step), torch.optim.lr_scheduler.StepLR(optimiser, 15, 0.5)
        for _ in range(45):
            yield step(randn(device, 3, 3)), model.state_dict()
            scheduler.step()

    replayed(program, least=30)


def test_a_scheduler_that_moves_at_each_call(device):
    def program(wrap):
        model, optimiser, step = trainer(device, functools.partial(torch.optim.SGD, lr=0.1))
        step, scheduler = wrap(step), torch.optim.lr_scheduler.ExponentialLR(optimiser, 0.9)
        for _ in range(12):
            yield step(randn(device, 3, 3)), model.state_dict()
            scheduler.step()

    compare(program, warns=r"test_never_stale.py:\d+.*\['lr'\]` keeps changing.*make it a tensor")


def test_an_optimisers_step_count_on_the_host(device):
    def program(wrap):
        model, _, step = trainer(device, torch.optim.Adam)
        step = wrap(step)
        for _ in range(12):
            yield step(randn(device, 3, 3)), model.state_dict()

    assert not replays(compare(program, warns=r"capturable=True.*test_never_stale.py:\d+"))


@pytest.mark.parametrize("use", [lambda x, count: x * count, lambda x, count: x * 2 if count > 8 else x + 1])
def test_a_step_count(use, device):
    def program(wrap):
        count = 0

        @wrap
        def step(x):
            nonlocal count
            count += 1
            return use(x, count)

        for _ in range(14):
            yield step(randn(device, 3))

    assert not replays(compare(program, warns="count|differ"))


def test_a_count_or_a_log_that_nothing_reads_is_a_side_effect(device):
    count, log, counts = 0, [], {"runs": 0}

    @ld.replay
    def step(x):
        nonlocal count
        count += 1
        counts["runs"] += 1
        log.append("ran")
        print("ran", x)
        return x + 1

    for _ in range(10):
        step(randn(device, 3))
    assert count == len(log) == counts["runs"] == 10 - replays(step) <= 3


def test_what_only_the_loop_reads_may_change(device):
    class Trainer:
        def __init__(self):
            self.epochs_so_far, self.scale = 0, 2.0

        @ld.replay
        def step(self, x):
            return x * self.scale

    trainer = Trainer()
    for trainer.epochs_so_far in range(10):
        assert trainer.step(torch.ones(1, device=device)).item() == 2
    assert replays(Trainer.step) >= 7


class Filter:
    def __init__(self, device):
        self.state, self.last = (randn(device, 3), spd(device, 3, 3)), None

    def step(self, seen):
        x, p = self.state
        gain = torch.linalg.solve(p + torch.eye(3, device=x.device), p)
        self.last, self.state = x, (x + gain @ (seen - x), p - gain @ p / 2)
        return self.state[0]


def test_tensors_that_the_step_stores_for_its_next_call(device):
    def program(wrap):
        tracker = Filter(device)
        step = wrap(tracker.step)
        for turn in range(14):
            if turn == 10:
                tracker.state = randn(device, 3), spd(device, 3, 3)
            result = step(randn(device, 3))
            yield result, tracker.state, tracker.last, result is tracker.state[0]

    replayed(program, least=9)


def test_a_history_that_the_step_reads(device):
    def program(wrap):
        history = [randn(device, 3)]
        step = wrap(lambda x: history.append(history[-1] + x) or history[-1])
        for _ in range(14):
            yield step(randn(device, 3))

    assert not replays(compare(program, warns="history"))


def test_a_container_that_the_step_is_given_and_changes(device):
    def program(wrap):
        state = {"x": randn(device, 3)}
        step = wrap(lambda state: state.update(x=state["x"] * 2))
        for _ in range(6):
            yield step(state), state

    compare(program, warns="changes a container")


def test_a_batch_in_a_variable_that_the_loop_assigns(device):
    def program(wrap):
        step = wrap(lambda: batch.sum(0))
        for _ in range(14):
            batch = randn(device, 3, 3)
            yield step()

    replayed(program, least=9)


def writes_one_and_reads_the_other(a, b):
    a.add_(1)
    return a * b + (a is b)


@pytest.mark.parametrize("first", ["apart", "same", "view", "overlapping"])
@pytest.mark.parametrize("then", ["apart", "same", "view", "overlapping"])
def test_arguments_that_alias(first, then, device):
    def program(wrap):
        step, x = wrap(writes_one_and_reads_the_other), randn(device, 8)
        a = x[:4]
        others = {"apart": x[4:], "same": a, "view": x[:4], "overlapping": x[2:6]}
        for kind in [first] * 6 + [then] * 4:
            yield step(a, others[kind]), x

    replayed(program)


@pytest.mark.parametrize("at_first", [False, True])
def test_an_argument_that_is_also_an_outside_tensor(at_first, device):
    def program(wrap):
        w = randn(device, 3)
        step = wrap(lambda x: w.mul_(1.5) + x)
        for turn in range(15):
            yield step([w, w[:]][turn // 10] if (turn // 5 != 1) == at_first else randn(device, 3)), w

    replayed(program)


def test_arguments_that_are_slices_of_a_tensor_that_the_step_names(device):
    def program(wrap):
        data = randn(device, 12, 3)
        step = wrap(lambda row: row - data[0] + data.mean(0))
        for at in [0] * 4 + [*range(12)]:
            yield step(data[at])

    replayed(program, least=12)


def test_a_tensor_made_from_a_list_of_tensors(device):
    def program(wrap):
        step, x = wrap(lambda x: torch.tensor([x[0], x[1]], device=device) * 2), randn(device, 2)
        for turn in range(8):
            yield step(x if turn < 6 else randn(device, 2))

    replayed(program)


DRAWS = {
    "random": (lambda _: random.random(), "Python's `random`"),
    "numpy": (lambda _: np.random.rand(), "NumPy"),
    "generator": (lambda generator: generator.random(), "NumPy"),
}


@pytest.mark.parametrize("name", DRAWS)
def test_a_rare_branch_on_other_random_numbers(name, device):
    def program(wrap):
        random.seed(0)
        np.random.seed(0)
        generator, draw = np.random.default_rng(0), DRAWS[name][0]
        step = wrap(lambda x: x * 2 if draw(generator) < 0.1 else x + 1)
        for _ in range(30):
            yield step(randn(device, 3))

    compare(program, warns=DRAWS[name][1])


def test_an_iterator(device):
    def program(wrap):
        signs = itertools.cycle([1] * 6 + [-1])
        step = wrap(lambda x: x * next(signs))
        for _ in range(14):
            yield step(randn(device, 3))

    compare(program, warns="iterator `signs`")


def test_a_seed(device):
    def program(wrap):
        step = wrap(lambda x: torch.manual_seed(1) and x + torch.randn_like(x))
        for _ in range(6):
            yield step(randn(device, 3))

    compare(program, warns="seeds a generator")


def test_memory_that_leaves_torch(device):
    def program(wrap):
        step = wrap(lambda x: x * (x.data_ptr() != 0))
        for _ in range(6):
            yield step(randn(device, 3))

    compare(program, warns="`data_ptr`.*custom_op")


def test_a_parameter_that_the_step_gives_other_memory(device):
    def program(wrap):
        w = randn(device, 3)

        @wrap
        def step(x):
            w.data = w.data + x

        for _ in range(6):
            yield step(randn(device, 3)), w

    compare(program, warns="other memory")


def test_what_cannot_be_watched_is_found_by_an_audit(device, tmp_path):
    path = tmp_path / "scale"
    path.write_text("1")
    name, x = str(path), torch.ones(1, device=device)

    @ld.replay
    def step(x):
        with open(name, "rb") as file:
            return x * float(file.read())

    assert [step(x).item() for _ in range(6)] == [1] * 6
    path.write_text("2")
    with pytest.warns(UserWarning, match=r"may be stale.*test_never_stale.py:\d+") as caught:
        found = [step(x).item() for _ in range(3 * FIRST_AUDIT)]
    assert [each.category for each in caught] == [UserWarning]  # which a filter of DispatchWarning spares
    assert set(found[FIRST_AUDIT:]) == {2}
