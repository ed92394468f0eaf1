import csv
import io
import json
from pathlib import Path

import pytest

import neuralsim as ns
from neuralsim.experiments import tables


def predicted(run, text, options="", model="pets.json"):
    Path("new.csv").write_text(text, encoding="utf-8")
    result = run(f"predict {model} new.csv {options}")
    assert result.status == 0, result.err
    return list(csv.reader(io.StringIO(result.out)))


@pytest.mark.parametrize("method", ["backprop", "rce"])
def test_train_prints_scores_and_a_confusion_table(run, pets, method):
    result = run(f"train pets.csv --target animal --out m.json --method {method}")
    lines = [line.split() for line in result.out.splitlines()]
    assert (result.status, result.err) == (0, "")
    assert ["accuracy", "1.0000"] in [line[:2] for line in lines]
    assert ("unknown" in result.out.lower()) == (method == "rce")
    assert [line[:3] for line in lines[-3:-1]] == [["cat", "6", "."], ["dog", ".", "6"]]
    assert ns.load("m.json").classify([{"kg": 24, "coat": "long"}]) == ["dog"]


def test_the_seed_decides_the_file(run, pets):
    for name, seed in [("a", 1), ("b", 1), ("c", 2)]:
        run(f"train pets.csv --target -1 --out {name}.json --seed {seed} --epochs 5")
    a, b, c = (Path(f"{name}.json").read_text() for name in "abc")
    assert a == b != c


@pytest.mark.parametrize(
    ("out", "cause"),
    [
        ("pets.csv", "overwrite"),
        ("link.json", "overwrite"),
        ("other.csv", "like a table"),
        (".", "folder"),
        ("nowhere/m.json", "no folder"),
        ("pets.csv/m.json", "no folder"),
    ],
)
def test_a_bad_out_is_refused_before_training(run, pets, monkeypatch, out, cause):
    monkeypatch.setattr(tables, "train_table", lambda *_, **__: pytest.fail("it trained"))
    Path("link.json").symlink_to(pets)
    before = pets.read_bytes()
    assert run(f"train pets.csv --target animal --out {out}").refused(cause)
    assert pets.read_bytes() == before


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--target colour", "'kg', 'coat', 'animal'"),
        ("--target 0", "count from 1 to 3"),
        ("--target animal --task regression", "line 2 has 'cat'"),
        ("--target kg --method rce", "only classifies"),
        ("--target animal --holdout 20", "holdout"),
        ("--target animal --seed -1", "seed"),
        ("--target animal --ignore animal", "is the target"),
        ("--target animal --ignore kg --ignore coat", "no column to learn"),
        ("--target animal --kind kg=heavy", "'number'"),
    ],
)
def test_a_refused_training_leaves_the_old_model(run, pets, options, cause):
    Path("m.json").write_text("old")
    assert run(f"train pets.csv --out m.json {options}").refused(cause)
    assert Path("m.json").read_text() == "old"


@pytest.mark.parametrize(
    "text",
    [
        "kg;coat\n4,125;long\n25,500;short\n",
        "kg;coat;animal\n4,125;long;?\n25,5;short;\n",
        "Coat,note,KG\nlong,x,4.125\nshort,y,25.5\n",
        "4,125;long\n25,500;short\n",
        "4,125;long;dog\n25,500;short;cat\n",
        "\ufeffNew pets\r\n\r\nkg ; coat\r\n 4,125 ; long\r\n\r\n25,5;short\r\n",
    ],
)
def test_predict_reads_any_form_as_the_training_file_was_read(run, model, text):
    rows = [{"kg": 4.125, "coat": "long"}, {"kg": 25.5, "coat": "short"}]
    header, *answers = predicted(run, text, "--probabilities")
    assert header == ["animal", "probability of cat", "probability of dog"]
    assert [row[0] for row in answers] == ["cat", "dog"]
    expected = ns.load(model).probabilities(rows)[:, 1]
    assert [float(row[2]) for row in answers] == pytest.approx(expected)


@pytest.mark.parametrize("text", ["4,125;long\n", "kg;coat\n4,125;long\n", "coat;kg\n;4,125\n"])
def test_predict_reads_one_row(run, model, text):
    assert predicted(run, text) == [["animal"], ["cat"]]


def test_predict_answers_rows_with_gaps_and_names_unseen_values(run, model):
    Path("new.csv").write_text("id,kg,coat\n007,,long\n008,25,curly\n")
    result = run("predict pets.json new.csv --keep id")
    assert [line[:3] for line in result.out.split()] == ["id,", "007", "008"]
    assert "'curly'" in result.err


def test_predict_names_a_missing_column_and_a_bad_cell(run, model):
    Path("new.csv").write_text("mass,coat\n4,long\n")
    assert run("predict pets.json new.csv").refused("no column 'kg'")
    Path("new.csv").write_text("kg,coat\n4,long\nheavy,long\n")
    assert run("predict pets.json new.csv").refused("line 3 has 'heavy'")


def test_one_column_of_decimal_commas_stays_one_column(run):
    Path("t.csv").write_text("x;y\n" + "".join(f"{x},5;{10 * x + 5},0\n" for x in range(19)))
    run("train t.csv --target y --out m.json")
    _, *answers = predicted(run, "3,5\n8,5\n", model="m.json")
    assert [float(y) for (y,) in answers] == pytest.approx([35, 85], abs=2)


def test_predict_remembers_the_cells_that_meant_empty(run, pets):
    pets.write_text(pets.read_text() + "n.d.;long;cat\n")
    run("train pets.csv --target animal --out pets.json --missing n.d. --epochs 5")
    assert predicted(run, "kg;coat\nn.d.;long\n") == predicted(run, "kg;coat\n;long\n")


def test_predict_writes_no_formula(run, pets):
    pets.write_text(pets.read_text().replace("cat", "=1+1").replace("animal", "@animal"))
    run("train pets.csv --target @animal --out pets.json --epochs 60")
    answers = predicted(run, "name,kg,coat\n+A1,4,long\n", "--keep name")
    assert answers == [["name", "'@animal"], ["'+A1", "'=1+1"]]


def test_rce_says_when_it_does_not_know_in_a_word_that_no_class_has(run):
    net = ns.RCENetwork(["x"], max_radius=1)
    ns.RCENetworkTrainer(net).train([[0], [5]], ["Unknown", "far"])
    ns.save(net, "m.json")
    text = "x\n0\n9\n"
    assert predicted(run, text, model="m.json") == [["class"], ["Unknown"], ["(UNKNOWN)"]]
    assert predicted(run, text, "--force", "m.json") == [["class"], ["Unknown"], ["far"]]


def test_predict_takes_networks_that_were_saved_from_python(run):
    net = ns.NeuralNetwork()
    out = net.add(ns.Neuron("gap", ns.LinearFunction()), output=True)
    net.connect(net.add_inputs(["a", "b"]), out, weight=[1, -1])
    ns.save(net, "named.json")
    assert predicted(run, "b,a\n1,5\n", model="named.json") == [["gap"], ["4.0"]]
    assert predicted(run, "1,5\n", model="named.json") == [["gap"], ["-4.0"]]

    net = ns.NeuralNetwork.layered([2, 1], seed=0)
    ns.save(net, "plain.json")
    answer = predicted(run, "p,q\n1,5\n", model="plain.json")[1]
    assert float(answer[0]) == pytest.approx(net([1, 5])[0])

    letters = ns.LetterFrequencyTransformer()
    net = ns.NeuralNetwork.layered([letters.size, 2], transformer=letters, seed=0)
    ns.BackPropagationTrainer(net).train(["aa", "bb"], ["A", "B"])
    ns.save(net, "words.json")
    assert predicted(run, "bbb\na\n", model="words.json") == [["class"], ["B"], ["A"]]


def test_a_damaged_record_of_the_table_is_refused(run, model):
    document = json.loads(model.read_text())
    document["attributes"]["table"]["columns"] = [3]
    model.write_text(json.dumps(document))
    assert run("predict pets.json pets.csv").refused("damaged")
    assert run("predict pets.csv pets.json").refused("cannot load")


def test_info_names_the_shape_the_columns_and_the_scores(run, model):
    out = run("info pets.json").out
    for fact in ("3 inputs, 4 hidden, 2 outputs", "cat, dog", "coat: text", "48 rows", "accuracy"):
        assert fact in out


def test_draw_and_export_write_what_the_library_gives(run, model):
    assert run("draw pets.json --out p.svg").status == 0
    assert run("export pets.json --out p.c --prefix pet").status == 0
    assert "coat=long" in Path("p.svg").read_text(encoding="utf-8")
    assert Path("p.c").read_text(encoding="utf-8") == ns.to_c(ns.load(model), "pet")


@pytest.mark.parametrize(("command", "name"), [("draw", "m.svg"), ("export", "m.c")])
def test_draw_and_export_refuse_their_input_and_other_formats(run, model, command, name):
    before = model.rename(name).read_bytes()
    assert run(f"{command} {name} --out ./{name}").refused("overwrite")
    assert run(f"{command} {name} --out m.txt").refused("m.txt")
    assert Path(name).read_bytes() == before


def test_columns_without_a_header_go_by_place(run):
    Path("t.csv").write_text("".join(f"{x % 2},{x * 7},{x % 3},{x % 2}.5\n" for x in range(30)))
    assert run("train t.csv --target 1 --ignore 2 --text 3 --out m.json --epochs 40").status == 0
    assert list(ns.load("m.json").transformer.kinds.values()) == ["ignored", "text", "number"]
    assert predicted(run, "9,2,1.5\n", model="m.json") == [["column 1"], ["1"]]


def test_a_title_above_rows_without_a_header_gets_no_answer(run):
    rows = "".join(f"{'AB'[x % 2]},{x % 2},{x % 5}\n" for x in range(12))
    Path("t.csv").write_text(rows)
    run("train t.csv --target 1 --out m.json --epochs 1")
    Path("new.csv").write_text("March,,\n" + rows)
    assert run("predict m.json new.csv").refused("option skip")


def test_kept_cells_stay_as_they_were_written(run, model):
    text = "kg;coat;land\n007;long;NA\n9007199254740993;long;NO\n4,5;long;\n;long;null\n"
    kept = [row[:2] for row in predicted(run, text, "--keep kg --keep land")[1:]]
    assert kept == [["007", "NA"], ["9007199254740993", "NO"], ["4.5", ""], ["", "null"]]


def test_predict_names_the_line_of_a_bad_date(run):
    lines = [f"2024-01-{day:02},{'ab'[day > 14]}" for day in range(1, 29)]
    Path("days.csv").write_text("\n".join(["day,y", *lines]))
    run("train days.csv --target y --out days.json --epochs 1")
    Path("new.csv").write_text("day\n\n2024-01-03\nsoon\n")
    assert run("predict days.json new.csv").refused("line 4 has 'soon' in column 'day'")


def test_a_table_answered_in_parts_gives_the_same_rows(run, model, monkeypatch):
    line = "predict pets.json pets.csv --keep kg --keep animal"
    whole = run(line)
    monkeypatch.setattr(tables.answers, "INPUT_VALUES_AT_ONCE", 1)
    monkeypatch.setattr(tables.answers, "FEWEST_ROWS_AT_ONCE", 7)
    assert run(line) == whole
    assert whole.out.count("\n") == 61


def test_a_network_without_scaling_names_the_line_of_a_gap(run):
    ns.save(ns.NeuralNetwork.layered([2, 1]), "plain.json")
    Path("new.csv").write_text("p,q\n1,2\n3,\n")
    assert run("predict plain.json new.csv").refused("in line 3")
