"""The workbench command."""

from pathlib import Path
from typing import Annotated

import typer


def workbench(
    model: Annotated[
        Path | None, typer.Argument(metavar="[MODEL]", help="A saved network to start from.")
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help="By default 8080, or any free one if that is taken."),
    ] = None,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the address.")
    ] = False,
) -> None:
    """Wire, step and train a network in the browser."""
    from neuralsim.formats.saved import load
    from neuralsim.workbench import serve

    serve(None if model is None else load(model), port=port, browser=not no_browser)
