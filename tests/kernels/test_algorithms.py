"""An algorithm is a function: it knows nothing of the launch, and one kernel can call many, at several sizes."""

import re
import subprocess
from pathlib import Path

import pytest
import torch

from linalg_dispatch.cuda import devices, launch, nvrtc
from linalg_dispatch.cuda.program import Program
from linalg_dispatch.kernels.host.spec import FOLDER
from tests import emulator

SOURCE = Path(__file__).with_name("many_algorithms.cu")
MANUAL = Path(__file__).parents[2] / "docs" / "kernels.md"
THREADS, SHARED_BYTES, BLOCKS = 64, 48 * 1024, 2
SIZES = ((torch.float32, 3, 1), (torch.complex128, 5, 8), (torch.float64, 18, 64))  # with the threads of a team
RESULTS = re.findall(r"\w+", re.search(r"enum Result \{(.*?)RESULTS", SOURCE.read_text(), re.DOTALL)[1])
SCALARS = ("determinant", "cholesky_info", "lu_info", "rank_info", "eigh_info")

FOR_ENTRY_POINTS = ("entry/*", "*_io.cuh")
HEADERS = [path for path in sorted(FOLDER.glob("*/*.cuh")) if not any(map(path.match, FOR_ENTRY_POINTS))]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    """A source finds headers from the folder above its own, so it gets a place beside the families."""
    root = tmp_path_factory.mktemp("kernels")
    for folder in FOLDER.iterdir():
        (root / folder.name).symlink_to(folder)
    (root / "tests").symlink_to(SOURCE.parent)
    return Program(root / "tests" / SOURCE.name, "float32", (("THREADS", THREADS), ("SHARED_BYTES", SHARED_BYTES)))


def operands(dtype, n, count):
    """Matrices of condition 2 that need pivoting. The last has a zero for its second row and column."""
    generator = torch.Generator().manual_seed(n)
    left, right, b = torch.randn(3, count, n, n, dtype=dtype, generator=generator)
    a = torch.linalg.qr(left).Q * torch.linspace(1, 2, n) @ torch.linalg.qr(right).Q
    a[-1, 1], a[-1, :, 1] = 0, 0
    return a, b


def by_lapack(a, b):
    a, b = (each.to(torch.promote_types(a.dtype, torch.float64)) for each in (a, b))
    gram, (q, r) = a @ a.mH, torch.linalg.qr(a)
    w, v = torch.linalg.eigh(gram)
    return {
        "GRAM": gram,
        "CHOLESKY": torch.linalg.cholesky(gram),
        "GRAM_SOLUTION": torch.linalg.solve(gram, b),
        "GRAM_INVERSE": torch.linalg.inv(gram),
        "LU": torch.linalg.lu_factor(a).LU,
        "SOLUTION": torch.linalg.solve(a, b),
        "ADJOINT_SOLUTION": torch.linalg.solve(a.mH, b),
        "INVERSE": torch.linalg.inv(a),
        "Q": q,
        "R": r,
        "QR_SOLUTION": torch.linalg.solve(a, b),
        "GRAM_SPECTRUM": w.diag_embed(),
        "GRAM_ROOT": v * w.sqrt()[:, None] @ v.mH,
        "determinant": torch.linalg.det(a),
    }


def packed(a, b):
    """As `Problem` in the source, with NaN for the results."""
    results = torch.full((len(a), len(RESULTS) * a[0].numel() + len(SCALARS)), torch.nan, dtype=a.dtype)
    return torch.cat([a.flatten(1), b.flatten(1), results], dim=1)


def check(a, b, problems):
    n = a.shape[-1]
    matrices, scalars = problems.tensor_split([-len(SCALARS)], dim=1)
    found = dict(zip(RESULTS, matrices.unflatten(1, (-1, n, n))[:, 2:].unbind(1), strict=True))
    found["determinant"], infos = scalars[:, 0], scalars[:, 1:].real
    expected = by_lapack(a[:-1], b[:-1])
    assert found.keys() == expected.keys()
    for name, right in expected.items():
        error = (found[name][:-1] - right).abs().max() / right.abs().max()
        assert error <= 10 * n * torch.finfo(a.dtype).eps, (name, a.dtype)

    assert not infos[:-1].any()
    assert infos[-1].tolist() == [2, 2, 2, 0]  # a singular matrix stops all but eigh
    assert found["determinant"][-1] == 0


def launch_and_check(program, device):
    given = [operands(dtype, n, BLOCKS * THREADS // team) for dtype, n, team in SIZES]
    problems = [packed(a, b).to(device) for a, b in given]
    kernel = launch.load(program, device, devices.gpu_of(device))
    kernel.launcher((BLOCKS, 1), (THREADS, 1), SHARED_BYTES, len(problems), b"")(
        *(each.data_ptr() for each in problems)
    )
    for (a, b), solved in zip(given, problems, strict=True):
        check(a, b, solved.cpu())


def test_one_kernel_calls_five_families_at_three_sizes_on_the_emulator(program):
    with emulator.emulated_gpu():
        for _ in ("threads forward", "threads backward"):
            launch_and_check(program, torch.device("cpu"))


@pytest.mark.gpu
def test_one_kernel_calls_five_families_at_three_sizes_on_the_gpu(program, device):
    launch_and_check(program, device)


def test_that_kernel_compiles_and_keeps_its_tiles_in_registers(program):
    compiled = nvrtc.compile_program(program, (9, 0))
    assert compiled.cubin.startswith(b"\x7fELF")
    assert " 0 bytes stack frame" in compiled.report


@pytest.mark.parametrize("header", HEADERS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_an_algorithm_knows_nothing_of_the_launch(header):
    """What it includes is among these headers too, and so has the same test."""
    text = header.read_text()
    assert {FOLDER / name for name in re.findall(r'#include "(.*)"', text)} <= set(HEADERS)
    if header.name != "intrinsics.cuh":
        code = re.sub("//.*", "", text)
        assert not re.findall(r"\b(?:blockIdx|gridDim|shared_memory|config|Arguments)\b", code)

    # Alone, it cannot lean on a name that an entry point happens to define, such as `T`.
    assert_compiles(f'#include "{header}"')


def test_the_example_in_the_manual_compiles():
    (example,) = re.findall(r"```cpp\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    assert_compiles(example)


def assert_compiles(source):
    command = ["g++", "-std=c++17", "-fsyntax-only", "-w", "-I", FOLDER, "-include", emulator.HEADER, "-xc++", "-"]
    compiled = subprocess.run(command, input=source, capture_output=True, text=True)
    assert compiled.returncode == 0, compiled.stderr[:2000]
