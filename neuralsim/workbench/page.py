"""The page: a header and the three views."""

from collections.abc import Callable
from typing import Any

from nicegui import app, ui

from neuralsim.drawing import palette
from neuralsim.networks.network import NeuralNetwork
from neuralsim.workbench import style
from neuralsim.workbench.language_bench import LanguageBench
from neuralsim.workbench.language_view import LanguageView
from neuralsim.workbench.train_bench import TrainBench
from neuralsim.workbench.train_view import TrainView
from neuralsim.workbench.views import View
from neuralsim.workbench.wire_bench import WireBench
from neuralsim.workbench.wire_view import WireView

ICONS = {"Wire": "hub", "Train": "scatter_plot", "Languages": "spellcheck"}


class Work:
    """All that one tab holds. It outlives a reload of the page."""

    def __init__(self, first: Callable[[], NeuralNetwork | None]) -> None:
        self.wire, self.train, self.languages = WireBench(first), TrainBench(), LanguageBench()
        self.shown = "Wire"

    def stop(self) -> None:
        self.wire.running = self.train.running = False


class Page:
    def __init__(self, work: Work) -> None:
        self._work = work
        with ui.element("header"):
            ui.label("neuralsim").classes("brand")
            with ui.tabs().props("no-caps inline-label dense") as self._tabs:
                for name, icon in ICONS.items():
                    ui.tab(name, icon=icon)
        self._views: dict[str, View[Any]] = {
            "Wire": WireView(work.wire, self._open_in_train),
            "Train": TrainView(work.train, self._open_in_wire),
            "Languages": LanguageView(work.languages, self._open_in_wire),
        }
        self._tabs.set_value(work.shown)
        self._tabs.on_value_change(self.show)

    async def show(self) -> None:
        self._work.shown = str(self._tabs.value)
        for name, view in self._views.items():
            view.root.set_visibility(name == self._work.shown)
        await self._views[self._work.shown].act()

    async def _open_in_wire(self, net: NeuralNetwork) -> None:
        if await self._views["Wire"].act(lambda: self._work.wire.editor.open(net)):
            self._tabs.set_value("Wire")

    async def _open_in_train(self, net: NeuralNetwork) -> None:
        if await self._views["Train"].act(self._work.train.use_wired, net):
            self._tabs.set_value("Train")


async def build(first: Callable[[], NeuralNetwork | None]) -> None:
    ui.add_css(style.CSS)
    ui.colors(primary=palette.BLUE, negative="#a63d00")
    client = ui.context.client
    await client.connected()
    if not client.has_socket_connection:
        return
    # A duplicated tab inherits the storage but not the id, so it gets work of its own.
    key = str(client.tab_id)
    if key not in app.storage.tab:
        app.storage.tab.clear()
        app.storage.tab[key] = Work(first)
    work: Work = app.storage.tab[key]
    page = Page(work)
    client.on_disconnect(work.stop)
    client.on_connect(page.show)
    await page.show()
