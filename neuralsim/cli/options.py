"""Arguments and checks that several commands share."""

import errno
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from neuralsim.errors import SettingError

Model = Annotated[Path, Argument(metavar="MODEL", help="A saved network.", readable=False)]
TableFile = Annotated[Path, Argument(metavar="TABLE", help="A CSV file.", readable=False)]

Separator = Annotated[
    str | None, Option(metavar="CHAR", help="What parts the cells: a character, or 'tab'.")
]
Decimal = Annotated[str | None, Option(metavar="CHAR", help="The decimal mark: '.' or ','.")]
Header = Annotated[
    bool | None, Option("--header/--no-header", help="Whether the first row holds names.")
]
Skip = Annotated[int | None, Option(metavar="LINES", help="The lines above the table.")]
Missing = Annotated[
    list[str] | None, Option(metavar="CELL", help="A cell that means 'empty'. May be repeated.")
]
Encoding = Annotated[str, Option(metavar="NAME", help="The table's encoding, such as cp1252.")]


def writable(out: Path, *inputs: Path) -> Path:
    """The path to write to. It is checked first, so that no work is lost and no input is."""
    out = Path(os.path.expanduser(out))  # noqa: PTH111 (Path's own raises for an unknown user)
    if out.is_dir():
        raise SettingError(f"--out {out} is a folder; give the name of a file")
    for given in inputs:
        given = Path(os.path.expanduser(given))  # noqa: PTH111
        if out.exists() and given.exists() and out.samefile(given):
            raise SettingError(f"--out {out} would overwrite the input {given}; choose another")
    folder = Path(os.path.realpath(out)).parent
    is_device = out.exists() and not out.is_file()
    if not is_device and not folder.is_dir():
        raise SettingError(f"--out {out} cannot be written: there is no folder {folder}")
    places = [out] * out.exists() + [folder] * (not is_device)
    if not all(os.access(place, os.W_OK) for place in places):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES), str(out))
    return out


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        print(f"note: {note}", file=sys.stderr)
