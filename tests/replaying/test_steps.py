"""What a step may take, hold and return."""

import collections
import copy
import dataclasses
import functools
import gc
import weakref

import pytest
import torch

import linalg_dispatch as ld
from linalg_dispatch.replaying.wrapper import MOST_RECORDINGS
from tests.conformance.harness import sample
from tests.oracle import run
from tests.recording.changes import Model
from tests.records import OPS
from tests.replaying.harness import compare, randn, replayed, replays, spd
from tests.third_party import import_or_skip

Pair = collections.namedtuple("Pair", "first second")


@dataclasses.dataclass
class Batch:
    x: torch.Tensor
    scale: float


class Tagged(torch.Tensor):
    pass


def test_nested_arguments_and_results(device):
    def program(wrap):
        @wrap
        def step(batch, pairs, *, power):
            y = batch.x**power * batch.scale + pairs["a"][0].first
            return {"y": [y, None, 3], "pair": Pair(y.sum(), y.sort()), "batch": Batch(-y, 0.5)}

        for _ in range(8):
            found = step(Batch(randn(device, 3), 2.0), {"a": [Pair(randn(device, 3), "text")]}, power=2)
            assert (type(found["pair"]), type(found["batch"])) == (Pair, Batch)
            yield found["y"], found["pair"].first, found["pair"].second.indices, found["batch"].x

    replayed(program)


def test_subclasses_and_objects_come_back_as_such(device):
    def program(wrap):
        @wrap
        def step(x):
            y = x * x.factor
            y.note = "scaled"
            return y, torch.distributions.Normal(x.as_subclass(torch.Tensor), 2.0, validate_args=False)

        for turn in range(12):
            x = randn(device, 3).as_subclass(Tagged)
            x.factor = 2 + turn // 6
            y, normal = step(x)
            assert (type(y), y.note) == (Tagged, "scaled")
            yield y, normal.log_prob(normal.loc + 1)

    replayed(program, least=6)


def test_a_class_that_wraps_tensors(device):
    two_tensor = pytest.importorskip("torch.testing._internal.two_tensor").TwoTensor

    def program(wrap):
        step = wrap(lambda x: x.sin() + 1)
        for _ in range(8):
            found = step(two_tensor(randn(device, 3), randn(device, 3)))
            yield found.a, found.b

    replayed(program)


def test_results_are_the_callers_own_and_alias_as_they_would(device):
    w = randn(device, 4)
    fast = ld.replay(lambda x: ((y := x * 2), y[1:], y, x, x[1:], w, w[:2], torch.ones(2, device=device)))
    given = [randn(device, 4) for _ in range(8)]
    results = [fast(x) for x in given]
    assert replays(fast) >= 5
    for x, (y, tail, again, same, view, outside, part, ones) in zip(given, results, strict=True):
        assert torch.equal(y, 2 * x)
        assert (again is y, same is x, outside is w, ones.tolist()) == (True, True, True, [1, 1])
        assert (tail.data_ptr(), view.data_ptr(), part.data_ptr()) == (y[1:].data_ptr(), x[1:].data_ptr(), w.data_ptr())
        ones.zero_()


def test_writes_in_place(device):
    def program(wrap):
        total = randn(device, 3, 3)

        @wrap
        def step(x, out):
            x.mul_(2)[0] = 1
            total[:, 1] += x.sum(0)
            counter = torch.zeros(3, device=device)
            early = counter + x[1]
            counter += 1
            return torch.add(x, total, out=out), early, counter + x[1], torch.mul(x, 3, out=x.new_empty(0))

        for _ in range(8):
            x, out = randn(device, 3, 6)[:, ::2], randn(device, 3, 3).mT
            version = x._version
            yield step(x, out), x, out, total, x._version > version

    replayed(program)


OPTIMISERS = {
    "sgd": lambda device: functools.partial(torch.optim.SGD, lr=0.1, momentum=0.9, weight_decay=0.1),
    "adam": lambda device: functools.partial(torch.optim.AdamW, capturable=True, lr=torch.tensor(0.01, device=device)),
    "fused": lambda device: functools.partial(torch.optim.Adam, fused=True),
}


@pytest.mark.parametrize("name", OPTIMISERS)
@pytest.mark.parametrize("zeroes", ["before", "after", "in place", "outside", "never"])
def test_training(name, zeroes, device):
    if name == "adam" and device.type == "cpu":
        pytest.skip("capturable needs a GPU")

    def program(wrap):
        layers = torch.nn.Linear(3, 4), torch.nn.BatchNorm1d(4), torch.nn.Dropout(0.2), torch.nn.Linear(4, 3)
        model = torch.nn.Sequential(*layers).double().to(device)
        optimiser = OPTIMISERS[name](device)(model.parameters())

        @wrap
        def step(x):
            if zeroes in ("before", "in place"):
                optimiser.zero_grad(set_to_none=zeroes == "before")
            y = model(x)
            loss = torch.linalg.cholesky(y.mT @ y + torch.eye(3, device=device)).diagonal().log().sum()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimiser.step()
            if zeroes == "after":
                optimiser.zero_grad()
            return loss

        for _ in range(10):
            if zeroes == "outside":
                optimiser.zero_grad()
            loss = step(randn(device, 8, 3))
            yield loss, loss.requires_grad, model.state_dict(), [parameter.grad for parameter in model.parameters()]

    replayed(program, least=6, tolerance=1e-6)


def test_an_update_whose_gradients_come_from_outside(device):
    def program(wrap):
        model = Model(device)
        optimiser = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.5)
        update = wrap(optimiser.step)
        for _ in range(10):
            optimiser.zero_grad()
            model(randn(device, 3, 3)).square().sum().backward()
            yield update(), model.state_dict()

    replayed(program, least=5)


def test_an_arguments_gradient(device):
    def program(wrap):
        step = wrap(lambda x: x.sin().sum().backward())
        for _ in range(8):
            x = randn(device, 3).requires_grad_()
            yield step(x), x.grad, step(x), x.grad

    replayed(program, least=8)


def test_a_hook_that_comes_later(device):
    def program(wrap):
        w = randn(device, 3).requires_grad_()
        step = wrap(lambda x: torch.autograd.grad((w * x).sum(), w))
        for turn in range(12):
            if turn == 6:
                w.register_hook(lambda gradient: 2 * gradient)
            yield step(randn(device, 3))

    replayed(program, least=6)


def test_random_numbers_follow_the_generators(device):
    def program(wrap):
        own = torch.Generator(device).manual_seed(5)
        step = wrap(
            lambda x: (
                x + torch.randn_like(x),
                torch.rand(3, device=device, generator=own),
                torch.rand(2, device=device),
            )
        )
        for turn in range(10):
            if turn == 7:
                torch.manual_seed(3)
            yield step(randn(device, 3)), torch.rand(2, device=device)

    replayed(program, least=7)


def test_autocast_inside(device):
    def program(wrap):
        layer = torch.nn.Linear(8, 8).to(device)

        @wrap
        def step(x):
            with torch.autocast(device.type, torch.bfloat16):
                y = layer(x)
                return y.detach(), torch.autograd.grad(y.float().square().sum(), layer.weight)

        for _ in range(8):
            with torch.no_grad():
                layer.weight.mul_(1.1)
            yield step(torch.randn(4, 8).to(device))

    replayed(program, tolerance=1e-6)


@pytest.mark.parametrize("op", OPS)
def test_each_of_our_ops_runs_on_our_kernel(op, device):
    operands = sample(op, device, dtype=torch.float64)

    def step(*operands):
        with ld.use_backend("custom"):
            return run(op, operands)

    fast = ld.replay(step)
    for scale in (1, 2, 3, 4, 5, 6):
        scaled = [
            operand * scale if operand.is_floating_point() and not at else operand
            for at, operand in enumerate(operands)
        ]
        torch.testing.assert_close(fast(*scaled), step(*scaled), rtol=0, atol=0)
    assert replays(fast) >= 2, fast.explain()


def test_transforms_and_scripts_inside(device):
    def smooth(x):
        return 0.5 * (x.transpose(-1, -2) + x).tanh()

    def program(wrap):
        scripted = torch.jit.script(smooth) if hasattr(torch.jit, "script") else smooth
        for _ in range(4):
            scripted(randn(device, 3, 3))

        def inner(a):
            return ld.slogdet(a).logabsdet

        step = wrap(
            lambda a: (torch.vmap(torch.func.grad(inner))(a), torch.func.jacfwd(torch.sin)(a[0, 0]), scripted(a[0]))
        )
        for _ in range(8):
            yield step(spd(device, 2, 3, 3))

    replayed(program)


def test_a_gaussian_process_trains_to_the_same_parameters(device):
    gpytorch = import_or_skip("gpytorch")

    class Process(gpytorch.models.ExactGP):
        def __init__(self, x, y):
            super().__init__(x, y, gpytorch.likelihoods.GaussianLikelihood())
            self.kernel = gpytorch.kernels.ScaleKernel(gpytorch.kernels.RBFKernel())

        def forward(self, x):
            return gpytorch.distributions.MultivariateNormal(0 * x[:, 0], self.kernel(x))

    def program(wrap):
        x, y = randn(device, 10, 2), randn(device, 10)
        model = Process(x, y).double().to(device)
        likelihood = gpytorch.mlls.ExactMarginalLogLikelihood(model.likelihood, model)
        optimiser = torch.optim.SGD(model.parameters(), lr=0.1)

        @wrap
        def step():
            optimiser.zero_grad()
            (loss := -likelihood(model(x), y)).backward()
            optimiser.step()
            return loss.detach()

        for turn in range(14):
            with gpytorch.settings.min_fixed_noise(1.0 if turn > 10 else 1e-4), gpytorch.settings.debug(turn < 7):
                yield step(), dict(model.named_parameters())

    assert "recording 2" in replayed(program, least=6).explain()


def test_recordings_are_bounded_and_freed_with_the_step(device, no_garbage_collection):
    fast = ld.replay(lambda x: x + 1)
    for size in range(1, MOST_RECORDINGS + 4):
        for _ in range(14):
            assert fast(torch.zeros(size, device=device)).tolist() == [1] * size
    assert fast.explain().count("Python values watched") == MOST_RECORDINGS
    graphs = [weakref.ref(entry.recording.program._graph) for entry in fast._entries]
    del fast
    assert not any(graph() for graph in graphs)


def test_no_argument_or_result_is_kept(device):
    fast, kept = ld.replay(lambda x: x.exp()), []
    for _ in range(6):
        x = randn(device, 3)
        kept += [weakref.ref(x.untyped_storage()), weakref.ref(fast(x).untyped_storage())]
    del x
    gc.collect()
    assert not any(storage() is not None for storage in kept)


def test_sizes_that_never_repeat_stop_being_recorded(device):
    def program(wrap):
        step = wrap(lambda x: x + 1)
        for size in range(1, 40):
            yield step(randn(device, size))

    assert "     3 because it was being recorded" in compare(program, warns="pad sizes").explain()


def test_a_step_that_cannot_be_replayed_is_still_accelerated(device):
    fast = ld.replay(lambda a: torch.linalg.det(a).sum().item())
    given = [spd(device, 4, 3, 3) for _ in range(12)]
    with (
        pytest.warns(ld.DispatchWarning, match=r"host reads a value.*test_steps.py:\d+") as caught,
        ld.trace() as calls,
    ):
        assert min(map(fast, given)) > 0
    assert [call.backend for call in calls] == ["custom"] * 12
    assert [each.filename for each in caught] == [__file__]
    assert fast.explain().startswith("`<lambda>` is not replayed, because the host reads")


def test_an_exception_passes_and_spoils_nothing(device):
    fast = ld.replay(lambda x, y: x @ y)
    for _ in range(3):
        with pytest.raises(RuntimeError):
            fast(randn(device, 2, 3), randn(device, 2, 3))
    for _ in range(6):
        x = randn(device, 3, 3)
        torch.testing.assert_close(fast(x, x), x @ x)
    assert replays(fast) >= 3


def test_within_a_transform_a_compiler_or_another_replay_it_is_the_step(device):
    inner = ld.replay(lambda x: x.sin() * 2)
    x = randn(device, 4, 3)
    for _ in range(4):
        inner(x)
    outer = ld.replay(lambda x: inner(x) + 1)
    for wrapped in (torch.vmap(inner), torch.compile(inner, backend="eager"), copy.deepcopy(inner)):
        torch.testing.assert_close(wrapped(x), x.sin() * 2)
    for _ in range(5):
        torch.testing.assert_close(outer(x), x.sin() * 2 + 1)
    assert (replays(inner), replays(outer)) == (2, 3)


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without a GPU")
def test_without_a_gpu_it_only_calls_the_step():
    log = []
    fast = ld.replay(lambda x: log.append(x) or x)
    assert [fast(at) for at in range(5)] == log == [*range(5)]
    assert "no NVIDIA GPU" in fast.explain()


def test_it_takes_only_what_can_be_called():
    with pytest.raises(TypeError, match="a function or a module"):
        ld.replay(3)
