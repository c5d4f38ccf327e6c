"""A kernel to compile: a source file and the constants that specialise it."""

from __future__ import annotations

import functools
import hashlib
from pathlib import Path
from typing import NamedTuple

_SCALARS = {"float32": "float", "float64": "double", "complex64": "Complex<float>", "complex128": "Complex<double>"}


class Program(NamedTuple):
    source: Path  # its stem names the entry point. It includes headers by their path from the folder above its own.
    dtype: str
    constants: tuple[tuple[str, int], ...]
    settings: tuple[str, ...] = ()  # the integers that a kernel for any layout reads from its argument, in their order
    generated: str = ""  # the text of program.h, for the source that includes it

    @property
    def name(self) -> str:
        return _stem(self.source)

    @property
    def main_file(self) -> str:
        """The source's key among the `files`."""
        return f"{self.source.parent.name}/{self.source.name}"

    def files(self) -> dict[str, str]:
        """The text of the source and of all that it may include, by the name under which it is included."""
        root = self.source.parents[1]
        generated = {"program.h": self.generated, **_included(root, self.generated)} if self.generated else {}
        return {**_texts(root, self.main_file), **generated, "config.h": self._config()}

    def digest(self) -> str:
        """Of the `files`. Every new size needs one, so the sources are hashed once."""
        if self.generated:
            return _digest_of(self.files()).hex()
        return hashlib.sha256(_sources_digest(self.source) + self._config().encode()).hexdigest()

    def _config(self) -> str:
        constants = "".join(
            [
                f"constexpr {'bool' if type(value) is bool else 'int'} {name} = {value:d};\n"
                for name, value in self.constants
            ]
        )
        if self.settings:
            constants += f"struct Settings {{ int {', '.join(self.settings)}; }};\n"
        return f"#pragma once\nnamespace config {{\nusing Scalar = {_SCALARS[self.dtype]};\n{constants}}}\n"


@functools.cache
def _sources_digest(source: Path) -> bytes:
    return _digest_of(_texts(source.parents[1], f"{source.parent.name}/{source.name}"))


def _digest_of(texts: dict[str, str]) -> bytes:
    return hashlib.sha256("\0".join(part for file in sorted(texts.items()) for part in file).encode()).digest()


@functools.cache
def _stem(source: Path) -> str:
    return source.stem


@functools.cache
def _texts(root: Path, name: str) -> dict[str, str]:
    """The file, and the headers that it includes, directly or not."""
    text = (root / name).read_text(encoding="utf-8")
    return {name: text, **_included(root, text)}


def _included(root: Path, text: str) -> dict[str, str]:
    texts: dict[str, str] = {}
    for line in text.splitlines():
        if line.startswith("#include") and ".cuh" in line:
            texts.update(_texts(root, line.split('"')[1]))
    return texts
