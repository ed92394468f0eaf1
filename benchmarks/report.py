"""The table of outcomes, and what they were measured on."""

import os
import platform
import re
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from benchmarks.harness import Outcome
from neuralsim.experiments.results import markdown_table

HEADER = ("Row", "Work", "Fastest peer", "neuralsim", "Ratio", "Target", "Met")
PACKAGES = ("neuralsim", "numba", "numpy", "scipy", "jax", "torch", "onnxruntime", "faiss-cpu")


def report(outcomes: list[tuple[str, Outcome]], details: bool) -> str:
    cells = [
        (row, each.work, each.peer, each.ours, each.ratio, each.target, _verdict(each))
        for row, each in outcomes
    ]
    parts = [
        markdown_table(HEADER, cells),
        "A ratio is the peer's best time over ours. Unless a row says otherwise, the networks are "
        "float32 and sigmoid, and train by plain SGD on squared error, in the order of the data.",
        f"{hardware()}; {versions(*PACKAGES)}.",
    ]
    if missing := sorted({name for _, each in outcomes for name in each.missing}):
        parts.append(f"Skipped, because they are not installed: {', '.join(missing)}.")
    if details:
        lines = [f"- {row}: {'; '.join(each.details)}" for row, each in outcomes if each.details]
        parts.append("\n".join(lines))
    return "\n\n".join(parts)


def _verdict(outcome: Outcome) -> str:
    if outcome.missing and not outcome.ratio:
        return "unknown"
    return "yes" if outcome.is_met else "no"


def hardware() -> str:
    processor = platform.processor() or platform.machine()
    with suppress(OSError):
        if found := re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()):
            processor = found[1]
    return f"{processor}, {os.cpu_count()} cores, {platform.system()}"


def versions(*packages: str) -> str:
    found = [f"Python {platform.python_version()}"]
    for package in packages:
        with suppress(metadata.PackageNotFoundError):
            found.append(f"{package} {metadata.version(package)}")
    return ", ".join(found)
