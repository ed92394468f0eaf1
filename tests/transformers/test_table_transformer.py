import datetime as dt
import math
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler

import neuralsim as ns
from neuralsim.transformers.moments import seconds_in

PETS = {"kg": [2.0, None, 6.0, 4.0], "pet": ["cat", "dog", None, "cat"]}
STEP = 2 / math.sqrt(8 / 3)
PET_INPUTS = [[-STEP, 0, 0, 1, 0], [0, 1, 0, 0, 1], [STEP, 0, 1, 0, 0], [0, 0, 0, 1, 0]]
PET_ROWS = [list(row) for row in zip(*PETS.values(), strict=True)]


def fitted(table, *kinds, **settings):
    return ns.TableTransformer(*kinds, **settings).fit(table)


@pytest.mark.parametrize(
    ("scaling", "oracle"), [("standard", StandardScaler), ("range", MinMaxScaler)]
)
def test_scaling_comes_from_the_training_rows_alone(scaling, oracle):
    rng = np.random.default_rng(0)
    train, test = rng.normal(5, [1, 1e-4, 1e6], (50, 3)), rng.normal(9, 3, (20, 3))
    inputs = fitted(train, scaling=scaling).transform_many(test)
    np.testing.assert_allclose(inputs, oracle().fit(train).transform(test), rtol=1e-9)


def test_without_scaling_numbers_pass_and_gaps_get_the_mean():
    inputs = fitted([[2], [6], [None]], scaling="none").transform_many([[7], [None]])
    assert inputs.tolist() == [[7, 0], [4, 1]]


def test_categories_are_one_hot_and_unseen_ones_are_zeros():
    rng = np.random.default_rng(0)
    train, test = rng.choice(list("abcd"), (50, 2)), rng.choice(list("abcdef"), (30, 2))
    expected = OneHotEncoder(handle_unknown="ignore").fit(train).transform(test).toarray()
    assert np.array_equal(fitted(train).transform_many(test), expected)


@pytest.mark.parametrize(
    "table",
    [
        PETS,
        PET_ROWS,
        np.array(PET_ROWS, object),
        [{"kg": 2, "pet": "cat"}, {"pet": "dog"}, {"kg": Decimal(6)}, {"pet": "cat", "kg": 4}],
        [["2", " cat"], ["NA", "dog"], ["6.0", ""], [" 4e0", "cat "]],
        pd.DataFrame(PETS, index=[9, 3, 5, 1]),
        pd.DataFrame(PETS).convert_dtypes(),
        pd.DataFrame(PETS).astype({"pet": "category"}),
        pd.DataFrame(PETS).to_records(index=False),
        [row for _, row in pd.DataFrame(PETS).iterrows()],
    ],
)
def test_every_form_of_a_table_gives_the_same_inputs(table):
    np.testing.assert_allclose(fitted(table).transform_many(table), PET_INPUTS)
    np.testing.assert_allclose(fitted(PETS).transform_many(table), PET_INPUTS)


def test_masked_cells_are_empty():
    table = np.ma.array([[1.0], [99.0], [3.0]], mask=[[0], [1], [0]])
    assert fitted(table).transform_many(table).tolist() == [[-1, 0], [0, 1], [1, 0]]


def test_columns_match_by_name_whatever_the_order_case_or_extras():
    row = {"owner": "Al", " PET": "Dog", "Kg": 4}
    for item in row, pd.Series(row), pd.DataFrame([row]):
        assert fitted(PETS).transform(item).tolist() == [0, 0, 0, 0, 1]


def test_an_underscore_in_a_name_matches_a_space():
    assert fitted({"body_mass": [0, 2]}).transform({"Body mass": 2}).tolist() == [1]


def test_spellings_of_one_category_share_an_input():
    towns = ["Ny Ålesund", "NY A\u030aLESUND ", "ny  ålesund", "Ny Ålesund", "Oslo"]
    table = fitted({"town": towns})
    assert table.names == ["town=Ny Ålesund", "town=Oslo"]
    assert table.transform_many({"town": towns}).tolist() == [[1, 0]] * 4 + [[0, 1]]


def test_names_and_short_codes_that_differ_only_in_case_stay_apart():
    table = fitted({"t": ["a", "A"], "T": [0, 2]})
    assert table.transform({"T": 2, "t": "a"}).tolist() == [0, 1, 1]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"kilos": 1, "pet": "cat"}], "no column 'kg'; its columns are 'kilos', 'pet'"),
        ([[1, "cat", 2]], r"3 cells, but the training rows had 2 \(kg, pet\)"),
        ([[1, "cat"], [2]], "row 1 has 1 cell"),
        ([[1, "cat"], ["1,5", "cat"]], "row 1 has '1,5' in column 'kg'"),
        ([[math.inf, "cat"]], "row 0 has inf in column 'kg'"),
        ([[10**400, "cat"]], "not finite"),
        ([[1, ["cat"]]], "not one number, text or date"),
        ({"kg": [1, 2], "pet": ["cat"]}, "column 'pet' has 1 cell"),
        ({"kg": 1, "pet": "cat"}, "put it in a list"),
        (pd.DataFrame([[1, 2]], columns=["kg", "kg"]), "2 columns are named 'kg'"),
    ],
)
def test_bad_rows_are_refused_with_their_place(rows, message):
    with pytest.raises(ns.DataError, match=message):
        fitted(PETS).transform_many(rows)


@pytest.mark.parametrize("cells", [[1, 2, "3x"], ["1,5", "2,5"], ["3 kg", "4 kg"], ["$3", "$4"]])
def test_numbers_become_categories_only_on_request(cells):
    with pytest.raises(ns.DataError, match=r"kinds={'x': 'text'}"):
        fitted({"x": cells})
    assert fitted({"x": cells}, {"x": "text"}).size == len(cells)


def test_coded_categories_match_as_numbers_or_as_text():
    table = fitted({"zip": ["0150", "5003"], "ok": [True, False]}, {"zip": "text"})
    rows = [["0150", "TRUE"], [150, np.True_], [150.0, 1]]
    assert table.transform_many(rows).tolist() == [[1, 0, 0, 1]] * 3


@pytest.mark.parametrize("unit", [1e-320, 1e-200, 1e200, 5e307])
def test_any_magnitude_scales_alike(unit):
    rows = [[unit], [3 * unit]]
    np.testing.assert_allclose(fitted(rows).transform_many(rows), [[-1], [1]])


def test_the_whole_range_of_floats_stays_finite():
    rows = [[-1.7e308], [1.7e308], [1.7e308]]
    assert fitted(rows).transform_many(rows).tolist() == [[-1], [1], [1]]
    with pytest.raises(ns.DataError, match="too far"):
        fitted([[0], [1e-300]]).transform([1e300])


@pytest.mark.parametrize("cells", [[0.1] * 7, [0, 0], [0.3, 0.1 + 0.2]])
def test_a_constant_number_gives_zero_whatever_comes_later(cells):
    assert fitted({"x": cells}).transform([1e9]).tolist() == [0]


def test_columns_that_teach_nothing_are_ignored_noted_and_not_needed():
    count = 40
    table = fitted(
        {
            "name": [f"user{at}" for at in range(count)],
            "PassengerId": range(count),
            "farm": ["north"] * count,
            "blank": [None] * count,
            "x": range(count),
        }
    )
    assert table.names == ["x"]
    assert [note.split("'")[1] for note in table.notes] == ["name", "PassengerId", "farm", "blank"]
    assert table.transform({"x": 19.5}).tolist() == [0]


def test_only_the_commonest_of_many_categories_get_inputs():
    towns = ["Oslo"] * 9 + ["Bergen"] * 5 + ["Moss"] * 3 + [f"farm{at}" for at in range(20)]
    assert fitted({"t": towns}).names == ["t=Bergen", "t=Moss", "t=Oslo"]
    assert fitted({"t": towns}, max_categories=2).names == ["t=Bergen", "t=Oslo"]


@pytest.mark.parametrize("code", [-200, 9999])
def test_a_code_for_missing_does_not_flatten_the_measurements(code):
    real = np.random.default_rng(0).normal(10, 2, 50)
    cells = {"x": [*real, code, code, code]}
    inputs = fitted(cells).transform_many(cells)
    np.testing.assert_allclose(inputs[:50, 0], (real - real.mean()) / real.std())
    assert inputs[:, 1].tolist() == [0] * 50 + [1] * 3
    assert fitted(cells).notes == [f"in column 'x', {code} counts as an empty cell"]


def test_ordinary_distributions_show_no_codes():
    rng = np.random.default_rng(0)
    draws = [rng.poisson(4, 500), rng.integers(-20, 20, 500), rng.lognormal(3, 2, 500).round()]
    assert fitted(np.column_stack(draws)).size == 3


def test_a_stated_missing_number_is_empty():
    table = fitted([[1], [3], [0]], missing=0)
    assert table.transform_many([[0], [3]]).tolist() == [[0, 1], [1, 0]]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("2024-03-04T18:30:00", "date"),
        ("2024-03-04 19:30+01:00", "date"),
        ("2024/3/4 18:30", "date"),
        ("4 Mar 2024 6:30 PM", "date"),
        ("March 4, 2024 18:30", "date"),
        ("04.03.2024 18.30.00", "day-first"),
        ("3/4/24 18:30", "month-first"),
    ],
)
def test_spellings_of_one_moment_agree(text, kind):
    assert seconds_in(text, kind) == dt.datetime(2024, 3, 4, 18, 30, tzinfo=dt.UTC).timestamp()


def test_dates_become_a_trend_and_rhythms_in_any_form():
    stamps = pd.date_range("2020-01-01", periods=2000, freq="7h")
    table = fitted({"at": stamps})
    assert table.size == 9
    expected = table.transform_many({"at": stamps})
    np.testing.assert_allclose(expected[:, 1], np.sin(stamps.hour * np.pi / 12), atol=1e-9)
    for cells in stamps.strftime("%d/%m/%Y %H:%M"), list(stamps), stamps.tz_localize("UTC"):
        np.testing.assert_allclose(fitted({"at": cells}).transform_many({"at": cells}), expected)


def test_the_order_of_day_and_month_is_never_guessed():
    cells = {"day": [f"01/{m:02}/{y}" for y in (2023, 2024) for m in range(1, 13)], "x": range(24)}
    assert "day-first or month-first" in fitted(cells).notes[0]
    assert fitted(cells, {"day": "day-first"}).kinds["day"] == "day-first"


def test_the_recipes_alone_reproduce_the_inputs():
    cells = PETS | {"at": ["06:00", "12:00", "18:00", None]}
    table = fitted(cells)
    for row, seconds in enumerate([21600, 43200, 64800, None]):
        expected = []
        for column, cell in zip(table.columns, [*PET_ROWS[row], seconds], strict=True):
            if column.kind == "text":
                expected += [category == (cell or "") for category in column.categories]
                continue
            x = column.fill if cell is None else cell
            expected.append((x - column.center) / column.scale)
            for angle in (2 * math.pi * x / period for period in column.periods):
                expected += [0, 0] if cell is None else [math.sin(angle), math.cos(angle)]
            expected += [cell is None] * column.marks_empty
        np.testing.assert_allclose(table.transform_many(cells)[row], expected, atol=1e-12)


def test_each_damaged_field_of_a_recipe_is_refused():
    table = fitted(PETS | {"farm": ["north"] * 4})
    for at, recipe in enumerate(table.state()["columns"]):
        for key in [*recipe, "extra"]:
            for junk in (None, math.nan, [None], {}):
                state = table.state()
                state["columns"][at][key] = junk
                with pytest.raises(ns.FormatError, match="damaged"):
                    ns.TableTransformer.from_state(state)


def test_a_failed_fit_keeps_the_earlier_recipes():
    table = fitted(PETS)
    for bad in [], {"x": [None]}, {"x": [1, math.inf]}:
        with pytest.raises(ns.DataError):
            table.fit(bad)
    np.testing.assert_allclose(table.transform_many(PETS), PET_INPUTS)


def test_use_before_fit_says_what_to_call():
    unfitted = ns.TableTransformer.from_state(ns.TableTransformer().state())
    with pytest.raises(ns.SettingError, match=r"fit\(rows\)"):
        unfitted.transform([1])


def test_input_names_stay_distinct():
    assert fitted({"a": ["b", "c"], "a=b": [1, 2]}).names == ["a=b", "a=c", "a=b'"]


def test_tables_need_no_pandas():
    code = "import sys, neuralsim as n; n.TableTransformer().fit([[1]]); n.read_table"
    subprocess.run(
        [sys.executable, "-c", f"{code}; assert 'pandas' not in sys.modules"], check=True
    )


def test_only_a_long_tail_gets_a_compressed_input():
    cells = {"even": [1, 2, 3, 4, 5, 6], "sum": [1, 2, 3, 4, 1000, None], "flag": [0] * 5 + [1]}
    table = fitted(cells, scaling="long-tails")
    assert table.names == ["even", "sum", "sum compressed", "sum is empty", "flag"]
    inputs = table.transform_many(cells)
    compressed = np.arcsinh((np.array([1, 2, 3, 4, 1000]) - 3) / 1.5)
    np.testing.assert_allclose(inputs[:, 2], [*compressed / compressed.std(), 0])
    assert np.delete(inputs, 2, axis=1).tolist() == fitted(cells).transform_many(cells).tolist()
    assert ns.TableTransformer.from_state(table.state()).columns == table.columns


@pytest.mark.parametrize("tail", [[1, 2], [1, 0, 1], [1, 1, -1], [math.nan, 1, 1], "abc"])
def test_a_damaged_tail_is_refused(tail):
    state = fitted(PETS).state()
    state["columns"][0]["tail"] = tail
    with pytest.raises(ns.FormatError, match="damaged"):
        ns.TableTransformer.from_state(state)


@pytest.mark.parametrize("far", [1e308, -1e308, 1e-320])
def test_a_tail_at_the_edge_of_the_floats_gives_finite_inputs(far):
    cells = {"x": [0, 1e-300, 2e-300, 3e-300, far, -far]}
    assert np.isfinite(fitted(cells, scaling="long-tails").transform_many(cells)).all()
