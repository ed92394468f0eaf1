"""Writing pictures, and other files, safely."""

import errno
import os
import shutil
import uuid
from collections.abc import Callable, Collection
from pathlib import Path

from neuralsim.errors import ArgumentTypeError, FormatError

PathLike = str | os.PathLike[str]


def checked_path(path: PathLike) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise ArgumentTypeError(f"a path must be a string or a Path, not {path!r:.60}")
    return Path(path).expanduser()


def save_picture(path: PathLike, formats: Collection[str], render: Callable[[str], bytes]) -> Path:
    """Write what `render` gives for the format that the path's suffix names."""
    path = checked_path(path)
    suffix = path.suffix[1:].lower()
    if suffix not in formats:
        choices = ", ".join(f".{each}" for each in formats)
        raise FormatError(f"cannot save a picture as {path.name!r}; end the name in {choices}")
    write_atomically(path, render(suffix))
    return path


def write_atomically(path: Path, content: bytes) -> None:
    """Replace the file whole, or leave it as it was."""
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(content)  # A pipe or a device must be written to, not replaced.
        else:
            _replace(Path(os.path.realpath(path)), content)  # A link keeps pointing at the file.
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None  # Not the draft's name.


def _replace(target: Path, content: bytes) -> None:
    is_there = target.exists()
    if is_there and not os.access(target, os.W_OK):  # Renaming would take no notice.
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            if is_there:
                shutil.copymode(target, draft)  # First, so that a private file stays private.
            file.write(content)
            file.flush()
            os.fsync(file.fileno())  # Or a power cut could leave the name on an empty file.
        draft.replace(target)
    finally:
        if draft.exists():
            draft.unlink()
