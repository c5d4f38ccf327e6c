"""Write tables, a rule a line, and replace files so that a reader never meets half of one."""

from __future__ import annotations

import json
import os
from pathlib import Path

from .schema import CHOICE_KEYS, FORMAT, PROVENANCE_KEYS, RANGE_KEYS, Rule, Table, printable


def format_rule(rule: Rule) -> str:
    fields = []
    for key in CHOICE_KEYS + RANGE_KEYS:
        value = getattr(rule, key)
        if value == Rule._field_defaults[key]:
            continue
        if key in CHOICE_KEYS:
            names = ", ".join(str(choice).lower() for choice in value)
            value = names if len(value) == 1 else f"[{names}]"
        fields.append(f"{key}: {value}")
    fields.append(f"use: [{', '.join(map(str, rule.use))}]")
    return "{" + ", ".join(fields) + "}"


def format_table(table: Table) -> str:
    lines = [f"format: {FORMAT}", f"op: {table.op}", "provenance:"]
    for key in PROVENANCE_KEYS:
        if key in table.provenance:  # a JSON string is a YAML string
            lines.append(f"  {key}: {json.dumps(printable(table.provenance[key]), ensure_ascii=False)}")
    lines.append("rules:" if table.rules else "rules: []")
    lines += [f"- {format_rule(rule)}" for rule in table.rules]
    return "\n".join(lines) + "\n"


def replace_file(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        partial.write_text(text, encoding="utf-8", newline="\n")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
