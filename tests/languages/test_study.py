import pytest
from typer.testing import CliRunner

import neuralsim as ns
from neuralsim.cli.app import app
from neuralsim.experiments.languages import LANGUAGES, PreFilter, study, train_classifier


@pytest.mark.parametrize("coding", ["one_hot", "compact", "numeric"])
@pytest.mark.parametrize("method", ["backprop", "rce"])
def test_classifier_learns_its_training_strings(method, coding):
    strings, accepted = LANGUAGES["anbn"].sample(16, seed=0)
    net = train_classifier(strings, accepted, method, coding=coding, seed=0)
    assert net.classify(strings) == accepted


def test_one_class_network_has_spheres_for_members_only():
    net = train_classifier(["ab", "ba", "bb"], [True, False, False], "rce-one-class")
    assert net.classify(["ab", "ba", "bb"]) == [True, ns.UNKNOWN, ns.UNKNOWN]
    assert len(net.prototypes) == 1


def test_pre_filter_parses_only_what_the_network_does_not_know():
    net = train_classifier(["aa", "bb"], [True, False], max_radius=1)
    parsed = []
    gate = PreFilter(net, lambda string: parsed.append(string) or string.startswith("a"))
    strings = ["aa", "bb", "ab", "b", "aaaaa", "?"]
    assert gate.classify(strings) == [True, False, True, False, True, False]
    assert parsed == strings[2:]
    assert (gate.answered, gate.parser_calls) == (6, 4)
    assert gate.classify(["aaaaa"]) == [True] and gate.classify([]) == []


def test_pre_filter_reports_calls_saved_and_each_kind_of_error():
    net = train_classifier(["aa", "ba", "bb", "a"], [True, True, False, True], max_radius=0.5)
    report = PreFilter(net, lambda string: string in ("bb", "a")).report(
        ["aa", "ba", "bb", "a", "b"]
    )
    assert (report.calls_saved, report.false_yes, report.false_no, report.errors) == (4, 2, 1, 3)
    assert str(report) == "4 of 5 parser calls saved, at 3 errors: 2 false YES and 1 false NO"


def test_unsure_back_propagation_hands_over_to_the_parser():
    language = LANGUAGES["anbn"]
    strings, accepted = language.sample(16, seed=0)
    net = train_classifier(strings, accepted, "backprop", seed=0)
    assert PreFilter(net, language, confidence=0.5).report(strings).parser_calls == 0
    assert PreFilter(net, language, confidence=1).report(strings).parser_calls == 16


def test_pre_filter_refuses_a_network_with_other_labels():
    with pytest.raises(ns.SettingError, match="False and True"):
        PreFilter(ns.NeuralNetwork.layered([2, 1]), bool)


@pytest.mark.parametrize("name", ["anbncn", "a*b*"])
@pytest.mark.parametrize("count", [16, 500])
def test_unseen_strings_are_unseen_balanced_and_rightly_labelled(name, count):
    language = LANGUAGES[name]
    training, test = study.unseen_split(language, count, seed=0)
    assert not set(training[0]) & set(test[0])
    for (strings, accepted), rows in [(training, count), (test, 200)]:
        assert accepted == [string in language for string in strings]
        assert (len(strings), sum(accepted)) == (rows, rows // 2)


def test_the_four_kinds_of_answer_add_up_and_only_rce_may_not_know():
    for row in study.on_unseen(["a*b*"], seeds=2):
        shares = [row[name].mean for name in ("right", "false YES", "false NO", "don't know")]
        assert sum(shares) == pytest.approx(1)
        assert (shares[3] > 0) == (row["method"] == "rce")


def test_command_prints_every_table_and_writes_the_pictures(tmp_path):
    options = ["--seeds", "2", "--sweep", "--recognizer", "1", "--out", str(tmp_path)]
    result = CliRunner().invoke(
        app, ["experiment", "languages", "anbn", "--regex", "x+y", *options]
    )
    assert result.exit_code == 0, result.exception
    for words in ("the empty string does not belong", "published", "false YES", "calls saved"):
        assert words in result.output
    assert "distant" in result.output and result.output.count("1 of 1") == 2
    names = {"unseen.png", "recognizer-1-anbn.svg", "recognizer-2-xy.svg"}
    assert {path.name for path in tmp_path.iterdir()} == names
