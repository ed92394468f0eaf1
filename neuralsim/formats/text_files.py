"""The text of a file that a user wrote."""

from neuralsim import checks
from neuralsim.drawing.files import PathLike, checked_path
from neuralsim.errors import FormatError, LimitError, SettingError


def read_text(path: PathLike, encoding: str, most_bytes: int) -> str:
    """Without a byte-order mark. A file of more than `most_bytes` is refused unread."""
    checks.instance("encoding", encoding, str)
    path = checked_path(path)
    with path.open("rb") as file:
        # A pipe reports no size, so the read is bounded too.
        if path.stat().st_size > most_bytes or len(data := file.read(most_bytes + 1)) > most_bytes:
            raise LimitError(f"{path} is over the limit of {most_bytes / 1e6:g} MB; use a part")
    try:
        return data.decode(encoding).removeprefix("\N{BYTE ORDER MARK}")
    except LookupError:
        raise SettingError(f"there is no encoding named {encoding!r}") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise FormatError(
            f"{path}: line {line} is not {encoding} text; save it as text or CSV in UTF-8, "
            "or set the option encoding (such as cp1252, latin-1 or utf-16)"
        ) from None
