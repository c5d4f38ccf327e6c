"""Ways to change what a function does without touching it, for the tests of `replay` and of `fuse`.

Each takes a device, and gives a function of one (3, 3) matrix and a list of changes. The function must give what it
would unwrapped after each change.
"""

import collections
import contextvars
import dataclasses
import functools
import os
import sys
import threading
import types

import numpy as np
import torch

CHANGES = {}
RATE, OFFSET = 1.0, None


def change(setup):
    return CHANGES.setdefault(setup.__name__, setup)


def tensor(device, value=None):
    return torch.randn(3, 3, dtype=torch.float64).to(device) if value is None else tensor(device) * 0 + value


def setting(holder, name, *values):
    return [functools.partial(setattr, holder, name, value) for value in values]


def storing(holder, key, *values):
    return [functools.partial(holder.__setitem__, key, value) for value in values]


@change
def a_tensors_values(device):
    w = tensor(device)
    return lambda x: x @ w, [lambda: w.mul_(2), lambda: w.copy_(tensor(device))]


@change
def a_tensors_memory(device):
    w, kept = tensor(device), []

    def move():
        kept.append(w.data)
        w.data = tensor(device)

    return lambda x: x @ w, [move, move]


@change
def a_tensors_strides(device):
    w = tensor(device)
    return lambda x: x @ w, [w.t_]


@change
def a_number_in_a_closure(device):
    rate = 1.0

    def set_to(value):
        nonlocal rate
        rate = value

    return lambda x: 1 / (x * rate), [functools.partial(set_to, value) for value in (0.0, -0.0)]


@change
def a_tensor_in_a_closure(device):
    w, kept = tensor(device), []

    def replace():
        nonlocal w
        kept.append(w)
        w = tensor(device)

    return lambda x: x + w, [replace] * 3


def _helper(x):
    return x * RATE + OFFSET


@change
def a_global_of_a_helper(device):
    module = sys.modules[__name__]
    module.RATE, module.OFFSET = 1.0, tensor(device)
    return lambda x: _helper(x), setting(module, "RATE", 3.0) + setting(module, "OFFSET", tensor(device))


@change
def a_helper_that_is_replaced(device):
    tools = types.ModuleType("tools_of_the_user")
    tools.act = torch.sin
    return lambda x: tools.act(x), setting(tools, "act", torch.cos, lambda x: 2 * x)


@change
def a_class_attribute(device):
    class Setting:
        state = False

        @classmethod
        def is_on(cls):
            return cls.state

    class Fast(Setting):
        pass

    return lambda x: x.exp() if Fast.is_on() else x.sin(), setting(Fast, "state", True, False)


@change
def an_entry_deep_in_containers(device):
    options = {"layers": [{"scale": 2}]}
    return lambda x: x * options["layers"][0]["scale"], storing(options["layers"][0], "scale", 3, 3.5)


@change
def a_key_that_appears(device):
    options = collections.defaultdict(float)
    return lambda x: x + options.get("shift", 0), storing(options, "shift", 1.0)


@change
def a_list_that_grows(device):
    terms = [tensor(device)]
    return lambda x: x + sum(terms), [lambda: terms.append(tensor(device)), terms.pop]


@change
def a_set(device):
    flags = {"a"}
    return lambda x: x * 2 if "a" in flags else x * 3, [lambda: (flags.clear(), flags.add("b"))]


@change
def a_slot(device):
    @dataclasses.dataclass(slots=True)
    class Options:
        power: int = 2

    options = Options()
    return lambda x: x**options.power, setting(options, "power", 3)


@change
def an_attribute_by_a_computed_name(device):
    options = types.SimpleNamespace(weight0=1.0, weight1=2.0)
    return lambda x: x * sum(getattr(options, f"weight{at}") for at in range(2)), setting(options, "weight1", 5.0)


@change
def an_attribute_that_appears(device):
    options = types.SimpleNamespace()
    return lambda x: x + options.bias if hasattr(options, "bias") else x * 2, setting(options, "bias", 1.0)


@change
def a_partials_keyword(device):
    shift = [1.0]
    return functools.partial(lambda x, shift: x + shift[0], shift=shift), storing(shift, 0, 2.0)


@change
def a_default_argument(device):
    shift = [1.0]
    return lambda x, shift=shift: x + shift[0], storing(shift, 0, 2.0)


@change
def an_array(device):
    array = np.ones(3)
    return lambda x: x * torch.as_tensor(array, device=device), storing(array, 1, 7.0)


@change
def a_context_variable(device):
    scale = contextvars.ContextVar("scale")
    return lambda x: x * scale.get(1.0), [lambda: scale.set(2.0)]


@change
def a_thread_local(device):
    local = threading.local()
    local.scale = 1.0
    return lambda x: x * local.scale, setting(local, "scale", 2.0)


@change
def the_environment(device):
    os.environ["SCALE_IN_A_TEST"] = "1"
    return lambda x: x * float(os.environ["SCALE_IN_A_TEST"]), storing(os.environ, "SCALE_IN_A_TEST", "2")


class Model(torch.nn.Module):
    def __init__(self, device):
        super().__init__()
        self.layer = torch.nn.Linear(3, 3, dtype=torch.float64).to(device)
        self.register_buffer("mean", tensor(device))

    def forward(self, x):
        return self.layer(x - self.mean) * (2 if self.training else 1)


@change
def a_modules_mode(device):
    model = Model(device)
    return model, [model.eval, model.train, model.eval]


@change
def a_modules_buffer(device):
    model = Model(device)
    return lambda x: model(x), setting(model, "mean", tensor(device), tensor(device), tensor(device))


@change
def a_modules_parameter(device):
    model = Model(device)
    return model, setting(model.layer, "weight", torch.nn.Parameter(tensor(device))) + setting(
        model.layer, "bias", None
    )


@change
def a_modules_child(device):
    model = Model(device)
    return model, setting(model, "layer", Model(device), torch.nn.Tanh())


@change
def a_modules_hook(device):
    model = Model(device)
    return model, [lambda: model.layer.register_forward_hook(lambda module, given, result: result + 1)]


@change
def a_modules_state(device):
    model, other = Model(device), Model(device)
    return model, [
        lambda: model.load_state_dict(other.state_dict()),
        lambda: model.load_state_dict(Model(device).state_dict(), assign=True),
    ]


@change
def an_optimisers_rate(device):
    optimiser = torch.optim.SGD(Model(device).parameters(), lr=0.1)
    return lambda x: x * optimiser.param_groups[0]["lr"], storing(optimiser.param_groups[0], "lr", 0.2)


@change
def a_tensor_out_of_sight_that_is_freed(device):
    draws = collections.deque([tensor(device), tensor(device)])
    hidden = functools.lru_cache(draws.popleft)
    hidden()
    del hidden.__wrapped__
    return lambda x: x + hidden(), [lambda: (hidden.cache_clear(), hidden())]
