"""`accelerate()`: stand in for torch's own kernels, beneath autograd, so that its backward passes come here too.

Every other spelling (`torch.linalg.inv`, `Tensor.inverse`, `torch.logdet`, ...) reaches the aten operator that a record
names. Above that kernel, one widens what autocast has narrowed and keeps it out (autocast.py), and for a few ops one
replaces autograd's (our_derivative.py).
"""

from __future__ import annotations

import threading
import warnings
from collections.abc import Callable
from typing import Any

import torch

from ..core import lookup, torch_private
from ..core.op import OPS, Op
from ..core.stock import inside_stock
from ..dispatch.planning import PinDeclined
from ..errors import NoBackendError
from . import half, our_derivative
from .autocast import without_autocast
from .displaced import Displaced


class _Switch:
    """The overrides for one kind of device: those of the optional ops, or those of all the others.

    Removing a kernel while another thread is inside it crashes the process, so they are installed once and for all,
    and a counter turns them on. It is global because autograd runs backward passes on threads of its own.
    """

    def __init__(self, dispatch_key: str, optional: bool = False) -> None:
        self.dispatch_key, self._optional = dispatch_key, optional
        self.users = 0
        self._library: torch.library.Library | None = None
        self._lock = threading.Lock()

    def acquire(self) -> None:
        with self._lock:
            if self._library is None and (self.dispatch_key != "CUDA" or torch.version.cuda is not None):
                self._install()
            lookup.mention_missing()
            self.users += 1

    def release(self) -> None:
        with self._lock:
            self.users -= 1

    def uninstall(self) -> None:
        """For a benchmark's baseline, and only while no other thread uses torch and no later override rests on ours."""
        with self._lock:
            if not self.users:
                self._library = None  # its kernels go with it

    def _install(self) -> None:
        self._library = torch.library.Library("aten", "IMPL")
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "(?s).*Overriding a previously registered kernel")
            ops = [op for op in OPS.values() if op.is_optional == self._optional]
            atens = [op.aten for op in ops if op.aten]
            served = dict(pair for aten in atens for pair in (aten[:2], *aten.further))  # ops may share one
            differentiated = {op.aten.name: op for op in ops if op.aten and op.aten.takes_our_derivative}
            declining = {aten.name: aten.declines for aten in atens}
            taking_half = {aten.name for aten in atens if aten.takes_half}
            autocast, autograd = f"Autocast{self.dispatch_key}", f"Autograd{self.dispatch_key}"
            for name, serve in served.items():
                try:
                    original = Displaced(name, self.dispatch_key)
                except RuntimeError:
                    lookup.lacks(f"ops.aten.{name}", "accelerate() leaves its calls to torch")
                    continue
                kernels = {self.dispatch_key: self._kernel(serve, original, declining.get(name))}
                if not self._optional and (torchs := torch_private.autocast_kernel(name, autocast)):
                    kernels[autocast] = self._autocast_kernel(torchs, without_autocast(torchs), name not in taking_half)
                if name in differentiated and torch_private.can_replace_derivatives:
                    kernels[autograd] = self._autograd_kernel(differentiated[name], Displaced(name, autograd))
                for key, kernel in kernels.items():
                    self._library.impl(name, kernel, key, with_keyset=True, allow_override=True)
            for name, refuses_half in dict(pair for aten in atens for pair in aten.callers).items():
                if torchs := torch_private.autocast_kernel(name, autocast):
                    kernel = self._autocast_kernel(torchs, torchs, refuses_half)
                    self._library.impl(name, kernel, autocast, with_keyset=True, allow_override=True)

    def _autocast_kernel(
        self, torchs: Callable[..., Any], ours: Callable[..., Any], widens: Callable[..., bool] | bool
    ) -> Callable[..., Any]:
        """Only a call under autocast comes by here, above autograd. `widens` may be a test of its arguments."""

        @torch_private.hide_from_dynamo
        def kernel(keys: Any, *args: Any, **kwargs: Any) -> Any:
            if not self.users or inside_stock.get():
                return torchs(keys, *args, **kwargs)
            if half.is_widened(args) and (widens(*args, **kwargs) if callable(widens) else widens):
                return half.call(lambda _: ours(keys, *map(half.widen, args), **kwargs), args, None, torch.float32)
            return ours(keys, *args, **kwargs)

        return kernel

    def _autograd_kernel(self, op: Op, original: Displaced) -> Callable[..., Any]:
        serve = our_derivative.server(op)

        @torch_private.hide_from_dynamo
        def kernel(keys: Any, *args: Any, **kwargs: Any) -> Any:
            outputs = serve(*args, **kwargs) if self.users and not inside_stock.get() else None
            return original.call(keys, args, kwargs) if outputs is None else outputs

        return kernel

    def _kernel(
        self, serve: Callable[..., Any], original: Displaced, declines: Callable[..., bool] | None
    ) -> Callable[..., Any]:
        @torch_private.hide_from_dynamo
        def kernel(keys: Any, *args: Any, **kwargs: Any) -> Any:
            if self.users and not (declines and declines(*args)) and not inside_stock.get():
                if torch_private.ignores_lazy_bits():
                    return torch_private.with_lazy_bits(kernel, keys, *args, **kwargs)
                try:
                    result = serve(*args, **kwargs)
                except PinDeclined:
                    raise
                except NoBackendError:
                    result = None
                if result is not None:
                    return result
            return original.call(keys, args, kwargs)

        return kernel


SWITCHES = {"cuda": _Switch("CUDA"), "cpu": _Switch("CPU")}
OPTIONAL_SWITCHES = {"cuda": _Switch("CUDA", optional=True), "cpu": _Switch("CPU", optional=True)}


class Acceleration:
    """On from its creation until the end of a `with` block, if it is used in one.

    The CPU switches are for tests, which run this very code without a GPU.
    """

    def __init__(self, device_type: str = "cuda", optional: bool = False) -> None:
        self._switches = [SWITCHES[device_type], *[OPTIONAL_SWITCHES[device_type]] * optional]
        self._acquire()
        self._entered = False

    def __enter__(self) -> None:
        if self._entered:  # only the first block can take over from the call that created this
            self._acquire()
        self._entered = True

    def __exit__(self, *exception: object) -> None:
        for switch in self._switches:
            switch.release()

    def _acquire(self) -> None:
        for switch in self._switches:
            switch.acquire()


def accelerate(*, matmul: bool = False) -> Acceleration:
    """Send torch's own linear algebra on CUDA tensors through the dispatcher, in every thread.

    It reaches `torch.linalg.*`, methods such as `Tensor.inverse`, the libraries that call them, and backward passes.
    Returns a context manager that is already on: use it as `with accelerate():`, or call it once to leave it on. It
    nests, and without a GPU it does nothing. Calls wait and raise as torch's do, and most keep torch's derivatives.
    Under autocast, a call that torch would refuse for its half precision runs in float32.

    With `matmul`, batched products come too, which pays where many are of small matrices. Every other batched product
    then costs the host a few microseconds more.

    >>> import torch, linalg_dispatch as ld
    >>> device = "cuda" if torch.cuda.is_available() else "cpu"
    >>> with ld.accelerate():
    ...     inverses = (2 * torch.eye(3, device=device)).expand(100, 3, 3).inverse()
    >>> inverses[0].diagonal().tolist()
    [0.5, 0.5, 0.5]
    """
    return Acceleration(optional=bool(matmul))
