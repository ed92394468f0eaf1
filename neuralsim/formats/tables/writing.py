"""CSV that a spreadsheet opens without running any of it."""

import csv
import io
import math
import os
import re
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import TextIO

import numpy as np

from neuralsim.transformers.cells import number_in

# A spreadsheet set to another separator starts a new cell in the middle of ours.
_FORMULA_START = re.compile(r"""(^|(?<=[;\t\r\n]))(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])""")


def write_table(
    file: str | os.PathLike[str] | TextIO,
    columns: Iterable[object],
    rows: Iterable[Iterable[object]],
) -> None:
    """Write a header and rows as CSV to a path or an open text file.

    Text that a spreadsheet would run as a formula gets a ' in front. Numbers keep their sign and
    all their digits. None and NaN become empty cells.

    >>> import sys
    >>> write_table(sys.stdout, ["label", "x"], [["=1+1", -2.5], ["-3", None]])
    label,x
    '=1+1,-2.5
    -3,
    """
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        map(_safe, row.values() if isinstance(row, dict) else row)
        for row in chain([list(columns)], rows)
    )
    if isinstance(file, str | os.PathLike):
        Path(file).write_text(text.getvalue(), encoding="utf-8", newline="")
    else:
        file.write(text.getvalue())


def _safe(cell: object) -> str:
    if cell is None or (isinstance(cell, float | np.floating) and math.isnan(cell)):
        return ""
    text = str(cell)
    if isinstance(cell, int | float | np.number) or number_in(text) is not None:
        return text
    # The csv module quotes only the line end that it writes itself.
    return _FORMULA_START.sub("'", re.sub("\r\n?", "\n", text))
