import numpy as np
import pytest
from sklearn import metrics

import neuralsim as ns
from neuralsim.experiments.tables import train_table
from neuralsim.formats.tables import write_table
from neuralsim.training.automatic import Recipe

QUICK = Recipe(hidden=[8], epochs=40, weight_decay=0.1)


@pytest.fixture
def table(tmp_path):
    def table(**columns):
        write_table(tmp_path / "t.csv", columns, zip(*columns.values(), strict=True))
        return ns.read_table(tmp_path / "t.csv")

    return table


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize(
    ("name", "values", "task"),
    [
        ("y", ["a", "b"], "classification"),
        ("y", [0.5, 1.5], "classification"),
        ("y", [3, 4, 5, 8], "classification"),
        ("y", range(26), "classification"),
        ("label", range(100, 4000, 100), "classification"),
        ("y", range(18, 66), "regression"),
        ("y", [0.5, 1, 1.5, 2], "regression"),
        ("y", [*range(20), *[0, 1, 2] * 20], "regression"),
    ],
)
def test_the_task_follows_from_the_target(table, rng, name, values, task):
    targets = np.resize(list(values), 400)
    data = table(x=rng.random(400), **{name: targets})
    result = train_table(data, name, recipe=Recipe(epochs=1, weight_decay=0))
    assert result.task == task
    if task == "classification":
        assert repr(result.network.labels) == repr(tuple(values))


def test_class_scores_agree_with_scikit_learn(table, rng):
    x = rng.normal(size=300)
    data = table(x=x, y=np.digitize(x + rng.normal(size=300), [-1.5, 1]))
    result = train_table(data, "y", recipe=QUICK)
    held = data[result.held_out_rows]
    pair = held["y"], result.network.classify(held)
    assert result.scores["accuracy"] == pytest.approx(metrics.accuracy_score(*pair))
    assert result.scores["balanced accuracy"] == pytest.approx(
        metrics.balanced_accuracy_score(*pair)
    )
    assert result.scores.report.confusion.tolist() == metrics.confusion_matrix(*pair).tolist()


@pytest.mark.parametrize(("unit", "offset"), [(1, 0), (1e-9, 0), (1e200, 0), (1, 1e9)])
def test_regression_answers_and_scores_in_the_targets_units(table, rng, unit, offset):
    x = rng.uniform(-1, 1, 200)
    data = table(x=1e6 * x, y=offset + unit * (x + rng.normal(0, 0.05, 200)))
    result = train_table(data, "y")
    held = data[result.held_out_rows]
    pair = held["y"] / unit, result.network.forward(held)[:, 0] / unit
    assert result.scores["R2"] == pytest.approx(metrics.r2_score(*pair), abs=1e-5)
    assert result.scores["R2"] > 0.95
    assert result.scores["MAE"] / unit == pytest.approx(metrics.mean_absolute_error(*pair), 1e-4)


def test_held_out_rows_do_not_touch_the_network(table, rng):
    x, y = rng.normal(size=60), ["a", "b"] * 30
    first = train_table(table(x=x, y=y), "y")
    x[first.held_out_rows] += 100
    second = train_table(table(x=x, y=y), "y")
    assert sorted([*first.training_rows, *first.held_out_rows]) == list(range(60))
    assert first.network.transformer.columns == second.network.transformer.columns
    assert first.network.parameters().tolist() == second.network.parameters().tolist()


@pytest.mark.parametrize("seed", range(8))
def test_each_class_gives_its_share_and_keeps_a_row(table, rng, seed):
    y = np.array(["a"] * 50 + ["b"] * 10 + ["c", "d", "e"])
    result = train_table(table(x=rng.random(63), y=y), "y", seed=seed, method="rce")
    held = y[result.held_out_rows].tolist()
    assert held.count("a") in (10, 11) and held.count("b") in (2, 3)
    assert set(y[result.training_rows]) == set("abcde")
    assert "'c', 'd', 'e'" in result.notes[0]


def test_rows_without_a_target_are_left_out_and_counted(table, rng):
    y = rng.uniform(0, 10, 100)
    y[:5], y[5:7] = -200, np.nan
    data = table(x=rng.random(100), y=y)
    result = train_table(data, "y", recipe=QUICK, holdout=0)
    assert result.training_rows.tolist() == list(range(7, 100))
    assert "2 rows" in result.notes[0] and "5 rows" in result.notes[1]
    assert len(train_table(data, "y", recipe=QUICK, holdout=0, keep_codes=True).training_rows) == 98


def test_a_repeated_limit_in_the_target_is_no_code(table, rng):
    data = table(x=rng.random(100), y=[50_000] * 5 + list(rng.uniform(0, 900, 95)))
    assert len(train_table(data, "y", recipe=QUICK, holdout=0).training_rows) == 100


def test_row_numbers_cannot_give_away_sorted_classes(table, rng):
    data = table(nr=range(1, 101), x=rng.random(100), y=["a"] * 50 + ["b"] * 50)
    assert train_table(data, "y", recipe=QUICK).network.transformer.names == ["x"]
    kept = train_table(data, "y", recipe=QUICK, kinds={"nr": "number"})
    assert kept.network.transformer.names == ["nr", "x"]


@pytest.mark.parametrize(
    ("y", "cause"),
    [([None] * 30, "empty"), ([7] * 30, "always 7"), ([f"n{i}" for i in range(30)], "no classes")],
)
def test_a_target_with_nothing_to_learn_is_refused(table, rng, y, cause):
    with pytest.raises(ns.DataError, match=cause):
        train_table(table(x=rng.random(30), y=y), "y")


def test_a_tiny_table_is_learned_whole(table):
    data = table(a=[0, 0, 1, 1], b=[0, 1, 0, 1], xor=[0, 1, 1, 0])
    result = train_table(data, "xor")
    assert result.network.classify(data) == [0, 1, 1, 0]
    assert result.scores is None


def test_noise_is_not_learned_by_heart(table, rng):
    x = rng.normal(size=(8, 300))
    data = table(**dict(zip("abcdefgh", x, strict=True)), y=x[0] + rng.normal(size=300))
    fresh = rng.normal(size=(1000, 8))
    answers = train_table(data, "y").network.forward(fresh)[:, 0]
    assert np.mean((answers - fresh[:, 0]) ** 2) < 0.2


def test_rce_names_the_lines_that_contradict_each_other(table):
    data = table(x=[1, 2, 3, 3], y=["a", "b", "a", "b"])
    assert "(lines 4, 5)" in train_table(data, "y", method="rce").notes[-1]


def test_a_class_of_one_row_survives_cross_validation(table, rng):
    data = table(x=rng.random(41), y=["a", "b"] * 20 + ["rare"])
    assert train_table(data, "y").network.labels == ("a", "b", "rare")


def test_two_spellings_of_a_value_count_as_the_commoner(table):
    data = table(sex=["male", "female"] * 10 + ["Male"] * 5, y=["no", "No", "yes", "no", "no"] * 5)
    result = train_table(data, "y", recipe=QUICK)
    assert result.network.labels == ("no", "yes")
    assert result.network.transformer.names == ["sex=female", "sex=male"]
    assert "'No' as 'no'" in " ".join(result.notes)


def test_amounts_that_span_many_powers_of_ten_are_learned(table, rng):
    amounts = rng.lognormal(0, 3, 400)
    data = table(amount=amounts, y=np.where(amounts > 1, "large", "small"))
    assert train_table(data, "y", recipe=QUICK).scores["accuracy"] > 0.95


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("row", [7, 30])
def test_a_bad_date_is_named_by_its_line_whether_or_not_it_is_held_out(table, row, seed):
    days = [f"2024-01-{day % 28 + 1:02}" for day in range(40)]
    days[row] = "soon"
    data = table(day=days, y=["a", "b"] * 20)
    with pytest.raises(ns.DataError, match=f"^line {row + 2} has 'soon' in column 'day'"):
        train_table(data, "y", kinds={"day": "date"}, holdout=0.5, seed=seed)


def test_too_many_inputs_are_refused_with_the_widest_column(table, monkeypatch):
    monkeypatch.setattr("neuralsim.experiments.tables.fitting.MOST_INPUT_VALUES", 400)
    data = table(x=np.arange(100) % 7, town=list("abcde") * 20, y=["p", "q"] * 50)
    with pytest.raises(ns.LimitError, match=r"100 rows of 6 inputs.*'town', which has 5"):
        train_table(data, "y")
    assert train_table(data, "y", ignore="town", recipe=QUICK).network.transformer.size == 1
