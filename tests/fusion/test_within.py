"""A fused function within `replay`, torch.compile, a CUDA graph, threads and streams."""

import collections
import types
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

import linalg_dispatch as ld
from tests.fusion.harness import BATCH, assert_near, kernel_calls, randn, spd
from tests.replaying.harness import replayed

Pair = collections.namedtuple("Pair", "left right")


def whitened(x, a):
    return torch.linalg.solve_triangular(torch.linalg.cholesky(a + x.diag_embed().square()), x[:, None], upper=False)


def test_within_replay(device):
    def program(wrap):
        options, a = types.SimpleNamespace(rate=0.1), spd(3, 3).to(device).requires_grad_()
        mapped = (ld.fuse if wrap.__name__ == "keeping" else torch.vmap)(lambda x: whitened(x, a) * options.rate)

        def train(x):
            (gradient,) = torch.autograd.grad(loss := mapped(x).square().mean(), a)
            with torch.no_grad():
                a.sub_(gradient + gradient.T)
            return loss.detach()

        step = wrap(train)
        for turn in range(16):
            options.rate = 0.1 if turn < 8 else 0.2
            yield step(randn(BATCH, 3).to(device)), a

    replayed(program, least=6)


def test_a_failure_within_replay_raises(device):
    step, x, a = ld.replay(ld.fuse(whitened, (0, 0))), randn(9, 3).to(device) / 9, spd(9, 3, 3).to(device)
    for _ in range(6):
        assert_near(step(x, a), torch.vmap(whitened)(x, a))
    a[7] *= -1
    with pytest.raises(torch.linalg.LinAlgError, match="Batch element 7"):
        step(x, a)


@pytest.mark.parametrize("backend", ["aot_eager", pytest.param("inductor", marks=pytest.mark.gpu)])
def test_within_a_compiled_program(backend, device):
    torch.compiler.reset()
    options = types.SimpleNamespace(rate=1.0)
    fast = ld.fuse(function := lambda x, a: {"z": whitened(x, a) * options.rate}, (0, None))

    def loss(mapped, x, a):
        return mapped(x.sin(), a)["z"].square().sum()

    compiled, a = torch.compile(loss, backend=backend, fullgraph=True), spd(3, 3).to(device).requires_grad_()
    for batch, options.rate in ((5, 1.0), (7, 1.0), (9, 2.0)):
        x = randn(batch, 3).to(device).requires_grad_()
        found, expected = compiled(fast, x, a), loss(torch.vmap(function, (0, None)), x, a)
        assert_near(*[(each, torch.autograd.grad(each, (x, a))) for each in (found, expected)])
    assert kernel_calls(fast) >= 6


@pytest.mark.parametrize(
    "function",
    [lambda a: [a.T, (a * 2,)], lambda a: Pair(a, a + 1), torch.linalg.slogdet],
    ids=["list", "own", "torch"],
)
def test_a_compiled_program_gets_the_functions_containers(function, device):
    torch.compiler.reset()
    fast, a = ld.fuse(function), spd(5, 3, 3).to(device)
    assert_near(torch.compile(lambda a: fast(a), backend="aot_eager", fullgraph=True)(a), torch.vmap(function)(a))
    assert kernel_calls(fast) > 0


def test_a_compiled_program_gives_gradients_to_outside_tensors(device):
    torch.compiler.reset()
    layer, x = torch.nn.Linear(3, 2).double().to(device), randn(5, 3).to(device)
    fast = ld.fuse(lambda x: layer(x).sin())
    found = torch.compile(lambda x: fast(x).sum(), backend="aot_eager")(x)
    assert_near(*[torch.autograd.grad(each, layer.weight) for each in (found, layer(x).sin().sum())])


def test_threads(device):
    fast, a = ld.fuse(whitened, (0, None)), spd(3, 3).to(device)
    batches = [randn(3 + at, 3).to(device) for at in range(12)]
    with ThreadPoolExecutor(4) as threads:
        found = [*threads.map(lambda x: fast(x, a), batches)]
    assert_near(found, [torch.vmap(whitened, (0, None))(x, a) for x in batches])


@pytest.mark.gpu
def test_within_a_cuda_graph(device):
    fast, x, a = ld.fuse(whitened, (0, None)), randn(5000, 3).to(device), spd(3, 3).to(device).requires_grad_()

    def step(mapped):
        return (z := mapped(x, a)).detach(), torch.autograd.grad(z.sum(), a)

    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        step(fast)
    with torch.cuda.graph(graph, stream=stream):
        found = step(fast)
    for _ in range(2):
        x.normal_()
        graph.replay()
        assert_near(found, step(torch.vmap(whitened, (0, None))), factor=2000)
    assert kernel_calls(fast) == 2


@pytest.mark.gpu
def test_the_ex_forms_never_wait(device):
    fast, a = ld.fuse(lambda a: torch.linalg.inv_ex(a).inverse @ ld.eigh_ex(a)[1]), spd(99, 3, 3).to(device)
    expected = fast(a)
    torch.cuda._sleep(2 * 10**9)
    found = fast(a)
    assert not torch.cuda.current_stream().query()
    assert torch.equal(found, expected)
