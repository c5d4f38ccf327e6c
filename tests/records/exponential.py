"""The matrix exponential."""

import numpy as np
import scipy.linalg
import torch

from tests.grading import norm, ratio
from tests.records.record import SQUARES, Bad, Case, N, OpTests


def _matrix_exp(a, result, tolerance):
    """The problem's condition is at least A's norm."""
    right = scipy.linalg.expm(a)
    yield "|X - e^A|", ratio(norm(result[0] - right), norm(right) * np.maximum(1, np.linalg.norm(a, 2, (-2, -1))))


def _of_moderate_norm(draw):
    a = draw.conditioned()
    return (a * (2 / np.linalg.norm(a, 2, (-2, -1), keepdims=True)),)


def _by_the_series(a):
    """For a moderate norm. torch's own gradient loses digits as it grows, since A is halved along with it."""
    small = a / 256
    term = less_identity = small
    for k in range(2, 12):
        term = term @ small / k
        less_identity = less_identity + term
    for _ in range(8):
        less_identity = less_identity @ less_identity + 2 * less_identity
    return less_identity + torch.eye(a.shape[-1], device=a.device)


def _is_off_the_chip(route, n):
    return route in ("composite", "torch") or n > 64


RECORDS = [
    OpTests(
        "matrix_exp",
        grade=_matrix_exp,
        cases=[
            Case("matrix_exp", lambda la, a: la.matrix_exp(a - 2), (SQUARES,)),
            Case("matrix_exp-columns", lambda la, a: la.matrix_exp(-a.mT), ((N, N),)),
        ],
        served_by=("custom", "composite", "torch"),
        matrices=_of_moderate_norm,
        reference=_by_the_series,
        torch_differentiates=False,
        ask_torch=lambda call, operands: call((operands[0].contiguous(),)),  # it views the batch as one dimension
        cost_of_check=16,
        scaled=None,
        if_spoilt=Bad.STANDS,
        largest_on_chip=lambda dtype: {"float32": 88, "complex128": 48}.get(dtype, 64),
        kernel_classes=4,
        needs_the_host=_is_off_the_chip,
        condition=lambda matrix: 1 + matrix.abs().sum(-2).amax(-1),
    ),
]
