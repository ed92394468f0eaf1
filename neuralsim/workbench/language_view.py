"""The Languages view: a table with a column for each method, beside the exact answer."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from nicegui import background_tasks, ui

from neuralsim.formats.saved import save
from neuralsim.networks.network import NeuralNetwork
from neuralsim.workbench.benches import in_background
from neuralsim.workbench.corpus import NO, YES, Answer
from neuralsim.workbench.forms import Form
from neuralsim.workbench.language_bench import (
    METHODS,
    Column,
    LanguageBench,
    LanguageSnapshot,
    Trained,
    train,
)
from neuralsim.workbench.views import View, small_tool, tool

MOST_TESTS = 3
_UNTRAINED = Column(Answer("", "not trained yet"), "", [])


class Cell:
    def __init__(self, look: str) -> None:
        with ui.element().classes(f"cell {look}") as self.box:
            self._word, self._reason = ui.label().classes("word"), ui.label().classes("note")

    def show(self, answer: Answer | None) -> None:
        word, reason = answer or Answer("")
        self._word.set_text(word)
        self._reason.set_text(reason)
        self.box.props["data-answer"] = {YES: "yes", NO: "no", "": "none"}.get(word, "other")
        self.box.update()


class MethodColumn:
    def __init__(self, view: "LanguageView", method: str) -> None:
        self.title = Cell("title")
        self.answer = Cell("answer")
        self.answer.box.props["aria-label"] = method
        with ui.element().classes("tools"):
            self.train = tool("Train", "play_arrow", partial(view.train, method), main=True)
            self.train.props["aria-label"] = f"Train {method}"
            self.uses = [
                small_tool("Open in Wire", "hub", partial(view.open_in_wire, method)),
                small_tool("Download", "download", partial(view.download_network, method)),
            ]
        self.scores = [Cell("score") for _ in range(MOST_TESTS)]

    def show(self, method: str, column: Column, exact: Answer | None) -> None:
        word = column.answer.word
        is_wrong = exact is not None and {word, exact.word} == {YES, NO}
        self.title.show(Answer(method, column.size))
        self.answer.show(Answer(word, "wrong") if is_wrong else column.answer)
        self.answer.box.classes(**{"add" if is_wrong else "remove": "wrong"})
        for use in self.uses:
            use.set_enabled(column is not _UNTRAINED)
        _fill(self.scores, column.scores)


class LanguageView(View[LanguageBench]):
    def __init__(
        self, bench: LanguageBench, wire: Callable[[NeuralNetwork], Awaitable[None]]
    ) -> None:
        self._wire = wire
        super().__init__(bench)

    def build(self) -> None:
        self.root.classes("languages")
        with ui.element().classes("side"):
            self._controls = Form(self.act)
        with ui.element().classes("stage"):
            with ui.element().classes("trial"):
                self._string = ui.input("Type a string", value=self.bench.string)
                self._string.props("outlined stack-label spellcheck=false autocomplete=off")
                self._string.on_value_change(
                    lambda e: self.act(self.bench.try_string, e.value or "")
                )
                tool("Train all three", "play_arrow", self._train_all, main=True)
            with ui.element().classes("verdicts"):
                self._title, self._exact = Cell("title"), Cell("answer")
                self._exact.box.props["aria-label"] = "Exact answer"
                ui.element()
                self._tests = [Cell("test") for _ in range(MOST_TESTS)]
                self._columns = {method: MethodColumn(self, method) for method in METHODS}
        for method, outcome in self.bench.training.items():  # The page was reloaded meanwhile.
            background_tasks.create(self._await_training(method, outcome))

    def show(self, snapshot: LanguageSnapshot, restore: bool) -> None:
        self._controls.show(snapshot.controls, restore)
        self._title.show(
            Answer("Exact answer", snapshot.alphabet and f"alphabet: {snapshot.alphabet:.40}")
        )
        self._exact.show(snapshot.exact)
        _fill(self._tests, snapshot.tests)
        for method, column in self._columns.items():
            column.show(method, snapshot.columns.get(method, _UNTRAINED), snapshot.exact)
            column.train.props["loading"] = method in self.bench.training
            column.train.update()

    async def train(self, method: str) -> None:
        corpus = await self.ask(lambda: self.bench.corpus)
        if corpus is not None and method not in self.bench.training:
            self.bench.training[method] = in_background(partial(train, corpus, method))
            await self._await_training(method, self.bench.training[method])

    async def _await_training(self, method: str, outcome: asyncio.Future[Trained]) -> None:
        bench = self.bench
        await self.act()
        await self.waiting_for(asyncio.wait([outcome]))
        bench.training.pop(method, None)
        await self.act(lambda: bench.trained.update({method: outcome.result()}))

    async def open_in_wire(self, method: str) -> None:
        if (net := await self.ask(partial(self.bench.network, method))) is not None:
            await self._wire(net)

    async def download_network(self, method: str) -> None:
        await self.download("network.json", lambda path: save(self.bench.network(method), path))

    async def _train_all(self) -> None:
        if await self.ask(lambda: self.bench.corpus):
            await asyncio.gather(*map(self.train, METHODS))


def _fill(cells: list[Cell], answers: list[Answer]) -> None:
    for place, cell in enumerate(cells):
        cell.show(answers[place] if place < len(answers) else None)
