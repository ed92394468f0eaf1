"""The Wire view."""

import json
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from nicegui import events, ui

from neuralsim.networks.network import NeuralNetwork
from neuralsim.workbench.editor import MOST_ZOOM, Editor, Key
from neuralsim.workbench.forms import Form
from neuralsim.workbench.views import Chart, View, relabel, small_tool, tool
from neuralsim.workbench.wire_bench import WireBench, WireSnapshot

# On the press, because a running diagram may be replaced before the release. A value that is
# being typed is finished first, while it still belongs to the old selection.
_REPORT_PART = """(event) => {
    if (event.button || event.target.matches(".zoomed")) return;  // That is its scroll bar.
    document.activeElement.blur();
    emit(event.target.closest("g.node, g.edge")?.id ?? "");
}"""
_CENTRE = """requestAnimationFrame(() => (
    document.getElementById({id}) ?? document.querySelector(".diagram svg")
).scrollIntoView({{block: "center", inline: "center"}}))"""
ZOOM_STEP = 2


class WireView(View[WireBench]):
    pace = 0.4

    def __init__(self, bench: WireBench, train: Callable[[NeuralNetwork], Awaitable[None]]) -> None:
        self._train = train
        super().__init__(bench)

    def build(self) -> None:
        self._keys: dict[str, Key] = {}
        with ui.element().classes("side"):
            self._starts = Form(self.act)
            self.upload_button("File", lambda *file: self.bench.editor.open_file(*file))
            self._controls = Form(self.act)
        with ui.element().classes("stage"):
            self._build_tools()
            with ui.element().classes("picture"):
                self._diagram = ui.html().classes("diagram")
                with ui.element().classes("zoom"):
                    self._zoom_in = small_tool("Zoom in", "add", partial(self._zoom, ZOOM_STEP))
                    self._zoom_out = small_tool(
                        "Zoom out", "remove", partial(self._zoom, 1 / ZOOM_STEP)
                    )
            self._diagram.on("pointerdown", self._press, js_handler=_REPORT_PART)
            with ui.element().classes("caption"):
                ui.label("Signals over time").classes("heading")
                self._status = ui.label().classes("status")
            self._chart = Chart("signals")
        with ui.element().classes("side"):
            self._selection = Form(self.act)

    def _build_tools(self) -> None:
        with ui.element().classes("tools"):
            tool("Step", "skip_next", partial(self._edit, Editor.step), main=True)
            self._run = tool("Run", "play_arrow", self.run_or_stop, main=True)
            frame = tool(
                "Frame", "keyboard_double_arrow_right", partial(self._edit, Editor.propagate)
            )
            frame.props["title"] = "Pass the signals all the way through, except over delays"
            tool("Reset", "replay", partial(self._edit, Editor.reset))
            ui.space()
            self._undo = small_tool("Undo", "undo", partial(self._edit, Editor.undo))
            self._redo = small_tool("Redo", "redo", partial(self._edit, Editor.redo))
            tool("Open in Train", "scatter_plot", self._open_in_train)
            with tool("Download", "download", lambda: None), ui.menu():
                ui.menu_item("Model", partial(self.download, "network.json", self._save))
                for format in ("svg", "png", "pdf"):
                    download = partial(self.download, f"network.{format}", self._draw)
                    ui.menu_item(f"Picture as {format.upper()}", download)

    def show(self, snapshot: WireSnapshot, restore: bool) -> None:
        self._keys = snapshot.keys
        self._diagram.set_content(snapshot.svg)
        self._diagram.classes(**{"add" if snapshot.is_connecting else "remove": "connecting"})
        self._diagram.classes(**{"add" if snapshot.zoom > 1 else "remove": "zoomed"})
        self._diagram.style(f"--zoom: {snapshot.zoom}")
        self._zoom_in.set_enabled(snapshot.zoom < MOST_ZOOM)
        self._zoom_out.set_enabled(snapshot.zoom > 1)
        self._starts.show(snapshot.starts)
        self._controls.show(snapshot.controls, restore)
        self._selection.show(snapshot.selection, restore)
        self._chart.show(snapshot.chart)
        self._status.set_text(snapshot.status)
        self._undo.set_enabled(snapshot.can_undo)
        self._redo.set_enabled(snapshot.can_redo)

    def show_running(self) -> None:
        relabel(self._run, *(("Stop", "pause") if self.bench.running else ("Run", "play_arrow")))

    async def _edit(self, method: Callable[[Editor], None]) -> None:
        await self.act(lambda: method(self.bench.editor))

    async def _zoom(self, factor: float) -> None:
        """Towards the selection, or else the middle."""
        await self._edit(lambda editor: editor.magnify(factor))
        selected = self.bench.editor.draft.selected
        id = next((id for id, key in self._keys.items() if key == selected), "")
        self.root.client.run_javascript(_CENTRE.format(id=json.dumps(id)))

    async def _press(self, event: events.GenericEventArguments) -> None:
        key = self._keys.get(str(event.args))
        await self.act(lambda: self.bench.editor.choose(key))

    async def _open_in_train(self) -> None:
        if (net := await self.ask(lambda: self.bench.editor.net.copy())) is not None:
            await self._train(net)

    def _save(self, path: Path) -> None:
        self.bench.editor.save(path)

    def _draw(self, path: Path) -> None:
        self.bench.editor.diagram(marked=False).save(path)
