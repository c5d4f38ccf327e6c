"""`explain`: what a call would run on, and why."""

from __future__ import annotations

import math
import operator
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch

from .. import tables
from ..backends import get_backend
from ..backends.base import Target
from ..core.op import OPS, Op
from ..core.problem import TORCH, Candidate, Problem
from ..core.request import DTYPES, HALF_NAMES
from ..cuda import devices
from ..tables import measurements, spelling
from ..tables.measurements import Measurement
from ..tables.schema import printable
from ..tables.writing import format_rule
from . import selection
from .scopes import pinned, widening_note

_MATCHED = {"name": "for this GPU", "architecture": "for this GPU's architecture", "default": "the default"}
_SHORT_DTYPES = {"fp16": "float16", "f16": "float16", "bf16": "bfloat16"}
_SHAPE_KEYS = ("batch", "rows", "n", "nrhs", "adjoint", "mode", "shared")


class Option(NamedTuple):
    """A candidate, in the order in which the dispatcher tries them."""

    name: str
    veto: str | None
    nearest: dict[str, Any] | None  # its measurement at the most similar shape


class Explanation(NamedTuple):
    """Print it to read it."""

    backend: str | None  # None if the call would raise, as when the pinned backend is vetoed
    variant: str
    note: str
    problem: Problem
    device: str
    remarks: tuple[str, ...] = ()
    table: str | None = None
    line: int | None = None
    rule: str | None = None
    candidates: tuple[Option, ...] = ()
    far: bool = False  # a table answers, but nothing like the problem was measured for it

    def as_dict(self) -> dict[str, Any]:
        """The same, ready for JSON."""
        lists = {"remarks": list(self.remarks), "candidates": [option._asdict() for option in self.candidates]}
        return self._asdict() | {"problem": self.problem.as_dict()} | lists

    def __str__(self) -> str:
        pick = str(Candidate(self.backend, self.variant)) if self.backend else "nothing: the call would raise"
        lines = [f"{self.problem} on {self.device}"]
        lines += [f"  runs on  {pick}", *([f"  note     {self.note}"] if self.note else [])]
        if self.table:
            lines += [f"  table    {self.table}, line {self.line}", f"  rule     {self.rule}"]
        lines += [f"  {remark}" for remark in self.remarks]
        if self.candidates:
            lines.append("  candidates, in the order tried:")
            lines += [
                f"    {option.name:18}{_verdict(option, pick, self.problem)}".rstrip() for option in self.candidates
            ]
        encoding = getattr(sys.stdout, "encoding", None) or "utf-8"  # which may lack a letter of a table's note
        return "\n".join(map(printable, lines)).encode(encoding, "backslashreplace").decode(encoding)

    def __repr__(self) -> str:
        return str(self)


def explain(
    shape: Sequence[int] | torch.Tensor,
    op: str = "lu_solve",
    *,
    dtype: torch.dtype | str | None = None,
    adjoint: bool = False,
    nrhs: int = 1,
    mode: str | None = None,
    shared: bool = False,
    pivot: bool = True,
    device: torch.device | str | int | None = None,
) -> Explanation:
    """What `op` would run on for a matrix operand of this shape, and why. It runs, compiles and waits for nothing.

    `shape` is (*, m, n), or a tensor, which brings its own dtype and device. For a shape they default to float32 and
    the current GPU. `device` may name a GPU that is not here, such as "H100". `nrhs` counts the right-hand sides, and
    `shared` means that one matrix serves the whole batch. `adjoint`, `mode` and `pivot` are the op's own options.

    Print the result, or read its `.backend`, `.variant` or `.as_dict()`. Raises `ValueError` for an unknown op, dtype
    or device, and for a shape or an option that the op does not take.

    >>> import torch, linalg_dispatch as ld
    >>> ld.explain((4096, 32, 32), "solve", device="H100").backend
    'custom'
    """
    if isinstance(shape, torch.Tensor):
        dtype, device = dtype or shape.dtype, shape.device if device is None else device
        shape = shape.shape
    sizes, dtype_name = tuple(map(operator.index, shape)), _dtype_name(dtype or "float32")
    passed_on = _passed_on(op)
    source = next((record for record in OPS.values() if passed_on in record.read_by and len(sizes) > 1), None)
    if passed_on and not source:
        *outer, rows, n = (1, 1, *sizes)
        problem = Problem(op=passed_on, batch=math.prod(outer), n=n, rows=rows, dtype=dtype_name)
        return _by_torch(problem, device, f"This library has no {passed_on} of its own, so every call goes to torch.")
    given: dict[str, Any] = {"adjoint": True} if adjoint else {}
    given |= ({} if mode is None else {"mode": mode}) | ({} if pivot else {"pivot": False})
    record = source or OPS[spelling.parse_op(op)]
    widened = widening_note(dtype_name) if dtype_name in HALF_NAMES.values() and not record.is_optional else ""
    dtype_name = "float32" if widened else dtype_name
    problem = _problem(record, sizes, dtype_name, operator.index(nrhs), bool(shared), given)
    if dtype_name not in DTYPES:
        return _by_torch(problem, device, f"No backend serves {record.name} in that dtype: {dtype_name} goes to torch.")
    if 0 in (problem.batch, problem.n, problem.rows, nrhs):
        return _by_torch(problem, device, "Empty operands go to torch.")
    pin = selection.governing(pinned.get(), record.name)
    if record.is_optional and len(sizes) == 2 and pin is None:
        return _by_torch(problem, device, "It is no batch, so it goes to torch.")

    target, where, remarks = _target(device)
    if not record.in_torch:
        remarks.append(f"This torch has no {record.name}, so the backend `torch` builds it from other functions.")
    if source:
        remarks.append(f"This is for the forms of {passed_on} that call {source.name}. Most others go to torch.")
    ranking = tables.Ranking(())
    with tables.asking_only():
        order = dict.fromkeys(selection.candidates(problem, target, pin))
        if pin is not None:
            remarks.append("use_backend pins it, so no table is asked.")
        elif target.gpu is not None:
            ranking = tables.lookup(target.gpu, problem)
            remarks += _table_remarks(ranking, target, problem)
    measured = _nearest(ranking, problem)
    if far := _is_far(ranking, problem, measured):
        remarks.append("This is far from any measurement. `linalg-dispatch sweep --trace` measures a program's shapes.")
    nearest = {m.candidate: _fields(m) for m in measured}
    if stock := nearest.pop(measurements.STOCK, None):
        remarks.append(f"For comparison, torch's own function: {_timing(stock, problem)}.")
    if ranking.rule and problem.shared not in ranking.rule.shared:
        remarks.append("The shared matrix counts as one matrix with the columns of the whole batch.")
    vetoes = {c: selection.veto(c, problem, target, pin is not None) for c in order}
    pick = next((c for c in order if vetoes[c] is None), TORCH if record.is_optional else None)
    vetoes |= {c: selection.veto(c, problem, target) for c in nearest if c not in order}  # variants that lost
    note = get_backend(pick.backend).note(problem) if pick and target.gpu else ""
    note = "; ".join(filter(None, (selection.noted(note, pinned.get(), record.name), widened)))
    options = tuple(Option(str(c), veto, nearest.get(c)) for c, veto in vetoes.items())
    backend, variant = pick or (None, "")
    found = Explanation(backend, variant, note, problem, where, tuple(remarks), candidates=options, far=far)
    if ranking.rule is None or ranking.source is None:
        return found
    return found._replace(table=str(ranking.source.path), line=ranking.rule.line, rule=format_rule(ranking.rule))


def _passed_on(op: str) -> str | None:
    """The name, if it is that of a function of torch.linalg that is none of our ops."""
    name = op.strip().lower()
    is_torchs = not name.startswith("_") and callable(getattr(torch.linalg, name, None))
    return name if is_torchs and name.removesuffix("_ex") not in OPS else None


def _dtype_name(dtype: torch.dtype | str) -> str:
    """Of any dtype that torch has."""
    name = str(dtype).strip().lower().removeprefix("torch.")
    found = vars(torch).get(_SHORT_DTYPES.get(name, name))
    return str(found).removeprefix("torch.") if isinstance(found, torch.dtype) else spelling.parse_dtype(name)


def _by_torch(problem: Problem, device: torch.device | str | int | None, reason: str) -> Explanation:
    return Explanation("torch", "", "", problem, _target(device)[1], (reason,))


def _problem(op: Op, sizes: tuple[int, ...], dtype: str, nrhs: int, shared: bool, given: dict[str, Any]) -> Problem:
    """`given` has the options that the caller set."""
    if len(sizes) < 2 or min(sizes) < 0:
        raise ValueError(f"{sizes} is not the shape of a matrix, or of a batch of them")
    if nrhs < 0:
        raise ValueError(f"nrhs is {nrhs}, and cannot be negative")
    if not op.takes(*sizes[-2:]):
        raise ValueError(f"{op.name} takes {op.matrices}, and these are {sizes[-2]} x {sizes[-1]}")
    if (shared and not op.broadcasts) or (nrhs != 1 and not op.has_rhs):
        raise ValueError(f"{op.name} has no {'shared' if shared else 'nrhs'}")
    options = {}
    for name, value in given.items():
        if option := op.option(name):
            options[name] = spelling.parse_name(value, option.choices, name) if option.choices else value
        elif not any((other := peer.option(name)) and other.default == value for peer in OPS.values()):
            raise ValueError(f"{op.name} has no {name}")  # a default asks for nothing, so any op takes it
    batch = math.prod(sizes[:-2])
    return op.problem(batch, sizes[-1], sizes[-2], dtype, nrhs * op.has_rhs, shared=shared and batch > 1, **options)


def _target(device: torch.device | str | int | None) -> tuple[Target, str, list[str]]:
    """The target, its name, and what to say of it."""
    if device is None and not torch.cuda.is_available():
        remark = 'There is no GPU here, so this answers for the default table. Name one with device="H100".'
        return Target(None, devices.UNKNOWN_GPU), devices.UNKNOWN_GPU.name, [remark]
    if isinstance(device, str) and device.partition(":")[0].lower() not in ("cpu", "cuda", "meta", "mps", "xpu"):
        named = devices.gpu_named(device)
        return Target(None, named), named.name, ["The GPU is only named, so every backend counts as installed."]
    if isinstance(device, int):
        device = torch.device("cuda", device)
    elif not isinstance(device, torch.device):
        device = torch.device((device or "cuda").lower())
    if device.type == "cuda":
        if (device.index or 0) >= torch.cuda.device_count():
            raise ValueError(f'there is no device {device} here: name a GPU instead, as in device="H100"')
        device = torch.device("cuda", torch.cuda.current_device() if device.index is None else device.index)
    gpu = devices.gpu_of(device)
    if gpu is None:
        return Target(device, None), str(device), ["Tensors that are not on an NVIDIA GPU go to torch, unless pinned."]
    return Target(device, gpu), gpu.name, []


def _table_remarks(ranking: tables.Ranking, target: Target, problem: Problem) -> list[str]:
    assert target.gpu is not None
    if ranking.source is None:
        return ["No table covers the problem, so the backends are tried in their built-in order."]
    made = ranking.source.table.provenance
    origin = f", measured on {made['gpu']}" if "gpu" in made else ""
    remarks = [f"The table is {_MATCHED[ranking.source.match]}{origin}. {made.get('note', '')}".strip()]
    if target.device is not None and (advice := tables.advice(target.gpu, problem.op)):
        remarks.append(advice[0].upper() + advice[1:])
    return remarks


def _nearest(ranking: tables.Ranking, problem: Problem) -> list[Measurement]:
    if ranking.source is None:
        return []
    _, found = measurements.read_or_warn(measurements.path_for(ranking.source.path.parent, problem.op))
    return measurements.nearest(found, problem)


def _is_far(ranking: tables.Ranking, problem: Problem, nearest: list[Measurement]) -> bool:
    """Of a table that comes without measurements, only the default is known to have had none."""
    if not nearest:
        return ranking.source is not None and ranking.source.match == "default"
    return all(measurements.is_far(problem, m.problem) for m in nearest)


def _fields(m: Measurement) -> dict[str, Any]:
    times = ("status", "wall_us", "host_us", "device_us")
    return {key: getattr(m.problem, key) for key in _SHAPE_KEYS} | {key: getattr(m, key) for key in times}


def _verdict(option: Option, pick: str, problem: Problem) -> str:
    if option.veto:
        return f"vetoed: {option.veto}"
    if option.nearest is None:
        return "runs" if option.name == pick else "could run"
    return _timing(option.nearest, problem)


def _timing(near: dict[str, Any], problem: Problem) -> str:
    text = {
        measurements.TIMED: "{wall_us:.1f} us (host {host_us:.1f}, device {device_us:.1f})",
        measurements.PREDICTED: "not timed: predicted to take {wall_us:.0f} us",
        measurements.FAILED: "failed in the sweep",
    }[near["status"]]
    return f"{text.format(**near)} at {problem.as_ranked()._replace(**{key: near[key] for key in _SHAPE_KEYS})}"
