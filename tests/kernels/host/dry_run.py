"""Which kernels a plan of backend `custom` launches, found without compiling or allocating."""

from unittest import mock

import torch

from linalg_dispatch.backends import get_backend
from linalg_dispatch.backends.base import Target
from linalg_dispatch.core import torch_private
from linalg_dispatch.core.op import RECORDS
from linalg_dispatch.core.request import row_major
from linalg_dispatch.cuda import gemm, launch
from tests.emulator import check_launch
from tests.records import PRODUCTS

CUSTOM, META = get_backend("custom"), torch.device("meta")


def request_for(op, rows, n, dtype, nrhs):
    record = RECORDS[op]
    operands = [row_major((2, rows, n), dtype)]
    for each in record.operands[1:]:
        shape = (n if op in PRODUCTS else rows, nrhs) if each.rank == 2 else (min(rows, n),)
        operands.append(row_major((2, *shape), torch.int32 if each.name == "pivots" else dtype))
    return record.request(operands, tuple(option.default for option in record.options))


def launches_of(request, gpu, variant):
    """Runs the plan on tensors without memory, and checks each launch in place of making it."""
    checked = []

    class Kernel:
        def __init__(self, program, device, gpu):
            self.program = program

        def launcher(self, grid, block, shared_bytes, pointers, rest):
            check_launch(self.program, gpu, grid, block, shared_bytes)
            checked.append(self.program)
            return lambda *addresses: None

    def allocate(shape, strides, dtype):
        return torch.empty_strided(shape, strides, dtype=dtype, device=META)

    with (
        mock.patch.object(launch, "load", Kernel),
        mock.patch.object(torch_private, "allocator_for", return_value=allocate),
        mock.patch.object(gemm, "product", return_value=lambda *addresses: None),
        mock.patch.object(gemm, "times_adjoint"),
    ):
        CUSTOM.plan(request, Target(META, gpu), variant)(tuple(allocate(*each[:3]) for each in request.operands), None)
    return checked
