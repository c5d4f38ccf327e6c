"""The levels of a Householder tree, and the kernels that work on them. tree_io.cuh has the method."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import NamedTuple

from ...core.problem import ITEMSIZE, Gpu
from ..host.arguments import MATRIX, MAX_COUNT, PIVOTS, SCALAR
from ..host.panels import WIDEST, height_class
from ..host.spec import Constants, KernelSpec, source_file, team_constants
from ..host.teams import Team, block_of, ceil_div, power_of_two, tile_elements

_TALLEST, _COLUMN_BYTES = 512, 4096  # of a chunk. A step's time grows with its height, and a lane's registers too.
_NARROWEST = 4
_SPARE_REGISTERS = 48


class Level(NamedTuple):
    """One launch's chunks of one panel."""

    start: int  # the panel's first row and column
    height: int  # that the kernel is compiled for
    # The kernels read the rest under these names.
    chunks: int
    first_chunk: int  # among all the matrix's, each of which has its own factors tau
    chunks_below: int  # of the level before, in this panel
    last_height: int
    head: int  # rows of the matrix's top, which only the root has
    below_head: int
    runs_apart: int

    @property
    def untouched(self) -> int:
        """The rows of a chunk that no lower level has had."""
        return self.head if self.chunks_below else self.height


class Columns(NamedTuple):
    """What a launch multiplies by Q or its adjoint. tree_columns.cuh reads these names."""

    first_column: int = 0
    end_column: int = 0
    kept_rows: int = MAX_COUNT
    column_source_rows: int = 0
    fresh_columns_end: int = 0
    rows_from_above: int = 0
    makes_identity: bool = False
    solves: bool = False


class Tree(NamedTuple):
    """For a matrix that is not wide."""

    rows: int
    n: int
    dtype: str
    width: int  # of a panel

    @classmethod
    def of(cls, rows: int, n: int, dtype: str, gpu: Gpu) -> Tree:
        tree = cls(rows, n, dtype, min(WIDEST, max(_NARROWEST, power_of_two(n))))
        while tree._spec("", tree.height, False, 0).shared_bytes > gpu.shared_memory and tree.width > _NARROWEST:
            tree = tree._replace(width=tree.width // 2)
        return tree

    @property
    def height(self) -> int:
        """Of a full chunk."""
        return min(_TALLEST, _COLUMN_BYTES // ITEMSIZE[self.dtype])

    @property
    def most_columns(self) -> int:
        """The root has room for the head, and as many rows again."""
        return self.height // 2

    @property
    def most_carried(self) -> int:
        """The right-hand sides that the kernel that factors can take along. One more warp must not cost the others
        registers that they need.
        """
        is_crowded = self.width == WIDEST and self.height * ITEMSIZE[self.dtype] == _COLUMN_BYTES
        return 0 if is_crowded else self.width // warps_for(self.width)

    def levels(self) -> Iterator[Level]:
        """Panel by panel, from the leaves to the root."""
        done, height = 0, self.height
        for start in range(0, self.n, self.width):
            head = 32 * ceil_div(self.n - start, 32)
            below_head, runs_apart, below = start + head, self.width, 0
            rows = self.rows - below_head  # that the level has below the head
            while head + rows > height:
                chunks = ceil_div(rows, height)
                last_height = rows - (chunks - 1) * height
                yield Level(start, height, chunks, done, below, last_height, 0, below_head, runs_apart)
                done, below = done + chunks, chunks
                rows = (chunks - 1) * self.width + min(last_height, self.width)
                # With one run left the distance is never used, and might not fit the kernel's 32 bits.
                runs_apart = min(runs_apart * height // self.width, self.rows)
            # A narrow root is quick at any height, so it spares the compiler another kernel.
            root_height = height_class(head + rows) if self.width > 8 else height
            yield Level(start, root_height, 1, done, below, head + rows, head, below_head, runs_apart)
            done += 1

    def factoring(self, level: Level, from_source: bool, keeps_reflectors: bool, carried: Columns | None) -> KernelSpec:
        """It takes the matrix, tau and the source, and then what `going_up` does after those first two, and `info`."""
        settings = {
            "SOURCE_ROWS": level.untouched if from_source else 0,
            "STORED_ROWS": level.height if keeps_reflectors else self.width,
        }
        spec = self._spec("tree_factor", level.height, carried is not None, 1 if carried is None else 5)
        if carried is not None:
            constants = dict(spec.constants) | {"THREADS": spec.threads + 32}
            spec = spec._replace(
                constants=tuple(constants.items()), threads=spec.threads + 32, views=(*spec.views, SCALAR)
            )
        return _with_settings(spec, level, carried or Columns(), settings)

    def going_up(self, level: Level, columns: Columns) -> KernelSpec:
        """It takes the matrix, tau, X, its source, the sums of squares below, and the level's own."""
        return _with_settings(self._spec("tree_apply", level.height, True, 4), level, columns)

    def going_down(self, level: Level, columns: Columns) -> KernelSpec:
        """It takes the matrix, tau and X."""
        return _with_settings(self._spec("tree_apply", level.height, False, 1), level, columns)

    def _spec(self, name: str, height: int, adjoint: bool, further_tensors: int) -> KernelSpec:
        return _spec(name, height, self.width, self.dtype, adjoint, further_tensors)


@functools.cache
def _spec(name: str, height: int, width: int, dtype: str, adjoint: bool, further_tensors: int) -> KernelSpec:
    team, itemsize = Team(32, warps_for(width)), ITEMSIZE[dtype]
    block = block_of(team, tile_elements(height, width), itemsize, width * itemsize)
    registers = (1 + width // team.columns) * height // 32 * itemsize // 4 + _SPARE_REGISTERS
    constants = team_constants(team, block, registers) | {"M": height, "N": width, "ADJOINT": adjoint}
    source, views = source_file(f"householder/{name}.cu"), (MATRIX, PIVOTS, *[MATRIX] * further_tensors)
    return KernelSpec(source, tuple(constants.items()), views, block.threads, 1, width, block.shared_bytes)


def warps_for(width: int) -> int:
    """A warp holds two whole columns, so that each reflector that it reads from shared memory serves twice."""
    return max(width // 2, 4)


_SETTINGS = [name.upper() for name in (*Level._fields[2:], *Columns._fields)]


def _with_settings(spec: KernelSpec, level: Level, columns: Columns, further: Constants | None = None) -> KernelSpec:
    return spec._replace(settings=(*zip(_SETTINGS, (*level[2:], *columns), strict=True), *(further or {}).items()))
