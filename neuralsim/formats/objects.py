"""Activations and transformers as JSON: the name of a class, and plain data for it."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from neuralsim.checks import is_built_in
from neuralsim.errors import FormatError, NeuralSimError
from neuralsim.formats import activations, fields, values
from neuralsim.formats.classes import ClassFinder, digest_of, reference_to
from neuralsim.neurons.activation import ActivationFunction
from neuralsim.neurons.bases import BASES, Basis
from neuralsim.transformers.transformer import Transformer

BASES_BY_NAME = {type(basis).__name__: basis for basis in BASES}

_TRANSFORMING = ("transform", "transform_many")


class ObjectWriter:
    """Gives each activation object one entry in `table`, so that sharing survives."""

    def __init__(self) -> None:
        self.table: dict[str, Any] = {}
        self._keys: dict[
            int, tuple[str, object]
        ] = {}  # Holds each object, so its id stays its own.
        self._counts: Counter[str] = Counter()
        self._transformers: list[tuple[Transformer, dict[str, Any]]] = []

    def value(self, value: object) -> Any:
        return values.encode(value, self._tagged)

    def attributes(self, attributes: dict[str, Any]) -> dict[str, Any]:
        encoded = {}
        for name, value in attributes.items():
            with fields.at(f"its attribute {name!r}"):
                encoded[name] = self.value(value)
        return encoded

    def activation(self, activation: ActivationFunction) -> str:
        """The key of its entry."""
        if id(activation) not in self._keys:
            name = type(activation).__name__
            with _users_code(f"the activation {name}"):
                entry = self._entry(activation)
            self._counts[name] += 1
            key = name if self._counts[name] == 1 else f"{name} {self._counts[name]}"
            self.table[key], self._keys[id(activation)] = entry, (key, activation)
        return self._keys[id(activation)][0]

    def _entry(self, activation: ActivationFunction) -> dict[str, Any]:
        entry = reference_to(type(activation))
        if attributes := activations.attributes_of(activation):
            entry["attributes"] = self.attributes(attributes)
        if "module" in entry:
            samples = activations.samples_of(activation)
            # One that draws random numbers cannot be recognised by its values.
            if all(activations.samples_of(activation) == samples for _ in range(2)):
                entry["samples"] = samples
        return entry

    def transformer(self, transformer: Transformer) -> dict[str, Any]:
        cls = type(transformer)
        entry = reference_to(cls)
        with _users_code(f"the transformer {cls.__name__}"):
            if cls.state is Transformer.state and type(object.__getstate__(transformer)) is tuple:
                raise FormatError("it has __slots__, so it needs its own state() and from_state()")
            if not is_built_in(cls):
                entry["fitted"] = bool(transformer.fitted)
                if digest := digest_of(cls, _TRANSFORMING):
                    entry["code"] = digest
            entry["state"] = self.value(transformer.state())
        self._transformers.append((transformer, entry))
        return entry

    def rehearse(self) -> None:
        """Read everything back now, while the originals are still there to be put right."""
        reader = ObjectReader(self.table, ClassFinder())
        for key in self.table:
            reader.activation(key)
        for original, entry in self._transformers:
            rebuilt = reader.transformer(entry)
            with _users_code(f"the transformer {entry['class']}"):
                if _essence(rebuilt) != _essence(original):
                    raise FormatError("from_state(state()) gives another state or another size")

    def _tagged(self, value: object) -> Any:
        if isinstance(value, ActivationFunction):
            return {"$activation": self.activation(value)}
        if isinstance(value, Transformer):
            return {"$transformer": self.transformer(value)}
        if isinstance(value, Basis):
            return {"$basis": type(value).__name__}
        return values.refuse(value)


class ObjectReader:
    """The inverse of an ObjectWriter, given its table."""

    def __init__(self, table: Any, finder: ClassFinder) -> None:
        self.table = fields.typed("activations", table, dict)
        self.finder = finder
        self._made: dict[str, ActivationFunction] = {}

    def value(self, data: Any) -> Any:
        return values.decode(data, self._untagged)

    def attributes(self, data: Any) -> dict[str, Any]:
        encoded = fields.typed("attributes", data, dict)
        return {name: self.value(value) for name, value in encoded.items()}

    def activation(self, key: Any) -> ActivationFunction:
        entry = fields.choice("the activation", key, self.table)
        if key not in self._made:
            with _users_code(f"the activation {key!r}"):
                self._made[key] = self._activation(entry)
        return self._made[key]

    def _activation(self, data: Any) -> ActivationFunction:
        entry = fields.record("it", data, ["class"], ["module", "attributes", "samples"])
        candidates = self.finder.candidates(ActivationFunction, entry)
        attributes = self.attributes(entry.get("attributes", {}))
        if "samples" not in entry or candidates[0] in self.finder.chosen:
            return activations.assemble(self.finder.by_name(candidates, entry), attributes)
        saved, differences = _samples(entry["samples"]), []
        for cls in candidates:
            activation = activations.assemble(cls, attributes)
            difference = activations.difference(saved, activations.samples_of(activation))
            if difference is None:
                return activation
            differences.append(difference)
        raise self.finder.doubt(candidates[0], differences[0])

    def transformer(self, data: Any) -> Transformer:
        optional = ["module", "fitted", "code"]
        entry = fields.record("the transformer", data, ["class", "state"], optional)
        cls = self._transformer_class(entry)
        with _users_code(f"the transformer {cls.__name__}"):
            transformer = cls.from_state(self.value(entry["state"]))
            # A state() of the user's own may leave this out, and training would then fit again.
            if fields.typed("fitted", entry.get("fitted", False), bool) and not transformer.fitted:
                transformer.fitted = True
        return transformer

    def _transformer_class(self, entry: dict[str, Any]) -> type[Transformer]:
        candidates: list[type[Transformer]] = self.finder.candidates(Transformer, entry)
        if "code" in entry and candidates[0] not in self.finder.chosen:
            digests = [digest_of(cls, _TRANSFORMING) for cls in candidates]
            if entry["code"] in digests:
                return candidates[digests.index(entry["code"])]
            if digests[0] is not None:
                raise self.finder.doubt(candidates[0], "the code of its transform has changed")
        found: type[Transformer] = self.finder.by_name(candidates, entry)
        return found

    def _untagged(self, tag: str, content: Any) -> Any:
        readers: dict[str, Callable[[Any], Any]] = {
            "$activation": self.activation,
            "$transformer": self.transformer,
            "$basis": lambda name: fields.choice("the basis", name, BASES_BY_NAME),
        }
        return fields.choice("the tag", tag, readers)(content)


def _essence(transformer: Transformer) -> tuple[object, ...]:
    writer = ObjectWriter()
    size = None
    with suppress(Exception):  # It may have none until it is fitted.
        size = transformer.size
    return writer.value(transformer.state()), writer.table, size


def _samples(data: Any) -> activations.Samples:
    if len(fields.typed("samples", data, list)) != len(activations.PROBES):
        raise FormatError(f"it has {len(data)} samples, not {len(activations.PROBES)}")
    return [None if each is None else fields.number("a sample", each) for each in data]


@contextmanager
def _users_code(place: str) -> Iterator[None]:
    """Users' classes may raise anything when given a damaged state."""
    with fields.at(place):
        try:
            yield
        except (NeuralSimError, RecursionError):
            raise
        except Exception as error:
            raise FormatError(f"{type(error).__name__}: {error}") from error
