"""The page: a header and the three views."""

from collections.abc import Callable

from nicegui import app, ui

from neuralsim.drawing import palette
from neuralsim.networks.network import NeuralNetwork
from neuralsim.workbench import style
from neuralsim.workbench.wire_bench import WireBench
from neuralsim.workbench.wire_view import WireView


async def build(first: Callable[[], NeuralNetwork | None]) -> None:
    ui.add_css(style.CSS)
    ui.colors(primary=palette.BLUE, negative="#a63d00")
    await ui.context.client.connected()
    with ui.element("header"):
        ui.label("neuralsim").classes("brand")
        with ui.tabs(value="Wire").props("no-caps inline-label dense") as tabs:
            ui.tab("Wire", icon="hub")
    await WireView(WireBench(first)).act()
