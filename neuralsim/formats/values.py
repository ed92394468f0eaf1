"""Python values as strict JSON and back, with their types.

What JSON has no word for becomes an object with one key that starts with `$`.
"""

import math
import reprlib
from collections import Counter, OrderedDict
from collections.abc import Callable
from typing import Any

import numpy as np

from neuralsim import checks
from neuralsim.errors import FormatError
from neuralsim.formats import fields

#: Many JSON tools round whole numbers beyond this.
LARGEST_SAFE_WHOLE = 2**53
MOST_BITS = 2048
MOST_ARRAY_BYTES = 600_000_000

_COLLECTIONS: dict[str, type] = {"$tuple": tuple, "$set": set, "$frozenset": frozenset}
_MAPPINGS: dict[str, type] = {"$dict": dict, "$Counter": Counter, "$OrderedDict": OrderedDict}
_FLOATS = {"inf": math.inf, "-inf": -math.inf, "nan": math.nan}
_TAGS = {kind: tag for tag, kind in (_COLLECTIONS | _MAPPINGS).items()}
_NUMERIC_DTYPES = {np.dtype(code).name for code in "?bhiqBHIQefd"}


def refuse(value: object) -> Any:
    raise FormatError(
        f"a {type(value).__name__} ({reprlib.repr(value)}) cannot be written; use numbers, "
        "strings, lists, tuples, sets, dicts or NumPy arrays"
    )


def encode(value: Any, other: Callable[[Any], Any] = refuse) -> Any:
    """`value` in JSON's types. Objects of any other class go to `other`."""
    kind = type(value)
    if kind is float:
        return value if math.isfinite(value) else {"$float": str(value)}
    if kind is int:
        return value if abs(value) <= LARGEST_SAFE_WHOLE else {"$int": hex(_bounded(value))}
    if value is None or kind in (str, bool):
        return value
    if kind is list:
        return [encode(item, other) for item in value]
    if kind is dict and all(type(key) is str and not key.startswith("$") for key in value):
        return {key: encode(item, other) for key, item in value.items()}
    if kind in _MAPPINGS.values():
        return {_TAGS[kind]: [encode(list(pair), other) for pair in value.items()]}
    if kind in _COLLECTIONS.values():
        items = encode(list(value), other)
        return {_TAGS[kind]: items if kind is tuple else sorted(items, key=repr)}
    if kind is np.ndarray or isinstance(value, np.generic):
        return _encode_numpy(value, other)
    return other(value)


def decode(data: Any, other: Callable[[str, Any], Any] | None = None) -> Any:
    """The inverse of `encode`. Tags that it does not know go to `other`, with their content."""
    if type(data) is list:
        return [decode(item, other) for item in data]
    if type(data) is not dict:
        return data
    if len(data) != 1 or not next(iter(data)).startswith("$"):
        return {key: decode(item, other) for key, item in data.items()}
    [(tag, content)] = data.items()
    if tag in (*_TAGS.values(), "$float", "$int", "$array", "$scalar"):
        content = decode(content, other)
        try:
            return _decode_tagged(tag, content)
        except (TypeError, ValueError, ArithmeticError) as error:
            raise FormatError(f"a {tag} is damaged: {error}") from None
    if other is None:
        raise FormatError(f"{tag!r} does not belong here")
    return other(tag, content)


def _decode_tagged(tag: str, content: Any) -> Any:
    if tag == "$float":
        return fields.choice("its content", content, _FLOATS)
    if tag == "$int":
        return _bounded(int(fields.typed("its content", content, str), 0))
    if tag in _COLLECTIONS:
        return _COLLECTIONS[tag](fields.typed("its content", content, list))
    if tag in _MAPPINGS:
        pairs = fields.typed("its content", content, list)
        return _MAPPINGS[tag](dict(fields.typed("a pair", pair, list) for pair in pairs))
    array = _decode_array(fields.record("it", content, ("dtype", "shape", "values")))
    return array if tag == "$array" else array.reshape(())[()]


def _bounded(whole: int) -> int:
    if whole.bit_length() > MOST_BITS:
        raise FormatError(f"a whole number may have at most {MOST_BITS} bits")
    return whole


def _encode_numpy(value: Any, other: Callable[[Any], Any]) -> Any:
    dtype = {"U": "str", "O": "object"}.get(value.dtype.kind, value.dtype.name)
    if dtype not in (*_NUMERIC_DTYPES, "str", "object"):
        raise FormatError(f"NumPy values of dtype {value.dtype} cannot be written")
    items = encode(value.ravel().tolist(), other)
    content = {"dtype": dtype, "shape": list(np.shape(value)), "values": items}
    return {"$array" if isinstance(value, np.ndarray) else "$scalar": content}


def _decode_array(content: dict[str, Any]) -> Any:
    items = fields.typed("values", content["values"], list)
    shape = fields.typed("shape", content["shape"], list)
    if content["dtype"] == "object":
        return np.fromiter(items, object, len(items)).reshape(shape)
    if content["dtype"] == "str":
        # NumPy pads every string to the longest, so a small file could ask for a huge array.
        longest = max((len(fields.typed("a value", item, str)) for item in items), default=0)
        if 4 * longest * len(items) > MOST_ARRAY_BYTES:
            raise FormatError(f"it would take more than {MOST_ARRAY_BYTES:,} bytes")
        return np.array(items, str).reshape(shape)
    dtype = np.dtype(checks.one_of("the dtype", content["dtype"], sorted(_NUMERIC_DTYPES)))
    allowed: Any = {"b": [bool], "f": [int, float]}.get(dtype.kind, [int])
    if any(type(item) not in allowed for item in items):
        raise FormatError(f"not all of its values are {dtype}")
    with np.errstate(over="raise"):
        return np.array(items, dtype).reshape(shape)
