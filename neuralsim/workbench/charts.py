"""Live charts, as options for ECharts. The browser draws them, which costs the server nothing."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from neuralsim.drawing import palette
from neuralsim.drawing.text import readable
from neuralsim.neurons.tables import Floats

MOST_POINTS = 300
_LABELS = {"color": palette.INK, "fontSize": 13}
_LINE = {"type": "line", "showSymbol": False, "silent": True}
_NO_GRID = {"splitLine": {"show": False}}


def signals(values: Floats, names: Sequence[str], last_step: int, room: int) -> dict[str, Any]:
    """A lane for each column of `[steps, neurons]`, scaled to hold 0, 1 and all its values."""
    first, series = last_step - len(values), []
    for lane, trace in enumerate(values.T[::-1]):
        finite = trace[np.isfinite(trace)] / 2  # Halved, so that their range is finite too.
        low, high = finite.min(initial=0), finite.max(initial=0.5)
        heights = lane + 0.15 + 0.65 * (np.append(trace, trace[-1:]) / 2 - low) / (high - low)
        zero = float(lane + 0.15 - 0.65 * low / (high - low))
        series.append(
            _LINE
            | {"step": "end", "color": palette.BLUE, "data": _points(first, heights)}
            | {"areaStyle": {"origin": zero, "opacity": 0.18}}
        )
    lanes: dict[str, Any] = {
        "type": "category",
        "data": [readable(name, 14) for name in reversed(names)],
    }
    lanes |= {"position": "left", "axisLabel": _LABELS | {"interval": 0}}
    return {
        "animation": False,
        "grid": {"left": 90, "right": 20, "top": 4, "bottom": 26},
        "xAxis": {"min": first, "max": first + room, "interval": 5, "axisLabel": _LABELS},
        "yAxis": [{"show": False, "min": 0, "max": max(len(names), 1)}, lanes],
        "series": series,
    }


def curve(values: Sequence[float], along: str, **scale: float) -> dict[str, Any]:
    """One quantity, such as the loss, for each epoch or sample. `scale` sets the upright axis."""
    stride = max(1, math.ceil(len(values) / MOST_POINTS))
    places = [*range(0, len(values) - 1, stride), len(values) - 1] if len(values) else []
    data = [[place + 1, _finite(values[place])] for place in places]
    line = _LINE | {"color": palette.BLUE, "data": data, "showSymbol": len(data) < 12}
    axis = {"splitNumber": 3, "axisLabel": _LABELS | {"hideOverlap": True}, "min": 0}
    name = {"name": along, "nameLocation": "middle", "nameGap": 24, "nameTextStyle": _LABELS}
    return {
        "animation": False,
        "grid": {"left": 48, "right": 18, "top": 12, "bottom": 42},
        "xAxis": axis | name | _NO_GRID | {"minInterval": 1},
        "yAxis": axis | {"max": None, "interval": None, "minInterval": 0} | scale,
        "series": [line | {"lineStyle": {"width": 2.5}}],
    }


def _points(first: int, heights: Floats) -> list[list[float | None]]:
    return [[step, _finite(height)] for step, height in enumerate(heights.tolist(), first)]


def _finite(value: float) -> float | None:
    return float(f"{value:.5g}") if math.isfinite(value) else None
