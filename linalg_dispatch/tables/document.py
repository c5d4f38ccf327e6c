"""From a YAML file to a tree of text that remembers its lines, within limits on size and depth.

The tree is built from the parser's events, because YAML's own loaders drop duplicate keys, guess types (`1e5` is text
to them, and `no` is false) and recurse without bound.
"""

from __future__ import annotations

import codecs
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from .schema import TableError

MAX_BYTES = 8 * 2**20
MAX_DEPTH = 20


class Node(NamedTuple):
    value: str | list[Node] | dict[str, Node]  # a mapping's keys are in lower case
    line: int  # of its key, for a value in a mapping
    size: int  # about as many bytes as it would take with every alias written out
    depth: int


def read_document(path: Path) -> Node:
    text = _read_text(path)
    try:
        events = yaml.parse(text, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        builder = _Builder(path, events)
        documents = [builder.node(next(events), 0) for event in events if isinstance(event, yaml.DocumentStartEvent)]
    except yaml.MarkedYAMLError as error:
        start = f" ({error.context} from line {error.context_mark.line + 1})" if error.context_mark else ""
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        indent = "".join(text.splitlines()[line - 1 : line]).lstrip(" ")
        cause = (
            "it is indented with a tab, where YAML needs spaces" if indent[:1] == "\t" else f"{error.problem}{start}"
        )
        raise TableError(path, line, f"not valid YAML: {cause}") from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise TableError(path, line, f"not valid YAML: {error.reason}") from None
    documents = [document for document in documents if document.value != ""]
    if not documents:
        raise TableError(path, 1, "the file is empty")
    if len(documents) > 1:
        raise TableError(path, documents[1].line, "a second YAML document: a file holds one table")
    return documents[0]


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise TableError(path, 1, f"cannot be read: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise TableError(path, 1, "the file is larger than 8 MB")
    encoding = "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    try:
        return data.decode(encoding).replace("\N{NO-BREAK SPACE}", " ")
    except UnicodeDecodeError as error:
        raise TableError(path, data.count(b"\n", 0, error.start) + 1, "not UTF-8 text: save it as UTF-8") from None


class _Builder:
    def __init__(self, path: Path, events: Iterator[Any]) -> None:
        self.path = path
        self.events = events
        self.anchors: dict[str, Node] = {}

    def node(self, event: Any, level: int) -> Node:
        line = event.start_mark.line + 1
        if isinstance(event, yaml.ScalarEvent):
            node = Node(event.value.strip(), line, len(event.value) + 1, 0)
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise TableError(self.path, line, f"the alias *{event.anchor} names nothing that ends above it")
            node = self.anchors[event.anchor]
            self._check_depth(level + node.depth, line)
            return node._replace(line=line)
        else:
            node = self._collection(event, level + 1, line)
        if event.anchor:
            self.anchors[event.anchor] = node
        return node

    def _collection(self, start: Any, level: int, line: int) -> Node:
        self._check_depth(level, line)
        items: list[Node] = []
        size = depth = 0
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            item = self.node(event, level)
            items.append(item)
            size, depth = size + item.size, max(depth, item.depth)
            if size > MAX_BYTES:
                raise TableError(self.path, item.line, "aliases expand to more than 8 MB")
        return Node(
            self._mapping(items) if isinstance(start, yaml.MappingStartEvent) else items, line, size + 1, depth + 1
        )

    def _mapping(self, items: list[Node]) -> dict[str, Node]:
        mapping: dict[str, Node] = {}
        for key, item in zip(items[::2], items[1::2], strict=True):
            if not isinstance(key.value, str):
                raise TableError(self.path, key.line, "a key must be a plain name")
            name = key.value.lower()
            if name in mapping:
                raise TableError(self.path, key.line, f"duplicate key {name!r}, first on line {mapping[name].line}")
            mapping[name] = item if item.line == key.line else item._replace(line=key.line)
        merged = mapping.pop("<<", None)  # YAML's way to inherit the keys of another mapping
        if merged is None:
            return mapping
        if not isinstance(merged.value, dict):
            raise TableError(self.path, merged.line, "'<<' takes one mapping")
        return merged.value | mapping

    def _check_depth(self, depth: int, line: int) -> None:
        if depth > MAX_DEPTH:
            raise TableError(self.path, line, f"nested deeper than {MAX_DEPTH} levels")
