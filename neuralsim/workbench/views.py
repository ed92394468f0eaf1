"""What all views share: acting on a bench, running it, and uploads and downloads."""

import asyncio
import logging
import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

from nicegui import events, ui

from neuralsim.errors import NeuralSimError
from neuralsim.workbench.benches import Bench, written
from neuralsim.workbench.fields import sentence
from neuralsim.workbench.guards import MOST_UPLOAD_BYTES, UPLOAD_LIMIT

B = TypeVar("B", bound=Bench[Any])
T = TypeVar("T")
SHORTEST_REST, SECONDS_UNTIL_BUSY = 0.02, 1.0
# A tab in the background paints nothing.
_AFTER_PAINTING = "new Promise((done) => document.hidden ? done(0) : requestAnimationFrame(done))"


class View(ABC, Generic[B]):
    #: The seconds from one picture to the next while the bench runs.
    pace: ClassVar[float] = 0.12

    def __init__(self, bench: B) -> None:
        self.bench = bench
        self._jobs, self._is_looping = 0, False
        with ui.element().classes("view") as self.root:
            self.build()
            self._busy = ui.label("Working… The first run compiles for a while.").classes("busy")
        self._busy.set_visibility(False)

    @abstractmethod
    def build(self) -> None: ...

    @abstractmethod
    def show(self, snapshot: Any, restore: bool) -> None:
        """With `restore`, a value was refused and the forms go back to the bench's."""

    async def act(self, action: Callable[..., object] | None = None, *arguments: Any) -> bool:
        """Do something to the bench, show the result, and say whether it went well."""

        def job() -> tuple[Any, Exception | None]:
            try:
                if action is not None:
                    action(*arguments)
                return self.bench.snapshot(), None
            except Exception as error:
                if action == self.bench.run_on:  # A refused value need not stop a run.
                    self.bench.running = False
                return self.bench.snapshot(), error

        try:
            snapshot, error = await self.waiting_for(self.bench.work(job))
        except Exception as failure:  # Not even a snapshot could be made.
            snapshot, error, self.bench.running = None, failure, False
        if not self.root.is_deleted:
            with self.root:
                if snapshot is not None and self.root.visible:
                    self.show(snapshot, error is not None)
                self.show_running()
                if error is not None:
                    report(error)
        return error is None

    async def ask(self, question: Callable[[], T]) -> T | None:
        """Like `act`, but with the result, or None if there was an error."""
        answers: list[T] = []
        return answers[0] if await self.act(lambda: answers.append(question())) else None

    async def waiting_for(self, job: Awaitable[T]) -> T:
        """If it takes a while, the page says so."""
        task = asyncio.ensure_future(job)
        await asyncio.wait([task], timeout=SECONDS_UNTIL_BUSY)
        if not task.done():
            self._count_jobs(+1)
            await asyncio.wait([task])
            self._count_jobs(-1)
        return task.result()

    async def run_or_stop(self) -> None:
        self.bench.running = not self.bench.running
        self.show_running()
        if self._is_looping:
            return
        self._is_looping = True
        while self.bench.running and not self.root.is_deleted:
            due = time.monotonic() + self.pace
            await self.act(self.bench.run_on)
            painting = await self._seconds_to_paint()
            # The rest leaves the browser time for clicks, and the interpreter to other tabs.
            await asyncio.sleep(max(due - time.monotonic(), painting / 2, SHORTEST_REST))
        self._is_looping = False

    async def _seconds_to_paint(self) -> float:
        """Unless the run waits for this, pictures pile up in a slow browser and Stop comes late."""
        start = time.monotonic()
        if not self.root.is_deleted and self.root.client.has_socket_connection:
            with suppress(TimeoutError):
                await self.root.client.run_javascript(_AFTER_PAINTING, timeout=5)
        return time.monotonic() - start

    def show_running(self) -> None:
        """Answer Stop at once, even if the bench is in the middle of something."""
        return

    def upload_button(self, label: str, take: Callable[[str, bytes], object]) -> None:
        async def receive(event: events.UploadEventArguments) -> None:
            upload.reset()
            await self.act(take, event.file.name, await event.file.read())

        upload = ui.upload(auto_upload=True, max_file_size=MOST_UPLOAD_BYTES, on_upload=receive)
        upload.on_rejected(lambda: warn(f"The limit for an upload is {UPLOAD_LIMIT}."))
        upload.style("display: none")
        control = ui.button(f"{label} (up to {UPLOAD_LIMIT})", icon="upload")
        # A browser opens its file dialog only during the click itself.
        control.on("click", js_handler=f"() => runMethod({upload.id}, 'pickFiles', [])")
        control.props("outline no-caps dense").classes("wide")

    async def download(self, name: str, write: Callable[[Path], object]) -> None:
        if (content := await self.ask(lambda: written(write, name))) is not None:
            self.root.client.download(content, name)

    def _count_jobs(self, change: int) -> None:
        self._jobs += change
        if not self.root.is_deleted:
            self._busy.set_visibility(self._jobs > 0)


class Chart:
    def __init__(self, name: str) -> None:
        self._chart = ui.echart({}, renderer="svg").classes(f"chart {name}")

    def show(self, options: dict[str, Any]) -> None:
        self._chart.set_visibility(bool(options))
        if options and options != self._chart.options:
            self._chart.options.clear()
            self._chart.options.update(options)
            self._chart.update()


def tool(label: str, icon: str, on_click: Callable[[], Any], main: bool = False) -> ui.button:
    look = "unelevated" if main else "flat"
    control = ui.button(label, icon=icon, on_click=on_click).props(f"{look} no-caps")
    if not main:  # A narrow window shows only its icon.
        control.props["title"] = label
    return control.classes("tool")


def small_tool(label: str, icon: str, on_click: Callable[[], object]) -> ui.button:
    control = ui.button(icon=icon, on_click=on_click).props("flat dense")
    control.props.update({"aria-label": label, "title": label})
    return control


def relabel(control: ui.button, label: str, icon: str) -> None:
    control.set_text(label)
    control.set_icon(icon)


def report(error: Exception) -> None:
    if not isinstance(error, NeuralSimError | OSError):
        logging.getLogger(__name__).error("an action failed", exc_info=error)
        warn(f"That did not work ({type(error).__name__}: {error}). The terminal has the details.")
    else:
        warn(sentence(str(error)))


def warn(message: str) -> None:
    ui.notify(message[:600], type="negative", multi_line=True, timeout=12_000, close_button="Close")
