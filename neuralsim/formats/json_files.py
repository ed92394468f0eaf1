"""Strict JSON files, gzipped or not, within limits that bound the memory that reading takes."""

import gzip
import json
import zlib
from collections import Counter
from io import BufferedIOBase
from pathlib import Path
from typing import Any, NoReturn

from neuralsim.errors import FormatError, LimitError

MOST_BYTES = 600_000_000
#: Counted as commas and opening brackets, before anything is parsed. A connection has four.
MOST_VALUES = 40_000_000
#: A gzip file may unpack to this many times its size, or to `SMALL_BYTES` if that is more.
MOST_EXPANSION = 100
SMALL_BYTES = 16_000_000

_GZIP_START = b"\x1f\x8b"
_CHUNK_BYTES = 1 << 22


def read_json(path: Path, allow_nan: bool = False) -> Any:
    with path.open("rb") as file:
        size = path.stat().st_size
        _require_within_limits(size, 0)
        if not file.peek(2).startswith(_GZIP_START):
            return parse(_read(file, MOST_BYTES), allow_nan)
        try:
            return parse(_read(gzip.open(file), _most_unpacked(size)), allow_nan)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise FormatError(f"the gzip data is cut short or damaged ({error})") from None


def parse(text: str | bytearray, allow_nan: bool = False) -> Any:
    constant = float if allow_nan else _refuse_constant
    try:
        return json.loads(text, object_pairs_hook=_without_repeats, parse_constant=constant)
    except FormatError:
        raise
    except json.JSONDecodeError as error:
        if not error.doc.strip():
            raise FormatError("it is empty") from None
        raise FormatError(f"it is cut short, damaged or not JSON ({error})") from None
    except UnicodeDecodeError as error:
        raise FormatError(f"it is not UTF-8 text (see byte {error.start:,})") from None
    except (RecursionError, ValueError):
        raise FormatError("it nests too deeply, or holds a number of very many digits") from None


def packed(text: str, compress: bool) -> bytes:
    """The content of a file that `read_json` will accept."""
    try:
        content = text.encode()
    except UnicodeEncodeError as error:
        near = text[max(error.start - 20, 0) : error.end + 20]
        raise FormatError(f"the text {near!r} is not valid Unicode") from None
    _require_within_limits(len(content), _values_in(content))
    if not compress:
        return content
    # Without a time stamp, one network always gives the same bytes.
    small = gzip.compress(content, compresslevel=4, mtime=0)
    if len(content) > _most_unpacked(len(small)):
        return gzip.compress(content, compresslevel=0, mtime=0)
    return small


def _read(stream: BufferedIOBase, most_unpacked: int) -> bytearray:
    content, values = bytearray(), 0
    while chunk := stream.read(_CHUNK_BYTES):
        content += chunk
        values += _values_in(chunk)
        _require_within_limits(len(content), values)
        if len(content) > most_unpacked:
            raise LimitError(
                f"it unpacks to more than {MOST_EXPANSION} times its size, which is the limit; "
                "if you trust it, unpack it first"
            )
    return content


def _most_unpacked(size: int) -> int:
    return max(SMALL_BYTES, MOST_EXPANSION * size)


def _values_in(content: bytes) -> int:
    return sum(map(content.count, b",[{"))


def _require_within_limits(size: int, values: int) -> None:
    if size > MOST_BYTES:
        raise LimitError(f"the limit for a file is {MOST_BYTES:,} bytes of text")
    if values > MOST_VALUES:
        raise LimitError(f"the limit for a file is {MOST_VALUES:,} values, four to a connection")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result = dict(pairs)
    if len(result) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise FormatError(f"the key {key!r} comes twice in one object")
    return result


def _refuse_constant(word: str) -> NoReturn:
    raise FormatError(f"it holds {word}, which is not a JSON number")
