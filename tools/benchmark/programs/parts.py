"""What programs are built from."""

from __future__ import annotations

import importlib
import importlib.util
import itertools
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from types import ModuleType

import torch
from torch import Tensor

# A step does the same work each time. Its results must not depend on a choice that is free, such as a vector's sign.
Step = Callable[[], Sequence[Tensor]]

_EXAMPLES = str(Path(__file__).parents[3] / "examples")
_DRY_RUN_SIZE = 6


class Series:
    """A step whose parts are independent, so that their kernels can be compiled side by side."""

    def __init__(self, parts: Iterable[Step]) -> None:
        self.parts = list(parts)

    def __call__(self) -> Sequence[Tensor]:
        return [result for part in self.parts for result in part()]


class Fed:
    """A step that gets other arguments at each call, as in a training loop. `function` may be wrapped in place."""

    def __init__(self, function: Callable[..., Sequence[Tensor]], draw: Callable[[], Sequence[Tensor]]) -> None:
        self.function, self._unseen = function, draw()
        self._usual = itertools.cycle([draw() for _ in range(4)])

    def __call__(self) -> Sequence[Tensor]:
        return self.function(*next(self._usual))

    def on_unseen(self) -> Sequence[Tensor]:
        """For the check, which a recording that is stale must fail."""
        return self.function(*self._unseen)


class Supply:
    """Inputs on one device. None is made by a factorisation, which would load torch's solvers before a first run."""

    def __init__(self, device: torch.device) -> None:
        self.device = device

    def size(self, full: int, dry_run: int = _DRY_RUN_SIZE) -> int:
        return full if self.device.type == "cuda" else min(full, dry_run)

    def normal(self, *shape: int, dtype: torch.dtype = torch.float32) -> Tensor:
        return torch.randn(shape, dtype=dtype, device=self.device)

    def uniform(self, *shape: int) -> Tensor:
        return torch.rand(shape, dtype=torch.float64, device=self.device)

    def identity(self, n: int) -> Tensor:
        return torch.eye(n, device=self.device)

    def covariance(self, *batch: int, n: int, ridge: float = 0.01) -> Tensor:
        """Of 2n samples, which puts the condition number near 30."""
        samples = self.normal(*batch, 2 * n, n) / (2 * n) ** 0.5
        return samples.mT @ samples + ridge * self.identity(n)


def example(name: str) -> ModuleType:
    """The examples are scripts, which find one another by their folder."""
    sys.path.insert(0, _EXAMPLES)
    try:
        return importlib.import_module(name)
    finally:
        sys.path.remove(_EXAMPLES)


def is_missing(package: str, program: str, say: Callable[[str], None]) -> bool:
    if importlib.util.find_spec(package) is None:
        say(f"{program} is left out: {package} is not installed")
        return True
    try:
        importlib.import_module(package)
    except (AttributeError, ImportError) as error:  # it may need a name that a later torch has dropped
        say(f"{program} is left out: {package} does not load ({error})")
        return True
    return False


def difference(results: Sequence[Tensor], references: Sequence[Tensor]) -> float:
    """The largest relative difference in norm, or NaN if there is one."""
    pairs = zip(results, references, strict=True)
    return torch.stack([((ours - theirs).norm() / theirs.norm()).double() for ours, theirs in pairs]).max().item()
