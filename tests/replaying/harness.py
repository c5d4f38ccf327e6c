"""Run a program twice, with its step as it is and through `replay`, and compare all that it yields."""

import contextlib
import re
import warnings

import torch
from torch.utils import _pytree as pytree

import linalg_dispatch as ld


def replays(fast):
    return int(re.search(r"(\d+) replayed", fast.explain())[1])


def spd(device, *shape, dtype=torch.float64):
    x = torch.randn(*shape[:-1], 2 * shape[-1], dtype=dtype).to(device)
    return x @ x.mH / shape[-1]


def randn(device, *shape, dtype=torch.float64):
    return torch.randn(*shape, dtype=dtype).to(device)


def _frozen(value):
    return pytree.tree_map_only(torch.Tensor, lambda tensor: tensor.detach().as_subclass(torch.Tensor).clone(), value)


def compare(program, wrap=ld.replay, warns=None, tolerance=1e-9):
    """`program(wrap)` is a generator. Returns the last step that it wrapped. `warns` matches the one warning."""
    wrapped = []

    def keeping(step, *args, **kwargs):
        wrapped.append(wrap(step, *args, **kwargs))
        return wrapped[-1]

    torch.manual_seed(0)
    expected = [*map(_frozen, program(lambda step: step))]
    torch.manual_seed(0)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        found = [*map(_frozen, program(keeping))]
    assert len(found) == len(expected) > 0
    for at, (ours, theirs) in enumerate(zip(found, expected, strict=True)):
        with _naming(at):
            torch.testing.assert_close(ours, theirs, rtol=tolerance, atol=tolerance, equal_nan=True)
    said = [str(each.message) for each in caught if str(each.message).startswith("linalg_dispatch:")]
    assert len(said) == (warns is not None), (said, wrapped[-1].explain())
    assert warns is None or re.search(warns, said[0]), said
    return wrapped[-1]


@contextlib.contextmanager
def _naming(at):
    try:
        yield
    except AssertionError as error:
        raise AssertionError(f"value {at} of the program differs: {error}") from None


def replayed(program, least=3, **options):
    """`compare`, for a step that is to be replayed."""
    fast = compare(program, **options)
    assert replays(fast) >= least, fast.explain()
    return fast
