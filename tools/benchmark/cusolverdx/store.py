"""A folder of built kernels, which may be carried to another machine. Each is a cubin and a description in JSON."""

from __future__ import annotations

import json
from pathlib import Path
from typing import NamedTuple

from ..workers import ROOT
from .shapes import Kernel, Shape

USUAL_FOLDER = ROOT / "build" / "cusolverdx"


class Built(NamedTuple):
    kernel: Kernel  # settled
    version: str  # of cuSolverDx
    cubin: bytes


def save(folder: Path, asked: Kernel, capability: tuple[int, int], built: Built) -> None:
    path, settled = _path(folder, asked, capability), built.kernel
    description = {"source": asked.program.digest(), "version": built.version, "workspace": settled.workspace}
    folder.mkdir(parents=True, exist_ok=True)
    path.with_suffix(".cubin").write_bytes(built.cubin)
    path.write_text(json.dumps(description | {"shape": settled.shape._asdict()}))


def load(folder: Path, asked: Kernel, capability: tuple[int, int]) -> Built | None:
    """None unless it was built for that GPU, from today's source and shape."""
    path = _path(folder, asked, capability)
    try:
        description, cubin = json.loads(path.read_text()), path.with_suffix(".cubin").read_bytes()
    except (FileNotFoundError, json.JSONDecodeError):
        return None
    if description["source"] != asked.program.digest():
        return None
    settled = asked._replace(shape=Shape(**description["shape"]), workspace=description["workspace"])
    return Built(settled, description["version"], cubin)


def _path(folder: Path, kernel: Kernel, capability: tuple[int, int]) -> Path:
    return folder / "{}-sm_{}{}.json".format(kernel.name, *capability)
