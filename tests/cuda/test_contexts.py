"""A thread keeps its CUDA context, and our kernels launch in any."""

import ctypes
import functools
from unittest import mock

import pytest
import torch

import linalg_dispatch as ld
from linalg_dispatch.cuda import cache, driver, handles, launch
from linalg_dispatch.cuda.program import Program
from linalg_dispatch.errors import BackendUnavailable
from linalg_dispatch.kernels.host.spec import FOLDER
from tests.conformance.harness import in_fresh_process
from tests.emulator import H100
from tests.oracle import check_values, inputs, run

# A context is a number, whose last digit is its device. Handles have more than 32 bits, so that a bare int shows.
PRIMARY, OTHER_GPU, GREEN, ANY = 10 << 32, (10 << 32) + 1, 20 << 32, 30 << 32
DEVICE = torch.device("cuda", 0)


class StandInDriver:
    """One thread's stack of contexts. A module and its function are named after the context that loaded them."""

    def __init__(self, stack, shares_modules):
        self.stack, self.shares_modules, self.launched_in, self.limits = list(stack), shares_modules, [], {}

    def cuDeviceGet(self, found, index):
        return _give(found, index)

    def cuDevicePrimaryCtxRetain(self, found, device):
        return _give(found, PRIMARY + device)

    def cuCtxGetCurrent(self, found):
        return _give(found, self.stack[-1] if self.stack else None)

    def cuCtxGetDevice(self, found):
        return _give(found, self.stack[-1] % 10)

    def cuCtxSetCurrent(self, context):
        self.stack[-1:] = [context.value]

    def cuCtxPushCurrent_v2(self, context):
        self.stack.append(context.value)

    def cuCtxPopCurrent_v2(self, found):
        return _give(found, self.stack.pop())

    def cuThreadExchangeStreamCaptureMode(self, mode):
        return 0

    def cuGetErrorString(self, status, text):
        return _give(text, b"it went wrong")

    def cuModuleLoadData(self, found, code):
        return _give(found, self.stack[-1])

    def cuLibraryLoadData(self, found, code, *options):
        return _give(found, ANY)

    def cuModuleGetFunction(self, found, module, name):
        return _give(found, module.value)

    cuLibraryGetKernel = cuModuleGetFunction

    def cuFuncSetAttribute(self, function, attribute, value):
        self.limits[function.value] = value

    def cuKernelSetAttribute(self, attribute, value, kernel, device):
        self.limits[kernel.value] = value

    def cuLaunchKernelEx(self, config, function, parameters, extra):
        if not self.stack:
            return 201
        current = self.stack[-1]
        if function.value not in (ANY, current, PRIMARY + current % 10 if self.shares_modules else None):
            return 400
        assert self.limits[function.value] == H100.shared_memory
        self.launched_in.append(current)
        return 0


def _give(reference, value):
    reference._obj.value = value
    return 0


@pytest.fixture
def stand_in(monkeypatch):
    def install(stack, shares_modules=True):
        library = StandInDriver(stack, shares_modules)
        monkeypatch.setattr(driver, "library", lambda: library)
        return library

    for module, name in [(driver, "device"), (driver, "_primary_context"), (launch, "_load_for_any_context")]:
        monkeypatch.setattr(module, name, functools.cache(getattr(module, name).__wrapped__))
    monkeypatch.setattr(cache, "cubin_of", lambda program, capability: b"code")
    monkeypatch.setattr(launch.torch_private, "raw_stream_getter", lambda: lambda index: 0)
    return install


def loaded():
    program = Program(FOLDER / "lu" / "inv.cu", "float32", ())
    return launch.Kernel(program, DEVICE, H100).launcher((1, 1), (32, 1), 0, 0, b"")


@pytest.mark.parametrize("shares_modules", [True, False])
@pytest.mark.parametrize("loaded_under", [[], [PRIMARY], [PRIMARY, GREEN]], ids=["none", "primary", "green"])
def test_a_kernel_launches_in_each_context_and_changes_none(loaded_under, shares_modules, stand_in):
    library = stand_in(loaded_under, shares_modules)
    run_kernel = loaded()
    assert library.stack == (loaded_under or [PRIMARY])
    for stack, used in [([PRIMARY, GREEN], GREEN), ([PRIMARY], PRIMARY), ([], PRIMARY), ([OTHER_GPU], PRIMARY)]:
        library.stack, library.launched_in = list(stack), []
        run_kernel()
        assert (library.stack, library.launched_in) == (stack or [PRIMARY], [used])


def test_a_failure_to_load_leaves_the_context_too(stand_in):
    library = stand_in([PRIMARY, GREEN])
    library.cuModuleLoadData = lambda *_: 209
    with pytest.raises(BackendUnavailable, match=r"inv\.cu.*it went wrong \(209\)"):
        loaded()
    assert library.stack == [PRIMARY, GREEN]


def test_a_launch_that_fails_for_another_reason_raises(stand_in):
    stand_in([PRIMARY]).cuLaunchKernelEx = lambda *_: 700
    with pytest.raises(RuntimeError, match=r"\(700\), while launching inv"):
        loaded()()


def test_handles_are_made_in_the_primary_context(stand_in, monkeypatch):
    library, made_in = stand_in([PRIMARY, GREEN]), []

    def create(*_):
        made_in.append(library.stack[-1])

    monkeypatch.setattr(torch.cuda, "current_blas_handle", create)
    monkeypatch.setattr(handles, "create", create)
    monkeypatch.setattr(handles, "_spare_lanes", {DEVICE: []})
    monkeypatch.setattr(handles, "_thread", handles._PerThread())
    with mock.patch.object(handles.libraries, "routine"), handles.solvers(DEVICE, 2):
        assert library.stack == [PRIMARY, GREEN]
    assert set(made_in) == {PRIMARY}


def current_context():
    context = ctypes.c_void_p()
    assert driver.library().cuCtxGetCurrent(ctypes.byref(context)) == 0
    return context.value


def calls_in_and_out_of_a_green_context(backend, n, first_inside):
    operands = inputs("inv", 3, n, torch.float32, "cuda")
    try:
        green = torch.cuda.GreenContext.create(num_sms=16, device_id=0)
    except (AttributeError, RuntimeError) as error:
        print(f"unavailable: {error}")
        return
    for inside in (first_inside, not first_inside, first_inside):
        if inside:
            green.set_context()
        before = current_context()
        with ld.use_backend(backend):
            result = run("inv", operands, checked=True)
        assert current_context() == before
        if inside:
            green.pop_context()
        torch.cuda.synchronize()
        check_values("inv", operands, result)
    print("kept")


@pytest.mark.gpu
@pytest.mark.parametrize(
    ("backend", "n", "first_inside"),
    [("custom", 5, True), ("custom", 5, False), ("custom:blocked", 70, True), ("cusolver_looped", 70, True)],
)
def test_a_first_call_keeps_a_green_context(backend, n, first_inside):
    printed = in_fresh_process(calls_in_and_out_of_a_green_context, backend, n, first_inside).strip()
    if printed.startswith("unavailable"):
        pytest.skip(printed)
    assert printed == "kept"
