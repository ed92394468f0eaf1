"""Runs a command, and turns each way that it can end into a message and an exit status."""

import io
import os
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

import typer

from neuralsim.cli.app import app
from neuralsim.errors import NeuralSimError

FAILED, INTERRUPTED, PIPE_CLOSED = 1, 130, 141  # The last two as a shell reports the signals.


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run the command in `arguments`, by default those of the process, and exit."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Not every terminal has every letter.
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: _say("warning", str(message))
        sys.exit(_run(arguments))


def _run(arguments: Sequence[str] | None) -> int:
    command = typer.main.get_command(app)
    try:
        status = command.main(arguments, prog_name="neuralsim", standalone_mode=False)
        sys.stdout.flush()
    except (KeyboardInterrupt, typer.Abort):
        return INTERRUPTED
    except BrokenPipeError:
        # Python flushes once more as it exits, and would complain then.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        hint = f" (see '{context.command_path} --help')" if context else ""
        _say("error", error.format_message().rstrip(".") + hint)
        return error.exit_code
    except OSError as error:
        _say("error", f"{error.filename}: {error.strerror}" if error.filename else str(error))
        return FAILED
    except NeuralSimError as error:
        _say("error", str(error))
        return FAILED
    except MemoryError:
        _say("error", "there is not enough memory for this")
        return FAILED
    return status if isinstance(status, int) else 0


def _say(kind: str, message: str) -> None:
    line = " ".join(part.strip() for part in message.splitlines())
    print(f"neuralsim: {kind}: {line}", file=sys.stderr)
