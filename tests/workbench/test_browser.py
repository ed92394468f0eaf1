"""The main path of each view in Chromium. `open_tab` watches the console and the requests."""

import pickle
import re

import numpy as np
import pytest

import neuralsim as ns
from neuralsim.experiments.planes import labelled_points

expect = pytest.importorskip("playwright.sync_api").expect

MARKUP = "<img src=x onerror=alert(1)>`${a}`</script>"


def turn_to(page, view):
    """It waits for the view, since the one before has buttons with the same names."""
    page.get_by_role("tab", name=view).click()
    page.wait_for_selector({"Wire": ".diagram", "Train": ".plane", "Languages": ".trial"}[view])
    return page


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def entry(page, label):
    return page.get_by_role("textbox", name=label, exact=True)


def enter(page, label, text):
    entry(page, label).fill(text)
    entry(page, label).blur()


def choose(page, label, option):
    page.get_by_label(label, exact=True).locator("visible=true").click()
    page.get_by_role("option", name=option, exact=True).click()
    expect(page.get_by_role("listbox")).to_have_count(0)


def neuron(page, name):
    return page.locator(".diagram g.node").filter(has=page.get_by_text(name, exact=True))


def signal(page, name):
    return neuron(page, name).locator("text").last


def figure(page, name):
    return page.locator(".figure").filter(has=page.get_by_text(name, exact=True)).locator(".value")


def answer(page, column):
    return page.get_by_label(column, exact=True).locator(".word")


def upload(page, path, content):
    path.write_bytes(content)
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="up to 10 MB").click()
    chooser.value.set_files(path)


def downloaded(page, *names):
    with page.expect_download() as download:
        for name in names:
            page.get_by_text(name, exact=True).locator("visible=true").click()
    return download.value.path()


def expect_message(page, text):
    expect(page.locator(".q-notification").filter(has_text=text)).to_be_visible()


def test_xor_answers_after_two_steps_and_runs_until_stopped(open_tab):
    page = open_tab()
    page.get_by_role("switch", name="a").click()
    press(page, "Step")
    expect(signal(page, "or")).to_have_text("1")
    expect(signal(page, "xor")).to_have_text("0")
    press(page, "Step")
    expect(signal(page, "xor")).to_have_text("1")
    expect(page.locator(".chart.signals")).to_contain_text("xor")

    press(page, "Run")
    enter(page, "b", "1")
    expect(signal(page, "xor")).to_have_text("0")
    press(page, "Stop")
    press(page, "Reset")
    expect(page.locator(".status")).to_contain_text("Step 0")
    expect(page.get_by_role("switch", name="a")).not_to_be_checked()


def test_a_network_is_built_by_clicking_and_downloaded(open_tab):
    page = open_tab()
    for name in ("Empty", "Input", "Output"):
        press(page, name)
    expect(entry(page, "Name")).to_have_value("out1")
    choose(page, "Activation", "Linear")
    enter(page, "Bias", "0.25")
    neuron(page, "in1").click()
    expect(entry(page, "Name")).to_have_value("in1")
    press(page, "Connect")
    neuron(page, "out1").click()
    expect(entry(page, "Weight")).to_have_value("1")
    neuron(page, "in1").click()
    expect(entry(page, "Name")).to_be_visible()
    page.locator(".diagram g.edge text").click()
    enter(page, "Weight", "-2")
    enter(page, "in1", "3")
    press(page, "Frame")
    expect(signal(page, "out1")).to_have_text("-5.75")

    neuron(page, "out1").click()
    expect(entry(page, "Name")).to_have_value("out1")
    press(page, "Remove")
    expect(neuron(page, "out1")).to_have_count(0)
    press(page, "Undo")
    assert ns.load(downloaded(page, "Download", "Model"))([1]).tolist() == [-1.75]
    expect(page.get_by_text("Model", exact=True)).to_have_count(0)
    assert downloaded(page, "Download", "Picture as PNG").read_bytes().startswith(b"\x89PNG")


def test_bad_values_and_files_get_a_message_and_lose_nothing(open_tab, tmp_path):
    page = open_tab()
    neuron(page, "xor").click()
    enter(page, "Bias", "7")
    expect(neuron(page, "xor")).to_contain_text("7")
    enter(page, "Bias", "1,5")
    expect_message(page, "decimal point")
    expect(entry(page, "Bias")).to_have_value("7")
    upload(page, tmp_path / "net.pkl", pickle.dumps(ns.NeuralNetwork()))
    expect_message(page, "Cannot load 'net.pkl'")
    upload(page, tmp_path / "large.json", bytes(10_000_001))
    expect_message(page, "limit for an upload is 10 MB")
    page.reload()
    expect(entry(page, "Bias")).to_have_value("7")


def test_names_stay_text_from_a_model_a_form_and_a_table(open_tab, serving, tmp_path):
    net = ns.NeuralNetwork()
    net.add(ns.NeuronInput(MARKUP))
    ns.save(net, tmp_path / "model.json")
    with serving(tmp_path / "model.json") as address:
        page = open_tab(address=address)
        neuron(page, MARKUP).click()
        expect(entry(page, "Name")).to_have_value(MARKUP)
        press(page, "Output")
        expect(entry(page, "Name")).to_have_value("out1")
        enter(page, "Name", MARKUP)
        expect_message(page, MARKUP)

        turn_to(page, "Train")
        rows = "".join(
            f"{row % 7},{row % 5},{'<b>x</b>' if row % 2 else 'y'}\n" for row in range(40)
        )
        upload(page, tmp_path / "table.csv", f"{MARKUP},b,kind\n{rows}".encode())
        expect(page.locator(".plane")).to_contain_text(MARKUP)
        expect(page.locator(".plane")).to_contain_text("<b>x</b>")
        assert page.locator(".view img, .view b").count() == 0
        page.close()


def test_back_propagation_learns_live_and_resumes_where_it_stopped(open_tab):
    page = turn_to(open_tab(), "Train")
    untrained = page.locator(".plane .region").first.get_attribute("d")
    press(page, "One epoch")
    expect(figure(page, "Epoch")).to_have_text("1")
    first_loss = float(figure(page, "Loss").inner_text())
    choose(page, "Speed", "Fast")
    press(page, "Resume")
    expect(figure(page, "Training, right")).to_have_text("100.0%")
    press(page, "Stop")
    net = ns.load(downloaded(page, "Download"))
    points, labels = labelled_points("moons", seed=1)
    assert np.mean(np.array(net.classify(points)) == labels) > 0.95
    assert float(figure(page, "Loss").inner_text()) < first_loss / 5
    assert page.locator(".plane .region").first.get_attribute("d") != untrained

    epochs = int(figure(page, "Epoch").inner_text().replace(",", ""))
    press(page, "One epoch")
    expect(figure(page, "Epoch")).to_have_text(f"{epochs + 1:,}")
    press(page, "Open in Wire")
    expect(page.locator(".status")).to_contain_text("20 neurons")

    width = neuron(page, "x").bounding_box()["width"]
    choose(page, "Find a neuron", "x")
    press(page, "Zoom in")
    expect(page.locator(".zoomed")).to_be_visible()
    expect(neuron(page, "x")).to_be_in_viewport()
    assert neuron(page, "x").bounding_box()["width"] > 1.8 * width
    press(page, "Open in Train")
    expect(page.locator(".story")).to_have_text("The weights are still as in Wire.")


def test_rce_grows_spheres_around_clicked_points_sample_by_sample(open_tab):
    page = turn_to(open_tab(), "Train")
    choose(page, "Data set", "My own points")
    choose(page, "Method", "RCE")
    expect(page.locator(".story")).to_contain_text("no points yet")
    side = page.locator(".plane .frame").bounding_box()["width"]
    for pen, x in (("A", -0.2), ("B", 0.2)):
        press(page, pen)
        place = {"x": side * (0.5 + x / 2.16), "y": side * (0.5 - 0.5 / 2.16)}
        page.locator(".plane .frame").click(position=place)
        expect(page.locator(".plane").get_by_text(pen, exact=True)).to_be_visible()
    press(page, "Next")
    expect(page.locator(".story")).to_have_text("Sample 1 (A) gets a sphere of its own.")
    press(page, "Next")
    expect(page.locator(".story")).to_contain_text("Sample 2 (B) shrinks 1 sphere")
    press(page, "Back")
    expect(page.locator(".plane .sphere")).to_have_count(1)
    press(page, "Resume")
    expect(page.locator(".story")).to_contain_text("Done")
    expect(page.locator(".plane .region[fill*=hatch]")).to_have_count(1)

    net = ns.load(downloaded(page, "Download"))
    centers = [each.center for each in net.prototypes]
    assert np.allclose(centers, [[-0.2, 0.5], [0.2, 0.5]], atol=0.02)
    assert net.classify([[0, 0.5], [0, -1]]) == [ns.AMBIGUOUS, ns.UNKNOWN]
    page.locator(".replay .q-slider").click(position={"x": 1, "y": 14})
    expect(figure(page, "Spheres")).to_have_text("0")


def test_an_uploaded_table_gives_a_model_that_takes_its_rows(open_tab, tmp_path):
    page = turn_to(open_tab(), "Train")
    rows = (f"{20 + row},5;{row % 7};{'stor' if row > 30 else 'små'}\n" for row in range(60))
    upload(page, tmp_path / "dyr.csv", f"kg;age;size\n{''.join(rows)}".encode("cp1252"))
    expect_message(page, "option encoding")
    choose(page, "encoding", "cp1252")
    expect(page.get_by_text("48 rows to train on, and 12 held out.")).to_be_visible()
    choose(page, "Speed", "Fast")
    press(page, "Train")
    expect(figure(page, "Training, right")).to_have_text("100.0%")
    net = ns.load(downloaded(page, "Download"))
    assert net.classify([{"kg": 25, "age": 3}, {"kg": 75, "age": 3}]) == ["små", "stor"]


def test_three_networks_answer_beside_the_exact_test(open_tab):
    page = turn_to(open_tab(), "Languages")
    choose(page, "Language", "(ab)*")
    press(page, "Train all three")
    columns = ["Exact answer", "RCE", "Back-propagation", "Recurrent recognizer"]
    for string, words in {
        "abab": ["YES"] * 4,
        "ab" * 20: ["YES", "don't know", "don't know", "YES"],
        "aba": ["NO"] * 4,
        "abc": ["NO", *["don't know"] * 3],
    }.items():
        entry(page, "Type a string").fill(string)
        for column, word in zip(columns, words, strict=True):
            expect(answer(page, column)).to_have_text(word)

    choose(page, "Language", "My own strings")
    expect(entry(page, "Members")).to_have_value("")
    enter(page, "Members", "xy, xxy")
    enter(page, "Non-members", "yx\nε")
    press(page, "Train RCE")
    entry(page, "Type a string").fill("xxy")
    expect(answer(page, "RCE")).to_have_text("YES")
    expect(answer(page, "Back-propagation")).to_have_text("")


def test_a_tab_that_trains_disturbs_neither_another_nor_its_own_other_views(open_tab):
    busy, other = turn_to(open_tab(), "Train"), open_tab()
    enter(busy, "Hidden layers", "128, 128")
    choose(busy, "Speed", "Fast")
    press(busy, "Train")
    expect(figure(busy, "Epoch")).to_have_text(re.compile("[1-9]"))
    turn_to(busy, "Wire")
    press(busy, "Latch")
    expect(neuron(busy, "memory")).to_be_visible()

    press(other, "Step")
    expect(other.locator(".status")).to_have_text("Step 1 · 5 neurons, 6 connections")
    turn_to(other, "Train")
    expect(figure(other, "Epoch")).to_have_text("0")
    turn_to(busy, "Train")
    press(busy, "Stop")
    expect(busy.get_by_role("button", name="Resume")).to_be_visible()
