import random

import pytest

import neuralsim as ns

CODES = {
    "numeric": {"a": [0], "b": [1], "c": [2], " ": [3]},
    "one_hot": {"a": [0, 0, 1], "b": [0, 1, 0], "c": [1, 0, 0], " ": [0, 0, 0]},
    "compact": {"a": [0, 1], "b": [1, 0], "c": [1, 1], " ": [0, 0]},
}


def padded(coding, length=12):
    if coding == "numeric":
        return ns.StringTransformerNumeric("abc", length)
    return ns.StringTransformerBinary("abc", length, coding)


def random_strings():
    rng = random.Random(0)
    return ["".join(rng.choices("abc", k=rng.randrange(13))) for _ in range(300)]


@pytest.mark.parametrize("coding", CODES)
def test_padded_strings_follow_the_table_of_codes(coding):
    strings = random_strings()
    expected = [[x for symbol in s.ljust(12) for x in CODES[coding][symbol]] for s in strings]
    assert padded(coding).transform_many(strings).tolist() == expected


def test_a_sequence_is_a_start_frame_and_a_frame_for_each_symbol():
    strings = [*random_strings(), "abc" * 400]
    expected = [[[mark == symbol for mark in "^abc"] for symbol in "^" + s] for s in strings]
    sequences = ns.SymbolSequenceTransformer("abc").transform_many(strings)
    assert [frames.tolist() for frames in sequences] == expected


@pytest.mark.parametrize("count", [1, 2, 3, 4, 7, 8])
def test_compact_codes_and_padding_all_differ(count):
    transformer = ns.StringTransformerBinary("abcdefgh"[:count], 1, "compact")
    rows = transformer.transform_many(["", *"abcdefgh"[:count]])
    assert len(set(map(tuple, rows))) == count + 1


@pytest.mark.parametrize("transformer", [*map(padded, CODES), ns.SymbolSequenceTransformer("abc")])
@pytest.mark.parametrize("symbol", ["A", " ", "\0", "😀"])
def test_a_foreign_symbol_is_refused_by_name_and_position(transformer, symbol):
    with pytest.raises(ns.DataError, match=r"row 2 .* at position 1") as caught:
        transformer.transform_many(["ab", "", f"c{symbol}a"])
    assert repr(symbol) in str(caught.value)


@pytest.mark.parametrize("coding", CODES)
def test_a_long_string_is_refused_not_cut(coding):
    with pytest.raises(ns.DataError, match=r"row 1 .* 4 symbols, but max_length is 3"):
        padded(coding, 3).transform_many(["abc", "abca"])


@pytest.mark.parametrize("alphabet", ["", "aba", ["ab"], 3, None, b"ab"])
def test_a_bad_alphabet_is_refused(alphabet):
    with pytest.raises(ns.NeuralSimError, match="alphabet"):
        ns.SymbolSequenceTransformer(alphabet)


def test_a_set_gives_one_order_in_every_process():
    assert ns.SymbolSequenceTransformer({"c", "a", "b"}).names == ["start", "a", "b", "c"]
