import numpy as np
import pytest
from scipy.special import expit

import neuralsim as ns
from neuralsim.experiments.words import methods, study


@pytest.fixture(scope="module")
def built_in():
    pytest.importorskip("simplemma")
    return ns.WordLists()


def essay_by_hand(lists, seed):
    """The protocol in plain NumPy, with the exact gradient. Returns the parameters and the hits."""
    vector = methods.letter_network(lists, seed).parameters()
    w1, w2, b1, b2 = np.split(vector, [290, 310, 320])
    w1, w2, hits = w1.reshape(29, 10), w2.reshape(10, 2), []
    for word, language in zip(*lists.draw(5000, seed), strict=True):
        x = np.array([word.count(letter) for letter in lists.alphabet]) / len(word)
        desired = np.array(lists.languages) == language
        hidden = expit(x @ w1 + b1)
        output = expit(hidden @ w2 + b2)
        hits.append(desired[output.argmax()])
        last = output - desired
        first = w2 @ last * hidden * (1 - hidden)
        for values, slopes in [
            (w1, np.outer(x, first)),
            (w2, np.outer(hidden, last)),
            (b1, first),
            (b2, last),
        ]:
            values -= 0.1 * slopes
    return vector, np.array(hits)


@pytest.mark.parametrize(
    ("method", "error"), [(methods.essay, 1e-3), (methods.exact_gradient, 1e-9)]
)
def test_the_essay_follows_the_protocol_written_by_hand(built_in, method, error):
    parameters, hits = essay_by_hand(built_in, seed=3)
    trainer = method(built_in, 3)
    np.testing.assert_allclose(trainer.net.parameters(), parameters, atol=error)
    assert (trainer.history.hits != hits).sum() <= 1


def test_the_essay_starts_from_standard_normal_parameters(built_in):
    start = methods.letter_network(built_in, 0).parameters()
    assert built_in.alphabet == "abcdefghijklmnopqrstuvwxyzæøå"
    assert (start.mean(), start.std()) == pytest.approx((0, 1), abs=0.15)


def test_the_callback_sees_each_hundred_and_can_stop(invented):
    seen = []

    def watch(history):
        seen.append(len(history.hits))
        return len(seen) == 3

    assert methods.essay(ns.WordLists(invented), 0, watch).history.samples == 300
    assert seen == [100, 200, 300]


def test_each_method_beats_the_one_before_on_real_words(built_in):
    names = ["essay", "batches", "long training", "letter order"]
    found = [row[study.UNSEEN].mean for row in study.compare(built_in, names, seeds=1)]
    assert found == sorted(found)
    assert found[0] > 0.7
    assert found[-1] > 0.97


def test_only_letter_order_tells_a_language_from_its_mirror_image(invented):
    lists = ns.WordLists({name: invented[name] for name in ("forward", "backward")})
    letters, order = study.compare(lists, ["batches", "letter order"], seeds=1)
    assert letters[study.UNSEEN].mean < 0.6
    assert order[study.UNSEEN].mean == 1


def test_a_network_for_three_languages_is_saved_with_all_it_needs(invented, tmp_path):
    ns.save(ns.learn_words(invented, seed=0), tmp_path / "net.json")
    words = ["KALOMIKALOMI", "imolakimolak", "zypa\N{COMBINING RING ABOVE}zy"]
    assert ns.load(tmp_path / "net.json").classify(words) == ["forward", "backward", "other"]


def test_an_unknown_method_is_refused_with_the_choices(invented):
    with pytest.raises(ns.SettingError, match="'letter order', not 'order'"):
        study.compare(ns.WordLists(invented), ["order"])
