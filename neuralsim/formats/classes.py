"""Finding the class that a file names, among those that the program has defined already."""

import hashlib
import sys
from ast import unparse
from collections.abc import Iterable
from inspect import isabstract
from typing import Any

import neuralsim.formats.neat_functions
import neuralsim.networks.perceptron
import neuralsim.transformers.letters
import neuralsim.transformers.ngrams
import neuralsim.transformers.strings
import neuralsim.transformers.table  # noqa: F401 - A class is found only once it is defined.
from neuralsim import checks
from neuralsim.checks import is_built_in
from neuralsim.errors import ArgumentTypeError, FormatError
from neuralsim.formats import fields, sources


def reference_to(cls: type) -> dict[str, Any]:
    if is_built_in(cls):
        return {"class": cls.__name__}
    return {"class": cls.__name__, "module": cls.__module__}


def digest_of(cls: type, methods: Iterable[str]) -> str | None:
    """A fingerprint of the methods' statements, or None where there is no source to read."""
    parts: list[str] = []
    for method in (getattr(cls, name) for name in methods):
        if is_built_in(method):
            continue
        if (definition := sources.definition_of(method)) is None:
            return None
        parts += map(unparse, sources.statements_of(definition))
        captured = sources.closure_of(method).values()
        parts += [repr(value) for value in captured if type(value) in (bool, int, float, str)]
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


class ClassFinder:
    """Never imports. The classes in `chosen` stand for their names, whatever else is defined."""

    def __init__(self, chosen: Iterable[type] = ()) -> None:
        self.chosen = list(chosen) if isinstance(chosen, Iterable) else [chosen]
        if not all(isinstance(cls, type) for cls in self.chosen):
            raise ArgumentTypeError(f"classes must be a list of classes, not {chosen!r}")
        self._defined: dict[type, list[type]] = {}

    def candidates(self, base: type, reference: dict[str, Any]) -> list[Any]:
        """The subclasses of `base` with the saved name, the likeliest first. Never empty."""
        name = fields.typed("the class", reference["class"], str)
        if base not in self._defined:
            self._defined[base] = [cls for cls in _family(base) if not isabstract(cls)]
        named = [cls for cls in self._defined[base] if cls.__name__ == name]
        if "module" not in reference:
            if found := [cls for cls in named if is_built_in(cls)]:
                return found
            raise FormatError(f"this version of neuralsim has no {base.__name__} named {name!r}")
        module = fields.typed("the module", reference["module"], str)
        own = [cls for cls in reversed(named) if not is_built_in(cls)]  # the newest first
        if not own:
            raise FormatError(
                f"the {base.__name__} {name!r} is not defined; define it, or import it "
                f"(it was in {module!r}), before loading"
            )
        chosen = [cls for cls in own if cls in self.chosen]
        return chosen or sorted(own, key=lambda cls: (cls.__module__ != module, _is_stale(cls)))

    def by_name(self, candidates: list[Any], reference: dict[str, Any]) -> Any:
        """The candidate to take when nothing but its name and module can vouch for it."""
        first, module = candidates[0], reference.get("module")
        if module in (None, first.__module__) or first in self.chosen:
            return first
        # A script's classes change module when the script is imported, and the other way round.
        homes = sorted({cls.__module__ for cls in candidates})
        if len(homes) == 1 and "__main__" in (module, *homes):
            return first
        raise self.doubt(first, f"it was in {module!r}, not in {checks.listing(map(repr, homes))}")

    @staticmethod
    def doubt(cls: type, reason: str) -> FormatError:
        return FormatError(
            f"the class {cls.__name__!r} that is defined here is not the one that was saved: "
            f"{reason}; to use it anyway, pass classes=[{cls.__name__}]"
        )


def _family(base: type) -> list[type]:
    family = [base]
    for cls in family:
        children: list[type] = cls.__subclasses__()
        family += [child for child in children if child not in family]
    return family


def _is_stale(cls: type) -> bool:
    """Whether the class's module has given its name to something else."""
    names = getattr(sys.modules.get(cls.__module__), "__dict__", {})
    return names.get(cls.__name__) is not cls
