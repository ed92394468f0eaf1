"""What all benches share: the thread that works on them, and the files that they exchange."""

import asyncio
import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Generic, TypeVar

from neuralsim.errors import FormatError, NeuralSimError

T = TypeVar("T")
Snapshot = TypeVar("Snapshot")


class Bench(ABC, Generic[Snapshot]):
    """One tab's work in one view. The event loop sees only its snapshots."""

    def __init__(self) -> None:
        #: While true, the view calls `advance` again and again. Any thread may clear it.
        self.running = False
        self._turn = asyncio.Lock()

    @abstractmethod
    def snapshot(self) -> Snapshot:
        """All that the view shows, as data that nothing changes later."""

    def advance(self) -> None:
        """A moment's worth of running."""
        self.running = False

    def run_on(self) -> None:
        """Advance, unless the run ended while this waited for its turn."""
        if self.running:
            self.advance()

    async def work(self, job: Callable[[], T]) -> T:
        """Run `job` in the background, after the jobs before it."""
        async with self._turn:
            return await in_background(job)


def in_background(job: Callable[[], T]) -> asyncio.Future[T]:
    future: Future[T] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(job())
            except Exception as error:
                future.set_exception(error)

    # A pool's threads would make Ctrl-C wait for the end of a long job.
    threading.Thread(target=run, daemon=True).start()
    return asyncio.wrap_future(future)


def read_upload(read: Callable[[Path], T], name: str, content: bytes) -> T:
    """The name that the browser gave appears in messages, and never in a path."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "upload")
        path.write_bytes(content)
        try:
            return read(path)
        except NeuralSimError as error:
            message = str(error).replace(repr(os.fspath(path)), repr(name))
            raise FormatError(message.replace(os.fspath(path), name)) from None


def written(write: Callable[[Path], object], name: str) -> bytes:
    with TemporaryDirectory() as folder:
        write(Path(folder, name))
        return Path(folder, name).read_bytes()
