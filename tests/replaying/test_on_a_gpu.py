"""What the stand-in for a graph cannot show: the host's part, streams, threads, waits and memory."""

import gc
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

import linalg_dispatch as ld
from tests.replaying.harness import compare, randn, replayed, replays, spd

pytestmark = pytest.mark.gpu
GPU = torch.device("cuda")


def test_tensors_on_the_host_are_computed_and_uploaded_at_each_call():
    def program(wrap):
        data, rate, count = randn(GPU, 8, 3), torch.tensor(0.5), torch.zeros(2)

        @wrap
        def step(x, on_host):
            count.add_(1)
            rows = data[torch.randperm(8)[:3]] * rate + torch.randn(3).to(GPU) + count.to(GPU).sum()
            rows[0, 0], rows[[1, 2], 1] = 2.0, torch.tensor(3.0, dtype=rows.dtype)
            ones = torch.tensor([1.0, 2.0, 3.0]).to(GPU).mul_(x)
            return (rows + (on_host + 1).cuda() if x.sum() > -4 else rows), on_host * 2, ones

        for turn in range(10):
            rate.mul_(1.1)
            yield step(randn(GPU, 3).abs().float() - 9 * (turn == 7), torch.randn(3)), count

    replayed(program, least=6)


def test_a_number_on_the_host_that_a_launch_takes_along_is_a_guard():
    def program(wrap):
        value = torch.tensor(1.0, dtype=torch.float64)
        step = wrap(lambda x: x.masked_fill(x > 0, value).index_fill(0, torch.tensor([0], device=GPU), value))
        for turn in range(12):
            value.fill_(turn // 6)
            yield step(randn(GPU, 5))

    replayed(program, least=6)


@pytest.mark.parametrize("draws", [False, True])
def test_an_op_that_cannot_be_captured_leaves_cuda_as_it_was(draws):
    def program(wrap):
        step = wrap(lambda x: torch.histc(x + torch.rand_like(x) if draws else x, 4))
        for _ in range(8):
            yield step(randn(GPU, 50)), torch.rand(2, device=GPU)

    compare(program, warns=r"`histc` waits for the GPU.*test_on_a_gpu.py:\d+")


def test_a_replay_waits_once_and_only_for_guards():
    guarded, free = ld.replay(lambda a: ld.inv(torch.linalg.cholesky(a))), ld.replay(lambda a: ld.inv_ex(a).inverse * 2)
    a = spd(GPU, 8, 4, 4)
    for _ in range(4):
        guarded(a), free(a)
    torch.cuda.set_sync_debug_mode("warn")
    try:
        with pytest.warns(UserWarning, match="synchroniz") as caught:
            free(a), guarded(a), free(a)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert len([each for each in caught if "prototype" not in str(each.message)]) == 1
    assert re.search(r"replays of \d+ launches, 2 guards", guarded.explain())


def test_threads_and_streams_share_a_step():
    w = randn(GPU, 64, 64)
    torch.cuda.synchronize()

    def step(a):
        return torch.linalg.cholesky_ex(a).L @ w @ w

    fast = ld.replay(step)

    def work(_):
        with torch.cuda.stream(torch.cuda.Stream()):
            xs = [torch.randn(8, 64, 128, dtype=w.dtype, device=GPU) for _ in range(25)]
            given = [x @ x.mT for x in xs]
            found = [fast(a) for a in given]
            return all(torch.allclose(ours, step(a)) for ours, a in zip(found, given, strict=True))

    with ThreadPoolExecutor(4) as threads:
        assert all(threads.map(work, range(8)))
    assert replays(fast) > 150


def test_attention_and_convolutions_train():
    def program(wrap):
        layers = (
            torch.nn.Conv1d(4, 4, 3, padding=1),
            torch.nn.BatchNorm1d(4),
            torch.nn.TransformerEncoderLayer(16, 2, 16, 0.0),
        )
        model = torch.nn.Sequential(*layers).to(GPU)
        fast = wrap(model)
        for _ in range(7):
            yield (
                torch.autograd.grad(fast(torch.randn(5, 4, 16).to(GPU)).sin().sum(), [*model.parameters()]),
                model.state_dict(),
            )

    replayed(program, tolerance=1e-2)


def test_inside_a_capture_it_is_the_step():
    fast, x = ld.replay(lambda x: x * 2), torch.ones(3, device=GPU)
    for _ in range(4):
        fast(x)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        y = fast(x)
    x.fill_(4)
    graph.replay()
    assert (y.tolist(), replays(fast)) == ([8] * 3, 2)


def test_memory_goes_with_the_step():
    def in_use():
        gc.collect()
        torch.cuda.empty_cache()
        return torch.cuda.memory_reserved()

    x = torch.randn(2**20, device=GPU)
    before, fast = in_use(), ld.replay(lambda x: (x.expand(32, -1).exp() + 1).sum())
    for _ in range(4):
        fast(x)
    assert float(re.search(r"([\d.]+) MiB", fast.explain())[1]) >= 256
    assert in_use() >= before + 2**28
    del fast
    assert in_use() <= before


def test_a_step_that_copying_would_slow_is_not_replayed():
    fast = ld.replay(torch.neg)
    with pytest.warns(ld.DispatchWarning, match="copying its tensors"):
        assert all(fast(torch.ones(2**25, device=GPU))[-1] == -1 for _ in range(8))
