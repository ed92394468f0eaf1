import re
import sys
from pathlib import Path

import pytest

import neuralsim as ns
from neuralsim.cli import main

PNG = b"\x89PNG"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys, invented):
    monkeypatch.chdir(tmp_path)
    Path("forward.txt").write_text("\n".join(invented["forward"]), "utf-8")
    Path("other.txt").write_text("\n".join(invented["other"]), "latin-1")

    def run(command):
        with pytest.raises(SystemExit) as stopped:
            main(command.split())
        return stopped.value.code, *capsys.readouterr()

    return run


def test_the_demo_learns_both_tasks_and_draws_them(run):
    pytest.importorskip("simplemma")
    status, output, _ = run("demo")
    assert status == 0
    assert [round(float(each)) for each in re.findall(r"xor . = (.*)", output)] == [0, 1, 1, 0]
    assert float(re.search(r"([\d.]+)% right on 10,000 unseen", output)[1]) > 82
    assert Path("neuralsim-demo/learning.png").read_bytes().startswith(PNG)
    assert "xor" in Path("neuralsim-demo/xor.svg").read_text("utf-8")
    assert "Norwegian" in Path("neuralsim-demo/words.svg").read_text("utf-8")


def test_the_demo_says_how_to_get_its_words(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "simplemma.strategies.dictionaries", None)
    status, _, errors = run("demo")
    assert status == 1
    assert 'pip install ".[words]"' in errors


def test_the_experiment_runs_on_files_in_two_encodings(run):
    options = "--encoding utf-8 --encoding latin-1 --seeds 1 --out out --save"
    status, output, _ = run(f"experiment words forward.txt other.txt {options}")
    assert status == 0
    assert len(re.findall(r"^( +\d+){10} +after", output, re.MULTILINE)) == 5
    assert re.search(r"\| letter order +\| [\d.]+% +\| 100.0% ", output)
    assert all(Path(f"out/{name}.png").read_bytes()[:4] == PNG for name in ("essay", "methods"))
    assert ns.load("out/letter-order.json").classify(["påzy", "kalo"]) == ["other", "forward"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("forward.txt", "two word lists or more"),
        ("forward.txt forward.txt", "given twice"),
        ("forward.txt absent.txt", "absent.txt: No such file"),
        ("forward.txt other.txt", "is not utf-8 text"),
        ("forward.txt other.txt" + " --encoding latin-1" * 3, "once for each file"),
        ("forward.txt other.txt --encoding latin-1 --alphabet abc", "outside the alphabet"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(run, arguments, message):
    status, output, errors = run(f"experiment words {arguments}")
    assert status != 0
    assert message in errors
    assert (output, len(errors.splitlines())) == ("", 1)
    assert not Path("neuralsim-words").exists()
