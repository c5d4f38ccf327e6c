"""One test record an op, in a file a family, and the lists of ops that follow from them and the library's records."""

import importlib
import itertools
import pkgutil
import zlib

import torch

import linalg_dispatch as ld
from linalg_dispatch.core import op as library

_FAMILIES = [importlib.import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__)]
TESTS = {record.op: record for family in _FAMILIES for record in getattr(family, "RECORDS", ())}

OPS = tuple(sorted(library.OPS))
OPS_WITH_RHS = tuple(op for op in OPS if library.OPS[op].has_rhs)
RECTANGULAR_OPS = tuple(op for op in OPS if library.OPS[op].rectangular)
PRODUCTS = tuple(op for op in OPS if library.OPS[op].is_optional)  # B has as many rows as A has columns
HAS_EX_FORM = tuple(op for op in OPS if hasattr(torch.linalg, f"{op}_ex"))
SPECTRAL_OPS = tuple(op for op in OPS if f"{op}_ex" in ld.__all__ and op not in HAS_EX_FORM)  # torch has no such twin
ON_OUR_KERNELS = tuple(op for op in OPS if op in TESTS and "custom" in TESTS[op].served_by)
QR_MODES = library.OPS["qr"].option("mode").choices


def every_form(op):
    """Each combination of the op's flags and choices, as keywords. The default one comes first."""
    values = {
        option.name: dict.fromkeys((option.default, *(option.choices or (False, True))))
        for option in library.OPS[op].options
        if option.name != library.KEEP_FACTORS and (option.choices or option.types == (bool,))
    }
    return [dict(zip(values, chosen, strict=True)) for chosen in itertools.product(*values.values())]


def turn_of(op):
    """For taking turns at dtypes and the like: a number that no other op's name or place changes."""
    return zlib.crc32(op.encode())
