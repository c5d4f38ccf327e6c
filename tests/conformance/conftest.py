import warnings

import pytest

from linalg_dispatch.errors import DispatchWarning


@pytest.fixture(autouse=True)
def no_quiet_fallback():
    """A kernel that fails to compile must fail the test, not hand it to the next backend."""
    with warnings.catch_warnings():
        warnings.filterwarnings("error", ".*backend .* failed", DispatchWarning)
        yield
