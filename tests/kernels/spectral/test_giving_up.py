"""No known matrix stops an iteration, so these cut one short in the source, and see that the kernel says so."""

import itertools
import shutil
from unittest import mock

import pytest
import torch

import linalg_dispatch as ld
from linalg_dispatch.cuda import launch
from linalg_dispatch.kernels.host.spec import FOLDER
from tests.emulator import EmulatedKernel, emulated_gpu

CUTS = {
    "packed": ("spectral/jacobi.cuh", "MOST_SWEEPS = 30", "MOST_SWEEPS = 1"),
    "serial": ("serial_spectral/hermitian.cuh", "MOST_SWEEPS_A_VALUE = 30", "MOST_SWEEPS_A_VALUE = 1"),
    **dict.fromkeys(
        ("spread", "blocked"),
        ("spectral/secular.cuh", "low = LEAST_OFFSET, high = width / 2", "low = width, high = width"),
    ),
}


@pytest.mark.parametrize(
    ("op", "variant"),
    [*itertools.product(("eigh", "svd"), CUTS), ("pinv", "spread"), ("eigvalsh", "serial")],
)
def test_a_matrix_that_does_not_converge_sets_info_and_spares_its_neighbours(op, variant, tmp_path):
    name, right, wrong = CUTS[variant]
    copy = shutil.copytree(FOLDER, tmp_path / "kernels")
    path, n = copy / name, 33 if variant == "blocked" else 4
    assert right in path.read_text()
    path.write_text(path.read_text().replace(right, wrong))

    def load(program, device, gpu):
        return EmulatedKernel(program._replace(source=copy / program.main_file), device, gpu)

    a = torch.arange(1.0, n + 1).diag().repeat(3, 1, 1)  # these need no iteration
    a[1] = torch.randn(n, n, generator=torch.Generator().manual_seed(0))
    with emulated_gpu(), mock.patch.object(launch, "load", load), ld.use_backend(f"custom:{variant}"):
        *results, info = getattr(ld, f"{op}_ex")(a)
    assert info.tolist() == [0, 1, 0]
    assert all(result[1].isnan().all() and result[::2].isfinite().all() for result in results)
