"""The list of commands. Each imports what is heavy inside its function, so --help is instant."""

from typing import Annotated

import typer

from neuralsim.cli.demo import demo
from neuralsim.cli.languages import languages
from neuralsim.cli.models import draw, export, info
from neuralsim.cli.tables import predict, train
from neuralsim.cli.words import words
from neuralsim.cli.workbench import workbench

app = typer.Typer(
    name="neuralsim",
    help="Train, draw and export neural networks, and repeat experiments with them.",
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
experiment = typer.Typer(help="Run one of the built-in experiments.", rich_markup_mode=None)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("neuralsim", version("neuralsim"))
        raise typer.Exit


@app.callback(invoke_without_command=True)
def _root(
    context: typer.Context,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    _help_without_command(context)


@experiment.callback(invoke_without_command=True)
def _help_without_command(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        print(context.get_help())


# One line a command: app.command()(function), or experiment.command()(function).
app.command()(demo)
app.command()(train)
app.command()(predict)
app.command()(info)
app.command()(draw)
app.command()(export)
app.command()(workbench)
experiment.command()(languages)
experiment.command()(words)
app.add_typer(experiment, name="experiment")
