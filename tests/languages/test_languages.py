import itertools
import re
from collections import Counter
from itertools import accumulate, groupby, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import neuralsim as ns
from neuralsim.experiments.languages import LANGUAGES, from_function, from_regex, get_language


def all_strings(alphabet, longest):
    for length in range(longest + 1):
        yield from map("".join, itertools.product(alphabet, repeat=length))


def runs(string):
    return [(symbol, len(list(run))) for symbol, run in groupby(string)]


def equal_runs(string, letters):
    return [s for s, _ in runs(string)] == list(letters) and len({n for _, n in runs(string)}) == 1


def tomita3(string):
    return not any(s == "1" and n % 2 and m % 2 for (s, n), (_, m) in pairwise(runs(string)))


def balanced(string):
    depths = [0, *accumulate(1 if symbol == "(" else -1 for symbol in string)]
    return min(depths) == 0 == depths[-1]


DEFINITIONS = {
    "anbncn": lambda s: equal_runs(s, "abc"),
    "anbn": lambda s: equal_runs(s, "ab"),
    "(ab)*": lambda s: not s.replace("ab", "") and "aa" not in s,
    "a*b*": lambda s: "ba" not in s,
    "tomita1": lambda s: "0" not in s,
    "tomita2": re.compile("(10)*").fullmatch,
    "tomita3": tomita3,
    "tomita4": lambda s: "000" not in s,
    "tomita5": lambda s: s.count("0") % 2 == 0 == s.count("1") % 2,
    "tomita6": lambda s: (s.count("0") - s.count("1")) % 3 == 0,
    "tomita7": re.compile("0*1*0*1*").fullmatch,
    "dyck1": balanced,
    "reber": re.compile("B(TS*X(XT*VP)*(S|XT*VV)|PT*V(PXT*V)*(V|PS))E").fullmatch,
}


@pytest.mark.parametrize("name", LANGUAGES)
def test_exact_test_agrees_with_the_definition(name):
    language, definition = LANGUAGES[name], DEFINITIONS[name]
    longest = {2: 11, 3: 7, 7: 5}[len(language.alphabet)]
    for string in all_strings(language.alphabet, longest):
        assert (string in language) is bool(definition(string)), string
    assert language.has_empty_string is bool(definition(""))
    assert "?" not in language


@pytest.mark.parametrize("name", LANGUAGES)
@pytest.mark.parametrize(("count", "least", "most"), [(300, 0, 12), (6, 900, 1000)])
def test_sample_is_half_members_rightly_labelled_and_repeatable(name, count, least, most):
    strings, accepted = LANGUAGES[name].sample(count, most, least, seed=1)
    assert accepted == [bool(DEFINITIONS[name](string)) for string in strings]
    assert sum(accepted) * 2 == count
    assert all(least <= len(string) <= most for string in strings)
    assert LANGUAGES[name].sample(count, most, least, seed=1) == (strings, accepted)


@pytest.mark.parametrize(("name", "length", "distinct"), [("dyck1", 8, 14), ("tomita4", 4, 13)])
def test_members_of_one_length_are_equally_likely(name, length, distinct):
    counts = Counter(LANGUAGES[name].members(400 * distinct, length, length, seed=0))
    assert len(counts) == distinct
    assert all(320 < count < 480 for count in counts.values())


def test_near_misses_spoil_the_counts_alone_and_the_order_alone():
    misses = LANGUAGES["anbn"].near_misses(200, seed=0)
    assert any("ba" not in miss for miss in misses)
    assert any(miss.count("a") == miss.count("b") > 0 for miss in misses)


PATTERNS = st.recursive(
    st.sampled_from(["a", "b", "c", ".", "[ab]", "[^a]", "[^ab]", "[b-c]", r"\w", r"\d", ""]),
    lambda inner: st.one_of(
        st.builds("{}{}".format, inner, inner),
        st.builds("({}|{})".format, inner, inner),
        st.builds("(?:{}){}".format, inner, st.sampled_from(["*", "+", "?", "{2}", "{1,2}", "*?"])),
    ),
    max_leaves=6,
)


@given(PATTERNS)
@settings(max_examples=150, derandomize=True, deadline=None)
def test_regex_language_agrees_with_fullmatch(pattern):
    language = from_regex(f"^{pattern}$", "abc")
    for string in all_strings("abc", 4):
        assert (string in language) == bool(re.fullmatch(pattern, string)), string


def test_regex_gives_its_own_alphabet():
    assert from_regex(r"-?\d(x|[a-c])").alphabet == "-0123456789abcx"


def test_regex_that_backtracks_badly_is_tested_at_any_length():
    assert "a" * 5000 not in from_regex("(a|aa)*b")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["(a"], "not a regular expression"),
        ([r"(a)\1"], "back-reference"),
        (["(?i)a"], "flag"),
        (["a.b"], "give an alphabet"),
        (["abc", "ab"], "'c' is not in the alphabet"),
        (["[ab]*a[ab]{30}"], "too many states"),
        (["(a{9999}){9999}"], "too many states"),
    ],
)
def test_unusable_regex_is_refused(arguments, message):
    with pytest.raises(ns.NeuralSimError, match=message):
        from_regex(*arguments)


def test_function_language_finds_long_members_of_a_sparse_language():
    language = from_function(DEFINITIONS["anbncn"], "abc")
    strings, accepted = language.sample(40, max_length=90, min_length=45, seed=0)
    assert accepted == [equal_runs(string, "abc") for string in strings]
    assert sum(accepted) == 20


def test_function_language_grows_from_examples_when_no_member_is_short():
    test = re.compile("abcdefgh+").fullmatch
    with pytest.raises(ns.DataError, match="no member"):
        from_function(test, "abcdefgh").members(1)
    assert len(set(from_function(test, "abcdefgh", examples=["abcdefgh"]).members(99, seed=0))) == 5


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: LANGUAGES["anbncn"].members(1, max_length=2), "no member"),
        (lambda: from_regex("[ab]*").near_misses(1), "no near miss"),
        (lambda: LANGUAGES["anbn"].sample(2, max_length=3, min_length=4), "min_length"),
        (lambda: LANGUAGES["anbn"].sample(2, max_length=10**9), "at most 10,000"),
        (lambda: LANGUAGES["anbn"].sample(-1), "count"),
        (lambda: get_language("tomita8"), "one of 'anbncn'"),
        (lambda: from_function(bool, "ab", examples=[""]), "not a member"),
    ],
)
def test_impossible_request_names_its_cause(call, message):
    with pytest.raises(ns.NeuralSimError, match=message):
        call()
