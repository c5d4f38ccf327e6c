"""From a tape to a program."""

from __future__ import annotations

import functools
import math
import string
from collections.abc import Sequence
from typing import Any

import torch

from ..core import torch_recording
from ..recording.operators import traits_of, value_named
from ..recording.player import Player
from ..recording.refusal import Refusal
from ..recording.simplifying import simplify
from ..recording.tape import Origin, Pseudo, Ref, Slot, Step, bytes_of
from . import primitives
from .program import C_TYPES, Array, Check, Kind, Literal, Op, Program, Role, View, copy
from .rules import LOOPS, TRUNCATED_QUOTIENT, Map, Reduce
from .tracing import rule_name

LARGEST_TENSOR = 2**15  # elements of one problem
_UNCAST = ("condition", "mask")


def lower(
    steps: list[Step], slots: list[Slot], given: dict[int, Array], wanted: Sequence[tuple[Ref, Role]], checks: bool
) -> Program:
    """`given` has the operands, by slot. Those that the steps do not read are left out. Raises Refusal."""
    steps = [step for step in steps if checks or not _is_a_check(step)]
    once, steps, slots, renamed = simplify(steps, slots, {ref.slot for ref, _ in wanted}, primitives.operator)
    wanted = [(ref._replace(slot=renamed.get(ref.slot, ref.slot)), role) for ref, role in wanted]
    read = {ref.slot for step in steps for ref in step.refs()} | {ref.slot for ref, _ in wanted}
    player = Player(slots, {})
    player.play_all(once, read)
    lowering = _Lowering(slots, given, player, read)
    for step in steps:
        try:
            lowering.add(step)
        except Refusal as refusal:
            raise Refusal(str(refusal), step.line) from None
    results = [lowering.result(ref, role) for ref, role in wanted]
    used = {view.array for op in lowering.ops for view in op.views}
    return Program([array for array in given.values() if array in used], results, [*lowering.ops], lowering.checks)


def _is_a_check(step: Step) -> bool:
    return step.op is primitives.operator and step.args[0].startswith("check")


class _Lowering:
    def __init__(self, slots: list[Slot], given: dict[int, Array], constants: Player, read: set[int]) -> None:
        self.ops: list[Op] = []
        self.checks: list[Check] = []
        self._slots, self._arrays, self._constants, self._read = slots, dict(given), constants, read
        self._by_data: dict[tuple[bytes, torch.dtype], Array] = {}

    def result(self, ref: Ref, role: Role) -> Array:
        array = Array(role, _served(ref.dtype), ref.shape)
        strides = tuple([math.prod(ref.shape[dim + 1 :]) for dim in range(len(ref.shape))])
        if array.size:
            self.ops.append(copy(View(array, 0, ref.shape, strides, ref.dtype), self._operand(ref)))
        return array

    def add(self, step: Step) -> None:
        name = "" if isinstance(step.op, Pseudo) else rule_name(traits_of(step.op).name)
        if step.op is primitives.operator:
            self._primitive(step)
        elif all(ref.slot in self._constants.blocks for ref in step.refs()):
            self._fill_with_constants(step, name)
            return
        elif isinstance(rule := LOOPS.get(name), Map):
            is_truncated = value_named("rounding_mode", *step[:3]) == "trunc"
            self._map(step, TRUNCATED_QUOTIENT if is_truncated else rule)
        elif isinstance(rule, Reduce):
            self._reduce(step, rule)
        else:
            raise Refusal(f"`{name}` is not among the ops that are fused")
        for slot in step.written:
            self._constants.blocks.pop(slot, None)

    # Tensors.

    def _view(self, ref: Ref) -> View:
        if ref.slot not in self._arrays:
            slot = self._slots[ref.slot]
            if slot.origin is not Origin.MADE or slot.on_host:
                raise Refusal("it uses a tensor on the host: move that to the GPU")
            self._arrays[ref.slot] = Array(Role.TEMPORARY, _served(ref.dtype), (-(-slot.size // ref.dtype.itemsize),))
        array = self._arrays[ref.slot]
        if _served(ref.dtype) != array.dtype and not _are_counterparts(ref.dtype, array.dtype):
            raise Refusal("it views a tensor as another dtype")
        if max(math.prod(ref.shape), array.size * (array.role is not Role.SHARED)) > LARGEST_TENSOR:
            raise Refusal(f"it has a tensor of over {LARGEST_TENSOR} elements")
        return View(array, ref.offset // ref.dtype.itemsize, *ref[2:])

    def _operand(self, ref: Ref) -> View | Literal:
        """A constant whose elements are all alike is a literal."""
        if ref.slot not in self._constants.blocks:
            return self._view(ref)
        tensor = self._constants.tensor(ref)
        distinct = tensor[tuple([slice(None if stride else 1) for stride in ref.strides])]
        data, size = bytes_of(distinct), _served(ref.dtype).itemsize
        if data and data == data[:size] * (len(data) // size):
            return Literal(torch.frombuffer(bytearray(data[:size]), dtype=ref.dtype).item(), ref.dtype)
        return self._constant(data, ref.dtype, tuple(distinct.shape)).expanded(ref.shape)

    def _constant(self, data: bytes, dtype: torch.dtype, shape: tuple[int, ...]) -> View:
        if math.prod(shape) > LARGEST_TENSOR:
            raise Refusal(f"it has a tensor of over {LARGEST_TENSOR} elements")
        array = self._by_data.setdefault((data, dtype), Array(Role.CONSTANT, dtype, (math.prod(shape),), data))
        return View(array, 0, shape, tuple([math.prod(shape[dim + 1 :]) for dim in range(len(shape))]), dtype)

    def _in_memory(self, ref: Ref) -> View:
        if isinstance(found := self._operand(ref), View):
            return found
        data = torch.tensor(found.value, dtype=found.dtype, device="cpu").numpy().tobytes()
        return self._constant(data, ref.dtype, ()).expanded(ref.shape)

    # Steps.

    def _fill_with_constants(self, step: Step, name: str) -> None:
        """A step whose results are constants until they are written. So they need arrays too."""
        self._constants.play(step)
        if not name.startswith("empty"):
            changed = dict.fromkeys([*filter(None, step.made), *[r for r in step.refs() if r.slot in step.written]])
            self.ops += [copy(self._view(ref), self._operand(ref)) for ref in changed if ref.span]

    def _target(self, step: Step) -> Ref:
        return step.made[0] or step.kwargs.get("out") or step.args[0]

    def _map(self, step: Step, rule: Map) -> None:
        target = self._target(step)
        if not target.span:
            return
        names = [*dict.fromkeys(name for _, name, _, _ in string.Formatter().parse(rule.expression) if name)]
        values = {name: {"one": 1, "zero": 0}.get(name, _argument(step, name)) for name in names}
        promoted = [value for name, value in values.items() if name not in (*_UNCAST, "one", "zero", "alpha")]
        is_natural = step.made[0] is not None and not rule.keeps_dtype
        dtype = (
            target.dtype if is_natural or not promoted or "src" in values or "value" in values else _common(promoted)
        )
        if rule.expression.startswith("angle") or (not rule.keeps_dtype and target.dtype.is_floating_point):
            dtype = dtype if dtype.is_floating_point or dtype.is_complex else target.dtype
        if dtype.is_complex and not rule.takes_complex:
            raise Refusal(f"`{traits_of(step.op).name}` of complex numbers is not among the ops that are fused")

        expression, operands, spelt = rule.expression, [], {}
        if values.get("alpha") == 1 and type(values["alpha"]) is not Ref:
            expression = expression.replace(" * {alpha}", "")
            del values["alpha"]
        for at, (name, value) in enumerate(values.items()):
            own = dtype.to_real() if name == "alpha" and type(value) is not complex else dtype
            operand = self._operand(value) if type(value) is Ref else Literal(value, own)
            operands.append(operand.expanded(target.shape) if isinstance(operand, View) else operand)
            is_cast = name not in _UNCAST and operand.dtype != own
            spelt[name] = f"convert<{C_TYPES[_served(own)]}>({{{at}}})" if is_cast else f"{{{at}}}"
        self.ops.append(Op(Kind.MAP, expression.format(**spelt), (self._view(target),), tuple(operands)))

    def _reduce(self, step: Step, rule: Reduce) -> None:
        source, target = step.args[0], self._target(step)
        if not source.span:
            self.ops += [copy(self._view(target), Literal(rule.of_nothing or 0, target.dtype))] * bool(target.span)
            return
        dims, rank = value_named("dim", *step[:3], []), len(source.shape)
        reduced = {dim % max(rank, 1) for dim in ([dims] if isinstance(dims, int) else dims)} or set(range(rank))
        result = self._view(target)
        kept = iter(
            result.strides
            if len(result.shape) < rank
            else [s for at, s in enumerate(result.strides) if at not in reduced]
        )
        strides = tuple([0 if dim in reduced else next(kept) for dim in range(rank)])
        shape = tuple([1 if dim in reduced else size for dim, size in enumerate(source.shape)])
        self.ops.append(
            Op(Kind.REDUCE, rule.combine, (result._replace(shape=shape, strides=strides),), (self._in_memory(source),))
        )

    def _primitive(self, step: Step) -> None:
        name, refs, options = step.args
        operands, results = tuple(map(self._in_memory, refs)), tuple([self._view(ref) for ref in step.made if ref])
        if name.startswith("check"):
            check = Check(*name.split(" ", 2)[1:])
            self.checks += [check] * (check not in self.checks)
            self.ops.append(Op(Kind.CHECK, self.checks.index(check), (), operands))
        elif name == "take":
            operands[0].array.is_indexed |= operands[1].array.role is not Role.CONSTANT
            self.ops += [Op(Kind.TAKE, None, results, operands)] * bool(results[0].size)
        elif name == "put":
            results[0].array.is_indexed |= operands[1].array.role is not Role.CONSTANT
            self.ops += [copy(results[0], operands[0])] * bool(results[0].size)
            self.ops += [Op(Kind.PUT, bool(options[0]), results, operands[1:])] * bool(operands[1].size)
        elif results[0].size:
            primitive = primitives.PRIMITIVES[name]
            if primitive.vectors and self._read.isdisjoint(step.made[at].slot for at in primitive.vectors):  # type: ignore[union-attr]
                options = [0, *options[1:]]
            self.ops.append(Op(Kind.CALL, (primitive, tuple(options)), results, operands))


def _argument(step: Step, name: str) -> Any:
    listed = torch_recording.schema_of(step.op).arguments
    default = next((each.default_value for each in listed if each.name == name), None)
    return value_named(name, *step[:3], default)


def _common(values: list[Any]) -> torch.dtype:
    """By torch's rule, in which a number or a tensor without dimensions counts less."""
    stand_ins: list[Any] = [(value.dtype, bool(value.shape)) if type(value) is Ref else type(value) for value in values]
    return _result_type(*stand_ins[:2]) if len(values) > 1 else values[0].dtype


@functools.cache
def _result_type(*kinds: Any) -> torch.dtype:
    tensors = [
        torch.empty([1] * kind[1], dtype=kind[0], device="meta") if type(kind) is tuple else kind(1) for kind in kinds
    ]
    return torch.result_type(*tensors)


def _served(dtype: torch.dtype) -> torch.dtype:
    if dtype not in C_TYPES:
        raise Refusal(f"it has a tensor of {dtype}")
    return dtype


def _are_counterparts(one: torch.dtype, other: torch.dtype) -> bool:
    return one.is_complex != other.is_complex and one.to_real() == other.to_real()
