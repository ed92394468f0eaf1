import sys
import unicodedata
from collections import Counter
from itertools import product

import pytest

import neuralsim as ns
from neuralsim.experiments.words import sources

ENGLISH = ["bread", "cheese", "fox", "jump", "quiz", "water"]
NORWEGIAN = ["blå", "brød", "fjell", "kjær", "ost", "vann"]


def lists_of(english=ENGLISH, norwegian=NORWEGIAN, **options):
    return ns.WordLists({"en": english, "nb": norwegian}, **options)


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize("case", [str.lower, str.upper, str.title])
def test_case_composition_order_and_repeats_change_nothing(form, case):
    typed = [unicodedata.normalize(form, case(word)) for word in reversed(NORWEGIAN)]
    assert lists_of(norwegian=[*typed, "blå"]).words == {"en": ENGLISH, "nb": NORWEGIAN}


def test_a_word_in_any_two_lists_is_left_out_of_both():
    third = ["eins", "zwei", "drei", "vier", "sechs"]
    lists = ns.WordLists({"en": [*ENGLISH, "Hand"], "nb": NORWEGIAN, "de": [*third, "HAND"]})
    assert lists.words == {"en": ENGLISH, "nb": NORWEGIAN, "de": sorted(third)}
    assert "1 that another list has too" in lists.notes[0]


def test_a_word_with_a_foreign_character_is_left_out_and_counted():
    lists = lists_of([*ENGLISH, "café", "dog's"], alphabet="ABCDEFGHIJKLMNOPQRSTUVWXYZÆØÅ")
    assert lists.words["en"] == ENGLISH
    assert "leaving out 2 with a character outside" in lists.notes[0]


@pytest.mark.parametrize(("capitals", "kept"), [(2000, 10_167), (4000, 12_167), (12_167, 12_167)])
def test_a_dictionary_loses_its_names_unless_capitals_are_common(capitals, kept):
    words = ["".join(letters) for letters in product("cdefghijklmnpqruvwxyzæø", repeat=3)]
    typed = [*map(str.title, words[:capitals]), *words[capitals:]]
    assert len(lists_of(norwegian=typed).words["nb"]) == kept
    assert len(lists_of(norwegian=typed, skip_names=False).words["nb"]) == len(words)


def test_a_short_list_loses_its_names_only_on_request():
    assert "oslo" in lists_of(norwegian=[*NORWEGIAN, "Oslo"]).words["nb"]
    assert lists_of(norwegian=[*NORWEGIAN, "Oslo"], skip_names=True).words["nb"] == NORWEGIAN


def test_the_alphabet_follows_the_lists_but_not_their_loan_words(invented):
    russian = ["хлеб", "сыр", "вода", "гора", "синий"]  # noqa: RUF001
    lists = lists_of([*invented["forward"], "kaké"], russian)
    assert set(lists.alphabet) == set("".join(invented["forward"] + russian))
    assert lists.words["nb"] == sorted(russian)


def test_held_back_words_are_balanced_and_never_trained_on(invented):
    lists = ns.WordLists(invented)
    training, test = lists.split(seed=1, most=40)
    assert Counter(test.languages) == dict.fromkeys(invented, 40)
    for language, words in lists.words.items():
        held = [word for word, its in zip(*test, strict=True) if its == language]
        assert sorted(training.words[language] + held) == words
    assert test == lists.split(seed=1, most=40)[1] != lists.split(seed=2, most=40)[1]


def test_a_short_list_is_drawn_as_often_as_a_long_one(invented):
    words, languages = lists_of(invented["forward"], NORWEGIAN).draw(4000, seed=0)
    assert languages.count("nb") == pytest.approx(2000, abs=120)
    assert [word in NORWEGIAN for word in words] == [each == "nb" for each in languages]
    assert set(words) > set(NORWEGIAN)


@pytest.mark.parametrize(
    ("lists", "message"),
    [
        ([ENGLISH, NORWEGIAN], "map each language"),
        ({"en": ENGLISH}, "two word lists or more"),
        ({"en": ENGLISH, "nb": "words.txt"}, "nb: .*read_words"),
        ({"en": ENGLISH, "nb": []}, "nb: the list is empty"),
        ({"en": ENGLISH, "nb": ["ost", None]}, "nb: row 1 must be a string"),
        ({"en": ENGLISH, "nb": ENGLISH}, "6 that another list has too; .* at least 5"),
        ({"en": ENGLISH, "nb": [f"{word} 12" for word in NORWEGIAN]}, "nb: .*'vann 12'"),
        ({"en": ["1"], "nb": ["2"]}, "no letters"),
    ],
)
def test_unusable_lists_are_refused_with_the_cause(lists, message):
    with pytest.raises(ns.NeuralSimError, match=message):
        ns.WordLists(lists)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", " \t\n\n", ";\r\n", '"\n"'])
@pytest.mark.parametrize(
    ("saved", "told"),
    [("utf-8", "utf-8"), ("utf-8-sig", "utf-8"), ("latin-1",) * 2, ("utf-16",) * 2],
)
def test_files_read_alike_however_they_were_saved(tmp_path, newline, saved, told):
    (tmp_path / "nb").write_bytes(newline.join(NORWEGIAN).encode(saved))
    assert ns.read_words(tmp_path / "nb", told) == NORWEGIAN


def test_unreadable_files_are_refused_with_the_cause(tmp_path, monkeypatch):
    (tmp_path / "nb").write_bytes("ost\nblå\n".encode("latin-1"))
    with pytest.raises(ns.FormatError, match=r"line 2 is not utf-8.*latin-1"):
        ns.read_words(tmp_path / "nb")
    with pytest.raises(ns.SettingError, match="no encoding named 'norse'"):
        ns.read_words(tmp_path / "nb", "norse")
    monkeypatch.setattr(sources, "MOST_BYTES", 4)
    with pytest.raises(ns.LimitError):
        ns.read_words(tmp_path / "nb", "latin-1")


def test_missing_built_in_lists_name_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "simplemma.strategies.dictionaries", None)
    with pytest.raises(ns.MissingExtraError, match=r"simplemma.*\[words\]"):
        ns.WordLists()
