import itertools
import random
import re

import numpy as np
import pytest

import neuralsim as ns
from neuralsim.experiments.languages import LANGUAGES, from_function, from_regex
from neuralsim.experiments.languages.recognizer import completion, merging, soft, splitting
from neuralsim.experiments.languages.recognizer.circuit import network_of
from neuralsim.experiments.languages.recognizer.examples import Examples
from neuralsim.experiments.languages.recognizer.machine import Counter, Machine, trimmed
from neuralsim.experiments.languages.recognizer.simplicity import Witnesses


def all_strings(alphabet, longest):
    lengths = range(longest + 1)
    return ["".join(each) for n in lengths for each in itertools.product(alphabet, repeat=n)]


def examples_of(alphabet, strings, accepted):
    return Examples.of(alphabet, strings, accepted, np.random.default_rng(0))


def size(net):
    sizes = {layer.name: len(layer) for layer in net.layers}
    return sizes["states"], sizes.get("counters", 0)


def runs(pattern, relation):
    def test(string):
        match = re.fullmatch(pattern, string)
        return bool(match) and relation(*map(len, match.groups()))

    return test


@pytest.mark.parametrize(
    ("name", "smallest"),
    [
        ("anbncn", (3, 2)),
        ("anbn", (2, 1)),
        ("(ab)*", (2, 0)),
        ("a*b*", (2, 0)),
        *((f"tomita{n}", (states, 0)) for n, states in enumerate([1, 2, 4, 3, 4, 3, 4], 1)),
        ("dyck1", (1, 1)),
    ],
)
def test_short_strings_give_the_smallest_network_which_is_right_on_long_ones(name, smallest):
    language = LANGUAGES[name]
    net = ns.learn_recognizer(*language.sample(600, seed=0), seed=0)
    strings = language.sample(40, 1000, seed=1)[0] + all_strings(language.alphabet, 7)
    assert net.classify(strings) == [string in language for string in strings]
    assert size(net) == smallest


@pytest.mark.parametrize(
    ("test", "alphabet"),
    [
        (runs("(x+)(y+)", lambda n, m: m == 2 * n + 1), "xy"),
        (runs("(a+)(b+)", lambda n, m: n > m), "ab"),
        (runs("(a+)b(a+)", lambda n, m: n == m), "ab"),
        (lambda s: s.count("æ") != s.count("\n"), "æ\n"),
        (lambda s: s[-4:-3] == "a", "ab"),
    ],
    ids=["offset", "more", "counts by state", "unequal", "16 states"],
)
def test_unlisted_language_is_learned(test, alphabet):
    strings = all_strings(alphabet, 10)
    net = ns.learn_recognizer(strings, list(map(test, strings)), seed=0)
    longer, accepted = from_function(test, alphabet).sample(300, 40, seed=0)
    assert net.classify(longer) == accepted


def test_members_show_an_order_that_no_near_miss_contradicts():
    members = ["a" * n + "b" * n for n in range(1, 9)]
    others = [s for s in all_strings("ab", 6) if s.count("a") != s.count("b")]
    net = ns.learn_recognizer(members + others, [1] * len(members) + [0] * len(others), seed=0)
    assert net.classify(["abab", "a" * 50 + "b" * 50]) == [False, True]


def test_corner_that_the_sampler_leaves_out_costs_no_states():
    members = ["a" * n + "b" * m for n in range(12) for m in range(13 - n) if n or m < 2] * 4
    others = [string for string in all_strings("ab", 7) if "ba" in string]
    net = ns.learn_recognizer(members + others, [1] * len(members) + [0] * len(others), seed=0)
    assert net.classify(["bbb"]) == [True] and size(net) == (2, 0)


def test_symbols_that_act_alike_fill_each_others_gaps():
    language = from_regex(r"\d+\.\d")
    strings = [string for string in language.sample(60, 6, seed=0)[0] if string[-1] not in "78"]
    accepted = [string in language for string in strings]
    net = ns.learn_recognizer(strings, accepted, seed=0)
    assert all(net.classify([f"{number / 10}" for number in range(200)]))


def test_sixteen_states_that_no_prefix_hints_at_are_learned():
    def is_even(string):
        return all(string.count(symbol) % 2 == 0 for symbol in "abcd")

    rng = random.Random(0)
    strings = ["".join(rng.choices("abcd", k=rng.randint(0, 30))) for _ in range(4000)]
    net = ns.learn_recognizer(strings[:2000], list(map(is_even, strings[:2000])), seed=0)
    assert net.classify(strings[2000:]) == list(map(is_even, strings[2000:]))
    assert size(net) == (16, 0)


@pytest.mark.parametrize(("weights", "modulus"), [((1, 2), 5), ((1, -1), 3), ((2, 3), 12)])
def test_remainders_give_a_state_for_each_value_of_a_weighted_count(weights, modulus):
    strings = all_strings("ab", 12)
    values = [np.dot(weights, (s.count("a"), s.count("b"))) % modulus for s in strings]
    examples = examples_of("ab", strings, [value == 1 for value in values])
    (table,) = splitting.by_remainders(examples.members)
    ends = examples.places(table)[examples.ends]
    assert len(table) == modulus
    assert not set(ends[examples.accepted]) & set(ends[~examples.accepted])


def test_rare_branches_over_many_symbols_are_learned():
    pattern = r"-?\d+(\.\d+)?(e-?\d+)?"
    language = from_regex(pattern)
    net = ns.learn_recognizer(*language.sample(3000, 16, seed=0), seed=0)
    strings = language.sample(400, 100, seed=1)[0]
    assert net.classify(strings) == [bool(re.fullmatch(pattern, string)) for string in strings]


def test_transition_that_no_member_happens_to_take_is_filled_but_a_refuted_one_is_not():
    rng = random.Random(0)
    stems = ["".join(rng.choices("abcdefgh", k=rng.randint(0, 8))) for _ in range(500)]
    strings = [stem + end for stem in stems for end in ("abc", "".join(rng.choices("abc", k=3)))]
    strings = [string for string in strings if "abch" not in string]
    accepted = [string.endswith("abc") for string in strings]
    examples = examples_of("abcdefgh", strings, accepted)
    table = np.zeros((4, 9), np.int64)
    table[:, 0], table[1, 1], table[2, 2], table[:3, -1], table[3, 7] = 1, 2, 3, -1, -1
    filled = completion.with_usual_targets(Machine(table), examples, Witnesses(examples))
    assert filled.table[3, 7] == 0
    examples = examples_of("abcdefgh", [*strings, "abchabc"], [*accepted, False])
    kept = completion.with_usual_targets(Machine(table), examples, Witnesses(examples))
    assert kept.table[3, 7] == -1


def test_merging_in_little_room_takes_in_the_strings_that_it_gets_wrong(monkeypatch):
    monkeypatch.setattr(merging, "MOST_CELLS", 1_200)
    strings = all_strings("ab", 10)
    examples = examples_of("ab", strings, ["aaaaaa" not in string for string in strings])
    table = merging.smallest_tables(examples, width=4, most_states=64, shape=0)[0]
    assert trimmed(table, examples.members).fits(examples)


def test_recognizer_is_an_ordinary_network_that_saves_draws_and_repeats(tmp_path):
    strings, accepted = LANGUAGES["dyck1"].sample(300, seed=0)
    net = ns.learn_recognizer(np.array(strings), np.array(accepted), seed=3)
    assert type(net) is ns.NeuralNetwork and net.labels == (False, True)
    ns.save(net, tmp_path / "net.json")
    assert ns.load(tmp_path / "net.json").classify(strings) == accepted
    assert ">state 0<" in net.draw().svg() and ">counter<" in net.draw().svg()
    assert "counter" in ns.to_c(net)
    again = ns.learn_recognizer(strings[::-1], accepted[::-1], seed=3)
    assert again.parameters().tolist() == net.parameters().tolist()


def test_strings_of_one_class_give_a_network_for_that_class():
    assert ns.learn_recognizer(["a", "ab"], [0, 0], 0).classify(["", "a", "bb"]) == [False] * 3
    assert ns.learn_recognizer(["", "a"], [1, 1], 0).classify(["a" * 9]) == [True]
    assert ns.learn_recognizer([""], [1], 0, alphabet="a").classify(["", "a"]) == [True, False]


def test_random_labels_are_refused_rather_than_memorised():
    strings, rng = all_strings("ab", 7), random.Random(0)
    with pytest.raises(ns.TrainingError, match=r"no (small )?network .* 255 different strings"):
        ns.learn_recognizer(strings, [rng.random() < 0.5 for _ in strings], seed=0)


@pytest.mark.parametrize(
    ("strings", "accepted", "options", "message"),
    [
        (["ab", "b", "ab"], [1, 0, 0], {}, "'ab' is True in row 0 and False in row 2"),
        (["a", "b"], [True], {}, "2 strings but 1 label"),
        (["a", "b"], [True, "no"], {}, "row 1 must be True or False"),
        (["a", "b"], [True, ns.UNKNOWN], {}, "row 1 must be True or False"),
        (["a", None], [True, False], {}, "row 1 must be a string"),
        ("ab", [True, False], {}, "one string"),
        ([], [], {}, "no strings"),
        ([""], [True], {}, "give an alphabet"),
        (["a", "ac"], [1, 0], {"alphabet": "ab"}, "'c' at position 1"),
        (["a", "b"], [1, 0], {"seed": -1}, "seed"),
        ([chr(code) for code in range(100)], [1] * 100, {}, "at most 64"),
    ],
)
def test_bad_input_is_refused_by_name(strings, accepted, options, message):
    with pytest.raises(ns.NeuralSimError, match=message):
        ns.learn_recognizer(strings, accepted, **options)


def random_machine(rng):
    shape = (int(rng.integers(1, 4)), 3)
    table = rng.integers(shape[0], size=shape)
    table[:, -1] = 0
    table[rng.random(shape) < 0.15] = -1
    counters = []
    for _ in range(rng.integers(3)):
        guards = np.where(rng.random(shape) < 0.3, rng.integers(1, 7, shape), 7)
        steps = rng.integers(-2, 3, shape) * [1, 1, 0]
        counters.append(Counter(int(rng.integers(-1, 2)), steps, guards))
    return Machine(table, tuple(counters))


def plainly_accepts(machine, string):
    state, values = 0, [counter.start for counter in machine.counters]
    for symbol in [*map("ab".index, string), 2]:
        for at, counter in enumerate(machine.counters):
            sign = 1 if values[at] < 0 else 2 if values[at] == 0 else 4
            if not counter.guards[state, symbol] & sign:
                return False
            values[at] += counter.steps[state, symbol]
        if (state := machine.table[state, symbol]) < 0:
            return False
    return True


@pytest.mark.parametrize("seed", range(40))
def test_network_machine_and_count_of_strings_agree_with_a_plain_loop(seed):
    machine, strings = random_machine(np.random.default_rng(seed)), all_strings("ab", 6)
    expected = [plainly_accepts(machine, string) for string in strings]
    assert network_of(machine, "ab").classify(strings) == expected
    examples = examples_of("ab", strings, expected)
    assert machine.fits(examples)
    if any(expected):
        witnesses, counts = Witnesses(examples), np.bincount(examples.members.lengths)
        bits = witnesses.weights @ np.log2(counts[witnesses.lengths])
        assert witnesses.bits(machine) == pytest.approx(bits, abs=1e-9)


def test_training_alone_finds_the_states_of_a_regular_language():
    examples = examples_of("01", *LANGUAGES["tomita4"].sample(600, seed=0))
    ends = examples.places(soft.snapped(soft.trained(examples, 8, 0, 1000, seed=0), 8))[
        examples.ends
    ]
    assert not set(ends[examples.accepted]) & set(ends[~examples.accepted])


@pytest.mark.parametrize("seed", range(5))
def test_merged_states_never_mix_members_with_others(seed):
    rng = random.Random(seed)
    strings = rng.sample(all_strings("ab", 8), 40)
    examples = examples_of("ab", strings, [rng.random() < 0.5 for _ in strings])
    tables = merging.smallest_tables(examples, width=5, most_states=64, shape=seed % 2)
    assert tables
    for table in tables:
        ends = examples.places(table)[examples.ends]
        assert not set(ends[examples.accepted]) & {-1, *ends[~examples.accepted]}
