"""Reading and writing table files."""

from neuralsim.formats.tables.reading import read_table
from neuralsim.formats.tables.table import Table
from neuralsim.formats.tables.writing import write_table

__all__ = ["Table", "read_table", "write_table"]
