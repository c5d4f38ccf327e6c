"""Ask libmathdx for cuSolverDx's device functions. The numbers are those of its header, libcusolverdx.h."""

from __future__ import annotations

import ctypes
import enum
import functools
from ctypes import byref, c_longlong, c_size_t

from . import toolchain
from .shapes import Kernel


class _Operator(enum.IntEnum):
    SIZE = 0
    TYPE = 1
    PRECISION = 2
    SM = 3
    EXECUTION = 4
    BLOCK_DIM = 5
    API = 6
    FUNCTION = 7
    ARRANGEMENT = 8
    FILL_MODE = 9
    BATCHES_PER_BLOCK = 14
    JOB = 15


_SUGGESTED_BLOCK_DIM, _SUGGESTED_BATCHES_PER_BLOCK, _WORKSPACE_SIZE = 5, 6, 12  # traits
_SYMBOL_NAME, _TARGET_SM = 0, 1  # options
_REAL, _FLOAT32, _LOWER, _COLUMN_MAJOR = 0, 5, 1, 0
_NO_VECTORS, _ALL_VECTORS, _OVERWRITE_VECTORS = 0, 1, 3

_FUNCTIONS = {"potrf": 2, "getrf": 5, "geqrf": 7, "gesv": 13, "ungqr": 15, "heev": 19, "gesvd": 22, "gesvd_values": 22}
_CALLED = {
    ("cholesky", ""): ("potrf",),
    ("lu_factor", ""): ("getrf",),
    ("solve", ""): ("gesv",),
    ("qr", "r"): ("geqrf",),
    ("qr", "reduced"): ("geqrf", "ungqr"),
    ("eigh", ""): ("heev",),
    ("eigvalsh", ""): ("heev",),
    ("svd", ""): ("gesvd",),
    ("svdvals", ""): ("gesvd_values",),
}
_JOBS = {
    "eigh": (_OVERWRITE_VECTORS,),
    "eigvalsh": (_NO_VECTORS,),
    "svd": (_ALL_VECTORS, _ALL_VECTORS),
    "svdvals": (_NO_VECTORS, _NO_VECTORS),
}


class Mathdx:
    """Its handles are never destroyed: a process builds a few kernels and ends."""

    def __init__(self, capability: tuple[int, int]) -> None:
        toolchain.nvrtc(capability)  # libmathdx links to it by name, and so finds the copy that is loaded
        self._library, self._sm = toolchain.from_wheel("libmathdx.so.0"), 100 * capability[0] + 10 * capability[1]

    def version(self) -> str:
        numbers = [ctypes.c_int() for _ in range(3)]
        self._call("cusolverdxGetVersion", *map(byref, numbers))
        return ".".join(str(number.value) for number in numbers)

    def settled(self, kernel: Kernel) -> Kernel:
        """With the library's suggestion for what the shape leaves open, and the size of its work space."""
        if not kernel.shape.matrices:
            matrices = self._trait(kernel, _SUGGESTED_BATCHES_PER_BLOCK)
            kernel = kernel._replace(shape=kernel.shape._replace(matrices=matrices))
        if not kernel.shape.threads:
            threads = self._trait(kernel, _SUGGESTED_BLOCK_DIM)
            kernel = kernel._replace(shape=kernel.shape._replace(threads=threads))
        return kernel._replace(workspace=self._trait(kernel, _WORKSPACE_SIZE)) if kernel.op in _JOBS else kernel

    def code_for(self, kernel: Kernel) -> list[bytes]:
        """What a settled kernel is linked with: its functions, and the library that they call."""
        descriptors = [self._describe(kernel, function) for function in _CALLED[kernel.op, kernel.mode]]
        self._call("commondxCreateCode", byref(code := c_longlong()))
        self._call("commondxSetCodeOptionInt64", code, _TARGET_SM, c_longlong(self._sm))
        self._call("cusolverdxFinalizeCodes", code, *_counted(*(descriptor.value for descriptor in descriptors)))
        return [self._bytes("commondxGetCodeLTOIR", code), self._bytes("cusolverdxGetUniversalFATBIN", descriptors[0])]

    def _describe(self, kernel: Kernel, function: str) -> c_longlong:
        n, shape = kernel.n, kernel.shape
        arrangements = {"gesv": (shape.by_rows, _COLUMN_MAJOR), "gesvd": (shape.by_rows,) * 3}
        operators: dict[_Operator, tuple[int, ...]] = {
            _Operator.SIZE: (n, n, n if function == "ungqr" else 1),  # the last counts reflectors, or columns of B
            _Operator.TYPE: (_REAL,),
            _Operator.PRECISION: (_FLOAT32,),
            _Operator.SM: (self._sm,),
            _Operator.EXECUTION: (not shape.by_thread,),
            _Operator.API: (shape.padded,),
            _Operator.FUNCTION: (_FUNCTIONS[function],),
            _Operator.ARRANGEMENT: arrangements.get(function, (shape.by_rows,)),
        }
        if function in ("potrf", "heev"):
            operators[_Operator.FILL_MODE] = (_LOWER,)
        if kernel.op in _JOBS:
            operators[_Operator.JOB] = _JOBS[kernel.op]
        if shape.matrices and not shape.by_thread:
            operators[_Operator.BATCHES_PER_BLOCK] = (shape.matrices,)
        if shape.threads and not shape.by_thread:
            operators[_Operator.BLOCK_DIM] = (shape.threads, 1, 1)

        self._call("cusolverdxCreateDescriptor", byref(descriptor := c_longlong()))
        for operator, values in operators.items():
            if len(values) == 1:
                self._call("cusolverdxSetOperatorInt64", descriptor, operator, c_longlong(values[0]))
            else:
                self._call("cusolverdxSetOperatorInt64s", descriptor, operator, *_counted(*values))
        symbol = function + "_padded" * shape.padded
        self._call("cusolverdxSetOptionStr", descriptor, _SYMBOL_NAME, symbol.encode())
        return descriptor

    def _trait(self, kernel: Kernel, trait: int) -> int:
        """Of the kernel's first function. A block has threads along x alone."""
        descriptor, (count, values) = self._describe(kernel, _CALLED[kernel.op, kernel.mode][0]), _counted(0, 0, 0)
        if trait == _SUGGESTED_BLOCK_DIM:
            self._call("cusolverdxGetTraitInt64s", descriptor, trait, count, values)
        else:
            self._call("cusolverdxGetTraitInt64", descriptor, trait, values)
        return values[0]

    def _bytes(self, getter: str, handle: c_longlong) -> bytes:
        size_of, get = (functools.partial(self._call, name, handle) for name in (f"{getter}Size", getter))
        return toolchain.fetched(size_of, get)

    def _call(self, name: str, *arguments: object) -> None:
        if status := self._library[name](*arguments):
            get = functools.partial(self._library.commondxGetLastErrorStr, byref(ctypes.c_int()))
            text = toolchain.fetched(self._library.commondxGetLastErrorStrSize, get).decode(errors="replace")
            raise RuntimeError(f"{name} failed with status {status}: {text.rstrip(chr(0))[-1000:]}")


def _counted(*values: int) -> tuple[c_size_t, ctypes.Array]:
    return c_size_t(len(values)), (c_longlong * len(values))(*values)
