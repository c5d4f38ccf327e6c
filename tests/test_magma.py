"""MAGMA's transpose bug and the workaround: against the real library on a GPU, and against its model without one."""

import pytest
import torch

import linalg_dispatch as ld
from linalg_dispatch.backends import get_backend
from linalg_dispatch.backends.lapack.stacks import pointers
from linalg_dispatch.cuda import magma
from tests import oracle
from tests.vendor_stand_in import magma_fault, vendor_stand_in

N = 5


@pytest.fixture(params=["model", pytest.param("real", marks=pytest.mark.gpu)])
def device(request, monkeypatch):
    if request.param == "model":
        with vendor_stand_in(monkeypatch):
            yield torch.device("cpu")
    elif reason := get_backend("magma").missing():
        pytest.skip(reason)
    else:
        yield torch.device("cuda", torch.cuda.current_device())


def system(dtype, device, **options):
    """A diagonal that is not 1 shows the first fault, and swaps that form one long cycle the second."""
    lu, pivots, b = oracle.inputs("lu_solve", 3, N, dtype, device, nrhs=2, **options)
    pivots[:] = torch.tensor([2, 3, 4, 5, 5])
    return lu, pivots, b


def raw_solve(operation, lu, pivots, b):
    lu, x = lu.mT.contiguous(), b.mT.contiguous()
    arrays = [pointers(stack) for stack in (lu, pivots, x)]
    lus, swaps, xs = (array.data_ptr() for array in arrays)
    magma.getrs_batched(b.dtype)(operation, N, b.shape[-1], lus, N, swaps, xs, N, len(b), magma.queue(b.device))
    return x.mT


@pytest.mark.parametrize("dtype", oracle.DTYPES, ids=str)
def test_the_raw_adjoint_solve_is_wrong_and_the_workaround_right(device, dtype):
    lu, pivots, b = operands = system(dtype, device)
    oracle.check_values("lu_solve", operands, (raw_solve(magma.NO_TRANSPOSE, *operands),))

    wrong = raw_solve(magma.ADJOINT, *operands)
    with pytest.raises(AssertionError, match="AX - B"):
        oracle.check_values("lu_solve", operands, (wrong,), adjoint=True)
    modelled = torch.stack([magma_fault(*each) for each in zip(lu.mH.cpu(), pivots.cpu(), b.cpu(), strict=True)])
    torch.testing.assert_close(wrong.cpu(), modelled, rtol=1e-4, atol=1e-4)

    with ld.use_backend("magma"):
        oracle.check_values("lu_solve", operands, (ld.lu_solve(*operands, adjoint=True),), adjoint=True)


@pytest.mark.parametrize("adjoint", [False, True])
@pytest.mark.parametrize("left", [False, True])
def test_no_transposed_solve_reaches_the_routine_and_the_trace_says_so(device, monkeypatch, left, adjoint):
    operations, real = [], magma.getrs_batched
    with monkeypatch.context() as patch:
        patch.setattr(magma, "getrs_batched", lambda dtype: lambda *a: (operations.append(a[0]), real(dtype)(*a)))
        operands = system(torch.complex64, device, left=left)
        with ld.use_backend("magma"), ld.trace() as calls:
            x = ld.lu_solve(*operands, left=left, adjoint=adjoint)
    oracle.check_values("lu_solve", operands, (x,), left=left, adjoint=adjoint)
    transposed = left == adjoint
    assert operations == ([] if transposed else [magma.NO_TRANSPOSE])
    assert ("workaround" in calls[0].note) == transposed
