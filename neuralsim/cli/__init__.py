"""The neuralsim command."""

from neuralsim.cli.running import main

__all__ = ["main"]
