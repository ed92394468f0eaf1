import logging
from typing import NamedTuple

import numpy as np
import pytest

from neuralsim.cli import main


class Run(NamedTuple):
    status: int
    out: str
    err: str

    def refused(self, cause):
        """Whether it ended as a user's mistake should, naming the cause."""
        return self.status != 0 and not self.out and self.err.count("\n") == 1 and cause in self.err


@pytest.fixture
def run(capsys, caplog, tmp_path, monkeypatch):
    """Runs a command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    caplog.set_level(logging.NOTSET, "neuralsim.rce")  # so that a command's setting is undone

    def run(line, *more):
        with pytest.raises(SystemExit) as end:
            main([*line.split(), *more])
        out, err = capsys.readouterr()
        lines = [each for each in err.splitlines(True) if "compiling kernels" not in each]
        return Run(end.value.code, out, "".join(lines))

    return run


@pytest.fixture
def pets(tmp_path):
    """pets.csv, in which cats are light and dogs are heavy."""
    rng = np.random.default_rng(0)
    lines = ["kg;coat;animal"]
    for animal, kg in [("cat", 4), ("dog", 25)] * 30:
        weight = f"{kg * rng.uniform(0.8, 1.2):.2f}".replace(".", ",")
        lines.append(f"{weight};{rng.choice(['long', 'short'])};{animal}")
    (tmp_path / "pets.csv").write_text("\n".join(lines) + "\n")
    return tmp_path / "pets.csv"


@pytest.fixture
def model(run, pets):
    """pets.json, trained on pets.csv."""
    assert run("train pets.csv --target animal --out pets.json --hidden 4 --epochs 60").status == 0
    return pets.with_suffix(".json")
