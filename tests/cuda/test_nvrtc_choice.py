"""Which NVRTC compiles for which GPU. The installed one stands in for the others, under their version numbers."""

import argparse
import copy
import os
import sys
import warnings
from pathlib import Path
from unittest import mock

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import linalg_dispatch as ld
from linalg_dispatch import errors
from linalg_dispatch.cli import doctor
from linalg_dispatch.cuda import cache, compile_mode, devices, driver, launch, nvrtc, nvrtc_choice, nvrtc_library
from linalg_dispatch.cuda.nvrtc_library import Version
from linalg_dispatch.errors import BackendUnavailable
from tests.conformance.harness import sample
from tests.cuda.test_background import program
from tests.emulator import emulated_gpu
from tests.oracle import check_values, run
from tests.records import ON_OUR_KERNELS

HOPPER, BLACKWELL = (9, 0), (10, 0)
UNTIL_12_6 = (50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 89, 90)
ARCHITECTURES = {
    "12.6": UNTIL_12_6,
    "12.8": (*UNTIL_12_6, 100, 101, 120),
    "12.9": (*UNTIL_12_6, 100, 101, 103, 120, 121),
    "13": (75, 80, 86, 87, 88, 89, 90, 100, 103, 110, 120, 121),
}
FAULTY = ["12.8.61", "12.8.93", "12.9.86", "13.0.88", "13.1.115", "13.2.51", "13.2.78"]
MENDED = ["13.2.86", "13.3.33", "14.0.1"]


@pytest.fixture
def real():
    return nvrtc_choice.for_gpu(HOPPER)


@pytest.fixture
def install(real, tmp_path, monkeypatch):
    """Give the machine those versions of NVRTC, in the order of the search, and an empty cache."""

    def stand_in(version):
        library = copy.copy(real)
        library.path, library.version = version, Version(*map(int, version.split(".")))
        library.architectures = ARCHITECTURES.get(version[:4], ARCHITECTURES["13"])
        library.confirm_version = lambda: None
        return library

    monkeypatch.setenv("LINALG_DISPATCH_CACHE", str(tmp_path))
    monkeypatch.setattr(nvrtc_library, "load", stand_in)
    monkeypatch.setattr(errors, "_already_said", set())
    return lambda *versions: monkeypatch.setattr(nvrtc_choice, "installed", lambda chosen: versions)


@pytest.mark.parametrize("version", FAULTY)
def test_a_faulty_compiler_serves_no_gpu_from_blackwell_on(install, version):
    install(version)
    for capability in [(10, 0), (10, 1), (10, 3), (11, 0), (12, 0), (12, 1), (13, 0)]:
        with pytest.raises(BackendUnavailable, match=rf"NVRTC {version} can miscompile.*nvidia-cuda-nvrtc>=13\.2\.86"):
            nvrtc.compile_program(program(), capability)
    assert {nvrtc_choice.for_gpu(capability).path for capability in [(7, 5), (8, 9), HOPPER]} == {version}


@pytest.mark.parametrize("version", MENDED)
def test_a_mended_compiler_beside_torchs_serves_only_the_gpus_that_need_it(install, version):
    install("12.8.93", "13.0.88", version)
    assert [nvrtc_choice.for_gpu(each).path for each in (HOPPER, BLACKWELL, (12, 0))] == ["12.8.93", version, version]


@pytest.mark.parametrize(("release", "is_faulty"), [((12, 8), True), ((13, 2), True), ((13, 3), False)])
def test_ptx_is_not_left_to_a_driver_with_the_same_fault(install, monkeypatch, release, is_faulty):
    install("12.6.85")
    monkeypatch.setattr(driver, "cuda_version", lambda: release)
    if is_faulty:
        with pytest.raises(BackendUnavailable, match="the driver's compiler"):
            nvrtc.architecture_for(BLACKWELL)
    else:
        assert nvrtc.architecture_for(BLACKWELL) == "compute_90"


def test_a_gpu_that_one_compiler_has_dropped_gets_another(install):
    install("13.3.33", "12.9.86")
    assert nvrtc_choice.for_gpu((7, 0)).path == "12.9.86"


def test_what_a_faulty_compiler_left_in_the_cache_is_never_read(install):
    install("13.2.78")
    with mock.patch.object(nvrtc_choice, "FIRST_GPU_AT_RISK", (99, 0)):
        cache.write(cache.path_of(program(), BLACKWELL), b"miscompiled")
        assert cache.cubin_of(program(), BLACKWELL) == b"miscompiled"
    with pytest.raises(BackendUnavailable, match="can miscompile"):
        cache.cubin_of(program(), BLACKWELL)
    install("13.2.86")
    assert cache.cubin_of(program(), BLACKWELL).startswith(b"\x7fELF")


def test_the_caches_key_follows_nvrtc_and_not_torch(install, monkeypatch):
    def path_with(version, torchs):
        install(version)
        with mock.patch.object(torch.version, "cuda", torchs):
            return cache.path_of(kernel, HOPPER)

    kernel = program()
    assert path_with("13.0.88", "13.0") == path_with("13.0.88", "13.2")
    assert len({path_with(version, "13.0") for version in FAULTY + MENDED}) == len(FAULTY + MENDED)


@pytest.mark.parametrize("mode", ["wait", "background"])
@pytest.mark.parametrize("versions", [("13.0.88",), ()], ids=["faulty", "none"])
def test_without_a_compiler_every_op_goes_to_torch_with_one_warning(install, monkeypatch, versions, mode):
    install(*versions)
    monkeypatch.setenv(compile_mode.VARIABLE, mode)
    load = launch.load
    with (
        emulated_gpu(devices.gpu_named("B200")),
        mock.patch.object(launch, "load", load),
        warnings.catch_warnings(record=True) as said,
        ld.trace() as calls,
    ):
        warnings.simplefilter("always")
        for op in ON_OUR_KERNELS:
            for batch in (300, 301):
                operands = sample(op, "cpu", batch, 4, torch.float32)
                check_values(op, operands, run(op, operands))
        ld.det(sample("det", "cpu", 300, 4)[0].requires_grad_()).abs().sum().backward()
    assert {call.backend for call in calls} == {"torch"}
    (warning,) = [str(each.message) for each in said if "custom" in str(each.message) or "NVRTC" in str(each.message)]
    assert "pip install" in warning


def state_of_custom(capsys, *names):
    with (
        mock.patch.object(torch.cuda, "device_count", return_value=len(names)),
        mock.patch.object(devices, "gpu_of", lambda device: devices.gpu_named(names[device.index])),
    ):
        doctor.run(argparse.Namespace())
    (line,) = [line for line in capsys.readouterr().out.splitlines() if line.startswith("custom ")]
    return line.removeprefix("custom").strip()


def test_doctor_says_what_to_install_and_for_which_gpu(install, capsys):
    install("13.0.88")
    assert state_of_custom(capsys, "5090").startswith("missing: NVRTC 13.0.88 can miscompile kernels for sm_120")
    mixed = state_of_custom(capsys, "H100", "B200")
    assert mixed.startswith("on cuda:0 ready, with NVRTC 13.0.88")
    assert "on cuda:1 missing" in mixed
    assert "pip install 'nvidia-cuda-nvrtc>=13.2.86,<14'" in mixed
    install("13.0.88", "13.3.33")
    assert state_of_custom(capsys, "B200").startswith("ready, with NVRTC 13.3.33")


# Architectures.


@pytest.mark.parametrize(
    ("release", "capability", "expected"),
    [
        ("12.8", (10, 3), "sm_100"),
        ("12.9", (10, 3), "sm_103"),
        ("13", (10, 7), "sm_100"),
        ("12.8", (12, 1), "sm_120"),
        ("12.8", (10, 1), "sm_101"),
        ("12.8", (11, 0), "compute_100"),
        ("13", (10, 1), "compute_100"),
        ("13", (11, 0), "sm_110"),
        ("13", (11, 1), "compute_103"),
        ("13", (8, 7), "sm_87"),
        ("12.8", (8, 8), "compute_86"),
        ("12.6", (10, 0), "compute_90"),
        ("13", (14, 0), "compute_121"),
        ("13", (7, 0), None),
    ],
)
def test_a_gpu_gets_no_cubin_of_another_chip(release, capability, expected):
    assert nvrtc_choice.architecture(ARCHITECTURES[release], capability) == expected


@settings(max_examples=200, derandomize=True, deadline=None)
@given(known=st.sets(st.integers(75, 140)), own=st.integers(75, 140))
def test_a_cubin_is_the_gpus_own_or_its_familys_first_and_ptx_is_never_newer(known, own):
    kind, _, number = nvrtc_choice.architecture({75, *known}, divmod(own, 10)).partition("_")
    assert int(number) in {75, *known}
    assert int(number) in (own, own - own % 10) if kind == "sm" else int(number) < own
    assert own not in known or (kind, int(number)) == ("sm", own)


# The search, and the version.


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    return [str(root / name) for name in names]


@pytest.mark.parametrize("torchs", ["12.8", "13.0"])
def test_the_search_finds_wheels_and_toolkits_with_torchs_major_version_first(tmp_path, monkeypatch, torchs):
    twelve = touch(tmp_path, "site/nvidia/cuda_nvrtc/lib/libnvrtc.so.12")
    thirteen = touch(tmp_path, *(f"{at}/libnvrtc.so.13" for at in ("site/nvidia/cu13/lib", "conda/lib", "kit/lib64")))
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path / "site")])
    monkeypatch.setenv("CONDA_PREFIX", str(tmp_path / "conda"))
    monkeypatch.setenv("CUDA_HOME", str(tmp_path / "kit"))
    monkeypatch.setattr(torch.version, "cuda", torchs)
    found = [path for path in nvrtc_choice.installed.__wrapped__("") if path.startswith(str(tmp_path))]
    assert found == (twelve + thirteen if torchs == "12.8" else thirteen + twelve)


@pytest.mark.parametrize("inside", ["", "lib64", "nvidia/cu13/lib"])
def test_the_variable_names_the_only_folder_searched(real, tmp_path, monkeypatch, inside):
    if not os.path.isabs(real.path):
        pytest.skip("only the system's loader knows where this NVRTC lies")
    link = tmp_path / "mine" / inside / "libnvrtc.so.13"
    link.parent.mkdir(parents=True)
    link.symlink_to(real.path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv(nvrtc_choice.VARIABLE, "~/mine")
    monkeypatch.setattr(nvrtc_choice, "installed", nvrtc_choice.installed.__wrapped__)
    found = nvrtc_choice.for_gpu(HOPPER)
    assert (found.path, found.version) == (str(link), real.version)  # without a label, the compiler is asked
    assert nvrtc.compile_program(program(), HOPPER).cubin.startswith(b"\x7fELF")
    monkeypatch.setenv(nvrtc_choice.VARIABLE, "~/misspelt")
    with pytest.raises(BackendUnavailable, match="~/misspelt"):
        nvrtc_choice.for_gpu(HOPPER)


def test_a_damaged_library_is_passed_over(real, tmp_path, monkeypatch):
    monkeypatch.setattr(nvrtc_choice, "installed", lambda chosen: (*touch(tmp_path, "libnvrtc.so.13"), real.path))
    assert nvrtc_choice.for_gpu(HOPPER) is real


@pytest.mark.parametrize(
    ("wheels", "build"),
    [
        (["nvrtc-13.2.86"], 86),
        (["nvrtc-13.2.78", "nvrtc_cu12-12.8.93", "nvrtc-13.3.33", "runtime-13.2.86"], 78),
        (["nvrtc-13.2.78", "nvrtc-13.2.86"], None),  # pip --target leaves the metadata of both
        ([], None),
    ],
)
def test_a_wheels_build_is_read_from_its_metadata(tmp_path, wheels, build):
    touch(tmp_path, *(f"nvidia_cuda_{wheel}.dist-info/METADATA" for wheel in wheels))
    assert nvrtc_library.labelled_build(tmp_path / "nvidia/cu13/lib/libnvrtc.so.13", 13, 2) == build


def test_a_toolkits_build_is_read_from_its_file(tmp_path):
    (tmp_path / "libnvrtc.so.13").symlink_to(*touch(tmp_path, "libnvrtc.so.13.2.86"))
    assert nvrtc_library.labelled_build(tmp_path / "libnvrtc.so.13", 13, 2) == 86


def test_a_warm_start_compiles_nothing(real, tmp_path, monkeypatch):
    if not nvrtc_library.labelled_build(Path(real.path), *real.version[:2]):
        pytest.skip("this installation of NVRTC does not state its build")
    monkeypatch.setenv("LINALG_DISPATCH_CACHE", str(tmp_path))
    cubin = cache.cubin_of(program(), HOPPER)
    monkeypatch.setattr(nvrtc_library, "_loaded", nvrtc_library._loaded.__wrapped__)
    with mock.patch.object(nvrtc_library.Library, "compile", side_effect=AssertionError):
        assert cache.cubin_of(program(), HOPPER) == cubin


def test_nothing_is_compiled_under_a_label_that_is_not_the_loaded_librarys(real, monkeypatch):
    """As after `pip install` in a notebook that has imported torch."""
    monkeypatch.setattr(nvrtc_library, "labelled_build", lambda *_: real.version.build + 1)
    with pytest.raises(BackendUnavailable, match=f"{real.version} is loaded: start the program again"):
        nvrtc.compile_program(program(), HOPPER, nvrtc_library.Library(real.path))
