"""The peers, each set up for speed. A module raises ImportError if its library is missing."""

import importlib
from typing import Any

from benchmarks.harness import Peer


def peer(library: str, function: str, *arguments: Any) -> Peer:
    """A function of the module `with_<library>`, which is imported only when it is to run."""
    module = f"benchmarks.peers.with_{library}"
    return lambda: getattr(importlib.import_module(module), function)(*arguments)
