"""Writing a picture to a file."""

import os
import shutil
import uuid
from collections.abc import Callable, Collection
from pathlib import Path

from neuralsim.errors import ArgumentTypeError, FormatError

PathLike = str | os.PathLike[str]


def save_picture(path: PathLike, formats: Collection[str], render: Callable[[str], bytes]) -> Path:
    """Write what `render` gives for the format that the path's suffix names."""
    if not isinstance(path, str | os.PathLike):
        raise ArgumentTypeError(f"a path must be a string or a Path, not {path!r}")
    path = Path(path).expanduser()
    suffix = path.suffix[1:].lower()
    if suffix not in formats:
        choices = ", ".join(f".{each}" for each in formats)
        raise FormatError(f"cannot save a picture as {path.name!r}; end the name in {choices}")
    write_atomically(path, render(suffix))
    return path


def write_atomically(path: Path, content: bytes) -> None:
    """Replace the file whole, or leave it as it was."""
    target = path.resolve()  # A link keeps pointing at the file.
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        draft.write_bytes(content)
        if target.is_file():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None  # Not the draft's name.
    finally:
        if draft.exists():
            draft.unlink()
