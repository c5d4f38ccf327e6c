"""The dispatch key, and the names that every layer shares. Pure Python."""

from __future__ import annotations

from typing import Any, NamedTuple

ITEMSIZE = {"float32": 4, "float64": 8, "complex64": 8, "complex128": 16}
RANKED_OPTIONS = ("adjoint", "mode")  # those that the table format has a key for
SMALL_SIDE = 64  # of a product: beyond it, cuBLAS fills its tiles

# Each backend, with the variants that a table may ask for as "backend:variant".
BACKENDS: dict[str, tuple[str, ...]] = {
    "custom": ("packed", "spread", "serial", "streamed", "blocked", "tree"),
    "cublas_batched": (),
    "cusolver_batched": (),
    "triangular": (),
    "magma": (),
    "torch": (),
    "cusolver_looped": (),
    "cupy": (),
    "composite": (),
    "host": (),
}

ONE_LAUNCH = ("packed", "spread", "serial", "streamed")  # the variants that are one kernel, behind the same host code

DEFAULTS: dict[str, dict[str, Any]] = {}  # of each op's options, entered when its record is registered


class Problem(NamedTuple):
    """What decides the route of a call. Memory layout is no part of it: every backend takes any strides."""

    op: str
    batch: int  # matrices, after broadcasting
    n: int  # columns of the matrix
    rows: int
    dtype: str
    nrhs: int = 0  # right-hand sides a matrix: columns of B, or its rows if not `left`
    adjoint: bool = False
    mode: str = ""
    shared: bool = False  # a matrix serves several entries of the batch

    # The rest can veto a backend, but no table ranks by it.
    left: bool = True
    upper: bool = False
    unitriangular: bool = False
    pivot: bool = True
    keep_factors: bool = False  # the op also returns LU and pivots, for a backward pass
    others: tuple[tuple[str, Any], ...] = ()  # the options that have no field, by name

    @classmethod
    def of(cls, op: str, batch: int, n: int, rows: int, dtype: str, nrhs: int, options: dict[str, Any]) -> Problem:
        if cls._field_defaults.keys() >= options.keys():
            return cls(op, batch, n, rows, dtype, nrhs, **options)
        fields = {name: value for name, value in options.items() if name in cls._fields}
        others = tuple([(name, value) for name, value in options.items() if name not in fields])
        return cls(op, batch, n, rows, dtype, nrhs, others=others, **fields)

    @property
    def is_complex(self) -> bool:
        return self.dtype.startswith("complex")

    def option(self, name: str) -> Any:
        """One that `as_ranked` has dropped has its default."""
        return getattr(self, name) if name in self._fields else (DEFAULTS.get(self.op, {}) | dict(self.others))[name]

    def at_batch(self, batch: int, nrhs: int | None = None) -> Problem:
        """With a batch of 0, it is the key for all that does not depend on the batch. `_replace` takes 2 us more."""
        return tuple.__new__(Problem, (self[0], batch, *self[2:5], self.nrhs if nrhs is None else nrhs, *self[6:]))

    def at_order(self, n: int) -> Problem:
        """For a square matrix of that order, whatever the batch and the right-hand sides."""
        return tuple.__new__(Problem, (self[0], 0, n, n, self[4], 0, *self[6:]))

    def as_one_matrix(self) -> Problem:
        """For a shared matrix: with the right-hand sides of the whole batch side by side."""
        return self._replace(batch=1, nrhs=self.batch * self.nrhs, shared=False)

    def as_ranked(self) -> Problem:
        """As tables see it: with the defaults of the fields that they do not rank by."""
        ranked = (*RANKED_OPTIONS, "nrhs", "shared")
        return self._replace(**{name: value for name, value in self._field_defaults.items() if name not in ranked})

    def as_dict(self) -> dict[str, Any]:
        """For JSON: the fields, and each of the `others` as if it were one."""
        fields = self._asdict()
        others = fields.pop("others")
        return fields | dict(others)

    def __str__(self) -> str:
        """Such as `lu_solve 512 x 32 x 32 float32 nrhs=1 adjoint`. Every message and report names a problem so."""
        words = [f"{self.op} {self.batch} x {self.rows} x {self.n} {self.dtype}"]
        values, usual = self.as_dict(), self._field_defaults
        for name in (name for name in values if name in usual or name not in self._fields):
            if values[name] != usual.get(name, False):
                words.append(name if values[name] is True else f"{name}={values[name]}")
        return " ".join(words)


def is_small_product(rows: int, inner: int, columns: int) -> bool:
    """One of its three sizes may be long."""
    if rows > SMALL_SIDE:
        return inner <= SMALL_SIDE and columns <= SMALL_SIDE
    return inner <= SMALL_SIDE or columns <= SMALL_SIDE


class Candidate(NamedTuple):
    """A backend, and optionally one of its variants."""

    backend: str
    variant: str = ""

    def __str__(self) -> str:
        return f"{self.backend}:{self.variant}" if self.variant else self.backend

    @classmethod
    def parse(cls, name: str) -> Candidate:
        backend, _, variant = name.partition(":")
        if backend not in BACKENDS:
            raise ValueError(f"unknown backend {backend!r}: choose from {', '.join(BACKENDS)}")
        if variant and variant not in BACKENDS[backend]:
            known = ", ".join(BACKENDS[backend]) or "none"
            raise ValueError(f"backend {backend!r} has no variant {variant!r}: its variants are {known}")
        return cls(backend, variant)


TORCH = Candidate("torch")


class Gpu(NamedTuple):
    """What selection needs to know of a GPU, whether or not it is in this machine."""

    name: str
    capability: tuple[int, int]
    shared_memory: int  # bytes that one block may opt in to
    multiprocessors: int
