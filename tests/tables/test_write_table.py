import csv
import io

import numpy as np
import pytest

import neuralsim as ns
from neuralsim.formats.tables import write_table


def written(columns, rows, separator=","):
    file = io.StringIO()
    write_table(file, columns, rows)
    return list(csv.reader(io.StringIO(file.getvalue()), delimiter=separator))


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\uff1d1", "-x"])
def test_a_formula_is_marked_as_text_in_cells_and_names(text):
    assert written([text], [[text]]) == [["'" + text]] * 2


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("text", ["a;=1", "a\t=1", "a\n=1", "a\r=1", "\t=1", 'a;"=1'])
def test_no_formula_appears_when_a_spreadsheet_splits_elsewhere(text, separator):
    cells = [cell for row in written(["a", "b"], [["x", text]], separator) for cell in row]
    assert not any(cell.strip().startswith("=") for cell in cells)


def test_numbers_and_ordinary_text_are_left_alone():
    row = [-3, np.float64(-2.5e-7), "-4.5", "a-b", 'say "hi", then', None, np.nan, True]
    expected = ["-3", "-2.5e-07", "-4.5", "a-b", 'say "hi", then', "", "", "True"]
    assert written("abcdefgh", [row])[1] == expected


def test_a_written_file_reads_back_bit_for_bit(tmp_path):
    numbers = np.random.default_rng(0).normal(0, [1e-300, 1, 1e300], (20, 3))
    write_table(tmp_path / "a.csv", ["æ", "b", "c"], numbers)
    table = ns.read_table(tmp_path / "a.csv")
    write_table(tmp_path / "b.csv", table.columns, table)
    assert [list(row.values()) for row in ns.read_table(tmp_path / "b.csv")] == numbers.tolist()


def test_a_failure_leaves_the_old_file(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("old")
    with pytest.raises(ZeroDivisionError):
        write_table(path, ["x"], ([1 / x] for x in (1, 0)))
    assert path.read_text() == "old"
