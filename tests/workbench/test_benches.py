"""The work behind the views, through the fields that they show. None of it needs a browser."""

import asyncio
import itertools
import threading

import numpy as np
import pytest

import neuralsim as ns
from neuralsim.experiments import circuits, planes
from neuralsim.experiments.tables import predict_table, read_like_training
from neuralsim.workbench import editor, language_bench, table_source
from neuralsim.workbench.fields import Field
from neuralsim.workbench.language_bench import LanguageBench
from neuralsim.workbench.train_bench import TrainBench
from neuralsim.workbench.wire_bench import WireBench


def field(bench, label):
    lists = [each for each in vars(bench.snapshot()).values() if isinstance(each, list)]
    shown = [each for each in itertools.chain(*lists) if isinstance(each, Field)]
    [found] = [each for each in shown if each.label == label]
    return found


def use(bench, label, *value):
    field(bench, label).apply(*value)


def wire(net=None):
    return WireBench(lambda: net)


def table_bytes(rows=60):
    lines = (f"{row % 9},{'ab'[row % 2]},{1000 + 50 * (row % 9) + row / 7}" for row in range(rows))
    return "\n".join(["size,sort,price", *lines]).encode()


@pytest.mark.parametrize(("a", "b"), [(0, 0), (0, 1), (1, 0), (1, 1)])
def test_the_starter_gates_follow_their_truth_tables(a, b):
    assert circuits.gates()([a, b]).tolist() == [a & b, a | b, 1 - a]
    assert circuits.xor()([a, b]).tolist() == [a ^ b]


def test_the_latch_remembers_and_the_clock_ticks():
    pulses = [[0, 0], [1, 0], [0, 0], [0, 0], [0, 1], [0, 0], [1, 1]]
    assert circuits.latch().run(pulses).ravel().tolist() == [0, 1, 1, 1, 0, 0, 0]
    assert circuits.clock().run([[1]], 9).ravel().tolist() == [0, 1, 1, 0, 0, 1, 1, 0, 0]


@pytest.mark.parametrize("name", planes.SETS)
def test_each_set_repeats_fits_the_square_and_keeps_its_classes_apart(name):
    points, labels = planes.labelled_points(name, noise=0.01)
    assert np.array_equal(points, planes.labelled_points(name, noise=0.01)[0])
    assert np.abs(planes.labelled_points(name, noise=1)[0]).max() <= 1
    distances = np.linalg.norm(points[:, None] - points, axis=2) + 9 * np.eye(len(points))
    assert np.mean(np.array(labels)[distances.argmin(axis=1)] == labels) > 0.97


def test_undo_walks_back_through_every_kind_of_edit_and_redo_forward(tmp_path):
    bench, states = wire(), []

    def state():
        bench.editor.save(tmp_path / "net.json")
        return (tmp_path / "net.json").read_text(), bench.editor.net.signals.tolist()

    edits = [("Hidden neuron",), ("Name", "x"), ("Threshold", "2"), ("Activation", "Tanh")]
    edits += [("Combines by", "Product"), ("a", "0.5"), ("Remove",), ("Latch",)]
    for edit in edits:
        states.append(state())
        use(bench, *edit)
    last = state()
    assert len({str(each) for each in states}) == len(edits)
    for earlier in reversed(states):
        bench.editor.undo()
        assert state() == earlier
    for _ in edits:
        bench.editor.redo()
    assert state() == last


@pytest.mark.parametrize(
    "edit", [("Name", "or"), ("Name", ""), ("Bias", "nan"), ("Bias", "1+1"), ("Threshold", "")]
)
def test_a_refused_edit_leaves_no_mark(edit):
    bench = wire()
    bench.editor.choose("xor")
    before = bench.snapshot().svg
    with pytest.raises(ns.NeuralSimError):
        use(bench, *edit)
    assert bench.snapshot().svg == before and not bench.snapshot().can_undo


def test_a_setting_changes_one_neuron_although_its_layer_shares_the_activation():
    bench = wire(ns.NeuralNetwork.layered([1, 2, 1], ns.SigmoidFunction()))
    bench.editor.choose("hidden_0")
    use(bench, "Steepness", "3")
    assert [each.activation.steepness for each in bench.editor.net.hidden] == [3, 1]


def test_recorded_signals_follow_their_neurons_through_edits():
    bench = wire()
    use(bench, "a", "1")
    bench.advance()
    bench.advance()
    bench.editor.remove("b")
    bench.editor.set("xor", "name", "odd")
    bench.editor.add_input()
    names = [each.name for each in bench.editor.net.neurons]
    traces = dict(zip(names, bench.editor.draft.trace.T, strict=True))
    np.testing.assert_equal(traces["odd"], [0, 1])
    np.testing.assert_equal(traces["in1"], [np.nan, np.nan])


def test_a_neuron_that_the_picture_leaves_out_is_drawn_when_found():
    bench = wire(ns.NeuralNetwork.layered([400, 100, 2], seed=0))
    assert "hidden_50" not in bench.snapshot().keys.values()
    use(bench, "Find a neuron", "hidden_50")
    assert "hidden_50" in bench.snapshot().keys.values()


def test_undo_keeps_fewer_copies_of_a_larger_network(monkeypatch):
    monkeypatch.setattr(editor, "MOST_PARTS_IN_UNDOS", 35)
    bench = wire()  # 5 neurons and 6 connections
    for value in range(9):
        use(bench, "a", str(value))
    assert len(bench.editor.undos) == 3


def test_a_bench_works_in_turn_and_holds_up_no_other():
    async def scenario():
        slow, other, gate, done = wire(), wire(), threading.Event(), []
        jobs = [slow.work(lambda: done.append(gate.wait(60))), slow.work(lambda: done.append(2))]
        waiting = asyncio.gather(*jobs)
        await other.work(other.snapshot)
        done.append("other")
        gate.set()
        await waiting
        return done

    assert asyncio.run(scenario()) == ["other", True, 2]


def test_training_in_pieces_equals_training_in_one_go():
    bench = TrainBench()
    net, data = bench.network(), bench.sources.data
    ns.BackPropagationTrainer(net, ns.Adam(0.01)).train(data.training.inputs, data.targets, 5)
    for _ in range(5):
        bench.step()
    assert np.allclose(bench.network().parameters(), net.parameters())


def test_a_new_point_or_rate_keeps_the_weights_and_a_bad_setting_keeps_everything():
    bench = TrainBench()
    bench.step()
    weights = bench.network().parameters()
    bench.sources.click(0.5, 0.75)
    use(bench, "Learning rate", "0.1")
    for label, text in [
        ("Learning rate", "-1"),
        ("Hidden layers", "8, 9999"),
        ("Hidden layers", "x"),
    ]:
        with pytest.raises(ns.SettingError):
            use(bench, label, text)
    assert np.array_equal(bench.network().parameters(), weights)
    assert bench.learner.data.training.inputs[-1].tolist() == pytest.approx([0, 0.54])


@pytest.mark.parametrize("order", ["given", "shuffled", "alternating", "distant"])
def test_the_replay_ends_at_the_librarys_network_and_follows_a_new_setting(order):
    bench = TrainBench()
    use(bench, "Method", "RCE")
    bench.seek(10**9)
    for setting in [
        ("Rate", "0.8"),
        ("Radius", "0.3"),
        ("Order", order),
        ("Distance", "Manhattan"),
    ]:
        use(bench, *setting)
    net, data = ns.RCENetwork(None, 0.8, 0.3, basis=ns.ManhattanDistance()), bench.sources.data
    ns.RCENetworkTrainer(net, order, seed=0).train(data.training.inputs, data.targets)
    assert [(each.center.tolist(), each.radius) for each in bench.network().prototypes] == [
        (each.center.tolist(), each.radius) for each in net.prototypes
    ]


def test_a_network_wired_by_hand_is_trained_with_its_shortcut_and_its_frozen_weight():
    net = ns.NeuralNetwork.layered([2, 6, 1], seed=0)
    net.connect(net.inputs[0], net.outputs[0], weight=0.25, frozen=True)
    wiring, bench = wire(net), TrainBench()
    use(wiring, "Random weights")
    wired = wiring.editor.net
    assert np.sum(wired.parameters() != net.parameters()) == 18
    wired.assign(net.parameters())  # The test must repeat.
    use(bench, "Method", "RCE")
    bench.use_wired(wired)
    while bench.learner.position < 600:
        bench.advance()
    trained, (points, labels) = bench.network(), planes.labelled_points("moons", seed=1)
    assert trained.connection(net.inputs[0].name, net.outputs[0].name).weight == 0.25
    assert np.mean(np.array(trained.classify(points)) == labels) > 0.8
    bench.reset()
    assert np.array_equal(bench.network().parameters(), wired.parameters())
    use(bench, "Use layers instead")
    assert len(bench.network().hidden) == 16


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (circuits.gates, "2 inputs and 3 outputs, but this data needs 2 and 1 or 2"),
        (circuits.latch, "delayed"),
        (ns.NeuralNetwork, "0 inputs"),
    ],
)
def test_a_wired_network_that_does_not_suit_the_data_is_told_so(make, cause):
    bench = TrainBench()
    bench.use_wired(make())
    assert cause in bench.snapshot().caption


def test_a_frame_through_a_loop_gets_advice_for_the_page():
    bench = wire()
    bench.editor.edit(lambda net: net.connect("xor", "or"))
    with pytest.raises(ns.CycleError, match=r"'xor'.*tick Delayed"):
        bench.editor.propagate()


@pytest.mark.parametrize(("option", "value"), [("missing", "gone; lost"), ("text", "size")])
def test_the_options_that_a_stray_word_calls_for_can_be_typed(option, value):
    bench = TrainBench()
    with pytest.raises(ns.FormatError, match=f"option {option}"):
        bench.sources.table.open_file("shop.csv", table_bytes().replace(b"\n3,", b"\nlost,", 1))
    use(bench, table_source.LISTS[option], value)
    assert len(bench.sources.data.training.values) == 48


def test_placed_points_outlast_a_look_at_other_data_and_can_be_erased():
    bench = TrainBench()
    use(bench, "Data set", "My own points")
    bench.sources.click(0.2, 0.2)
    bench.sources.click(0.8, 0.8)
    assert "two classes" in bench.snapshot().caption
    use(bench, "Data set", "Ring")
    use(bench, "Data set", "My own points")
    use(bench, "A click in the picture places", "Erase")
    bench.sources.click(0.21, 0.2)
    assert np.allclose(bench.sources.data.training.inputs, [[0.648, 0.648]])


def test_a_column_of_quantities_is_learned_in_its_own_units_and_predicts_from_a_file(tmp_path):
    bench = TrainBench()
    bench.sources.table.open_file("shop.csv", table_bytes())
    assert field(bench, "Column to predict").value == "price"
    while bench.learner.position < 300:
        bench.advance()
    ns.save(bench.network(), tmp_path / "net.json")
    (tmp_path / "new.csv").write_text("sort,size\na,4\n")
    net = ns.load(tmp_path / "net.json")
    answers = predict_table(net, read_like_training(net, tmp_path / "new.csv"))
    assert answers.columns == ["price"] and answers.rows[0][0] == pytest.approx(1204, abs=25)
    use(bench, "Method", "RCE")
    assert "only classifies" in bench.snapshot().caption


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "bad.csv"),
        (b"\xff\xfe", "bad.csv"),
        (b"a,b\n1,1\n1,1\n", "always"),
        (table_bytes(25_001), "25,000"),
    ],
    ids=["empty", "binary", "constant", "long"],
)
def test_a_bad_table_leaves_the_earlier_one_and_its_training(content, cause):
    bench = TrainBench()
    bench.sources.table.open_file("shop.csv", table_bytes())
    bench.step()
    before = bench.snapshot().svg
    with pytest.raises(ns.NeuralSimError, match=cause):
        bench.sources.table.open_file("bad.csv", content)
    assert bench.snapshot().svg == before


def test_typed_lists_stay_through_a_contradiction_and_through_other_languages():
    bench = LanguageBench()
    use(bench, "Language", "My own strings")
    use(bench, "Members", "ab, aabb\r\nε")
    use(bench, "Non-members", "ba ab")
    with pytest.raises(ns.DataError, match="both lists hold ab"):
        _ = bench.corpus
    use(bench, "Language", "tomita1")
    use(bench, "Members", "11")
    assert field(bench, "Language").value == "tomita1, edited"
    use(bench, "Language", "My own strings")
    use(bench, "Non-members", "ba")
    assert dict(bench.corpus.rows) == {"ab": True, "aabb": True, "": True, "ba": False}


def test_scores_are_for_strings_never_trained_on_and_old_networks_do_not_answer():
    bench = LanguageBench()
    use(bench, "Language", "Regular expression")
    use(bench, "Pattern", "(a|b)*abb")
    trained = bench.trained["RCE"] = language_bench.train(bench.corpus, "RCE")
    known, short, long = bench.corpus.tests.values()
    assert not set(known) & {*short, *long}
    assert all(label == string.endswith("abb") for string, label in known + short + long)
    given = trained.net.classify([string for string, _ in short])
    right = sum(answer is label for answer, (_, label) in zip(given, short, strict=True))
    assert [each.word for each in trained.scores] == [
        f"{share}% right" for share in (100, 100 * right // len(short), 0)
    ]
    use(bench, "Pattern", "(a")
    assert bench.snapshot().columns == {} and field(bench, "Pattern").value == "(a"


def test_the_first_network_learns_the_spirals():
    bench = TrainBench()
    use(bench, "Data set", "Spirals")
    for _ in range(3):
        while bench.learner.position < 600:
            bench.learner.advance("Normal")
        assert max(bench.learner.accuracy[:600]) > 0.97
        bench.reset()


def test_training_through_thresholds_gets_advice_for_the_page():
    bench = TrainBench()
    bench.use_wired(circuits.xor())
    with pytest.raises(
        ns.TrainingError, match=r"'xor'.*in Wire, choose a smooth one such as Tanh$"
    ):
        bench.step()


def test_a_run_that_new_data_ended_does_not_touch_the_new_network():
    bench = TrainBench()
    bench.running = True
    bench.run_on()
    assert bench.learner.position == 1
    use(bench, "Data set", "Ring")
    bench.run_on()
    assert bench.learner.position == 0


def test_a_clock_is_not_guessed_to_be_the_column_to_predict():
    bench = TrainBench()
    rows = "".join(f"{row % 4 + 8}:00,{row % 7},{row / 3}\n" for row in range(60))
    bench.sources.table.open_file("log.csv", f"time,wind,heat\n{rows}".encode())
    assert field(bench, "Column to predict").value == "heat"
