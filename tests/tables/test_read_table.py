import csv
import io
import math
import random

import numpy as np
import pytest

import neuralsim as ns
from neuralsim.formats.tables import reading

CLEAN = "kind,size,price\npear,12,1234.5\nfig,-3,0.25\npear,7,\nplum,40,2.125\n"
COLUMNS = {
    "kind": ["pear", "fig", "pear", "plum"],
    "size": [12, -3, 7, 40],
    "price": [1234.5, 0.25, None, 2.125],
}
KINDS = {"kind": "text", "size": "number", "price": "number"}
BODY = CLEAN.split("\n", 1)[1]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return ns.read_table(path, **options)

    return read


def plain(table):
    return {n: [None if x != x else x for x in table[n].tolist()] for n in table.columns}


SAVED = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace("7,", "7,NA").replace(",", "   "),
    "decimal commas": GERMAN,
    "decimal commas and tabs": GERMAN.replace(";", "\t"),
    "quoted decimal commas": '"' + GERMAN[:-1].replace(";", '","').replace("\n", '"\n"') + '"',
    "thousands points": GERMAN.replace("1234", "1.234"),
    "thousands spaces": GERMAN.replace("1234", "1\xa0234"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "byte-order mark": "\ufeff" + CLEAN,
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "padded": CLEAN.replace(",", " ,  ").replace("fig", ' "fig"'),
    "empty rows": "\n" + CLEAN.replace("fig", "\n  \n,,\nfig") + ",,\n\n",
    "title": "Fruit\n\n" + CLEAN,
    "padded title": "Fruit,,\n,,\n" + CLEAN,
    "title with a comma": "Fruit, spring 2024\n" + GERMAN,
    "export details": "Exported,2024-01-02\nRows,4\n\n" + CLEAN,
    "group names": "What,How much,\n" + CLEAN,
    "excel's separator line": "sep=;\n" + GERMAN,
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": "kind,size,price\n" + BODY.replace("\n", ",\n"),
    "empty first column": "," + CLEAN.replace("\n", "\n,"),
    "typographic minus": CLEAN.replace("-", "\N{MINUS SIGN}"),
    "question mark": CLEAN.replace("7,", "7,?"),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_file_as_people_save_it_reads_like_the_clean_one(read, how):
    assert plain(read(SAVED[how])) == COLUMNS
    assert plain(read(SAVED[how], expect=KINDS)) == COLUMNS


@pytest.mark.parametrize("how", ["clean", "decimal commas", "tabs", "trailing separators"])
def test_without_a_header_the_first_row_is_data(read, how):
    body = SAVED[how].split("\n", 1)[1]
    assert list(plain(read(body)).values()) == list(COLUMNS.values())
    assert plain(read(body, expect=KINDS)) == COLUMNS


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ("0,0,0\n0,1,1\n1,0,1\n", 3),
        ("1,2,3\n4,5,6\n", 2),
        ("colour,taste\nred,sweet\nred,sour\n", 2),
        ("red,sweet\nred,sour\ngreen,sweet\n", 3),
        ("1,,\n2,3,4\n5,6,7\n", 3),
        ("x,y\n1,\n2,3\n", 2),
        (",x\n0,5\n1,6\n", 2),
        ("x\n1\n2\n", 2),
        ("town\nNew York\nSan Jose\n", 2),
        ("2024-01-02,red\n2024-01-03,green\n", 2),
        ("x,tags\n1,a;b\n2,c;d\n", 2),
        ("5.1,3.5,setosa", 1),
    ],
)
def test_every_row_of_data_is_kept(read, content, rows):
    assert len(read(content)) == rows


@pytest.mark.parametrize(
    ("content", "message", "cure"),
    [
        ("a;b\n1,234;1\n2,500;2\n", "line 2 .*1234 or 1.234.*option decimal", {"decimal": ","}),
        ("a;b\n1,360;1,5\n955;2\n", "line 2 .*1360 or 1.360", {"decimal": ","}),
        ("a;b\n1.234;1\n25.000;2\n", "line 2 .*option decimal", {"decimal": "."}),
        ('a,b\n"1,234",1\n5,2\n', "line 2 .*option decimal", {"decimal": "."}),
        ("a,b\n1,2\n3,n.d.\n", "line 3 has 'n.d.' in column 'b'.*missing", {"missing": "n.d."}),
        ("a,b\n1,3 kg\n2,4 kg\n", "line 2 has '3 kg'.*option text", {"text": "b"}),
        ("a,b\n1,3.25kcal\n2,4.5kcal\n", "line 2 has '3.25kcal'", {"text": "b"}),
        ("a,b\n1,30mph\n2,40mph\n", "line 2 has '30mph'", {"text": "b"}),
        ("a,b\n1,3%\n2,4\n", "line 3 has '4'.*end in %", {"text": ["b"]}),
        ("a,b\n1,$3\n2,€4\n", "line 3 has '€4'", {"text": ["b"]}),
        ("land,2019,2020\nNO,5.3,5.4\nSE,10.2,10.3\n", "option header", {"header": True}),
        ("0,1,2\n0.5,1.5,2.5\n0.1,0.2,0.3\n", "option header", {"header": True}),
        ("Al,NA\nBo,2\n", "option header", {"header": False}),
        ("Fruit\n1,2\n3,4\n", "option skip to 1", {"skip": 1}),
        ("x\n1,5\n2,5\n", "option separator", {"separator": ";"}),
        ("a,b\næ,1\nø,2\n".encode("cp1252"), "line 2 .*option encoding", {"encoding": "cp1252"}),
        ("a\tb\nx\t1\ny\t2\n".encode("utf-16"), "option encoding", {"encoding": "utf-16"}),
    ],
)
def test_a_message_names_the_option_that_cures_it(read, content, message, cure):
    with pytest.raises(ns.FormatError, match=message):
        read(content)
    assert len(read(content, **cure)) == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("\n,,\n", "empty"),
        ("a,b\n", "no rows below the header"),
        (CLEAN + "fig,1,2,5\n", "line 6 has 4 cells, but the table has 3"),
        (CLEAN + "fig,1\n", "line 6 has 2 cells"),
        ("a,b\n1,2,3\n", "line 1 has 2 cells, but line 2 has 3"),
        ("1,2\n3,4,5\n6,7,8\n", "line 1 has 2 cells"),
        ("1,2\n3,4,5\n6,7\n", "line 2 has 3 cells"),
        (CLEAN + CLEAN, "line 6 repeats the header"),
        (CLEAN + "Total,56,1236.875\n", "line 6 holds totals"),
        (CLEAN.replace("fig", '"fig'), "line 3 opens a quote"),
        (CLEAN.replace("fig", '"fig').replace("plum", '"plum'), "line 3 opens a quote"),
        (CLEAN.replace("40", "inf"), "line 5 has 'inf'"),
        (CLEAN.replace("40", "1e999"), "line 5 .*too large"),
        (CLEAN.replace("40", "4_0"), "line 5 has '4_0'"),
        (GERMAN.replace("0,25", "0.25"), "line 3 has '0.25'.*decimal mark"),
        ("a,b\nkg,cm\n1,2\n3,4\n", "line 2 has 'kg'.*holds units"),
        ("a,b\n-,-\n1,2\n3,4\n", "line 2 holds only dashes"),
        ("a,a\n1,2\n", "2 columns 'a'"),
        pytest.param('a,b\n1,"' + "x" * 200_000, "line 2 cannot be split", id="endless cell"),
    ],
)
def test_a_damaged_file_is_refused_with_its_line(read, content, message):
    with pytest.raises(ns.FormatError, match=rf"table\.csv: .*{message}"):
        read(content)


def test_notes_and_lines_account_for_what_was_skipped(read):
    table = read('Fruit\n\nkind,size\n"a\nb",1\n,\nfig,2\n')
    assert table.lines.tolist() == [4, 7]
    notes = " ".join(table.notes)
    assert all(part in notes for part in ["empty rows (lines 2, 6)", "(line 1)", "(line 4)"])


def test_a_missing_number_covers_its_other_spellings(read):
    table = read("a;b\n-200;1,5\n3;-200,0\n", missing=-200)
    assert plain(table) == {"a": [None, 3], "b": [1.5, None]}


def test_one_row_reads_as_the_training_file_did(read):
    hints = {"expect": {"label": "text", "code": "text", "x": "number"}, "optional": "label"}
    row = {"code": ["007"], "x": [1.234]}
    assert plain(read("007;1,234", expect_decimal=",", **hints)) == row
    assert plain(read("007,1.234", expect_decimal=",", **hints)) == row
    assert plain(read("yes,007,1.234", **hints)) == row | {"label": ["yes"]}
    assert plain(read("X,Code,note\n1.234,007,3 kg", **hints)) == row | {"note": ["3 kg"]}
    assert plain(read("a,b", expect={"p": "text", "q": "text"})) == {"p": ["a"], "q": ["b"]}


def test_a_header_may_be_added_to_a_table_that_had_none(read):
    expect = {"column 1": "text", "column 2": "number"}
    assert plain(read("kind,size\nfig,2\n", expect=expect)) == {
        "column 1": ["fig"],
        "column 2": [2],
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("kind,size\nfig,1\n", "no column 'price'"),
        ("fig,1\n", "2 cells .* 3 are expected"),
        ("kind,size,price\nfig,big,1\n", "'big' in column 'size'"),
    ],
)
def test_a_file_that_does_not_fit_the_hints_is_refused(read, content, message):
    with pytest.raises(ns.FormatError, match=message):
        read(content, expect=KINDS)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["$1,234.50", "-$3", "($0.25)", "7"], [1234.5, -3, -0.25, 7]),
        (["1.234,50 €", "-3 €", "€ 0,25"], [1234.5, -3, 0.25]),
        (["56.7%", "-3 %", "100%"], [0.567, -0.03, 1]),
    ],
)
def test_money_and_percentages_are_numbers(read, cells, numbers):
    assert read("a;b\n" + "".join(f"x;{cell}\n" for cell in cells))["b"].tolist() == numbers


def test_a_file_past_the_limit_is_refused(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(reading.MOST_BYTES + 1)
    with pytest.raises(ns.LimitError, match="250 MB"):
        ns.read_table(tmp_path / "big.csv")


@pytest.mark.parametrize(
    "options",
    [{"separator": ";;"}, {"decimal": ";"}, {"skip": -1}, {"encoding": "x"}, {"text": "no"}],
)
def test_a_bad_option_is_refused_by_name(read, options):
    with pytest.raises(ns.NeuralSimError, match=next(iter(options))):
        read(CLEAN, **options)


def test_a_table_gives_columns_rows_and_parts_to_the_transformer(read):
    table = read(CLEAN, text="size")
    assert table[1] == {"kind": "fig", "size": "-3", "price": 0.25}
    part = table[np.array([3, 1])].without("KIND")
    assert (part.shape, part.lines.tolist()) == ((2, 2), [5, 3])
    transformer = ns.TableTransformer().fit(part)
    assert transformer.transform_many(list(part)).tolist() == [[0, 1, 1], [1, 0, -1]]


@pytest.mark.parametrize("seed", range(150))
def test_random_tables_come_back_exactly(read, seed):
    rng = random.Random(seed)
    separator, mark = rng.choice(",;\t|"), rng.choice(".,")
    words = ["fig", "a,b", "c;d", 'say "hi"', "two\nlines", "blå bær", "e|f", None]
    draws = [
        lambda: rng.choice(words),
        lambda: rng.randint(-9999, 9999),
        lambda: rng.choice([round(rng.gauss(0, 100), 2), rng.random() * 1e-9, None]),
    ]
    count = rng.randint(2, 30)
    columns = {f"c{at}": rng.choice(draws) for at in range(rng.randint(1, 5))} | {"n": draws[1]}
    columns = {name: [draw() for _ in range(count)] for name, draw in columns.items()}
    text = io.StringIO(rng.choice(["", "\ufeff", "My data\n\n"]))
    text.seek(0, io.SEEK_END)
    writer = csv.writer(text, delimiter=separator)
    writer.writerow(columns)
    for row in zip(*columns.values(), strict=True):
        writer.writerow(repr(x).replace(".", mark) if isinstance(x, float) else x for x in row)
    assert plain(read(text.getvalue())) == columns


def test_any_text_gives_a_table_or_a_clear_error(read):
    rng = random.Random(0)
    pieces = [*',,;\t\n\n\n" .-\0ab', "1", "2.5", "1,234", "NA", "1 234", "²", "Total", "1.234"]
    tables = 0
    for _ in range(3000):
        content = "".join(rng.choices(pieces, k=rng.randrange(16)))
        options = rng.choice([{}, {}, {"header": True}, {"header": False}, {"expect": KINDS}])
        try:
            table = read(content, **options)
        except ns.FormatError:
            continue
        tables += 1
        assert {len(table[name]) for name in table.columns} == {len(table)}
        assert not any(cell in (math.inf, -math.inf) for row in table for cell in row.values())
    assert tables > 100


def test_a_first_row_without_numbers_is_kept_and_pointed_out(tmp_path):
    (tmp_path / "t.csv").write_text("kg,age,pet\n-,-,name\n4,2,cat\n9,3,dog\n")
    table = ns.read_table(tmp_path / "t.csv")
    assert len(table) == 3
    assert table.notes == ["line 2 has no numbers; delete it if it holds units"]
