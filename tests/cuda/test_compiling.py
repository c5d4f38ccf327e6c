"""The kernels compile for each architecture, stay in registers, and are cached safely. None of it needs a GPU."""

import os
import re
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from unittest import mock

import pytest
import torch

import linalg_dispatch as ld
from linalg_dispatch.backends.base import Target
from linalg_dispatch.core.problem import Candidate, Problem
from linalg_dispatch.cuda import background, cache, devices, launch, nvrtc, nvrtc_choice
from linalg_dispatch.dispatch import cache as plan_cache
from linalg_dispatch.dispatch import planning
from linalg_dispatch.dispatch.selection import veto
from linalg_dispatch.errors import BackendUnavailable, DispatchWarning
from linalg_dispatch.kernels.host import choice
from linalg_dispatch.kernels.host.launching import program_of
from linalg_dispatch.kernels.host.spec import FOLDER
from linalg_dispatch.tuning.processes import process_pool
from tests.emulator import H100, emulated_gpu
from tests.kernels.host.dry_run import launches_of, request_for
from tests.kernels.host.test_catalog import product_problem
from tests.kernels.references import on_references
from tests.oracle import DTYPES, check, inputs, run
from tests.records import ON_OUR_KERNELS, SPECTRAL_OPS, TESTS

HOPPER = (9, 0)
HAS_FEW_CORES = background.cores() < 8
ON_CHIP = ("lu_factor", "solve", "inv", "slogdet", "cholesky", "lu_solve", "qr", "lstsq")
ROUTES = [*[(op, "packed") for op in ON_CHIP], ("lu_solve", "streamed"), ("lu_factor", "blocked"), ("qr", "blocked")]
ROUTES += [("cholesky_inverse", "packed"), ("lu_factor", "tall"), ("slogdet", "blocked")]
ROUTES += [("cholesky_inverse", "blocked"), ("cholesky", "blocked"), *[(op, "spread") for op in SPECTRAL_OPS]]
ROUTES += [("eigh", "tiny"), ("svd", "tiny"), ("lstsq", "tree"), ("qr", "tree"), ("matmul", "streamed")]
ROUTES += [(op, variant) for op in ON_OUR_KERNELS if op not in dict(ROUTES) for variant in TESTS[op].compiled_as]
WITHOUT_REFERENCES = [(op, variant) for op in ("eigh", "svd") for variant in ("blocked", "serial")]
WITHOUT_REFERENCES += [("eigvalsh", "serial"), ("svdvals", "serial")]
ROUTES += WITHOUT_REFERENCES
INTERNAL_OPS = ("lu_unpack", "matrix_exp_frechet", "hermitian_derivative", "middle_factor")
OTHER_CAPABILITIES = [(7, 5), (8, 6), (8, 9), (12, 0)]

PRODUCT_SPEC = choice.spec_for(product_problem(1, 12, 3, 12, "complex64"), "", H100)
PRODUCT = program_of(PRODUCT_SPEC, "complex64", (3, 1, 1, 0, 0, 0, 0))
PRODUCT_REFERENCE = program_of(
    PRODUCT_SPEC.reference,
    "complex64",
    (3, 3, 3, 0, 0, 0, 0),
    [*dict(PRODUCT_SPEC.reference.settings), "CONJUGATED", "NEGATED"],
)
COFACTORS_SPEC = choice.spec_for(Problem("cofactors", 1, 12, 12, "float32"), "", H100)


def programs_of(op, variant, n, dtype):
    """What a call would compile. "tall" is the blocked route, for a matrix whose panels do not fit in registers."""
    special = {"tall": ("blocked", 5000, n), "tiny": ("packed", 4, 4), "tree": ("tree", 200, n)}
    if op in SPECTRAL_OPS:
        n = {"blocked": 70, "serial": 12}.get(variant, n)  # the first has two leaves, to merge
    variant, rows, n = special.get(variant, (variant, n, n))
    with emulated_gpu(), mock.patch.object(launch, "load") as load, ld.use_backend(f"custom:{variant}"):
        operands = inputs(op, 2, n, dtype, torch.device("cpu"), rows=rows)
        with mock.patch("linalg_dispatch.dispatch.planning.judge"):
            run(op, operands)
    return list(dict.fromkeys(call.args[0] for call in load.call_args_list))


def programs_of_internal(op, dtype):
    return launches_of(request_for(op, 12, 12, dtype, 12), H100, "")


def references_of_all_routes(dtype):
    with on_references():
        routes = [route for route in ROUTES if route not in WITHOUT_REFERENCES]
        programs = [program for route in routes for program in programs_of(*route, 40, dtype) if program.settings]
    return list(dict.fromkeys([*programs, PRODUCT_REFERENCE]))


@pytest.fixture(autouse=True)
def for_any_gpu(monkeypatch):
    """What is compiled here never runs, so any NVRTC will do."""
    monkeypatch.setattr(nvrtc_choice, "FIRST_GPU_AT_RISK", (100, 0))


@pytest.fixture
def program():
    return programs_of("cholesky", "packed", 2, torch.float32)[0]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("LINALG_DISPATCH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_the_routes_here_reach_every_source():
    programs = [program for route in ROUTES for program in programs_of(*route, 40, torch.float32)]
    programs += [*references_of_all_routes(torch.float32), PRODUCT, COFACTORS_SPEC]
    programs += [program for op in INTERNAL_OPS for program in programs_of_internal(op, torch.float32)]
    assert {program.source for program in programs} == set(FOLDER.rglob("*.cu")) - {FOLDER / "fusion" / "fused.cu"}


@pytest.mark.parametrize("capability", [(8, 0), HOPPER, (10, 0)], ids=str)
@pytest.mark.parametrize(("op", "variant"), ROUTES)
def test_every_kernel_compiles_and_keeps_its_arrays_in_registers(op, variant, capability):
    at = ROUTES.index((op, variant))
    if HAS_FEW_CORES and capability == ((8, 0), (10, 0))[at // 4 % 2]:
        pytest.skip("with few cores, Ampere and Blackwell take turns")
    dtype = DTYPES[(at + capability[0]) % 4]
    for program in programs_of(op, variant, 40 if variant == "blocked" else 12, dtype):
        compiled = nvrtc.compile_program(program, capability)
        assert compiled.cubin.startswith(b"\x7fELF")
        # A few words may spill under a tight register limit. An array in local memory is hundreds of bytes.
        assert int(re.search(r"(\d+) bytes stack frame", compiled.report)[1]) <= 96, compiled.report


@pytest.mark.parametrize(("op", "variant"), ROUTES)
def test_the_kernels_take_turns_on_other_architectures(op, variant):
    at = ROUTES.index((op, variant))
    for program in programs_of(op, variant, 40 if variant == "blocked" else 5, DTYPES[at // 4 % 4]):
        compiled = nvrtc.compile_program(program, OTHER_CAPABILITIES[at % 4])
        assert compiled.cubin.startswith(b"\x7fELF")
        assert "ptxas warning" not in compiled.report


@pytest.mark.parametrize(
    ("capability", "dtype"), [*zip([(7, 5), (8, 6), HOPPER, (12, 0)], DTYPES, strict=True)], ids=str
)
def test_the_reference_kernels_compile(capability, dtype):
    """With few cores, each takes its turn in one real dtype and one complex, and in both precisions."""
    programs = references_of_all_routes(dtype)
    if HAS_FEW_CORES:
        names = sorted({program.name for program in programs})[dtype in (torch.float64, torch.complex64) :: 2]
        programs = [program for program in programs if program.name in names]
    for program in programs:
        report = nvrtc.compile_program(program, capability).report
        assert "ptxas warning" not in report
        assert int(re.search(r"(\d+) bytes stack frame", report)[1]) <= 96, report


@pytest.mark.parametrize("capability", OTHER_CAPABILITIES, ids=str)
def test_a_kernel_that_fills_the_multiprocessor_keeps_its_launch_bounds(program, capability):
    constants = dict(program.constants)
    assert constants["THREADS"] * constants["MIN_BLOCKS"] == 1536
    assert "ptxas warning" not in nvrtc.compile_program(program, capability).report


@pytest.mark.parametrize("capability", [(8, 0), HOPPER, (10, 0), *OTHER_CAPABILITIES], ids=str)
def test_the_product_kernel_compiles(capability):
    assert " 0 bytes stack frame" in nvrtc.compile_program(PRODUCT, capability).report


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64", "complex128"])
def test_the_kernel_for_cofactors_compiles(dtype):
    program = program_of(COFACTORS_SPEC, dtype, (9, 1, 1, 0, 0, 0, 0))
    assert " 0 bytes stack frame" in nvrtc.compile_program(program, HOPPER).report


@pytest.mark.parametrize("op", INTERNAL_OPS)
@pytest.mark.parametrize(("capability", "dtype"), [((7, 5), torch.complex128), (HOPPER, torch.float32)], ids=str)
def test_the_kernels_of_internal_ops_compile(op, capability, dtype):
    (program,) = programs_of_internal(op, dtype)
    assert int(re.search(r"(\d+) bytes stack frame", nvrtc.compile_program(program, capability).report)[1]) <= 96


def test_the_sweeps_workers_compile_what_this_process_would(program, folder):
    with process_pool(1) as workers, cache.compiling_in(workers):
        cubin = cache.cubin_of(program, HOPPER)
        with pytest.raises(BackendUnavailable, match="no GPU as old as sm_10"):
            cache.cubin_of(program, (1, 0))
        assert workers.submit(os.getpid).result() != os.getpid()
    assert cubin == nvrtc.compile_program(program, HOPPER).cubin
    assert len(list(folder.iterdir())) == 1


def test_an_unknown_minor_version_gets_the_cubin_below_it(program):
    assert nvrtc.architecture_for((9, 5)) == "sm_90"
    assert nvrtc.compile_program(program, (9, 5)).cubin == nvrtc.compile_program(program, HOPPER).cubin


def test_an_unknown_major_version_gets_ptx_that_waits_for_the_kernel_before_it(program, folder):
    ptx = cache.cubin_of(program, (99, 0))
    assert b".entry cholesky" in ptx
    assert b"griddepcontrol.wait" in ptx  # such a GPU's launches overlap
    assert ptx.endswith(b"\0")  # the driver is given no size


def test_a_gpu_older_than_all_that_nvrtc_knows_is_refused_with_the_reason(program):
    with pytest.raises(BackendUnavailable, match="no GPU as old as sm_30"):
        nvrtc.compile_program(program, (3, 0))


def test_a_kernel_declines_on_a_gpu_with_too_little_shared_memory():
    problem, packed = Problem(op="inv", batch=10, n=128, rows=128, dtype="float64"), Candidate("custom", "packed")
    assert veto(packed, problem, Target(None, devices.gpu_named("H100"))) is None
    assert "KiB of shared memory, and the GPU has 99" in veto(packed, problem, Target(None, devices.gpu_named("L40S")))


def test_a_compile_error_names_the_file_and_the_cause(program):
    with pytest.raises(BackendUnavailable, match=r"(?s)cholesky\.cu.*has no member"):
        nvrtc.compile_program(program._replace(constants=()), HOPPER)


def test_a_kernel_compiled_twice_has_its_report_both_times(program):
    """Where there is a driver, NVRTC would answer the second time from a cache of its own."""
    assert all("bytes stack frame" in nvrtc.compile_program(program, HOPPER).report for _ in range(2))


def test_a_second_use_reads_the_cache(program, folder):
    first = cache.cubin_of(program, HOPPER)
    with mock.patch.object(nvrtc, "compile_program", side_effect=AssertionError("compiled again")):
        assert cache.cubin_of(program, HOPPER) == first
    assert cache.cubin_of(program, (8, 0)) != first


@pytest.mark.parametrize("damage", [lambda entry: b"", lambda entry: entry[:-100], lambda entry: entry[:-1] + b"\xff"])
def test_a_damaged_entry_is_rebuilt(program, folder, damage):
    cubin = cache.cubin_of(program, HOPPER)
    (path,) = folder.iterdir()
    entry = path.read_bytes()
    path.write_bytes(damage(entry))
    assert cache.cubin_of(program, HOPPER) == cubin
    assert path.read_bytes() == entry


def test_two_processes_can_fill_the_cache_at_once(program, folder):
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        first, second = pool.map(cache.cubin_of, [program] * 2, [HOPPER] * 2)
    assert first == second == cache.cubin_of(program, HOPPER)
    assert [path.suffix for path in folder.iterdir()] == [".cubin"]


def test_a_cache_that_cannot_be_written_warns_and_still_compiles(program, folder, monkeypatch):
    folder.write_text("a file is in the way, which stops root too")
    monkeypatch.setattr("linalg_dispatch.errors._already_said", set())
    with pytest.warns(DispatchWarning, match="LINALG_DISPATCH_CACHE"):
        assert cache.cubin_of(program, HOPPER).startswith(b"\x7fELF")


def test_a_blocked_route_that_fails_to_compile_at_its_first_run_falls_back_too(device, monkeypatch):
    monkeypatch.setattr("linalg_dispatch.errors._already_said", set())
    monkeypatch.setattr(planning, "candidates", lambda *_: (Candidate("custom", "blocked"), Candidate("triangular")))
    operands = inputs("inv", 3, 70, torch.float32, device)
    plan_cache.entries.clear()
    failing = mock.patch.object(launch, "load", side_effect=BackendUnavailable("on holiday"))
    try:
        with failing as load, ld.trace() as calls:
            with pytest.warns(DispatchWarning, match="on holiday"):
                result = run("inv", operands)
            load.reset_mock()
            run("inv", operands)
    finally:
        plan_cache.entries.clear()
    check("inv", operands, result)
    assert (load.call_count, calls[-1].backend) == (0, "torch")


def test_no_source_leaves_the_imaginary_part_of_a_variable_implied():
    """NVRTC can miscompile that, and the emulator would not show it: see `from_real`."""
    code = {path.name: re.sub("//.*", "", path.read_text()) for path in FOLDER.rglob("*.cu*")}
    assert [name for name, text in code.items() if re.search(r"\bT\{(?!1?\})", text)] == []
