"""The Train view."""

from collections.abc import Awaitable, Callable
from functools import partial

from nicegui import events, ui

from neuralsim.formats.saved import save
from neuralsim.networks.network import NeuralNetwork
from neuralsim.workbench.forms import Form
from neuralsim.workbench.train_bench import TrainBench, TrainSnapshot
from neuralsim.workbench.views import Chart, View, relabel, tool

_REPORT_PLACE = """(event) => {
    if (event.button || !event.target.matches(".frame")) return;
    const point = new DOMPoint(event.clientX, event.clientY);
    const {x, y} = point.matrixTransform(event.target.getScreenCTM().inverse());
    const share = (pixels) => Math.min(Math.max(pixels / event.target.getBBox().width, 0), 1);
    emit(share(x), 1 - share(y));
}"""
MOST_FIGURES, MOST_CHARTS = 6, 2


class TrainView(View[TrainBench]):
    def __init__(self, bench: TrainBench, wire: Callable[[NeuralNetwork], Awaitable[None]]) -> None:
        self._wire, self._is_started = wire, False
        super().__init__(bench)

    def build(self) -> None:
        self.root.classes("train")
        with ui.element().classes("side"):
            self._data = Form(self.act)
            self.upload_button("Table", self.bench.sources.table.open_file)
            self._method = Form(self.act)
        with ui.element().classes("stage"):
            self._build_tools()
            self._plane = ui.html().classes("picture plane")
            self._plane.on("pointerdown", self._press, js_handler=_REPORT_PLACE)
            self._caption = ui.label().classes("story")
            self._build_replay()
        with ui.element().classes("side"):
            with ui.element().classes("figures"):
                self._figures = [_figure() for _ in range(MOST_FIGURES)]
            self._charts = [
                (ui.label().classes("heading"), Chart("curve")) for _ in range(MOST_CHARTS)
            ]
            self._notes = Form(self.act)

    def _build_tools(self) -> None:
        bench = self.bench
        with ui.element().classes("tools"):
            self._run = tool("Train", "play_arrow", self.run_or_stop, main=True)
            self._step = tool("One epoch", "skip_next", partial(self.act, bench.step))
            tool("Reset", "replay", partial(self.act, bench.reset))
            ui.space()
            tool("Open in Wire", "hub", self._open_in_wire)
            download = partial(
                self.download, "network.json", lambda path: save(bench.network(), path)
            )
            tool("Download", "download", download)

    def _build_replay(self) -> None:
        with ui.element().classes("replay") as self._replay:
            tool("Back", "chevron_left", partial(self.act, self.bench.seek, -1, True))
            self._slider = ui.slider(min=0, max=1, value=0).props('aria-label="Samples shown"')
            self._slider.on("change", lambda event: self.act(self.bench.seek, int(event.args)))
            tool("Next", "chevron_right", partial(self.act, self.bench.seek, +1, True))

    def show(self, snapshot: TrainSnapshot, restore: bool) -> None:
        self._plane.set_content(snapshot.svg)
        self._data.show(snapshot.data, restore)
        self._method.show(snapshot.method, restore)
        self._notes.show(snapshot.notes)
        self._caption.set_text(snapshot.caption)
        for place, labels in enumerate(self._figures):
            texts = snapshot.figures[place] if place < len(snapshot.figures) else ("", "")
            for label, text in zip(labels, texts, strict=True):
                label.set_text(text)
        for place, (heading, chart) in enumerate(self._charts):
            title, options = snapshot.charts[place] if place < len(snapshot.charts) else ("", {})
            heading.set_text(title)
            chart.show(options)
        self._replay.set_visibility(snapshot.replay is not None)
        self._step.set_visibility(snapshot.replay is None)
        if snapshot.replay is not None:
            self._slider.props["max"] = snapshot.replay[1]
            self._slider.set_value(snapshot.replay[0])
        self._is_started = snapshot.is_started

    def show_running(self) -> None:
        idle = "Resume" if self._is_started else "Train"
        relabel(self._run, *(("Stop", "pause") if self.bench.running else (idle, "play_arrow")))

    async def _press(self, event: events.GenericEventArguments) -> None:
        await self.act(self.bench.sources.click, *event.args)

    async def _open_in_wire(self) -> None:
        if (net := await self.ask(self.bench.network)) is not None:
            await self._wire(net)


def _figure() -> tuple[ui.label, ui.label]:
    with ui.element().classes("figure"):
        return ui.label().classes("note"), ui.label().classes("value")
