"""The commands `info`, `draw` and `export`, which take any saved network."""

from pathlib import Path
from typing import Annotated

from typer import Option

from neuralsim.cli import options
from neuralsim.errors import SettingError


def info(model: options.Model) -> None:
    """Describe a saved network."""
    from neuralsim.experiments.tables.summary import summary
    from neuralsim.formats.saved import load

    print(summary(load(model)))


def draw(
    model: options.Model,
    out: Annotated[
        Path, Option(metavar="FILE", help="An .svg, .png, .pdf or .dot file.", readable=False)
    ],
    around: Annotated[
        str | None, Option(metavar="NEURON", help="Draw only this neuron's neighbourhood.")
    ] = None,
    radius: Annotated[
        int, Option(metavar="N", help="The neighbourhood's size in connections.")
    ] = 1,
    weights: Annotated[
        bool | None,
        Option("--weights/--no-weights", help="Write the weights. By default, if there are few."),
    ] = None,
    biases: Annotated[bool, Option("--biases", help="Write the biases.")] = False,
    signals: Annotated[bool, Option("--signals", help="Write the signals.")] = False,
) -> None:
    """Draw a saved network."""
    out = options.writable(out, model)

    from neuralsim.formats.saved import load

    diagram = load(model).draw(
        around=around, radius=radius, weights=weights, biases=biases, signals=signals
    )
    diagram.save(out)
    options.print_notes(diagram.notes)


def export(
    model: options.Model,
    out: Annotated[Path, Option(metavar="FILE.c", help="The file to write.", readable=False)],
    prefix: Annotated[str, Option(metavar="NAME", help="What the C names start with.")] = "net",
) -> None:
    """Write a saved network as one self-contained C99 file."""
    out = options.writable(out, model)
    if out.suffix.lower() not in (".c", ".h"):
        raise SettingError(f"export writes C, so --out must end in .c or .h, not {out.name!r}")

    from neuralsim.drawing.files import write_atomically
    from neuralsim.formats.c.export import to_c
    from neuralsim.formats.saved import load

    write_atomically(out, to_c(load(model), prefix).encode())
