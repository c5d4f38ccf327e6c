"""What is compared, call by call."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from linalg_dispatch.core.op import OPS
from linalg_dispatch.core.problem import Problem
from linalg_dispatch.tuning.forms import usual_rows

from .cusolverdx import shapes as dx_shapes

OURS, LATER, DX = "dispatcher", "later-torch", "cuSolverDx"
PEERS = ("torch", LATER, "torch.compile", "MAGMA", "CuPy", "JAX", DX)
# Our backends with an lu_solve. These `magma` and `cupy` are ours; the peer `CuPy` is cupy.linalg on its own arrays.
PINNED = ("custom", "cublas_batched", "triangular", "magma", "cupy", "cusolver_looped")
ON_THE_HOST = ("eig", "eigvals")  # torch is timed there, copies included: on a GPU it loops, and takes far longer
BY_HAND = ("matrix_sqrth", "matrix_logh", "matrix_powerh", "polar")  # where torch lacks these, by its eigh or svd


class Case(NamedTuple):
    problem: Problem
    checked: bool = False  # the form that raises, in place of `_ex`

    def __str__(self) -> str:
        return f"{self.problem}{' checked' * self.checked}"


class Shape(NamedTuple):
    """What summaries, filters and pictures need of a case. It is read from the case's name, which a CSV keeps."""

    op: str
    batch: int
    rows: int
    n: int

    @classmethod
    def of(cls, name: str) -> Shape | None:
        found = re.match(r"(\w+) (\d+) ?x ?(\d+) ?x ?(\d+) ", name)  # version 0.1.0 wrote no spaces
        return cls(found[1], int(found[2]), int(found[3]), int(found[4])) if found else None


class Comparison(NamedTuple):
    title: str
    cases: list[Case]
    contenders: tuple[str, ...] = ("torch", LATER, "MAGMA", "CuPy", "JAX", OURS)
    preallocated: bool = False  # torch and the dispatcher are given `out=`
    band: Callable[[Shape], str] | None = None  # names the part of the summary that a case belongs to
    is_suite: bool = True  # it has many ops or shapes, and so gets a summary


def _case(op: str, batch: int, n: int, dtype: str = "float32", rows: int = 0, nrhs: int = 1, **fields: Any) -> Case:
    record = OPS[op]
    problem = record.problem(batch, n, rows or usual_rows(record, n), dtype, nrhs * record.has_rhs)
    return Case(problem.as_ranked()._replace(**fields))


_SINGLE, _REAL, _THREE_DTYPES = ("float32",), ("float32", "float64"), ("float32", "float64", "complex64")
_SQUARE_OPS = ("lu_factor", "lu_solve", "solve", "inv", "slogdet", "cholesky", "cholesky_solve", "solve_triangular")
_WITHOUT_MAGMA = ("torch", LATER, "CuPy", "JAX", OURS)
Sizes = dict[int, int]  # the batch at each order


def _ten_ops(sizes: Sizes, dtypes: Iterable[str] = _SINGLE, most_columns: int = 2048) -> list[Case]:
    """The two substitutions come with one column, and again with as many as the matrix has."""
    points = [(batch, n, dtype) for dtype in dtypes for n, batch in sizes.items()]
    cases = []
    for op in _SQUARE_OPS:
        for batch, n, dtype in points:
            widths = {1, min(n, most_columns)} if op in ("lu_solve", "solve_triangular") else {1}
            cases += [_case(op, batch, n, dtype, nrhs=width) for width in sorted(widths)]
    for op in ("qr", "lstsq"):  # torch and CuPy form Q one matrix at a time, so the batches are smaller
        for batch, n, dtype in points:
            cases.append(_case(op, min(batch, 8 if n > 128 else 128 if n > 32 else 4096), n, dtype))
    return cases


def _edges() -> list[Case]:
    cases = [
        *_ten_ops({9: 65_536}, ["complex64"], most_columns=5),
        *_ten_ops({33: 4096}, ["complex128"], most_columns=5),
        *_ten_ops({17: 32_768, 65: 2048, 129: 256}, most_columns=5),
    ]
    for n, batch in {8: 16, 32: 4096}.items():
        cases += [_case(op, batch, n)._replace(checked=True) for op in ("solve", "inv", "cholesky")]
        cases += [_case(op, batch, n, nrhs=4, shared=True) for op in ("lu_solve", "solve", "solve_triangular")]
        cases.append(_case("solve_triangular", batch, n, nrhs=n, left=False))
    return cases


def _giant() -> list[Case]:
    cases = []
    for op in (*_SQUARE_OPS, "cholesky_inverse"):
        cases += [_case(op, 1, 3000), _case(op, 1, 4096), _case(op, 2, 8192)]
        if OPS[op].has_rhs:
            cases += [_case(op, 1, n, nrhs=columns) for n, columns in {1000: 100_000, 4096: 4096, 8192: 1024}.items()]
        if op in ("inv", "cholesky", "cholesky_inverse"):
            cases.append(_case(op, 1, 2048, "complex64"))
    return [*cases, _case("lu_factor", 200, 8, "complex128", rows=1100)]


def _tall() -> list[Case]:
    alone = [(1, 8192, 128), (1, 100_000, 32), (1, 1_000_000, 8)]
    tall = [*alone, (64, 10_000, 4), (128, 512, 64), (256, 1000, 16)]
    shapes = {"qr": tall, "lstsq": tall, "svd": [*tall, (64, 16, 500), (8192, 8, 9)]}
    return [_case(op, batch, n, rows=rows) for op in shapes for batch, rows, n in shapes[op]]


_SPECTRAL_BANDS: dict[str, Sizes] = {
    "30,000 matrices, n = 2 to 6": dict.fromkeys((2, 3, 4, 6), 30_000),
    "4096 to 16,384 matrices, n = 8 to 32": {8: 16_384, 16: 8192, 32: 4096},
    "128 matrices, n = 33 to 128": dict.fromkeys((33, 64, 96, 128), 128),
    "1 to 64 matrices, n = 3 to 96": {3: 1, 16: 8, 32: 64, 96: 4},
    "8 to 40 matrices, n = 176 to 1024": {176: 40, 352: 40, 512: 16, 1024: 8},
}


def _spectral() -> list[Case]:
    cases = []
    for op in ("eigh", "eigvalsh", "svd", "svdvals", "pinv"):
        for n, batch in (point for sizes in _SPECTRAL_BANDS.values() for point in sizes.items()):
            has_variety = op in ("eigh", "svd") and batch >= 128 and n < 128
            dtypes = (_THREE_DTYPES if 8 <= n <= 32 else _REAL) if has_variety else _SINGLE
            cases += [_case(op, batch, n, dtype) for dtype in dtypes]
    return cases


def _spectral_band(shape: Shape) -> str:
    return next((band for band, sizes in _SPECTRAL_BANDS.items() if sizes.get(shape.n) == shape.batch), "others")


def _by_shape(shape: Shape) -> str:
    return f"{shape.batch} of {shape.rows:,} x {shape.n}"


def _growth() -> list[Case]:
    batches = [("eigh", 30_000, 3), ("eigh", 4096, 32), ("svd", 4096, 32), ("svd", 128, 64)]
    batches += [(op, 4096, 32) for op in ("matrix_exp", "matrix_sqrth", "polar", "eig", "householder_product")]
    return [
        *(_case(op, batch * times, n) for op, batch, n in batches for times in (1, 10)),
        *(_case(op, 1, 8, rows=rows) for op in ("qr", "lstsq", "svd") for rows in (10**6, 10**7)),
    ]


def _functions() -> list[Case]:
    sizes = [(100_000, 3), (65_536, 4), (32_768, 8), (16_384, 16), (4096, 32), (128, 64), (8, 16)]
    of_spectra = ("matrix_sqrth", "matrix_logh", "matrix_powerh", "polar")
    return [
        *(_case("matrix_exp", batch, n, dtype) for batch, n in sizes for dtype in _THREE_DTYPES),
        *(_case(op, min(batch, 16_384), n) for op in of_spectra for batch, n in sizes),
    ]


_BEYOND_SIZES = ((256, 256), (320, 512), (60, 1024), (8, 2048), (1, 256), (1, 512), (1, 1024))
_EIG_SIZES = {3: 16_384, 4: 8192, 8: 4096, 12: 1024, 32: 512, 64: 128}
_PRODUCT_SIZES = {3: 500_000, 4: 250_000, 6: 131_072, 8: 131_072, 12: 65_536, 16: 65_536, 32: 16_384}

COMPARISONS = {
    "batched": Comparison(
        "Large batches",
        _ten_ops({3: 500_000, 8: 131_072, 16: 65_536, 32: 16_384, 48: 4096, 64: 4096, 128: 1024}, _REAL),
        band=lambda shape: "n <= 32" if shape.n <= 32 else "n > 32",
    ),
    "latency": Comparison("A few small matrices", _ten_ops({4: 1, 16: 8, 32: 64, 96: 4}, most_columns=1)),
    "edges": Comparison("Awkward sizes, dtypes and forms", _edges()),
    "large": Comparison(
        "Large matrices",
        _ten_ops({256: 128, 512: 16, 1024: 4, 2048: 1}),
        band=lambda shape: "Batches of large matrices" if shape.batch > 1 else "One large matrix",
    ),
    # On an H100 at 60 x 1024, LU spends 36% of its time in cuBLAS's products, 30% in panels and 18% on row swaps.
    "heavy": Comparison(
        "Large matrices that fill the GPU",
        [
            _case(op, batch, n)
            for op in ("lu_factor", "solve", "inv", "cholesky", "qr")
            for n, batch in {256: 512, 512: 256, 1024: 60, 2048: 8}.items()
        ],
    ),
    # Here the vendors are at home, and the aim is to lose nothing.
    "giant": Comparison("Very large matrices", _giant(), ("torch", LATER, OURS)),  # CuPy takes seconds a call
    "tall": Comparison("Tall matrices", _tall(), _WITHOUT_MAGMA, band=_by_shape),
    "spectral": Comparison("Eigenvalues and singular values", _spectral(), _WITHOUT_MAGMA, band=_spectral_band),
    "beyond": Comparison(
        "Large Hermitian eigenproblems",
        [_case(op, batch, n) for op in ("eigh", "eigvalsh") for batch, n in _BEYOND_SIZES],
        ("torch", LATER, "JAX", OURS),
        band=lambda shape: "Batches of large eigenproblems" if shape.batch > 1 else "One large eigenproblem",
    ),
    "products": Comparison(
        "Products",
        [
            _case("matmul", batch, n, dtype, nrhs=columns)
            for n, batch in _PRODUCT_SIZES.items()
            for dtype in _THREE_DTYPES
            for columns in (1, n)
        ],
        _WITHOUT_MAGMA,
        band=lambda shape: f"n = {shape.n}",
    ),
    "functions": Comparison("Matrix functions", _functions(), ("torch", LATER, OURS)),
    "eig": Comparison(
        "General eigenproblems, against the host",
        [
            _case(op, batch, n, dtype)
            for op in ON_THE_HOST
            for n, batch in _EIG_SIZES.items()
            for dtype in _THREE_DTYPES
        ],
        ("torch", OURS),
    ),
    "packed": Comparison(
        "LAPACK's packed factors",
        [
            _case(op, batch, n, nrhs=n)
            for op in ("lu", "geqrf", "householder_product", "ormqr")
            for n, batch in {4: 4096, 16: 2048, 64: 256, 512: 8}.items()
        ],
        ("torch", LATER, "JAX", OURS),
    ),
    "lu_solve": Comparison(
        "lu_solve with one column",
        [
            _case("lu_solve", batch, n, adjoint=adjoint)
            for adjoint in (False, True)
            for n in (1, 2, 8, 16, 32, 64, 128, 256)
            for batch in (1, 2, 4, 8, 16, 32, 64, 128, 512, 1024)
        ],
        ("torch", "JAX", *PINNED, OURS),
        is_suite=False,
    ),
    "inv": Comparison(
        "Inverse", [_case("inv", 100_000, n, "complex64") for n in (4, 8, 16, 32)], _WITHOUT_MAGMA, is_suite=False
    ),
    "cholesky": Comparison(
        "Cholesky into preallocated outputs",
        [_case("cholesky", batch, n) for batch, n in ((4096, 32), (1024, 64), (256, 128))],
        ("torch", "torch.compile", "CuPy", "JAX", OURS),
        preallocated=True,
        is_suite=False,
    ),
    "qr": Comparison(
        "QR of one matrix",
        [_case("qr", 1, 2**k, mode=mode) for mode in ("reduced", "complete", "r") for k in (1, *range(3, 14))],
        _WITHOUT_MAGMA,
        is_suite=False,
    ),
    "scaling": Comparison(
        "Ten times the batch",
        [_case("lu_factor", batch * times, n) for batch, n in ((16_384, 32), (16, 512)) for times in (1, 10)],
        ("torch", LATER, OURS),
        is_suite=False,
    ),
    "growth": Comparison(
        "Ten times the batch or the rows, in the other families of ops", _growth(), (OURS,), is_suite=False
    ),
    # It comes late, since three of its kernels have 64 KiB of stack a thread, for which the driver keeps gigabytes.
    "cusolverdx": Comparison(
        "Against cuSolverDx",
        [_case(op, batch, n, mode=mode) for op, mode in dx_shapes.FORMS for n, batch in dx_shapes.BATCHES.items()],
        (DX, OURS),
        band=lambda shape: f"n = {shape.n}",
    ),
}

_COMPARED = {case.problem.op for comparison in COMPARISONS.values() for case in comparison.cases}
COMPARISONS["others"] = Comparison(
    "The ops that no other part has",
    [_case(op, batch, n) for op in OPS if op not in _COMPARED for n, batch in {4: 30_000, 16: 4096, 64: 128}.items()],
    _WITHOUT_MAGMA,
    is_suite=False,
)

# Calls that are followed from an empty kernel cache until their tuned kernels serve.
WARM_UP_CASES = [
    _case("solve", 16_384, 32),
    _case("lu_factor", 1024, 128),
    _case("solve", 64, 216),
    _case("inv", 16, 512),
    _case("qr", 32, 128),
    _case("qr", 2, 1024),
    _case("lstsq", 32, 96, "float64"),
]
