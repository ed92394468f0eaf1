"""What holds for every built-in transformer."""

import json
import pickle

import numpy as np
import pytest
from scipy import sparse

import neuralsim as ns

STRINGS = ["abc", "", "cab", "a", "ccbb"]
WORDS = ["Blåbær", "", "the", "naïve", "42"]
ROWS = [
    {"kg": 2.5, "pet": "cat", "at": "08:00", "farm": "north"},
    {"kg": None, "pet": "dog", "at": "17:30", "farm": "north"},
    {"kg": 30, "pet": None, "at": None, "farm": "north"},
]
CASES = {
    "numeric": (lambda: ns.StringTransformerNumeric("abc", 4), STRINGS),
    "one_hot": (lambda: ns.StringTransformerBinary("abc", 4), STRINGS),
    "compact": (lambda: ns.StringTransformerBinary("abc", 4, "compact"), STRINGS),
    "sequence": (lambda: ns.SymbolSequenceTransformer("abc"), STRINGS),
    "letters": (ns.LetterFrequencyTransformer, WORDS),
    "ngrams": (lambda: ns.NGramTransformer(64), WORDS),
    "table": (ns.TableTransformer, ROWS),
}


@pytest.fixture(params=CASES)
def case(request):
    make, items = CASES[request.param]
    return make().fit(items), items


def listed(many):
    return [row.tolist() for row in (many.toarray() if sparse.issparse(many) else many)]


def test_many_equal_one_at_a_time(case):
    transformer, items = case
    for row, item in zip(listed(transformer.transform_many(items)), items, strict=True):
        np.testing.assert_allclose(row, transformer.transform(item), rtol=1e-6)


def test_size_and_names_describe_the_vector(case):
    transformer, items = case
    assert {transformer.transform(item).shape[-1] for item in items} == {transformer.size}
    if transformer.names is not None:
        assert len(set(transformer.names)) == len(transformer.names) == transformer.size


def test_no_items_give_no_rows(case):
    assert listed(case[0].transform_many([])) == []


def test_arrays_and_generators_of_items_work_like_lists(case):
    transformer, items = case
    expected = listed(transformer.transform_many(items))
    assert listed(transformer.transform_many(np.array(items))) == expected
    assert listed(transformer.transform_many(item for item in items)) == expected


def test_transforming_changes_nothing(case):
    transformer, items = case
    before = transformer.state()
    transformer.transform_many(items)
    assert transformer.state() == before


def test_strict_json_and_pickle_keep_every_bit(case):
    transformer, items = case
    state = json.loads(json.dumps(transformer.state(), allow_nan=False))
    assert state == transformer.state()
    for copy in type(transformer).from_state(state), pickle.loads(pickle.dumps(transformer)):
        assert copy.fitted
        assert listed(copy.transform_many(items)) == listed(transformer.transform_many(items))


def test_damaged_state_is_refused(case):
    transformer, _ = case
    state = transformer.state()
    damaged = [None, state | {"transform": 1}]
    damaged += [state | {key: junk} for key in state for junk in (None, -1.5, [[None]])]
    damaged += [{k: state[k] for k in state if k != key} for key in state if key != "fitted"]
    for broken in damaged:
        with pytest.raises(ns.FormatError):
            type(transformer).from_state(broken)


@pytest.mark.parametrize("items", ["abc", 5, None, [None], [3.5]])
def test_what_is_not_a_list_of_items_is_refused(case, items):
    with pytest.raises(ns.DataError):
        case[0].transform_many(items)


def test_a_subclass_needs_only_transform_and_size():
    class Length(ns.Transformer):
        size = 1

        def transform(self, item):
            return [len(item)]

    assert Length().transform_many(["ab", ""]) == [[2], [0]]
    assert Length.from_state(Length().state()).transform("abc") == [3]


def test_the_fast_path_never_goes_past_an_overridden_transform():
    class Backwards(ns.StringTransformerNumeric):
        def transform(self, item):
            return super().transform(item[::-1])

    assert listed(Backwards("ab", 2).transform_many(["ab"])) == [[1, 0]]
