"""Every op's record is complete and true, and a new op needs nothing but its record."""

from pathlib import Path
from unittest import mock

import pytest
import torch
from torch.testing import assert_close

import linalg_dispatch as ld
from linalg_dispatch import tables
from linalg_dispatch.backends import get_backend
from linalg_dispatch.core import op as library
from linalg_dispatch.core.op import KEEP_FACTORS, RECORDS, Batch, Derivative, Op, Operand, Option, Output, Role, Shapes
from linalg_dispatch.core.problem import BACKENDS, Problem
from linalg_dispatch.core.request import column_major, row_major
from linalg_dispatch.core.stock import stock
from linalg_dispatch.cuda import launch
from linalg_dispatch.dispatch import cache
from linalg_dispatch.frontend import routing
from linalg_dispatch.frontend.calling import apply, dispatch
from linalg_dispatch.tables.folders import shipped_root
from tests.conformance.harness import sample
from tests.oracle import run
from tests.records import ON_OUR_KERNELS, OPS, REAL_OPTIONS, TESTS

PACKAGE = Path(ld.__file__).parent


def test_every_op_has_a_test_record():
    assert sorted(TESTS) == list(OPS)


@pytest.mark.parametrize("op", OPS)
def test_an_op_has_its_public_function_a_default_table_and_its_docs(op):
    assert op in ld.__all__
    assert (shipped_root() / "default" / f"{op}.yaml").is_file()
    assert f"| `{op}(" in (PACKAGE.parent / "docs" / "api.md").read_text()
    assert RECORDS[op].measured_as in OPS


@pytest.mark.parametrize("op", OPS)
def test_what_the_record_says_of_torch_is_so(op):
    record = RECORDS[op]
    assert hasattr(stock, op) if record.in_torch else TESTS[op].reference
    if record.aten:
        name, _, overload = record.aten.name.partition(".")
        assert getattr(getattr(torch.ops.aten, name), overload or "default")


@pytest.mark.parametrize("op", OPS)
def test_the_outputs_are_as_the_record_the_shape_rule_and_torch_all_say(op):
    record = RECORDS[op]
    *matrices, last = sample(op, "cpu", (2, 1), rows=7 if record.rectangular else None)
    operands = (*matrices, last.expand(2, 3, -1, -1) if record.broadcasts else last)
    options = tuple(option.name == KEEP_FACTORS or option.default for option in record.options)
    request = routing.describe(op, operands, options)
    assert record.options_of(request.problem) == options
    for operand, tensor in zip(record.operands, operands, strict=True):
        assert tensor.ndim == 2 + operand.rank
    for output, layout, tensor in zip(
        record.outputs, request.outputs, record.by_torch(*operands, *options), strict=True
    ):
        assert layout.shape[: len(layout.shape) - output.rank] == (
            (2, 1) if output.batch is Batch.MATRIX else request.batch_shape
        )
        assert (layout.dtype, torch.Size(layout.shape).numel()) == (tensor.dtype, tensor.numel())
        is_integer = not (layout.dtype.is_floating_point or layout.dtype.is_complex)
        is_whole = is_integer or bool(((tensor == 0) | (tensor == 1)).all())  # as a permutation matrix is
        assert output.role is Role.KEPT or is_whole == (output.role is not Role.DIFFERENTIABLE)


@pytest.mark.parametrize("requires_grad", [False, True])
@pytest.mark.parametrize("op", ON_OUR_KERNELS)
def test_a_cached_call_reads_no_record(op, requires_grad, device):
    operands = [t.requires_grad_(requires_grad and t.is_complex()) for t in sample(op, device)]
    expected = run(op, operands, checked=True)
    with mock.patch.dict(RECORDS, clear=True), mock.patch.object(Op, "__getattribute__", side_effect=AssertionError):
        found = run(op, operands, checked=True)
    assert_close(found, expected, rtol=0, atol=0)


@pytest.mark.parametrize("field", Problem._fields)
def test_no_field_of_a_problem_drops_out_of_its_key_or_its_name(field):
    problem = Problem("any", 2, 3, 3, "float32", 1)
    value = getattr(problem, field)
    other = {bool: not value, int: 7, str: "other", tuple: (("tolerance", 0.5),)}[type(value)]
    changed = problem._replace(**{field: other})
    assert str(changed) != str(problem)
    assert (changed.at_batch(0) == problem.at_batch(0)) == (field == "batch")


# An op unlike the library's own: three results, an option that is a word, and one that is a number.


def toy_by_torch(a, side, weight):
    return a.mT * 2, a.diagonal(0, -2, -1) * (1 if weight is None else weight), a.triu() if side == "U" else a.tril()


def toy_vjp(call, first, second, third):
    side, weight = call.options
    terms = [
        None if first is None else first.mT * 2,
        None if second is None else second.diag_embed() * (1 if weight is None else weight),
        None if third is None else third.triu() if side == "U" else third.tril(),
    ]
    return (sum(term for term in terms if term is not None),)


def toy_shapes(a, side, weight):
    return Shapes((column_major(a.shape, a.dtype), row_major(a.shape[:-1], a.dtype), row_major(a.shape, a.dtype)))


TOY = {
    "operands": (Operand("A"),),
    "options": (Option("side", "L", (str,), ("L", "U")), Option("weight", None, (float, int, type(None)))),
    "outputs": (Output("first"), Output("second", rank=1), Output("third")),
    "shape_rule": toy_shapes,
    "by_torch": toy_by_torch,
    "derivative": Derivative(toy_vjp, lambda call, da: toy_by_torch(da, *call.options), saved=()),
    "aten": None,
    "internal": True,
}


@pytest.fixture
def registry():
    with mock.patch.dict(RECORDS), mock.patch.dict(library.OPS):
        yield
    cache.entries.clear()
    tables.reload()


@pytest.fixture
def toy(registry):
    library.register(Op("toy", **TOY))
    torch.compiler.reset()


def test_no_backend_but_torch_claims_a_new_op(toy):
    assert [backend for backend in BACKENDS if "toy" in get_backend(backend).ops] == ["torch"]


def test_words_and_numbers_are_served_and_reach_the_backend(toy, device):
    a = torch.arange(18.0, device=device).view(2, 3, 3)
    for options in [("U", 0.25), ("L", 0.25), ("L", 0.5), ("L", None)]:
        with ld.trace() as calls:
            assert_close(dispatch("toy", (a,), options), toy_by_torch(a, *options))
        assert calls[0].problem.others == tuple(zip(("side", "weight"), options, strict=True))


@pytest.mark.parametrize(("options", "name"), [(("X", 1.0), "side"), (("L", True), "weight")])
def test_a_refused_option_is_named_in_the_trace(toy, options, name, device):
    a = torch.eye(3, device=device)
    dispatch("toy", (a,), ("L", 1.0))
    with ld.trace() as calls:
        assert dispatch("toy", (a,), options) is None
    assert [(call.backend, name in call.note) for call in calls] == [("torch", True)]


@pytest.mark.parametrize("output", range(3))
@pytest.mark.parametrize("way", ["eager", "vmap", "compiled"])
def test_any_output_alone_carries_the_gradient(toy, way, output):
    def function(a, weight):
        return apply("toy", (a,), ("U", weight))[output]

    ways = {
        "vmap": torch.vmap(function, (0, None)),
        "compiled": torch.compile(function, fullgraph=True, backend="aot_eager"),
    }
    a = torch.arange(18.0).view(2, 3, 3).requires_grad_()
    for weight in (1e-5, 2.5, -3, None):
        ours, theirs = ways.get(way, function)(a, weight), toy_by_torch(a, "U", weight)[output]
        assert_close(*[torch.autograd.grad(result.square().sum(), a) for result in (ours, theirs)])


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"operands": (Operand("A", rank=1),)}, "must be a matrix"),
        ({"outputs": (Output("info", Role.INFO), Output("X"))}, "must be the results"),
        ({"outputs": (Output("X"), Output("LU", Role.KEPT))}, "go together"),
        ({"outputs": (Output("A"),)}, "have one name"),
        ({"outputs": (Output("rank", Role.CONSTANT),)}, "no differentiable output"),
        ({"derivative": Derivative(toy_vjp, toy_vjp, saved=("fourth",))}, "saves what it does not have"),
        ({"options": (Option("side", "L", (str,)),)}, "list its choices"),
        ({"options": (Option("weight", 1.0),)}, "default"),
        ({"options": (Option("hermitian", False, ranked=True),)}, "can rank by"),
        ({"never_wide": True}, "only a rectangular op"),
        ({"in_torch": False, "derivative": None}, "needs a derivative"),
        ({"in_torch": False, "outputs": (Output("X"), Output("info", Role.INFO))}, "its own failure"),
    ],
)
def test_an_incomplete_record_is_refused(registry, change, fault):
    with pytest.raises(ValueError, match=fault):
        library.register(Op("toy", **TOY | change))


@pytest.mark.parametrize(("op", "option"), [pair for pair in REAL_OPTIONS if pair[0] in ON_OUR_KERNELS])
def test_no_value_of_a_real_option_compiles_a_kernel_or_is_kept_for_good(op, option, device, monkeypatch):
    monkeypatch.setattr(cache, "MAX_KEYS", 8)
    operands = sample(op, device)
    run(op, operands, **{option: 0.5})
    rankings = len(tables._rules)
    with mock.patch.object(launch, "load", wraps=launch.load) as load, ld.trace() as calls:
        for step in range(1, 20):
            run(op, operands, **{option: step / 21})
    assert {call.backend for call in calls} == {"custom"}
    assert len({call.args[0] for call in load.call_args_list}) == 1
    assert (len(cache.entries) <= 8, len(tables._rules)) == (True, rankings)
