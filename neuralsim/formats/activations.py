"""Taking an activation apart and putting it together, and telling whether it is still itself."""

import copy
import math
from types import MemberDescriptorType
from typing import Any

import numpy as np

from neuralsim import checks
from neuralsim.checks import is_built_in
from neuralsim.errors import FormatError
from neuralsim.neurons.activation import ActivationFunction
from neuralsim.neurons.functions import is_stochastic

#: The sums at which a user's activation is sampled. They are part of the file format.
PROBES = (
    *(-900.0, -41.0, -7.3, -2.9, -1.4, -0.8, -0.35, -0.06, 0.0, 0.004, 0.13),
    *(0.27, 0.44, 0.62, 0.91, 1.0, 1.7, 3.2, 5.5, 9.1, 37.0, 1100.0),
)

Samples = list[float | None]


def attributes_of(activation: ActivationFunction) -> dict[str, Any]:
    state: Any = ActivationFunction.__getstate__(activation)
    own, slots = state if isinstance(state, tuple) else (state, {})
    return {**(own or {}), **slots}


def assemble(cls: type[ActivationFunction], attributes: dict[str, Any]) -> ActivationFunction:
    """An object with these attributes. A user's constructor is not called."""
    if is_built_in(cls):
        return _built_in(cls, attributes)
    activation = object.__new__(cls)
    for name, value in attributes.items():
        if check := cls._checks.get(name):
            value = check(f"{cls.__name__}.{name}", value)
        if isinstance(slot := getattr(cls, name, None), MemberDescriptorType):
            slot.__set__(activation, value)
        elif hasattr(ActivationFunction, name) and name != "bounds":
            raise FormatError(f"{name!r} cannot be among the attributes of an activation")
        else:
            vars(activation)[name] = value
    return activation


def _built_in(cls: type[ActivationFunction], attributes: dict[str, Any]) -> ActivationFunction:
    if attributes.keys() != cls._checks.keys():
        raise FormatError(
            f"the attributes of a {cls.__name__} are {checks.listing(cls._checks) or 'none'}, "
            f"but this one has {checks.listing(attributes) or 'none'}"
        )
    return cls(**attributes)


def samples_of(activation: ActivationFunction) -> Samples:
    """Its values at the probes, with None where it has no finite one."""
    trial: Any = copy.deepcopy(activation)  # It may count its calls, or remember them.
    formula = trial.probability if is_stochastic(trial) else trial
    with np.errstate(all="ignore"):
        return [_sample(formula, x) for x in PROBES]


def _sample(formula: Any, x: float) -> float | None:
    try:
        y = float(formula(x))
    except Exception:  # A formula need not be defined everywhere.
        return None
    return y if math.isfinite(y) else None


def difference(saved: Samples, found: Samples) -> str | None:
    """How two sets of samples differ, beyond what another machine's rounding explains."""
    for x, old, new in zip(PROBES, saved, found, strict=True):
        if old is None or new is None:
            is_same = old is new
        else:
            is_same = math.isclose(old, new, rel_tol=1e-9, abs_tol=1e-12)
        if not is_same:
            new_text, old_text = ("no value" if y is None else y for y in (new, old))
            return f"at {x} it gives {new_text}, where the saved one gave {old_text}"
    return None
