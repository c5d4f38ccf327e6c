"""Every op can be measured at any shape: its operands suit its call, and its check tells right from wrong."""

import math

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves
from torch.utils.flop_counter import FlopCounterMode

import linalg_dispatch as ld
from linalg_dispatch.core.op import OPS
from linalg_dispatch.core.problem import ITEMSIZE, Problem
from linalg_dispatch.core.stock import stock
from linalg_dispatch.measure import inputs, residuals, work
from linalg_dispatch.measure.families import recipes
from linalg_dispatch.measure.probing import EXACT_COLUMNS
from tests.records import TESTS

CPU = torch.device("cpu")
PROBED = EXACT_COLUMNS + 3


def problems(name, dtype, shapes, batch=2):
    """Of each (rows, n, nrhs) that the op takes, with every value of its ranked options."""
    op = OPS[name]
    choices = [{o.name: value} for o in op.ranked_options for value in o.choices or (False, True)] or [{}]
    choices += [{"shared": True}] * (op.broadcasts and not op.is_optional and batch > 1)
    found = [
        op.problem(batch, n, rows, dtype, nrhs * op.has_rhs, **options)
        for rows, n, nrhs in shapes
        for options in choices
        if op.takes(rows, n)
    ]
    return list(dict.fromkeys(found))


def by_torch(problem, operands):
    return inputs.call_for(problem, stock if OPS[problem.op].in_torch else ld)(*operands)


def spoilable(name, result):
    """The floating results that the checks cover."""
    results = [result] if isinstance(result, torch.Tensor) else result[TESTS[name].measured_outputs]
    return [t for t in results if t.numel() and (t.is_floating_point() or t.is_complex())]


def test_every_op_has_a_recipe():
    assert set(recipes()) == set(OPS)


@pytest.mark.parametrize(
    "use", [inputs.call_for, inputs.bytes_needed, lambda p: inputs.operands(p, CPU), work.flops, work.bytes_moved]
)
def test_an_op_without_a_recipe_is_refused(use):
    with pytest.raises(NotImplementedError, match="unheard_of cannot be measured"):
        use(Problem("unheard_of", 2, 4, 4, "float32"))


@pytest.mark.parametrize("dtype", ITEMSIZE)
@pytest.mark.parametrize("name", OPS)
def test_lapack_passes_at_any_shape(name, dtype):
    shapes = [(1, 1, 1), (5, 5, 3000), (PROBED, PROBED, 2), (700, 3, 200), (3, 700, 2), (1, 9, 1), (9, 1, 1)]
    for problem in problems(name, dtype, shapes) + problems(name, dtype, shapes[:2], batch=1):
        for operands in [inputs.operands(problem, CPU), *inputs.hard_cases(problem, CPU)]:
            assert residuals.fault(problem, operands, by_torch(problem, operands)) is None, str(problem)


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
@pytest.mark.parametrize("name", OPS)
def test_probes_catch_one_wrong_element_of_any_result(name, dtype):
    for problem in problems(name, dtype, [(PROBED, PROBED, PROBED), (PROBED + 9, PROBED, 1), (4, PROBED, PROBED)]):
        operands = inputs.operands(problem, CPU)
        result = by_torch(problem, operands)
        for tensor in spoilable(name, result):
            last = (-1,) * tensor.dim()
            right = tensor[last].clone()
            for wrong in (right + 1e5 * torch.finfo(tensor.dtype).eps * (1 + tensor[-1].norm()), math.nan):
                tensor[last] = wrong
                assert "backward error" in residuals.fault(problem, operands, result), str(problem)
            tensor[last] = right


@pytest.mark.parametrize("name", OPS)
def test_the_call_poses_the_problem(name):
    for problem in problems(name, "float32", [(4, 4, 2), (6, 3, 1), (3, 6, 1)]):
        with ld.trace() as calls:
            inputs.call_for(problem)(*inputs.operands(problem, CPU))
        assert calls[0].problem == problem


class LargestTensor(TorchDispatchMode):
    elements = 0

    def __torch_dispatch__(self, op, types, args=(), kwargs=None):
        result = op(*args, **(kwargs or {}))
        self.elements = max([self.elements, *(t.numel() for t in tree_leaves(result) if isinstance(t, torch.Tensor))])
        return result


@pytest.mark.parametrize("name", OPS)
def test_operands_and_checks_cost_a_few_passes_over_the_matrices(name):
    for problem in problems(name, "float32", [(512, 512, 600), (1500, 4, 1), (4, 1500, 1)], batch=1):
        result = by_torch(problem, inputs.operands(problem, CPU))
        with FlopCounterMode(display=False) as counter, LargestTensor() as largest:
            assert residuals.fault(problem, inputs.operands(problem, CPU), result) is None
        elements = inputs.bytes_needed(problem) / 8 / 4
        assert largest.elements <= 2 * elements, str(problem)
        assert counter.get_total_flops() <= 128 * TESTS[name].cost_of_check * elements, str(problem)


@pytest.mark.parametrize("name", [name for name, op in OPS.items() if op.has_rhs and not op.rectangular])
def test_the_check_adds_no_rounding_of_its_own_along_many_columns(name):
    for problem in problems(name, "complex128", [(2, 2, 200_000)], batch=1):
        operands = inputs.operands(problem, CPU)
        assert residuals.error_in_eps(problem, operands, by_torch(problem, operands)) < 1, str(problem)
