"""The levels of a Householder tree, and the kernels that work on them. tree.cuh has the method."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ...core.problem import ITEMSIZE, Gpu
from ..arguments import MATRIX, PIVOTS, View
from ..panels import WIDEST, height_class
from ..spec import FOLDER, Constants, KernelSpec, team_constants
from ..teams import Team, block_of, ceil_div, power_of_two, tile_elements

_COLUMN_BYTES = 4096  # of a chunk: 32 registers a lane
_NARROWEST = 4
_REGISTERS = 128  # for two columns and a reflector


class Level(NamedTuple):
    """One launch's chunks of one panel."""

    start: int  # the panel's first row and column
    chunks: int
    first_chunk: int  # among all the matrix's, each of which has its own factors tau
    height: int  # that the kernel is compiled for
    last_height: int
    head: int  # rows of the matrix's top, which only the root has
    below_head: int
    runs_apart: int

    @property
    def settings(self) -> Constants:
        names = ("chunks", "first_chunk", "last_height", "head", "below_head", "runs_apart")
        return {name.upper(): getattr(self, name) for name in names}


class Tree(NamedTuple):
    """For a matrix that is not wide."""

    rows: int
    n: int
    dtype: str
    width: int  # of a panel

    @classmethod
    def of(cls, rows: int, n: int, dtype: str, gpu: Gpu) -> Tree:
        tree = cls(rows, n, dtype, min(WIDEST, max(_NARROWEST, power_of_two(n))))
        while tree._spec("", tree.height, (), {}).shared_bytes > gpu.shared_memory and tree.width > _NARROWEST:
            tree = tree._replace(width=tree.width // 2)
        return tree

    @property
    def height(self) -> int:
        """Of a full chunk."""
        return _COLUMN_BYTES // ITEMSIZE[self.dtype]

    @property
    def most_columns(self) -> int:
        """The root has room for the head, and as many rows again."""
        return self.height // 2

    def levels(self) -> Iterator[Level]:
        """Panel by panel, from the leaves to the root."""
        done = 0
        for start in range(0, self.n, self.width):
            head = 32 * ceil_div(self.n - start, 32)
            below_head, runs_apart = start + head, self.width
            rows = self.rows - below_head  # that the level has below the head
            while head + rows > self.height:
                chunks = ceil_div(rows, self.height)
                last_height = rows - (chunks - 1) * self.height
                yield Level(start, chunks, done, self.height, last_height, 0, below_head, runs_apart)
                done += chunks
                rows = (chunks - 1) * self.width + min(last_height, self.width)
                # With one run left the distance is never used, and might not fit the kernel's 32 bits.
                runs_apart = min(runs_apart * self.height // self.width, self.rows)
            yield Level(start, 1, done, self._root_height(head + rows), head + rows, head, below_head, runs_apart)
            done += 1

    def factoring(self, level: Level, from_source: bool) -> KernelSpec:
        """`from_source` says that no panel has come before, so that untouched rows are in the user's tensor."""
        settings = level.settings | {"SOURCE_ROWS": self._untouched(level) if from_source else 0}
        return self._spec("tree_factor", level.height, (MATRIX, PIVOTS, MATRIX), settings)

    def going_up(self, level: Level, first_column: int, from_source: bool) -> KernelSpec:
        """Multiplies by the level's part of Q^H."""
        settings = {"FIRST_COLUMN": first_column, "SOURCE_ROWS": self._untouched(level) if from_source else 0}
        return self._applying(level, True, settings)

    def going_down(self, level: Level, first_column: int, fresh_end: int, identity: bool) -> KernelSpec:
        """Multiplies by its part of Q. Columns before `fresh_end` are the identity's, or else zero below row n."""
        is_root = level.head > 0
        from_above = self.width if not is_root else 0 if identity else self.n - level.start
        settings = {"FIRST_COLUMN": first_column, "FRESH_COLUMNS_END": fresh_end, "ROWS_FROM_ABOVE": from_above}
        return self._applying(level, False, settings | {"MAKES_IDENTITY": identity and is_root})

    def _root_height(self, rows: int) -> int:
        """A narrow root is quick at any height, so it spares the compiler another kernel."""
        return height_class(rows) if self.width > 8 else self.height

    def _untouched(self, level: Level) -> int:
        """The rows of a chunk that no lower level has had."""
        return level.height if level.runs_apart == self.width else level.head

    def _applying(self, level: Level, adjoint: bool, given: Constants) -> KernelSpec:
        names = ("FIRST_COLUMN", "SOURCE_ROWS", "FRESH_COLUMNS_END", "ROWS_FROM_ABOVE", "MAKES_IDENTITY")
        settings = level.settings | dict.fromkeys(names, 0) | given
        return self._spec("tree_apply", level.height, (MATRIX, PIVOTS, MATRIX, MATRIX), settings, adjoint)

    def _spec(
        self, name: str, height: int, views: tuple[View, ...], settings: Constants, adjoint: bool = False
    ) -> KernelSpec:
        """A warp holds two whole columns, so that each reflector that it reads from shared memory serves twice."""
        team, itemsize = Team(32, warps_for(self.width)), ITEMSIZE[self.dtype]
        block = block_of(team, tile_elements(height, self.width), itemsize, self.width * itemsize)
        constants = team_constants(team, block, _REGISTERS) | {"M": height, "N": self.width, "ADJOINT": adjoint}
        source = FOLDER / f"householder/{name}.cu"
        spec = KernelSpec(source, tuple(constants.items()), views, block.threads, 1, self.width, block.shared_bytes)
        return spec._replace(settings=tuple(settings.items()))


def warps_for(width: int) -> int:
    return max(width // 2, 4)
