"""The problems that cuSolverDx is timed on, and how its kernel for each is launched."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from linalg_dispatch.cuda.program import Program

SOURCE = Path(__file__).with_name("around_cusolverdx.cu")
BATCHES = {8: 131_072, 16: 65_536, 32: 16_384, 64: 4096, 128: 1024}  # at each order, in float32

Form = tuple[str, str]  # an op and its mode


class Shape(NamedTuple):
    matrices: int = 0  # in a block. A zero, here or in `threads`, takes the library's suggestion.
    threads: int = 0
    padded: bool = True  # by one element a column, against bank conflicts
    by_rows: bool = False
    by_thread: bool = False  # each thread has a matrix in its registers


_USUAL, _DENSE, _BY_ROWS = Shape(), Shape(padded=False), Shape(by_rows=True)

# The fastest layout and launch shape on an H100, with cuSolverDx 0.6.0, at each order of BATCHES.
# The forms are in the order of `Form` in the source.
_FASTEST: dict[Form, tuple[Shape, ...]] = {
    ("cholesky", ""): (Shape(16, 128), Shape(8, 128), _DENSE, Shape(1, 64), Shape(1, 256)),
    ("lu_factor", ""): (_USUAL, _USUAL, _BY_ROWS, Shape(1, 256), _BY_ROWS),
    ("solve", ""): (Shape(16, 128), Shape(2, 32), _BY_ROWS, Shape(1, 256), _BY_ROWS),
    ("qr", "r"): (_USUAL, _USUAL, _USUAL, _DENSE, _DENSE),
    ("qr", "reduced"): (_USUAL, Shape(2, 32), _USUAL, _DENSE, _DENSE),
    ("eigh", ""): (_USUAL, Shape(2, 32), Shape(2, 32), _USUAL, _DENSE),
    ("eigvalsh", ""): (_DENSE, _USUAL, _USUAL, _USUAL, _USUAL),
    ("svd", ""): (Shape(32, 32), Shape(2, 32), _USUAL, _USUAL, _USUAL),
    ("svdvals", ""): (Shape(128, 128, padded=False, by_thread=True), _DENSE, _DENSE, _USUAL, _USUAL),
}
FORMS = tuple(_FASTEST)


class Kernel(NamedTuple):
    op: str
    mode: str
    n: int
    shape: Shape
    workspace: int = 0  # elements a block, which the library states

    @property
    def name(self) -> str:
        return "-".join(filter(None, (self.op, self.mode, str(self.n))))

    @property
    def shared_bytes(self) -> int:
        """As the entry point lays them out. The pivots of LU take the work space's place."""
        if self.shape.by_thread:
            return 0
        vectors = self.shape.matrices * self.n
        tiles = (3 if self.op == "svd" else 1) * vectors * (self.n + self.shape.padded)
        return 4 * (tiles + vectors + max(self.workspace, vectors))

    @property
    def program(self) -> Program:
        sizes = {"FORM": FORMS.index((self.op, self.mode)), "N": self.n, "WORKSPACE": self.workspace}
        shape = {field.upper(): value for field, value in self.shape._asdict().items()}
        return Program(SOURCE, "float32", tuple((sizes | shape).items()))


KERNELS = {
    (op, mode, n): Kernel(op, mode, n, shape)
    for (op, mode), shapes in _FASTEST.items()
    for n, shape in zip(BATCHES, shapes, strict=True)
}
