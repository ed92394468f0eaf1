import math

import numpy as np
import pytest
from scipy import stats

import neuralsim as ns


def noisy(seed, centre=0.0, spread=1.0):
    return np.random.default_rng(seed).normal(centre, spread)


def test_every_combination_runs_with_every_seed_in_order():
    result = ns.sweep(
        lambda a, b, seed: 100 * a + 10 * b + seed, {"a": [1, 2], "b": (3, 4)}, [7, 5]
    )
    assert [run.measures["value"] for run in result.runs] == [
        137,
        135,
        147,
        145,
        237,
        235,
        247,
        245,
    ]
    assert [(row["a"], row["b"], row["value"].mean) for row in result] == [
        (1, 3, 136),
        (1, 4, 146),
        (2, 3, 236),
        (2, 4, 246),
    ]


def test_points_can_be_listed_one_by_one():
    result = ns.sweep(noisy, [{"centre": 5, "spread": 0}, {"spread": 0}], seeds=2)
    assert [(each["centre"], each["value"]) for each in result.records()] == [(5, 5), (None, 0)]


@pytest.mark.parametrize("confidence", [0.5, 0.95, 0.99])
def test_interval_is_that_of_a_one_sample_t_test(confidence):
    value = ns.sweep(noisy, seeds=7, confidence=confidence)[0]["value"]
    expected = stats.ttest_1samp([noisy(seed) for seed in range(7)], 0)
    assert (value.low, value.high) == pytest.approx(expected.confidence_interval(confidence))


def test_ten_successes_of_ten_still_leave_doubt():
    solved = ns.sweep(lambda seed: {"solved": np.True_}, seeds=10)[0]["solved"]
    assert (solved.mean, solved.low, solved.high) == pytest.approx(
        (1, 10 / (10 + 1.95996**2), 1), 1e-5
    )
    assert f"{solved:.0%}" == "100% (72% to 100%)"


@pytest.mark.parametrize(
    ("values", "text"),
    [([3], "3.0"), ([3, 3], "3.0 ± 0.0"), ([1, math.nan], "nan"), ([1, math.inf], "inf")],
)
def test_degenerate_samples_give_no_false_interval(values, text):
    assert f"{ns.sweep(lambda seed: values[seed], seeds=len(values))[0]['value']:.1f}" == text


def test_no_run_sees_what_another_did_to_a_setting():
    def grow(items, seed):
        items.append(seed)
        return len(items)

    assert ns.sweep(grow, {"items": [[]]}, seeds=3)[0]["value"].values == (1, 1, 1)


def test_settings_stay_text_in_tables():
    result = ns.sweep(lambda pattern, seed: {"hit": 0.5}, {"pattern": ["<b>|\nc"]}, seeds=1)
    assert result.markdown({"hit": ".0%"}).splitlines()[2] == r"| <b>\| c | 50% |"
    assert "<td>&lt;b&gt;|" in result._repr_html_()
    with pytest.raises(ns.SettingError, match="no measure 'hits'"):
        result.markdown({"hits": ".0%"})


def test_a_failure_names_its_run():
    with pytest.raises(ZeroDivisionError) as caught:
        ns.sweep(lambda size, seed: 1 / (size - seed), {"size": [9, 2]}, seeds=3)
    assert caught.value.__notes__ == ["in the sweep's run with size=2, seed=2"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"grid": {"centre": 1}}, r"such as \[1\]"),
        ({"grid": {"centre": "abc"}}, r"such as \['abc'\]"),
        ({"grid": {"centre": []}}, "is empty"),
        ({"grid": [1, 2]}, "must map names to values"),
        ({"grid": {"seed": [1]}}, "pass seeds="),
        ({"seeds": 0}, "at least 1"),
        ({"seeds": [1, 1]}, "must differ"),
        ({"confidence": 95}, "such as 0.95"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"experiment": None}, "must be a function"),
        ({"experiment": lambda seed: None}, "of type NoneType"),
        ({"experiment": lambda seed: {f"m{seed}": 1}}, "the first run measured"),
        ({"experiment": lambda a, seed: {"a": 1}, "grid": {"a": [1]}}, "both a setting"),
    ],
)
def test_bad_arguments_are_refused_with_the_cause(arguments, message):
    with pytest.raises(ns.NeuralSimError, match=message):
        ns.sweep(**{"experiment": noisy} | arguments)
