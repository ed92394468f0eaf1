"""Diagrams are judged by the SVG that Graphviz renders, read with an XML parser."""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import graphviz
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.image import imread

import neuralsim as ns
from neuralsim.drawing import palette

TANH = ns.TanhFunction()


class Picture:
    def __init__(self, diagram):
        self.root = ElementTree.fromstring(diagram.svg())
        groups = {group.get("id"): group for group in self.root.iterfind(".//{*}g")}
        self.groups = {part: groups[id] for id, part in diagram.parts.items()}
        self.neurons = [part for part in self.groups if not isinstance(part, ns.Connection)]
        self.connections = [part for part in self.groups if isinstance(part, ns.Connection)]

    def texts(self, part=None):
        group = self.root if part is None else self.groups[part]
        return [text.text.replace("\xa0", " ") for text in group.iterfind(".//{*}text")]

    def hint(self, part):
        link = self.groups[part].find(".//{*}a")
        return link.get("{http://www.w3.org/1999/xlink}title").replace("\xa0", " ")

    def outlines(self, part):
        shapes = ("ellipse", "polygon", "path")
        return [each for each in self.groups[part].iter() if each.tag.endswith(shapes)]

    def line(self, connection):
        return self.groups[connection].find(".//{*}path").attrib

    def box(self, neuron):
        outline = self.outlines(neuron)[-1].attrib
        if "cx" in outline:
            x, y, rx, ry = (float(outline[key]) for key in ("cx", "cy", "rx", "ry"))
            return x - rx, y - ry, x + rx, y + ry
        corners = points(outline.get("points") or outline["d"])
        return (*corners.min(axis=0), *corners.max(axis=0))

    def boxes(self):
        return [self.box(neuron) for neuron in self.neurons]


def points(text):
    return np.array(re.findall(r"-?[\d.]+", text), float).reshape(-1, 2)


def layered(*sizes, **options):
    net = ns.NeuralNetwork(seed=0, **options)
    before = net.add_inputs(sizes[0])
    for depth, size in enumerate(sizes[1:], 2):
        layer = net.add_layer(size, TANH, output=depth == len(sizes))
        net.connect(before, layer)
        before = layer
    return net


def tangle(neurons, connections, seed=0):
    net, rng = ns.NeuralNetwork(seed=seed), np.random.default_rng(seed)
    all_of = [net.add(ns.Neuron(activation=TANH)) for _ in range(neurons)]
    ends = divmod(rng.choice(neurons**2, connections, replace=False), neurons)
    net.connect(*([all_of[i] for i in end] for end in ends), pattern="one_to_one")
    return net


def chain(length):
    net = ns.NeuralNetwork(seed=0)
    links = [net.add(ns.Neuron()) for _ in range(length)]
    net.connect(links[:-1], links[1:], pattern="one_to_one")
    return net


AWKWARD_NAMES = ["a:b", 'say "hi"', "<x>", "</font>", "a&b", "&amp;", "a\\", "\\N", "\\n", "αβγ"]
AWKWARD_NAMES += ["node", "a -> b", "{a|b}", "[x]", "it's", "a  b", "<script>", "神経", "%s", "$x$"]


@pytest.mark.parametrize("name", AWKWARD_NAMES)
def test_a_name_draws_as_one_node_with_exactly_that_label(name, capfd):
    net = ns.NeuralNetwork(labels=["no", "<yes>"])
    source = net.add(ns.NeuronInput(name))
    net.connect(source, net.add(ns.Neuron("out"), output=True))
    net.group(name, [source])
    picture = Picture(net.draw())
    assert len(picture.root.findall(".//{*}g[@class='node']")) == 2
    assert picture.texts(source) == [name]
    assert picture.texts().count(name) == 2  # The layer's title is the other.
    assert picture.hint(source) == name
    assert picture.hint(net.connections[0]).startswith(f"{name} → out: ")
    assert "“no” / “<yes>”" in picture.texts(net["out"])
    assert capfd.readouterr().err == ""


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.text(st.sampled_from("\\&<>\"';#]NGEl1 \n\0") | st.characters(), min_size=1))
def test_any_name_gives_well_formed_svg(name):
    net = ns.NeuralNetwork()
    neuron = net.add(ns.Neuron(name))
    net.connect(neuron, neuron)
    net.add(ns.Neuron(name + "2"))
    texts = Picture(net.draw(around=neuron)).texts(neuron)
    assert texts[-1] == "linear"
    if name.isprintable() and name.strip() and len(name) <= 60:
        assert texts[0] == name


def test_roles_and_bases_differ_in_outline_and_not_only_in_colour():
    net = layered(1, 1, 1)
    net.add(ns.Neuron(basis=ns.Product()))
    net.add(ns.Neuron(basis=ns.EuclideanDistance()))
    picture = Picture(net.draw(signals=True))
    looks = {
        tuple((each.tag, len(points(each.get("points", "")))) for each in picture.outlines(neuron))
        for neuron in net.neurons
    }
    assert len(looks) == 5


def test_values_are_written_only_on_request():
    net = ns.NeuralNetwork()
    neuron = net.add(ns.Neuron("n", ns.SigmoidFunction(), bias=-1.5))
    neuron.signal = 0.25
    assert Picture(net.draw()).texts(neuron) == ["n", "sigmoid"]
    full = Picture(net.draw(signals=True, biases=True, deltas={"n": 0.125}))
    assert full.texts(neuron) == ["n", "sigmoid", "b = -1.5", "0.25", "δ = 0.125"]


def test_a_line_shows_sign_size_and_delay():
    net = layered(1, 4)
    strong, weak, negative, zero = net.connections
    strong.weight, weak.weight, negative.weight, zero.weight = 2, 0.5, -2, 0
    weak.delayed = True
    picture = Picture(net.draw())
    lines = [picture.line(each) for each in net.connections]
    colours = [palette.POSITIVE, palette.POSITIVE, palette.NEGATIVE, palette.GREY]
    assert [line["stroke"] for line in lines] == colours
    widths = [float(line.get("stroke-width", 1)) for line in lines]
    assert widths[0] == widths[2] > widths[1] > widths[3] > 0
    assert ["stroke-dasharray" in line for line in lines] == [False, True, False, False]
    assert picture.texts(negative) == ["-2"]
    assert Picture(net.draw(weights=False)).texts(negative) == []


@pytest.mark.parametrize("is_wired", [True, False])
def test_inputs_hidden_neurons_and_outputs_run_from_left_to_right(is_wired):
    net = layered(2, 3, 2)
    for connection in [] if is_wired else list(net.connections):
        net.disconnect(connection.source, connection.target)
    picture = Picture(net.draw())
    roles = net.inputs, net.hidden, net.outputs
    left, middle, right = ([picture.box(each)[0] for each in role] for role in roles)
    assert max(left) < min(middle) <= max(middle) < min(right)


@pytest.mark.parametrize("seed", range(40))
def test_any_small_graph_is_drawn_whole_with_each_arrow_between_its_own_neurons(seed, capfd):
    rng = np.random.default_rng(seed)
    size = int(rng.integers(2, 45))
    net = tangle(size, int(rng.integers(1, 2 * size)), seed)
    net.connect(net.add_inputs(2), net.hidden[0])
    net.connect(net.hidden[-1], net.add_layer(2, TANH, output=True))
    net.remove(net.hidden[size // 2])
    diagram = net.draw()
    picture = Picture(diagram)
    assert diagram.notes == ()
    assert set(picture.groups) == {*net.neurons, *net.connections}

    boxes = np.array(picture.boxes())
    begins_before_end = (boxes[:, None, :2] < boxes[:, 2:]).all(axis=2)
    assert (begins_before_end & begins_before_end.T).sum() == len(boxes)  # Each meets only itself.
    for connection in net.connections:
        path = points(picture.line(connection)["d"])
        for point, neuron in ((path[0], connection.source), (path[-1], connection.target)):
            box = np.array(picture.box(neuron))
            assert (box[:2] - 14 < point).all() and (point < box[2:] + 14).all()
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    "make",
    [lambda: layered(2, 4, 1), lambda: tangle(8, 12), lambda: tangle(20, 90), lambda: chain(40)],
)
def test_signals_weights_and_highlights_move_no_neuron(make):
    net, rng = make(), np.random.default_rng(0)
    before = np.array(Picture(net.draw(signals=True, biases=True)).boxes())
    net.assign(rng.normal(size=len(net.parameters())) * 100)
    for neuron in net.neurons:
        neuron.signal = rng.normal() * 10.0 ** rng.integers(-6, 6)
    after = Picture(net.draw(signals=True, biases=True, highlight=net.neurons[1])).boxes()
    np.testing.assert_allclose(after, before, atol=0.1)


def middles(picture, neurons):
    return np.array([np.reshape(picture.box(each), (2, 2)).mean(axis=0) for each in neurons])


def with_context(is_jordan):
    net = layered(2, 3, 3)
    context = net.add_layer(3, ns.LinearFunction(), name="context")
    copied = net.outputs if is_jordan else net.hidden[:3]
    net.connect(copied, context, 1, delayed=True, pattern="one_to_one")
    net.connect(context, net.hidden[:3])
    return net


def with_shortcuts():
    net = layered(3, 3, 3, 2)
    net.connect(net.inputs, net.outputs)
    return net


def with_a_long_name():
    net = ns.NeuralNetwork(seed=0)
    hidden = [net.add(ns.Neuron(name)) for name in ("a", "b", "c", "long " * 12, "d")]
    net.connect(net.add_inputs(3), hidden)
    net.connect(hidden, net.add_layer(3, TANH, output=True))
    return net


@pytest.mark.parametrize("is_jordan", [False, True])
def test_a_context_stands_below_the_inputs_in_its_own_order(is_jordan):
    net = with_context(is_jordan)
    xs, ys = middles(Picture(net.draw()), [*net.inputs, *net.hidden[3:]]).T
    assert np.ptp(xs) < 1
    assert (np.diff(ys) > 0).all()


@pytest.mark.parametrize(
    "make",
    [lambda: with_context(True), with_shortcuts, with_a_long_name, lambda: layered(*[7] * 6)],
)
def test_no_line_passes_behind_a_neuron_of_a_small_layered_network(make):
    net = make()
    picture, t = Picture(net.draw()), np.linspace(0, 1, 200)[:, None]
    boxes = np.array(picture.boxes())
    centres, reaches = (boxes[:, 2:] + boxes[:, :2]) / 2, (boxes[:, 2:] - boxes[:, :2]) / 2
    for connection in net.connections:
        a, b, c, d = points(picture.line(connection)["d"])
        curve = (1 - t) ** 3 * a + 3 * t * (1 - t) * ((1 - t) * b + t * c) + t**3 * d
        is_inside = (np.linalg.norm((curve[:, None] - centres) / reaches, axis=2) < 1).any(axis=0)
        crossed = {picture.neurons[place] for place in is_inside.nonzero()[0]}
        assert crossed <= {connection.source, connection.target}


def test_a_loop_without_inputs_is_drawn_round_and_in_order():
    net = ns.NeuralNetwork(seed=0)
    loop = [net.add(ns.Neuron(), output=place == 1) for place in range(6)]
    net.connect(loop, loop[1:] + loop[:1], pattern="one_to_one")
    places = middles(Picture(net.draw()), loop)
    xs, ys = (places - places.mean(axis=0)).T
    assert np.ptp(np.hypot(xs, ys)) < 0.2 * np.hypot(xs, ys).mean()
    assert (np.diff(np.unwrap(np.arctan2(ys, xs))) > 0).all()


def test_many_narrow_layers_stay_in_columns():
    net = layered(*[3] * 16)
    xs = middles(Picture(net.draw()), net.neurons)[:, 0].reshape(16, 3)
    assert np.ptp(xs, axis=1).max() < 1
    assert (np.diff(xs[:, 0]) > 0).all()
    assert "Dotted boxes" in layered(*[3] * 30).draw().notes[0]


def test_a_box_has_a_loop_only_if_its_neurons_feed_back():
    net, loop = chain(1000), re.compile(r"(ns_s\d+) -> \1 ")
    assert not loop.search(net.draw().graph.source)
    net.connect("n600", "n500")
    assert loop.search(net.draw().graph.source)


def test_neighbours_that_feed_each_other_surround_the_neuron():
    net = ns.NeuralNetwork(seed=0)
    cells = net.add_layer(7, TANH)
    net.connect(cells, cells)
    net.connect(cells[0], net.add_layer(1, TANH, output=True))
    hub, *others = middles(Picture(net.draw(around=cells[0])), net.neurons)
    assert (np.min(others, axis=0) < hub - 50).all() and (hub + 50 < np.max(others, axis=0)).all()


def test_around_a_hub_its_own_connections_stand_out():
    net = tangle(300, 5000)
    picture, opacities = Picture(net.draw(around="n7")), {True: [], False: []}
    for each in picture.connections:
        is_own = net["n7"] in (each.source, each.target)
        opacities[is_own].append(float(picture.line(each).get("stroke-opacity", 1)))
    assert max(opacities[False]) < min(opacities[True])


def test_a_large_tangle_shows_its_strongest_connections_and_says_so():
    net = tangle(300, 5000)
    diagram = net.draw(signals=True)
    picture = Picture(diagram)
    shown = len(picture.connections)
    strongest = sorted(net.connections, key=lambda each: -abs(each.weight))[:shown]
    assert 30 < shown < 200
    assert set(picture.connections) == set(strongest)
    assert f"{shown} of 5,000 connections" in diagram.notes[0]
    assert f"{300 - len(picture.neurons)} neurons" in diagram.notes[1]
    assert set(diagram.notes) <= set(picture.texts())
    for neuron in net.neurons:
        neuron.signal = -0.123
    assert Picture(net.draw(signals=True)).boxes() == picture.boxes()


@pytest.mark.parametrize(
    "make",
    [
        lambda: layered(784, 256, 10),
        lambda: layered(65_536, 2),
        lambda: layered(*[6] * 40),
        lambda: chain(5000),
        lambda: tangle(5000, 50_000),
    ],
)
def test_a_large_network_accounts_for_all_that_it_sums_up(make):
    net = make()
    diagram = net.draw()
    picture = Picture(diagram)
    counts = re.findall(r"\d[\d,]*", diagram.notes[0])
    boxed, total, bundled = (int(count.replace(",", "")) for count in counts)
    assert boxed + len(picture.neurons) == total == len(net.neurons)
    assert bundled + len(picture.connections) == len(net.connections)
    boxes = [text.removesuffix(" more") for text in picture.texts() if text.endswith(" more")]
    assert sum(int(box.replace(",", "")) for box in boxes) == boxed


@pytest.mark.parametrize("radius", [0, 1, 3])
def test_around_shows_neighbours_on_both_sides(radius):
    net = chain(1000)
    diagram = net.draw(around="n500", radius=radius)
    assert set(Picture(diagram).neurons) == set(net.neurons[500 - radius : 501 + radius])
    assert f"{2 * radius + 1} of 1,000" in diagram.notes[0]


def test_around_a_hub_keeps_all_of_its_own_connections():
    net = tangle(300, 9000)
    own = {each for each in net.connections if net["n7"] in (each.source, each.target)}
    assert own <= set(Picture(net.draw(around="n7")).connections)


def test_around_finds_a_neuron_that_a_box_would_hide():
    net = layered(100, 100, 2)
    assert net["hidden_50"] in net.draw(around="hidden_50").ids


def test_highlight_marks_only_what_was_named():
    net = layered(2, 2)
    picture = Picture(net.draw(highlight=["input_0", net.connections[1]]))
    marked = {part for part, group in picture.groups.items() if "highlight" in group.get("class")}
    assert marked == {net["input_0"], net.connections[1]}


def test_a_highlight_that_is_out_of_sight_is_reported():
    assert "1 of 2 highlights" in chain(50).draw(around="n0", highlight=["n1", "n9"]).notes[-1]


def test_an_id_outlives_edits_elsewhere():
    net = layered(2, 3, 1)
    before = net.draw().ids
    net.remove("hidden_0")
    after = net.draw().ids
    assert after.items() < before.items()
    assert all(id.startswith("ns_") for id in after.values())


def test_an_empty_network_says_so():
    assert Picture(ns.NeuralNetwork().draw()).texts() == ["The network has no neurons."]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"around": "hiden_0"}, "did you mean 'hidden_0'"),
        ({"radius": -1}, "radius must be at least 0"),
        ({"signals": "yes"}, "signals must be True or False"),
        ({"deltas": [0.1]}, "deltas must be"),
        ({"highlight": layered(1, 1).connections[0]}, "another network"),
    ],
)
def test_a_bad_option_is_named(options, cause):
    with pytest.raises(ns.NeuralSimError, match=cause):
        layered(1, 1, 1).draw(**options)


def test_every_format_is_saved_quietly_with_no_program_on_the_path(tmp_path):
    script = (
        "import sys, neuralsim as ns\n"
        "net = ns.NeuralNetwork(); net.add(ns.Neuron('λ'))\n"
        "for end in 'svg', 'PNG', 'pdf', 'dot': net.draw().save('a.' + end)\n"
        "assert 'matplotlib' not in sys.modules"
    )
    environment = {**os.environ, "PATH": ""}
    command = [sys.executable, "-c", script]
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True)
    assert (result.returncode, result.stderr) == (0, b"")
    starts = {path.suffix: path.read_bytes()[:4] for path in tmp_path.iterdir()}
    assert starts == {".svg": b"<svg", ".PNG": b"\x89PNG", ".pdf": b"%PDF", ".dot": b"digr"}


def test_a_png_stays_within_its_limit_of_pixels(tmp_path):
    graph = graphviz.Digraph()
    graph.node("wide", width="500")
    assert imread(ns.Diagram(graph).save(tmp_path / "a.png")).shape[1] <= 4001


@pytest.mark.parametrize("style", [{"dpi": "100000"}, {"size": "900,900!"}])
def test_no_restyling_asks_for_a_bitmap_of_any_size(style, tmp_path):
    graph = graphviz.Digraph(graph_attr=style)
    graph.node("wide", width="500")
    assert 9000 < imread(ns.Diagram(graph).save(tmp_path / "a.png")).shape[1] <= 10_001


def test_a_failed_save_leaves_the_old_file(tmp_path):
    path = layered(1, 1).draw().save(tmp_path / "a.svg")
    before = path.read_bytes()
    with pytest.raises(ns.FormatError, match="Graphviz cannot draw"):
        ns.Diagram(graphviz.Digraph(body=["-> ->"])).save(path)
    with pytest.raises(ns.FormatError, match=r"\.svg, \.png, \.pdf, \.dot"):
        layered(1, 1).draw().save(tmp_path / "a.jpg")
    with pytest.raises(FileNotFoundError, match=r"b\.svg"):
        layered(1, 1).draw().save(tmp_path / "missing" / "b.svg")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [before]


def test_restyling_a_neuron_keeps_the_layout():
    net = layered(2, 2)
    diagram = net.draw()
    before = Picture(diagram).boxes()
    diagram.graph.node(diagram.ids[net["input_0"]], fillcolor="#123456")
    assert Picture(diagram).outlines(net["input_0"])[0].get("fill") == "#123456"
    assert Picture(diagram).boxes() == before
    assert ns.Diagram(diagram.graph)._repr_svg_() == diagram.svg()


def test_a_new_direction_lays_the_graph_out_again():
    net = layered(29, 10, 2)
    diagram = net.draw()
    diagram.graph.attr(rankdir="TB")
    picture = Picture(diagram)
    lowest_input = max(picture.box(each)[3] for each in net.inputs)
    assert lowest_input < min(picture.box(each)[1] for each in net.hidden)


def test_a_graph_too_large_to_lay_out_is_refused():
    graph = graphviz.Digraph()
    graph.edges((str(a), str(b)) for a in range(50) for b in range(50))
    with pytest.raises(ns.LimitError, match="2,500 edges"):
        ns.Diagram(graph).svg()


def test_threads_draw_the_same_pictures():
    nets = [tangle(10, 14, seed) for seed in range(100, 112)]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda net: net.draw().svg(), nets))
    assert together == [net.draw().svg() for net in nets]
