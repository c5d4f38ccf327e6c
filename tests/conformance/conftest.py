import warnings

import pytest

from linalg_dispatch.errors import DispatchWarning
from tests.conformance.harness import pivot_rule_of


@pytest.fixture(autouse=True)
def no_quiet_fallback():
    """A kernel that fails to compile must fail the test, not hand it to the next backend."""
    with warnings.catch_warnings():
        warnings.filterwarnings("error", ".*backend .* failed", DispatchWarning)
        yield


@pytest.fixture(autouse=True)
def the_routes_pivot_rule(request):
    parameters = request.node.callspec.params if hasattr(request.node, "callspec") else {}
    with pivot_rule_of(parameters.get("route")):
        yield
