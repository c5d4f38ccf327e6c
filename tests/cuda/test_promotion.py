"""No call waits for a kernel of its own size. One that is repeated gets its tuned kernel unseen."""

import collections
import itertools
import math
import types
from unittest import mock

import pytest
import torch

import linalg_dispatch as ld
from linalg_dispatch import errors
from linalg_dispatch.backends.base import Target
from linalg_dispatch.cli import main
from linalg_dispatch.core.op import OPS
from linalg_dispatch.core.problem import Problem
from linalg_dispatch.cuda import background, cache, compile_mode, devices, launch, promotion
from linalg_dispatch.dispatch import cache as plan_cache
from linalg_dispatch.dispatch import planning
from linalg_dispatch.kernels.host import choice
from tests.conformance.harness import assert_same_bits, sample
from tests.conformance.test_streams import capture
from tests.emulator import H100, emulated_gpu
from tests.kernels.host.dry_run import CUSTOM, launches_of, request_for
from tests.oracle import inputs, run
from tests.records import TESTS


@pytest.fixture(autouse=True)
def world(tmp_path, monkeypatch):
    """The default mode with an empty cache, a clock that stands still, and a background that never finishes."""
    world = types.SimpleNamespace(now=0.0, has_compiled=mock.Mock(return_value=False))
    monkeypatch.delenv(compile_mode.VARIABLE)
    monkeypatch.setenv("LINALG_DISPATCH_CACHE", str(tmp_path))
    monkeypatch.setattr(promotion, "known", {})
    monkeypatch.setattr(planning, "_sizes_met", collections.Counter())
    monkeypatch.setattr(promotion, "time", types.SimpleNamespace(monotonic=lambda: world.now))
    monkeypatch.setattr(background, "has_compiled", world.has_compiled)
    monkeypatch.setattr(errors, "_already_said", set())
    plan_cache.entries.clear()
    yield world
    plan_cache.entries.clear()


@pytest.fixture
def launched(device, monkeypatch):
    """The name of each kernel that is launched."""
    names, load = [], launch.load

    def noting(program, *where):
        def launcher(*geometry):
            launch_it = load(program, *where).launcher(*geometry)
            return lambda *addresses: (names.append(program.name), launch_it(*addresses))

        load(program, *where)
        return types.SimpleNamespace(launcher=launcher)

    with mock.patch.object(launch, "load", noting), ld.use_backend("custom"):
        yield names


def waited_for(op, shapes, dtype):
    requests = [request_for(op, rows, n, dtype, nrhs) for rows, n, nrhs in shapes]
    served = [request for request in requests if not CUSTOM.declines(request.problem, Target(None, H100), "")]
    assert len(served) > 30
    programs = {program for request in served for program in launches_of(request, H100, "")}
    # Those of a large eigenproblem make one wait: see test_a_first_call_waits_for_its_kernels_once.
    return {"large" if program.source.parent.name == "large_spectral" else program for program in programs}


@pytest.mark.parametrize("dtype", [torch.float32, torch.complex128], ids=str)
@pytest.mark.parametrize("op", sorted(CUSTOM.ops & set(OPS)))
def test_two_hundred_sizes_wait_for_a_few_kernels(op, dtype):
    classes = TESTS[op].kernel_classes
    assert len(waited_for(op, [(n, n, 1 + n % 3 * n // 2) for n in range(1, 65)], dtype)) == classes
    assert len(waited_for(op, [(n, n, 1 + n % 3 * n // 2) for n in range(1, 201)], dtype)) <= 5


@pytest.mark.parametrize("op", ["lstsq", "qr", "lu_factor"])
def test_thousands_of_row_counts_wait_for_a_few_kernels(op):
    assert len(waited_for(op, [(rows, 8, 1) for rows in range(100, 5001, 7)], torch.float32)) <= 5


@pytest.mark.parametrize(("cores", "kernels"), [(2, 1), (16, 3)])
def test_idle_cores_compile_the_panels_for_other_heights(cores, kernels, monkeypatch):
    monkeypatch.setattr(background, "cores", lambda: cores)
    requests = [request_for("lu_factor", rows, 40, torch.float32, 1) for rows in (300, 2000, 4000)]
    needed = {launches_of(request, H100, "blocked")[0] for request in requests}
    with emulated_gpu(), mock.patch.object(launch, "load") as load, ld.use_backend("custom:blocked"):
        ld.lu_factor_ex(torch.ones(2, 300, 40))
    assert len(needed & {call.args[0] for call in load.call_args_list}) == kernels


def test_a_size_that_comes_once_is_not_compiled_for(world):
    for n in range(1, 201):
        world.now += 1
        for _ in range(4):  # the few steps of fitting a model
            assert launches_of(request_for("cholesky", n, n, torch.float32, 1), H100, "")[0].settings
    assert not world.has_compiled.called


def test_a_repeated_call_moves_to_its_tuned_kernel_with_the_same_bits(world, launched, device):
    operands = sample("solve", device)
    first = run("solve", operands)
    for _ in range(promotion.REPEATED_LAUNCHES - 2):
        run("solve", operands)
    assert not world.has_compiled.called
    run("solve", operands)
    assert world.has_compiled.call_args.args[0].name == "solve"
    assert set(launched) == {"solve_reference"}

    world.has_compiled.return_value = True
    world.now += 0.1
    assert_same_bits(run("solve", operands), first)
    run("solve", operands, checked=True)
    run("solve", sample("solve", device, 7))
    assert launched[-3:] == ["solve"] * 3


def test_a_size_that_comes_back_later_is_compiled_for(world, launched, device):
    run("inv", sample("inv", device))
    world.now += promotion.REPEATED_SECONDS
    run("inv", sample("inv", device))
    assert world.has_compiled.called


@pytest.mark.parametrize("list_is_anothers", [False, True])
def test_a_size_that_an_earlier_run_met_is_compiled_for(world, launched, device, list_is_anothers):
    if list_is_anothers:
        (cache.folder() / "met-before.txt").mkdir()  # which not even root can write
    run("inv", sample("inv", device))
    promotion._leave_word()
    for forget in (promotion.known.clear, promotion._met_before.cache_clear, plan_cache.entries.clear):
        forget()
    assert not world.has_compiled.called
    run("inv", sample("inv", device))
    assert world.has_compiled.called


def test_a_tuned_kernel_in_the_cache_serves_the_first_call(monkeypatch):
    request = request_for("inv", 3, 3, torch.float32, 1)
    with mock.patch.object(compile_mode, "waits", return_value=True):
        (tuned,) = launches_of(request, H100, "")
    cache.cubin_of(tuned, H100.capability)
    assert launches_of(request, H100, "") == [tuned]


def test_a_failed_compile_warns_once_and_the_reference_kernel_stays(world, launched, device):
    world.has_compiled.side_effect = errors.BackendUnavailable("out of luck")
    operands = sample("inv", device)
    first = run("inv", operands)
    world.now += 1
    with pytest.warns(errors.DispatchWarning, match="out of luck"):
        assert_same_bits(run("inv", operands), first)
    world.now += 1
    run("inv", operands)
    assert (launched, world.has_compiled.call_count) == (["inv_reference"] * 3, 1)


@pytest.mark.gpu
@pytest.mark.parametrize("calls_before", [0, 1])
def test_a_captured_graph_holds_the_tuned_kernel(calls_before, launched, device):
    operands = sample("inv", device)
    for _ in range(calls_before):
        run("inv", operands)
    with capture(torch.cuda.Stream()) as graph:
        result = run("inv", operands)
    graph.replay()
    assert launched == ["inv_reference"] * calls_before + ["inv"]
    assert_same_bits(result, run("inv", operands))


@pytest.mark.parametrize("value", ["wait", " Wait "])
def test_on_request_the_first_call_waits_for_the_tuned_kernel(value, launched, device, monkeypatch):
    monkeypatch.setenv(compile_mode.VARIABLE, value)
    run("inv", sample("inv", device))
    assert launched == ["inv"]


def test_an_unknown_mode_is_refused_with_the_known_ones(monkeypatch, capsys):
    monkeypatch.setenv(compile_mode.VARIABLE, "eager")
    with pytest.raises(ValueError, match=r"LINALG_DISPATCH_COMPILE is 'eager'.*'background'.*'wait'"):
        ld.inv(torch.eye(2))
    assert main(["doctor"]) == 2
    assert "LINALG_DISPATCH_COMPILE is 'eager'" in capsys.readouterr().err


@pytest.mark.parametrize(("limit", "notices"), [(0, 1), (math.inf, 0)])
def test_a_long_wait_says_so_once(limit, notices, monkeypatch, recwarn):
    monkeypatch.setattr(cache, "LONG_WAIT_SECONDS", limit)
    for op in ("cholesky", "inv"):
        cache.cubin_of(launches_of(request_for(op, 3, 3, torch.float32, 1), H100, "")[0], H100.capability)
    assert sum("for its kernels to compile" in str(each.message) for each in recwarn) == notices


def test_a_program_that_never_repeats_a_size_plans_each_for_once(launched, device):
    sizes = range(3, 44, 3)
    given = [inputs("cholesky_solve", 2, n, torch.float32, device, nrhs=9) for n in sizes]
    first = [run("cholesky_solve", operands) for operands in given]
    assert len(promotion.known) == planning.USUAL_SIZES
    for operands, expected in zip(given, first, strict=True):
        assert_same_bits(run("cholesky_solve", operands), expected)
    assert len(promotion.known) == len(sizes)


@pytest.mark.parametrize("gpu", ["H100", "A10", "T4"])
@pytest.mark.parametrize("dtype", ["float32", "float64", "complex128"])
def test_a_plan_for_once_takes_the_same_route(gpu, dtype):
    """The bits depend on whether a kernel is streamed, and on nothing else that a class of orders shares."""

    def route(spec):
        return isinstance(spec, str) or dict((spec.reference or spec).settings).get("STREAMED", False)

    gpu = devices.gpu_named(gpu)
    for op, nrhs in [("cholesky", 0), *[("lu_solve", nrhs) for nrhs in (1, 8, 9, 40, 200)]]:
        for n, variant in itertools.product(range(1, 260), ("", "packed", "spread", "streamed")):
            problem = Problem(op, 4, n, n, dtype, nrhs)
            once, usual = (choice.spec_for(problem, variant, gpu, once=flag) for flag in (True, False))
            assert (isinstance(once, str), route(once)) == (isinstance(usual, str), route(usual)), (problem, variant)
