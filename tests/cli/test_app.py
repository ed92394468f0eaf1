import io
import subprocess
import sys
from importlib.metadata import version

import pytest

import neuralsim as ns
from neuralsim.formats import saved


def test_version_is_the_installed_one(run):
    assert run("--version") == (0, f"neuralsim {version('neuralsim')}\n", "")


def test_no_arguments_list_the_commands(run):
    result = run("")
    assert result.status == 0
    assert all(name in result.out for name in ("train", "predict", "draw", "info", "export"))


def test_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "neuralsim", "train", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--target" in result.stdout
    assert not [name for name in ("numba", "matplotlib", "sklearn") if f" {name}" in result.stderr]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("fly", "fly"),
        ("train", "TABLE"),
        ("train t.csv --out m.json", "--target"),
        ("train t.csv --target y --out m.json --seed x", "--seed"),
        ("train t.csv --target y --out m.json --method magic", "backprop"),
        ("train t.csv --target y --out m.json --hidden wide", "--hidden"),
        ("train t.csv --target y --out m.json --kind x", "--kind"),
        ("train t.csv --target y --out m.json", "t.csv: No such file"),
        ("info .", "directory"),
        ("info m.json", "m.json: No such file"),
    ],
)
def test_a_mistake_is_one_line_that_names_it(run, line, cause):
    assert run(line).refused(cause)


def test_ctrl_c_ends_quietly(run, monkeypatch):
    def interrupt(path):
        raise KeyboardInterrupt

    monkeypatch.setattr(saved, "load", interrupt)
    assert run("info m.json") == (130, "", "")


def test_a_closed_pipe_ends_quietly(model, pets):
    command = [sys.executable, "-m", "neuralsim", "predict", model, pets]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_letters_that_the_terminal_lacks_are_escaped(run, monkeypatch):
    ns.save(ns.NeuralNetwork.layered([1, 2], labels=["blå", "rød"]), "m.json")
    terminal = io.TextIOWrapper(io.BytesIO(), "ascii")
    monkeypatch.setattr(sys, "stdout", terminal)
    assert run("info m.json").status == 0
    assert rb"bl\xe5" in terminal.buffer.getvalue()
