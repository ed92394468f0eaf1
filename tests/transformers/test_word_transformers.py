import math
import random
import unicodedata
from itertools import product

import numpy as np
import pytest

import neuralsim as ns
from neuralsim.transformers.ngrams import BOUNDARY, GOLDEN

LETTERS = "abcdefghijklmnopqrstuvwxyzæøå"


def random_words(count):
    rng = random.Random(1)
    return ["".join(rng.choices(LETTERS + "é -😀", k=rng.randrange(9))) for _ in range(count)]


def slow_ngrams(word, size, shortest, longest):
    marked = [BOUNDARY, *map(ord, word), BOUNDARY]
    lengths = range(shortest, longest + 1)
    runs = [marked[at : at + n] for n in lengths for at in range(len(marked) - n + 1)]
    vector = [0.0] * size
    for run in runs:
        value = GOLDEN
        for code in run:
            value = (value ^ code) * GOLDEN % 2**64
        vector[(value >> 32) * size >> 32] += 1 / math.sqrt(len(runs))
    return vector


def test_letter_frequencies_are_shares_of_the_known_letters():
    words = random_words(1500)
    known = [max(sum(character in LETTERS for character in word), 1) for word in words]
    expected = [[w.count(c) / n for c in LETTERS] for w, n in zip(words, known, strict=True)]
    assert ns.LetterFrequencyTransformer().transform_many(words).tolist() == expected


@pytest.mark.parametrize("foreign", ["é", "e\u0301", "q\u0301", "ß", "ö", "?", "İ", "\ud800"])
def test_a_foreign_character_counts_as_no_letter(foreign):
    assert not ns.LetterFrequencyTransformer().transform(foreign).any()


def test_an_accent_does_not_reach_into_the_word_before():
    rows = ns.LetterFrequencyTransformer("q").transform_many(["q", "\u0301"])
    assert rows.tolist() == [[1], [0]]


@pytest.mark.parametrize("word", ["blåbær", "café", "οδός"])
@pytest.mark.parametrize(
    "transformer", [ns.LetterFrequencyTransformer(LETTERS + "éδς"), ns.NGramTransformer()]
)
def test_case_and_composition_do_not_change_a_word(transformer, word):
    for form, cased in product(["NFC", "NFD"], [word, word.upper(), word.title()]):
        other = unicodedata.normalize(form, cased)
        assert np.array_equal(transformer.transform(other), transformer.transform(word))


@pytest.mark.parametrize("settings", [(101, 1, 5), (64, 3, 3), (7, 4, 9), (1, 1, 1)])
def test_ngrams_equal_a_slow_count_across_chunks(settings):
    words = random_words(1100)
    rows = ns.NGramTransformer(*settings).transform_many(words).toarray()
    np.testing.assert_allclose(rows, [slow_ngrams(word, *settings) for word in words], rtol=1e-5)


def test_ngram_rows_are_sparse_with_eight_bytes_an_entry():
    rows = ns.NGramTransformer().transform_many(["ab"])
    assert (rows.format, rows.shape, rows.nnz) == ("csr", (1, 65536), 10)
    assert rows.data.nbytes + rows.indices.nbytes == 80


def test_runs_spread_over_the_inputs_as_well_as_by_chance():
    words = ["".join(letters) for letters in product(LETTERS, repeat=3)]
    used = len(set(ns.NGramTransformer(shortest=5).transform_many(words).indices))
    assert used > 0.95 * 65536 * (1 - math.exp(-len(words) / 65536))


@pytest.mark.parametrize("settings", [(0,), (2.5,), (2**31,), (8, 3, 2), (8, 1, 33)])
def test_bad_ngram_settings_are_refused(settings):
    with pytest.raises(ns.NeuralSimError, match="must be"):
        ns.NGramTransformer(*settings)
