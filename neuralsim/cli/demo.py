"""The demo command."""

from pathlib import Path
from typing import Annotated

import typer


def demo(
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="Where the pictures go.")] = Path(
        "neuralsim-demo"
    ),
    seed: Annotated[int, typer.Option(min=0, help="Decides the first weights and the words.")] = 0,
) -> None:
    """Train XOR, tell English from Norwegian, and draw both networks."""
    from neuralsim.experiments.demo import demo

    for line in demo(out, seed):
        print(line, flush=True)
