"""Counts and times in words."""

from __future__ import annotations


def duration(us: float) -> str:
    """To two digits, which is all that an estimate has."""
    us = float(f"{us:.2g}")
    scale, unit = (1e6, "s") if abs(us) >= 1e6 else (1e3, "ms") if abs(us) >= 1e3 else (1, "us")
    return f"{us / scale:g} {unit}"


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
