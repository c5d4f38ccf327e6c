"""The names that a piece of Python reads, from its bytecode.

A name that is only assigned, counted up or appended to is mentioned but not read. Such a tally cannot change what the
code does to tensors, so it need not stop a replay. A pattern that some release of Python spells otherwise counts as a
read, which is the safe side.
"""

from __future__ import annotations

import dis
import functools
from types import CodeType
from typing import Any, NamedTuple

_SHUFFLES = ("COPY", "SWAP", "DUP_TOP", "ROT_", "PUSH_NULL", "EXTENDED_ARG", "NOP")
_GLOBALS = ("LOAD_GLOBAL", "LOAD_NAME", "STORE_GLOBAL", "DELETE_GLOBAL", "LOAD_FROM_DICT_OR_GLOBALS")
_CELLS = ("LOAD_DEREF", "STORE_DEREF", "LOAD_CLASSDEREF", "DELETE_DEREF", "LOAD_FROM_DICT_OR_DEREF")
_ATTRIBUTES = ("LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR", "STORE_ATTR", "DELETE_ATTR", "IMPORT_FROM")
_BY_COMPUTED_NAME = frozenset(("getattr", "vars", "__dict__", "attrgetter", "asdict", "astuple", "eval", "globals"))

Mentions = dict[str, bool]  # each name, and whether it is read


class Names(NamedTuple):
    of_globals: Mentions
    of_cells: Mentions
    of_attributes: Mentions  # with its strings, which `getattr` may be given
    imports: tuple[str, ...]

    @property
    def computes_names(self) -> bool:
        return not _BY_COMPUTED_NAME.isdisjoint((*self.of_globals, *self.of_attributes))


@functools.lru_cache(8192)
def names_in(code: CodeType) -> Names:
    """
    >>> def step(self, x):
    ...     self.calls += 1
    ...     self.log.append(x)
    ...     return x * self.rate
    >>> [name for name, is_read in names_in(step.__code__).of_attributes.items() if not is_read]
    ['calls', 'log']
    """
    listed = [each for each in dis.get_instructions(code) if not each.opname.startswith(_SHUFFLES)]
    of_globals: Mentions = {}
    of_cells: Mentions = {}
    of_attributes = dict.fromkeys(_strings_in(code.co_consts), True)
    for at, each in enumerate(listed):
        for kinds, mentions in ((_GLOBALS, of_globals), (_CELLS, of_cells), (_ATTRIBUTES, of_attributes)):
            if each.opname in kinds:
                is_read = not each.opname.startswith(("STORE", "DELETE")) and not _is_tally(
                    each, listed[at + 1 : at + 6]
                )
                mentions[each.argval] = is_read or mentions.get(each.argval, False)
    return Names(of_globals, of_cells, of_attributes, tuple([i.argval for i in listed if i.opname == "IMPORT_NAME"]))


def _strings_in(constants: Any) -> list[str]:
    nested = [text for each in constants if type(each) in (tuple, frozenset) for text in _strings_in(each)]
    return [each for each in constants if type(each) is str and each.isidentifier()] + nested


def _is_tally(load: dis.Instruction, following: list[dis.Instruction]) -> bool:
    if following and following[0].opname in ("LOAD_METHOD", "LOAD_ATTR"):
        return following[0].argval in ("append", "extend")
    words = [*map(_word, following)]
    if words[:3] == ["constant", "+=", "store"]:
        return bool(following[2].argval == load.argval)
    return words == ["constant", "[]", "constant", "+=", "STORE_SUBSCR"]


def _word(instruction: dis.Instruction) -> str:
    name = instruction.opname
    if name in ("LOAD_CONST", "LOAD_SMALL_INT"):
        return "constant"
    if name in ("STORE_ATTR", "STORE_DEREF", "STORE_GLOBAL"):
        return "store"
    return instruction.argrepr if name == "BINARY_OP" else {"INPLACE_ADD": "+=", "BINARY_SUBSCR": "[]"}.get(name, name)
