import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import make_blobs, make_friedman1
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import neuralsim as ns
from neuralsim.sklearn import BackPropagationClassifier, BackPropagationRegressor, RCEClassifier

QUICK = {"hidden": 16, "epochs": 50, "weight_decay": 0.01}
XOR = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), np.array(["same", "other", "other", "same"])


@parametrize_with_checks(
    [BackPropagationClassifier(**QUICK), BackPropagationRegressor(**QUICK), RCEClassifier()]
)
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def unscaled_blobs():
    X, y = make_blobs(200, centers=[[0, 0], [0, 8], [0, 16]], random_state=0)
    return X * [1e6, 1e-3] + [0, 50], np.array(["b", "c", "a"])[y]


def skip_network(output=ns.LinearFunction(), **options):
    net = ns.NeuralNetwork(seed=0, **options)
    inputs, hidden = net.add_inputs(["a", "b"]), net.add_layer(6, ns.TanhFunction())
    out = net.add(ns.Neuron("out", output), output=True)
    net.connect(inputs, hidden)
    net.connect([*hidden, "a"], out)
    return net


@pytest.mark.parametrize("kind", [BackPropagationClassifier, RCEClassifier])
@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_classifiers_need_no_tuning_or_scaling(kind, form):
    X, y = unscaled_blobs()
    model = kind(random_state=0).fit(form(X[:150]), y[:150])
    assert model.score(form(X[150:]), y[150:]) > 0.9


def test_the_regressor_needs_no_tuning_or_scaling():
    X, y = make_friedman1(500, 5, noise=0.5, random_state=0)
    X, y = X * [1, 1e3, 1e-3, 1e6, 1], np.column_stack([1e9 + 1e6 * y, -1e-6 * y])
    model = BackPropagationRegressor(random_state=0).fit(X[:400], y[:400])
    assert model.score(X[400:], y[400:]) > 0.93
    assert model.network_.forward(X).tolist() == model.predict(X).tolist()


@pytest.mark.parametrize("model", [BackPropagationClassifier(**QUICK), RCEClassifier()])
def test_the_fitted_network_stands_alone(model, tmp_path):
    X, y = unscaled_blobs()
    frame = pd.DataFrame(X, columns=["wide", "narrow"])
    ns.save(model.fit(frame, y).network_, tmp_path / "m.json")
    net = ns.load(tmp_path / "m.json")
    assert [neuron.name for neuron in net.inputs] == ["wide", "narrow"]
    assert net.probabilities(frame[["narrow", "wide"]]) == pytest.approx(model.predict_proba(frame))


def test_a_grid_search_chooses_among_templates_in_a_pipeline():
    X, y = np.tile(XOR[0], (6, 1)), np.tile(XOR[1], 6)
    templates = [ns.NeuralNetwork.layered([2, 1], seed=0), skip_network()]
    pipeline = make_pipeline(StandardScaler(), BackPropagationClassifier(random_state=0))
    search = GridSearchCV(pipeline, {"backpropagationclassifier__network": templates}, cv=2)
    assert search.fit(X, y).best_index_ == 1
    assert pickle.loads(pickle.dumps(search)).score(X, y) == 1


def test_a_template_is_copied_with_its_wiring_and_frozen_weights():
    template = skip_network(ns.SigmoidFunction(), labels=["same", "other"])
    template.connection("a", "out").frozen = True
    before = template.parameters().tolist()
    model = clone(BackPropagationClassifier(template, random_state=0)).fit(*XOR)
    assert model.predict(XOR[0]).tolist() == model.network_.classify(XOR[0]) == XOR[1].tolist()
    assert BackPropagationClassifier(template, epochs=1).fit(*XOR).network_ is not template
    assert template.parameters().tolist() == before and template.transformer is None
    assert len(model.network_.connections) == len(template.connections)
    assert model.network_.connection("a", "out").weight == template.connection("a", "out").weight
    assert model.network_.transformer is None


@pytest.mark.parametrize(("decay", "offset"), [(None, 1e7), (0.01, 1e12)])
def test_a_template_learns_unscaled_inputs_and_targets(decay, offset):
    X = np.random.default_rng(0).uniform(0, 1e4, (200, 2))
    y = offset + X[:, 0] * X[:, 1]
    model = BackPropagationRegressor(skip_network(), weight_decay=decay, random_state=0)
    assert model.fit(X, y).score(X, y) > 0.98


def test_a_frozen_weight_does_not_keep_a_template_from_large_targets():
    template, X = skip_network(), np.random.default_rng(0).uniform(-1, 1, (200, 2))
    template.connection("a", "out").frozen = True
    y = 1e9 + 1e5 * (X[:, 0] + np.sin(3 * X[:, 1]))
    assert BackPropagationRegressor(template, random_state=0).fit(X, y).score(X, y) > 0.98


def test_a_template_with_a_transformer_takes_raw_items():
    letters = ns.LetterFrequencyTransformer()
    template = ns.NeuralNetwork.layered([letters.size, 2], transformer=letters, seed=0)
    model = BackPropagationClassifier(template).fit(["aab", "aa", "bba", "bb"], [1, 1, 2, 2])
    assert model.predict(["bbbb", "aaaa"]).tolist() == [2, 1]


def test_a_template_with_delays_takes_sequences():
    template = skip_network()
    template.connect("out", "out")
    X = np.random.default_rng(0).normal(size=(100, 4, 2))
    y = X[:, :, 0].sum(axis=1)
    assert BackPropagationRegressor(template, random_state=0).fit(X, y).score(X, y) > 0.98


def test_a_template_of_the_wrong_size_is_refused():
    with pytest.raises(ns.ShapeError, match="3 features, but the template has 2 inputs"):
        BackPropagationRegressor(skip_network()).fit(np.eye(3), [1, 2, 3])
    with pytest.raises(ns.WiringError, match="3 labels"):
        BackPropagationClassifier(skip_network()).fit(XOR[0], [0, 1, 2, 2])


def test_rce_takes_a_radius_in_the_units_of_the_data():
    model = RCEClassifier(max_radius=30).fit([[0], [100]], ["low", "high"])
    assert model.classify([[29], [31], [200]]) == ["low", ns.UNKNOWN, ns.UNKNOWN]
    assert model.predict([[31], [200]]).tolist() == ["low", "high"]


def test_rce_grows_a_copy_of_its_template():
    template = ns.RCENetwork(1, rate=0.5)
    template.add_prototype([0], "low", radius=100, name="given")
    model = RCEClassifier(template).fit([[1], [10]], ["low", "high"])
    assert (model.network_["given"].radius, template["given"].radius) == (5, 100)
    assert model.predict([[1], [10]]).tolist() == ["low", "high"]


def test_numpys_global_generator_is_left_alone():
    before = pickle.dumps(np.random.get_state())  # noqa: NPY002
    BackPropagationClassifier(**QUICK).fit(*XOR)
    assert pickle.dumps(np.random.get_state()) == before  # noqa: NPY002
